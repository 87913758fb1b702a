/* A suite is a table of rows, and the contenders that it enters for each. */
#ifndef BENCH_SUITES_SUITE_H
#define BENCH_SUITES_SUITE_H

#include "bench/buffers.h"
#include "bench/contest.h"
#include "bench/settings.h"

struct suite {
    const char *name, *title;
    void (*enter)(struct contest *contest);
    const char *baselines;        /* the fastest of these contenders divides our speed */
    const char *ratio;            /* the name of the quotient */
    const char *baseline;         /* optional: a name for the fastest one */
    const char *others;           /* optional: contenders that are only shown */
    const struct recipe *recipes; /* the user's workloads, if there are none */
    size_t recipe_count;
    int kib[12]; /* each recipe makes a row of each of these sizes */
};

#define AGAINST_LIMIT .baselines = LIMIT, .ratio = "fraction", .baseline = "limit"
#define RECIPES(array) .recipes = (array), .recipe_count = COUNT_OF(array)

extern const struct suite copy_suite, layout_suite, fresh_suite, read_suite, scale_suite,
    convert_suite, quantise_suite, packed_suite, assemble_suite, compose_suite, in_place_suite,
    busy_suite;

/* ---- report.c ---- */

/* Gives Google Benchmark the contest's figures. Without a contest, it marks the suite's absent. */
void report_counters(const struct suite *suite, const struct contest *contest);
/* Prints those of the contests that belong to `suite`, have `threads`, and were measured. */
void report_print(const struct suite *suite, int threads, const struct contest *contests,
                  size_t count);

/* ---- peers/peers.c ---- */

/* Those that were loaded, with commas between them. */
extern char peer_names[128];
/* Dies if one that is asked for by name cannot be loaded, and warns of the others. */
void peers_load(void);
void enter_peers(const struct job *job);

/* ---- search/ and tune/, which have too many rows for Google Benchmark's pace ---- */

void search_run(void);
void tune_run(void);

#endif

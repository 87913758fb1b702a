/* A suite is a list of rows, and the contenders that it enters for each. */
#ifndef BENCH_SUITES_SUITE_H
#define BENCH_SUITES_SUITE_H

#include "bench/contest.h"
#include "bench/workloads.h"

struct suite {
    const char *name;
    const char *title;
    const char *baseline; /* optional: a name for the fastest baseline, where there are several */
    const char *ratio;    /* the name of our speed divided by that one's */
    void (*list_rows)(struct workloads *out);
    void (*enter)(struct contest *contest);
};

extern const struct suite copy_suite, fresh_suite, read_suite, scale_suite, convert_suite,
    quantise_suite, packed_suite, assemble_suite, compose_suite, in_place_suite, busy_suite;

#endif

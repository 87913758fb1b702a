/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include "bench/recipe.h"

enum { MAX_THREADS = 1024 };

/* An option that was not given is NULL, and one without an argument is empty. */
extern struct settings {
    struct recipe layout;
    const char *workloads, *suites, *peers, *isa, *small_pages, *table, *summary, *print_workloads;
    int threads[RESTRIDE_MAX_RANK], thread_counts;
    uint32_t seed, count; /* of the search */
    int tune_seconds;     /* or 0 */
    size_t misalignment;
    bool prints_text; /* standard output is for people, and not JSON or CSV */
} settings;

/* Fills `settings`, and gives Google Benchmark its own flags. Dies on a bad argument. */
void settings_parse(int argc, char **argv);

/* Dies unless each name in the list is "all" or one of `known`. */
void check_names(const char *list, const char *known, const char *what);

#endif

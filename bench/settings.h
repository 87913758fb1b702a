/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bench/layout.h"

enum { MAX_THREAD_COUNTS = 16, MAX_THREADS = 1024 };

struct settings {
    const char *workloads; /* a path, a built-in list, or NULL for the default one */
    struct layout layout;
    const char *suites; /* names separated by commas */
    const char *peers;  /* likewise, or NULL */
    const char *isa;    /* a cap, or NULL */
    int threads[MAX_THREAD_COUNTS];
    int thread_counts;
    uint32_t seed, count; /* of the search */
    int tune_seconds;     /* or 0 */
    size_t misalignment;
    bool small_pages;
    bool tables_only, means_only;
    bool print_workloads;
};

extern struct settings settings;

/* Fills `settings`, and gives Google Benchmark its own flags. Dies on a bad argument. */
void settings_parse(int argc, char **argv);

/* Whether a list of names separated by commas has `name`, or "all". */
bool list_selects(const char *list, const char *name);
/* Dies unless each name in the list is "all" or one of `known`, which is such a list too. */
void list_check(const char *list, const char *known, const char *what);

#endif

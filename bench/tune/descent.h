/* The walk towards faster tuning values, one value at a time. It times nothing itself. */
#ifndef BENCH_TUNE_DESCENT_H
#define BENCH_TUNE_DESCENT_H

#include <stdbool.h>
#include <stdio.h>

#include "src/base/tuning.h"

enum { MOST_ENTRANTS = 7 };

/* Tunings to compare. The first is the best so far. */
struct trial {
    const char *subject; /* for people */
    struct rsd_tuning entrants[MOST_ENTRANTS];
    int count;
    double gains[MOST_ENTRANTS]; /* each one's speed over the first's */
};

struct descent {
    struct rsd_tuning best;
    struct rsd_tuning fallback; /* worth a try from anywhere, however far away */
    const char *fixed;          /* optional: the name of a value to leave alone */
    /* Fills in the gains, or returns false once the time is up. */
    bool (*judge)(struct trial *trial, void *context);
    void *context;
};

/* Improves `best` until no value gains, or the time is up. */
void descend(struct descent *descent);

/* Prints the values that are not those of `base`, as RESTRIDE_TUNING takes them. */
void print_changes(FILE *out, const struct rsd_tuning *tuning, const struct rsd_tuning *base);

#endif

/* One row at one thread count: several ways to do the same job, timed in turns. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include <stdbool.h>

#include <restride/restride.h>

#include "bench/harness.h"

enum role {
    ROLE_OURS,     /* exactly one contender, entered first */
    ROLE_BASELINE, /* the fastest of these divides our speed */
    ROLE_PEER,
    ROLE_SHOWN /* only reported */
};

/* Contenders with one name are variants, and the fastest of them counts. */
struct contender {
    const char *name;
    enum role role;
    const char *rival; /* optional: the name of one to compare it with */
    size_t bytes;      /* what one run counts for */
    void (*run)(void *context);
    void (*reset)(void);            /* optional: untimed, before every run */
    void (*deliver)(void *context); /* optional: untimed, puts the result where it is checked */
    void (*destroy)(void *context); /* optional */
    void *context;
    bool stalls_count; /* its speed comes from the mean sample, and not the median */
    bool own_threads;  /* it has a pool that is not OpenMP's */
};

/* A contender and its measurements. */
struct entry {
    struct contender contender;
    int64_t batch;   /* runs in one sample */
    double spent;    /* seconds in this repetition */
    double *samples; /* seconds for one run */
    size_t sample_count, repetition_start;
};

struct contest {
    const struct suite *suite;
    const struct workload *row;
    int threads;
    restride_options *options; /* with the thread and instruction-set caps, while it is open */
    char kernel[64];           /* may be empty */
    double peak_bytes;         /* the extra memory of our run, or negative if not measured */
    char error[256];           /* empty unless a result was wrong */
    struct entry *entries;
    size_t entry_count;
    int64_t iterations; /* that Google Benchmark last asked for */
};

/* Takes over the contender's context. Its result must have been checked. */
void contest_enter(struct contest *contest, struct contender contender);
__attribute__((format(printf, 2, 3))) void contest_fail(struct contest *contest, const char *format,
                                                        ...);

/* The body of a benchmark. It sets a contest up when it is first needed, and closes the last. */
void contest_run(struct harness_state *state, void *contest);
void contest_close_last(void);

/* For a contest outside Google Benchmark. Unless opening it leaves an error, it may be played for
 * so many seconds of our time, or glanced at: one short sample of each contender, to add to any
 * others. */
void contest_open(struct contest *contest);
void contest_play(struct contest *contest, double seconds);
void contest_glance(struct contest *contest);
void contest_discard(struct contest *contest);

/* GB/s by the median of all repetitions: of the fastest contender with that name, or with that
 * role. 0 if there is none. `name`, unless NULL, gets the winner's. */
double contest_speed(const struct contest *contest, const char *name);
double contest_best(const struct contest *contest, enum role role, const char **name);

#endif

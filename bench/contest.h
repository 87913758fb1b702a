/* One row at one thread count: several ways to do the same job, timed in turns. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "bench/job.h"

/* A contender and its measurements. */
struct entry {
    struct contender contender;
    int64_t batch;   /* runs in one sample */
    double spent;    /* seconds in this repetition */
    double *samples; /* seconds for one run */
    size_t sample_count, first_sample;
};

struct contest {
    const struct suite *suite;
    const struct workload *row;
    int threads;
    restride_options *options; /* with the thread and instruction-set caps, while it is open */
    char kernel[64];           /* may be empty */
    double peak_bytes;         /* the extra memory of our run, or -1 if not measured */
    char error[256];           /* empty unless a result was wrong */
    struct entry *entries;     /* ours is the first */
    size_t entry_count, capacity;
    int64_t iterations; /* that Google Benchmark last asked for */
};

/* Has the suite enter its contenders. One contest is open at a time, since they share the buffers.
 * One that opens again keeps its samples. */
void contest_open(struct contest *contest);
void contest_enter(struct contest *contest, struct contender contender);
void contest_close(void);
/* Closes it, and frees its samples. */
void contest_discard(struct contest *contest);

/* A copy of the bytes, or zeros for NULL. It lasts until the contest closes, as does `object`. */
void *keep(const void *bytes, size_t size);
#define KEEP(value) keep(&(value), sizeof(value))
void defer(void (*destroy)(void *object), void *object);

/* Three ways to time an open contest: as Google Benchmark asks, for so many seconds of our time, or
 * for one more short sample of each contender. */
void contest_run(struct contest *contest);
void contest_play(struct contest *contest, double seconds);
void contest_glance(struct contest *contest);

/* GB/s of the fastest contender whose name is in the list, or 0. `winner` may be NULL. Until the
 * contest closes, only the latest repetition counts. */
double contest_speed(const struct contest *contest, const char *names, const char **winner);

#endif

/* What a row asks for, in the library's terms, and the ways to do it. The peers see this too. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <stdbool.h>

#include <restride/operation.h>

/* One way to do a job. Contenders with one name are variants, and the fastest of them counts. */
struct contender {
    const char *name; /* by default, the job's */
    void (*run)(void *context);
    void *context;                  /* by default, a copy of the job */
    void (*deliver)(void *context); /* optional: untimed, puts the result where it is checked */
    void (*destroy)(void *context); /* optional */
    void (*reset)(void);            /* optional: untimed, before every run */
    size_t bytes;                   /* what one run counts for: by default, the job's */
    bool stalls_count;              /* its speed comes from the mean sample, and not the median */
    bool own_threads;               /* it has a pool that is not OpenMP's */
};

enum job_kind {
    JOB_COPY = 1,
    JOB_IN_PLACE = 2,   /* a copy whose sides are the same dense bytes */
    JOB_ASSEMBLY = 4,   /* any other operation that keeps the bits. Those below convert */
    JOB_CONVERSION = 8, /* a cast, with its scaling */
    JOB_TABLE = 16,     /* dense bytes through a table of bytes */
    JOB_OTHER = 32
};

/* What a transform holds: function(x * factors[i] + BIAS), where i is the index on `dim`, or 0 if
 * that is -1. */
#define BIAS 2.0
struct scaling {
    int dim;
    const double *factors; /* or NULL */
    restride_function function;
    unsigned flags;
};

struct job {
    const char *name; /* of the library that is to do it */
    enum job_kind kind;
    restride_tensor dst, src, *parts; /* the parts stand for one side of a concat or a split */
    restride_operation operation;     /* without its sides and its conversion */
    restride_conversion conversion;
    struct scaling scaling;
    struct contest *contest;
    const restride_options *options;
    int threads;
    size_t bytes;                  /* what it counts for */
    size_t checked_bytes;          /* the destination, its gaps and a margin */
    const unsigned char *expected; /* or NULL for no check */
    const void *original;          /* what a job in place starts from */
    float tolerance; /* unless 0, the result is f32, and this close: relative, or absolute near 0 */
    bool is_read;    /* each contender's time includes a sum of the result */
};

/* The row's copy or cast. Then its buffers and its source, and then the expected result, which
 * lasts until the next job's. job_prepare() does all three. */
struct workload;
struct job job_describe(struct contest *contest, const struct workload *row);
void job_bind(struct job *job);
void job_expect(struct job *job);
struct job job_prepare(struct contest *contest, const struct workload *row);

/* It points into the job. */
restride_operation job_operation(const struct job *job);

/* Two contenders: one call of the library, and the plain loop. */
void job_call(void *job);
void job_run_reference(void *job);
/* Where the plain loop leaves the result of an operation that it then converts. */
restride_tensor job_before_conversion(const struct job *job);

/* Runs the contender once, fails the contest unless that gives the expected result, and enters it.
 */
RESTRIDE_API void job_enter(const struct job *job, struct contender contender);

/* ---- rivals.c: contenders that several suites have ---- */

/* The call, as "restride". The contest's first such copy or cast names its kernel. */
void enter_call(const struct job *job);
/* The run of a plan that is made now. */
void enter_plan(const struct job *job, const char *name);
/* memcpy() and the streaming copy of as many bytes, on up to as many threads. */
#define LIMIT "memcpy,stream"
void enter_limit(const struct job *job);
/* What a user could write instead: "loop", and a copy and a conversion in both orders. */
void enter_loop(const struct job *job);
void enter_two_calls(const struct job *job, const char *name);

/* ---- limit.c ---- */

typedef void *plain_copy_fn(void *dst, const void *src, size_t size);
/* A memcpy() with the widest streaming stores of this CPU, or NULL if it has none. */
plain_copy_fn *streaming_copy(void);

struct plain_copy {
    plain_copy_fn *copy;
    unsigned char *dst;
    const unsigned char *src;
    size_t size;
    int threads;
};
/* Runs one, with a range on each thread. */
void plain_copy_run(void *plain_copy);

#endif

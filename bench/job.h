/* A workload bound to the buffers, and the checked entry of contenders that copy it. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "bench/contest.h"
#include "bench/values.h"
#include "bench/workloads.h"

struct job {
    restride_tensor dst, src;
    struct cast cast;
    struct scales scales;
    const restride_options *options;
    int threads;
    size_t bytes;         /* of the result; with a cast, the mean of both sides */
    size_t checked_bytes; /* the destination, its gaps and a margin */
    unsigned char *expected;
    const void *original; /* unless NULL, the job is in place, and starts from these bytes */
    float tolerance; /* unless 0, the result is f32, and this close: relative, or absolute near 0 */
};

/* Binds the row, and fills the expected result with poison. */
void job_bind(struct job *job, const struct contest *contest, const struct workload *row);
/* Likewise, and works out the result of its copy or cast. It lasts until the next call. */
void job_prepare(struct job *job, const struct contest *contest, const struct workload *row);

/* Three ways to do a job: the plain loop, which writes to `dst_data`, a call, and a plan. */
void job_run_reference(const struct job *job, void *dst_data);
void job_call(const struct job *job);
restride_plan *job_plan(const struct job *job);

/* Runs the contender once, fails the contest unless that gives the expected result, and enters it
 * for the job's bytes. */
void job_enter(struct contest *contest, const struct job *job, struct contender contender);

/* job_call(), planning included. The contest's first such call names its kernel. */
struct contender job_restride(struct contest *contest, const struct job *job);

/* Enters memcpy() and the streaming copy of as many bytes, on up to as many threads. Each goes
 * through `adapt` first, unless that is NULL. */
void job_enter_limit(struct contest *contest, const struct job *job,
                     struct contender (*adapt)(struct contender, const struct job *));

#endif

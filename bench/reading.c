#include "bench/reading.h"

#include <stdlib.h>

#include "bench/common.h"

struct copy_and_read {
    struct contender copy;
    const unsigned char *result;
    size_t bytes;
    int threads;
};

/* Four independent vector sums, so that memory sets the pace. */
static void sum(const unsigned char *bytes, size_t size)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));
    pair a = {0}, b = {0}, c = {0}, d = {0}, total;

    for (size_t at = 0; at + 4 * sizeof a <= size; at += 4 * sizeof a) {
        const pair *line = (const pair *)(bytes + at);

        a += line[0];
        b += line[1];
        c += line[2];
        d += line[3];
    }
    total = a + b + c + d;
    escape(&total);
}

static void run(void *context)
{
    const struct copy_and_read *job = context;
    size_t share = job->bytes / (size_t)job->threads;

    job->copy.run(job->copy.context);
#ifdef _OPENMP
#pragma omp parallel for num_threads(job->threads) schedule(static)
#endif
    for (int part = 0; part < job->threads; part++)
        sum(job->result + (size_t)part * share, share);
}

static void destroy(void *context)
{
    struct copy_and_read *job = context;

    job->copy.destroy(job->copy.context);
    free(job);
}

struct contender then_read(struct contender contender, const struct job *job)
{
    struct copy_and_read both = {contender, job->dst.data, job->bytes, job->threads};

    contender.run = run;
    contender.destroy = destroy;
    contender.context = duplicate(&both, sizeof both);
    return contender;
}

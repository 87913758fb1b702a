#include "bench/rivals.h"

#include <stdlib.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"

static void run_loop(void *context)
{
    const struct job *job = context;

    job_run_reference(job, job->dst.data);
}

static void run_memcpy(void *context)
{
    const struct job *job = context;

    escape(memcpy(job->dst.data, job->src.data, job->bytes));
}

/* Neither needs a check, since the loop is what the others are checked against. */
static void enter_plain(struct contest *contest, const struct job *job, const char *name,
                        void (*run)(void *))
{
    contest_enter(contest, (struct contender){.name = name,
                                              .role = ROLE_SHOWN,
                                              .bytes = job->bytes,
                                              .run = run,
                                              .destroy = free,
                                              .context = duplicate(job, sizeof *job)});
}

void rivals_enter_loop(struct contest *contest, const struct job *job)
{
    enter_plain(contest, job, "loop", run_loop);
}

void rivals_enter_memcpy(struct contest *contest, const struct job *job)
{
    enter_plain(contest, job, "memcpy", run_memcpy);
}

/* Dense, with the dimensions in the order that `model` has them in memory. */
static restride_tensor packed_like(const restride_tensor *model, size_t elem_size, void *data)
{
    restride_tensor packed = *model;

    packed.data = data;
    packed.offset = 0;
    packed.elem_size = elem_size;
    for (int k = 0; k < model->rank; k++) {
        packed.strides[k] = 1;
        for (int other = 0; other < model->rank; other++) {
            const int64_t mine = model->strides[k], its = model->strides[other];

            if (model->sizes[k] > 1 && model->sizes[other] > 1 &&
                (llabs(its) < llabs(mine) || (llabs(its) == llabs(mine) && other > k)))
                packed.strides[k] *= model->sizes[other];
        }
    }
    return packed;
}

static void run_both(void *context)
{
    const struct job *steps = context;

    job_call(&steps[0]);
    job_call(&steps[1]);
}

void rivals_enter_two_calls(struct contest *contest, const struct job *job, const char *name,
                            enum role role)
{
    const size_t dst_bytes = tensor_bytes(&job->dst), src_bytes = tensor_bytes(&job->src);
    void *const temporary =
        buffer_get(BUFFER_TEMPORARY, dst_bytes > src_bytes ? dst_bytes : src_bytes);
    const bool converts_in_place = dst_bytes == src_bytes && !tensor_has_gaps(&job->dst);
    /* After a copy, and after a conversion. */
    const restride_tensor middles[] = {
        converts_in_place ? job->dst : packed_like(&job->dst, job->src.elem_size, temporary),
        packed_like(&job->src, job->dst.elem_size, temporary)};

    for (size_t copying = 0; copying < 2; copying++) {
        struct job steps[] = {*job, *job};

        steps[0].dst = steps[1].src = middles[copying];
        steps[copying].cast.converts = false;
        job_enter(contest, job,
                  (struct contender){.name = name,
                                     .role = role,
                                     .run = run_both,
                                     .destroy = free,
                                     .context = duplicate(steps, sizeof steps)});
    }
}

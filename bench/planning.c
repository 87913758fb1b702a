#include "bench/planning.h"

#include <stdlib.h>
#include <string.h>

#include "bench/common.h"

enum { SMALL_BYTES = 4 << 20 };

struct planned {
    restride_plan *plan;
    void *dst, *src;
};

static void run_planned(void *context)
{
    const struct planned *planned = context;

    require(restride_plan_run(planned->plan, planned->dst, planned->src));
}

static void destroy_planned(void *context)
{
    struct planned *planned = context;

    restride_plan_destroy(planned->plan);
    free(planned);
}

struct contender prepared_plan(const struct job *job)
{
    struct planned planned = {job_plan(job), job->dst.data, job->src.data};

    return (struct contender){.name = "plan",
                              .role = ROLE_SHOWN,
                              .run = run_planned,
                              .destroy = destroy_planned,
                              .context = duplicate(&planned, sizeof planned)};
}

static void add_outer_dimension(restride_tensor *tensor)
{
    size_t bytes = (size_t)tensor->rank++ * sizeof *tensor->sizes;

    memmove(tensor->sizes + 1, tensor->sizes, bytes);
    memmove(tensor->strides + 1, tensor->strides, bytes);
    tensor->sizes[0] = tensor->strides[0] = 1;
}

/* The stride of a dimension of size 1 changes the layout, and not the work. One pair of descriptors
 * is rewritten, since an array of them would push the data out of L1. */
static void run_unseen(void *context)
{
    struct job *job = context;

    job->dst.strides[0] = ++job->src.strides[0];
    job_call(job);
}

static struct contender unseen_layout(const struct job *job)
{
    struct job *disguised = duplicate(job, sizeof *job);

    add_outer_dimension(&disguised->dst);
    add_outer_dimension(&disguised->src);
    return (struct contender){.name = "unseen",
                              .role = ROLE_SHOWN,
                              .run = run_unseen,
                              .destroy = free,
                              .context = disguised};
}

void planning_enter(struct contest *contest, const struct job *job)
{
    if (job->bytes >= SMALL_BYTES)
        return;
    job_enter(contest, job, prepared_plan(job));
    /* Another dimension would move the one that scales belong to. */
    if (job->src.rank < RESTRIDE_MAX_RANK && job->cast.scaling != SCALE_BY_INDEX)
        job_enter(contest, job, unseen_layout(job));
}

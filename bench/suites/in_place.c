/* Permutations and flips whose destination is the source's own memory. */
#include <stdlib.h>

#include "bench/common.h"
#include "bench/peers/peers.h"
#include "bench/suites/suite.h"

static void list_rows(struct workloads *out)
{
    workloads_add(out, "4000x6000\tpermute\t4\t6000,4000\t1,6000");
    workloads_add(out, "4999x5003\tpermute\t4\t5003,4999\t1,5003");
    workloads_add(out, "3x8000000\tpermute\t4\t8000000,3\t1,8000000");
    workloads_add(out, "reverse_3\tpermute\t4\t250,260,270\t1,250,65000");
    workloads_add(out, "square_4096\tswap\t4\t4096,4096\t1,4096");
    workloads_add(out, "square_4999\tswap\t4\t4999,4999\t1,4999");
    workloads_add(out, "square_bytes\tswap\t1\t8200,8200\t1,8200");
    workloads_add(out, "upside_down\tswap\t4\t4000,6000\t-6000,1");
    workloads_add(out, "mirror_rgb\tswap\t1\t4000,6000,3\t18000,-3,1");
    workloads_add(out, "byte_swap\tswap\t1\t24000000,4\t4,-1");
}

static void *note_size(void *contest, size_t bytes, size_t alignment)
{
    ((struct contest *)contest)->peak_bytes = (double)bytes;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void free_block(void *contest, void *block, size_t bytes)
{
    (void)contest, (void)bytes;
    free(block);
}

static void enter(struct contest *contest)
{
    struct job job, in_place;

    job_prepare(&job, contest, contest->row);
    in_place = job;
    in_place.original = job.src.data;
    in_place.src.data = job.dst.data;
    require(restride_options_set_allocator(contest->options, note_size, free_block, contest));
    job_enter(contest, &in_place, job_restride(contest, &in_place));
    require(restride_options_set_allocator(contest->options, NULL, NULL, NULL));
    *contest->kernel = '\0'; /* the plan's are for sides that are apart */
    job_enter_limit(contest, &job, NULL);
    peers_enter(contest, &in_place);
}

const struct suite in_place_suite = {
    .name = "in_place",
    .title = "Copies in place, against the limit",
    .baseline = "limit",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};

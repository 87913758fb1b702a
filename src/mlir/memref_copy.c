/* memrefCopy. It has an object to itself, so that a static program links nothing but the copy. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/mlir/abi.h"

struct job {
    size_t elem_size;
    int64_t rank;
    const int64_t *sizes, *dst_strides, *src_strides;
};

/* Field by field: clearing the whole struct would cost more than a small copy does. */
static void start_tensor(restride_tensor *tensor, const struct rsd_memref *memref, size_t elem_size)
{
    tensor->data = memref->aligned;
    tensor->allocation = NULL;
    tensor->offset = memref->offset;
    tensor->elem_size = elem_size;
}

/* Restates the job within the limits of restride_copy(). Of a dimension along which the destination
 * stands still only the last index matters, so it is dropped, as are those of size 1. */
static bool describe(restride_tensor *dst, restride_tensor *src, const struct job *job)
{
    int rank = 0;

    for (int64_t k = 0; k < job->rank; k++) {
        const int64_t size = job->sizes[k];
        int64_t to_last;
        if (size == 1)
            continue;
        if (size > 0 && job->dst_strides[k] == 0) {
            if (!rsd_multiply(&to_last, size - 1, job->src_strides[k]) ||
                !rsd_add(&src->offset, src->offset, to_last))
                return false;
            continue;
        }
        if (rank == RESTRIDE_MAX_RANK)
            return false;
        dst->sizes[rank] = src->sizes[rank] = size;
        dst->strides[rank] = job->dst_strides[k];
        src->strides[rank++] = job->src_strides[k];
    }
    dst->rank = src->rank = rank;
    return true;
}

/* Addresses wrap, as they do in the stock routine. */
static uintptr_t advance(uintptr_t address, int64_t elements, const struct job *job)
{
    return address + (uintptr_t)elements * job->elem_size;
}

static uintptr_t first_element(const struct rsd_memref *memref, const struct job *job)
{
    return advance((uintptr_t)memref->aligned, memref->offset, job);
}

/* In index order, for sizes that are positive. Each level at least doubles the work, so a copy that
 * ends is fewer than 64 levels deep. */
static void copy_from_dimension(int64_t k, uintptr_t dst, uintptr_t src, const struct job *job)
{
    while (k < job->rank && job->sizes[k] == 1)
        k++;
    if (k >= job->rank) {
        memmove((void *)dst, (const void *)src, job->elem_size);
        return;
    }
    for (int64_t i = 0; i < job->sizes[k]; i++) {
        copy_from_dimension(k + 1, dst, src, job);
        dst = advance(dst, job->dst_strides[k], job);
        src = advance(src, job->src_strides[k], job);
    }
}

/* The fallback: serial, in index order, and without the heap. */
__attribute__((cold, noinline)) static void copy_serially(const struct rsd_memref *dst,
                                                          const struct rsd_memref *src,
                                                          const struct job *job, const char *why)
{
    const char *const verbose = getenv("RESTRIDE_VERBOSE");

    if (verbose && *verbose && strcmp(verbose, "0") != 0)
        fprintf(stderr, "restride: memrefCopy takes its serial fallback: %s\n", why);
    for (int64_t k = 0; k < job->rank; k++)
        if (job->sizes[k] <= 0)
            return;
    copy_from_dimension(0, first_element(dst, job), first_element(src, job), job);
}

void memrefCopy(int64_t elem_size, const restride_unranked_memref *src,
                const restride_unranked_memref *dst)
{
    const struct rsd_memref *const to = dst->descriptor, *const from = src->descriptor;
    const struct job job = {(size_t)elem_size, src->rank, from->dims, to->dims + src->rank,
                            from->dims + src->rank};
    restride_tensor dst_tensor, src_tensor;

    start_tensor(&dst_tensor, to, job.elem_size);
    start_tensor(&src_tensor, from, job.elem_size);
    if (!describe(&dst_tensor, &src_tensor, &job))
        copy_serially(to, from, &job, "the layout does not fit a restride_tensor");
    else if (restride_copy(&dst_tensor, &src_tensor, NULL) != RESTRIDE_OK)
        copy_serially(to, from, &job, restride_last_error());
}

/* memrefCopy. It has an object to itself, so that a static program links nothing but the copy. */
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/mlir/abi.h"
#include "src/mlir/verbose.h"

/* Up to here, checking and planning a copy takes longer than a plain loop does. */
enum { FEW_ELEMENTS = 64, FEW_BYTES = 4096 };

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

/* The last two dimensions. With a constant `size`, memmove() is a load and a store. */
__attribute__((always_inline)) static inline void
copy_rows_of(size_t size, int64_t k, uintptr_t dst, uintptr_t src, const struct job *job)
{
    const bool has_rows = k < job->rank, has_columns = k + 1 < job->rank;
    const int64_t rows = has_rows ? job->sizes[k] : 1,
                  columns = has_columns ? job->sizes[k + 1] : 1;
    const uintptr_t dst_row = has_rows ? (uintptr_t)job->dst_strides[k] * size : 0;
    const uintptr_t src_row = has_rows ? (uintptr_t)job->src_strides[k] * size : 0;
    const uintptr_t dst_step = has_columns ? (uintptr_t)job->dst_strides[k + 1] * size : 0;
    const uintptr_t src_step = has_columns ? (uintptr_t)job->src_strides[k + 1] * size : 0;

    for (int64_t row = 0; row < rows; row++, dst += dst_row, src += src_row) {
        uintptr_t to = dst, from = src;
        for (int64_t column = 0; column < columns; column++, to += dst_step, from += src_step)
            memmove((void *)to, (const void *)from, size);
    }
}

/* In index order, for sizes that are positive. Each level at least doubles the work, so a copy that
 * ends is fewer than 64 levels deep. */
static void copy_from_dimension(int64_t k, uintptr_t dst, uintptr_t src, const struct job *job)
{
    while (k < job->rank - 2 && job->sizes[k] == 1)
        k++;
    if (k < job->rank - 2)
        for (int64_t i = 0; i < job->sizes[k]; i++) {
            copy_from_dimension(k + 1, dst, src, job);
            dst = advance(dst, job->dst_strides[k], job);
            src = advance(src, job->src_strides[k], job);
        }
    else if (job->elem_size == 4)
        copy_rows_of(4, k, dst, src, job);
    else if (job->elem_size == 8)
        copy_rows_of(8, k, dst, src, job);
    else if (job->elem_size == 2)
        copy_rows_of(2, k, dst, src, job);
    else if (job->elem_size == 1)
        copy_rows_of(1, k, dst, src, job);
    else
        copy_rows_of(job->elem_size, k, dst, src, job);
}

/* The fallback: serial, in index order, and without the heap. */
__attribute__((cold, noinline)) static void copy_serially(const struct rsd_memref *dst,
                                                          const struct rsd_memref *src,
                                                          const struct job *job, const char *why)
{
    rsd_mlir_report("memrefCopy takes its serial fallback", why);
    for (int64_t k = 0; k < job->rank; k++)
        if (job->sizes[k] <= 0)
            return;
    copy_from_dimension(0, first_element(dst, job), first_element(src, job), job);
}

__attribute__((noinline)) static void
copy_planned(const struct rsd_memref *dst, const struct rsd_memref *src, const struct job *job)
{
    restride_tensor dst_tensor, src_tensor;

    start_tensor(&dst_tensor, dst, job->elem_size);
    start_tensor(&src_tensor, src, job->elem_size);
    if (!describe(&dst_tensor, &src_tensor, job))
        copy_serially(dst, src, job, "the layout does not fit a restride_tensor");
    else if (restride_copy(&dst_tensor, &src_tensor, NULL) != RESTRIDE_OK)
        copy_serially(dst, src, job, restride_last_error());
}

/* Under RESTRIDE_VERBOSE every copy is planned, and so reported. */
static bool may_skip_planning(void)
{
    static atomic_int known = -1;
    int may = atomic_load_explicit(&known, memory_order_relaxed);

    if (may < 0) {
        may = !rsd_mlir_verbose();
        atomic_store_explicit(&known, may, memory_order_relaxed);
    }
    return may;
}

static uintptr_t magnitude(uintptr_t difference)
{
    return difference > UINTPTR_MAX / 2 ? -difference : difference;
}

/* Whether it has few elements, and its sides are too far apart to overlap. */
static bool is_small_and_apart(uintptr_t dst, uintptr_t src, const struct job *job)
{
    uintptr_t reach = 1;
    int64_t count = 1;

    for (int64_t k = 0; k < job->rank; k++) {
        const int64_t size = job->sizes[k];
        if (size < 1 || size > FEW_ELEMENTS || count * size > FEW_ELEMENTS)
            return false;
        count *= size;
        reach += (uintptr_t)(size - 1) * (magnitude((uintptr_t)job->dst_strides[k]) +
                                          magnitude((uintptr_t)job->src_strides[k]));
    }
    return job->elem_size <= FEW_BYTES && (size_t)count * job->elem_size <= FEW_BYTES &&
           magnitude(dst - src) >= reach * job->elem_size;
}

void memrefCopy(int64_t elem_size, const restride_unranked_memref *src,
                const restride_unranked_memref *dst)
{
    const struct rsd_memref *const to = dst->descriptor, *const from = src->descriptor;
    const struct job job = {(size_t)elem_size, src->rank, from->dims, to->dims + src->rank,
                            from->dims + src->rank};
    const uintptr_t first_dst = first_element(to, &job), first_src = first_element(from, &job);

    if (is_small_and_apart(first_dst, first_src, &job) && may_skip_planning())
        copy_from_dimension(0, first_dst, first_src, &job);
    else
        copy_planned(to, from, &job);
}

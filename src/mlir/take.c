#include <inttypes.h>
#include <stdio.h>

#include <restride/operation.h>

#include "src/mlir/abi.h"
#include "src/mlir/take.h"

enum { DST_RANK = RSD_INDEX_RANK + RSD_ROW_RANK, SRC_RANK = 1 + RSD_ROW_RANK };

typedef RESTRIDE_MEMREF(RSD_ROW_RANK) row;

static int64_t index_at(const struct rsd_lookup *lookup, const void *indices, int64_t offset)
{
    return lookup->index_size == sizeof(int64_t) ? ((const int64_t *)indices)[offset]
                                                 : ((const int32_t *)indices)[offset];
}

static bool is_in_range(const struct rsd_lookup *lookup, int64_t index)
{
    const int64_t rows = lookup->src->dims[0];

    return index < rows && index >= (lookup->wraps ? -rows : 0);
}

/* Fails at a bad index, or where the destination's rows are not evenly spaced. */
static bool take_by_dense(const struct rsd_lookup *lookup, const restride_tensor *indices)
{
    static const int groups[SRC_RANK] = {RSD_INDEX_RANK, 1, 1, 1, 1};
    const void *const first =
        (const char *)indices->data + indices->offset * (int64_t)lookup->index_size;
    const bool is_wide = lookup->index_size == sizeof(int64_t);
    restride_tensor dst, src;
    const restride_operation take = {.kind = RESTRIDE_OPERATION_TAKE,
                                     .dst = &dst,
                                     .src = &src,
                                     .indices = is_wide ? first : NULL,
                                     .indices32 = is_wide ? NULL : first};

    for (int64_t k = 0; k < indices->sizes[0]; k++)
        if (!is_in_range(lookup, index_at(lookup, first, k)))
            return false;
    return !restride_from_memref(&dst, lookup->dst, DST_RANK, lookup->elem_size) &&
           !restride_from_memref(&src, lookup->src, SRC_RANK, lookup->elem_size) &&
           !restride_collapse(&dst, &dst, SRC_RANK, groups, RESTRIDE_COPY_NEVER, NULL) &&
           !restride_run(&take, NULL);
}

static bool take_at_once(const struct rsd_lookup *lookup, int64_t count)
{
    restride_tensor indices;

    if (restride_from_memref(&indices, lookup->indices, RSD_INDEX_RANK, lookup->index_size) ||
        restride_reshape(&indices, &indices, 1, &count, RESTRIDE_COPY_UNLESS_DENSE, NULL))
        return false;

    const bool is_done = take_by_dense(lookup, &indices);
    restride_release(&indices);
    return is_done;
}

/* Where place `number` of the first dimensions lies, counted in row-major order. */
static int64_t offset_of(const struct rsd_memref *memref, int rank, int dims, int64_t number)
{
    int64_t offset = memref->offset;

    for (int k = dims - 1; k >= 0; number /= memref->dims[k--])
        offset += number % memref->dims[k] * memref->dims[rank + k];
    return offset;
}

static row row_of(const struct rsd_memref *memref, int rank, int64_t number)
{
    const int outer = rank - RSD_ROW_RANK;
    row view = {.aligned = memref->aligned, .offset = offset_of(memref, rank, outer, number)};

    for (int k = 0; k < RSD_ROW_RANK; k++) {
        view.sizes[k] = memref->dims[outer + k];
        view.strides[k] = memref->dims[rank + outer + k];
    }
    return view;
}

/* This cannot fail. */
static void take_row_by_row(const struct rsd_lookup *lookup, int64_t count)
{
    const int64_t rows = lookup->src->dims[0];
    int64_t widest_zero[2] = {0};
    row zeros = {.aligned = widest_zero};
    bool has_told = false;

    for (int k = 0; k < RSD_ROW_RANK; k++)
        zeros.sizes[k] = lookup->dst->dims[RSD_INDEX_RANK + k];
    for (int64_t k = 0; k < count; k++) {
        const int64_t index =
            index_at(lookup, lookup->indices->aligned,
                     offset_of(lookup->indices, RSD_INDEX_RANK, RSD_INDEX_RANK, k));
        row to = row_of(lookup->dst, DST_RANK, k), from = zeros;

        if (is_in_range(lookup, index)) {
            from = row_of(lookup->src, SRC_RANK, index < 0 ? index + rows : index);
        } else if (!has_told) {
            fprintf(stderr,
                    "restride: a lookup gives zeros: index %" PRId64 " is %" PRId64
                    ", and the source has %" PRId64 " rows\n",
                    k, index, rows);
            has_told = true;
        }
        memrefCopy((int64_t)lookup->elem_size, &(restride_unranked_memref){RSD_ROW_RANK, &from},
                   &(restride_unranked_memref){RSD_ROW_RANK, &to});
    }
}

void rsd_look_up(const struct rsd_lookup *lookup)
{
    int64_t count = 1;

    for (int k = 0; k < DST_RANK; k++)
        if (lookup->dst->dims[k] <= 0)
            return;
    for (int k = 0; k < RSD_INDEX_RANK; k++)
        count *= lookup->dst->dims[k];
    if (!take_at_once(lookup, count))
        take_row_by_row(lookup, count);
}

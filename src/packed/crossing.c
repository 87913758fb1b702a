#include "src/packed/crossing.h"

#include "src/loops/walk.h"
#include "src/run/copy.h"

/* The axis along which the source pairs up, or 0. */
static int source_pairs_axis(const struct rsd_nest *nest)
{
    for (int k = 2; k < nest->count; k++)
        if (nest->axes[k].src == 1)
            return k;
    return 0;
}

bool rsd_pairs_cross(const struct rsd_transfer *transfer)
{
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_offset first = rsd_first_element(transfer);
    const int across = source_pairs_axis(nest);

    /* Shorter rows are not worth a call to mend them. */
    if (transfer->conversion || transfer->ordered || !across || nest->axes[0].extent > 1 ||
        nest->axes[1].dst != 1 || nest->axes[1].extent < RSD_LINE)
        return false;

    int64_t bits = first.src | first.dst | nest->axes[1].extent | nest->axes[across].extent;
    for (int k = 1; k < nest->count; k++)
        bits |= (k == across ? 0 : nest->axes[k].src) | (k == 1 ? 0 : nest->axes[k].dst);
    return bits % 2 == 0;
}

/* Axis 0 of the result is the two rows of a square, and the others count squares. */
static void count_squares(struct rsd_nest *squares, const struct rsd_transfer *transfer)
{
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_offset first = rsd_first_element(transfer);
    const int across = source_pairs_axis(nest);

    squares->count = nest->count;
    squares->origin = (struct rsd_offset){first.src / 2, first.dst / 2};
    squares->axes[0] = (struct rsd_axis){2, nest->axes[1].src / 2, nest->axes[across].dst / 2};
    for (int k = 1; k < nest->count; k++) {
        const struct rsd_axis axis = nest->axes[k];
        squares->axes[k] = k == 1 || k == across
                               ? (struct rsd_axis){axis.extent / 2, axis.src, axis.dst}
                               : (struct rsd_axis){axis.extent, axis.src / 2, axis.dst / 2};
    }
}

void rsd_run_crossing(const void *context, int part, int parts)
{
    const struct rsd_packed_job *const job = context;
    const struct rsd_converters *const kernels = rsd_converters_for(job->options);
    struct rsd_nest squares;

    count_squares(&squares, job->transfer);

    struct rsd_axis *const shared = &squares.axes[squares.count - 1];
    const int64_t first = rsd_share(shared->extent, part, parts);
    shared->extent = rsd_share(shared->extent, part + 1, parts) - first;
    squares.origin.src += first * shared->src;
    squares.origin.dst += first * shared->dst;
    if (shared->extent == 0)
        return;
    rsd_copy_nest(job->dst_data, job->src_data, &squares, job->options);

    /* Backwards, since the last rows may still be in the cache. */
    const int64_t length = squares.axes[1].extent;
    for (int64_t row = rsd_nest_units(&squares) / (2 * length) - 1; row >= 0; row--) {
        char *const at =
            job->dst_data +
            (squares.origin.dst + rsd_offset_of(squares.axes + 2, squares.count - 2, row).dst);
        kernels->cross_halves(at, at + squares.axes[0].dst, length);
    }
}

#include "src/run/loops.h"

#include <string.h>

#include "src/base/arithmetic.h"

/* Advances the axes from `first` on as an odometer does. Returns false after the last index. */
static inline bool advance(struct rsd_offset *at, int64_t *indices, const struct rsd_nest *nest,
                           int first)
{
    for (int k = first; k < nest->count; k++) {
        const struct rsd_axis *const axis = &nest->axes[k];
        if (++indices[k] < axis->extent) {
            at->src += axis->src;
            at->dst += axis->dst;
            return true;
        }
        indices[k] = 0;
        at->src -= (axis->extent - 1) * axis->src;
        at->dst -= (axis->extent - 1) * axis->dst;
    }
    return false;
}

/* Axes 1 and 2. A cell is one `piece`, or two that overlap. Piece 0 is a call to memcpy(). */
static inline __attribute__((always_inline)) void copy_cells(char *to, const char *from,
                                                             const struct rsd_nest *nest,
                                                             size_t cell, size_t piece,
                                                             bool two_pieces)
{
    const struct rsd_axis inner = nest->axes[1];
    const struct rsd_axis outer = nest->count > 2 ? nest->axes[2] : (struct rsd_axis){1, 0, 0};
    struct rsd_offset row = {0, 0};
    int64_t rows = outer.extent;

    do {
        struct rsd_offset at = row;
        int64_t cells = inner.extent;
        do {
            memcpy(to + at.dst, from + at.src, piece ? piece : cell);
            if (two_pieces)
                memcpy(to + at.dst + cell - piece, from + at.src + cell - piece, piece);
            at = (struct rsd_offset){at.src + inner.src, at.dst + inner.dst};
        } while (--cells);
        row = (struct rsd_offset){row.src + outer.src, row.dst + outer.dst};
    } while (--rows);
}

static void copy_plane(char *to, const char *from, const struct rsd_nest *nest, size_t cell)
{
    if (cell == 4)
        copy_cells(to, from, nest, cell, 4, false);
    else if (cell == 8)
        copy_cells(to, from, nest, cell, 8, false);
    else if (cell > 64)
        copy_cells(to, from, nest, cell, 0, false);
    else if (cell > 32)
        copy_cells(to, from, nest, cell, 32, true);
    else if (cell > 16)
        copy_cells(to, from, nest, cell, 16, true);
    else if (cell > 8)
        copy_cells(to, from, nest, cell, 8, true);
    else if (cell > 4)
        copy_cells(to, from, nest, cell, 4, true);
    else if (cell > 1)
        copy_cells(to, from, nest, cell, 2, true);
    else
        copy_cells(to, from, nest, cell, 1, false);
}

__attribute__((noinline)) static void copy_planes(char *to, const char *from,
                                                  const struct rsd_nest *nest, size_t cell)
{
    struct rsd_offset at = {0, 0};
    int64_t indices[RSD_MAX_AXES];

    for (int k = 3; k < nest->count; k++)
        indices[k] = 0;
    do
        copy_plane(to + at.dst, from + at.src, nest, cell);
    while (advance(&at, indices, nest, 3));
}

void rsd_copy_loops(char *to, const char *from, const struct rsd_nest *nest)
{
    const size_t cell = (size_t)rsd_cell_bytes(nest, RSD_SRC);

    if (nest->count == 1)
        memcpy(to, from, cell);
    else if (nest->count <= 3)
        copy_plane(to, from, nest, cell);
    else
        copy_planes(to, from, nest, cell);
}

/* `count` elements of each cell. `done` is how many elements come before the first. */
static void filter_cells(char *to, const char *from, const struct rsd_transfer *transfer,
                         int64_t done, int64_t count)
{
    struct rsd_offset at = {0, 0};
    int64_t indices[RSD_MAX_AXES] = {0};

    do {
        const struct rsd_position position = rsd_position_after(transfer, done);
        transfer->filter->apply(transfer->filter, to + at.dst, from + at.src, count, &position);
        done += count;
    } while (advance(&at, indices, &transfer->nest, 1));
}

void rsd_run_loops(const struct rsd_job *job, int part, int parts)
{
    const struct rsd_transfer *const transfer = job->transfer;
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_axis cell = nest->axes[0];

    /* One run is shared out in whole lines. Anything else is too small, or must stay in order. */
    const int64_t lines = rsd_divide_up(cell.extent, RSD_LINE);
    int64_t first = 0, end = part == 0 ? cell.extent : 0;
    if (nest->count == 1 && parts > 1) {
        first = rsd_share(lines, part, parts) * RSD_LINE;
        end = part + 1 < parts ? rsd_share(lines, part + 1, parts) * RSD_LINE : cell.extent;
    }
    if (first >= end)
        return;

    char *const to = job->dst_data + nest->origin.dst + first * cell.dst;
    const char *const from = job->src_data + nest->origin.src + first * cell.src;
    if (transfer->filter)
        filter_cells(to, from, transfer, first, end - first);
    else if (nest->count == 1)
        memcpy(to, from, (size_t)(end - first));
    else
        rsd_copy_loops(to, from, nest);
}

#include "src/run/loops.h"

#include <string.h>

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

/* A cell is one `piece`, or two that overlap. Piece 0 stands for a call to memcpy(). */
static inline __attribute__((always_inline)) void copy_plane(char *to, const char *from,
                                                             struct rsd_axis outer,
                                                             struct rsd_axis inner, size_t cell,
                                                             size_t piece, bool two_pieces)
{
    for (int64_t i = 0; i < outer.extent; i++) {
        for (int64_t j = 0; j < inner.extent; j++) {
            char *const cell_to = to + (i * outer.dst + j * inner.dst);
            const char *const cell_from = from + (i * outer.src + j * inner.src);
            memcpy(cell_to, cell_from, piece ? piece : cell);
            if (two_pieces)
                memcpy(cell_to + cell - piece, cell_from + cell - piece, piece);
        }
    }
}

static inline void copy_any_plane(char *to, const char *from, struct rsd_axis outer,
                                  struct rsd_axis inner, size_t cell)
{
    if (cell == 4)
        copy_plane(to, from, outer, inner, cell, 4, false);
    else if (cell == 8)
        copy_plane(to, from, outer, inner, cell, 8, false);
    else if (cell > 64)
        copy_plane(to, from, outer, inner, cell, 0, false);
    else if (cell > 32)
        copy_plane(to, from, outer, inner, cell, 32, true);
    else if (cell >= 16)
        copy_plane(to, from, outer, inner, cell, 16, true);
    else if (cell > 8)
        copy_plane(to, from, outer, inner, cell, 8, true);
    else if (cell > 4)
        copy_plane(to, from, outer, inner, cell, 4, true);
    else if (cell > 1)
        copy_plane(to, from, outer, inner, cell, 2, true);
    else
        copy_plane(to, from, outer, inner, cell, 1, false);
}

void rsd_copy_loops(char *to, const char *from, const struct rsd_nest *nest)
{
    static const struct rsd_axis once = {1, 0, 0};
    const struct rsd_axis inner = nest->count > 1 ? nest->axes[1] : once;
    const struct rsd_axis outer = nest->count > 2 ? nest->axes[2] : once;
    const size_t cell = (size_t)rsd_cell_bytes(nest, RSD_SRC);
    struct rsd_offset at = {0, 0};
    int64_t indices[RSD_MAX_AXES];

    for (int k = 3; k < nest->count; k++)
        indices[k] = 0;
    do
        copy_any_plane(to + at.dst, from + at.src, outer, inner, cell);
    while (advance(&at, indices, nest, 3));
}

void rsd_filter_loops(char *to, const char *from, const struct rsd_transfer *transfer)
{
    const struct rsd_filter *const filter = transfer->filter;
    const int64_t cell = transfer->nest.axes[0].extent;
    struct rsd_offset at = {0, 0};
    int64_t indices[RSD_MAX_AXES] = {0}, done = 0;

    do {
        const struct rsd_position position = rsd_position_after(transfer, done);
        filter->apply(filter, to + at.dst, from + at.src, cell, &position);
        done += cell;
    } while (advance(&at, indices, &transfer->nest, 1));
}

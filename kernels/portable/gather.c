#include "kernels/portable/gather.h"

#include <string.h>

/* The last three arguments are constants wherever this is inlined. */
__attribute__((always_inline)) static inline void move_cells(char *dst, const char *src,
                                                             struct rsd_gathered g, size_t cell,
                                                             bool is_wide, bool indexes_src)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < g.cells.extent; i++) {
        const int64_t given = is_wide ? g.wide[i] : g.narrow[i];
        const int64_t index = given < 0 ? given + g.size : given;
        memcpy(dst + (indexes_src ? i : index) * g.cells.dst,
               src + (indexes_src ? index : i) * g.cells.src, cell);
    }
}

__attribute__((always_inline)) static inline void gather_cells(char *dst, const char *src,
                                                               struct rsd_gathered g, size_t cell)
{
    /* Strides that are constants save two multiplications for each cell. */
    const bool is_dense =
        g.indexes_src && g.cells.src == (int64_t)cell && g.cells.dst == (int64_t)cell;
    const struct rsd_gathered dense = {
        g.wide, g.narrow, g.size, {g.cells.extent, (int64_t)cell, (int64_t)cell}, true};

    if (is_dense && g.wide)
        move_cells(dst, src, dense, cell, true, true);
    else if (is_dense)
        move_cells(dst, src, dense, cell, false, true);
    else if (g.wide && g.indexes_src)
        move_cells(dst, src, g, cell, true, true);
    else if (g.indexes_src)
        move_cells(dst, src, g, cell, false, true);
    else if (g.wide)
        move_cells(dst, src, g, cell, true, false);
    else
        move_cells(dst, src, g, cell, false, false);
}

#define GATHERER(name, cell)                                                                       \
    static void name(char *dst, const char *src, const struct rsd_gathered *gathered)              \
    {                                                                                              \
        gather_cells(dst, src, *gathered, cell);                                                   \
    }

GATHERER(gather_cells_1b, 1)
GATHERER(gather_cells_2b, 2)
GATHERER(gather_cells_4b, 4)
GATHERER(gather_cells_8b, 8)
GATHERER(gather_cells_16b, 16)

rsd_gatherer *rsd_gatherer_of(int64_t cell)
{
    static rsd_gatherer *const kernels[RSD_LANE + 1] = {[1] = gather_cells_1b,
                                                        [2] = gather_cells_2b,
                                                        [4] = gather_cells_4b,
                                                        [8] = gather_cells_8b,
                                                        [16] = gather_cells_16b};

    return cell <= RSD_LANE ? kernels[cell] : NULL;
}

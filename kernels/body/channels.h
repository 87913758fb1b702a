/*
 * Transposes between planes and a few interleaved channels, with whole vectors on both sides.
 * Include it after vec_load_channels() and vec_store_channels().
 */
#include "kernels/body/grid.h"

struct channel_kind {
    int cell, channels;
    enum rsd_interleaving interleaved;
};

/* From cell `at` on. `planes` has where each channel's starts. */
INLINE void regroup_block(char *to, const char *from, const int64_t *planes, int64_t at,
                          struct channel_kind kind)
{
    const int64_t in_plane = at * kind.cell, interleaved = in_plane * kind.channels;
    vec v[RSD_MOST_CHANNELS];

    if (kind.interleaved == RSD_INTERLEAVED_DST) {
        UNROLLED
        for (int c = 0; c < kind.channels; c++)
            v[c] = vec_load(moved(from + in_plane, planes[c]));
        vec_store_channels(to + interleaved, v, kind.channels, kind.cell);
        return;
    }
    vec_load_channels(v, from + interleaved, kind.channels, kind.cell);
    UNROLLED
    for (int c = 0; c < kind.channels; c++)
        vec_store(moved(to + in_plane, planes[c]), v[c]);
}

INLINE void regroup(char *dst, const char *src, const struct rsd_grid *grid,
                    struct channel_kind kind)
{
    const int64_t pitch =
        kind.interleaved == RSD_INTERLEAVED_SRC ? grid->columns.dst : grid->rows.src;
    const int64_t cells =
        kind.interleaved == RSD_INTERLEAVED_SRC ? grid->rows.extent : grid->columns.extent;
    const int64_t block = VEC_BYTES / kind.cell, last = cells - block;
    const int64_t *const table =
        kind.interleaved == RSD_INTERLEAVED_SRC ? grid->column_table : grid->row_table;
    int64_t planes[RSD_MOST_CHANNELS] = {0};

    UNROLLED
    for (int c = 1; c < kind.channels; c++)
        planes[c] = table ? table[c] : c * pitch;
    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        const struct rsd_offset start = plane_at(grid, plane);
        for (int64_t at = 0; at < last; at += block)
            regroup_block(dst + start.dst, src + start.src, planes, at, kind);
        regroup_block(dst + start.dst, src + start.src, planes, last, kind);
    }
}

/* For lists of each(name of the split, name of the join, cell, channels). */
#define CHANNEL_KERNELS(split, join, cell, channels)                                               \
    KERNEL(split, regroup, (struct channel_kind){cell, channels, RSD_INTERLEAVED_SRC})             \
    KERNEL(join, regroup, (struct channel_kind){cell, channels, RSD_INTERLEAVED_DST})

/* clang-format off */
#define CHANNEL_FIELDS(name, size, channels, side)                                                 \
    .kernel = NAMED(name), .cell = (size), .interleaved = (side), .most_interleaved = (channels),  \
    .cost = 2 + (channels) * (2 * VEC_ACCESS_COST + ((channels) > 4 ? 3 : 1) * VEC_ZIP_COST)
#define CHANNEL_TRANSPOSERS(split, join, size, channels)                                           \
    {CHANNEL_FIELDS(split, size, channels, RSD_INTERLEAVED_SRC),                                   \
     .rows = VEC_BYTES / (size), .columns = (channels)},                                           \
    {CHANNEL_FIELDS(join, size, channels, RSD_INTERLEAVED_DST),                                    \
     .rows = (channels), .columns = VEC_BYTES / (size)},

#define BYTE_CHANNELS(each)                                                                        \
    each(split_1b_2, join_1b_2, 1, 2)                                                              \
    each(split_1b_3, join_1b_3, 1, 3)                                                              \
    each(split_1b_4, join_1b_4, 1, 4)

#define WORD_CHANNELS(each)                                                                        \
    each(split_2b_2, join_2b_2, 2, 2)                                                              \
    each(split_2b_3, join_2b_3, 2, 3)                                                              \
    each(split_2b_4, join_2b_4, 2, 4)                                                              \
    each(split_4b_2, join_4b_2, 4, 2)                                                              \
    each(split_4b_3, join_4b_3, 4, 3)                                                              \
    each(split_4b_4, join_4b_4, 4, 4)                                                              \
    each(split_8b_2, join_8b_2, 8, 2)                                                              \
    each(split_8b_3, join_8b_3, 8, 3)                                                              \
    each(split_8b_4, join_8b_4, 8, 4)

#define EIGHT_CHANNELS(each)                                                                       \
    each(split_1b_8, join_1b_8, 1, 8)                                                              \
    each(split_2b_8, join_2b_8, 2, 8)
/* clang-format on */

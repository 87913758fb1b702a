/*
 * Transposes between planes and interleaved pixels whose count of channels is no power of two.
 * Include it after transpose.h.
 *
 * Each pixel is loaded or stored as the next power of two, and so hangs over into the pixel after
 * it. Stores ascend, so that pixel then mends it. The last two have too few after them, and go by
 * cells.
 */

enum {
    PADDED_PIXEL = RSD_LANE / 2, /* where a lane holds a pair */
    LAST_PIXELS = 2              /* that a pair can hang over into */
};

/* For pixels of bytes that take half a lane. A lookup interleaves each pair, which leaves a
 * transpose of 2-byte cells. */
INLINE void load_pairs(vec *v, const char *from, int64_t pixel)
{
    const lane channels = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    const lane is_second = {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    const vec indices = vec_repeat_lane(channels + (-is_second & (uint8_t)pixel));
    struct starts pairs[LANES_PER_VECTOR];

    UNROLLED
    for (int64_t l = 0; l < LANES_PER_VECTOR; l++)
        pairs[l] = (struct starts){moved(from, l * RSD_LANE * pixel), 2 * pixel, NULL, false};
    UNROLLED
    for (int i = 0; i < PADDED_PIXEL; i++)
        v[i] = vec_lookup(load_lanes(pairs, i), indices);
    transpose_in_lanes(v, PADDED_PIXEL, PADDED_PIXEL, 2);
}

INLINE void split_ragged(char *dst, const char *src, const struct rsd_grid *grid, int cell,
                         int width)
{
    const int64_t channels = grid->columns.extent, pitch = grid->columns.dst;
    const int64_t last = grid->rows.extent - LAST_PIXELS, pixel = channels * cell;

    for (int64_t left = last - VEC_BYTES / cell, at = 0, step = 1; step > 0; at += step) {
        struct starts planes = {dst + at * cell, pitch, NULL, false};
        vec v[RSD_LANE];
        if (cell * width < RSD_LANE)
            load_pairs(v, src + at * pixel, pixel);
        else
            load_tall(v, (struct starts){moved(src, at * pixel), pixel, NULL, false}, cell, width);
        UNROLLED
        for (int c = 0; c < width - 1; c++) {
            if (c > width / 2 && c >= channels)
                break;
            vec_store(start_of(&planes, c), v[c]);
        }
        step = next_block(&left, VEC_BYTES / cell);
    }
    for (int64_t at = last; at < last + LAST_PIXELS; at++)
        for (int64_t c = 0; c < channels; c++)
            memcpy(dst + at * cell + c * pitch, src + at * pixel + c * cell, (size_t)cell);
}

/* Where a lane holds two pixels, a lookup closes the gap between them, and one store takes both. */
INLINE void store_pairs(char *to, vec *v, int64_t pixel)
{
    const lane places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const lane skipped = (lane)(places >= (uint8_t)pixel) & (uint8_t)(PADDED_PIXEL - pixel);

    UNROLLED
    for (int i = 0; i < PADDED_PIXEL; i++)
        v[i] = vec_lookup(v[i], vec_repeat_lane(places + skipped));
    store_wide((struct starts){to, 2 * pixel, NULL, false}, v, 2, PADDED_PIXEL);
}

INLINE void join_ragged(char *dst, const char *src, const struct rsd_grid *grid, int cell,
                        int width)
{
    const int64_t channels = grid->rows.extent, pitch = grid->rows.src;
    const int64_t last = grid->columns.extent - LAST_PIXELS, pixel = channels * cell;

    for (int64_t left = last - VEC_BYTES / cell, at = 0, step = 1; step > 0; at += step) {
        const char *from = src + at * cell;
        vec v[RSD_LANE];
        UNROLLED
        for (int c = 0; c < width - 1; c++) {
            v[c] = vec_load(from);
            from = moved(from, c < width / 2 || c + 1 < channels ? pitch : 0);
        }
        v[width - 1] = v[width - 2];
        transpose_in_lanes(v, width, width, cell);
        if (cell * width < RSD_LANE)
            store_pairs(dst + at * pixel, v, pixel);
        else
            store_wide((struct starts){dst + at * pixel, pixel, NULL, false}, v, cell, width);
        step = next_block(&left, VEC_BYTES / cell);
    }
    for (int64_t at = last; at < last + LAST_PIXELS; at++)
        for (int64_t c = 0; c < channels; c++)
            memcpy(dst + at * pixel + c * cell, src + at * cell + c * pitch, (size_t)cell);
}

INLINE void regroup_ragged(char *dst, const char *src, const struct rsd_grid *grid, int cell,
                           int width, enum rsd_interleaving interleaved)
{
    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        const struct rsd_offset at = plane_at(grid, plane);
        if (interleaved == RSD_INTERLEAVED_SRC)
            split_ragged(dst + at.dst, src + at.src, grid, cell, width);
        else
            join_ragged(dst + at.dst, src + at.src, grid, cell, width);
    }
}

/* For lists of each(name of the split, name of the join, cell, the power of two). */
#define RAGGED_KERNELS(split, join, cell, width)                                                   \
    KERNEL(split, regroup_ragged, cell, width, RSD_INTERLEAVED_SRC)                                \
    KERNEL(join, regroup_ragged, cell, width, RSD_INTERLEAVED_DST)

/* clang-format off */
#define RAGGED_TRANSPOSERS(split, join, size, width)                                               \
    {.kernel = NAMED(split), .cell = (size),                                                       \
     .interleaved = RSD_INTERLEAVED_SRC, .most_interleaved = (width) - 1,                          \
     .rows = VEC_BYTES / (size) + LAST_PIXELS, .columns = (width) / 2 + 1,                         \
     .cost = BLOCK_COST(TALL, RSD_LANE / (width), (width) * LANES_PER_VECTOR, width)},             \
    {.kernel = NAMED(join), .cell = (size),                                                        \
     .interleaved = RSD_INTERLEAVED_DST, .most_interleaved = (width) - 1,                          \
     .rows = (width) / 2 + 1, .columns = VEC_BYTES / (size) + LAST_PIXELS,                         \
     .cost = BLOCK_COST(WIDE, size, width, VEC_BYTES / (size))},

#define RAGGED_CHANNELS(each)                                                                      \
    each(split_1b_5_to_7,  join_1b_5_to_7,  1, 8)                                                  \
    each(split_1b_9_to_15, join_1b_9_to_15, 1, 16)                                                 \
    each(split_2b_5_to_7,  join_2b_5_to_7,  2, 8)
/* clang-format on */

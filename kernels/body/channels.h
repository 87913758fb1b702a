/*
 * Transposes between planes and 2 to 4 packed channels, with whole vectors on both sides. Include
 * it after vec_load_channels(), vec_store_channels() and CHANNEL_CELLS(), the cells that they take.
 */

enum { MOST_CHANNELS = 4 };

INLINE void split_channels(char *dst, const char *src, const struct rsd_grid *grid, int cell,
                           int channels)
{
    const struct rsd_grid g = *grid;

    for (int j = 0; j < g.column_count; j += channels) {
        const char *const packed = src + g.columns[j].src;
        char *planes[MOST_CHANNELS];
        UNROLLED
        for (int c = 0; c < channels; c++)
            planes[c] = dst + g.columns[j + c].dst;

        for (int i = 0; i < g.row_count; i++) {
            const struct rsd_offset block = g.rows[i];
            vec v[MOST_CHANNELS];
            vec_load_channels(v, packed + block.src, channels, cell);
            UNROLLED
            for (int c = 0; c < channels; c++)
                vec_store(planes[c] + block.dst, v[c]);
        }
    }
}

INLINE void join_channels(char *dst, const char *src, const struct rsd_grid *grid, int cell,
                          int channels)
{
    const struct rsd_grid g = *grid;

    for (int i = 0; i < g.row_count; i += channels) {
        char *const packed = dst + g.rows[i].dst;
        const char *planes[MOST_CHANNELS];
        UNROLLED
        for (int c = 0; c < channels; c++)
            planes[c] = src + g.rows[i + c].src;

        for (int j = 0; j < g.column_count; j++) {
            const struct rsd_offset block = g.columns[j];
            vec v[MOST_CHANNELS];
            UNROLLED
            for (int c = 0; c < channels; c++)
                v[c] = vec_load(planes[c] + block.src);
            vec_store_channels(packed + block.dst, v, channels, cell);
        }
    }
}

#define CHANNEL_KERNEL(verb, cell, channels)                                                       \
    static void verb##_##cell##_##channels(char *dst, const char *src,                             \
                                           const struct rsd_grid *grid)                            \
    {                                                                                              \
        verb##_channels(dst, src, grid, cell, channels);                                           \
    }

#define CHANNEL_COST(channels) (2 + (channels) * (2 * VEC_ACCESS_COST + VEC_ZIP_COST))

/* clang-format off */
#define CHANNEL_KERNELS(cell)                                                                      \
    CHANNEL_KERNEL(split, cell, 2) CHANNEL_KERNEL(split, cell, 3) CHANNEL_KERNEL(split, cell, 4)   \
    CHANNEL_KERNEL(join, cell, 2) CHANNEL_KERNEL(join, cell, 3) CHANNEL_KERNEL(join, cell, 4)

#define CHANNEL_PAIR(cell, n)                                                                      \
    {split_##cell##_##n, cell, VEC_BYTES / (cell), n, RSD_PACKED_SRC, CHANNEL_COST(n)},            \
    {join_##cell##_##n, cell, n, VEC_BYTES / (cell), RSD_PACKED_DST, CHANNEL_COST(n)},
#define CHANNEL_ENTRIES(cell) CHANNEL_PAIR(cell, 2) CHANNEL_PAIR(cell, 3) CHANNEL_PAIR(cell, 4)
/* clang-format on */

CHANNEL_CELLS(CHANNEL_KERNELS)

static void install_channels(struct rsd_kernels *kernels)
{
    static const struct rsd_transposer transposers[] = {CHANNEL_CELLS(CHANNEL_ENTRIES)};

    rsd_add_transposers(kernels, transposers, COUNT_OF(transposers));
}

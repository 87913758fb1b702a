/*
 * Shuffle: each output vector from a few source windows, by the indices of a pattern. Include it
 * after a vec.h that has vec_lookup().
 */

#ifndef RSD_KERNELS_BODY_SHUFFLE_H
#define RSD_KERNELS_BODY_SHUFFLE_H

/* Periods are done four at a time, which share the loads from the pattern. */
enum { PERIODS_AT_ONCE = 4 };

/* Adds a window's bytes to `sum`. A window longer than a lane serves the whole vector. */
INLINE vec add_window(vec sum, const char *period, const struct rsd_window *window, int size)
{
    const vec indices = vec_load((const char *)window->indices);
#ifdef VEC_HAS_MASKS
    if (size > RSD_LANE)
        return vec_permute_into(sum, vec_load_masked(period + window->starts[0], window->loaded),
                                indices);
#endif
    lane lanes[VEC_BYTES / RSD_LANE];
    UNROLLED
    for (int l = 0; l < VEC_BYTES / RSD_LANE; l++)
        lanes[l] = lane_load(period + window->starts[l], size);
    return sum | vec_lookup(vec_from_lanes(lanes), indices);
}

INLINE void store_vector(char *period, const struct rsd_pattern_vector *vector, vec bytes,
                         int window_size)
{
#ifdef VEC_HAS_MASKS
    if (window_size > RSD_LANE) {
        vec_store_masked(period + vector->dst, bytes, vector->stored);
        return;
    }
#endif
    (void)window_size;
    vec_store(period + vector->dst, bytes);
}

INLINE void shuffle_periods(char *dst, const char *src, const struct rsd_offset *periods, int count,
                            const struct rsd_pattern *pattern, int window_size)
{
    const struct rsd_window *window = pattern->windows;
    const char *from[PERIODS_AT_ONCE];
    char *to[PERIODS_AT_ONCE];

    UNROLLED
    for (int p = 0; p < count; p++) {
        from[p] = src + periods[p].src;
        to[p] = dst + periods[p].dst;
    }
    for (int v = 0, vectors = pattern->vector_count; v < vectors; v++) {
        const struct rsd_pattern_vector vector = pattern->vectors[v];
        const struct rsd_window *const end = window + vector.window_count;
        vec sums[PERIODS_AT_ONCE];

        UNROLLED
        for (int p = 0; p < count; p++)
            sums[p] = add_window((vec){0}, from[p], window, window_size);
        while (++window < end) {
            UNROLLED
            for (int p = 0; p < count; p++)
                sums[p] = add_window(sums[p], from[p], window, window_size);
        }
        UNROLLED
        for (int p = 0; p < count; p++)
            store_vector(to[p], &vector, sums[p], window_size);
    }
}

/* Defines the kernel `name`, for windows of `window_size` bytes. */
#define SHUFFLE_KERNEL(name, window_size)                                                          \
    static void name(char *dst, const char *src, const struct rsd_grid *grid)                      \
    {                                                                                              \
        const struct rsd_grid g = *grid;                                                           \
        for (int i = 0; i < g.row_count; i++) {                                                    \
            char *const to = dst + g.rows[i].dst;                                                  \
            const char *const from = src + g.rows[i].src;                                          \
            int j = 0;                                                                             \
            for (; j + PERIODS_AT_ONCE <= g.column_count; j += PERIODS_AT_ONCE)                    \
                shuffle_periods(to, from, g.columns + j, PERIODS_AT_ONCE, g.pattern, window_size); \
            for (; j < g.column_count; j++)                                                        \
                shuffle_periods(to, from, g.columns + j, 1, g.pattern, window_size);               \
        }                                                                                          \
    }

#endif

/*
 * Shuffle: each output vector from a few source windows, by the indices of a pattern. Include it
 * after a vec.h that has vec_lookup().
 *
 * The grid is walked once for each vector of the pattern, so that its indices stay in registers.
 */
#ifndef RSD_KERNELS_BODY_SHUFFLE_H
#define RSD_KERNELS_BODY_SHUFFLE_H

/* How a kernel reads and writes. A window longer than a lane serves the whole vector. */
struct form {
    int window;
    bool masked;
};

/* One vector of a pattern, copied to where no store can alias it. */
struct recipe {
    vec indices[RSD_VECTOR_WINDOWS];
    int64_t starts[RSD_VECTOR_WINDOWS][VEC_BYTES / RSD_LANE];
    uint64_t loaded[RSD_VECTOR_WINDOWS], stored;
};

INLINE vec shuffle_lanes(const char *from, const struct recipe *recipe, int count, int window)
{
    vec bytes = {0};

    UNROLLED
    for (int w = 0; w < count; w++) {
        lane lanes[VEC_BYTES / RSD_LANE];
        UNROLLED
        for (int l = 0; l < VEC_BYTES / RSD_LANE; l++)
            lanes[l] = lane_load(from + recipe->starts[w][l], window);
        bytes |= vec_lookup(vec_from_lanes(lanes), recipe->indices[w]);
    }
    return bytes;
}

#ifdef VEC_HAS_MASKS
INLINE vec shuffle_whole(const char *from, const struct recipe *recipe, int count, bool masked)
{
    const vec *const indices = recipe->indices;
    vec windows[RSD_VECTOR_WINDOWS];

    UNROLLED
    for (int w = 0; w < count; w++)
        windows[w] = masked ? vec_load_masked(from + recipe->starts[w][0], recipe->loaded[w])
                            : vec_load(from + recipe->starts[w][0]);
    if (count == 1)
        return vec_permute(windows[0], indices[0]);

    vec bytes = vec_permute_pair(windows[0], indices[0], windows[1], indices[1]);
    UNROLLED
    for (int w = 2; w < count; w++)
        bytes = vec_permute_into(bytes, windows[w], indices[w]);
    return bytes;
}
#endif

INLINE void shuffle_vector(char *to, const char *from, const struct recipe *recipe, int count,
                           struct form form)
{
#ifdef VEC_HAS_MASKS
    if (form.masked) {
        vec_store_masked(to, shuffle_whole(from, recipe, count, true), recipe->stored);
        return;
    }
    if (form.window > RSD_LANE) {
        vec_store(to, shuffle_whole(from, recipe, count, false));
        return;
    }
#endif
    vec_store(to, shuffle_lanes(from, recipe, count, form.window));
}

INLINE void shuffle_grid(char *dst, const char *src, const struct rsd_grid *grid,
                         const struct rsd_pattern_vector *vector, int count, struct form form)
{
    const struct rsd_offset *const columns = grid->columns, *const end =
                                                                columns + grid->column_count;
    struct recipe recipe;

    recipe.stored = vector->stored;
    UNROLLED
    for (int w = 0; w < count; w++) {
        const struct rsd_window *const window = &vector->windows[w];
        recipe.indices[w] = vec_load((const char *)window->indices);
        recipe.loaded[w] = window->loaded;
        UNROLLED
        for (int l = 0; l < VEC_BYTES / RSD_LANE; l++)
            recipe.starts[w][l] = window->starts[l];
    }
    for (int i = 0; i < grid->row_count; i++) {
        char *const to = dst + grid->rows[i].dst + vector->dst;
        const char *const from = src + grid->rows[i].src;
        for (const struct rsd_offset *column = columns; column < end; column++)
            shuffle_vector(to + column->dst, from + column->src, &recipe, count, form);
    }
}

INLINE void shuffle(char *dst, const char *src, const struct rsd_grid *grid, struct form form)
{
#define WITH_WINDOWS(count)                                                                        \
    case count:                                                                                    \
        shuffle_grid(dst, src, grid, vector, count, form);                                         \
        break

    for (int v = 0; v < grid->pattern->vector_count; v++) {
        const struct rsd_pattern_vector *const vector = &grid->pattern->vectors[v];
        switch (vector->window_count) {
            WITH_WINDOWS(1);
            WITH_WINDOWS(2);
            WITH_WINDOWS(3);
            WITH_WINDOWS(4);
            WITH_WINDOWS(5);
            WITH_WINDOWS(6);
            WITH_WINDOWS(7);
            WITH_WINDOWS(8);
        }
    }
}

#define SHUFFLE_KERNEL(name, window, masked)                                                       \
    static void name(char *dst, const char *src, const struct rsd_grid *grid)                      \
    {                                                                                              \
        shuffle(dst, src, grid, (struct form){window, masked});                                    \
    }

#endif

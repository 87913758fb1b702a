/*
 * Shuffle: each output vector from a few source windows, by the indices of a pattern. Include it
 * after a vec.h that has vec_lookup().
 */
#include "kernels/body/grid.h"

/* A window longer than a lane serves the whole vector. Counts of 0 are read from the pattern. */
struct shuffle_kind {
    int window;
    bool masked;
    int vector_count, window_count;
};

/* A window, copied to where no store can alias it. */
struct held_window {
    vec indices;
    int64_t starts[2];
    uint64_t loaded;
};

INLINE struct held_window hold(const struct rsd_window *window)
{
    return (struct held_window){vec_load((const char *)window->indices),
                                {window->starts[0], window->starts[1]},
                                window->loaded};
}

/* Adds one window's bytes to those of the windows before it. */
INLINE vec pick(vec bytes, bool is_first, const char *from, struct held_window window,
                struct shuffle_kind kind)
{
#ifdef VEC_PERMUTE_GRANULE
    if (kind.window > RSD_LANE)
        return vec_permute(bytes, is_first, from + window.starts[0], kind.window,
                           kind.masked ? &window.loaded : NULL, window.indices);
#endif
    lane lanes[LANES_PER_VECTOR];
    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++)
        lanes[l] = lane_load(from + window.starts[l % 2], kind.window);
    const vec picked = vec_lookup(vec_from_lanes(lanes), window.indices);
    if (is_first)
        return picked;
    return bytes | picked;
}

INLINE void put_picked(char *to, vec bytes, uint64_t stored, struct shuffle_kind kind)
{
#ifdef VEC_HAS_MASKS
    if (kind.masked) {
        vec_store_masked(to, bytes, stored);
        return;
    }
#endif
    (void)stored, (void)kind;
    vec_store(to, bytes);
}

enum { MOST_HELD_VECTORS = 3, MOST_HELD_WINDOWS = 4 };

/* A small pattern stays in registers. */
struct held_pattern {
    struct held_window windows[MOST_HELD_VECTORS][MOST_HELD_WINDOWS];
    int64_t dst[MOST_HELD_VECTORS];
    uint64_t stored[MOST_HELD_VECTORS];
};

INLINE void shuffle_held(char *to, const char *from, const struct held_pattern *held,
                         struct shuffle_kind kind)
{
    vec bytes[MOST_HELD_VECTORS] = {{0}};

    /* A load would wait for an earlier store to the same place in another page. */
    UNROLLED
    for (int v = 0; v < kind.vector_count; v++) {
        UNROLLED
        for (int w = 0; w < kind.window_count; w++)
            bytes[v] = pick(bytes[v], w == 0, from, held->windows[v][w], kind);
    }
    UNROLLED
    for (int v = 0; v < kind.vector_count; v++)
        put_picked(v == 0 ? to : to + held->dst[v], bytes[v], held->stored[v], kind);
}

INLINE void shuffle_any(char *to, const char *from, const struct rsd_pattern *pattern,
                        struct shuffle_kind kind)
{
    const int vector_count = pattern->vector_count, window_count = pattern->window_count;
    const struct rsd_window *window = pattern->windows;

    for (int v = 0; v < vector_count; v++) {
        vec bytes = pick((vec){0}, true, from, hold(window++), kind);
        for (int w = 1; w < window_count; w++)
            bytes = pick(bytes, false, from, hold(window++), kind);
        put_picked(to + pattern->dst[v], bytes, pattern->stored[v], kind);
    }
}

INLINE void shuffle_period(char *to, const char *from, const struct rsd_pattern *pattern,
                           const struct held_pattern *held, struct shuffle_kind kind)
{
    if (kind.vector_count > 0)
        shuffle_held(to, from, held, kind);
    else
        shuffle_any(to, from, pattern, kind);
}

INLINE void shuffle(char *dst, const char *src, const struct rsd_grid *grid,
                    struct shuffle_kind kind)
{
    const struct rsd_pattern *const pattern = grid->pattern;
    const struct rsd_axis columns = grid->columns, rows = grid->rows;
    const struct rsd_offset step = {pattern->columns * columns.src, pattern->columns * columns.dst};
    /* The last period is shifted back to end with the row. */
    const int64_t last_column = columns.extent - pattern->columns;
    const struct rsd_offset last = {last_column * columns.src, last_column * columns.dst};
    struct held_pattern held;

    UNROLLED
    for (int v = 0; v < kind.vector_count; v++) {
        held.dst[v] = pattern->dst[v];
        held.stored[v] = pattern->stored[v];
        UNROLLED
        for (int w = 0; w < kind.window_count; w++)
            held.windows[v][w] = hold(&pattern->windows[v * kind.window_count + w]);
    }
    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        const struct rsd_offset at = plane_at(grid, plane);
        char *row_to = dst + at.dst;
        const char *row_from = src + at.src;
        for (int64_t left = rows.extent; left > 0; left--) {
            char *to = row_to, *const last_to = row_to + last.dst;
            const char *from = row_from;
            if (kind.vector_count == 1)
                for (; last_to - to > step.dst; to += 2 * step.dst, from += 2 * step.src) {
                    shuffle_period(to, from, pattern, &held, kind);
                    shuffle_period(to + step.dst, from + step.src, pattern, &held, kind);
                }
            for (; to < last_to; to += step.dst, from += step.src)
                shuffle_period(to, from, pattern, &held, kind);
            shuffle_period(last_to, row_from + last.src, pattern, &held, kind);
            row_to = moved(row_to, rows.dst);
            row_from = moved(row_from, rows.src);
        }
    }
}

/*
 * A shuffler's kernels are named for it, and for their vectors and windows: shuffle_lanes has
 * shuffle_lanes_3x2 and shuffle_lanes_any.
 */
/* clang-format off */
#define EVERY_COUNT(each, ...)                                                                     \
    each(1x1, 1, 1, __VA_ARGS__) each(1x2, 1, 2, __VA_ARGS__) each(1x3, 1, 3, __VA_ARGS__)         \
    each(1x4, 1, 4, __VA_ARGS__) each(2x1, 2, 1, __VA_ARGS__) each(2x2, 2, 2, __VA_ARGS__)         \
    each(3x1, 3, 1, __VA_ARGS__) each(3x2, 3, 2, __VA_ARGS__) each(any, 0, 0, __VA_ARGS__)
#define FEW_COUNTS(each, ...) each(1x1, 1, 1, __VA_ARGS__) each(any, 0, 0, __VA_ARGS__)

#define SHUFFLE_KERNEL(counts, vectors, windows, name, window, stores)                             \
    KERNEL(name##_##counts, shuffle, (struct shuffle_kind){window, stores, vectors, windows})
#define SHUFFLE_ENTRY(counts, vectors, windows, name) {NAMED(name##_##counts), vectors, windows},

/* For lists of each(name, its counts, window, granule, PLAIN or MASKED, cost of a window). */
enum { PLAIN, MASKED };
#define SHUFFLE_KERNELS(name, counts, window, granule, stores, cost)                               \
    counts(SHUFFLE_KERNEL, name, window, stores)                                                   \
    static const struct rsd_shuffle_kernel name[] = {counts(SHUFFLE_ENTRY, name)};

#define SHUFFLER(name, counts, size, unit, is_masked, cost)                                        \
    {.vector = VEC_BYTES, .lane = (size) > RSD_LANE ? VEC_BYTES : RSD_LANE, .window = (size),      \
     .granule = (unit), .masked = (is_masked), .window_cost = (cost),                              \
     .vector_cost = VEC_ACCESS_COST + 5 * (is_masked), .kernels = (name)},

/* Short windows serve a period whose source is shorter than a lane, as a broadcast's is. */
#define LANE_SHUFFLERS(each)                                                                       \
    each(shuffle_lanes, EVERY_COUNT, 16, 1, PLAIN, 3 * LANES_PER_VECTOR)                           \
    each(shuffle_8b,    FEW_COUNTS,  8,  1, PLAIN, 2 + 2 * LANES_PER_VECTOR)                       \
    each(shuffle_4b,    FEW_COUNTS,  4,  1, PLAIN, 2 + 2 * LANES_PER_VECTOR)                       \
    each(shuffle_2b,    FEW_COUNTS,  2,  1, PLAIN, 3 + 2 * LANES_PER_VECTOR)                       \
    each(shuffle_1b,    FEW_COUNTS,  1,  1, PLAIN, 3 + 2 * LANES_PER_VECTOR)
/* clang-format on */

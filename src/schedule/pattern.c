#include "src/schedule/pattern.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum { PERIOD_BYTES = RSD_PATTERN_VECTORS * RSD_LINE, MOST_LANES = 2 };

struct rsd_cluster rsd_find_cluster(const struct rsd_frame *frame, struct rsd_period period)
{
    struct rsd_cluster cluster = {1, frame->axes[0].extent};

    for (uint64_t before = 0; cluster.axes != before;) {
        before = cluster.axes;
        for (int k = 1; k <= period.axis; k++) {
            const int64_t stride = rsd_abs(frame->axes[k].src);
            if (cluster.axes & rsd_bit(k) || stride - cluster.size >= RSD_SMALLEST_PAGE)
                continue;
            cluster.axes |= rsd_bit(k);
            cluster.size += (rsd_period_extent(frame, period, k) - 1) * stride;
        }
    }
    return cluster;
}

/* A period in *grains*, the longest pieces that no lane or window cuts, in destination order. */
struct grains {
    int size, count;
    struct rsd_offset places[PERIOD_BYTES];
    int64_t last_starts[PERIOD_BYTES]; /* for a window that holds this grain */
};

static void list_grains(struct grains *grains, const struct rsd_frame *frame,
                        struct rsd_period period, int window)
{
    const struct rsd_cluster cluster = rsd_find_cluster(frame, period);
    int64_t cluster_end = frame->axes[0].extent, bits = frame->axes[0].extent | RSD_LANE | window;

    for (int k = 1; k <= period.axis; k++) {
        const struct rsd_frame_axis *const axis = &frame->axes[k];
        bits |= axis->dst;
        if (cluster.axes & rsd_bit(k))
            cluster_end += (rsd_period_extent(frame, period, k) - 1) * rsd_max(axis->src, 0);
    }
    grains->size = (int)(bits & -bits);
    grains->count = 1;
    grains->places[0] = (struct rsd_offset){0, 0};
    grains->last_starts[0] = cluster_end - window;
    for (int k = 0; k <= period.axis; k++) {
        const struct rsd_axis axis =
            k == 0 ? (struct rsd_axis){frame->axes[0].extent / grains->size, grains->size,
                                       grains->size}
                   : (struct rsd_axis){rsd_period_extent(frame, period, k), frame->axes[k].src,
                                       frame->axes[k].dst};
        const int inner = grains->count;
        const int64_t between_clusters = cluster.axes & rsd_bit(k) ? 0 : axis.src;
        grains->count = rsd_tabulate(grains->places, inner, axis);
        for (int i = inner; i < grains->count; i++)
            grains->last_starts[i] = grains->last_starts[i - inner] + between_clusters;
    }
}

static uint64_t low_bits(int count)
{
    return UINT64_MAX >> (64 - count);
}

/* Gives `window` the lowest source grain that `pending` lists, and all others that it can reach.
 * Bit i of the sets stands for grain first + i. Returns those that are left. */
static uint64_t fill_lane(struct rsd_window *window, int lane, uint64_t pending,
                          const struct grains *grains, int first,
                          const struct rsd_shuffler *shuffler)
{
    const struct rsd_offset *const places = grains->places + first;
    const int size = grains->size;
    int lowest = __builtin_ctzll(pending);

    for (uint64_t rest = pending; rest; rest &= rest - 1)
        if (places[__builtin_ctzll(rest)].src < places[lowest].src)
            lowest = __builtin_ctzll(rest);

    int64_t start = places[lowest].src;
    if (!shuffler->masked)
        start = rsd_min(start, grains->last_starts[first + lowest]);
    window->starts[lane] = start;

    for (uint64_t rest = pending; rest; rest &= rest - 1) {
        const int i = __builtin_ctzll(rest);
        const int64_t index = places[i].src - start;
        if (index + size > shuffler->window)
            continue;
        uint8_t *const indices = window->indices + (places[i].dst - places[0].dst);
        for (int byte = 0; byte < size; byte++)
            indices[byte] = (uint8_t)(index + byte);
        window->loaded |= low_bits(size) << index;
        pending &= ~rsd_bit(i);
    }
    return pending;
}

struct vector {
    int64_t dst;
    uint64_t stored;
    int window_count;
    struct rsd_window windows[RSD_VECTOR_WINDOWS];
};

/* A window that gives no byte must still load something valid. */
static void clear_window(struct rsd_window *window, const struct rsd_window *valid)
{
    memset(window->indices, RSD_NO_BYTE, sizeof window->indices);
    window->starts[0] = valid->starts[0];
    window->starts[1] = valid->starts[1];
    window->loaded = 0;
}

/* Makes the vector that starts with grain `first`. Returns how many grains it holds, or 0 if it
 * needs too many windows. */
static int build_vector(struct vector *vector, const struct grains *grains, int first,
                        const struct rsd_shuffler *shuffler)
{
    uint64_t pending[MOST_LANES] = {0};
    int count = 0;

    vector->dst = grains->places[first].dst;
    vector->stored = 0;
    for (; first + count < grains->count; count++) {
        const int64_t at = grains->places[first + count].dst - vector->dst;
        if (at >= shuffler->vector)
            break;
        pending[at >= shuffler->lane] |= rsd_bit(count);
        vector->stored |= low_bits(grains->size) << at;
    }

    vector->windows[0].starts[0] = vector->windows[0].starts[1] = 0;
    for (vector->window_count = 0; pending[0] | pending[1]; vector->window_count++) {
        if (vector->window_count == RSD_VECTOR_WINDOWS)
            return 0;
        struct rsd_window *const window = &vector->windows[vector->window_count];
        clear_window(window, vector->windows);
        for (int lane = 0; lane < MOST_LANES; lane++)
            if (pending[lane])
                pending[lane] = fill_lane(window, lane, pending[lane], grains, first, shuffler);
    }
    return count;
}

/* Every vector gets as many windows as the one that needs most. */
static struct rsd_pattern *store_pattern(const struct vector *vectors, int count,
                                         struct rsd_arena *arena)
{
    int windows = 0;

    for (int v = 0; v < count; v++)
        windows = (int)rsd_max(windows, vectors[v].window_count);

    const size_t size =
        sizeof(struct rsd_pattern) + (size_t)(count * windows) * sizeof(struct rsd_window);
    if (size > arena->optional_left)
        return NULL;
    struct rsd_pattern *const pattern = rsd_take_optional(arena, size);
    pattern->vector_count = count;
    pattern->window_count = windows;
    for (int v = 0; v < count; v++) {
        pattern->dst[v] = vectors[v].dst;
        pattern->stored[v] = vectors[v].stored;
        for (int w = 0; w < windows; w++) {
            if (w < vectors[v].window_count)
                pattern->windows[v * windows + w] = vectors[v].windows[w];
            else
                clear_window(&pattern->windows[v * windows + w], vectors[v].windows);
        }
    }
    return pattern;
}

struct rsd_pattern *rsd_build_pattern(const struct rsd_frame *frame, struct rsd_period period,
                                      const struct rsd_shuffler *shuffler, struct rsd_arena *arena)
{
    struct vector vectors[RSD_PATTERN_VECTORS];
    struct grains grains;
    int count = 0;

    list_grains(&grains, frame, period, shuffler->window);
    for (int first = 0; first < grains.count; count++) {
        RSD_CHECK(count < RSD_PATTERN_VECTORS);
        if (!shuffler->masked) /* the last vector is shifted back to end with the period */
            first = (int)rsd_min(first, grains.count - shuffler->vector / grains.size);
        const int taken = build_vector(&vectors[count], &grains, first, shuffler);
        if (taken == 0)
            return NULL;
        first += taken;
    }
    return store_pattern(vectors, count, arena);
}

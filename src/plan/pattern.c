#include "src/plan/pattern.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    KIB = 1024,
    LARGEST_CELL = 32, /* larger ones are better moved */
    PERIOD_BYTES = RSD_PATTERN_VECTORS * RSD_LINE,
    PLANNING_COST = 24,    /* for each byte of the period and window of its vector */
    RELOADING_COST = 12,   /* for each KiB: every call loads each vector's windows anew */
    MISALIGNED_COST = 100, /* for each KiB, if the period is not whole vectors */
    LEAST_COST = 224,      /* for each KiB: no shuffler is cheaper */
    SMALLEST_PAGE = 4096
};

/* About how many windows hold the source of one lane of output. */
static int64_t windows_for_lane(const struct rsd_gather *gather, int last_axis,
                                const struct rsd_shuffler *shuffler)
{
    int64_t windows = rsd_divide_up(rsd_cell_bytes(&gather->nest, RSD_SRC), shuffler->window);
    int64_t span = rsd_min(rsd_cell_bytes(&gather->nest, RSD_SRC), shuffler->window);

    for (int i = 1; i < gather->nest.count; i++) {
        const int k = gather->src_order[i];
        const struct rsd_axis *const axis = &gather->nest.axes[k];
        if (k > last_axis || axis->src == 0 || axis->dst >= shuffler->lane)
            continue;
        const int64_t stride = rsd_abs(axis->src);
        const int64_t indices = rsd_min(axis->extent, rsd_divide_up(shuffler->lane, axis->dst));
        const int64_t in_window = rsd_min(indices, 1 + (shuffler->window - span) / stride);
        windows *= rsd_divide_up(indices, in_window);
        span += (in_window - 1) * stride;
    }
    return windows;
}

/*
 * A window may take in the gaps between cells, but not reach past the outermost ones, nor into a
 * gap that could hold a page. So it keeps to one *cluster* of the period's source: the axes in the
 * bit set, whose span is `size`.
 */
struct cluster {
    uint64_t axes;
    int64_t size;
};

static struct cluster find_cluster(const struct rsd_gather *gather, struct rsd_period period)
{
    struct cluster cluster = {1, rsd_cell_bytes(&gather->nest, RSD_SRC)};

    for (int i = 1; i < gather->nest.count; i++) {
        const int k = gather->src_order[i];
        const int64_t stride = rsd_abs(gather->nest.axes[k].src);
        if (stride - cluster.size >= SMALLEST_PAGE)
            break;
        cluster.axes |= UINT64_C(1) << k;
        cluster.size += (rsd_period_extent(&gather->nest, period, k) - 1) * stride;
    }
    return cluster;
}

/* The axis that the period ends in, or 0, and the destination span of those below it. */
static int find_period_axis(int64_t *inner_span, const struct rsd_nest *nest, int axis_count,
                            const struct rsd_shuffler *shuffler)
{
    int64_t span = rsd_cell_bytes(nest, RSD_SRC), misalignment = span;
    int last = 0;

    for (int k = 1; k < axis_count && span < (int64_t)RSD_PATTERN_VECTORS / 2 * shuffler->vector;
         k++) {
        const struct rsd_axis *const axis = &nest->axes[k];
        if (axis->dst != span && !(shuffler->masked && axis->dst < shuffler->vector))
            break;
        *inner_span = span;
        span += (axis->extent - 1) * axis->dst;
        misalignment |= axis->src | axis->dst;
        last = k;
    }
    return misalignment % shuffler->granule == 0 ? last : 0;
}

/* Sets the period that leaves the least of its vectors unused, and its cost. */
static struct rsd_shuffle estimate(const struct rsd_gather *gather, int axis_count,
                                   int64_t total_bytes, const struct rsd_shuffler *shuffler)
{
    struct rsd_shuffle best = {.cost = INT64_MAX};
    int64_t inner_span = 0, inner_bytes = gather->nest.axes[0].src;
    const int last = find_period_axis(&inner_span, &gather->nest, axis_count, shuffler);
    if (last == 0)
        return best;

    const struct rsd_axis *const axis = &gather->nest.axes[last];
    const int64_t windows = windows_for_lane(gather, last, shuffler);
    const int64_t vector_cost = shuffler->vector_cost + windows * shuffler->window_cost;
    for (int k = 0; k < last; k++)
        inner_bytes *= gather->nest.axes[k].extent;

    for (int64_t vectors = 1; vectors <= RSD_PATTERN_VECTORS && windows <= RSD_VECTOR_WINDOWS;
         vectors++) {
        const int64_t room = vectors * shuffler->vector - inner_span;
        const struct rsd_period period = {last, rsd_min(axis->extent, 1 + room / axis->dst)};
        const int64_t bytes = period.extent * inner_bytes;
        if (room < 0 || (!shuffler->masked && bytes < shuffler->vector))
            continue;

        /* Along a short axis, the last period repeats much of the one before. */
        const int64_t length = rsd_min(axis->extent, KIB);
        const int64_t work = (1 + vectors * vector_cost) * rsd_divide_up(length, period.extent);
        const bool misaligns = period.extent * axis->dst % shuffler->vector != 0;
        const int64_t cost = work * KIB / (length * inner_bytes) +
                             vectors * (windows + 2) * RELOADING_COST +
                             (misaligns ? MISALIGNED_COST : 0) +
                             bytes * (windows + 2) * PLANNING_COST * KIB / total_bytes;
        if (cost < best.cost - best.cost / 32 &&
            (shuffler->masked || find_cluster(gather, period).size >= shuffler->window))
            best = (struct rsd_shuffle){shuffler, period, cost};
        if (period.extent == axis->extent || bytes == vectors * shuffler->vector)
            if (best.shuffler)
                break;
    }
    return best;
}

bool rsd_shuffle_may_pay(int64_t cell, int64_t total_bytes, int64_t budget)
{
    const int64_t least_planning = (int64_t)RSD_LINE * 3 * PLANNING_COST;
    return cell <= LARGEST_CELL && budget > LEAST_COST + least_planning * KIB / total_bytes;
}

struct rsd_shuffle rsd_choose_shuffle(const struct rsd_gather *gather, int axis_count,
                                      int64_t total_bytes, int64_t budget)
{
    struct rsd_shuffle best = {.cost = budget};
    int served_vector = 0;

    for (int s = 0; s < gather->kernels->shuffler_count; s++) {
        const struct rsd_shuffler *const shuffler = gather->kernels->shufflers[s];
        /* Windows are listed from the longest, and shorter ones are no cheaper. */
        if (shuffler->window < RSD_LANE && shuffler->vector == served_vector)
            continue;
        const struct rsd_shuffle shuffle = estimate(gather, axis_count, total_bytes, shuffler);
        if (shuffle.shuffler)
            served_vector = shuffler->vector;
        if (shuffle.cost < best.cost)
            best = shuffle;
    }
    return best;
}

/* Every byte of a period, in destination order. */
struct period_bytes {
    int count;
    struct rsd_offset places[PERIOD_BYTES];
    struct rsd_offset limits[PERIOD_BYTES]; /* src: the last start for a window of this byte */
};

static void list_bytes(struct period_bytes *bytes, const struct rsd_shuffle *shuffle,
                       const struct rsd_gather *gather)
{
    const struct rsd_nest *const nest = &gather->nest;
    const struct cluster cluster = find_cluster(gather, shuffle->period);
    int64_t cluster_end = rsd_cell_bytes(nest, RSD_SRC);

    for (int k = 1; k <= shuffle->period.axis; k++)
        if (cluster.axes >> k & 1)
            cluster_end +=
                (rsd_period_extent(nest, shuffle->period, k) - 1) * rsd_max(nest->axes[k].src, 0);

    bytes->count = 1;
    bytes->places[0] = (struct rsd_offset){0, 0};
    bytes->limits[0] = (struct rsd_offset){cluster_end - shuffle->shuffler->window, 0};
    for (int k = 0; k <= shuffle->period.axis; k++) {
        struct rsd_axis axis = nest->axes[k];
        axis.extent = rsd_period_extent(nest, shuffle->period, k);
        if (k == 0)
            axis = (struct rsd_axis){rsd_cell_bytes(nest, RSD_SRC), 1, 1};
        rsd_tabulate(bytes->limits, bytes->count,
                     (struct rsd_axis){axis.extent, cluster.axes >> k & 1 ? 0 : axis.src, 0});
        bytes->count = rsd_tabulate(bytes->places, bytes->count, axis);
    }
}

/* Gives `window` the lowest source byte that `pending` lists, and all others that it can reach.
 * Bit i of the sets stands for byte first + i. Returns those that are left. */
static uint64_t fill_lane(struct rsd_window *window, int lane, uint64_t pending,
                          const struct period_bytes *bytes, int first,
                          const struct rsd_shuffler *shuffler)
{
    const struct rsd_offset *const places = bytes->places + first;
    int lowest = __builtin_ctzll(pending);

    for (uint64_t rest = pending; rest; rest &= rest - 1)
        if (places[__builtin_ctzll(rest)].src < places[lowest].src)
            lowest = __builtin_ctzll(rest);

    int64_t start = places[lowest].src;
    if (!shuffler->masked)
        start = rsd_min(start, bytes->limits[first + lowest].src);
    window->starts[lane] = start;

    for (uint64_t rest = pending; rest; rest &= rest - 1) {
        const int i = __builtin_ctzll(rest);
        const int64_t index = places[i].src - start;
        if (index < shuffler->window) {
            window->indices[places[i].dst - places[0].dst] = (uint8_t)index;
            window->loaded |= UINT64_C(1) << index;
            pending &= ~(UINT64_C(1) << i);
        }
    }
    return pending;
}

/* Makes the vector that starts with byte `first`. Returns how many bytes it holds, or 0 if it needs
 * too many windows. */
static int build_vector(struct rsd_pattern_vector *vector, const struct period_bytes *bytes,
                        int first, const struct rsd_shuffler *shuffler)
{
    const int lanes = shuffler->vector / shuffler->lane;
    uint64_t pending[RSD_LINE / RSD_LANE] = {0}, any_pending = 1;
    int count = 0;

    vector->dst = bytes->places[first].dst;
    vector->stored = 0;
    vector->window_count = 0;
    for (; first + count < bytes->count; count++) {
        const int64_t at = bytes->places[first + count].dst - vector->dst;
        if (at >= shuffler->vector)
            break;
        pending[lanes > 1 ? at / RSD_LANE : 0] |= UINT64_C(1) << count;
        vector->stored |= UINT64_C(1) << at;
    }

    for (; any_pending; vector->window_count++) {
        if (vector->window_count == RSD_VECTOR_WINDOWS)
            return 0;
        struct rsd_window *const window = &vector->windows[vector->window_count];
        memset(window->indices, RSD_NO_BYTE, sizeof window->indices);
        window->loaded = 0;
        any_pending = 0;
        for (int lane = 0; lane < lanes; lane++) {
            if (pending[lane])
                pending[lane] = fill_lane(window, lane, pending[lane], bytes, first, shuffler);
            else /* a lane that is done must still load something valid */
                window->starts[lane] = vector->windows[0].starts[lane];
            any_pending |= pending[lane];
        }
    }
    return count;
}

bool rsd_build_pattern(struct rsd_pattern *pattern, const struct rsd_shuffle *shuffle,
                       const struct rsd_gather *gather)
{
    const struct rsd_shuffler *const shuffler = shuffle->shuffler;
    struct period_bytes bytes;

    list_bytes(&bytes, shuffle, gather);
    pattern->vector_count = 0;
    for (int first = 0; first < bytes.count;) {
        struct rsd_pattern_vector *const vector = &pattern->vectors[pattern->vector_count++];
        if (!shuffler->masked) /* the last vector is shifted back to end with the period */
            first = (int)rsd_min(first, bytes.count - shuffler->vector);
        const int count = build_vector(vector, &bytes, first, shuffler);
        if (count == 0)
            return false;
        first += count;
    }
    return true;
}

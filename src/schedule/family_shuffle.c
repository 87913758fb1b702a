/* Shuffle: the destination repeats a short period, whose source lies in a few windows. */
#include "src/base/arithmetic.h"
#include "src/schedule/family.h"
#include "src/schedule/pattern.h"

enum {
    LARGEST_CELL = 32, /* larger ones are better moved */
    PLANNING_COST = 6000,
    LEAST_COST_PER_LINE = 12, /* no shuffler is cheaper */
    /* A kernel for any pattern reads it from memory as it goes. */
    READING_VECTOR_COST = 8,
    READING_WINDOW_COST = 9,
    /* A period that is not whole vectors has stores that cross lines. */
    MISALIGNED_VECTOR_COST = 2
};

/* About how many windows hold the source of one lane of output. */
static int64_t windows_for_lane(const struct rsd_frame *frame, int last_axis,
                                const struct rsd_shuffler *shuffler)
{
    const int64_t cell = frame->axes[0].extent;
    int64_t windows = rsd_divide_up(cell, shuffler->window), span = rsd_min(cell, shuffler->window);
    uint64_t left = 0;

    for (int k = 1; k <= last_axis; k++)
        if (frame->axes[k].src != 0 && frame->axes[k].dst < shuffler->lane)
            left |= rsd_bit(k);
    while (left) {
        int nearest = __builtin_ctzll(left);
        for (int k = nearest + 1; k <= last_axis; k++)
            if (left & rsd_bit(k) &&
                rsd_abs(frame->axes[k].src) < rsd_abs(frame->axes[nearest].src))
                nearest = k;
        left &= ~rsd_bit(nearest);

        const struct rsd_frame_axis *const axis = &frame->axes[nearest];
        const int64_t stride = rsd_abs(axis->src);
        /* A lane may start in the last piece of one index. */
        const int64_t reach = shuffler->lane + axis->dst - (axis->dst & -axis->dst);
        const int64_t indices = rsd_min(axis->extent, rsd_divide_up(reach, axis->dst));
        const int64_t in_window = rsd_min(indices, 1 + (shuffler->window - span) / stride);
        windows *= rsd_divide_up(indices, in_window);
        span += (in_window - 1) * stride;
    }
    return windows;
}

static const struct rsd_shuffle_kernel *kernel_for(const struct rsd_shuffler *shuffler,
                                                   int64_t vectors, int64_t windows)
{
    const struct rsd_shuffle_kernel *kernel = shuffler->kernels;

    while (kernel->vector_count &&
           (kernel->vector_count != vectors || kernel->window_count != windows))
        kernel++;
    return kernel;
}

static int64_t period_cost(const struct rsd_shuffler *shuffler, int64_t vectors, int64_t windows)
{
    const int64_t cost = shuffler->vector_cost + windows * shuffler->window_cost;

    if (kernel_for(shuffler, vectors, windows)->vector_count)
        return 1 + vectors * cost;
    return RSD_ROW_COST + vectors * (cost + READING_VECTOR_COST + windows * READING_WINDOW_COST);
}

/* The kernel's columns are the period's own axis, or the next one if the period is all of it. */
static struct rsd_method method_for(const struct rsd_frame *frame, struct rsd_period period,
                                    const struct rsd_shuffler *shuffler, int64_t cost)
{
    const struct rsd_frame_axis *const axis = &frame->axes[period.axis];
    const bool is_whole = period.extent == axis->most && period.axis + 1 < frame->count;
    const int columns = period.axis + is_whole, rows = columns + 1;
    const int64_t periods =
        is_whole ? frame->axes[columns].extent : rsd_divide_up(axis->extent, period.extent);
    struct rsd_method method = {
        .family = &rsd_shuffle_family,
        .entry = shuffler,
        .inner_axes = rsd_bit(columns) - 1,
        .column_axes = rsd_bit(columns),
        .row_axes = rows < frame->count ? rsd_bit(rows) : 0,
        .period = is_whole ? 1 : period.extent,
    };

    method.cost = rsd_cost_of_planes(
        frame, method.inner_axes | method.column_axes | method.row_axes,
        (method.row_axes ? frame->axes[rows].extent : 1) * (RSD_ROW_COST + periods * cost));
    method.cost += rsd_cost_of_conflicts(frame, method.inner_axes | method.column_axes);
    return method;
}

/* Tries the periods that end in `last`. The axes below it span `inner_span` of the destination. */
static void try_periods(struct rsd_method *best, const struct rsd_frame *frame, int last,
                        int64_t inner_span, const struct rsd_shuffler *shuffler)
{
    const struct rsd_frame_axis *const axis = &frame->axes[last];
    const int64_t windows = windows_for_lane(frame, last, shuffler);

    for (int64_t vectors = 1; vectors <= RSD_PATTERN_VECTORS && windows <= RSD_VECTOR_WINDOWS;
         vectors++) {
        const int64_t room = vectors * shuffler->vector - inner_span;
        if (room < 0)
            continue;
        const struct rsd_period period = {last, rsd_min(axis->extent, 1 + room / axis->dst)};
        const int64_t advance = period.extent * axis->dst;
        if (!shuffler->masked &&
            (advance < shuffler->vector || rsd_find_cluster(frame, period).size < shuffler->window))
            continue;

        const bool is_aligned = advance == vectors * shuffler->vector;
        const struct rsd_method method =
            method_for(frame, period, shuffler,
                       period_cost(shuffler, vectors, windows) +
                           (is_aligned ? 0 : vectors * MISALIGNED_VECTOR_COST));
        if (method.cost < best->cost - best->cost / 32)
            *best = method;
        if (period.extent == axis->extent || (is_aligned && axis->extent > 3 * period.extent))
            break;
    }
}

static void try_shuffler(struct rsd_method *best, const struct rsd_frame *frame,
                         const struct rsd_shuffler *shuffler)
{
    int64_t span = frame->axes[0].extent, bits = span;

    for (int k = 1; k < frame->count && rsd_is_fixed(&frame->axes[k - 1]) &&
                    span <= (int64_t)RSD_PATTERN_VECTORS / 2 * shuffler->vector;
         k++) {
        const struct rsd_frame_axis *const axis = &frame->axes[k];
        bits |= axis->src | axis->dst;
        if (bits & (shuffler->granule - 1) ||
            (axis->dst != span && !(shuffler->masked && axis->dst < shuffler->vector)))
            break;
        try_periods(best, frame, k, span, shuffler);
        span += (axis->extent - 1) * axis->dst;
    }
}

static bool repeats_its_source(const struct rsd_frame *frame)
{
    for (int k = 1; k < frame->count; k++)
        if (frame->axes[k].src == 0)
            return true;
    return false;
}

static void propose(struct rsd_method *best, const struct rsd_frame *frame,
                    struct rsd_planner *planner)
{
    const int64_t cell = frame->axes[0].extent;
    const int64_t bytes = rsd_count_planes(frame, 0) * cell;

    if (frame->count < 2 || cell > LARGEST_CELL ||
        !rsd_pays(planner, PLANNING_COST, best->cost - bytes * LEAST_COST_PER_LINE / RSD_LINE,
                  frame->units))
        return;
    for (const struct rsd_set *set = planner->set; set; set = set->base) {
        for (int i = 0; i < set->shufflers.count; i++) {
            const struct rsd_shuffler *const shuffler = &set->shufflers.entries[i];
            if (shuffler->window >= RSD_LANE || repeats_its_source(frame))
                try_shuffler(best, frame, shuffler);
        }
    }
}

static bool build(struct rsd_pass *pass, const struct rsd_method *method,
                  const struct rsd_frame *frame, struct rsd_planner *planner)
{
    const struct rsd_period period = {__builtin_ctzll(method->column_axes), method->period};
    /* With one index of it, the columns' axis adds nothing to the pattern. */
    const struct rsd_period spanned =
        period.extent == 1 && period.axis > 1
            ? (struct rsd_period){period.axis - 1, frame->axes[period.axis - 1].extent}
            : period;
    struct rsd_pattern *const pattern =
        rsd_build_pattern(frame, spanned, method->entry, planner->arena);

    if (!pattern)
        return false;
    pattern->columns = period.extent;
    pass->grid.pattern = pattern;
    pass->kernel = kernel_for(method->entry, pattern->vector_count, pattern->window_count)->kernel;
    return true;
}

const struct rsd_family rsd_shuffle_family = {propose, build};

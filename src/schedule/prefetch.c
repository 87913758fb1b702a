#include "src/schedule/prefetch.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    MOST_LINES = 2 * RSD_STAGE_BYTES / RSD_LINE,
    LONG_STRETCH = 4,
    FOLLOWED_PAGES = 16 /* a hardware prefetcher follows reads in this many at once */
};

struct rsd_lines rsd_list_lines(const struct rsd_nest *nest, const int64_t *box, int64_t step,
                                struct rsd_arena *arena)
{
    const struct rsd_footprint footprint = rsd_footprint_of(box, nest, RSD_SRC);
    const int64_t advance = rsd_abs(step);
    /* Unless the next box goes on from it, a stretch may end in one more line. */
    const int64_t reach = advance < footprint.span + RSD_LINE ? rsd_min(advance, footprint.span)
                                                              : footprint.span + RSD_LINE - 1;
    const int64_t stretch_lines = rsd_divide_up(reach, RSD_LINE);
    const int64_t count = footprint.count * stretch_lines;

    /* The loads of scattered cells overlap each other well enough. */
    if (footprint.span < RSD_LINE / 2 || count == 0 || count > MOST_LINES ||
        (size_t)count * sizeof(int64_t) > arena->optional_left)
        return (struct rsd_lines){rsd_take(arena, 0), 0};

    int64_t *const lines = rsd_take_optional(arena, (size_t)count * sizeof *lines);
    /* Long stretches take turns, a line each, which keeps the hardware prefetcher going on all. */
    const bool take_turns = stretch_lines >= LONG_STRETCH;
    const int64_t along = take_turns ? footprint.count : 1, across = take_turns ? 1 : stretch_lines;
    int64_t stretches = 1;

    lines[0] = footprint.low;
    for (int k = 0; k < nest->count; k++) {
        if (footprint.axes & rsd_bit(k))
            continue;
        for (int64_t i = stretches; i < stretches * box[k]; i++)
            lines[i * across] = lines[(i - stretches) * across] + nest->axes[k].src;
        stretches *= box[k];
    }
    for (int64_t i = stretch_lines - 1; i >= 0; i--) { /* up to the end that it goes on from */
        const int64_t from_end = rsd_min((stretch_lines - 1 - i) * RSD_LINE, footprint.span - 1);
        for (int64_t s = 0; s < stretches; s++)
            lines[s * across + i * along] =
                lines[s * across] + (step < 0 ? from_end : footprint.span - 1 - from_end);
    }
    return (struct rsd_lines){lines, (int)count};
}

static int64_t count_pages(const struct rsd_nest *nest, const int64_t *panel,
                           struct rsd_footprint footprint)
{
    int64_t pages = 1;

    for (int k = 1; k < nest->count; k++) {
        const int64_t stride = rsd_min(rsd_abs(nest->axes[k].src), RSD_SMALLEST_PAGE);
        if (!(footprint.axes & rsd_bit(k)))
            pages *= rsd_divide_up(panel[k] * stride, RSD_SMALLEST_PAGE);
    }
    return pages;
}

/* Slices the panel's widest axis into as many parts as a batch has panels. */
static void plan_batch(struct rsd_sweep *sweep, const struct rsd_nest *nest, const int64_t *panel,
                       struct rsd_planner *planner)
{
    const struct rsd_footprint footprint = rsd_footprint_of(panel, nest, RSD_SRC);
    const struct rsd_tiling_loop *const loop = sweep->panels.loops;
    const int64_t advance = rsd_abs(loop->stride.src);
    int64_t slice[RSD_MAX_AXES], rows = 1;
    int widest = 0;

    if (count_pages(nest, panel, footprint) <= FOLLOWED_PAGES ||
        !(footprint.axes & rsd_bit(loop->axis)) || advance == 0)
        return;
    for (int k = 1; k < nest->count; k++) {
        if (!(footprint.axes & rsd_bit(k)) && panel[k] >= rows) {
            rows = panel[k];
            widest = k;
        }
    }

    int64_t panels = rsd_min(rsd_min(planner->tuning->read_run / advance, rows),
                             nest->axes[loop->axis].extent / loop->step);
    while (panels > 1 && rsd_round_up(rows, panels) - rows > rows / 8)
        panels--;
    if (panels < 2)
        return;
    memcpy(slice, panel, (size_t)nest->count * sizeof *panel);
    slice[loop->axis] *= panels;
    slice[widest] = rsd_divide_up(rows, panels);

    const struct rsd_lines lines =
        rsd_list_lines(nest, slice, panels * loop->stride.src, planner->arena);
    if (lines.count > 0)
        sweep->batch = (struct rsd_batch){panels, slice[widest] * nest->axes[widest].src, lines};
}

static int head_start_of(const struct rsd_route *route, int64_t lines,
                         const struct rsd_tuning *tuning)
{
    if (!route->ends_in_streamer)
        return MOST_LINES;
    return rsd_fills_stage(route) ? (int)rsd_min(tuning->head_start / RSD_LINE, lines / 2) : 0;
}

/* Prefetches into L1 hold up a pass that fills the stage. They also lead the hardware prefetcher
 * on, into any gaps. Otherwise they are the faster ones. */
static bool suits_l1(const struct rsd_route *route, const struct rsd_nest *nest,
                     const struct rsd_tuning *tuning)
{
    int64_t whole[RSD_MAX_AXES];

    rsd_whole_box(whole, nest);
    return !rsd_fills_stage(route) &&
           rsd_footprint_of(whole, nest, RSD_SRC).span >= tuning->read_stream_gap;
}

void rsd_plan_prefetching(struct rsd_sweep *sweep, const struct rsd_nest *nest,
                          const int64_t *panel, struct rsd_planner *planner)
{
    const struct rsd_tuning *const tuning = planner->tuning;

    sweep->lines = rsd_list_lines(nest, panel, sweep->panels.loops[0].stride.src, planner->arena);

    const int64_t count = sweep->lines.count;
    if (count == 0)
        return;
    plan_batch(sweep, nest, panel, planner);
    /* A streamer prefetches after the loads. */
    sweep->lead = (int)(rsd_divide_up(tuning->read_ahead, count * RSD_LINE) +
                        sweep->route.ends_in_streamer + sweep->batch.panels - 1);
    sweep->head_start = head_start_of(&sweep->route, count, tuning);
    sweep->into_l1 = suits_l1(&sweep->route, nest, tuning);
}

#include "src/schedule/reads.h"

#include "src/base/arithmetic.h"

/* Adds up to `wanted` times as many read streams, along axes that also lengthen the destination's
 * runs. Returns how many times more are still wanted. */
static int64_t spread_along_destination(int64_t *panel, const struct rsd_nest *nest, int64_t wanted,
                                        int64_t gap)
{
    for (int k = 1; k < nest->count && wanted > 1; k++) {
        const struct rsd_axis *const axis = &nest->axes[k], *const inner = axis - 1;
        const int64_t before = panel[k];

        if (panel[k - 1] < inner->extent || axis->dst != inner->extent * inner->dst)
            break;
        if (rsd_abs(axis->src) < gap)
            continue;
        panel[k] = rsd_max(axis->extent / rsd_divide_up(axis->extent, wanted * before), before);
        wanted = wanted * before / panel[k];
    }
    return wanted;
}

int64_t rsd_spread_panel(int64_t *panel, const struct rsd_nest *nest, int64_t size, int64_t gap,
                         const struct rsd_planner *planner)
{
    /* A run that must find its scales is worth making twice as long. */
    const int64_t stretch = planner->places ? 2 : 1;
    /* No reads are under way while a panel's result is written, so that is kept to `size` too. A
     * panel that therefore reads less has fewer streams, and not shorter runs. */
    const int64_t bytes = rsd_min(size, stretch * size * nest->axes[0].src / nest->axes[0].dst);
    const int64_t wanted_streams =
        rsd_max(planner->tuning->read_streams * bytes / size / stretch, 1);
    struct rsd_footprint footprint = rsd_footprint_of(panel, nest, RSD_SRC);
    const int64_t read = rsd_max(footprint.count * footprint.span,
                                 rsd_volume(panel, nest->count) * nest->axes[0].src);
    int64_t wanted = rsd_min(wanted_streams / footprint.count, 2 * bytes / read);
    uint8_t order[RSD_MAX_AXES];

    wanted = spread_along_destination(panel, nest, wanted, gap);
    rsd_nest_order(order, nest, RSD_SRC);
    for (int i = nest->count - 1; i > 0 && wanted > 1; i--) {
        const struct rsd_axis *const axis = &nest->axes[order[i]];
        if (panel[order[i]] > 1 || rsd_abs(axis->src) < gap)
            continue;
        panel[order[i]] = axis->extent / rsd_divide_up(axis->extent, wanted);
        wanted /= panel[order[i]];
    }
    footprint = rsd_footprint_of(panel, nest, RSD_SRC);
    rsd_grow_box(panel, nest, RSD_SRC, bytes / footprint.count, 2 * bytes / nest->axes[0].src);
    return wanted;
}

/* Cuts axis `k` of `section` into sections of at most `steps` boxes. */
static void cut_sections(struct rsd_tiling *sections, struct rsd_nest *section, int64_t *edge,
                         int k, int64_t step, int64_t steps, int64_t least, struct rsd_arena *arena)
{
    struct rsd_axis *const axis = &section->axes[k];
    const int64_t boxes = axis->extent / step;
    const int64_t length = rsd_divide_up(boxes, rsd_divide_up(boxes, steps)) * step;
    struct rsd_tiling_loop *const loop = rsd_take(arena, sizeof *loop);

    *loop = (struct rsd_tiling_loop){
        k, {axis->extent, RSD_FIXED}, length, least, {length * axis->src, length * axis->dst}};
    *sections = (struct rsd_tiling){loop, 1, 0};
    edge[k] = rsd_last_step(axis->extent, length, least);
    axis->extent = length;
}

static void move_loop(uint8_t *order, int axis, int to)
{
    int at = 0;

    while (order[at] != axis)
        at++;
    for (; at < to; at++)
        order[at] = order[at + 1];
    for (; at > to; at--)
        order[at] = order[at - 1];
    order[to] = (uint8_t)axis;
}

void rsd_order_for_carries(uint8_t *order, struct rsd_tiling *sections, struct rsd_nest *section,
                           int64_t *edge, const int64_t *box, const int64_t *least,
                           struct rsd_planner *planner)
{
    int64_t whole[RSD_MAX_AXES];
    int dense_axes, resuming = 0, at = 0;

    rsd_whole_box(whole, section);
    rsd_whole_box(edge, section);
    rsd_nest_order(order, section, RSD_SRC);
    *sections = (struct rsd_tiling){NULL, 0, 0};
    rsd_dst_run(&dense_axes, whole, section);
    while (resuming < dense_axes && box[resuming] == section->axes[resuming].extent)
        resuming++;
    if (resuming == dense_axes)
        return;

    /* A run that cannot go on leaves two partial lines, so the next axes will follow at once. */
    int last = resuming;
    while (last + 1 < dense_axes && box[last + 1] == 1 &&
           section->axes[last + 1].dst < RSD_SMALLEST_PAGE)
        move_loop(order, ++last, section->count - 1);

    int64_t open = rsd_volume(box + resuming + 1, section->count - resuming - 1);
    for (; order[at] != resuming; at++) {
        const int k = order[at];
        const int64_t boxes = section->axes[k].extent / box[k];
        const int64_t allowed = planner->tuning->carries / open;
        if (boxes > rsd_max(allowed, 1)) {
            /* The last box of a section may be twice as large. */
            if (allowed > 2)
                cut_sections(sections, section, edge, k, box[k], allowed - 1, least[k],
                             planner->arena);
            at += allowed > 2;
            break;
        }
        open *= boxes;
    }
    for (int k = resuming; k <= last; k++)
        move_loop(order, k, at++);
}

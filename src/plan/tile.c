/* The tile: enough panels for long source runs, which is what prefetching needs. */
#include "src/base/arithmetic.h"
#include "src/plan/box.h"
#include "src/plan/planner.h"

/* Panels go along the source first, while its lines are at hand, and then along the destination. */
static void order_panels(struct rsd_schedule *s)
{
    int listed = 0;

    s->sweep = 0;
    for (int i = 0; i < s->nest.count; i++) {
        const int k = s->gather.src_order[i];
        if (k >= s->run_axes && s->tile[k] > s->panel[k]) {
            s->sweep |= UINT64_C(1) << k;
            s->panel_order[listed++] = (uint8_t)k;
        }
    }
    for (int k = 0; k < s->nest.count; k++)
        if (!(s->sweep >> k & 1))
            s->panel_order[listed++] = (uint8_t)k;
}

/* A transpose loads one line of each row, and in a misaligned row that is two. Cutting off the
 * first few columns mends it, if the rows are long and all equally misaligned. */
static int find_aligning_axis(const struct rsd_schedule *s)
{
    if (s->method.family != RSD_TRANSPOSE)
        return 0;

    const int columns = s->gather.src_order[1];
    const struct rsd_axis *const axes = s->nest.axes;
    if (columns < s->run_axes || axes[columns].src != rsd_cell_bytes(&s->nest, RSD_SRC) ||
        axes[columns].extent * axes[columns].src < RSD_SRC_RUN)
        return 0;
    for (int k = 1; k < s->nest.count; k++)
        if (k != columns && axes[k].src % RSD_LINE != 0)
            return 0;
    return columns;
}

void rsd_plan_tile(struct rsd_schedule *s, const struct rsd_planner *planner)
{
    const struct rsd_nest *const nest = &s->nest;
    const int64_t least_bytes = planner->thresholds.least_tile;
    /* Each destination run of a tile needs a carry. */
    const int64_t max_volume = rsd_volume(s->panel, 0, s->run_axes) * RSD_CARRIES;

    for (int k = 0; k < nest->count; k++)
        s->tile[k] = s->panel[k];
    rsd_grow_box(s->tile, nest, RSD_SRC, s->gather.src_order, RSD_SRC_RUN, max_volume);
    order_panels(s);
    rsd_grow_box(s->tile, nest, RSD_DST, s->dst_order, least_bytes,
                 rsd_min(max_volume, least_bytes / nest->axes[0].dst));

    s->carry_count =
        s->route == RSD_STREAMED ? (int)rsd_volume(s->tile, s->run_axes, nest->count) : 0;
    s->aligning_axis = find_aligning_axis(s);
}

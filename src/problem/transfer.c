#include "src/problem/transfer.h"

static struct rsd_span span_of(const struct rsd_nest *nest, enum rsd_side side)
{
    const int64_t origin = side == RSD_SRC ? nest->origin.src : nest->origin.dst;
    struct rsd_span span = {rsd_nest_units(nest), origin, origin + rsd_cell_bytes(nest, side)};

    for (int k = 1; k < nest->count; k++) {
        const int64_t reach = (nest->axes[k].extent - 1) * rsd_stride(&nest->axes[k], side);
        *(reach < 0 ? &span.low : &span.high) += reach;
    }
    return span;
}

static void drop_unit_axes(struct rsd_nest *nest, const struct rsd_nest *loops)
{
    nest->origin = loops->origin;
    nest->count = 0;
    for (int k = 0; k < loops->count; k++)
        if (k == 0 || loops->axes[k].extent > 1)
            nest->axes[nest->count++] = loops->axes[k];
}

void rsd_describe_transfer(struct rsd_transfer *transfer, const struct rsd_nest *loops)
{
    struct rsd_nest *const nest = &transfer->nest;

    drop_unit_axes(nest, loops);
    transfer->dst = span_of(nest, RSD_DST);
    transfer->src = span_of(nest, RSD_SRC);
    transfer->starts_a_line = false;
    transfer->conversion = NULL;
    rsd_nest_sort(nest);
    transfer->ordered = !rsd_nest_is_injective(nest);
    if (transfer->ordered)
        drop_unit_axes(nest, loops);
    else
        rsd_nest_ascend(nest);
    rsd_nest_merge(nest);
}

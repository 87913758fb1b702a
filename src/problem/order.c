#include "src/problem/order.h"

#include "src/base/arithmetic.h"
#include "src/problem/overlap.h"

/* A stride of 0 wraps round to the largest. */
static uint64_t slowness(const restride_tensor *model, int dim)
{
    return (uint64_t)rsd_abs(rsd_stride_along(model, dim)) - 1;
}

void rsd_order_dims(struct rsd_order *order, const restride_tensor *shape,
                    const restride_tensor *model)
{
    order->count = 0;
    order->reversed = 0;
    for (int k = shape->rank - 1; k >= 0; k--) {
        if (shape->sizes[k] == 1)
            continue;
        int at = order->count++;
        for (; model && at > 0 && slowness(model, order->dims[at - 1]) > slowness(model, k); at--)
            order->dims[at] = order->dims[at - 1];
        order->dims[at] = k;
        order->reversed |= model && rsd_stride_along(model, k) < 0 ? rsd_bit(k) : 0;
    }
}

void rsd_order_positions(struct rsd_order *order, const struct rsd_problem *problem)
{
    const restride_tensor *model = NULL;

    for (int i = 0; !model && i < problem->sides[RSD_DST].count; i++)
        if (rsd_element_count(rsd_operand(problem, RSD_DST, i)) > 0)
            model = rsd_operand(problem, RSD_DST, i);
    rsd_order_dims(order, rsd_scaled(problem),
                   model && !rsd_may_overlap_itself(model) ? model : NULL);
}

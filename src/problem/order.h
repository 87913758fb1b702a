/* The order in which a tensor's dimensions lie in memory. */
#ifndef RSD_PROBLEM_ORDER_H
#define RSD_PROBLEM_ORDER_H

#include "src/problem/problem.h"

/* The dimensions whose size is above 1, from the fastest. */
struct rsd_order {
    int count;
    int dims[RESTRIDE_MAX_RANK];
    uint64_t reversed; /* bit set: those whose indices descend in memory */
};

/* Those of `shape`, as the strides of `model` order them. Without a model they are in index order.
 */
void rsd_order_dims(struct rsd_order *order, const restride_tensor *shape,
                    const restride_tensor *model);

/* The order in which a conversion that follows RSD_EVERY_DIM counts the elements of rsd_scaled().
 * It is the order of the stores, so that the positions of a run are consecutive. */
void rsd_order_positions(struct rsd_order *order, const struct rsd_problem *problem);

#endif

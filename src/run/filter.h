/* How a conversion rides on a copy: the driver gathers elements, and a filter turns each run of
 * them into the destination's type. Nothing on the copy path refers to a filter by name. */
#ifndef RSD_RUN_FILTER_H
#define RSD_RUN_FILTER_H

#include <restride/restride.h>

/* Element j of a run has index (index + step * ((phase + j) / repeat)) mod extent on the filter's
 * dimension. `repeat` and `step`, which is 1 or -1, are the same for a whole copy. */
struct rsd_position {
    int64_t index, phase, repeat;
    int step;
};

struct rsd_filter {
    size_t dst_size, src_size; /* of one element: powers of two */
    int dim;                   /* the dimension that positions follow, or -1 */
    int64_t extent;            /* the size that it must have */
    /* `out` and `in` have any alignment, and may be equal. */
    void (*apply)(const struct rsd_filter *filter, void *out, const void *in, int64_t count,
                  const struct rsd_position *at);
};

/* Either tensor may spell its elements as bytes, as restride_convert() allows. */
restride_status rsd_copy_filtered(const restride_tensor *dst, const restride_tensor *src,
                                  const struct rsd_filter *filter, const restride_options *options);

/* On success the plan owns `filter`, which is one block from malloc(). */
restride_status rsd_plan_filtered(restride_plan **out, const restride_tensor *dst,
                                  const restride_tensor *src, struct rsd_filter *filter,
                                  const restride_options *options);

#endif

/* The engine's two doors. Either tensor may spell its elements as bytes, as restride_convert()
 * allows. Without a conversion they are restride_copy() and restride_plan_copy(). */
#ifndef RSD_RUN_COPY_H
#define RSD_RUN_COPY_H

#include "src/plan/conversion.h"

restride_status rsd_copy(const restride_tensor *dst, const restride_tensor *src,
                         const struct rsd_conversion *conversion, const restride_options *options);

/* On success the plan owns `conversion`, which is one block from malloc(). */
restride_status rsd_create_plan(restride_plan **out, const restride_tensor *dst,
                                const restride_tensor *src, struct rsd_conversion *conversion,
                                const restride_options *options);

#endif

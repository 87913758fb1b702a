/* From a frame to a finished pass. */
#ifndef RSD_SCHEDULE_PASS_H
#define RSD_SCHEDULE_PASS_H

#include "src/schedule/family.h"

/* The cheapest of all families, whose cost is added to `*cost`. */
struct rsd_pass *rsd_plan_copy_pass(int64_t *cost, const struct rsd_frame *frame,
                                    struct rsd_planner *planner);

/* The planner's streamer, which reads the stage or the source, and takes any alignment. */
const struct rsd_pass *rsd_plan_streamer_pass(int64_t *cost, const struct rsd_frame *frame,
                                              bool is_staged, struct rsd_planner *planner);

const struct rsd_pass *rsd_plan_conversion_pass(int64_t *cost, const struct rsd_frame *frame,
                                                struct rsd_planner *planner);

#endif

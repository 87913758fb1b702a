/* A family of kernels, as the planner knows it. Each has a file, and a line in pass.c. */
#ifndef RSD_SCHEDULE_FAMILY_H
#define RSD_SCHEDULE_FAMILY_H

#include "src/base/arithmetic.h"
#include "src/schedule/conflicts.h"

/* One way to do it. The axes are bit sets of the frame's, and the rest go to planes and loops. */
struct rsd_method {
    int64_t cost; /* of the smallest panel */
    const struct rsd_family *family;
    const void *entry; /* of the family's list in an instruction set */
    uint64_t inner_axes, column_axes, row_axes;
    int64_t period; /* a shuffle's, in indices of the last of its inner and column axes */
    int64_t strip;  /* a transposer's: see struct rsd_grid */
};

struct rsd_family {
    /* Replaces `best` if one of the family's kernels is cheaper. */
    void (*propose)(struct rsd_method *best, const struct rsd_frame *frame,
                    struct rsd_planner *planner);
    /* Given a pass with the method's lengths and strides, sets its kernel, tables and pattern.
     * Returns false if the method turns out not to fit. */
    bool (*build)(struct rsd_pass *pass, const struct rsd_method *method,
                  const struct rsd_frame *frame, struct rsd_planner *planner);
};

extern const struct rsd_family rsd_move_family, rsd_transpose_family, rsd_shuffle_family;

/* What the loops around a kernel's cells cost, each time round. */
enum { RSD_ROW_COST = 12, RSD_PLANE_COST = 24 };

/* The cost of a panel, where the axes in the bit set `within` take `plane_cost`. */
static inline int64_t rsd_cost_of_planes(const struct rsd_frame *frame, uint64_t within,
                                         int64_t plane_cost)
{
    return rsd_count_planes(frame, within) * (plane_cost + RSD_PLANE_COST);
}

#endif

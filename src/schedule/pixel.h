/* What a transposer moves as one cell, when that is put together from parts. */
#ifndef RSD_SCHEDULE_PIXEL_H
#define RSD_SCHEDULE_PIXEL_H

#include "src/schedule/frame.h"

/* A frame's cell and the axes below `end`. They are dense in the destination. In the source their
 * bytes may have any order, and gaps. */
struct rsd_pixel {
    int end;
    int64_t bytes;
    int64_t low, span; /* in the source */
};

static inline struct rsd_pixel rsd_cell_as_pixel(const struct rsd_frame *frame)
{
    return (struct rsd_pixel){1, frame->axes[0].extent, 0, frame->axes[0].extent};
}

/* In registers, cells of 3, 6 and 12 bytes are padded to a power of two. */
static inline int64_t rsd_padded_size(int64_t bytes)
{
    return bytes % 3 ? bytes : bytes / 3 * 4;
}

/* Takes in the next axis. Returns false if a lane would not hold that. */
bool rsd_widen_pixel(struct rsd_pixel *pixel, const struct rsd_frame *frame);

/* For pixels that are `step` bytes apart in the source. */
const struct rsd_pixel_lookup *rsd_build_pixel_lookup(const struct rsd_frame *frame,
                                                      struct rsd_pixel pixel, int64_t step,
                                                      struct rsd_arena *arena);

#endif

#include "src/schedule/pixel.h"

#include "src/base/arithmetic.h"

bool rsd_widen_pixel(struct rsd_pixel *pixel, const struct rsd_frame *frame)
{
    const struct rsd_frame_axis *const axis = &frame->axes[pixel->end];

    if (!rsd_is_fixed(axis) || axis->dst != pixel->bytes || axis->extent > RSD_LANE ||
        rsd_abs(axis->src) > RSD_LANE)
        return false;
    pixel->end++;
    pixel->bytes *= axis->extent;
    pixel->low += (axis->extent - 1) * rsd_min(axis->src, 0);
    pixel->span += (axis->extent - 1) * rsd_abs(axis->src);
    return pixel->bytes <= RSD_LANE;
}

/* Where in the source a byte of the destination's pixel comes from. */
static int64_t source_of_byte(const struct rsd_frame *frame, struct rsd_pixel pixel, int64_t byte)
{
    int64_t at = 0;

    for (int k = 0; k < pixel.end; k++) {
        at += byte % frame->axes[k].extent * frame->axes[k].src;
        byte /= frame->axes[k].extent;
    }
    return at;
}

const struct rsd_pixel_lookup *rsd_build_pixel_lookup(const struct rsd_frame *frame,
                                                      struct rsd_pixel pixel, int64_t step,
                                                      struct rsd_arena *arena)
{
    struct rsd_pixel_lookup *const lookup = rsd_take(arena, sizeof *lookup);
    const int64_t padded = rsd_padded_size(pixel.bytes), per_lane = RSD_LANE / padded;

    *lookup = (struct rsd_pixel_lookup){
        .loads = {pixel.low, pixel.low + (2 * per_lane - 1) * step + pixel.span - RSD_LANE},
        .step = step};
    for (int64_t byte = 0; byte < pixel.bytes; byte++) {
        const int64_t from = source_of_byte(frame, pixel, byte);
        for (int half = 0; half < 2; half++)
            for (int64_t i = 0; i < per_lane; i++)
                lookup->indices[half][i * padded + byte] =
                    (uint8_t)((half * per_lane + i) * step + from - lookup->loads[half]);
    }
    return lookup;
}

#include "src/in_place/shift.h"

#include <string.h>

#include "kernels/convert/float_modes.h"
#include "src/base/arithmetic.h"
#include "src/problem/elements.h"
#include "src/run/copy.h"

/* A longer cell is worth a memmove() of its own. */
enum { LONG_CELL = 2048 };

bool rsd_find_direction(struct rsd_shift *shift, int64_t apart)
{
    const struct rsd_nest *const nest = shift->nest;
    const struct rsd_axis unit = nest->axes[0];
    /* How far a unit of the destination can lie after its source. */
    int64_t least = apart + nest->origin.dst - nest->origin.src, most = least;
    int64_t span = unit.src;

    for (const struct rsd_axis *axis = nest->axes; axis < nest->axes + nest->count; axis++) {
        if (axis->src < span)
            return false;
        span += (axis->extent - 1) * axis->src;
        least += (axis->extent - 1) * rsd_min(axis->dst - axis->src, 0);
        most += (axis->extent - 1) * rsd_max(axis->dst - axis->src, 0);
    }
    shift->goes_backwards = most + unit.dst > unit.src;
    return !shift->goes_backwards || least >= 0;
}

/* It has two halves: for what was read, and for what that was converted to. */
int64_t rsd_shift_scratch(const restride_options *options)
{
    return 2 * rsd_round_up(rsd_options_target(options).tuning->near_panel, RSD_LINE);
}

static void convert(char *out, const char *in, int64_t first, int64_t count,
                    const struct rsd_shift *shift)
{
    const struct rsd_conversion *const conversion = shift->conversion;
    const struct rsd_position at = rsd_position_of(conversion, shift->start, first);
    const uint64_t theirs = rsd_use_default_float_modes();

    conversion->apply(conversion, out, in, count, &at);
    rsd_restore_float_modes(theirs);
}

/* Between one side of a band and a dense buffer. */
static void move_band(char *dst, const char *src, const struct rsd_nest *band, enum rsd_side side,
                      const restride_options *options)
{
    struct rsd_nest bytes;

    rsd_nest_assign(&bytes, band);
    bytes.axes[0] = (struct rsd_axis){rsd_cell_bytes(band, side), 1, 1};
    rsd_nest_make_dense(&bytes, side == RSD_SRC ? RSD_DST : RSD_SRC, 1);
    rsd_copy_nest(dst, src, &bytes, options);
}

/* `first` is the number of its first unit. */
static void shift_band(char *dst, const char *src, const struct rsd_nest *band, int64_t first,
                       const struct rsd_shift *shift, char *scratch,
                       const restride_options *options)
{
    if (band->count == 1 && !shift->conversion) {
        memmove(dst, src, (size_t)band->axes[0].extent);
        return;
    }
    if (band->count > 1) {
        move_band(scratch, src, band, RSD_SRC, options);
        src = scratch;
    }
    if (shift->conversion) {
        char *const converted = scratch + rsd_shift_scratch(options) / 2;
        convert(converted, src, first, rsd_nest_units(band), shift);
        src = converted;
    }
    move_band(dst, src, band, RSD_DST, options);
}

/* Returns the band's extent on its last axis. It has all of the axes before that one. */
static int64_t choose_band(struct rsd_nest *band, const struct rsd_shift *shift, int64_t max_bytes)
{
    const struct rsd_nest *const nest = shift->nest;
    int64_t room = max_bytes / rsd_max(nest->axes[0].src, nest->axes[0].dst);

    rsd_nest_assign(band, nest);
    band->origin = (struct rsd_offset){0, 0};
    band->count = 1;
    if (!shift->conversion && nest->axes[0].extent >= rsd_min(LONG_CELL, room))
        return nest->axes[0].extent;
    while (band->count < nest->count && nest->axes[band->count - 1].extent < room)
        room /= nest->axes[band->count++ - 1].extent;
    return rsd_min(room, nest->axes[band->count - 1].extent);
}

void rsd_shift(char *dst, const char *src, const struct rsd_shift *shift, char *scratch,
               const restride_options *options)
{
    const struct rsd_nest *const nest = shift->nest;
    struct rsd_nest band;
    const int64_t step = choose_band(&band, shift, rsd_shift_scratch(options) / 2);
    struct rsd_axis *const cut = &band.axes[band.count - 1];
    const int64_t extent = cut->extent, row_units = rsd_nest_units(&band) / extent;
    const int64_t steps = rsd_divide_up(extent, step);
    const int64_t bands = rsd_nest_units(nest) / rsd_nest_units(&band) * steps;

    for (int64_t done = 0; done < bands; done++) {
        const int64_t i = shift->goes_backwards ? bands - 1 - done : done, index = i % steps * step;
        const struct rsd_offset outer =
            rsd_offset_of(nest->axes + band.count, nest->count - band.count, i / steps);
        cut->extent = rsd_min(step, extent - index);
        shift_band(dst + (nest->origin.dst + outer.dst + index * cut->dst),
                   src + (nest->origin.src + outer.src + index * cut->src), &band,
                   (i / steps * extent + index) * row_units, shift, scratch, options);
    }
}

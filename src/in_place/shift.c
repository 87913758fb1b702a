#include "src/in_place/shift.h"

#include <string.h>

#include "kernels/convert/float_modes.h"
#include "src/base/arithmetic.h"
#include "src/plan/copy_nest.h"

/* A longer cell is worth a memmove() of its own. */
enum { LONG_CELL = 2048 };

struct shift {
    struct rsd_node node;
    struct rsd_nest nest;
    bool goes_backwards;
    const struct rsd_element *element; /* or NULL */
    struct rsd_position start;
    int64_t position;
    /* Scratch has two halves: for what was read, and for what that was converted to. */
    int64_t scratch_at, half;
    /* A band has the axes before the last of these whole, and `step` indices of that one. */
    int band_axes;
    int64_t step;
};

bool rsd_find_direction(bool *goes_backwards, const struct rsd_nest *nest)
{
    const struct rsd_axis unit = nest->axes[0];
    /* How far a unit of the destination can lie after its source. */
    int64_t least = nest->origin.dst - nest->origin.src, most = least;
    int64_t span = unit.src;

    for (const struct rsd_axis *axis = nest->axes; axis < nest->axes + nest->count; axis++) {
        if (axis->src < span)
            return false;
        span += (axis->extent - 1) * axis->src;
        least += (axis->extent - 1) * rsd_min(axis->dst - axis->src, 0);
        most += (axis->extent - 1) * rsd_max(axis->dst - axis->src, 0);
    }
    *goes_backwards = most + unit.dst > unit.src;
    return !*goes_backwards || least >= 0;
}

int64_t rsd_shift_scratch(const struct rsd_tuning *tuning)
{
    return 2 * rsd_round_up(tuning->near_panel, RSD_LINE);
}

/* Between one side of a band and a dense buffer. */
static void move_band(char *dst, const char *src, const struct rsd_nest *band, enum rsd_side side,
                      const struct rsd_context *context)
{
    struct rsd_nest bytes;

    rsd_nest_assign(&bytes, band);
    bytes.axes[0] = (struct rsd_axis){rsd_cell_bytes(band, side), 1, 1};
    rsd_nest_make_dense(&bytes, rsd_opposite(side), 1);
    rsd_copy_nest(dst, src, &bytes, context->problem->options);
}

/* `first` is the number of its first unit. */
static void shift_band(char *dst, const char *src, const struct rsd_nest *band, int64_t first,
                       const struct shift *shift, const struct rsd_conversion *conversion,
                       const struct rsd_context *context)
{
    if (band->count == 1 && !conversion) {
        memmove(dst, src, (size_t)band->axes[0].extent);
        return;
    }

    char *const read = context->scratch + shift->scratch_at, *const converted = read + shift->half;
    if (band->count > 1) {
        move_band(read, src, band, RSD_SRC, context);
        src = read;
    }
    if (conversion) {
        const struct rsd_position at = rsd_position_of(conversion, &shift->start, first);
        const uint64_t theirs = rsd_use_default_float_modes();
        conversion->apply(conversion, converted, src, rsd_nest_units(band), &at);
        rsd_restore_float_modes(theirs);
        src = converted;
    }
    move_band(dst, src, band, RSD_DST, context);
}

static void run_shift(const struct rsd_node *node, struct rsd_context *context,
                      struct rsd_part part)
{
    const struct shift *const shift = (const struct shift *)node;
    const struct rsd_nest *const nest = &shift->nest;
    char *const base = rsd_base(context->problem, RSD_DST, 0);
    struct rsd_bound_element bound;
    const struct rsd_conversion *const conversion =
        rsd_bind_element(&bound, shift->element, context->problem, shift->position);
    struct rsd_nest band;

    (void)part;
    rsd_nest_assign(&band, nest);
    band.origin = (struct rsd_offset){0, 0};
    band.count = shift->band_axes;

    struct rsd_axis *const cut = &band.axes[band.count - 1];
    const int64_t extent = cut->extent, row_units = rsd_nest_units(&band) / extent;
    const int64_t steps = rsd_divide_up(extent, shift->step);
    const int64_t bands = rsd_nest_units(nest) / rsd_nest_units(&band) * steps;
    for (int64_t done = 0; done < bands; done++) {
        const int64_t i = shift->goes_backwards ? bands - 1 - done : done;
        const int64_t index = i % steps * shift->step;
        const struct rsd_offset outer =
            rsd_offset_of(nest->axes + band.count, nest->count - band.count, i / steps);
        cut->extent = rsd_min(shift->step, extent - index);
        shift_band(base + (nest->origin.dst + outer.dst + index * cut->dst),
                   base + (nest->origin.src + outer.src + index * cut->src), &band,
                   (i / steps * extent + index) * row_units, shift, conversion, context);
    }
}

static void choose_band(struct shift *shift)
{
    const struct rsd_nest *const nest = &shift->nest;
    int64_t room = shift->half / rsd_max(nest->axes[0].src, nest->axes[0].dst);

    shift->band_axes = 1;
    shift->step = nest->axes[0].extent;
    if (!shift->element && shift->step >= rsd_min(LONG_CELL, room))
        return;
    while (shift->band_axes < nest->count && nest->axes[shift->band_axes - 1].extent < room)
        room /= nest->axes[shift->band_axes++ - 1].extent;
    shift->step = rsd_min(room, nest->axes[shift->band_axes - 1].extent);
}

struct rsd_node *rsd_build_shift(struct rsd_builder *builder, const struct rsd_nest *nest,
                                 bool goes_backwards, const struct rsd_move *move,
                                 int64_t scratch_at)
{
    static const struct rsd_node_type type = {.run = run_shift};
    struct shift *const shift =
        rsd_build_node(builder, &type, sizeof *shift, rsd_nest_units(nest), false);

    if (!shift)
        return NULL;
    rsd_nest_assign(&shift->nest, nest);
    shift->goes_backwards = goes_backwards;
    shift->element = move ? rsd_build_element(builder, move) : NULL;
    if (shift->element) {
        shift->start = move->transfer.start;
        shift->position = move->ports.origin.position;
    } else {
        shift->position = 0;
    }
    shift->scratch_at = scratch_at;
    shift->half = rsd_shift_scratch(builder->target.tuning) / 2;
    choose_band(shift);
    return &shift->node;
}

void rsd_add_parking_phase(struct rsd_builder *builder, const struct rsd_nest *nest,
                           enum rsd_side side, int64_t offset, int64_t scratch_bytes)
{
    struct rsd_move move = {
        .ports.origin = {side == RSD_SRC ? offset : 0, side == RSD_DST ? offset : 0, 0}};
    struct rsd_nest loops;

    move.ports.operands[rsd_opposite(side)] = RSD_SCRATCH;
    rsd_nest_assign(&loops, nest);
    rsd_nest_make_dense(&loops, rsd_opposite(side), 1);
    rsd_describe_copy(&move, &loops);
    rsd_add_phase(builder, rsd_build_leaf(builder, &move), scratch_bytes, 0);
}

#include "src/in_place/in_place.h"

#include "src/in_place/permute.h"
#include "src/in_place/shift.h"
#include "src/in_place/tiles.h"
#include "src/in_place/worth.h"

static bool has_same_strides(const struct rsd_nest *nest, int first)
{
    for (int k = first; k < nest->count; k++)
        if (nest->axes[k].src != nest->axes[k].dst)
            return false;
    return true;
}

/* Bytes that only change places within pixels of a lane, as in a byte swap, are one lookup. Then
 * this makes the move one whose units are those pixels. Its sides start at the same byte. */
static void map_pixels(struct rsd_move *move, struct rsd_builder *builder)
{
    const struct rsd_nest *const nest = &move->transfer.nest;
    struct rsd_byte_map map = {0};
    struct rsd_nest pixel, pixels;

    rsd_nest_assign(&pixel, nest);
    pixel.count = 1;
    while (!has_same_strides(nest, pixel.count))
        pixel.count++;

    const int64_t size = rsd_nest_units(&pixel);
    if (pixel.count == 1 || RSD_LANE % size != 0 || rsd_nest_units(nest) <= RSD_LANE ||
        !rsd_is_dense(&pixel, pixel.count, RSD_SRC) || !rsd_is_dense(&pixel, pixel.count, RSD_DST))
        return;
    rsd_nest_start_low(&pixel);
    for (int i = 0; i < size; i++)
        map.indices[i] =
            (uint8_t)(pixel.origin.src + rsd_offset_of(pixel.axes, pixel.count, i).src);
    if (!rsd_map_channels(move, builder, map, (int)size, (int)size))
        return;

    pixels.origin = (struct rsd_offset){nest->origin.src - pixel.origin.src, nest->origin.dst};
    pixels.axes[0] = (struct rsd_axis){1, size, size};
    pixels.count = 1;
    for (int k = pixel.count; k < nest->count; k++)
        pixels.axes[pixels.count++] = nest->axes[k];
    rsd_regroup(move, &pixels, (int)size, true);
}

/* Each unit is its own source, and nobody else's. */
static bool solve_unmoved(struct rsd_builder *builder, struct rsd_move *move)
{
    if (!move->transfer.conversion)
        map_pixels(move, builder);
    if (!has_same_strides(&move->transfer.nest, 0))
        return false;
    move->residence = RSD_IN_CACHE; /* each line that it writes has just been read */
    if (move->transfer.conversion)
        rsd_add_phase(builder, rsd_build_leaf(builder, move), 0, 0);
    else
        builder->plan->method = "memmove";
    return true;
}

static bool solve_shift(struct rsd_builder *builder, const struct rsd_move *move, int64_t distance)
{
    const struct rsd_transfer *const transfer = &move->transfer;
    const bool is_one_run = transfer->nest.count == 1 && !transfer->conversion;
    const int64_t bytes = rsd_nest_units(&transfer->nest) * transfer->nest.axes[0].src;
    struct rsd_nest nest;
    bool goes_backwards;

    rsd_nest_assign(&nest, &transfer->nest);
    nest.origin.src += move->ports.origin.src - distance;
    nest.origin.dst += move->ports.origin.dst;
    if (!(is_one_run || rsd_is_worth_one_pass(bytes, builder->target.tuning)) ||
        !rsd_find_direction(&goes_backwards, &nest))
        return false;
    rsd_add_phase(builder, rsd_build_shift(builder, &nest, goes_backwards, move, 0),
                  is_one_run ? 0 : rsd_shift_scratch(builder->target.tuning), 0);
    builder->plan->method = is_one_run ? "memmove" : "shift";
    return true;
}

/* Both sides start `low` bytes after the destination's base. */
static bool solve_permutation(struct rsd_builder *builder, const struct rsd_move *move, int64_t low,
                              int64_t distance)
{
    const struct rsd_tuning *const tuning = builder->target.tuning;
    const int64_t bytes = rsd_move_bytes(move);
    struct rsd_nest nest;

    rsd_nest_assign(&nest, &move->transfer.nest);
    rsd_nest_start_low(&nest);
    if (rsd_is_worth_one_pass(bytes, tuning) &&
        rsd_add_tile_phase(builder, &nest, low,
                           (struct rsd_tile_room){0, rsd_most_tile_bytes(tuning), INT64_MAX}))
        builder->plan->method = "tiles";
    else if (rsd_is_worth_several_passes(bytes, tuning) &&
             rsd_add_permutation_phases(builder, &nest, low, distance))
        builder->plan->method = "cycles";
    return builder->plan->method;
}

bool rsd_solve_move_in_place(struct rsd_builder *builder, struct rsd_move *move, int64_t distance)
{
    const int64_t low = move->ports.origin.dst + move->transfer.dst.low;
    const bool start_together = low == move->ports.origin.src + move->transfer.src.low - distance;

    if (move->transfer.ordered)
        return false;
    return (start_together && solve_unmoved(builder, move)) ||
           solve_shift(builder, move, distance) ||
           (start_together && !move->transfer.conversion &&
            solve_permutation(builder, move, low, distance));
}

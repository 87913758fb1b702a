#include "src/plan/element.h"

#include "src/base/arithmetic.h"

enum { BUFFER_BYTES = 4096 };

/* ---- Positions ---- */

/* Whether the positions go once through all that the conversion has, each some times in a row, and
 * then perhaps start over. A conversion follows that by itself, over runs of any length. */
static bool find_cycle(struct rsd_position *start, const struct rsd_nest *nest, int64_t extent)
{
    int moving = 0;

    *start = (struct rsd_position){.index = nest->origin.src, .repeat = 1, .step = 1};
    for (int k = 0; k < nest->count; k++) {
        const struct rsd_axis axis = nest->axes[k];
        if (axis.src == 0) {
            start->repeat *= moving ? 1 : axis.extent;
            continue;
        }
        if (moving++ || axis.extent != extent || rsd_abs(axis.src) != 1)
            return false;
        start->step = (int)axis.src;
    }
    if (!moving)
        start->repeat = 1;
    return moving || extent == 1;
}

int64_t rsd_find_positions(struct rsd_positions *positions, struct rsd_nest *nest, bool is_ordered,
                           bool may_move, const struct rsd_conversion *conversion,
                           struct rsd_builder *builder)
{
    if (!is_ordered) {
        rsd_nest_sort(nest);
        rsd_nest_ascend(nest);
    }
    for (int k = 0; k < nest->count; k++)
        nest->axes[k].dst = 0;
    nest->axes[0] = (struct rsd_axis){1, nest->count > 1 ? nest->axes[1].src : 0, 0};
    rsd_nest_merge(nest);

    *positions = (struct rsd_positions){.start = {.repeat = 1, .step = 1}};
    if (may_move || !find_cycle(&positions->start, nest, conversion->extent) ||
        (conversion->dim == RSD_EVERY_DIM && (nest->count > 1 || positions->start.step < 0))) {
        positions->count = nest->count;
        positions->axes =
            rsd_build_copy(builder, nest->axes, (size_t)nest->count * sizeof *nest->axes);
    }
    return nest->origin.src;
}

struct rsd_position rsd_position_of(const struct rsd_conversion *conversion,
                                    const struct rsd_position *start, int64_t before)
{
    struct rsd_position at = *start;

    if (conversion->dim == RSD_EVERY_DIM) {
        at.index = before;
    } else if (conversion->dim >= 0) { /* it starts at the end that it steps away from */
        at.phase = before % at.repeat;
        at.index += at.step * (before / at.repeat % conversion->extent);
    }
    return at;
}

void rsd_convert_run(const struct rsd_conversion *conversion, const struct rsd_positions *positions,
                     int64_t position, char *out, const char *in, int64_t before, int64_t count)
{
    if (positions->count == 0) {
        const struct rsd_position at = rsd_position_of(conversion, &positions->start, before);
        conversion->apply(conversion, out, in, count, &at);
        return;
    }

    /* One call takes elements whose positions are equal, or count up. */
    const struct rsd_axis row = positions->axes[0];
    for (int64_t done = 0, length; done < count; done += length) {
        const int64_t number = before + done;
        const bool is_one_row = positions->count == 1;
        const int64_t column = is_one_row ? number : number % row.extent;
        const int64_t row_at =
            is_one_row
                ? 0
                : rsd_offset_of(positions->axes + 1, positions->count - 1, number / row.extent).src;

        length = row.src != 0 && row.src != 1 ? 1
                 : is_one_row                 ? count - done
                                              : rsd_min(count - done, row.extent - column);
        conversion->apply(conversion, out + (size_t)done * conversion->dst_size,
                          in + (size_t)done * conversion->src_size, length,
                          &(struct rsd_position){.index = position + row_at + column * row.src,
                                                 .repeat = row.src == 0 ? length : 1,
                                                 .step = 1});
    }
}

/* ---- The steps ---- */

static const struct rsd_bound_element *bound_of(const struct rsd_conversion *conversion)
{
    return (const struct rsd_bound_element *)conversion;
}

static void map_pixels(const struct rsd_conversion *conversion, void *out, const void *in,
                       int64_t count, const struct rsd_position *at)
{
    const struct rsd_bound_element *const bound = bound_of(conversion);

    (void)at;
    bound->set->map_bytes(out, in, count, &bound->map);
}

static void convert_piece(const struct rsd_conversion *conversion, void *out, const void *in,
                          int64_t count, const struct rsd_position *at)
{
    const struct rsd_bound_element *const bound = bound_of(conversion);

    rsd_convert_run(bound->problem->conversion, &bound->element->positions, bound->position, out,
                    in, at->index, count);
}

/* These two count groups. */
static void unpack(const struct rsd_bound_element *bound, char *out, const char *in, int64_t count)
{
    const struct rsd_conversion *const conversion = bound->problem->conversion;
    const struct rsd_half_kernels *const halves = bound->set->halves;
    const int group = bound->element->group;

    if (bound->element->map)
        bound->set->map_bytes(out, in, count, &bound->map);
    else if (rsd_has_fields(conversion, RSD_SRC))
        conversion->move_fields(out, in, count * group, conversion->fields[RSD_SRC]);
    else if (group == 2)
        halves->unpack_pairs(out, in, count);
    else
        halves->unpack_apart(out, in, count, group / 2);
}

static void pack(const struct rsd_bound_element *bound, char *out, const char *in, int64_t count)
{
    const struct rsd_conversion *const conversion = bound->problem->conversion;

    if (rsd_has_fields(conversion, RSD_DST))
        conversion->move_fields(out, in, count * bound->element->group,
                                conversion->fields[RSD_DST]);
    else
        bound->set->halves->pack_pairs(out, in, count);
}

/* Between two 4-bit types, the conversion works in place in the buffer. */
static void convert_groups(const struct rsd_conversion *conversion, void *out, const void *in,
                           int64_t count, const struct rsd_position *at)
{
    const struct rsd_bound_element *const bound = bound_of(conversion);
    const struct rsd_element *const element = bound->element;
    const struct rsd_conversion *const middle = bound->problem->conversion;
    const bool unpacks = element->map || element->unpacks;

    if (middle->keeps_bits && unpacks != element->packs) {
        (unpacks ? unpack : pack)(bound, out, in, count);
        return;
    }

    /* A multiple of the longest batch, so that blocks of scales are not cut. */
    const size_t held = (size_t)element->group * (unpacks ? middle->src_size : middle->dst_size);
    const int64_t room = BUFFER_BYTES >> __builtin_ctzll(element->map ? RSD_LANE : held);
    _Alignas(RSD_LINE) char buffer[BUFFER_BYTES];

    for (int64_t done = 0; done < count; done += room) {
        const int64_t length = rsd_min(count - done, room);
        char *const to = (char *)out + (size_t)done * conversion->dst_size;
        const char *const from = (const char *)in + (size_t)done * conversion->src_size;

        if (unpacks)
            unpack(bound, buffer, from, length);
        rsd_convert_run(middle, &element->positions, bound->position, element->packs ? buffer : to,
                        unpacks ? buffer : from, element->group * (at->index + done),
                        element->group * length);
        if (element->packs)
            pack(bound, to, buffer, length);
    }
}

static void bind_map(struct rsd_bound_element *bound)
{
    const uint8_t *const value = bound->problem->value;
    const struct rsd_byte_map *const map = bound->element->map;

    while (!bound->set->map_bytes)
        bound->set = bound->set->base;
    bound->map = *map;
    if (!bound->element->has_constants)
        return;
#pragma GCC unroll 16
    for (int i = 0; i < RSD_LANE; i++)
        if (map->constants[i])
            bound->map.constants[i] = value[map->constants[i] - 1];
}

const struct rsd_conversion *rsd_bind_element(struct rsd_bound_element *bound,
                                              const struct rsd_element *element,
                                              const struct rsd_problem *problem, int64_t position)
{
    if (!element || rsd_is_plain_conversion(element))
        return element ? problem->conversion : NULL;

    bound->conversion = element->conversion;
    bound->element = element;
    bound->problem = problem;
    bound->position = position;
    if (!rsd_has_groups(element)) {
        bound->conversion.apply = convert_piece;
        return &bound->conversion;
    }
    bound->conversion.apply = element->converts ? convert_groups : map_pixels;
    bound->set = rsd_sets[rsd_options_isa(problem->options)];
    if (element->map)
        bind_map(bound);
    return &bound->conversion;
}

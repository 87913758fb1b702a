#include <string.h>

#include "tests/compose/trial.h"

struct trial trial;

/* ---- Types ---- */

static restride_type any_type(void)
{
    const restride_type type =
        one_in(3) ? random_type(SOME_SEED)
                  : (restride_type)ONE_OF(RESTRIDE_U8, RESTRIDE_F32, RESTRIDE_U8, RESTRIDE_F32,
                                          RESTRIDE_BF16, RESTRIDE_I16, RESTRIDE_I4);

    return type == RESTRIDE_F16 && cpu_misrounds_f16() ? RESTRIDE_BF16 : type;
}

static void draw_types(void)
{
    if (has_factors()) {
        choose_quantising(&trial.factors, SOME_SEED, trial.change == QUANTISES);
        trial.types[DST] = trial.factors.dst_type;
        trial.types[SRC] = trial.factors.src_type;
        return;
    }
    trial.types[DST] = any_type();
    trial.types[SRC] = trial.overlap == IN_PLACE && one_in(2) ? trial.types[DST] : any_type();
}

/* ---- Sizes ---- */

/* Often an image, whose last dimension has a few channels. */
static restride_tensor any_shape(void)
{
    restride_tensor shape = random_shape(SOME_SEED, ONE_OF(100, 2000, 8000, 16000));

    if (trial.overlap == IN_PLACE && one_in(2)) { /* large enough for several passes */
        shape.elem_size = (size_t)ONE_OF(1, 2, 3, 4, 8);
        shape.rank = (int)between(2, 3);
        shape.sizes[0] = between(40, 70);
        shape.sizes[1] = one_in(2) ? shape.sizes[0] : between(40, 70);
        shape.sizes[2] = between(1, 3);
    } else if (has_list() && one_in(3)) { /* a few planes or many rows, long enough to stream */
        shape.elem_size = (size_t)ONE_OF(1, 2, 4);
        shape.rank = 2;
        shape.sizes[1] = one_in(2) ? between(2, 4) : between(20, 150);
        shape.sizes[0] = between(1600, 4000) / shape.sizes[1];
    } else if (one_in(3)) {
        shape.elem_size = (size_t)ONE_OF(1, 1, 1, 2, 4, 8);
        shape.rank = 3;
        shape.sizes[0] = ONE_OF(1, 2, 5, 14);
        shape.sizes[1] = between(1, 400 / shape.sizes[0]);
        shape.sizes[2] = ONE_OF(1, 2, 3, 3, 4, 4, 5, 8, 16, 70);
    } else if (one_in(30)) {
        shape.elem_size = LARGEST_ELEMENT;
        shape.rank = shape.rank > 1 ? 2 : 1;
        shape.sizes[0] = between(1, 9);
        shape.sizes[1] = between(1, 9);
    }
    if (one_in(5))
        shape.elem_size = RESTRIDE_HALF_BYTE;
    for (int k = one_in(4) ? 0 : shape.rank; k < shape.rank; k++) /* for whole bytes of halves */
        shape.sizes[k] -= shape.sizes[k] > 1 && shape.sizes[k] % 2;
    if (one_in(50))
        shape.sizes[between(0, shape.rank - 1)] = 0;
    for (int64_t ones = one_in(30) ? between(1, 48) : 0; ones > 0; ones--) {
        const int at = (int)between(0, shape.rank++);
        shape.sizes[shape.rank - 1] = shape.sizes[at];
        shape.sizes[at] = 1;
    }
    if (one_in(100) && !is_indexed() && !has_list())
        shape.rank = 0;
    return shape;
}

static int any_dim(const restride_tensor *shape)
{
    return one_in(2) || shape->rank == 0 ? shape->rank - 1 : (int)between(0, shape->rank - 1);
}

/* Pieces multiply with each dimension, until the solver leaves some to loops. */
static void make_many_short_dims(restride_tensor *shape, int rank, int64_t least)
{
    shape->rank = rank;
    for (int k = 0; k < rank; k++)
        shape->sizes[k] = between(least, 3);
}

static void draw_roll(const restride_tensor *shape)
{
    trial.mode = RESTRIDE_PAD_WRAP;
    for (int k = 0; k < shape->rank; k++)
        trial.before[k] = one_in(2) ? between(-shape->sizes[k], shape->sizes[k]) : 0;
}

static void draw_pad(restride_tensor *dst, restride_tensor *src)
{
    const bool pads_all = one_in(16), crops = trial.overlap != AT_HOME && !pads_all;
    const int only = one_in(3) ? any_dim(src) : -1;

    if (pads_all) {
        make_many_short_dims(src, (int)between(5, 6), 1);
        *dst = *src;
    }
    trial.mode = element_count(src) == 0 || one_in(4)
                     ? RESTRIDE_PAD_CONSTANT
                     : (restride_pad_mode)between(0, RESTRIDE_PAD_WRAP);
    for (int k = 0; k < src->rank; k++) {
        if (!pads_all && (only >= 0 ? k != only : between(0, src->rank) > 2))
            continue;
        const int64_t reach = pads_all                         ? 1
                              : one_in(6) && src->sizes[k] < 8 ? 5 * src->sizes[k] + 1
                                                               : 3;
        trial.before[k] = between(crops && one_in(4) ? -reach : pads_all, reach);
        dst->sizes[k] += trial.before[k] + between(crops && one_in(4) ? -reach : pads_all, reach);
        dst->sizes[k] = dst->sizes[k] < 1 ? 1 : dst->sizes[k];
        if (one_in(40))
            trial.before[k] = one_in(2) ? INT64_MIN : INT64_MAX;
    }
}

/* Operands of one size, or runs of such among others, or of any sizes. Returns how many. */
static int draw_list(restride_tensor *parts, restride_tensor *whole)
{
    const bool is_stack = one_in(4); /* of rows that are long enough to stream */

    if (is_stack) {
        whole->rank = 3;
        whole->sizes[0] = between(9, 16);
        whole->sizes[1] = between(1, 2);
        whole->sizes[2] = between(130, 260) / whole->sizes[1];
        whole->elem_size = (size_t)ONE_OF(1, 2, 4);
        trial.dim = 0;
    }

    int64_t *const size = &whole->sizes[trial.dim];
    const int64_t each = is_stack ? 1 : ONE_OF(1, 1, 1, 2, 3, 16), even_count = *size / each;
    const bool is_even = even_count > 0 && even_count <= MOST_OPERANDS && (is_stack || !one_in(3));
    const bool has_runs = is_even && !is_stack && one_in(4);
    const int count = (int)(is_even ? even_count : ONE_OF(1, 2, 2, 3, 4, 7, 12, 40, 140));
    int64_t left = *size;

    for (int i = 0; i < count; left -= parts[i++].sizes[trial.dim]) {
        parts[i] = *whole;
        parts[i].sizes[trial.dim] = has_runs && one_in(12) ? between(0, 3)
                                    : is_even              ? each
                                    : i + 1 == count       ? left
                                                           : between(0, 2 * left / (count - i));
    }
    *size -= left;
    trial.are_alike = is_even && !has_runs && !one_in(4);
    return count;
}

static void draw_index_count(restride_tensor *whole, int64_t size)
{
    if (size == 0 && trial.kind == RESTRIDE_OPERATION_PUT)
        return;
    if (trial.overlap != IN_PLACE || one_in(4))
        whole->sizes[trial.dim] =
            between(!one_in(50), size < 2000 ? size + size / 2 + 2 : size / 2);
}

static void draw_tiles(restride_tensor *packed, restride_tensor *plain)
{
    const bool tiles_all = one_in(60);

    if (tiles_all) {
        make_many_short_dims(plain, 7, 3);
        *packed = *plain;
    }
    for (int k = 0, first = any_dim(plain); k < plain->rank && (tiles_all || trial.tiled_count < 3);
         k++) {
        const int dim = (first + k) % plain->rank;
        const int64_t tile = tiles_all ? 2 : ONE_OF(1, 2, 3, 4, 8, 16);
        if (!tiles_all && one_in(k == 0 ? 20 : 2))
            continue;
        trial.tiled[trial.tiled_count++] = dim;
        packed->sizes[dim] = (plain->sizes[dim] + tile - 1) / tile;
        packed->sizes[packed->rank++] = tile;
    }
}

void draw_shapes(restride_operation_kind kind, enum change change, enum overlap overlap)
{
    trial.kind = kind;
    trial.change = change;
    trial.overlap = overlap;
    trial.counts[DST] = 1;
    trial.counts[SRC] = kind != RESTRIDE_OPERATION_FILL;
    trial.are_alike = false;
    trial.tiled_count = 0;
    memset(trial.before, 0, sizeof trial.before);
    draw_types();

    const enum side side = kind == RESTRIDE_OPERATION_UNPACK ? SRC : main_side();
    restride_tensor *const whole = trial.tensors[side], *const other = trial.tensors[!side];
    *whole = *other = any_shape();
    trial.dim = any_dim(whole);
    if (kind == RESTRIDE_OPERATION_PAD && overlap == IN_PLACE && one_in(2))
        draw_roll(whole);
    else if (kind == RESTRIDE_OPERATION_PAD)
        draw_pad(whole, other);
    else if (has_list())
        trial.counts[!side] = draw_list(other, whole);
    else if (is_indexed())
        draw_index_count(whole, other->sizes[trial.dim]);
    else if (kind == RESTRIDE_OPERATION_PACK || kind == RESTRIDE_OPERATION_UNPACK)
        draw_tiles(whole, other);

    for (enum side s = DST; s <= SRC && change != KEEPS_BITS; s++)
        for (int i = 0; i == 0 || i < trial.counts[s]; i++)
            trial.tensors[s][i].elem_size = types[trial.types[s]].size;
}

/* One element at a time, in index order. It reads all of them before it writes any. */
#include <stdlib.h>
#include <string.h>

#include "tests/compose/trial.h"

/* An element of a tensor. With no tensor, it is the value. */
struct place {
    const restride_tensor *tensor;
    int64_t offset;
};

static struct place place_of(const restride_tensor *tensor, const int64_t *index)
{
    struct place place = {tensor, tensor->offset};

    for (int k = 0; k < tensor->rank; k++)
        place.offset += index[k] * tensor->strides[k];
    return place;
}

/* ---- Where each element goes ---- */

static int64_t modulo(int64_t number, int64_t period)
{
    return (number % period + period) % period;
}

/* Or -1, for the value. */
static int64_t padded_index(int64_t index, int64_t before, int64_t size)
{
    if (before <= index && before > index - size)
        return index - before;
    if (trial.mode == RESTRIDE_PAD_CONSTANT)
        return -1;
    if (trial.mode == RESTRIDE_PAD_EDGE || size == 1)
        return index < before ? 0 : size - 1;

    const int64_t period = trial.mode == RESTRIDE_PAD_WRAP        ? size
                           : trial.mode == RESTRIDE_PAD_SYMMETRIC ? 2 * size
                                                                  : 2 * size - 2;
    const int64_t at = modulo(index - modulo(before, period), period);
    return at < size ? at : period - at - (trial.mode == RESTRIDE_PAD_SYMMETRIC);
}

/* What belongs to an element of the main tensor on the other side. */
static struct place find_other(const int64_t *main_index)
{
    const restride_tensor *other = trial.tensors[!main_side()];
    const int rank = main_tensor()->rank, dim = trial.dim;
    int64_t index[RESTRIDE_MAX_RANK];

    if (trial.kind == RESTRIDE_OPERATION_FILL)
        return (struct place){0};
    memcpy(index, main_index, (size_t)rank * sizeof *index);
    for (int k = 0; k < rank && trial.kind == RESTRIDE_OPERATION_PAD; k++)
        index[k] = padded_index(index[k], trial.before[k], other->sizes[k]);
    for (; has_list() && index[dim] >= other->sizes[dim]; other++)
        index[dim] -= other->sizes[dim];
    if (is_indexed())
        index[dim] =
            trial.indices[index[dim]] + (trial.indices[index[dim]] < 0 ? other->sizes[dim] : 0);
    for (int i = 0; i < trial.tiled_count; i++) {
        const int k = trial.tiled[i];
        if (trial.kind == RESTRIDE_OPERATION_PACK) {
            index[k] = index[k] * main_tensor()->sizes[other->rank + i] + index[other->rank + i];
        } else {
            index[rank + i] = index[k] % other->sizes[rank + i];
            index[k] /= other->sizes[rank + i];
        }
    }
    for (int k = 0; k < other->rank; k++)
        if (index[k] < 0 || index[k] >= other->sizes[k])
            return (struct place){0};
    return place_of(other, index);
}

/* ---- What becomes of it ---- */

static uint64_t swapped(uint64_t bits, enum side side)
{
    const int width = types[trial.types[side]].bits;

    return width > 8 && trial.flags & (side == SRC ? RESTRIDE_SWAP_SRC : RESTRIDE_SWAP_DST)
               ? __builtin_bswap64(bits) >> (64 - width)
               : bits;
}

static uint64_t converted(uint64_t bits, const int64_t *index, int64_t flat)
{
    const restride_type to = trial.types[DST], from = trial.types[SRC];

    if (has_factors())
        return expect_with_factors(&trial.factors, main_tensor(), flat, bits);

    const int64_t k = trial.scaled_dim < 0 ? 0 : index[trial.scaled_dim];
    bits = swapped(bits, SRC);
    return swapped(trial.is_scaled ? expect_scaled(to, from, bits, trial.scales[k], trial.biases[k],
                                                   trial.function == RESTRIDE_RELU)
                                         .bits
                                   : expect_flagged(to, from, bits, trial.flags).bits,
                   DST);
}

static void copy_element(void *to, int64_t to_offset, const void *from, int64_t offset, size_t size)
{
    if (size == RESTRIDE_HALF_BYTE)
        set_element(to, RESTRIDE_U4, to_offset, get_element(from, RESTRIDE_U4, offset));
    else
        memcpy((char *)to + (size_t)to_offset * size, (const char *)from + (size_t)offset * size,
               size);
}

/* Puts the result for one element of the main tensor at `flat` in `results`, and returns its place.
 */
static struct place read_element(void *results, const int64_t *index, int64_t flat)
{
    static const unsigned char zeros[LARGEST_ELEMENT];
    const struct place own = place_of(main_tensor(), index), other = find_other(index);
    const struct place src = main_side() == SRC ? own : other;
    const void *const from = src.tensor          ? src.tensor->data
                             : trial.given_value ? trial.value
                                                 : zeros;

    if (trial.change == KEEPS_BITS)
        copy_element(results, flat, from, src.offset, main_tensor()->elem_size);
    else
        set_element(results, trial.types[DST], flat,
                    converted(get_element(from, trial.types[SRC], src.offset), index, flat));
    return main_side() == SRC ? other : own;
}

bool run_naively(void)
{
    static struct place places[MOST_ELEMENTS];
    const restride_tensor *const shape = main_tensor();
    const int64_t count = element_count(shape);
    const size_t size = trial.tensors[DST]->elem_size;
    int64_t index[RESTRIDE_MAX_RANK] = {0};

    if (trial.change == APPLIES_A_FUNCTION && trial.function != RESTRIDE_RELU)
        return false;

    void *const results = calloc((size_t)count + 1, size == RESTRIDE_HALF_BYTE ? 1 : size);
    assert_non_null(results);
    for (int64_t flat = 0; flat < count; flat++) {
        places[flat] = read_element(results, index, flat);
        for (int k = shape->rank - 1; k >= 0 && ++index[k] == shape->sizes[k]; k--)
            index[k] = 0;
    }
    for (const restride_tensor *dst = trial.tensors[DST];
         dst < trial.tensors[DST] + trial.counts[DST]; dst++)
        for (int64_t flat = 0; flat < count; flat++)
            if (places[flat].tensor == dst)
                copy_element(dst->data, places[flat].offset, results, flat, size);
    free(results);
    return true;
}

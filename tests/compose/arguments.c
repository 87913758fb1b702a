#include "tests/compose/trial.h"

#ifdef HAVE_SLEEF
enum { LAST_FUNCTION = RESTRIDE_COS };
#else
enum { LAST_FUNCTION = RESTRIDE_RELU };
#endif

/* Arithmetic leaves the bits of a NaN open. So a float has only bytes that make a plain number. */
void fill_with_source_bytes(unsigned char *bytes, size_t size)
{
    const bool is_float =
        types[trial.types[SRC]].fraction_bits || trial.types[SRC] == RESTRIDE_F8_E8M0;

    random_fill(SOME_SEED, bytes, size);
    for (size_t at = 0; at < size && is_float && trial.change != KEEPS_BITS; at++)
        bytes[at] = (unsigned char)((bytes[at] & 0x87) + 0x3c);
}

static void draw_permutation(uint64_t *seed, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        const int64_t at = random_between(seed, 0, k);
        trial.indices[k] = trial.indices[at];
        trial.indices[at] = random_next(seed) % 4 ? k : k - count;
    }
}

/* Evenly spaced ones are a view, until they wrap around. */
static void draw_any_indices(uint64_t *seed, int64_t count, int64_t size)
{
    const bool has_fills = trial.kind == RESTRIDE_OPERATION_TAKE && one_in(3), is_even = one_in(8);
    const int64_t step = between(-2, 2);

    for (int64_t k = 0; k < count; k++) {
        if (size == 0 || (has_fills && random_next(seed) % 4 == 0))
            trial.indices[k] = RESTRIDE_FILL_INDEX;
        else if (is_even && k > 0 && trial.indices[k - 1] != RESTRIDE_FILL_INDEX)
            trial.indices[k] = (trial.indices[k - 1] + step) % size;
        else
            trial.indices[k] = random_between(seed, -size, size - 1);
    }
}

static void draw_indices(void)
{
    const int64_t count = main_tensor()->sizes[trial.dim];
    const int64_t size = trial.tensors[!main_side()]->sizes[trial.dim];

    if (count == size && !one_in(4))
        draw_permutation(SOME_SEED, count);
    else
        draw_any_indices(SOME_SEED, count, size);
    for (int64_t k = 0; k < count; k++)
        trial.narrow_indices[k] = trial.indices[k] == RESTRIDE_FILL_INDEX
                                      ? RESTRIDE_FILL_INDEX32
                                      : (int32_t)trial.indices[k];
    trial.has_narrow_indices = one_in(2);
    trial.given_indices = trial.has_narrow_indices ? (void *)trial.narrow_indices : trial.indices;
}

static void draw_transform(void)
{
    const restride_tensor *const shape = main_tensor();
    const bool has_function = trial.change == APPLIES_A_FUNCTION;
    const bool follows_a_dim = trial.change == SCALES_A_DIM || (has_function && one_in(2));
    uint64_t *const seed = SOME_SEED;

    trial.is_scaled = trial.change != CASTS;
    trial.function = !has_function ? RESTRIDE_IDENTITY
                     : one_in(2)   ? RESTRIDE_RELU
                                   : (restride_function)between(RESTRIDE_RELU, LAST_FUNCTION);
    trial.flags = one_in(4) ? (unsigned)between(0, 3) * RESTRIDE_SWAP_SRC : 0;
    trial.flags |= trial.change == CASTS && one_in(3) ? (unsigned)between(0, 7) : 0;
    trial.scaled_dim = follows_a_dim && shape->rank > 0 ? (int)between(0, shape->rank - 1) : -1;
    for (int64_t k = 0; k < (trial.scaled_dim < 0 ? 1 : shape->sizes[trial.scaled_dim]); k++) {
        trial.scales[k] = (double)random_between(seed, 1, 100) / 37;
        trial.biases[k] = (double)random_between(seed, -20, 20) / 7 + 0.01;
    }
}

void draw_arguments(void)
{
    fill_with_source_bytes(trial.value, sizeof trial.value);
    trial.given_value = one_in(4) ? NULL : trial.value;
    trial.given_indices = NULL;
    if (is_indexed())
        draw_indices();
    if (has_factors())
        make_factors(&trial.factors, SOME_SEED, main_tensor());
    else if (trial.change != KEEPS_BITS)
        draw_transform();
}

bool spoil_an_index(void)
{
    if (!is_indexed() || main_tensor()->sizes[trial.dim] == 0)
        return false;

    const int64_t k = between(0, main_tensor()->sizes[trial.dim] - 1);
    const int64_t size = trial.tensors[!main_side()]->sizes[trial.dim];
    const int64_t most = trial.has_narrow_indices ? INT32_MAX : INT64_MAX;
    trial.indices[k] = ONE_OF(size, -size - 1, most, -most);
    trial.narrow_indices[k] = (int32_t)trial.indices[k];
    return true;
}

void free_arguments(void)
{
    if (has_factors())
        free_factors(&trial.factors);
}

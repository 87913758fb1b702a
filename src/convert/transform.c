#include "src/convert/transform.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/convert/float_modes.h"
#include "src/base/error.h"

const restride_transform rsd_identity_transform = {.dim = -1};

restride_status restride_transform_create(restride_transform **out)
{
    RSD_REQUIRE(out);
    restride_transform *const transform = malloc(sizeof *transform);
    if (!transform)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a transform");
    *transform = rsd_identity_transform;
    *out = transform;
    return RESTRIDE_OK;
}

void restride_transform_destroy(restride_transform *transform)
{
    if (transform)
        free(transform->tables_f64);
    free(transform);
}

static void replace_scales(restride_transform *transform, restride_transform replacement)
{
    free(transform->tables_f64);
    replacement.function = transform->function;
    replacement.flags = transform->flags;
    *transform = replacement;
}

__attribute__((noinline)) static void narrow_each(float *out, const double *in, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        out[k] = (float)in[k];
}

/* Under the caller's modes this could trap, or round another way. */
static void round_to_f32(float *out, const double *in, int64_t count)
{
    const uint64_t theirs = rsd_use_default_float_modes();

    narrow_each(out, in, count);
    rsd_restore_float_modes(theirs);
}

/* Comparing a signalling NaN or a subnormal as a number could trap too. */
static bool has_bits_of(double x, double y)
{
    return memcmp(&x, &y, sizeof x) == 0; /* NOLINT(bugprone-suspicious-memory-comparison) */
}

restride_status restride_transform_set_scale(restride_transform *transform, double scale,
                                             double bias)
{
    restride_transform replacement = {.dim = -1, .uniform_f64.f64 = {scale, bias}};

    RSD_REQUIRE(transform);
    replacement.is_scaled =
        !has_bits_of(scale, 1) || !(has_bits_of(bias, 0) || has_bits_of(bias, -0.0));
    round_to_f32(replacement.uniform_f32.f32, replacement.uniform_f64.f64, 2);
    replace_scales(transform, replacement);
    return RESTRIDE_OK;
}

static restride_status make_tables(restride_transform *transform, const double *scales,
                                   const double *biases)
{
    const int64_t count = transform->extent, entry_size = 2 * (sizeof(double) + sizeof(float));

    if (count > PTRDIFF_MAX / entry_size - RSD_LONGEST_BATCH)
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "the bytes of %" PRId64 " scales overflow", count);
    transform->cycle = rsd_kernel_cycle(count);

    const int64_t length = rsd_table_length(transform->cycle);
    double *const wide = malloc((size_t)(length * entry_size));
    if (!wide)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for %" PRId64 " scales", count);
    float *const narrow = (float *)(wide + 2 * length);

    for (int64_t k = 0, index = 0; k < length; k++, index = index + 1 < count ? index + 1 : 0) {
        wide[k] = scales ? scales[index] : 1;
        wide[length + k] = biases ? biases[index] : -0.0; /* adding +0 would turn -0 into +0 */
    }
    round_to_f32(narrow, wide, length);
    round_to_f32(narrow + length, wide + length, length);
    transform->is_scaled = true;
    transform->tables_f64 = wide;
    transform->tables_f32 = narrow;
    return RESTRIDE_OK;
}

restride_status restride_transform_set_scales(restride_transform *transform, int dim, int64_t count,
                                              const double *scales, const double *biases)
{
    restride_transform replacement = {.dim = dim, .extent = count};

    RSD_REQUIRE(transform);
    if (dim < 0 || dim >= RESTRIDE_MAX_RANK)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the scales follow dimension %d; it must be 0 to %d",
                        dim, RESTRIDE_MAX_RANK - 1);
    if (count < 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the count of scales is negative (%" PRId64 ")",
                        count);
    if (count > 0)
        RSD_TRY(make_tables(&replacement, scales, biases));
    replace_scales(transform, replacement);
    return RESTRIDE_OK;
}

restride_status restride_transform_set_function(restride_transform *transform,
                                                restride_function function)
{
    RSD_REQUIRE(transform);
    if ((unsigned)function >= RSD_FUNCTION_COUNT)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%d is not a restride_function", (int)function);
    transform->function = function;
    return RESTRIDE_OK;
}

restride_status restride_transform_set_flags(restride_transform *transform, unsigned flags)
{
    const unsigned unknown = flags & ~(2U * RESTRIDE_SWAP_DST - 1);

    RSD_REQUIRE(transform);
    if (unknown)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the flags have unknown bits %#x", unknown);
    transform->flags = flags;
    return RESTRIDE_OK;
}

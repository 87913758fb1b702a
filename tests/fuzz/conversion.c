/* Any bits as elements, scales and biases, for any pair of types between small layouts, compared
 * with the reference conversion. Both buffers fit exactly, so a sanitizer sees any overrun. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/convert/operands.h"
#include "tests/fuzz/input.h"
#include "tests/support/tunings.h"

enum { RANK = 3, MOST_ELEMENTS = 1536, LONGEST = 256 };

enum scaling { UNSCALED, UNIFORM, BY_INDEX, SCALINGS };

struct request {
    restride_type to, from;
    enum scaling scaling;
    int dim;
    bool relu;
    double scales[LONGEST], biases[LONGEST];
};

/* Mostly a multiple of 1/16; else any bits. */
static double next_factor(void)
{
    const int byte = next_byte();
    uint64_t bits = 0;

    if (byte < 240)
        return (byte - 100) / 16.0;
    for (size_t k = 0; k < sizeof bits; k++)
        bits = bits << 8 | (uint64_t)next_byte();
    return to_double(RESTRIDE_F64, bits);
}

/* Gives the tensor any order, gaps and reversals, and a buffer. Returns the size of that. */
static size_t place(restride_tensor *tensor, restride_type type, bool may_repeat)
{
    const int order = next_byte();
    int64_t span = 1;

    tensor->elem_size = types[type].size;
    for (int k = 0; k < RANK; k++) {
        const int dim = (order / 2 + (order % 2 ? k : RANK - 1 - k)) % RANK, choice = next_byte();
        const int64_t stride = may_repeat && choice >= 240 ? 0 : span + choice % 8 / 3;
        const int64_t reach = (tensor->sizes[dim] - 1) * stride;
        tensor->strides[dim] = choice & 8 ? -stride : stride;
        tensor->offset += choice & 8 ? reach : 0;
        span += reach;
    }
    tensor->data = calloc(bytes_of(type, span), 1);
    REQUIRE(tensor->data);
    return bytes_of(type, span);
}

static restride_transform *next_transform(struct request *request, const int64_t *sizes)
{
    restride_transform *transform = NULL;

    request->scaling = (enum scaling)(next_byte() % SCALINGS);
    request->dim = next_byte() % RANK;
    const int64_t count = request->scaling == BY_INDEX ? sizes[request->dim] : 1;
    for (int64_t k = 0; k < count; k++) {
        request->scales[k] = next_factor();
        request->biases[k] = next_factor();
    }
    if (request->scaling == UNIFORM && request->scales[0] == 1 && request->biases[0] == 0)
        request->scaling = UNSCALED;
    request->relu = next_byte() % 2 && request->scaling != UNSCALED;

    REQUIRE(!restride_transform_create(&transform));
    if (request->scaling == UNIFORM)
        REQUIRE(!restride_transform_set_scale(transform, request->scales[0], request->biases[0]));
    if (request->scaling == BY_INDEX)
        REQUIRE(!restride_transform_set_scales(transform, request->dim, count, request->scales,
                                               request->biases));
    if (request->relu)
        REQUIRE(!restride_transform_set_function(transform, RESTRIDE_RELU));
    return transform;
}

/* Clears each element that it has checked, so that only a stray store is left. */
static void check_elements(const struct request *request, const restride_tensor *dst,
                           const restride_tensor *src)
{
    const restride_type to = request->to, from = request->from;
    int64_t repeat = 1;

    for (int k = request->dim + 1; k < RANK; k++)
        repeat *= src->sizes[k];
    for (int64_t flat = 0; flat < element_count(src); flat++) {
        const int64_t index =
            request->scaling == BY_INDEX ? flat / repeat % src->sizes[request->dim] : 0;
        const uint64_t in = get_element(src->data, from, offset_of(src, flat));
        const uint64_t out = get_element(dst->data, to, offset_of(dst, flat));
        if (request->scaling == UNSCALED) {
            REQUIRE(out == expect_cast(to, from, in).bits);
        } else {
            const uint64_t expected = expect_scaled(to, from, in, request->scales[index],
                                                    request->biases[index], request->relu)
                                          .bits;
            /* Arithmetic may give a NaN of any bits, and e2m1 makes a zero of it. */
            REQUIRE(out == expected ||
                    (isnan(to_double(to, out)) && isnan(to_double(to, expected))) ||
                    (to == RESTRIDE_F4_E2M1 && (out | expected) == 8));
        }
        set_element(dst->data, to, offset_of(dst, flat), 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct request request;
    restride_tensor src = {.rank = RANK};

    start_input(data, size);
    const int settings = next_byte();
    const restride_options options = {.max_threads = 1,
                                      .max_isa = (enum rsd_isa)(settings / 2 % RSD_ISA_COUNT),
                                      .tuning = settings & 1 ? &tiny_tuning : NULL};
    request.to = (restride_type)(next_byte() % TYPE_COUNT);
    request.from = (restride_type)(next_byte() % TYPE_COUNT);
    for (int64_t k = RANK - 1, room = MOST_ELEMENTS; k >= 0; room /= src.sizes[k--])
        src.sizes[k] = 1 + next_byte() % room;

    restride_tensor dst = src;
    const size_t dst_size = place(&dst, request.to, false);
    const size_t src_size = place(&src, request.from, true);
    restride_transform *const transform = next_transform(&request, src.sizes);
    for (size_t k = 0; k < src_size && size > 0; k++)
        ((uint8_t *)src.data)[k] = data[size - 1 - k % size];

    REQUIRE(!restride_convert(&dst, request.to, &src, request.from, transform, &options));
    check_elements(&request, &dst, &src);
    for (size_t k = 0; k < dst_size; k++)
        REQUIRE(((const uint8_t *)dst.data)[k] == 0);

    restride_transform_destroy(transform);
    free(dst.data);
    free(src.data);
    return 0;
}

/* For fuzz targets that read their input as a series of choices. */
#ifndef RESTRIDE_TESTS_FUZZ_INPUT_H
#define RESTRIDE_TESTS_FUZZ_INPUT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

static const uint8_t *input, *input_end;

static inline void start_input(const uint8_t *data, size_t size)
{
    input = data;
    input_end = size ? data + size : data;
}

/* The input is all zeros past its end. */
static inline int next_byte(void)
{
    return input < input_end ? *input++ : 0;
}

#endif

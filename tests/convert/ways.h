/* Runs a converting copy in one of the library's ways. */
#ifndef RESTRIDE_TESTS_CONVERT_WAYS_H
#define RESTRIDE_TESTS_CONVERT_WAYS_H

#include <restride/operation.h>

#include "tests/convert/operands.h"

static inline const void *data_of(const restride_tensor *tensor)
{
    return tensor ? tensor->data : NULL;
}

/* In one call, in parts from the last to the first, or by a plan. The sides are apart. */
static inline void convert_some_way(uint64_t *seed, const restride_tensor *dst,
                                    const restride_tensor *src,
                                    const restride_conversion *conversion)
{
    const restride_options options = random_options(seed);
    const restride_operation copy = {.dst = dst, .src = src, .conversion = conversion};
    const int parts = (int)random_between(seed, 1, 5);
    restride_plan *plan;

    switch (random_next(seed) % 3) {
    case 0:
        assert_ok(restride_run(&copy, &options));
        break;
    case 1:
        for (int part = parts - 1; part >= 0; part--)
            assert_ok(restride_run_part(&copy, &options, part, parts));
        break;
    default:
        assert_ok(restride_plan_operation(&plan, &copy, &options));
        assert_ok(restride_plan_run_on(
            plan, &(restride_operands){&dst->data, (const void *[]){src->data},
                                       .scales = data_of(conversion->scales),
                                       .zero_points = data_of(conversion->zero_points),
                                       .biases = data_of(conversion->biases)}));
        restride_plan_destroy(plan);
    }
}

static inline restride_status convert_with(const restride_tensor *dst, const restride_tensor *src,
                                           restride_conversion conversion)
{
    return restride_run(&(restride_operation){.dst = dst, .src = src, .conversion = &conversion},
                        TESTED_OPTIONS);
}

#endif

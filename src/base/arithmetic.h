/* Small integer helpers. The checked ones return true if the result fits. */
#ifndef RSD_BASE_ARITHMETIC_H
#define RSD_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

static inline bool rsd_add(int64_t *sum, int64_t a, int64_t b)
{
    return !__builtin_add_overflow(a, b, sum);
}

static inline bool rsd_multiply(int64_t *product, int64_t a, int64_t b)
{
    return !__builtin_mul_overflow(a, b, product);
}

static inline int64_t rsd_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t rsd_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t rsd_abs(int64_t a)
{
    return a < 0 ? -a : a;
}

/* For a >= 0 and b > 0. */
static inline int64_t rsd_divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t rsd_round_up(int64_t a, int64_t multiple)
{
    return rsd_divide_up(a, multiple) * multiple;
}

#endif

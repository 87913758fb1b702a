/* The floating-point modes that kernels assume: round to nearest even, keep subnormals and NaN
 * payloads, trap nothing. Hosts do change them, and often on some threads only. */
#ifndef RSD_KERNELS_CONVERT_ENVIRONMENT_H
#define RSD_KERNELS_CONVERT_ENVIRONMENT_H

#include <stdint.h>

#if defined(__x86_64__)

enum { RSD_FLOAT_MODE_BITS = 0xffc0, RSD_DEFAULT_FLOAT_MODES = 0x1f80 };

static inline uint64_t rsd_float_control(void)
{
    uint32_t control;
    __asm__ volatile("stmxcsr %0" : "=m"(control));
    return control;
}

static inline void rsd_set_float_control(uint64_t control)
{
    const uint32_t low = (uint32_t)control;
    __asm__ volatile("ldmxcsr %0" : : "m"(low) : "memory");
}

#elif defined(__aarch64__)

enum { RSD_FLOAT_MODE_BITS = 0x07c89f07, RSD_DEFAULT_FLOAT_MODES = 0 };

static inline uint64_t rsd_float_control(void)
{
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

static inline void rsd_set_float_control(uint64_t control)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

#else

/* Elsewhere the caller's modes stand. */
enum { RSD_FLOAT_MODE_BITS = 0, RSD_DEFAULT_FLOAT_MODES = 0 };

static inline uint64_t rsd_float_control(void)
{
    return 0;
}

static inline void rsd_set_float_control(uint64_t control)
{
    (void)control;
}

#endif

static inline uint64_t rsd_with_default_float_modes(uint64_t control)
{
    return (control & ~(uint64_t)RSD_FLOAT_MODE_BITS) | RSD_DEFAULT_FLOAT_MODES;
}

#endif

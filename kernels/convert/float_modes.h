/* The floating-point modes that conversion assumes: round to nearest even, keep subnormals and NaN
 * payloads, trap nothing. Hosts do change them, and often on some threads only. */
#ifndef RSD_KERNELS_CONVERT_FLOAT_MODES_H
#define RSD_KERNELS_CONVERT_FLOAT_MODES_H

#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)

/* Fields of MXCSR. */
enum {
    RSD_FLUSH_SUBNORMALS = 1 << 6 | 1 << 15, /* DAZ and FTZ */
    RSD_TRAP_MASKS = 0x3f << 7,
    RSD_ROUNDING_MODE = 3 << 13,
    RSD_FLOAT_MODE_BITS = RSD_FLUSH_SUBNORMALS | RSD_TRAP_MASKS | RSD_ROUNDING_MODE,
    RSD_DEFAULT_FLOAT_MODES = RSD_TRAP_MASKS
};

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

/* Fields of FPCR. */
enum {
    RSD_FLUSH_SUBNORMALS = 1 << 0 | 1 << 19 | 1 << 24, /* FIZ, FZ16 and FZ */
    RSD_OTHER_FORMATS = 3 << 1 | 1 << 25 | 1 << 26,    /* AH, NEP, DN and AHP */
    RSD_TRAP_ENABLES = 0x1f << 8 | 1 << 15,
    RSD_ROUNDING_MODE = 3 << 22,
    RSD_FLOAT_MODE_BITS =
        RSD_FLUSH_SUBNORMALS | RSD_OTHER_FORMATS | RSD_TRAP_ENABLES | RSD_ROUNDING_MODE,
    RSD_DEFAULT_FLOAT_MODES = 0
};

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
enum { RSD_ROUNDING_MODE = 0, RSD_FLOAT_MODE_BITS = 0, RSD_DEFAULT_FLOAT_MODES = 0 };

static inline uint64_t rsd_float_control(void)
{
    return 0;
}

static inline void rsd_set_float_control(uint64_t control)
{
    (void)control;
}

#endif

/* Returns what rsd_restore_float_modes() takes. A compiler keeps only loads, stores and calls
 * between the two, so arithmetic belongs in a function that is not inlined. */
static inline uint64_t rsd_use_default_float_modes(void)
{
    const uint64_t theirs = rsd_float_control();

    if ((theirs & RSD_FLOAT_MODE_BITS) != RSD_DEFAULT_FLOAT_MODES)
        rsd_set_float_control((theirs & ~(uint64_t)RSD_FLOAT_MODE_BITS) | RSD_DEFAULT_FLOAT_MODES);
    return theirs;
}

static inline void rsd_restore_float_modes(uint64_t theirs)
{
    if ((theirs & RSD_FLOAT_MODE_BITS) != RSD_DEFAULT_FLOAT_MODES)
        rsd_set_float_control(theirs);
}

#endif

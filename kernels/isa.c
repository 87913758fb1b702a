#include "kernels/isa.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef HAVE_AVX2
#include <cpuid.h>

/* The register state that the operating system saves, as bits of XCR0. */
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

static bool has_all(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

static unsigned detect_x86(void)
{
    uint32_t eax, ebx, ecx, edx, saved;
    unsigned isas = 0;

    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C))
        return isas;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(saved, SAVES_YMM) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
        !has_all(ebx, bit_AVX2))
        return isas;
    isas |= 1U << RSD_ISA_AVX2;

#ifdef HAVE_AVX512
    if (!has_all(saved, SAVES_ZMM) ||
        !has_all(ebx, bit_AVX512F | bit_AVX512BW | (uint32_t)bit_AVX512VL | bit_AVX512DQ))
        return isas;
    isas |= 1U << RSD_ISA_AVX512;
#endif
#ifdef HAVE_VBMI
    if (has_all(ecx, bit_AVX512VBMI))
        isas |= 1U << RSD_ISA_VBMI;
#endif
    return isas;
}
#endif

unsigned rsd_detect_isas(void)
{
    unsigned isas = 1U << RSD_ISA_PORTABLE;
#ifdef HAVE_AVX2
    isas |= detect_x86();
#endif
#ifdef HAVE_NEON
    isas |= 1U << RSD_ISA_NEON; /* every AArch64 CPU has it */
#endif
    return isas;
}

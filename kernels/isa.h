/* The instruction sets that kernels exist for. */
#ifndef RSD_KERNELS_ISA_H
#define RSD_KERNELS_ISA_H

/* From least to most capable, so that a cap is a comparison. */
enum rsd_isa {
    RSD_ISA_PORTABLE,
    RSD_ISA_NEON,
    RSD_ISA_AVX2,   /* with FMA and F16C */
    RSD_ISA_AVX512, /* F, BW, VL and DQ */
    RSD_ISA_VBMI,   /* AVX-512 with byte permutes; users know both as "avx512" */
    RSD_ISA_COUNT
};

/* The sets in this build, as each(isa, suffix of its descriptor). Each x86 set needs the last. */
/* clang-format off */
#if defined(HAVE_VBMI)
#define RSD_VECTOR_SETS(each)                                                                      \
    each(RSD_ISA_AVX2, avx2) each(RSD_ISA_AVX512, avx512) each(RSD_ISA_VBMI, vbmi)
#elif defined(HAVE_AVX512)
#define RSD_VECTOR_SETS(each) each(RSD_ISA_AVX2, avx2) each(RSD_ISA_AVX512, avx512)
#elif defined(HAVE_AVX2)
#define RSD_VECTOR_SETS(each) each(RSD_ISA_AVX2, avx2)
#elif defined(HAVE_NEON)
#define RSD_VECTOR_SETS(each) each(RSD_ISA_NEON, neon)
#else
#define RSD_VECTOR_SETS(each)
#endif
#define RSD_BUILT_SETS(each) each(RSD_ISA_PORTABLE, portable) RSD_VECTOR_SETS(each)
/* clang-format on */

/* Bit `isa` is set if its kernels were built, and the CPU and the operating system can run them. */
unsigned rsd_detect_isas(void);

/* Which design of core this is: on x86 the vendor, family and model. All 0 elsewhere. */
struct rsd_cpu {
    char vendor[13];
    unsigned family, model;
};
struct rsd_cpu rsd_identify_cpu(void);

#endif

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

/* Bit `isa` is set if its kernels were built, and the CPU and the operating system can run them. */
unsigned rsd_detect_isas(void);

#endif

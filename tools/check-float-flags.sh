#!/bin/sh
# usage: check-float-flags.sh COMPILER_WORD...
#
# Fails if a flag lets GCC or Clang change a floating-point result. The user's flags come last, so
# ours cannot undo them, and the compilers define no macro for most of them.
for flag; do
    case $flag in
    -Ofast | -ffast-math | -ffp-model=fast | -ffp-model=aggressive | -funsafe-math-optimizations | \
        -fassociative-math | -freciprocal-math | -fapprox-func | -fno-signed-zeros | \
        -ffinite-math-only | -fno-honor-nans | -fno-honor-infinit* | -ffp-contract=fast* | \
        -ffp-contract=on | -ffp-model=precise | -fsingle-precision-constant | \
        -fdenormal-fp-math=p* | -mfpmath=*387* | -mfpmath=both | -ffp-eval-method=[de]*)
        echo "$flag would change the results of conversions: build without it" >&2
        exit 1
        ;;
    esac
done

# RESTRIDE_ISA_OPTION
# Leaves with_isa as yes, or as a list of known names.
AC_DEFUN([RESTRIDE_ISA_OPTION], [
AC_ARG_WITH([isa], [AS_HELP_STRING([--with-isa=LIST],
            [build kernels only for these of portable, avx2, avx512 and neon, with commas between
             them (default: all that the compiler can build)])],
            [], [with_isa=yes])
AS_CASE([$with_isa], [yes], [], [no], [with_isa=portable], [
  AS_ECHO(["$with_isa"]) | tr , '\n' >conftest.isas
  while IFS= read -r restride_isa; do
    AS_CASE([$restride_isa], [portable | avx2 | avx512 | neon], [],
            [AC_MSG_ERROR([--with-isa: '$restride_isa' is none of portable, avx2, avx512 and neon])])
  done <conftest.isas])
])

# RESTRIDE_INSTRUCTION_SET(NAME, LABEL, WORDS, BASE, FLAGS, HEADER, STATEMENTS)
# One of WORDS in --with-isa asks for this set. It overwrites the table of the set BASE, so it needs
# that one. The probe links STATEMENTS, which use each extension in FLAGS, as make will: with the
# user's CFLAGS last. On success NAME_CFLAGS holds the flags, and HAVE_NAME is both a macro and an
# Automake conditional.
AC_DEFUN([RESTRIDE_INSTRUCTION_SET], [
AS_CASE([,$with_isa,], [,yes,m4_foreach_w([word], [$3], [ | *,word,*])], [
  AC_CACHE_CHECK([whether $CC builds $2 code], [restride_cv_isa_$1], [
    restride_cv_isa_$1=no
    restride_saved_cflags=$CFLAGS
    CFLAGS="$5 $CFLAGS"
    m4_ifval([$4], [test "$restride_isa_$4" = yes &&]) {
      AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$6>
                                        unsigned char bytes[64];]], [[$7]])],
                     [restride_cv_isa_$1=yes])
    }
    CFLAGS=$restride_saved_cflags])
  AS_IF([test "$restride_cv_isa_$1" = yes], [restride_isa_$1=yes],
        [test "$with_isa" = yes], [restride_isa_$1="no (this compiler cannot build them)"],
        [AC_MSG_ERROR([--with-isa=$with_isa: $CC cannot build $2 code for $host])])
], [restride_isa_$1="no (not in --with-isa)"])
AS_IF([test "$restride_isa_$1" = yes],
      [AC_DEFINE([HAVE_$1], [1], [Define to build the $2 kernels.])
       AC_SUBST([$1_CFLAGS], ["$5"])])
AM_CONDITIONAL([HAVE_$1], [test "$restride_isa_$1" = yes])
RESTRIDE_SUMMARY([$2 kernels], [$restride_isa_$1])
])

AC_DEFUN([RESTRIDE_INSTRUCTION_SETS], [
RESTRIDE_INSTRUCTION_SET([AVX2], [AVX2], [avx2 avx512], [], [-mavx2 -mfma -mf16c], [immintrin.h], [
  _Static_assert(sizeof(void *) == 8, "x86-64 only");
  __m256i v = _mm256_loadu_si256((void *)bytes);
  __m256 x = _mm256_cvtph_ps(_mm256_castsi256_si128(v));
  v = _mm256_castps_si256(_mm256_fmadd_ps(x, x, x));
  _mm256_storeu_si256((void *)bytes, _mm256_shuffle_epi8(v, v));])
RESTRIDE_INSTRUCTION_SET([AVX512], [AVX-512], [avx512], [AVX2],
  [$AVX2_CFLAGS -mavx512f -mavx512bw -mavx512vl -mavx512dq], [immintrin.h], [
  __m512i v = _mm512_maskz_loadu_epi8(bytes[0], bytes);
  v = _mm512_cvtps_epi64(_mm256_maskz_loadu_ps(bytes[1], bytes + 32)) ^ v;
  _mm512_storeu_si512(bytes, _mm512_permutex2var_epi16(v, v, v));])
RESTRIDE_INSTRUCTION_SET([VBMI], [VBMI], [avx512], [AVX512],
  [$AVX512_CFLAGS -mavx512vbmi], [immintrin.h], [
  __m512i v = _mm512_loadu_si512(bytes);
  _mm512_storeu_si512(bytes, _mm512_permutexvar_epi8(v, v));])
RESTRIDE_INSTRUCTION_SET([NEON], [NEON], [neon], [], [], [arm_neon.h], [
  _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "little-endian only");
  uint8x16_t v = vld1q_u8(bytes);
  vst1q_u8(bytes, vqtbl1q_u8(v, v));])
])

# RESTRIDE_INSTRUCTION_SET(NAME, LABEL, FLAGS, HEADER, STATEMENTS)
# Links real intrinsics with FLAGS, and then the user's CFLAGS, as make will. On success NAME_CFLAGS
# holds the flags, and HAVE_NAME is both a macro and an Automake conditional. STATEMENTS must use each
# extension that FLAGS names, since CFLAGS may switch any of them off.
AC_DEFUN([RESTRIDE_INSTRUCTION_SET], [
AC_CACHE_CHECK([whether $CC builds $2 code], [restride_cv_isa_$1], [
  restride_saved_cflags=$CFLAGS
  CFLAGS="$3 $CFLAGS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$4>
                                    unsigned char bytes[64];]], [[$5]])],
                 [restride_cv_isa_$1=yes], [restride_cv_isa_$1=no])
  CFLAGS=$restride_saved_cflags])
AS_IF([test "$restride_cv_isa_$1" = yes],
      [AC_DEFINE([HAVE_$1], [1], [Define to build the $2 kernels.])
       AC_SUBST([$1_CFLAGS], ["$3"])
       RESTRIDE_SUMMARY([$2 kernels], [yes])],
      [RESTRIDE_SUMMARY([$2 kernels], [no (this compiler cannot build them)])])
AM_CONDITIONAL([HAVE_$1], [test "$restride_cv_isa_$1" = yes])
])

AC_DEFUN([RESTRIDE_INSTRUCTION_SETS], [
RESTRIDE_INSTRUCTION_SET([AVX2], [AVX2], [-mavx2 -mfma -mf16c], [immintrin.h], [
  _Static_assert(sizeof(void *) == 8, "x86-64 only");
  __m256i v = _mm256_loadu_si256((void *)bytes);
  __m256 x = _mm256_cvtph_ps(_mm256_castsi256_si128(v));
  v = _mm256_castps_si256(_mm256_fmadd_ps(x, x, x));
  _mm256_storeu_si256((void *)bytes, _mm256_shuffle_epi8(v, v));])
dnl Each x86 level overwrites the table of the one below, so it needs that one.
AS_IF([test "$restride_cv_isa_AVX2" = no], [restride_cv_isa_AVX512=no])
RESTRIDE_INSTRUCTION_SET([AVX512], [AVX-512],
  [$AVX2_CFLAGS -mavx512f -mavx512bw -mavx512vl -mavx512dq], [immintrin.h], [
  __m512i v = _mm512_maskz_loadu_epi8(bytes[0], bytes);
  v = _mm512_cvtps_epi64(_mm256_maskz_loadu_ps(bytes[1], bytes + 32)) ^ v;
  _mm512_storeu_si512(bytes, _mm512_permutex2var_epi16(v, v, v));])
AS_IF([test "$restride_cv_isa_AVX512" = no], [restride_cv_isa_VBMI=no])
RESTRIDE_INSTRUCTION_SET([VBMI], [VBMI], [$AVX512_CFLAGS -mavx512vbmi], [immintrin.h], [
  __m512i v = _mm512_loadu_si512(bytes);
  _mm512_storeu_si512(bytes, _mm512_permutexvar_epi8(v, v));])
RESTRIDE_INSTRUCTION_SET([NEON], [NEON], [], [arm_neon.h], [
  _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "little-endian only");
  uint8x16_t v = vld1q_u8(bytes);
  vst1q_u8(bytes, vqtbl1q_u8(v, v));])
])

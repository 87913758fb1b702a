/* The plain copies that set the speed limit. */
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "bench/job.h"

enum { LINE = 64, PAGE = 4096 };

#if defined(__x86_64__) || defined(__aarch64__)
/* Streams the destination's whole cache lines, and leaves both ends to memcpy(). */
__attribute__((always_inline)) static inline void *stream(char *dst, const char *src, size_t size,
                                                          void (*stream_line)(void *, const void *))
{
    size_t done = -(uintptr_t)dst % LINE;

    if (done > size)
        done = size;
    memcpy(dst, src, done);
    for (; size - done >= LINE; done += LINE)
        stream_line(dst + done, src + done);
    memcpy(dst + done, src + done, size - done);
#ifdef __x86_64__
    _mm_sfence();
#endif
    return dst;
}
#endif

#if defined(__x86_64__)
static inline void stream_line_sse2(void *dst, const void *src)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        _mm_stream_si128((__m128i *)dst + i, _mm_loadu_si128((const __m128i_u *)src + i));
}

__attribute__((target("avx"))) static inline void stream_line_avx(void *dst, const void *src)
{
    _mm256_stream_si256(dst, _mm256_loadu_si256(src));
    _mm256_stream_si256((__m256i *)dst + 1, _mm256_loadu_si256((const __m256i_u *)src + 1));
}

__attribute__((target("avx512f"))) static inline void stream_line_avx512(void *dst, const void *src)
{
    _mm512_stream_si512(dst, _mm512_loadu_si512(src));
}

static void *stream_sse2(void *dst, const void *src, size_t size)
{
    return stream(dst, src, size, stream_line_sse2);
}

__attribute__((target("avx"))) static void *stream_avx(void *dst, const void *src, size_t size)
{
    return stream(dst, src, size, stream_line_avx);
}

__attribute__((target("avx512f"))) static void *stream_avx512(void *dst, const void *src,
                                                              size_t size)
{
    return stream(dst, src, size, stream_line_avx512);
}

plain_copy_fn *streaming_copy(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return stream_avx512;
    return __builtin_cpu_supports("avx") ? stream_avx : stream_sse2;
}
#elif defined(__aarch64__)
/* No intrinsic gives a non-temporal store. */
static inline void stream_line_neon(void *dst, const void *src)
{
    __asm__ volatile("ldp q0, q1, [%1]\n\t"
                     "ldp q2, q3, [%1, #32]\n\t"
                     "stnp q0, q1, [%0]\n\t"
                     "stnp q2, q3, [%0, #32]"
                     :
                     : "r"(dst), "r"(src)
                     : "v0", "v1", "v2", "v3", "memory");
}

static void *stream_neon(void *dst, const void *src, size_t size)
{
    return stream(dst, src, size, stream_line_neon);
}

plain_copy_fn *streaming_copy(void)
{
    return stream_neon;
}
#else
plain_copy_fn *streaming_copy(void)
{
    return NULL;
}
#endif

void plain_copy_run(void *plain_copy)
{
    const struct plain_copy *const job = plain_copy;

    if (job->threads == 1) {
        job->copy(job->dst, job->src, job->size);
        return;
    }

    const size_t share = (job->size / (size_t)job->threads + PAGE) / PAGE * PAGE;
#ifdef _OPENMP
#pragma omp parallel for num_threads(job->threads) schedule(static)
#endif
    for (size_t start = 0; start < job->size; start += share)
        job->copy(job->dst + start, job->src + start,
                  job->size - start < share ? job->size - start : share);
}

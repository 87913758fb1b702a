/* What every instruction set's vec.h starts from: a 16-byte lane, in the compiler's own vectors. */
#ifndef RSD_KERNELS_BODY_LANE_H
#define RSD_KERNELS_BODY_LANE_H

#include <string.h>

#include "kernels/kernels.h"

/* The bodies take sizes as arguments, and count on these to turn them into straight-line code. */
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE                                                                                     \
    static inline __attribute__((unused)) /* inlined, each call would keep its own frame */
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_INSTRUMENTED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(undefined_behavior_sanitizer)
#define IS_INSTRUMENTED
#endif
#endif

#ifdef IS_INSTRUMENTED
#define UNROLLED /* it would take minutes to compile */
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

#ifdef __clang__
#define NOT_UNROLLED _Pragma("nounroll")
#define PARTLY_UNROLLED _Pragma("unroll 4")
#else
#define NOT_UNROLLED _Pragma("GCC unroll 1")
#define PARTLY_UNROLLED _Pragma("GCC unroll 4")
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A pointer that a loop may take past its last cell, which plain arithmetic is not allowed to. */
INLINE char *moved(const char *pointer, int64_t bytes)
{
    return (char *)((uintptr_t)pointer + (uintptr_t)bytes);
}

typedef uint8_t lane __attribute__((vector_size(RSD_LANE)));
typedef uint16_t lane_u16 __attribute__((vector_size(RSD_LANE)));
typedef uint32_t lane_u32 __attribute__((vector_size(RSD_LANE)));
typedef uint64_t lane_u64 __attribute__((vector_size(RSD_LANE)));

#define RETURN_WITH_PIECE(lane_type, piece_type)                                                   \
    do {                                                                                           \
        lane_type pieces = (lane_type)into;                                                        \
        piece_type piece;                                                                          \
        memcpy(&piece, from, sizeof piece);                                                        \
        pieces[index] = piece;                                                                     \
        return (lane)pieces;                                                                       \
    } while (0)

/* Returns `into` with its piece number `index` loaded. A piece has 1, 2, 4, 8 or 16 bytes. */
INLINE lane lane_load_piece(lane into, int index, const char *from, int size)
{
    if (size == 1)
        RETURN_WITH_PIECE(lane, uint8_t);
    if (size == 2)
        RETURN_WITH_PIECE(lane_u16, uint16_t);
    if (size == 4)
        RETURN_WITH_PIECE(lane_u32, uint32_t);
    if (size == 8)
        RETURN_WITH_PIECE(lane_u64, uint64_t);
    memcpy(&into, from, sizeof into);
    return into;
}

/* A piece has 2, 4, 8 or 16 bytes. */
INLINE void lane_store_piece(char *to, lane from, int index, int size)
{
    if (size == 2)
        memcpy(to, &(uint16_t){((lane_u16)from)[index]}, 2);
    else if (size == 4)
        memcpy(to, &(uint32_t){((lane_u32)from)[index]}, 4);
    else if (size == 8)
        memcpy(to, &(uint64_t){((lane_u64)from)[index]}, 8);
    else
        memcpy(to, &from, sizeof from);
}

/* A lane that starts with the piece at `from`. */
INLINE lane lane_load(const char *from, int size)
{
    return lane_load_piece((lane){0}, 0, from, size);
}

#endif

/* The compiler's generic vectors, which it maps to the baseline's instructions or to scalars. */
#include "kernels/body/lane.h"

typedef lane vec;
enum { VEC_REGISTERS = 16, VEC_ACCESS_COST = 2, VEC_ZIP_COST = 2 };

#include "kernels/body/one_lane.h"

#ifdef __clang__
#define PICK(type, a, b, ...) ((vec)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))
#else
#define PICK(type, a, b, ...) ((vec)__builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__}))
#endif

INLINE vec vec_zip_low(vec a, vec b, int cell)
{
    return cell == 1   ? PICK(lane, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
           : cell == 2 ? PICK(lane_u16, a, b, 0, 8, 1, 9, 2, 10, 3, 11)
           : cell == 4 ? PICK(lane_u32, a, b, 0, 4, 1, 5)
                       : PICK(lane_u64, a, b, 0, 2);
}

INLINE vec vec_zip_high(vec a, vec b, int cell)
{
    return cell == 1
               ? PICK(lane, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
           : cell == 2 ? PICK(lane_u16, a, b, 4, 12, 5, 13, 6, 14, 7, 15)
           : cell == 4 ? PICK(lane_u32, a, b, 2, 6, 3, 7)
                       : PICK(lane_u64, a, b, 1, 3);
}

/* Looks through an array for large values. The bits of a float rise with its magnitude, so these
 * are a range of unsigned integers. Of an f64, only the high word is read. */
#include <math.h>

#include "python/core/core.h"

typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef uint64_t u64x2 __attribute__((vector_size(16)));

/* An outlier has `(word & mask) - first <= span`, and `first` is not 0. */
struct search {
    uint32_t mask, first, span;
    uint64_t masks; /* for eight bytes of elements */
    size_t size;
    bool is_swapped;
};

/* For at least one vector of bytes. The last overlaps the one before it. */
#define DEFINE_SEARCH(name, vector, word)                                                          \
    static bool name(const char *data, size_t bytes, const struct search *search)                  \
    {                                                                                              \
        const vector masks = (vector)(u64x2){search->masks, search->masks};                        \
        const word first = (word)search->first, span = (word)search->span;                         \
        vector words;                                                                              \
                                                                                                   \
        memcpy(&words, data + bytes - sizeof words, sizeof words);                                 \
        vector fits = (vector)((words & masks) - first > span);                                    \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < bytes / sizeof words; i++)                  \
        {                                                                                          \
            memcpy(&words, data + i * sizeof words, sizeof words);                                 \
            fits &= (vector)((words & masks) - first > span);                                      \
        }                                                                                          \
        return ~(((u64x2)fits)[0] & ((u64x2)fits)[1]);                                             \
    }

DEFINE_SEARCH(search_16, u16x8, uint16_t)
DEFINE_SEARCH(search_32, u32x4, uint32_t)

static uint32_t word_at(const char *element, size_t size, bool is_swapped)
{
    uint16_t u16;
    uint32_t u32;

    if (size == 2) {
        memcpy(&u16, element, sizeof u16);
        return is_swapped ? __builtin_bswap16(u16) : u16;
    }

    const bool high_word_is_last = size == 8 && is_swapped == (NPY_BYTE_ORDER == NPY_BIG_ENDIAN);
    memcpy(&u32, element + (high_word_is_last ? sizeof u32 : 0), sizeof u32);
    return is_swapped ? __builtin_bswap32(u32) : u32;
}

static bool search_run(const char *data, npy_intp count, npy_intp stride,
                       const struct search *search)
{
    const size_t size = search->size, bytes = (size_t)count * size;
    bool found = false;

    if (stride == (npy_intp)size && bytes >= sizeof(u64x2) && !search->is_swapped)
        return (size == 2 ? search_16 : search_32)(data, bytes, search);
    for (npy_intp i = 0; i < count; i++) {
        const uint32_t word = word_at(data + i * stride, size, search->is_swapped);
        found |= (word & search->mask) - search->first <= search->span;
    }
    return found;
}

/* The nearest value of the type. Every smaller one is below `value` too. */
static uint32_t word_of(double value, restride_type type, size_t size)
{
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits = {.u64 = 0};
    restride_tensor dst, src;

    if (restride_wrap(&dst, &bits, size, 0, NULL) ||
        restride_wrap(&src, &value, sizeof value, 0, NULL) ||
        restride_convert(&dst, type, &src, RESTRIDE_F64, NULL, NULL))
        return 1;
    return size == 2 ? bits.u16 : size == 4 ? bits.u32 : (uint32_t)(bits.u64 >> 32);
}

static struct search search_for(struct rsd_py_outliers outliers, PyArrayObject *array,
                                restride_type type)
{
    const size_t size = (size_t)PyArray_ITEMSIZE(array);
    const bool is_float = type == RESTRIDE_F16 || type == RESTRIDE_BF16 || type == RESTRIDE_F32 ||
                          type == RESTRIDE_F64;
    /* With its sign bit, a negative value is above all others. */
    const uint32_t all = size == 2 ? UINT16_MAX : UINT32_MAX;
    const uint32_t mask = is_float && !outliers.negatives ? all >> 1 : all;
    const uint32_t first = word_of(outliers.from, type, size);
    const uint32_t last =
        is_float && !outliers.nonfinites ? word_of(INFINITY, type, size) - 1 : mask;
    const uint64_t spread = size == 2 ? 0x0001000100010001 : size == 4 ? 0x100000001 : 0x100000000;

    return (struct search){mask,          first, last - first,
                           mask * spread, size,  PyArray_ISBYTESWAPPED(array)};
}

int rsd_py_has_outlier(PyArrayObject *array, restride_type type, struct rsd_py_outliers outliers)
{
    if (PyArray_SIZE(array) == 0)
        return 0;
    if (PyArray_ITEMSIZE(array) == 1 || type == RESTRIDE_I64 || type == RESTRIDE_U64)
        return 1;

    const struct search search = search_for(outliers, array, type);
    NpyIter *const runs = NpyIter_New(array, NPY_ITER_READONLY | NPY_ITER_EXTERNAL_LOOP,
                                      NPY_KEEPORDER, NPY_NO_CASTING, NULL);
    if (!runs)
        return -1;

    NpyIter_IterNextFunc *const next = NpyIter_GetIterNext(runs, NULL);
    char *const *const data = NpyIter_GetDataPtrArray(runs);
    const npy_intp count = *NpyIter_GetInnerLoopSizePtr(runs);
    const npy_intp stride = *NpyIter_GetInnerStrideArray(runs);
    PyThreadState *const thread =
        PyArray_NBYTES(array) < RSD_RELEASE_FROM ? NULL : PyEval_SaveThread();
    bool found = false;

    for (bool has_more = next; has_more; has_more = !found && next(runs))
        found = search_run(*data, count, stride, &search);
    if (thread)
        PyEval_RestoreThread(thread);
    return NpyIter_Deallocate(runs) && next ? found : -1;
}

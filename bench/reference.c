#include "bench/reference.h"

#include <string.h>

static inline void copy_elements(char *dst, int64_t dst_step, const char *src, int64_t src_step,
                                 int64_t count, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(dst + i * dst_step * (int64_t)size, src + i * src_step * (int64_t)size, size);
}

/* A constant size turns memcpy() into one move. */
static void copy_row(char *dst, int64_t dst_step, const char *src, int64_t src_step, int64_t count,
                     size_t size)
{
    if (size == 1)
        copy_elements(dst, dst_step, src, src_step, count, 1);
    else if (size == 2)
        copy_elements(dst, dst_step, src, src_step, count, 2);
    else if (size == 4)
        copy_elements(dst, dst_step, src, src_step, count, 4);
    else if (size == 8)
        copy_elements(dst, dst_step, src, src_step, count, 8);
    else
        copy_elements(dst, dst_step, src, src_step, count, size);
}

void reference_copy(const restride_tensor *dst, const restride_tensor *src)
{
    const int last = src->rank - 1;
    const int64_t size = (int64_t)src->elem_size;
    const int64_t count = last < 0 ? 1 : src->sizes[last];
    const int64_t dst_step = last < 0 ? 0 : dst->strides[last];
    const int64_t src_step = last < 0 ? 0 : src->strides[last];
    int64_t index[RESTRIDE_MAX_RANK] = {0}, to = dst->offset, from = src->offset;

    for (;;) {
        int k = last - 1;

        copy_row((char *)dst->data + to * size, dst_step, (const char *)src->data + from * size,
                 src_step, count, src->elem_size);
        for (; k >= 0 && index[k] == src->sizes[k] - 1; k--) {
            to -= index[k] * dst->strides[k];
            from -= index[k] * src->strides[k];
            index[k] = 0;
        }
        if (k < 0)
            return;
        index[k]++;
        to += dst->strides[k];
        from += src->strides[k];
    }
}

/* Preloaded into restride-bench: a copy of dense tensors that leaves out the last byte. */
#include <string.h>

#include <restride/restride.h>

restride_status restride_copy(const restride_tensor *dst, const restride_tensor *src,
                              const restride_options *options)
{
    (void)options;
    memcpy(dst->data, src->data, (size_t)(src->sizes[0] * src->strides[0]) * src->elem_size - 1);
    return RESTRIDE_OK;
}

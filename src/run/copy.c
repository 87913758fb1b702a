#include <string.h>

#include "src/base/error.h"
#include "src/layout/tensor.h"

static char *element(const restride_tensor *tensor, int64_t flat)
{
    int64_t offset = tensor->offset;
    for (int k = tensor->rank - 1; k >= 0; k--) {
        offset += flat % tensor->sizes[k] * tensor->strides[k];
        flat /= tensor->sizes[k];
    }
    return (char *)tensor->data + offset * (int64_t)tensor->elem_size;
}

restride_status restride_copy(const restride_tensor *dst, const restride_tensor *src,
                              const restride_options *options)
{
    struct rsd_span to, from;

    (void)options;
    RSD_TRY(rsd_check_layout(&to, dst, "the destination"));
    RSD_TRY(rsd_check_layout(&from, src, "the source"));
    for (int64_t flat = 0; flat < from.count; flat++)
        memmove(element(dst, flat), element(src, flat), src->elem_size);
    return RESTRIDE_OK;
}

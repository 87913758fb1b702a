#include "src/convert/types.h"

#include "kernels/convert/types.h"
#include "src/base/error.h"
#include "src/layout/tensor.h"

restride_status rsd_check_type(restride_type type, const char *type_name,
                               const restride_tensor *tensor, const char *name)
{
    if ((unsigned)type >= RSD_TYPE_COUNT)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s is %d, which is not a restride_type", type_name,
                        (int)type);
    if (tensor && rsd_is_packed(tensor) != (rsd_types[type].bits == 4))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s is %s, so its element size %s RESTRIDE_HALF_BYTE",
                        name, rsd_types[type].name,
                        rsd_is_packed(tensor) ? "cannot be" : "must be");
    return RESTRIDE_OK;
}

static const restride_tensor *first_of(const struct rsd_operands *operands)
{
    return operands->count > 0 ? operands->tensors : NULL;
}

restride_status rsd_check_types(const struct rsd_problem *problem, restride_type dst_type,
                                restride_type src_type)
{
    RSD_TRY(rsd_check_type(dst_type, "dst_type", first_of(&problem->sides[RSD_DST]),
                           "the destination"));
    RSD_TRY(rsd_check_type(src_type, "src_type", first_of(&problem->sides[RSD_SRC]), "the source"));
    if (dst_type == RESTRIDE_F8_E8M0)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "e8m0 can be read, but not written");
    return RESTRIDE_OK;
}

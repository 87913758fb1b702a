#include "src/convert/types.h"

#include "kernels/convert/types.h"
#include "src/base/error.h"
#include "src/layout/tensor.h"
#include "src/problem/check.h"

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

restride_status rsd_check_types(const restride_tensor *dst, restride_type dst_type,
                                const restride_tensor *src, restride_type src_type)
{
    RSD_TRY(rsd_check_type(dst_type, "dst_type", dst, "the destination"));
    RSD_TRY(rsd_check_type(src_type, "src_type", src, "the source"));
    if (dst_type == RESTRIDE_F8_E8M0)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "e8m0 can be read, but not written");
    return RESTRIDE_OK;
}

/* A name takes longer than a check, so only a side that fails gets one, and is checked again. */
static restride_status check_side(const struct rsd_problem *problem, enum rsd_side side,
                                  restride_type type, const char *type_name)
{
    const struct rsd_operands *const operands = &problem->sides[side];
    const restride_tensor *const first = operands->count > 0 ? operands->tensors : NULL;

    if (rsd_check_type(type, type_name, first, "") == RESTRIDE_OK)
        return RESTRIDE_OK;
    return rsd_check_type(type, type_name, first, rsd_name_operand(problem, side, 0).text);
}

restride_status rsd_check_problem_types(const struct rsd_problem *problem,
                                        const restride_conversion *asked)
{
    RSD_TRY(check_side(problem, RSD_DST, asked->dst_type, "dst_type"));
    RSD_TRY(check_side(problem, RSD_SRC, asked->src_type, "src_type"));
    return rsd_check_types(NULL, asked->dst_type, NULL, asked->src_type);
}

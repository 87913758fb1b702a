#include "src/convert/types.h"

#include <inttypes.h>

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
    return rsd_check_type(src_type, "src_type", src, "the source");
}

restride_status rsd_check_elements(const restride_tensor *tensor, restride_type type,
                                   const char *name)
{
    RSD_TRY(rsd_check_type(type, "", tensor, name));
    if (!rsd_is_packed(tensor) && tensor->elem_size != (size_t)rsd_size_of(type))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has element size %zu, but %s has size %d", name,
                        tensor->elem_size, rsd_types[type].name, rsd_size_of(type));
    return RESTRIDE_OK;
}

static restride_status check_field(restride_bit_field field, restride_type type, const char *name)
{
    const struct rsd_type *const holder = &rsd_types[type];

    if (field.bits == 0)
        return RESTRIDE_OK;
    if ((holder->kind != RSD_UNSIGNED && holder->kind != RSD_SIGNED) || holder->bits < 8 ||
        holder->bits > 32)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "%s needs an integer type of 8, 16 or 32 bits, and not %s", name,
                        holder->name);
    if (field.bits < 0 || field.bits > holder->bits)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has %d bits, but %s holds 1 to %d", name,
                        field.bits, holder->name, holder->bits);
    if ((unsigned)field.order > RESTRIDE_BIG_BIT_ORDER)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has order %d, which is not a restride_bit_order",
                        name, (int)field.order);
    return RESTRIDE_OK;
}

static restride_status check_table(const restride_conversion *asked)
{
    const struct rsd_type *const index = &rsd_types[asked->src_type];
    const int bits = asked->src_field.bits ? asked->src_field.bits : index->bits;

    RSD_TRY(rsd_check_type(asked->table_type, "table_type", NULL, NULL));
    if (rsd_types[asked->table_type].bits < 8)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "the table is %s; it must have at least 8 bits",
                        rsd_types[asked->table_type].name);
    if (index->kind != RSD_UNSIGNED || index->bits > 8)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "a table needs a source of u8 or u4, and not %s",
                        index->name);
    if (asked->table_length != 1 << bits)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the table has %" PRId64 " entries, but elements of %d bits need %d",
                        asked->table_length, bits, 1 << bits);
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
    RSD_TRY(check_field(asked->dst_field, asked->dst_type, "dst_field"));
    RSD_TRY(check_field(asked->src_field, asked->src_type, "src_field"));
    if (asked->dst_field.bits && asked->src_field.bits)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "only one side can have bit fields");
    return rsd_has_table(asked) ? check_table(asked) : RESTRIDE_OK;
}

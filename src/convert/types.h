/* Checks the types that a caller names. */
#ifndef RSD_CONVERT_TYPES_H
#define RSD_CONVERT_TYPES_H

#include "src/problem/problem.h"

/* Also that a tensor is packed just if its type has 4 bits. `tensor` may be NULL. */
restride_status rsd_check_type(restride_type type, const char *type_name,
                               const restride_tensor *tensor, const char *name);

/* The type is valid, and the tensor's layout. Checks that it has elements of that type. */
restride_status rsd_check_elements(const restride_tensor *tensor, restride_type type,
                                   const char *name);

static inline bool rsd_has_table(const restride_conversion *asked)
{
    return asked->table && asked->kind != RESTRIDE_QUANTIZE;
}

/* Those of a conversion's two sides. */
restride_status rsd_check_types(const restride_tensor *dst, restride_type dst_type,
                                const restride_tensor *src, restride_type src_type);

/* The same, against the first tensor of each side. Also the bit fields and the table. */
restride_status rsd_check_problem_types(const struct rsd_problem *problem,
                                        const restride_conversion *asked);

#endif

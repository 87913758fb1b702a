/* The command's arguments, as an op and its source. */
#ifndef RSD_CLI_ARGUMENTS_H
#define RSD_CLI_ARGUMENTS_H

#include "src/types/type.h"

/* `op` points into the rest. */
struct rsd_request {
    restride_op op;
    restride_memref_type src, shape;
    int group_lengths[RESTRIDE_MAX_RANK];
    int group_indices[RESTRIDE_MAX_RANK];
    int index_count;
    int64_t sizes[RESTRIDE_MAX_RANK];
};

enum rsd_argument {
    RSD_ARGUMENT_TYPE,
    RSD_ARGUMENT_GROUPS,
    RSD_ARGUMENT_SIZES,
    RSD_ARGUMENT_SHAPE
};

/* Adds an argument to a request that began as zeros. On a fault, it prints the message and the
 * text with a mark under the place. */
bool rsd_read_argument(struct rsd_request *request, enum rsd_argument argument, const char *text);

#endif

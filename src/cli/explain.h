#ifndef RSD_CLI_EXPLAIN_H
#define RSD_CLI_EXPLAIN_H

#include <restride/memref_type.h>

/* Prints "view" or "copy" with the buffer's type, and then the reasons. On failure, nothing. */
restride_status rsd_explain(const restride_op *op, const restride_memref_type *src);

#endif

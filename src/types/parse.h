/* The grammar of types. */
#ifndef RSD_TYPES_PARSE_H
#define RSD_TYPES_PARSE_H

#include "src/types/scanner.h"
#include "src/types/type.h"

/* A memref or a tensor. */
restride_status rsd_parse_type(restride_memref_type *type, struct rsd_scanner *scanner);

/* An element type of a memref, and a memory space, each spelled as MLIR prints it. */
restride_status rsd_parse_element(restride_memref_type *type, struct rsd_scanner *scanner);
restride_status rsd_parse_memory_space(restride_memref_type *type, struct rsd_scanner *scanner);

/* What follows the word `affine_map`, as the layout of a type whose sizes have been read. */
restride_status rsd_parse_affine_map(restride_memref_type *type, struct rsd_scanner *scanner);

/* Makes the strides and the offset `?`, as bufferization does for a function argument. */
void rsd_assume_any_layout(restride_memref_type *type);

/* Fails, at `start`, if `what` is too long for a type to keep. */
restride_status rsd_check_length(const struct rsd_text *text, struct rsd_scanner *scanner,
                                 const char *start, const char *what);

/* Adds one to `*count`, unless that would make more than RESTRIDE_MAX_RANK of `what`. */
restride_status rsd_count_one_more(int *count, struct rsd_scanner *scanner, const char *what);

#endif

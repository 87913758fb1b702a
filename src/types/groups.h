/* The groups of collapse_shape and expand_shape: their verifier, and their strides. */
#ifndef RSD_TYPES_GROUPS_H
#define RSD_TYPES_GROUPS_H

#include "src/layout/strides.h"
#include "src/types/type.h"

struct rsd_dims {
    int rank;
    const int64_t *sizes;
};

/* Checks the groups between the side of higher rank and the other. If `narrow` has no sizes, they
 * are not compared. Fills `group_sizes` with those that the groups give. */
restride_status rsd_check_groups(int64_t *group_sizes, const restride_op *op, struct rsd_dims wide,
                                 struct rsd_dims narrow);

/* From worst to best. */
enum rsd_merging {
    RSD_MERGE_FAILS,     /* the verifier refuses it */
    RSD_MERGE_UNCHECKED, /* it passes only the non-strict test */
    RSD_MERGE_GUARANTEED
};

struct rsd_merge_test {
    enum rsd_merging verdict;
    /* Unless guaranteed: a seam with that verdict, and the stride that its inner side stands for.
     */
    struct rsd_seam seam;
    int64_t inner_stride;
};

/* For groups that were checked: give a started result its layout. A collapse runs both tests. */
restride_status rsd_collapse_layout(restride_memref_type *result, struct rsd_merge_test *test,
                                    const restride_op *op, const restride_memref_type *src);
restride_status rsd_expand_layout(restride_memref_type *result, const restride_op *op,
                                  const restride_memref_type *src);

/* "dimensions 0 and 1 do not merge: stride 8 is not 2 * 1" */
struct rsd_brief rsd_merge_test_text(const struct rsd_merge_test *test,
                                     const restride_memref_type *src);

#endif

/* From what a caller asks for to a result's sizes. Each function sets the rank and sizes of
 * `result` alone, and may leave them half written. `src` has passed rsd_check_layout(). */
#ifndef RSD_LAYOUT_SHAPE_H
#define RSD_LAYOUT_SHAPE_H

#include <restride/restride.h>

/* Takes `sizes` as they are. */
restride_status rsd_shape_given(restride_tensor *result, int rank, const int64_t *sizes);

/* After each of these, `result` has as many elements as `src`. */
restride_status rsd_shape_reshaped(restride_tensor *result, const restride_tensor *src, int rank,
                                   const int64_t *sizes);
restride_status rsd_shape_collapsed(restride_tensor *result, const restride_tensor *src, int rank,
                                    const int *group_lengths);
restride_status rsd_shape_expanded(restride_tensor *result, const restride_tensor *src,
                                   const int *group_lengths, int rank, const int64_t *sizes);

#endif

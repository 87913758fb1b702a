/* A short cut for copies that take less time than checking and planning them would. */
#ifndef RSD_RUN_SMALL_H
#define RSD_RUN_SMALL_H

#include <stdbool.h>

#include <restride/restride.h>

/* Does the copy if it is small, plainly valid, ascending, and between buffers that lie apart.
 * Otherwise it does nothing and returns false: errors and hard cases are all left to the long way.
 */
bool rsd_try_small_copy(const restride_tensor *dst, const restride_tensor *src);

#endif

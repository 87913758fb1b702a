/* An OpenMP runtime ends the process if it cannot start a thread, so we try first. */
#ifndef RSD_RUN_HEADROOM_H
#define RSD_RUN_HEADROOM_H

#include <stdbool.h>

/* Whether the system has room for `count` more threads with the stacks of OpenMP's workers. It
 * starts that many, and returns when their room is free again. */
bool rsd_can_start_threads(int count);

#endif

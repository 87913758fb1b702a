/* After fork(), libgomp waits for ever on workers that only the parent has. */
#ifndef RSD_RUN_FORKS_H
#define RSD_RUN_FORKS_H

#include <stdbool.h>

/* Whether this process is the child of one that may have had OpenMP workers. */
bool rsd_may_have_lost_workers(void);

#endif

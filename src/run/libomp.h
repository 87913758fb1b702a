/* LLVM's OpenMP runtime, which a process may have beside the one that we were linked to. */
#ifndef RSD_RUN_LIBOMP_H
#define RSD_RUN_LIBOMP_H

#include <stdbool.h>

/* Whether the caller belongs to one of its teams. */
bool rsd_in_libomp_team(void);

#endif

/* Copies within one buffer that need far less memory than a temporary. */
#ifndef RSD_IN_PLACE_IN_PLACE_H
#define RSD_IN_PLACE_IN_PLACE_H

#include "src/run/execute.h"

/* How it went. With no `method`, none suits the transfer, and nothing was done. */
struct rsd_in_place {
    const char *method;
    int threads;
};

/* The errand's addresses are checked, and its sides may share memory. */
restride_status rsd_try_in_place(struct rsd_in_place *done, const struct rsd_errand *errand);

#endif

#ifndef RSD_ASSEMBLE_CHECK_H
#define RSD_ASSEMBLE_CHECK_H

#include "src/assemble/request.h"

/* Checks everything but the `data` pointers, and sets `has_fill_index`. */
restride_status rsd_check_request(struct rsd_request *request);

restride_status rsd_check_addresses(const struct rsd_request *request);

#endif

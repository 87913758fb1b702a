#ifndef RSD_ASSEMBLE_KEPT_H
#define RSD_ASSEMBLE_KEPT_H

#include "src/assemble/request.h"

/* The request has passed rsd_check_request(), and has one tensor on each side. */
restride_status rsd_plan_request(restride_plan **out, const struct rsd_request *request);

#endif

/* Each thread keeps the programs of its recent requests, so that a layout is planned once. */
#ifndef RSD_ASSEMBLE_RECENT_H
#define RSD_ASSEMBLE_RECENT_H

#include "src/assemble/program.h"

/* The program lasts until the thread's next call of this. With `*is_kept` false, it is instead the
 * caller's to destroy. */
restride_status rsd_find_program(struct rsd_program **out, bool *is_kept,
                                 const struct rsd_request *request);

#endif

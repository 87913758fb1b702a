/* Carries out a request on real addresses: their checks, overlap, threads and the verbose report.
 */
#ifndef RSD_ASSEMBLE_ASSEMBLE_H
#define RSD_ASSEMBLE_ASSEMBLE_H

#include "src/assemble/program.h"

/* The request has passed rsd_check_request(). With no program, it finds one. */
restride_status rsd_assemble(const struct rsd_request *request, const struct rsd_program *program);

/* On the calling thread, without the heap. */
restride_status rsd_assemble_part(const struct rsd_request *request,
                                  const struct rsd_program *program, int part, int parts);

#endif

/* Which of a request's tensors share memory. It is valid, and so are its addresses. */
#ifndef RSD_ASSEMBLE_SHARING_H
#define RSD_ASSEMBLE_SHARING_H

#include "src/assemble/request.h"

/* Whether a destination may overlap itself, or another. */
bool rsd_stores_may_collide(const struct rsd_request *request);

/* Whether a destination may overlap a source, the indices or the value. A source that `at_home`
 * marks does not count; it may be NULL. */
bool rsd_reads_what_it_writes(const struct rsd_request *request, const bool *at_home);

/* Marks the sources of a pad or a concat that already lie in their place in the destination.
 * Returns false if there are none, or too many sources. */
enum { RSD_MOST_AT_HOME = 64 };
bool rsd_find_homes(bool *at_home, const struct rsd_request *request);

void rsd_spell_indices(restride_tensor *out, const struct rsd_request *request);

#endif

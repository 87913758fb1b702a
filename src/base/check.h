/* Invariants. A build with --enable-checks aborts where one fails; a user's build has no trace. */
#ifndef RSD_BASE_CHECK_H
#define RSD_BASE_CHECK_H

#ifdef RESTRIDE_CHECKS
#include <assert.h>
#define RSD_CHECK(invariant) assert(invariant)
#else
#define RSD_CHECK(invariant) ((void)sizeof(!(invariant)))
#endif

#endif

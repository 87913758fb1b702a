/* What passes between restride-bench and the module of another library. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include <restride/mlir.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "bench/job.h"

/* A module has this one if it may be unable to run. It returns why, or NULL. */
const char *peer_start(const char *peer);
/* Calls job_enter() for each way in which the peer may be the fastest, or for none. */
void peer_enter(const struct job *job);

typedef void memref_copy_fn(int64_t elem_size, const restride_unranked_memref *src,
                            const restride_unranked_memref *dst);
RESTRIDE_API extern memref_copy_fn *const our_memref_copy;

#ifdef __cplusplus
}

/* Enters a function object. */
template <typename Run> void enter_way(const job &job, Run run, contender way = {})
{
    way.run = [](void *context) { (*static_cast<Run *>(context))(); };
    way.destroy = [](void *context) { delete static_cast<Run *>(context); };
    way.context = new Run(run);
    job_enter(&job, way);
}
#endif

#endif

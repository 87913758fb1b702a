/* Other libraries. Each enters the ways in which it can do a job, planned beforehand, or none. */
#ifndef BENCH_PEERS_PEERS_H
#define BENCH_PEERS_PEERS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "bench/job.h"

/* function(x * scales[c] + biases[c]), where c is the index of dimension 1. */
struct conversion {
    restride_type dst_type, src_type;
    restride_function function;
    const double *scales, *biases; /* or both NULL */
};

/* Dies unless this build has each peer in the list. */
void peers_check(const char *list);

/* These two enter the peers that the command line asks for. */
void peers_enter_copy(struct contest *contest, const struct job *job);
void peers_enter_conversion(struct contest *contest, const struct job *job,
                            const struct conversion *conversion);

void eigen_enter_copy(struct contest *contest, const struct job *job);
void hptt_enter_copy(struct contest *contest, const struct job *job);
void mlir_enter_copy(struct contest *contest, const struct job *job);
void onednn_enter_copy(struct contest *contest, const struct job *job);
void onednn_enter_conversion(struct contest *contest, const struct job *job,
                             const struct conversion *conversion);

#ifdef __cplusplus
}

/* Enters a function object as a peer. */
template <typename Run>
void enter_peer(contest *contest, const job *job, const char *name, Run run,
                bool own_threads = false)
{
    contender peer{};

    peer.name = name;
    peer.role = ROLE_PEER;
    peer.run = [](void *context) { (*static_cast<Run *>(context))(); };
    peer.destroy = [](void *context) { delete static_cast<Run *>(context); };
    peer.context = new Run(run);
    peer.own_threads = own_threads;
    job_enter(contest, job, peer);
}
#endif

#endif

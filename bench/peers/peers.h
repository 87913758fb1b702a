/* Enters the other libraries that the command line asks for. */
#ifndef BENCH_PEERS_PEERS_H
#define BENCH_PEERS_PEERS_H

#include "bench/job.h"
#include "bench/peers/peer.h"

/* Dies if one that is asked for by name cannot be loaded, and warns of the others. */
void peers_load(void);

void peers_enter(struct contest *contest, const struct job *job);
void peers_enter_assembly(struct contest *contest, const struct job *job,
                          const struct assembly *assembly);

#endif

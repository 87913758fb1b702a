/* Each peer is a shared library that is compiled on its first use, from sources that this program
 * carries. So no build of restride looks for a peer, and an installed one finds those that came
 * later. */
#ifndef BENCH_PEERS_MODULES_H
#define BENCH_PEERS_MODULES_H

/* A handle from dlopen(), or NULL and a message that lasts until the next call. */
void *module_open(const char *name, const char **failure);

/* Where the sources and the modules are. */
const char *modules_directory(void);

#endif

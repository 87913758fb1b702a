/* OpenMP keeps a pool of workers for each thread that leads teams, and does not say how many are in
 * it. So we count them: each from when it joins one of our teams, until it ends. */
#ifndef RSD_RUN_POOL_H
#define RSD_RUN_POOL_H

struct rsd_pool;

/* The pool that this thread leads, or NULL if it has none. It is in no OpenMP region. */
struct rsd_pool *rsd_own_pool(void);

/* For a thread whose rsd_own_pool() was NULL. Returns NULL for lack of memory. */
struct rsd_pool *rsd_create_pool(void);

/* Each member of a team calls this, and the leader is member 0. `pool` may be NULL. */
void rsd_join_pool(struct rsd_pool *pool, int member, int team);

/* The largest team that needs no new thread, as far as is known. For NULL that is 1. */
int rsd_pool_size(const struct rsd_pool *pool);

#endif

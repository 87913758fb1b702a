#include "src/run/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "src/base/arithmetic.h"

struct rsd_pool {
    atomic_int members; /* with the leader; the last one frees the pool */
    int last_team;      /* the workers that it left out may still be on their way to the end */
};

static pthread_key_t membership;
static bool has_key;

static void leave(void *argument)
{
    struct rsd_pool *const pool = argument;

    if (pool && --pool->members == 0)
        free(pool);
}

static void create_key(void)
{
    has_key = pthread_key_create(&membership, leave) == 0;
}

struct rsd_pool *rsd_own_pool(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_key);
    return has_key ? pthread_getspecific(membership) : NULL;
}

struct rsd_pool *rsd_create_pool(void)
{
    struct rsd_pool *const pool = has_key ? malloc(sizeof *pool) : NULL;

    if (!pool)
        return NULL;
    *pool = (struct rsd_pool){.members = 1, .last_team = 1};
    if (pthread_setspecific(membership, pool) == 0)
        return pool;
    free(pool);
    return NULL;
}

void rsd_join_pool(struct rsd_pool *pool, int member, int team)
{
    if (!pool)
        return;
    if (member == 0)
        pool->last_team = team;

    /* LLVM's libomp moves workers from one leader to another. */
    struct rsd_pool *const earlier = pthread_getspecific(membership);
    if (earlier != pool && pthread_setspecific(membership, pool) == 0) {
        pool->members++;
        leave(earlier);
    }
}

int rsd_pool_size(const struct rsd_pool *pool)
{
    return pool ? (int)rsd_min(pool->members, pool->last_team) : 1;
}

/* An inference runtime in small: tensors come from its arena, and copies run on its own threads.
 * After setup, a step touches neither the heap nor OpenMP. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <restride/restride.h>

enum { WORKERS = 3, STEPS = 4, TOKENS = 256, HEADS = 12, FEATURES = 64 };

static void must(restride_status status)
{
    if (status != RESTRIDE_OK) {
        fprintf(stderr, "runtime: %s\n", restride_last_error());
        exit(EXIT_FAILURE);
    }
}

/* ---- The arena ---- */

struct arena {
    size_t used;
    char bytes[2 << 20];
};

static void *arena_allocate(void *context, size_t bytes, size_t alignment)
{
    struct arena *const arena = context;
    const size_t start = arena->used + -(uintptr_t)(arena->bytes + arena->used) % alignment;

    if (start > sizeof arena->bytes || bytes > sizeof arena->bytes - start)
        return NULL;
    arena->used = start + bytes;
    return arena->bytes + start;
}

/* ---- The pool: a worker takes the next part of the current copy ---- */

struct copy {
    const restride_plan *plan;
    void *to;
    const void *from;
    int parts;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct copy copy;
    int started, finished;
    bool closing;
};

static void *work(void *argument)
{
    struct pool *const pool = argument;

    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->started == pool->copy.parts) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        const struct copy copy = pool->copy;
        const int part = pool->started++;

        pthread_mutex_unlock(&pool->lock);
        /* A message belongs to the thread that failed, so it is read here. */
        must(restride_plan_run_part(copy.plan, copy.to, copy.from, part, copy.parts));
        pthread_mutex_lock(&pool->lock);

        if (++pool->finished == copy.parts)
            pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void pool_run(struct pool *pool, struct copy copy)
{
    pthread_mutex_lock(&pool->lock);
    pool->copy = copy;
    pool->started = pool->finished = 0;
    pthread_cond_broadcast(&pool->changed);
    while (pool->finished < copy.parts)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void pool_close(struct pool *pool, const pthread_t *workers)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (int k = 0; k < WORKERS; k++)
        pthread_join(workers[k], NULL);
}

/* ---- The model: split each token into attention heads ---- */

static const int64_t token_sizes[] = {TOKENS, HEADS, FEATURES};
static const int64_t head_sizes[] = {HEADS, TOKENS, FEATURES};

/* A plan needs only layouts, so it is made before any buffer exists. */
static restride_plan *plan_head_split(const restride_options *options)
{
    restride_tensor src, dst;
    restride_plan *plan;

    must(restride_wrap(&src, NULL, sizeof(float), 3, token_sizes));
    must(restride_permute(&src, &src, (int[]){1, 0, 2}));
    must(restride_wrap(&dst, NULL, sizeof(float), 3, head_sizes));
    must(restride_plan_copy(&plan, &dst, &src, options));
    return plan;
}

static bool run_step(int step, struct pool *pool, const restride_plan *plan,
                     const restride_options *options)
{
    restride_tensor input, output;
    bool right = true;

    must(restride_allocate(&input, sizeof(float), 3, token_sizes, options));
    must(restride_allocate(&output, sizeof(float), 3, head_sizes, options));
    float(*const tokens)[HEADS][FEATURES] = input.data;
    float(*const heads)[TOKENS][FEATURES] = output.data;

    for (int i = 0; i < TOKENS * HEADS * FEATURES; i++)
        ((float *)input.data)[i] = (float)(i + step);
    pool_run(pool, (struct copy){plan, heads, tokens, WORKERS});

    for (int h = 0; h < HEADS; h++)
        for (int t = 0; t < TOKENS; t++)
            for (int f = 0; f < FEATURES; f++)
                right &= heads[h][t][f] == tokens[t][h][f];
    return right;
}

int main(void)
{
    static struct arena arena;
    static struct pool pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER};
    pthread_t workers[WORKERS];
    restride_options *options;
    int right = 0;

    /* With no free function, results need no restride_release(): the arena is simply reset. */
    must(restride_options_create(&options));
    must(restride_options_set_allocator(options, arena_allocate, NULL, &arena));
    restride_plan *const plan = plan_head_split(options);

    for (int k = 0; k < WORKERS; k++)
        if (pthread_create(&workers[k], NULL, work, &pool) != 0)
            return EXIT_FAILURE;
    for (int step = 0; step < STEPS; step++) {
        arena.used = 0;
        right += run_step(step, &pool, plan, options);
    }
    pool_close(&pool, workers);

    printf("%d of %d steps right, with kernel %s in %d parts\n", right, STEPS,
           restride_plan_kernel(plan), WORKERS);
    restride_plan_destroy(plan);
    restride_options_destroy(options);
    return right == STEPS ? EXIT_SUCCESS : EXIT_FAILURE;
}

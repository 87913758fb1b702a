/* What passes between restride-bench and the module of another library. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include <stdbool.h>

#include <restride/mlir.h>

#include "bench/assembly.h"

#ifdef __cplusplus
extern "C" {
#endif

/* function(x * scales[i] + biases[i]), where i is the index on `scaled_dim`, or 0 if that is -1. */
struct conversion {
    restride_type dst_type, src_type;
    restride_function function;
    int scaled_dim;
    const double *scales, *biases; /* or both NULL */
};

/* One way to do a task, planned beforehand. */
struct way {
    void (*run)(void *context);
    void (*deliver)(void *context); /* optional: copies the last result to the destination */
    void (*destroy)(void *context);
    void *context;
    bool own_threads; /* it has a pool that is not OpenMP's */
    bool is_ours;     /* it is restride behind the peer's interface */
};

typedef void memref_copy_fn(int64_t elem_size, const restride_unranked_memref *src,
                            const restride_unranked_memref *dst);

enum task_kind {
    TASK_COPY = 1,
    TASK_IN_PLACE = 2, /* a copy whose sides are the same dense bytes */
    TASK_CONVERSION = 4,
    TASK_ASSEMBLY = 8
};

struct task {
    enum task_kind kind;
    const char *peer;
    restride_tensor dst, src; /* unless it is an assembly */
    struct conversion conversion;
    const struct assembly *assembly;
    int threads;
    bool may_be_inexact; /* by some roundings in f32 */
    memref_copy_fn *our_memref_copy;
    void (*enter)(const struct task *task, struct way way);
};

/* A module has this one if it may be unable to run. It returns why, or NULL. */
const char *peer_start(const char *peer, const char *directory);
/* Enters each way in which the peer may be the fastest, or none. */
void peer_enter(const struct task *task);

#ifdef __cplusplus
}

/* Enters a function object. */
template <typename Run> void enter_way(const task &task, Run run, way way = {})
{
    way.run = [](void *context) { (*static_cast<Run *>(context))(); };
    way.destroy = [](void *context) { delete static_cast<Run *>(context); };
    way.context = new Run(run);
    task.enter(&task, way);
}
#endif

#endif

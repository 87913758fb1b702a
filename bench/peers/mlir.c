/* MLIR's memrefCopy, and ours beside it. They have one name, so the stock one is loaded apart. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <restride/mlir.h>

#include "bench/common.h"
#include "bench/peers/peers.h"

typedef void copy_fn(int64_t elem_size, const restride_unranked_memref *src,
                     const restride_unranked_memref *dst);

struct call {
    copy_fn *copy;
    int64_t elem_size;
    restride_unranked_memref src, dst;
};

static copy_fn *stock_copy(void)
{
    static copy_fn *copy;

    if (!copy) {
        void *library = dlopen(STOCK_MLIR_RUNTIME, RTLD_NOW | RTLD_LOCAL);
        void *symbol = library ? dlsym(library, "memrefCopy") : NULL;

        if (!symbol)
            die("cannot load MLIR's memrefCopy: %s", dlerror());
        memcpy(&copy, &symbol, sizeof copy);
    }
    return copy;
}

static restride_unranked_memref describe(const restride_tensor *tensor)
{
    struct {
        void *allocated, *aligned;
        int64_t offset, sizes_then_strides[2 * RESTRIDE_MAX_RANK];
    } ranked = {NULL, tensor->data, tensor->offset, {0}};

    for (int k = 0; k < tensor->rank; k++) {
        ranked.sizes_then_strides[k] = tensor->sizes[k];
        ranked.sizes_then_strides[tensor->rank + k] = tensor->strides[k];
    }
    return (restride_unranked_memref){tensor->rank, duplicate(&ranked, sizeof ranked)};
}

static void run(void *context)
{
    const struct call *call = context;

    call->copy(call->elem_size, &call->src, &call->dst);
}

static void destroy(void *context)
{
    struct call *call = context;

    free(call->src.descriptor);
    free(call->dst.descriptor);
    free(call);
}

static void enter(struct contest *contest, const struct job *job, struct contender contender,
                  copy_fn *copy)
{
    struct call call = {copy, (int64_t)job->src.elem_size, describe(&job->src),
                        describe(&job->dst)};

    contender.run = run;
    contender.destroy = destroy;
    contender.context = duplicate(&call, sizeof call);
    job_enter(contest, job, contender);
}

void mlir_enter_copy(struct contest *contest, const struct job *job)
{
    enter(contest, job, (struct contender){.name = "mlir", .role = ROLE_PEER}, stock_copy());
    enter(contest, job,
          (struct contender){.name = "restride_mlir", .role = ROLE_SHOWN, .rival = "mlir"},
          memrefCopy);
}

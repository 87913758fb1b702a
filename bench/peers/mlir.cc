/* MLIR's memrefCopy, and ours beside it. They have one name, so the stock one is loaded apart. */
#include <vector>

#include <dlfcn.h>

#include "bench/peers/peer.h"

static memref_copy_fn *stock_copy;

static std::vector<int64_t> describe(const restride_tensor &tensor)
{
    static_assert(sizeof(void *) == sizeof(int64_t));
    std::vector<int64_t> words = {0, reinterpret_cast<int64_t>(tensor.data), tensor.offset};

    words.insert(words.end(), tensor.sizes, tensor.sizes + tensor.rank);
    words.insert(words.end(), tensor.strides, tensor.strides + tensor.rank);
    return words;
}

const char *peer_start(const char *)
{
    if (void *const library = dlopen(PEER_MLIR_RUNTIME, RTLD_NOW | RTLD_LOCAL))
        stock_copy = reinterpret_cast<memref_copy_fn *>(dlsym(library, "memrefCopy"));
    return stock_copy ? nullptr : dlerror();
}

void peer_enter(const job *job)
{
    for (memref_copy_fn *copy : {stock_copy, our_memref_copy}) {
        auto run = [copy, size = int64_t(job->src.elem_size), rank = job->src.rank,
                    to = describe(job->dst), from = describe(job->src)]() mutable {
            const restride_unranked_memref dst = {rank, to.data()}, src = {rank, from.data()};
            copy(size, &src, &dst);
        };
        contender way{};

        way.name = copy == stock_copy ? "mlir" : "restride_mlir";
        enter_way(*job, run, way);
    }
}

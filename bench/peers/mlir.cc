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

const char *peer_start(const char *, const char *)
{
    if (void *const library = dlopen(RUNTIME, RTLD_NOW | RTLD_LOCAL))
        stock_copy = reinterpret_cast<memref_copy_fn *>(dlsym(library, "memrefCopy"));
    return stock_copy ? nullptr : dlerror();
}

void peer_enter(const task *task)
{
    for (memref_copy_fn *copy : {stock_copy, task->our_memref_copy}) {
        auto run = [copy, size = int64_t(task->src.elem_size), rank = task->src.rank,
                    to = describe(task->dst), from = describe(task->src)]() mutable {
            const restride_unranked_memref dst = {rank, to.data()}, src = {rank, from.data()};
            copy(size, &src, &dst);
        };
        way way{};

        way.is_ours = copy != stock_copy;
        enter_way(*task, run, way);
    }
}

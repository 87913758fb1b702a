/* A call of one of the assembling functions, and what it means element by element. */
#ifndef BENCH_ASSEMBLY_H
#define BENCH_ASSEMBLY_H

#include <restride/operation.h>

enum operation { FILL, PAD, CONCAT, SPLIT, TAKE, PUT, PACK, UNPACK, OPERATIONS };
enum { MOST_TENSORS = 40 };

struct assembly {
    enum operation operation;
    restride_tensor dsts[MOST_TENSORS], srcs[MOST_TENSORS];
    int dst_count, src_count;
    int dim;
    int64_t *indices;
    int64_t before[RESTRIDE_MAX_RANK];
    restride_pad_mode mode;
    int tiled_count, tiled[RESTRIDE_MAX_RANK];
    const void *value;
};

/* It points into `call`. */
restride_operation operation_of(const struct assembly *call);

restride_status call_assembly(const struct assembly *call, const restride_options *options);

/* RESTRIDE_ERR_UNSUPPORTED for an operation that has no function of its own to plan it. */
restride_status plan_assembly(restride_plan **out, const struct assembly *call,
                              const restride_options *options);

/* For a valid call whose sides are apart. It shares no code with the library. */
void naive_assembly(const struct assembly *call);

#endif

/* What a workload does to its elements, if it does more than copy them. */
#ifndef BENCH_CAST_H
#define BENCH_CAST_H

#include <stdbool.h>

#include <restride/restride.h>

enum { TYPE_COUNT = RESTRIDE_F64 + 1 };

/* In the order of restride_type. */
static const struct element_type {
    const char *name;
    size_t size;
} element_types[TYPE_COUNT] = {{"u8", 1},  {"i8", 1},  {"u16", 2},  {"i16", 2}, {"i32", 4},
                               {"i64", 8}, {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}};

enum scaling { SCALE_NONE, SCALE_ALL, SCALE_BY_INDEX };

/* All zeros for a copy. */
struct cast {
    bool converts;
    restride_type dst_type, src_type;
    enum scaling scaling;
    int scaled_dim; /* with SCALE_BY_INDEX */
};

#endif

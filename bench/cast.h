/* What a workload does to its elements, if it does more than copy them. */
#ifndef BENCH_CAST_H
#define BENCH_CAST_H

#include <stdbool.h>
#include <strings.h>

#include <restride/restride.h>

enum { TYPE_COUNT = RESTRIDE_F64 + 1 };

/* In the order of restride_type. */
static const struct element_type {
    const char *name;
    size_t size;
} element_types[TYPE_COUNT] = {{"u8", 1},  {"i8", 1},  {"u16", 2},  {"i16", 2}, {"i32", 4},
                               {"i64", 8}, {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}};

#define TYPE_NAMES "u8, i8, u16, i16, i32, i64, f16, bf16, f32 or f64"

static inline bool type_by_name(const char *name, restride_type *type)
{
    for (*type = 0; *type < (restride_type)TYPE_COUNT; ++*type)
        if (strcasecmp(name, element_types[*type].name) == 0)
            return true;
    return false;
}

enum scaling { SCALE_NONE, SCALE_ALL, SCALE_BY_INDEX };

/* All zeros for a copy. */
struct cast {
    bool converts;
    restride_type dst_type, src_type;
    restride_function function; /* which no workload file has */
    enum scaling scaling;
    int scaled_dim; /* with SCALE_BY_INDEX */
};

#endif

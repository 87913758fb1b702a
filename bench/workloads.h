/* A row of any suite, and the files that list rows. docs/benchmark.md has their format. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <stdio.h>

#include "bench/common.h"

/* In the order of restride_type. A user may name the first TYPE_COUNT. */
static const struct type {
    const char *name;
    enum { UNSIGNED, SIGNED, REAL } kind;
    int bits, fraction;
} types[] = {
    {"u8", UNSIGNED, 8, 0},   {"i8", SIGNED, 8, 0},     {"u16", UNSIGNED, 16, 0},
    {"i16", SIGNED, 16, 0},   {"i32", SIGNED, 32, 0},   {"i64", SIGNED, 64, 0},
    {"f16", REAL, 16, 10},    {"bf16", REAL, 16, 7},    {"f32", REAL, 32, 23},
    {"f64", REAL, 64, 52},    {"bool", UNSIGNED, 8, 0}, {"u32", UNSIGNED, 32, 0},
    {"u64", UNSIGNED, 64, 0}, {"e4m3", REAL, 8, 3},     {"e5m2", REAL, 8, 2},
    {"e8m0", REAL, 8, 0},     {"u4", UNSIGNED, 4, 0},   {"i4", SIGNED, 4, 0},
    {"e2m1", REAL, 4, 1},
};

#define TYPE_NAMES "u8, i8, u16, i16, i32, i64, f16, bf16, f32 or f64"
enum { TYPE_COUNT = RESTRIDE_F64 + 1, WORKLOAD_NAME_SIZE = 64 };

/* Returns an index, which is past the end of `types` for an unknown name. */
restride_type type_by_name(const char *name);
size_t type_size(restride_type type);

/* No buffer, and no copy, may be larger. */
#define WORKLOAD_MAX_BYTES ((int64_t)1 << 36)

struct workload {
    char name[WORKLOAD_NAME_SIZE], group[WORKLOAD_NAME_SIZE];
    enum mean { MEAN_ALL, MEAN_GROUP, MEAN_NONE } mean; /* the means that it counts in */
    size_t line;
    restride_tensor dst, src; /* not empty, without data, and with no element before the buffer */
    bool converts;
    restride_type dst_type, src_type;
    enum { SCALE_NONE, SCALE_ALL, SCALE_BY_INDEX } scaling;
    int scaled_dim;
    const struct recipe *recipe; /* what it was made from, unless that is a file */
};

struct workloads {
    struct workload *rows; /* the caller frees them */
    size_t count;
    char error[256];
};

/* Reads at least one row. Or returns false, with no rows and an `error` that names the line. */
bool workloads_parse(struct workloads *out, const char *text, size_t size);
/* Reads a file, a built-in list, or for NULL the default one. Dies if it cannot. */
void workloads_load(struct workloads *out, const char *name);
void workloads_add(struct workloads *out, struct workload row);

/* The first is the default, and a NULL name ends them. */
extern const struct builtin_list {
    const char *name;
    size_t size;
    const unsigned char *text;
} builtin_lists[];

/* The lines of a file with every column, each followed by `end`. */
void workloads_print_header(FILE *out, const char *end);
void workload_print(FILE *out, const struct workload *row, const char *end);

/* The bytes of the elements, and those from the start of the buffer to the end of the last. */
size_t tensor_bytes(const restride_tensor *tensor);
size_t tensor_extent(const restride_tensor *tensor);
/* Dense, with the dimensions in the order that `model` has them in memory. */
restride_tensor tensor_packed_like(const restride_tensor *model, size_t elem_size);

#endif

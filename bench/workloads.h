/* The reader of workload files. docs/benchmark.md has the format. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <stdbool.h>
#include <stdio.h>

#include "bench/cast.h"

/* No buffer, and no copy, may be larger. */
#define WORKLOAD_MAX_BYTES ((int64_t)1 << 36)
#define WORKLOAD_NAME_SIZE 64

/* The geometric means that a row counts in. */
enum mean { MEAN_ALL, MEAN_GROUP, MEAN_NONE };

struct workload {
    char name[WORKLOAD_NAME_SIZE];
    char group[WORKLOAD_NAME_SIZE];
    enum mean mean;
    size_t line;
    struct cast cast;
    restride_tensor dst, src; /* not empty, without data, and with no element before the buffer */
};

struct workloads {
    struct workload *rows;
    size_t count;
    char error[256];
};

/* Reads at least one row, and the caller frees `rows`. Or returns false, with no rows and an
 * `error` that names the line. */
bool workloads_parse(struct workloads *out, const char *text, size_t size);

/* Adds a row of our own, in the form of a file's: the first five columns of workloads.tsv. */
__attribute__((format(printf, 2, 3))) void workloads_add(struct workloads *out, const char *format,
                                                         ...);

/* Writes the rows as a file with every column, after the header if that is asked for. */
void workloads_print(FILE *out, const struct workloads *workloads, bool header);
/* The lines of such a file, each followed by `end`. */
void workloads_print_header(FILE *out, const char *end);
void workload_print(FILE *out, const struct workload *row, const char *end);

/* For the tensors of a workload: the bytes of the elements, and those from the start of the buffer
 * to the end of the highest element. */
size_t tensor_bytes(const restride_tensor *tensor);
size_t tensor_extent(const restride_tensor *tensor);
/* Whether it spans more bytes than its elements have. */
bool tensor_has_gaps(const restride_tensor *tensor);

#endif

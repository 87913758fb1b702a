/* The reader of workload files. */
#include <stdlib.h>
#include <string.h>

#include "bench/reference.h"
#include "bench/workloads.h"

enum { SMALL = 4096 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect(bool condition)
{
    if (!condition)
        abort();
}

/* Buffers of exactly the stated extent, so that AddressSanitizer sees an element outside. */
static void copy_if_small(struct workload *row)
{
    size_t src_extent = tensor_extent(&row->src), dst_extent = tensor_extent(&row->dst);
    size_t bytes = tensor_bytes(&row->src), most = (size_t)WORKLOAD_MAX_BYTES;

    expect(bytes > 0 && bytes <= most && src_extent <= most && dst_extent <= most);
    if (row->converts || bytes > SMALL || src_extent > SMALL || dst_extent > SMALL)
        return;
    row->src.data = calloc(src_extent, 1);
    row->dst.data = malloc(dst_extent);
    reference_copy(&row->dst, &row->src);
    free(row->src.data);
    free(row->dst.data);
}

static char *print(const struct workloads *workloads, size_t *size)
{
    char *text;
    FILE *file = open_memstream(&text, size);

    workloads_print_header(file, "\n");
    for (size_t i = 0; i < workloads->count; i++)
        workload_print(file, &workloads->rows[i], "\n");
    fclose(file);
    return text;
}

static void check_round_trip(const struct workloads *workloads)
{
    struct workloads again;
    size_t size;
    char *first = print(workloads, &size), *second;

    expect(workloads_parse(&again, first, size));
    second = print(&again, &size);
    expect(strcmp(first, second) == 0);
    free(first);
    free(second);
    free(again.rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct workloads workloads;

    if (!workloads_parse(&workloads, (const char *)data, size)) {
        expect(!workloads.rows && strncmp(workloads.error, "line ", 5) == 0);
        return 0;
    }
    check_round_trip(&workloads);
    for (size_t i = 0; i < workloads.count; i++)
        copy_if_small(&workloads.rows[i]);
    free(workloads.rows);
    return 0;
}

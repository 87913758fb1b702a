/* Spells a call as a row of a workload file. docs/benchmark.md has the format. */
#include "src/trace/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "kernels/convert/types.h"
#include "src/problem/pieces.h"
#include "src/trace/file.h"

static const char header[] = "name\tgroup\telem_bytes\tsizes\tsrc_strides\tdst_strides\t"
                             "src_type\tdst_type\tsrc_scaling\tnote\n";

/* The most that a workload's copy or buffer may have. */
static const double most_bytes = 0x1p36;

enum { LIST_SIZE = RESTRIDE_MAX_RANK * sizeof "-9223372036854775808", NAME_SIZES = 40 };

struct text {
    size_t length;
    char bytes[3 * LIST_SIZE + 256];
};

__attribute__((format(printf, 2, 3))) static void add(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text->length += (size_t)vsnprintf(text->bytes + text->length, sizeof text->bytes - text->length,
                                      format, arguments);
    va_end(arguments);
}

static void add_list(struct text *text, const int64_t *values, int count)
{
    add(text, "\t%s", count ? "" : "-");
    for (int k = 0; k < count; k++)
        add(text, "%s%" PRId64, k ? "," : "", values[k]);
}

static bool is_too_large(const restride_tensor *tensor)
{
    double count = 1, span = 1;

    for (int k = 0; k < tensor->rank; k++) {
        const double stride = (double)tensor->strides[k];
        count *= (double)tensor->sizes[k];
        span += (double)(tensor->sizes[k] - 1) * (stride < 0 ? -stride : stride);
    }
    return (count > span ? count : span) * (double)tensor->elem_size > most_bytes;
}

/* Why no row can stand for it, or NULL. */
static const char *obstacle(const struct rsd_problem *problem, const restride_tensor *dst,
                            const restride_tensor *src, const struct rsd_traced_cast *cast)
{
    if (rsd_is_packed(dst) || rsd_is_packed(src))
        return "4-bit elements";
    if (rsd_has_any_fields(problem->conversion))
        return "bit fields";
    if (cast && cast->has_table)
        return "a table";
    if (cast && (cast->dst_type > RESTRIDE_F64 || cast->src_type > RESTRIDE_F64))
        return "a type that workloads lack";
    if (cast && (dst->elem_size != (size_t)rsd_size_of(cast->dst_type) ||
                 src->elem_size != (size_t)rsd_size_of(cast->src_type)))
        return "strides in bytes";
    return is_too_large(dst) || is_too_large(src) ? "more than 64 GiB" : NULL;
}

/* What the row leaves out. */
static void add_note(struct text *text, const struct rsd_problem *problem,
                     const struct rsd_traced_cast *cast)
{
    const char *const of_operation = problem->kind == RESTRIDE_OPERATION_COPY ? NULL
                                     : rsd_is_indexed(problem) ? "timed without its indices"
                                                               : "its largest piece";
    const char *const of_cast = cast ? cast->note : NULL;

    add(text, "\t%s%s%s\n", of_operation ? of_operation : "", of_operation && of_cast ? "; " : "",
        of_cast ? of_cast : "");
}

/* All but the name. */
static void add_fields(struct text *text, const struct rsd_problem *problem,
                       const restride_tensor *dst, const restride_tensor *src,
                       const struct rsd_traced_cast *cast)
{
    add(text, "\t%s\t%zu", rsd_operation_name(problem), rsd_is_packed(src) ? 0 : src->elem_size);
    add_list(text, src->sizes, src->rank);
    add_list(text, src->strides, src->rank);
    add_list(text, dst->strides, dst->rank);
    if (cast) {
        add(text, "\t%s\t%s\t", rsd_types[cast->src_type].name, rsd_types[cast->dst_type].name);
        if (cast->is_scaled && cast->scaled_dim >= 0)
            add(text, "%d", cast->scaled_dim);
        else if (cast->is_scaled)
            add(text, "all");
    } else {
        add(text, "\t\t\t");
    }
    add_note(text, problem, cast);
}

/* FNV-1a. It is the same in every process, so a layout keeps its name. */
static uint64_t hash_of(const struct text *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < text->length; i++)
        hash = (hash ^ (unsigned char)text->bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* It may forget, which costs a look at the file. */
static bool was_just_seen(uint64_t hash)
{
    static _Atomic uint64_t seen[1 << 12];

    return atomic_exchange(&seen[hash % (sizeof seen / sizeof *seen)], hash) == hash;
}

static void add_row(const struct rsd_problem *problem, const restride_tensor *dst,
                    const restride_tensor *src, const struct rsd_traced_cast *cast)
{
    struct text row = {0};

    add_fields(&row, problem, dst, src, cast);
    const uint64_t hash = hash_of(&row);
    if (was_just_seen(hash))
        return;

    const char *const reason = obstacle(problem, dst, src, cast);
    row.length = 0;
    if (reason)
        add(&row, "# left out for %s: ", reason);
    const size_t sizes_end = row.length + NAME_SIZES - sizeof "68719476736x";
    for (int k = 0; k < src->rank && row.length < sizes_end; k++)
        add(&row, "%" PRId64 "%c", src->sizes[k], k + 1 < src->rank ? 'x' : '_');
    add(&row, "%012" PRIx64, hash >> 16);
    add_fields(&row, problem, dst, src, cast);
    rsd_add_to_trace(header, row.bytes);
}

/* A row is one copy, so any other operation is given by its largest piece. */
struct largest {
    struct rsd_piece_visitor visitor;
    int64_t elements;
    restride_tensor tensors[2];
};

static void keep_if_largest(struct rsd_piece_visitor *visitor, const struct rsd_piece *piece)
{
    struct largest *const largest = (struct largest *)visitor;
    const struct rsd_problem *const problem = visitor->problem;
    const enum rsd_side side = rsd_opposite(rsd_whole_side(problem));
    restride_tensor whole, other;

    rsd_borrow(&whole, rsd_whole(problem));
    rsd_borrow(&other, &whole);
    other.elem_size = rsd_elem_size(problem, side);
    for (int k = 0; k < whole.rank; k++) {
        const struct rsd_range range = piece->ranges[k];
        const bool is_indexed = piece->turns == RSD_BY_INDEX && k == problem->dim;
        whole.sizes[k] = other.sizes[k] = is_indexed ? range.repeats : range.count;
        other.strides[k] = range.stride / rsd_stride_unit(&other);
        /* A put into one index. No row may write an element twice. */
        if (side == RSD_DST && range.stride == 0)
            whole.sizes[k] = other.sizes[k] = 1;
    }
    if (rsd_element_count(&whole) > largest->elements) {
        largest->elements = rsd_element_count(&whole);
        rsd_borrow(&largest->tensors[side], &other);
        rsd_borrow(&largest->tensors[rsd_opposite(side)], &whole);
    }
}

void rsd_trace(const struct rsd_problem *problem, const struct rsd_traced_cast *cast)
{
    struct largest largest;
    struct rsd_order order;

    if (rsd_element_count(rsd_whole(problem)) == 0)
        return;
    if (problem->kind == RESTRIDE_OPERATION_COPY) {
        add_row(problem, rsd_whole(problem), rsd_other(problem, 0), cast);
        return;
    }
    rsd_order_dims(&order, rsd_whole(problem), rsd_whole(problem));
    largest.visitor = (struct rsd_piece_visitor){
        problem, &order, rsd_choose_looped_dims(problem, &order), keep_if_largest};
    largest.elements = 0;
    rsd_list_pieces(&largest.visitor);
    if (largest.elements > 0)
        add_row(problem, &largest.tensors[RSD_DST], &largest.tensors[RSD_SRC], cast);
}

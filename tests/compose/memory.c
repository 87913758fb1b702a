/* Where a trial's operands lie, for each kind of overlap. */
#include <stdlib.h>
#include <string.h>

#include "tests/compose/trial.h"

enum { LARGEST_SPAN = 1 << 20, SLACK = 64 };

#define FOR_EACH_TENSOR(tensor, side)                                                              \
    for (enum side side = DST; (side) <= SRC; (side)++)                                            \
        for (restride_tensor * (tensor) = trial.tensors[side];                                     \
             (tensor) < trial.tensors[side] + trial.counts[side]; (tensor)++)

static int64_t halves_in(const restride_tensor *tensor)
{
    return tensor->elem_size == RESTRIDE_HALF_BYTE ? 1 : 2 * (int64_t)tensor->elem_size;
}

/* From `data` to the end of its highest element. */
static size_t reach_of(const restride_tensor *tensor)
{
    int64_t highest = tensor->offset;

    if (element_count(tensor) == 0)
        return 0;
    for (int k = 0; k < tensor->rank; k++)
        highest += tensor->strides[k] > 0 ? (tensor->sizes[k] - 1) * tensor->strides[k] : 0;
    return (size_t)((highest + 1) * halves_in(tensor) + 1) / 2;
}

/* ---- Strides ---- */

void make_dense(restride_tensor *tensor)
{
    int64_t stride = 1;

    tensor->offset = 0;
    for (int k = tensor->rank - 1; k >= 0; stride *= tensor->sizes[k--])
        tensor->strides[k] = stride;
}

/* The kernels for channels and long rows need row-major sides. */
static void lay_out(restride_tensor *tensor, bool is_row_major, int64_t gap, unsigned features)
{
    make_dense(tensor);
    for (int k = 0; k < tensor->rank && element_count(tensor) == 0; k++)
        tensor->offset = tensor->strides[k] = ONE_OF(0, INT64_MIN, INT64_MAX);
    if (element_count(tensor) == 0 || tensor->rank == 0)
        return;
    tensor->strides[0] += gap;
    for (int k = 0; k < tensor->rank; k++)
        if (tensor->sizes[k] == 1 && one_in(8))
            tensor->strides[k] = one_in(2) ? INT64_MIN : INT64_MAX;
    if (!is_row_major)
        random_strides(SOME_SEED, tensor, features);
    settle(tensor);
    tensor->offset += tensor->elem_size == RESTRIDE_HALF_BYTE && one_in(4);
}

static void lay_out_freely(void)
{
    const bool is_dense = trial.overlap == IN_PLACE && !one_in(4),
               repeats = trial.overlap == OVERLAPS_ITSELF;
    const bool is_plain = one_in(3) && !repeats;
    const unsigned features[] = {is_dense  ? 0
                                 : repeats ? GAPS | OVERLAPS
                                           : GAPS,
                                 is_dense    ? 0
                                 : one_in(5) ? GAPS | REPEATS
                                             : GAPS};
    const int64_t gaps[] = {one_in(4) && !is_dense ? between(1, 9) : 0,
                            one_in(4) && !is_dense ? between(1, 9) : 0};

    FOR_EACH_TENSOR(tensor, side) {
        if (trial.are_alike && tensor > trial.tensors[side])
            *tensor = *trial.tensors[side];
        else
            lay_out(tensor, is_plain || one_in(2), gaps[side], features[side]);
    }
}

/* In halves of bytes, and a multiple of each side's element. */
static int64_t column_width(const restride_tensor *tensor, bool has_rows)
{
    const int64_t dst = halves_in(trial.tensors[DST]), src = halves_in(trial.tensors[SRC]);
    const int64_t unit = dst > src ? dst : src;
    const int64_t length = has_rows && tensor->rank > 0 ? tensor->sizes[tensor->rank - 1] : 1;

    return (length * halves_in(tensor) + unit - 1) / unit * unit;
}

/* Their elements take turns, or their rows do. */
static void lay_out_as_columns(void)
{
    const bool has_rows = !one_in(3);
    int64_t pitch = 0, start = 0;

    FOR_EACH_TENSOR(tensor, side) {
        pitch += column_width(tensor, has_rows);
    }
    FOR_EACH_TENSOR(tensor, side) {
        int64_t stride = pitch / halves_in(tensor);
        for (int k = tensor->rank - 1; k >= 0; k--) {
            const bool is_row = has_rows && k == tensor->rank - 1;
            tensor->strides[k] = is_row ? 1 : stride;
            stride *= is_row ? 1 : tensor->sizes[k];
        }
        tensor->offset = start / halves_in(tensor);
        start += column_width(tensor, has_rows);
    }
}

static void share_a_layout(void)
{
    restride_tensor *const dst = trial.tensors[DST], *const src = trial.tensors[SRC];

    if (dst->rank != src->rank ||
        memcmp(dst->sizes, src->sizes, sizeof *dst->sizes * (size_t)dst->rank) != 0)
        return;
    memcpy(src->strides, dst->strides, sizeof src->strides);
    src->offset = dst->offset;
}

bool draw_strides(void)
{
    size_t bytes = 0;

    FOR_EACH_TENSOR(tensor, side) {
        for (int k = 0; k < tensor->rank; k++)
            if (tensor->sizes[k] > MOST_ELEMENTS)
                return false;
        if (element_count(tensor) > MOST_ELEMENTS)
            return false;
    }
    if (trial.overlap == INTERLEAVED)
        lay_out_as_columns();
    else
        lay_out_freely();
    if (trial.overlap == IN_PLACE && !has_list() &&
        !one_in(trial.kind == RESTRIDE_OPERATION_COPY ? 2 : 4))
        share_a_layout();
    FOR_EACH_TENSOR(tensor, side) {
        bytes =
            (trial.overlap == INTERLEAVED && bytes <= LARGEST_SPAN ? 0 : bytes) + reach_of(tensor);
    }
    return bytes <= LARGEST_SPAN;
}

/* ---- Buffers. Their gaps hold random bytes, which must survive ---- */

static unsigned char *add_buffer(size_t size)
{
    const size_t lead = one_in(4) ? (size_t)ONE_OF(1, 4, 16, 48) : 0;
    struct buffer *const buffer = &trial.buffers[trial.buffer_count++];

    *buffer = (struct buffer){guarded_map(lead + size, !lead && one_in(2)), lead + size};
    fill_with_source_bytes(buffer->guarded.bytes, buffer->size);
    return buffer->guarded.bytes + lead;
}

/* A long list shares one buffer, in which it starts anywhere and wraps around. */
static void place_apart(enum side side)
{
    restride_tensor *const tensors = trial.tensors[side];
    const int count = trial.counts[side];
    size_t size = 0;

    if (count < MOST_BUFFERS) {
        for (int i = 0; i < count; i++)
            tensors[i].data = add_buffer(reach_of(&tensors[i]));
        return;
    }
    for (int i = 0; i < count; i++)
        size += reach_of(&tensors[i]);

    unsigned char *next = add_buffer(size);
    for (int i = 0, first = one_in(2) ? (int)between(0, count - 1) : 0; i < count; i++) {
        restride_tensor *const tensor = &tensors[(first + i) % count];
        tensor->data = next;
        next += reach_of(tensor);
    }
}

static void place_together(int64_t slack)
{
    size_t size = 0;

    FOR_EACH_TENSOR(tensor, side) {
        size = reach_of(tensor) > size ? reach_of(tensor) : size;
    }

    unsigned char *const bytes = add_buffer(size + (size_t)slack);
    FOR_EACH_TENSOR(tensor, side) {
        tensor->data = bytes + (one_in(2) ? between(0, slack) : 0);
    }
}

/* Makes a source the view of the destination where it belongs, if it fits there. */
static void move_home(restride_tensor *src, const int64_t *start)
{
    restride_tensor home = *trial.tensors[DST];

    if (home.elem_size != src->elem_size || home.rank != src->rank || element_count(src) == 0)
        return;
    for (int k = 0; k < src->rank; k++) {
        if (start[k] < 0 || start[k] > home.sizes[k] - src->sizes[k] || element_count(&home) == 0)
            return;
        home.offset += start[k] * home.strides[k];
        home.sizes[k] = src->sizes[k];
    }
    *src = home;
}

static void move_some_sources_home(void)
{
    restride_tensor *const sources = trial.tensors[SRC];
    int64_t start[RESTRIDE_MAX_RANK] = {0};

    if (trial.kind == RESTRIDE_OPERATION_PAD)
        move_home(sources, trial.before);
    for (int i = 0; trial.kind == RESTRIDE_OPERATION_CONCAT && i < trial.counts[SRC];
         start[trial.dim] += sources[i++].sizes[trial.dim])
        if (one_in(2))
            move_home(&sources[i], start);
}

/* Returns the copy, or the original if it does not fit. */
static const void *copy_into_destination(const void *argument, size_t size)
{
    unsigned char *const start = trial.tensors[DST]->data;
    const size_t lead = -(uintptr_t)start % sizeof(int64_t), reach = reach_of(trial.tensors[DST]);

    if (!argument || lead + size > reach)
        return argument;
    return memcpy(start + lead + (size_t)between(0, (int64_t)(reach - lead - size)) / 8 * 8,
                  argument, size);
}

static void move_an_argument(void)
{
    if (is_indexed() && (trial.kind == RESTRIDE_OPERATION_PUT || one_in(2)))
        trial.given_indices =
            copy_into_destination(trial.given_indices, (size_t)main_tensor()->sizes[trial.dim] *
                                                           (trial.has_narrow_indices ? 4 : 8));
    else
        trial.given_value = copy_into_destination(trial.given_value,
                                                  (size_t)(halves_in(trial.tensors[SRC]) + 1) / 2);
}

void place_operands(void)
{
    trial.buffer_count = 0;
    if (trial.overlap == INTERLEAVED || trial.overlap == IN_PLACE || trial.overlap == ONE_BUFFER) {
        place_together(
            trial.overlap == ONE_BUFFER || (trial.overlap == IN_PLACE && one_in(3)) ? SLACK : 0);
        return;
    }
    place_apart(DST);
    place_apart(SRC);
    if (trial.overlap == AT_HOME)
        move_some_sources_home();
    if (trial.overlap == HOLDS_ARGUMENTS)
        move_an_argument();
    FOR_EACH_TENSOR(tensor, side) {
        if (element_count(tensor) == 0)
            tensor->data = NULL;
    }
}

void free_buffers(void)
{
    for (int i = 0; i < trial.buffer_count; i++)
        guarded_unmap(&trial.buffers[i].guarded);
}

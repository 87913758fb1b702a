#include "bench/layout.h"

#include <stdlib.h>
#include <string.h>

#include "bench/common.h"

static void require_of(const char *option, const char *text, restride_status status)
{
    if (status != RESTRIDE_OK)
        die("%s %s: %s", option, text, restride_last_error());
}

/* Returns how many there are. */
static int read_numbers(const char *option, const char *text, int64_t least, int64_t most,
                        int64_t *numbers)
{
    char *end;
    int count = 0;

    for (const char *next = text; count == 0 || *end; next = end + 1) {
        if (count == RESTRIDE_MAX_RANK)
            die("%s takes at most %d numbers", option, RESTRIDE_MAX_RANK);
        numbers[count] = strtoll(next, &end, 10);
        if (end == next || (*end && *end != ',') || numbers[count] < least || numbers[count] > most)
            die("%s takes numbers from %lld to %lld with commas between them, not \"%s\"", option,
                (long long)least, (long long)most, text);
        count++;
    }
    return count;
}

static restride_type read_type(const char *option, const char *name)
{
    restride_type type;

    if (!type_by_name(name, &type))
        die("%s takes " TYPE_NAMES ", not \"%s\"", option, name);
    return type;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Applies a START:STOP:STEP or an index as NumPy does, except that an index keeps its dimension.
 * Returns what follows it. */
static const char *apply_range(restride_tensor *view, int dim, const char *next, const char *text)
{
    const int64_t size = view->sizes[dim];
    int64_t fields[3] = {0}, bounds[2];
    bool given[3] = {false};
    int count = 0;

    for (char *end; count == 0 || (count < 3 && *next == ':' && next++); next = end, count++) {
        fields[count] = clamp(strtoll(next, &end, 10), -2 * size, 2 * size);
        given[count] = end != next;
    }

    const int64_t step = given[2] ? fields[2] : 1, low = step < 0 ? -1 : 0;
    if ((*next && *next != ',') || step == 0 || (count == 1 && !given[0]))
        die("--slice takes an index or START:STOP:STEP for each dimension, not \"%s\"", text);
    for (int i = 0; i < 2; i++) {
        const int64_t index = fields[i] < 0 ? fields[i] + size : fields[i];

        bounds[i] = count == 1 ? index
                    : given[i] ? clamp(index, low, size + low)
                               : low + (i == (step > 0)) * size;
    }

    const int64_t taken =
        count == 1 ? 1 : (bounds[1] - bounds[0] + step - (step > 0 ? 1 : -1)) / step;
    if (taken < 1)
        die("--slice %s leaves nothing of dimension %d", text, dim);
    require_of("--slice", text, restride_slice(view, view, dim, bounds[0], taken, step));
    return next;
}

static void apply_slice(restride_tensor *view, const char *text)
{
    const char *next = text;

    for (int dim = 0; dim == 0 || *next++; dim++) {
        if (dim == view->rank)
            die("--slice %s has more than the %d dimensions of --shape", text, view->rank);
        next = apply_range(view, dim, next, text);
    }
}

static void apply_flips(restride_tensor *view, const char *text)
{
    int64_t dims[RESTRIDE_MAX_RANK];

    for (int i = read_numbers("--flip", text, 0, view->rank - 1, dims); i-- > 0;)
        require_of("--flip", text, restride_flip(view, view, (int)dims[i]));
}

static void apply_permutation(restride_tensor *view, const char *text)
{
    int64_t dims[RESTRIDE_MAX_RANK];
    int order[RESTRIDE_MAX_RANK];

    if (read_numbers("--permute", text, 0, view->rank - 1, dims) != view->rank)
        die("--permute %s must name all %d dimensions of --shape", text, view->rank);
    for (int k = 0; k < view->rank; k++)
        order[k] = (int)dims[k];
    require_of("--permute", text, restride_permute(view, view, order));
}

static void make_dense(restride_tensor *tensor, restride_type type, int rank, const int64_t *sizes)
{
    if (restride_wrap(tensor, NULL, element_types[type].size, rank, sizes) != RESTRIDE_OK ||
        tensor_bytes(tensor) > (uint64_t)WORKLOAD_MAX_BYTES)
        die("--shape makes more than %d GiB", (int)(WORKLOAD_MAX_BYTES >> 30));
}

struct workload layout_workload(const struct layout *layout)
{
    struct workload row = {.group = "layout"};
    int64_t sizes[RESTRIDE_MAX_RANK];
    const int rank = read_numbers("--shape", layout->shape, 1, WORKLOAD_MAX_BYTES, sizes);
    const restride_type from = layout->type ? read_type("--type", layout->type) : RESTRIDE_F32;
    const restride_type to = layout->to ? read_type("--to", layout->to) : from;

    make_dense(&row.src, from, rank, sizes);
    if (layout->slice)
        apply_slice(&row.src, layout->slice);
    if (layout->flip)
        apply_flips(&row.src, layout->flip);
    if (layout->permute)
        apply_permutation(&row.src, layout->permute);
    make_dense(&row.dst, to, rank, row.src.sizes);

    if (to != from)
        row.cast = (struct cast){.converts = true, .dst_type = to, .src_type = from};
    for (size_t k = 0, length = 0; k < (size_t)rank && length < sizeof row.name; k++)
        length += (size_t)snprintf(row.name + length, sizeof row.name - length, "%s%lld",
                                   k ? "x" : "", (long long)sizes[k]);
    return row;
}

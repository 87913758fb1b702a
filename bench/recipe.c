/* From a recipe to its row. */
#include "bench/recipe.h"

#include <stdlib.h>
#include <string.h>

static void require_of(const char *option, const char *text, restride_status status)
{
    if (status != RESTRIDE_OK)
        die("%s %s: %s", option, text, restride_last_error());
}

int read_numbers(const char *option, const char *text, int64_t least, int64_t most,
                 int64_t *numbers)
{
    int count = 0;
    char *end;

    for (const char *next = text; next; next = list_rest(next), count++) {
        if (count == RESTRIDE_MAX_RANK)
            die("%s takes at most %d numbers", option, RESTRIDE_MAX_RANK);
        numbers[count] = strtoll(next, &end, 10);
        if (end == next || (*end && *end != ',') || numbers[count] < least || numbers[count] > most)
            die("%s takes numbers from %lld to %lld, not \"%s\"", option, (long long)least,
                (long long)most, text);
    }
    return count;
}

static restride_type read_type(const struct recipe *recipe, const char *option, const char *name)
{
    const restride_type type = type_by_name(name);

    if ((int)type >= TYPE_COUNT && !recipe->name)
        die("%s takes " TYPE_NAMES ", not \"%s\"", option, name);
    return type;
}

/* Applies a START:STOP:STEP or an index as NumPy does, except that an index keeps its dimension. */
static void apply_range(restride_tensor *view, int dim, const char *next, const char *text)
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
}

static void take_view(restride_tensor *view, const struct recipe *recipe)
{
    const char *range = recipe->slice, *const permute = recipe->permute;
    int64_t dims[RESTRIDE_MAX_RANK];
    int order[RESTRIDE_MAX_RANK];

    for (int dim = 0; range; range = list_rest(range), dim++) {
        if (dim == view->rank)
            die("--slice %s has more than the %d dimensions of --shape", recipe->slice, view->rank);
        apply_range(view, dim, range, recipe->slice);
    }
    for (int i = read_numbers("--flip", recipe->flip, 0, view->rank - 1, dims); i-- > 0;)
        require_of("--flip", recipe->flip, restride_flip(view, view, (int)dims[i]));
    if (!permute)
        return;
    if (read_numbers("--permute", permute, 0, view->rank - 1, dims) != view->rank)
        die("--permute %s must name all %d dimensions of --shape", permute, view->rank);
    for (int k = 0; k < view->rank; k++)
        order[k] = (int)dims[k];
    require_of("--permute", permute, restride_permute(view, view, order));
}

static restride_tensor dense(size_t elem_size, int rank, const int64_t *sizes)
{
    restride_tensor tensor;

    if (restride_wrap(&tensor, NULL, elem_size, rank, sizes) != RESTRIDE_OK ||
        tensor_bytes(&tensor) > (uint64_t)WORKLOAD_MAX_BYTES)
        die("--shape makes more than 64 GiB");
    return tensor;
}

/* A row of the command line is named after its shape. */
static void name_row(struct workload *row, const struct recipe *recipe, int kib)
{
    const char *const name = recipe->name ? strchr(recipe->name, '/') + 1 : recipe->shape;

    sscanf(recipe->name ? recipe->name : "layout", "%63[^/]", row->group);
    snprintf(row->name, sizeof row->name, "%s", name);
    for (char *comma; (comma = strchr(row->name, ','));)
        *comma = 'x';
    if (strchr(name, '*'))
        sprintf(strchr(row->name, '*'), "%d%c", kib < 1024 ? kib : kib / 1024,
                kib < 1024 ? 'K' : 'M');
}

struct workload recipe_workload(const struct recipe *recipe, int kib)
{
    const restride_type from = read_type(recipe, "--type", recipe->type ? recipe->type : "f32");
    const restride_type to = recipe->to ? read_type(recipe, "--to", recipe->to) : from;
    const bool is_open = recipe->name && *recipe->shape == '*';
    struct workload row = {.dst_type = to, .src_type = from, .recipe = recipe};
    int64_t sizes[RESTRIDE_MAX_RANK] = {INT64_C(8192) * kib /
                                        LARGER(types[to].bits, types[from].bits)};
    const int rank =
        is_open + read_numbers("--shape", is_open ? list_rest(recipe->shape) : recipe->shape, 1,
                               WORKLOAD_MAX_BYTES, sizes + is_open);

    for (int k = 1; is_open && k < rank; k++)
        sizes[0] /= sizes[k];
    row.converts = to != from || (recipe->to && recipe->name);
    row.src = recipe->traits & PIXELS ? dense((size_t)sizes[rank - 1], rank - 1, sizes)
                                      : dense(type_size(from), rank, sizes);
    if (recipe->traits & TRANSPOSED)
        memcpy(row.src.strides, (int64_t[]){1, sizes[0]}, sizeof(int64_t[2]));
    take_view(&row.src, recipe);
    row.dst = dense(row.converts ? type_size(to) : row.src.elem_size, row.src.rank, row.src.sizes);
    if (recipe->scaling) {
        row.scaling = strcmp(recipe->scaling, "all") == 0 ? SCALE_ALL : SCALE_BY_INDEX;
        row.scaled_dim = (int)strtol(recipe->scaling, NULL, 10);
    }
    name_row(&row, recipe, kib);
    return row;
}

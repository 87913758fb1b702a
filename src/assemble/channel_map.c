#include "src/assemble/channel_map.h"

#include "src/base/arithmetic.h"

static void apply(const struct rsd_conversion *conversion, void *out, const void *in, int64_t count,
                  const struct rsd_position *at)
{
    const struct rsd_channel_map *const map = (const struct rsd_channel_map *)conversion;

    (void)at;
    map->kernel(out, in, count, &map->bytes);
}

/* A *cell* is what one index stands for in a pixel. Returns its bytes, and its dimensions as a bit
 * set. */
static int64_t find_cell(uint64_t *dims, const struct rsd_request *request)
{
    const restride_tensor *const dst = request->dsts, *const src = request->srcs;
    int64_t cell = (int64_t)dst->elem_size;

    *dims = 0;
    for (int k = 0; k < dst->rank && cell <= RSD_LANE / 2; k++) {
        if (k != request->dim && dst->sizes[k] <= RSD_LANE && rsd_byte_stride(dst, k) == cell &&
            rsd_byte_stride(src, k) == cell) {
            *dims |= rsd_bit(k);
            cell *= dst->sizes[k];
            k = -1;
        }
    }
    return cell;
}

static bool is_pixel(const restride_tensor *tensor, int dim, int64_t cell)
{
    return cell <= RSD_LANE && tensor->sizes[dim] <= RSD_LANE &&
           tensor->sizes[dim] * cell <= RSD_LANE &&
           (tensor->sizes[dim] == 1 || rsd_abs(rsd_byte_stride(tensor, dim)) == cell);
}

/* How many cells of a pixel lie below that of an index. */
static int64_t place_of(int64_t index, const restride_tensor *tensor, int dim)
{
    return rsd_byte_stride(tensor, dim) < 0 ? tensor->sizes[dim] - 1 - index : index;
}

/* The other dimensions, and then the bytes of a pixel. */
static void spell_pixels(restride_tensor *out, const restride_tensor *tensor, int dim, int64_t cell,
                         uint64_t cell_dims)
{
    out->data = tensor->data;
    out->offset = tensor->offset * (int64_t)tensor->elem_size - place_of(0, tensor, dim) * cell;
    out->elem_size = 1;
    out->rank = 0;
    for (int k = 0; k < tensor->rank; k++) {
        if (k != dim && !(cell_dims & rsd_bit(k))) {
            out->sizes[out->rank] = tensor->sizes[k];
            out->strides[out->rank++] = rsd_byte_stride(tensor, k);
        }
    }
    out->sizes[out->rank] = tensor->sizes[dim] * cell;
    out->strides[out->rank++] = 1;
}

static void map_first_pixel(struct rsd_byte_map *map, const struct rsd_request *request, int cell)
{
    const restride_tensor *const dst = request->dsts, *const src = request->srcs;
    const uint8_t *const value = request->value;
    const int dim = request->dim;

    for (int k = 0; k < dst->sizes[dim]; k++) {
        const int64_t index = request->indices[k], to = place_of(k, dst, dim) * cell;
        for (int byte = 0; byte < cell; byte++) {
            if (index == RESTRIDE_FILL_INDEX) {
                map->indices[to + byte] = RSD_NO_BYTE;
                map->constants[to + byte] = value ? value[(size_t)byte % dst->elem_size] : 0;
            } else {
                map->indices[to + byte] =
                    (uint8_t)(place_of(index < 0 ? index + src->sizes[dim] : index, src, dim) *
                                  cell +
                              byte);
            }
        }
    }
}

/* Bytes after the lane's last pixel stay as they are, which matters in place. */
static void map_other_pixels(struct rsd_byte_map *map)
{
    for (int at = map->dst_size; at < RSD_LANE; at++) {
        const uint8_t before = map->indices[at - map->dst_size];
        const bool is_mapped = at < map->pixels * map->dst_size;
        map->indices[at] = (uint8_t)(!is_mapped              ? at
                                     : before == RSD_NO_BYTE ? before
                                                             : before + map->src_size);
        map->constants[at] = is_mapped ? map->constants[at - map->dst_size] : 0;
    }
}

bool rsd_find_channel_map(struct rsd_channel_map *map, restride_tensor *dst, restride_tensor *src,
                          const struct rsd_request *request)
{
    const int dim = request->dim;
    uint64_t cell_dims;
    const int64_t cell = find_cell(&cell_dims, request);
    const struct rsd_set *set = rsd_sets[rsd_options_isa(request->options)];

    if (!is_pixel(request->dsts, dim, cell) || !is_pixel(request->srcs, dim, cell))
        return false;

    const int dst_size = (int)(request->dsts->sizes[dim] * cell),
              src_size = (int)(request->srcs->sizes[dim] * cell);
    RSD_CHECK(dst_size > 0);
    while (!set->map_bytes)
        set = set->base;
    *map = (struct rsd_channel_map){
        .conversion = {(size_t)dst_size, (size_t)src_size, .dim = -1, .apply = apply},
        .kernel = set->map_bytes,
        .bytes = {.dst_size = dst_size,
                  .src_size = src_size,
                  .pixels = RSD_LANE / (int)rsd_max(dst_size, src_size)},
    };
    map_first_pixel(&map->bytes, request, (int)cell);
    map_other_pixels(&map->bytes);
    spell_pixels(dst, request->dsts, dim, cell, cell_dims);
    spell_pixels(src, request->srcs, dim, cell, cell_dims);
    return true;
}

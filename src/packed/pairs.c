#include "src/packed/pairs.h"

#include "src/base/arithmetic.h"
#include "src/problem/elements.h"

enum { BUFFER_BYTES = 4096 };

bool rsd_pairs_stay_together(const struct rsd_transfer *transfer)
{
    const struct rsd_nest *const nest = &transfer->nest;
    struct rsd_offset bits = rsd_first_element(transfer);

    for (int k = 1; k < nest->count; k++) {
        bits.src |= nest->axes[k].src;
        bits.dst |= nest->axes[k].dst;
    }
    return !transfer->ordered && nest->axes[0].extent % 2 == 0 &&
           (!transfer->is_packed[RSD_SRC] || bits.src % 2 == 0) &&
           (!transfer->is_packed[RSD_DST] || bits.dst % 2 == 0);
}

void rsd_spell_pairs(restride_tensor *out, const struct rsd_transfer *transfer, enum rsd_side side,
                     const void *data)
{
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_offset first = rsd_first_element(transfer);
    const int64_t per_byte = transfer->is_packed[side] ? 2 : 1;
    const int last = nest->count - 1;

    out->data = (void *)data;
    out->offset = (side == RSD_SRC ? first.src : first.dst) / per_byte;
    out->elem_size = 1;
    out->rank = nest->count;
    out->sizes[last] = rsd_cell_bytes(nest, side) / per_byte;
    out->strides[last] = 1;
    for (int k = 1; k < nest->count; k++) {
        out->sizes[last - k] = nest->axes[k].extent;
        out->strides[last - k] = rsd_stride(&nest->axes[k], side) / per_byte;
    }
}

static void apply(const struct rsd_conversion *conversion, void *out, const void *in, int64_t count,
                  const struct rsd_position *at)
{
    static const struct rsd_factors no_factors;
    const struct rsd_pair_conversion *const pairs = (const struct rsd_pair_conversion *)conversion;
    const struct rsd_transfer *const transfer = pairs->transfer;
    const bool unpacks = transfer->is_packed[RSD_SRC], packs = transfer->is_packed[RSD_DST];
    _Alignas(RSD_LINE) char buffer[BUFFER_BYTES]; /* between two 4-bit types, it works in place */

    for (int64_t done = 0; done < count; done += BUFFER_BYTES / 2) {
        const int64_t length = rsd_min(count - done, BUFFER_BYTES / 2);
        const struct rsd_position position =
            rsd_position_of(transfer->conversion, &transfer->start, 2 * (at->index + done));
        char *const to = (char *)out + (size_t)done * conversion->dst_size;
        const char *const from = (const char *)in + (size_t)done * conversion->src_size;

        if (unpacks)
            pairs->kernels->unpack_pairs(buffer, from, length, &no_factors);
        transfer->conversion->apply(transfer->conversion, packs ? buffer : to,
                                    unpacks ? buffer : from, 2 * length, &position);
        if (packs)
            pairs->kernels->pack_pairs(to, buffer, length, &no_factors);
    }
}

struct rsd_pair_conversion rsd_convert_pairs(const struct rsd_transfer *transfer,
                                             const restride_options *options)
{
    const struct rsd_conversion *const single = transfer->conversion;
    const bool is_placed = single->dim >= 0;

    return (struct rsd_pair_conversion){
        {.dst_size = transfer->is_packed[RSD_DST] ? 1 : 2 * single->dst_size,
         .src_size = transfer->is_packed[RSD_SRC] ? 1 : 2 * single->src_size,
         .dim = is_placed ? RSD_EVERY_DIM : -1,
         .extent = is_placed ? rsd_nest_units(&transfer->nest) / 2 : 0,
         .apply = apply},
        transfer,
        rsd_converters_for(options)};
}

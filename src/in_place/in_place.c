#include "src/in_place/in_place.h"

#include "src/base/error.h"
#include "src/in_place/permute.h"
#include "src/in_place/shift.h"
#include "src/in_place/tiles.h"
#include "src/memory/allocation.h"

/* In multiples of the tuning's `thread_share`. A smaller temporary stays in the caches. */
enum { LEAST_SHIFTED = 1, LEAST_TILED = 1, LEAST_PERMUTED = 8 };

static restride_status shift(struct rsd_in_place *done, const struct rsd_shift *planned,
                             const struct rsd_errand *errand)
{
    const struct rsd_transfer *const transfer = errand->transfer;
    struct rsd_block scratch;

    RSD_TRY(
        rsd_allocate(&scratch, rsd_shift_scratch(errand->options), &errand->options->allocator));
    rsd_shift(errand->dst_data + transfer->offsets.dst, errand->src_data + transfer->offsets.src,
              planned, scratch.data, errand->options);
    rsd_free(scratch.allocation);
    *done = (struct rsd_in_place){"shift", 1};
    return RESTRIDE_OK;
}

/* Apart, so that a permutation does not pay for its frame. */
__attribute__((noinline)) static restride_status rotate_tiles(struct rsd_in_place *done, char *low,
                                                              const struct rsd_nest *nest,
                                                              const restride_options *options)
{
    struct rsd_tiles tiles;
    struct rsd_block scratch;

    if (!rsd_plan_tiles(&tiles, nest, options) || tiles.bytes > rsd_most_tile_bytes(options))
        return RESTRIDE_OK;

    const int parts = rsd_tile_parts(&tiles, INT64_MAX, options);
    RSD_TRY(rsd_allocate(&scratch, parts * tiles.bytes, &options->allocator));
    *done =
        (struct rsd_in_place){"tiles", rsd_rotate_tiles(low, &tiles, scratch.data, parts, options)};
    rsd_free(scratch.allocation);
    return RESTRIDE_OK;
}

static restride_status permute(struct rsd_in_place *done, char *low, const struct rsd_nest *nest,
                               const restride_options *options)
{
    struct rsd_permutation permutation;
    struct rsd_block scratch;

    if (!rsd_plan_permutation(&permutation, nest, options))
        return RESTRIDE_OK;
    RSD_TRY(rsd_allocate(&scratch, permutation.scratch_bytes, &options->allocator));
    *done = (struct rsd_in_place){"cycles", rsd_permute(low, &permutation, scratch.data, options)};
    rsd_free(scratch.allocation);
    return RESTRIDE_OK;
}

restride_status rsd_try_in_place(struct rsd_in_place *done, const struct rsd_errand *errand)
{
    const struct rsd_transfer *const transfer = errand->transfer;
    const int64_t shares = rsd_nest_units(&transfer->nest) * transfer->nest.axes[0].src /
                           rsd_options_target(errand->options).tuning->thread_share;
    const int64_t apart =
        (int64_t)(((uint64_t)(uintptr_t)errand->dst_data + (uint64_t)transfer->offsets.dst) -
                  ((uint64_t)(uintptr_t)errand->src_data + (uint64_t)transfer->offsets.src));
    struct rsd_shift planned = {&transfer->nest, transfer->conversion, &transfer->start, false};
    char *const low = errand->dst_data + transfer->dst.low;
    struct rsd_nest nest;

    done->method = NULL;
    if (transfer->ordered)
        return RESTRIDE_OK;
    if (shares >= LEAST_SHIFTED && rsd_find_direction(&planned, apart))
        return shift(done, &planned, errand);
    if (transfer->conversion || low != errand->src_data + transfer->src.low)
        return RESTRIDE_OK;

    rsd_nest_assign(&nest, &transfer->nest);
    rsd_nest_start_low(&nest);
    if (shares >= LEAST_TILED)
        RSD_TRY(rotate_tiles(done, low, &nest, errand->options));
    if (shares >= LEAST_PERMUTED && !done->method)
        RSD_TRY(permute(done, low, &nest, errand->options));
    return RESTRIDE_OK;
}

#include "src/convert/range.h"

#include "src/base/error.h"
#include "src/base/options.h"
#include "src/convert/quantise.h"
#include "src/convert/types.h"
#include "src/problem/overlap.h"

static restride_status place(struct rsd_memory *memory, const restride_tensor *tensor,
                             restride_type type, const char *name)
{
    struct rsd_span span;

    RSD_TRY(rsd_check_layout(&span, tensor, name));
    RSD_TRY(rsd_check_elements(tensor, type, name));
    RSD_TRY(rsd_check_address(&span, tensor->data, name));
    *memory = rsd_memory_of(tensor, tensor->data, span);
    return RESTRIDE_OK;
}

restride_status restride_block_range(const restride_tensor *least, const restride_tensor *greatest,
                                     const restride_tensor *src, restride_type src_type,
                                     const int64_t *blocks, const restride_options *options)
{
    static const char *const names[RSD_BOUNDS] = {"`least`", "`greatest`"};
    const restride_tensor *const bounds[RSD_BOUNDS] = {least, greatest};
    struct rsd_memory read, written[RSD_BOUNDS];

    RSD_TRY(rsd_check_type(src_type, "src_type", NULL, NULL));
    if (rsd_types[src_type].bits < 8)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "the source is %s; it must have at least 8 bits",
                        rsd_types[src_type].name);
    RSD_TRY(place(&read, src, src_type, "the source"));
    if (src->rank > 0)
        RSD_REQUIRE(blocks);
    for (int bound = 0; bound < RSD_BOUNDS; bound++) {
        RSD_TRY(place(&written[bound], bounds[bound], RESTRIDE_F32, names[bound]));
        RSD_TRY(rsd_check_blocks(bounds[bound], names[bound], src, blocks));
    }
    if (read.low == read.high)
        return RESTRIDE_OK;

    for (int bound = 0; bound < RSD_BOUNDS; bound++)
        if (rsd_may_overlap(written[bound], read) || rsd_may_overlap_itself(bounds[bound]))
            return RSD_FAIL(RESTRIDE_ERR_OVERLAP, "%s may share bytes with the source or itself",
                            names[bound]);
    if (rsd_may_overlap(written[RSD_LEAST], written[RSD_GREATEST]))
        return RSD_FAIL(RESTRIDE_ERR_OVERLAP, "`least` and `greatest` may share bytes");
    rsd_find_ranges(bounds, src, src_type, blocks, rsd_options(options));
    return RESTRIDE_OK;
}

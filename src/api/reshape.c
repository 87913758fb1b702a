/* Results that may own memory: a view if the rules allow one, else allocate and copy. */
#include <inttypes.h>
#include <string.h>

#include "src/base/error.h"
#include "src/layout/shape.h"
#include "src/layout/strides.h"
#include "src/layout/view.h"
#include "src/memory/allocation.h"

restride_status restride_allocate(restride_tensor *out, size_t elem_size, int rank,
                                  const int64_t *sizes, const restride_options *options)
{
    restride_tensor draft;
    struct rsd_span span;
    struct rsd_block block = {0};

    RSD_REQUIRE(out);
    RSD_TRY(rsd_draft_dense(&draft, &span, elem_size, rank, sizes));
    if (span.count > 0)
        RSD_TRY(rsd_allocate(&block, span.high, &rsd_options(options)->allocator));
    if (block.data && rsd_is_packed(&draft) && span.count % 2 != 0)
        ((char *)block.data)[span.high - 1] = 0;
    rsd_publish_dense(out, &draft, block.data, block.allocation);
    return RESTRIDE_OK;
}

void restride_release(restride_tensor *tensor)
{
    if (!tensor || !tensor->allocation)
        return;
    rsd_free(tensor->allocation);
    memset(tensor, 0, sizeof *tensor);
}

static restride_status check_source(struct rsd_span *span, const restride_tensor *src)
{
    RSD_TRY(rsd_check_layout(span, src, "the source"));
    return rsd_check_address(span, src->data, "the source");
}

/* The copy has the source's sizes. Being dense, it then takes the draft's without moving. */
static restride_status publish_copy(restride_tensor *out, restride_tensor *draft,
                                    const restride_tensor *src, const restride_options *options)
{
    restride_tensor copy;

    RSD_TRY(restride_allocate(&copy, src->elem_size, src->rank, src->sizes, options));
    const restride_status status = restride_copy(&copy, src, options);
    if (status != RESTRIDE_OK) {
        rsd_free(copy.allocation);
        return status;
    }

    restride_allocation *const replaced = out == src ? src->allocation : NULL;
    draft->elem_size = src->elem_size;
    rsd_dense_strides(draft->strides, draft->rank, draft->sizes);
    rsd_publish_dense(out, draft, copy.data, copy.allocation);
    if (replaced)
        rsd_free(replaced);
    return RESTRIDE_OK;
}

/* For a source that is dense or empty. The offset of an empty one may hold anything. */
static void publish_dense_view(restride_tensor *out, restride_tensor *draft,
                               const restride_tensor *src, const struct rsd_span *span,
                               bool fold_offset)
{
    rsd_dense_strides(draft->strides, draft->rank, draft->sizes);
    rsd_publish_view(out, draft, src, fold_offset ? 0 : src->offset);
    if (fold_offset && span->count > 0)
        out->data = (char *)out->data + span->low;
}

/* Gives the elements of `src` the sizes of `draft`. */
static restride_status view_or_copy(restride_tensor *out, restride_tensor *draft,
                                    const restride_tensor *src, const struct rsd_span *span,
                                    restride_copy_mode mode, const restride_options *options)
{
    const bool must_be_dense = mode == RESTRIDE_COPY_UNLESS_DENSE;
    struct rsd_seam seam;

    if ((unsigned)mode > RESTRIDE_COPY_UNLESS_DENSE)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%d is not a copy mode", (int)mode);

    const bool starts_in_mid_byte = rsd_is_packed(src) && src->offset % 2 != 0;
    if (span->count == 0 || (must_be_dense && !starts_in_mid_byte &&
                             rsd_strides_are_dense(src->rank, src->sizes, src->strides))) {
        publish_dense_view(out, draft, src, span, must_be_dense);
        return RESTRIDE_OK;
    }
    if (must_be_dense || mode == RESTRIDE_COPY_ALWAYS)
        return publish_copy(out, draft, src, options);

    if (rsd_reshape_strides(draft->strides, &seam, draft->rank, draft->sizes, src->rank, src->sizes,
                            src->strides)) {
        rsd_publish_view(out, draft, src, src->offset);
        return RESTRIDE_OK;
    }
    if (mode == RESTRIDE_COPY_IF_NEEDED)
        return publish_copy(out, draft, src, options);
    return RSD_FAIL(RESTRIDE_ERR_NEEDS_COPY,
                    "cannot view %s as %s: dimensions %d and %d do not merge: stride %" PRId64
                    " is not %" PRId64 " * %" PRId64,
                    rsd_shape_text(src->rank, src->sizes).text,
                    rsd_shape_text(draft->rank, draft->sizes).text, seam.outer, seam.inner,
                    src->strides[seam.outer], src->sizes[seam.inner], src->strides[seam.inner]);
}

restride_status restride_reshape(restride_tensor *out, const restride_tensor *src, int rank,
                                 const int64_t *sizes, restride_copy_mode mode,
                                 const restride_options *options)
{
    restride_tensor draft;
    struct rsd_span span;

    RSD_REQUIRE(out);
    RSD_TRY(check_source(&span, src));
    RSD_TRY(rsd_shape_reshaped(&draft, src, rank, sizes));
    return view_or_copy(out, &draft, src, &span, mode, options);
}

restride_status restride_collapse(restride_tensor *out, const restride_tensor *src, int rank,
                                  const int *group_lengths, restride_copy_mode mode,
                                  const restride_options *options)
{
    restride_tensor draft;
    struct rsd_span span;

    RSD_REQUIRE(out);
    RSD_TRY(check_source(&span, src));
    RSD_TRY(rsd_shape_collapsed(&draft, src, rank, group_lengths));
    return view_or_copy(out, &draft, src, &span, mode, options);
}

restride_status restride_expand(restride_tensor *out, const restride_tensor *src,
                                const int *group_lengths, int rank, const int64_t *sizes)
{
    restride_tensor draft;
    struct rsd_span span;

    RSD_REQUIRE(out);
    RSD_TRY(check_source(&span, src));
    RSD_TRY(rsd_shape_expanded(&draft, src, group_lengths, rank, sizes));
    return view_or_copy(out, &draft, src, &span, RESTRIDE_COPY_NEVER, NULL);
}

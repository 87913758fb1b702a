#include "src/problem/overlap.h"

#include "src/base/arithmetic.h"

enum { MOST_TRIES = 256 };

/* How many bytes from its lowest address one side reaches, modulo `period`. Capped at `period`. */
static int64_t reach_within(const struct rsd_nest *nest, enum rsd_side side, int64_t period)
{
    int64_t reach = rsd_cell_bytes(nest, side);

    for (int k = 1; k < nest->count; k++)
        reach += (nest->axes[k].extent - 1) * (rsd_abs(rsd_stride(&nest->axes[k], side)) % period);
    return rsd_min(reach, period);
}

/*
 * Two halves of a matrix, or two channels of an image, have spans that cross. But modulo the pitch
 * each keeps to a range of its own. Any stride may be that pitch.
 */
static bool interleaves(const struct rsd_nest *nest, uintptr_t dst_low, uintptr_t src_low)
{
    for (int k = 1; k < nest->count; k++) {
        for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
            const int64_t period = rsd_abs(rsd_stride(&nest->axes[k], side));
            if (period == 0)
                continue;
            const int64_t apart = (int64_t)((uint64_t)dst_low - src_low) % period;
            const int64_t dst_start = apart < 0 ? apart + period : apart;
            if (reach_within(nest, RSD_SRC, period) <= dst_start &&
                reach_within(nest, RSD_DST, period) <= period - dst_start)
                return true;
        }
    }
    return false;
}

/*
 * Go up from one side's lowest byte, and down from the other's highest. The sides share a byte if
 * those steps can add up to the distance between the two. A *term* is a stride of either side.
 */
struct terms {
    int count;
    uint64_t slack; /* what the two cells can add */
    int tries_left;
    struct term {
        uint64_t stride, most;
        uint64_t reach, divisor; /* of this term and all smaller ones */
    } of[2 * RSD_MAX_AXES];      /* by ascending stride */
};

static void add_term(struct terms *terms, int64_t extent, int64_t stride)
{
    const struct term term = {(uint64_t)rsd_abs(stride), (uint64_t)extent - 1, 0, 0};
    int at = 0;

    if (stride == 0)
        return;
    while (at < terms->count && terms->of[at].stride < term.stride)
        at++;
    if (at < terms->count && terms->of[at].stride == term.stride) {
        terms->of[at].most += term.most;
        return;
    }
    for (int i = terms->count++; i > at; i--)
        terms->of[i] = terms->of[i - 1];
    terms->of[at] = term;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* With the first `count` terms. Strides that nest leave two choices each, so few tries settle it.
 */
static bool may_add_up(struct terms *terms, int count, uint64_t sum)
{
    if (count == 0)
        return sum <= terms->slack;

    const struct term *const term = &terms->of[count - 1];
    const uint64_t others = term->reach - term->most * term->stride;
    if (sum % term->divisor > terms->slack)
        return false;
    for (uint64_t steps = sum > others ? (sum - others - 1) / term->stride + 1 : 0;
         steps <= term->most && steps <= sum / term->stride; steps++)
        if (--terms->tries_left < 0 || may_add_up(terms, count - 1, sum - steps * term->stride))
            return true;
    return false;
}

static bool may_meet(struct terms *terms, uintptr_t low, uintptr_t other_high)
{
    uint64_t reach = terms->slack, divisor = 0;

    for (struct term *term = terms->of; term < terms->of + terms->count; term++) {
        term->reach = reach += term->most * term->stride;
        term->divisor = divisor = common_divisor(term->stride, divisor);
    }
    terms->tries_left = MOST_TRIES;
    return may_add_up(terms, terms->count, other_high - 1 - low);
}

/* Apart, so that sides whose spans do not cross do not pay for its frame. */
__attribute__((noinline)) static bool sides_may_meet(const struct rsd_nest *nest, uintptr_t dst_low,
                                                     uintptr_t src_high)
{
    struct terms terms;

    terms.count = 0;
    terms.slack =
        (uint64_t)rsd_cell_bytes(nest, RSD_SRC) + (uint64_t)rsd_cell_bytes(nest, RSD_DST) - 2;
    for (int k = 1; k < nest->count; k++) {
        add_term(&terms, nest->axes[k].extent, nest->axes[k].src);
        add_term(&terms, nest->axes[k].extent, nest->axes[k].dst);
    }
    return may_meet(&terms, dst_low, src_high);
}

/* What the terms leave of the span is one element, or the bytes that odd strides of halves cross.
 */
static void add_tensor(struct terms *terms, const restride_tensor *tensor, struct rsd_span span)
{
    terms->slack += (uint64_t)(span.high - span.low - 1);
    for (int k = 0; k < tensor->rank; k++) {
        if (tensor->sizes[k] == 1 || (rsd_is_packed(tensor) && tensor->strides[k] % 2 != 0))
            continue;
        const int64_t stride = rsd_is_packed(tensor)
                                   ? tensor->strides[k] / 2
                                   : tensor->strides[k] * (int64_t)tensor->elem_size;
        add_term(terms, tensor->sizes[k], stride);
        terms->slack -= (uint64_t)((tensor->sizes[k] - 1) * rsd_abs(stride));
    }
}

bool rsd_may_overlap(const restride_tensor *a, struct rsd_span a_span, const restride_tensor *b,
                     struct rsd_span b_span)
{
    const uintptr_t a_low = (uintptr_t)a->data + (uintptr_t)a_span.low;
    const uintptr_t b_high = (uintptr_t)b->data + (uintptr_t)b_span.high;
    struct terms terms;

    if (a_span.count == 0 || b_span.count == 0 || b_high <= a_low ||
        (uintptr_t)a->data + (uintptr_t)a_span.high <= (uintptr_t)b->data + (uintptr_t)b_span.low)
        return false;
    terms.count = 0;
    terms.slack = 0;
    add_tensor(&terms, a, a_span);
    add_tensor(&terms, b, b_span);
    return may_meet(&terms, a_low, b_high);
}

static bool same_strides(const struct rsd_nest *nest)
{
    for (int k = 0; k < nest->count; k++)
        if (nest->axes[k].src != nest->axes[k].dst)
            return false;
    return true;
}

enum rsd_overlap rsd_find_overlap(const struct rsd_transfer *transfer, const void *dst_data,
                                  const void *src_data)
{
    const uintptr_t dst_low = (uintptr_t)dst_data + (uintptr_t)transfer->dst.low;
    const uintptr_t src_low = (uintptr_t)src_data + (uintptr_t)transfer->src.low;

    if ((uintptr_t)dst_data + (uintptr_t)transfer->dst.high <= src_low ||
        (uintptr_t)src_data + (uintptr_t)transfer->src.high <= dst_low)
        return RSD_APART;
    if (dst_low == src_low && !transfer->ordered && same_strides(&transfer->nest))
        return RSD_IN_PLACE;
    if (transfer->nest.count == 1 && !transfer->conversion)
        return RSD_SHIFTED;
    if (interleaves(&transfer->nest, dst_low, src_low) ||
        !sides_may_meet(&transfer->nest, dst_low,
                        (uintptr_t)src_data + (uintptr_t)transfer->src.high))
        return RSD_APART;
    return RSD_TANGLED;
}

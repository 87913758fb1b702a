#include "src/problem/overlap.h"

#include "src/base/arithmetic.h"
#include "src/problem/nest.h"

enum { MOST_TRIES = 256 };

/* The bytes from one index of a dimension to the next. It is 0 for an odd stride of halves, which
 * then counts as part of the run. */
static int64_t pitch_of(const restride_tensor *layout, int k)
{
    const int64_t stride = rsd_abs(rsd_stride_along(layout, k));

    return !rsd_is_packed(layout) ? stride : stride % 2 == 0 ? stride / 2 : 0;
}

static int rank_of(struct rsd_memory memory)
{
    return memory.layout ? memory.layout->rank : 0;
}

/* What the pitches leave of the span: usually one element. */
static int64_t run_of(struct rsd_memory memory)
{
    int64_t run = (int64_t)(memory.high - memory.low);

    for (int k = 0; k < rank_of(memory); k++)
        run -= (memory.layout->sizes[k] - 1) * pitch_of(memory.layout, k);
    return run;
}

/* How many bytes from its lowest address a tensor reaches, modulo `period`. Capped at `period`. */
static int64_t reach_within(struct rsd_memory memory, int64_t period)
{
    int64_t reach = run_of(memory);

    for (int k = 0; k < rank_of(memory); k++)
        reach += (memory.layout->sizes[k] - 1) * (pitch_of(memory.layout, k) % period);
    return rsd_min(reach, period);
}

/*
 * Two halves of a matrix, or two channels of an image, have spans that cross. But modulo the pitch
 * each keeps to a range of its own. This tries each pitch of `a`.
 */
static bool interleaves(struct rsd_memory a, struct rsd_memory b)
{
    for (int k = 0; k < rank_of(a); k++) {
        const int64_t period = pitch_of(a.layout, k);
        if (period == 0)
            continue;
        const int64_t apart = (int64_t)((uint64_t)b.low - a.low) % period;
        const int64_t b_start = apart < 0 ? apart + period : apart;
        if (reach_within(a, period) <= b_start && reach_within(b, period) <= period - b_start)
            return true;
    }
    return false;
}

/*
 * Go up from one tensor's lowest byte, and down from the other's highest. They share a byte if
 * those steps can add up to the distance between the two. A *term* is a pitch of either.
 */
struct terms {
    int count;
    uint64_t slack; /* what the two runs can add */
    int tries_left;
    struct term {
        uint64_t stride, most;
        uint64_t reach, divisor; /* of this term and all smaller ones */
    } of[2 * RSD_MAX_AXES];      /* by ascending stride */
};

static void add_term(struct terms *terms, int64_t extent, int64_t stride)
{
    const struct term term = {(uint64_t)stride, (uint64_t)extent - 1, 0, 0};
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

static void add_terms(struct terms *terms, struct rsd_memory memory)
{
    terms->slack += (uint64_t)run_of(memory) - 1;
    for (int k = 0; k < rank_of(memory); k++)
        add_term(terms, memory.layout->sizes[k], pitch_of(memory.layout, k));
}

bool rsd_may_meet(struct rsd_memory a, struct rsd_memory b)
{
    struct terms terms;

    if (interleaves(a, b) || interleaves(b, a))
        return false;
    terms.count = 0;
    terms.slack = 0;
    terms.tries_left = MOST_TRIES;
    add_terms(&terms, a);
    add_terms(&terms, b);

    uint64_t reach = terms.slack, divisor = 0;
    for (struct term *term = terms.of; term < terms.of + terms.count; term++) {
        term->reach = reach += term->most * term->stride;
        term->divisor = divisor = common_divisor(term->stride, divisor);
    }
    return may_add_up(&terms, terms.count, b.high - 1 - a.low);
}

bool rsd_may_overlap_itself(const restride_tensor *tensor)
{
    struct rsd_nest nest;

    if (rsd_element_count(tensor) == 0)
        return false;
    rsd_nest_of(&nest, (struct rsd_axis){rsd_stride_unit(tensor), 1, 1}, tensor, tensor);
    rsd_nest_sort(&nest);
    return !rsd_nest_is_injective(&nest);
}

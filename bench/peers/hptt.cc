/* HPTT with its default plans, with and without streaming stores. */
#include <climits>
#include <vector>

#include <hptt.h>

#include "bench/peers/shapes.h"

namespace
{
template <typename Word> void enter(contest *contest, const job *job)
{
    shape shape;
    corner corner;
    std::vector<int> order, sizes, whole;

    shape_of(&shape, job, sizeof(Word));
    if (!corner_of(&corner, &shape) || tensor_extent(&job->src) / sizeof(Word) > INT_MAX)
        return;
    /* It lists the innermost axis first. */
    for (int k = corner.rank - 1; k >= 0; k--) {
        order.push_back(corner.rank - 1 - corner.order[k]);
        sizes.push_back(static_cast<int>(corner.sizes[k]));
        whole.push_back(static_cast<int>(corner.whole[k]));
    }

    auto plan =
        hptt::create_plan(order.data(), corner.rank, Word(1), static_cast<Word *>(shape.src),
                          sizes.data(), whole.data(), Word(0), static_cast<Word *>(shape.dst),
                          nullptr, hptt::ESTIMATE, job->threads);
    enter_peer(contest, job, "hptt", [=] { plan->execute(); });
    if (job->threads > 1)
        enter_peer(contest, job, "hptt",
                   [=] { plan->template execute_expert<false, true, true>(); });
    else
        enter_peer(contest, job, "hptt",
                   [=] { plan->template execute_expert<false, false, true>(); });
}
} // namespace

void hptt_enter_copy(contest *contest, const job *job)
{
    switch (word_size(job->src.elem_size, sizeof(hptt::DoubleComplex))) {
    case sizeof(float):
        return enter<float>(contest, job);
    case sizeof(double):
        return enter<double>(contest, job);
    case sizeof(hptt::DoubleComplex):
        return enter<hptt::DoubleComplex>(contest, job);
    default:
        return;
    }
}

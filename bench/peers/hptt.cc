/* HPTT with its default plans, with and without streaming stores. */
#include <climits>

#include <hptt.h>

#include "bench/peers/shapes.hh"

template <typename Word> static void enter(const job &job)
{
    const Shape shape(job.dst, job.src, sizeof(Word));
    const auto corner = corner_of(shape);

    if (!corner || shape.span() > INT_MAX)
        return;

    /* It lists the innermost axis first. */
    std::vector<int> order(corner->order.rbegin(), corner->order.rend()),
        sizes(corner->sizes.rbegin(), corner->sizes.rend()),
        whole(corner->whole.rbegin(), corner->whole.rend());
    const int rank = int(order.size());
    for (int &axis : order)
        axis = rank - 1 - axis;

    auto plan =
        hptt::create_plan(order.data(), rank, Word(1), reinterpret_cast<Word *>(shape.src),
                          sizes.data(), whole.data(), Word(0), reinterpret_cast<Word *>(shape.dst),
                          nullptr, hptt::ESTIMATE, job.threads);
    enter_way(job, [=] { plan->execute(); });
    if (job.threads > 1)
        enter_way(job, [=] { plan->template execute_expert<false, true, true>(); });
    else
        enter_way(job, [=] { plan->template execute_expert<false, false, true>(); });
}

void peer_enter(const job *job)
{
    if (job->src.elem_size % sizeof(hptt::DoubleComplex) == 0)
        enter<hptt::DoubleComplex>(*job);
    else if (job->src.elem_size % sizeof(double) == 0)
        enter<double>(*job);
    else if (job->src.elem_size % sizeof(float) == 0)
        enter<float>(*job);
}

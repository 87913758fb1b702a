/* Planning a shuffle: which period to repeat, and the windows that make up each of its vectors. */
#ifndef RSD_PLAN_PATTERN_H
#define RSD_PLAN_PATTERN_H

#include "src/plan/method.h"

struct rsd_shuffle {
    const struct rsd_shuffler *shuffler; /* NULL if none applies */
    struct rsd_period period;
    int64_t cost; /* for each KiB, with planning spread over the whole copy */
};

static inline int64_t rsd_period_extent(const struct rsd_nest *nest, struct rsd_period period,
                                        int k)
{
    return k < period.axis ? nest->axes[k].extent : k == period.axis ? period.extent : 1;
}

static inline struct rsd_method rsd_shuffle_method(const struct rsd_shuffle *shuffle)
{
    return (struct rsd_method){
        .family = RSD_SHUFFLE,
        .run = shuffle->shuffler->run,
        .cost = shuffle->cost,
        .block_rows = 1,
        .block_columns = 1,
        .period = shuffle->period,
    };
}

/* A quick test that spares small copies the search below. */
bool rsd_shuffle_may_pay(int64_t cell, int64_t total_bytes, int64_t budget);

/* Estimates the cheapest shuffle whose period lies in the first `axis_count` axes, if any costs
 * less than `budget`. */
struct rsd_shuffle rsd_choose_shuffle(const struct rsd_gather *gather, int axis_count,
                                      int64_t total_bytes, int64_t budget);

/* Returns false if the pattern turns out not to fit. */
bool rsd_build_pattern(struct rsd_pattern *pattern, const struct rsd_shuffle *shuffle,
                       const struct rsd_gather *gather);

#endif

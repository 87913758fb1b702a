/* What the solvers of one phase share: the whole, the loops that they are in, and the band that is
 * being planned. */
#ifndef RSD_SOLVE_SOLVER_H
#define RSD_SOLVE_SOLVER_H

#include "src/plan/nodes.h"

/* Where the elements of the whole lie: in its tensor, or for one band in the buffer. */
struct rsd_view {
    int operand;
    enum rsd_side type; /* the side whose type they have there */
    int64_t offset;
    int still_loops; /* so many of the outermost loops do not move it */
    int64_t strides[RESTRIDE_MAX_RANK];
};

/* A box within some pieces. Dimensions that are not `cut` are whole. */
struct rsd_band {
    uint64_t cut;
    int64_t first[RESTRIDE_MAX_RANK], count[RESTRIDE_MAX_RANK]; /* `first` is from their start */
};

struct rsd_solver {
    struct rsd_builder *builder;
    const struct rsd_tuning *tuning;
    const struct rsd_problem *problem;
    const restride_tensor *shape; /* the whole */
    enum rsd_side whole_side;
    struct rsd_order order; /* without the dimensions that are left to a loop */
    int64_t sizes[2];       /* of each side's elements, in the units of its strides */
    bool is_packed[2];      /* it has 4-bit elements */
    bool is_scratch[2];     /* that side's tensor lies in the call's temporary */
    bool is_serial; /* the destinations may share bytes, so the order of the stores counts */
    bool is_far;    /* the job is larger than the caches, so even its small pieces stream */
    struct rsd_view whole, positions;

    /* From the outermost. Each turn of one goes `step` indices on along a dimension. */
    int loop_count;
    struct rsd_solver_loop {
        int dim;
        int64_t step;
    } loops[RSD_MOST_LOOPS];
    int first_band_loop;
    struct rsd_band band;
    bool is_cached; /* the band is meant to stay in the cache */
    bool streams;   /* and its source lines are prefetched */
};

/* `problem` is valid, counts whole elements, and has some. It is `original`, but for a side that
 * has become the temporary. */
void rsd_start_solver(struct rsd_solver *solver, struct rsd_builder *builder,
                      const struct rsd_problem *problem, const struct rsd_problem *original);

/* Returns the index of its counter. */
static inline int rsd_enter_loop(struct rsd_solver *solver, int dim, int64_t step)
{
    RSD_CHECK(solver->loop_count < RSD_MOST_LOOPS);
    solver->loops[solver->loop_count] = (struct rsd_solver_loop){dim, step};
    return solver->loop_count++;
}

/* The bytes of an element on the wider side, by which bands are measured. */
static inline int64_t rsd_widest_size(const struct rsd_solver *solver)
{
    const int64_t size = rsd_max(solver->sizes[RSD_SRC], solver->sizes[RSD_DST]);

    RSD_CHECK(size > 0);
    return size;
}

#endif

/* Runs one pass over one panel. */
#ifndef RSD_LOOPS_PASS_H
#define RSD_LOOPS_PASS_H

#include "src/loops/job.h"

/* The box of a pass whose lengths are all fixed. */
extern const int64_t rsd_fixed_box[RSD_BOX_ENTRIES];

/* A pass, with the extents of one panel. */
struct rsd_fitted_pass {
    const struct rsd_pass *pass;
    struct rsd_grid grid;
    struct rsd_offset origin;
};

void rsd_fit_pass(struct rsd_fitted_pass *fitted, const struct rsd_pass *pass, const int64_t *box);

/* For a pass that has loops. The pointers are to its grid's origin. */
void rsd_run_pass_loops(char *dst, const char *src, const struct rsd_pass *pass,
                        const struct rsd_grid *grid, const int64_t *box);

static inline void rsd_run_pass(char *dst, const char *src, const struct rsd_pass *pass,
                                const struct rsd_grid *grid, const int64_t *box)
{
    if (pass->loop_count == 0)
        pass->kernel.run(dst, src, grid);
    else
        rsd_run_pass_loops(dst, src, pass, grid, box);
}

static inline void rsd_run_only_pass(char *dst, const char *src,
                                     const struct rsd_schedule *schedule)
{
    const struct rsd_pass *const pass = schedule->only_pass;

    rsd_run_pass(dst + schedule->origin.dst, src + schedule->origin.src, pass, &pass->grid,
                 rsd_fixed_box);
}

/* `panel_dst` is where the panel ends up, which says what its elements' indices are. */
void rsd_run_conversion_pass(char *out, const char *in, const struct rsd_pass *pass,
                             const int64_t *box, const struct rsd_job *job, const char *panel_dst);

#endif

/* Does some pieces together, a band at a time, so that what they share is still in the cache. */
#ifndef RSD_SOLVE_BANDS_H
#define RSD_SOLVE_BANDS_H

#include "src/solve/piece.h"

struct rsd_bands {
    const struct rsd_piece *pieces;
    int count;
    /* For each dimension of the solver's order: the box that the pieces lie in, and a band's
     * extent. Where that is less than the box's, the pieces are all alike. */
    struct rsd_extents {
        int64_t start, count, step;
    } of[RESTRIDE_MAX_RANK];

    /* With a stage, the pieces cover the box. They go through the buffer unconverted, and one more
     * move does the whole band, with the conversion. */
    bool has_stage;
    int planar_dims;   /* so many of the fastest dimensions are the slowest in the stage */
    bool streams;      /* the band is put together in the buffer, and goes on past the cache */
    bool skips_buffer; /* each turn is one run of it, which is streamed from where it is */
    bool is_cached;    /* or else each piece of a band is planned by its own size */
};

/* A band that must find its scales is worth making twice as large. */
static inline int64_t rsd_streamed_band_bytes(const struct rsd_solver *solver)
{
    const struct rsd_conversion *const conversion = solver->problem->conversion;
    const int64_t stretch = conversion && conversion->dim >= 0 ? 2 : 1;

    return rsd_min(stretch * solver->tuning->far_panel, RSD_BUFFER_BYTES / 2);
}

/* Sets the steps for bands of about `elements`, but for the bit set of dimensions `kept`, whose
 * steps are left as they are and count for nothing. */
void rsd_cut_bands(struct rsd_bands *bands, const struct rsd_solver *solver, int64_t elements,
                   uint64_t kept);

/* Makes the first band the solver's, to have a look at it. rsd_solve_bands() undoes that. */
void rsd_preview_band(struct rsd_solver *solver, const struct rsd_bands *bands);

/* Whether the buffer holds a band in each type that it needs. */
bool rsd_bands_fit(const struct rsd_bands *bands, const struct rsd_solver *solver);

/* Whether a band of the whole, which is the destination, is a few long runs. */
bool rsd_bands_can_stream(const struct rsd_bands *bands, const struct rsd_solver *solver);

/* A band that has only short runs of a piece whose own are long would use little of each line. */
bool rsd_bands_keep_runs(const struct rsd_bands *bands, struct rsd_solver *solver,
                         const struct rsd_piece *piece);

struct rsd_node *rsd_solve_bands(struct rsd_solver *solver, const struct rsd_bands *bands);

#endif

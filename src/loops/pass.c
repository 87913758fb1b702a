#include "src/loops/pass.h"

#include "kernels/convert/float_modes.h"
#include "src/loops/walk.h"

const int64_t rsd_fixed_box[RSD_BOX_ENTRIES] = {[RSD_FIXED] = 1};

void rsd_fit_pass(struct rsd_fitted_pass *fitted, const struct rsd_pass *pass, const int64_t *box)
{
    struct rsd_grid *const grid = &fitted->grid;
    const int64_t columns = rsd_length_in(pass->columns, box);

    fitted->pass = pass;
    *grid = pass->grid;
    grid->cell = rsd_length_in(pass->cell, box);
    grid->columns.extent = columns;
    grid->rows.extent = rsd_length_in(pass->rows, box);
    grid->planes.extent = rsd_length_in(pass->planes, box);
    fitted->origin = rsd_grid_origin(pass, columns);
}

struct kernel_call {
    const struct rsd_pass *pass;
    const struct rsd_grid *grid;
    const int64_t *box;
};

static void call_in_loops(char *dst, const char *src, int depth, const struct kernel_call *call)
{
    const struct rsd_pass_loop *const loop = &call->pass->loops[depth - 1];
    const int64_t extent = rsd_length_in(loop->length, call->box);

    for (int64_t i = 0; i < extent; i++) {
        if (depth == 1)
            call->pass->kernel.run(dst + i * loop->dst, src + i * loop->src, call->grid);
        else
            call_in_loops(dst + i * loop->dst, src + i * loop->src, depth - 1, call);
    }
}

void rsd_run_pass_loops(char *dst, const char *src, const struct rsd_pass *pass,
                        const struct rsd_grid *grid, const int64_t *box)
{
    call_in_loops(dst, src, pass->loop_count, &(struct kernel_call){pass, grid, box});
}

struct conversion_call {
    const struct rsd_pass *pass;
    const int64_t *box;
    const struct rsd_conversion *conversion;
    const struct rsd_places *places;
    int64_t count;
};

/* Runs may be short, so this seldom divides. */
static struct rsd_position position_at(const struct rsd_places *places, int64_t place,
                                       int64_t dwell)
{
    struct rsd_position at = places->start;
    int64_t steps = place < places->cycle ? place : place % places->cycle;

    if (at.repeat > 1) {
        at.phase = steps % at.repeat * dwell;
        steps /= at.repeat;
    }
    at.index += at.step * steps; /* it starts at the end that it steps away from */
    at.repeat *= dwell;
    return at;
}

static inline void convert_run(char *out, const char *in, int64_t place,
                               const struct conversion_call *call)
{
    static const struct rsd_position nowhere = {.repeat = 1, .step = 1};

    if (call->places) {
        const struct rsd_position at = position_at(call->places, place, call->pass->dwell);
        call->conversion->apply(call->conversion, out, in, call->count, &at);
    } else {
        call->conversion->apply(call->conversion, out, in, call->count, &nowhere);
    }
}

static void convert_in_loops(char *out, const char *in, int64_t place, int depth,
                             const struct conversion_call *call)
{
    const struct rsd_pass_loop loop = call->pass->loops[depth - 1];
    const int64_t extent = rsd_length_in(loop.length, call->box);

    for (int64_t i = 0; i < extent; i++) {
        if (depth == 1)
            convert_run(out + i * loop.dst, in + i * loop.src, place + i * loop.place, call);
        else
            convert_in_loops(out + i * loop.dst, in + i * loop.src, place + i * loop.place,
                             depth - 1, call);
    }
}

static int64_t place_of(const struct rsd_places *places, int64_t dst_offset)
{
    if (dst_offset == places->origin)
        return 0;
    return rsd_units_before(places->axes, places->count, dst_offset - places->origin) /
           places->units % places->cycle;
}

void rsd_run_conversion_pass(char *out, const char *in, const struct rsd_pass *pass,
                             const int64_t *box, const struct rsd_job *job, const char *panel_dst)
{
    const struct rsd_places *const places = job->schedule->places;
    const int64_t place = places ? place_of(places, panel_dst - job->dst) : 0;
    const struct conversion_call call = {pass, box, job->conversion, places,
                                         rsd_length_in(pass->cell, box)};
    const uint64_t theirs = rsd_use_default_float_modes();

    if (pass->loop_count == 0)
        convert_run(out, in, place, &call);
    else
        convert_in_loops(out, in, place, pass->loop_count, &call);
    rsd_restore_float_modes(theirs);
}

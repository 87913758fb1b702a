#include "src/convert/apply.h"

#include <string.h>

#include "kernels/convert/float_modes.h"
#include "src/base/arithmetic.h"

enum { BUFFER_BYTES = 4096 };

static const struct rsd_chain *chain_of(const struct rsd_conversion *conversion)
{
    return (const struct rsd_chain *)conversion;
}

/* The elements begin `skipped` after `at`. */
static inline void run_first_step(const struct rsd_chain *chain, char *out, const char *in,
                                  int64_t count, const struct rsd_position *at, int64_t skipped)
{
    if (chain->scaling.factors.cycle)
        rsd_scale_by_index(&chain->scaling, out, in, count, at, skipped);
    else
        chain->steps[0](out, in, count, &chain->scaling.factors);
}

void rsd_apply_no_step(const struct rsd_conversion *conversion, void *out, const void *in,
                       int64_t count, const struct rsd_position *at)
{
    (void)at;
    memmove(out, in, (size_t)count * conversion->dst_size);
}

void rsd_apply_modeless_step(const struct rsd_conversion *conversion, void *out, const void *in,
                             int64_t count, const struct rsd_position *at)
{
    const struct rsd_chain *const chain = chain_of(conversion);

    (void)at;
    chain->steps[0](out, in, count, &chain->scaling.factors);
}

void rsd_apply_one_step(const struct rsd_conversion *conversion, void *out, const void *in,
                        int64_t count, const struct rsd_position *at)
{
    const uint64_t theirs = rsd_use_default_float_modes();

    run_first_step(chain_of(conversion), out, in, count, at, 0);
    rsd_restore_float_modes(theirs);
}

void rsd_apply_steps(const struct rsd_conversion *conversion, void *out, const void *in,
                     int64_t count, const struct rsd_position *at)
{
    static const struct rsd_factors no_factors;
    const struct rsd_chain *const chain = chain_of(conversion);
    const int64_t room = BUFFER_BYTES >> __builtin_ctz((unsigned)chain->working_size);
    const int last = chain->step_count - 1;
    _Alignas(64) char buffers[RSD_MOST_STEPS - 1][BUFFER_BYTES];
    const uint64_t theirs = rsd_use_default_float_modes();

    for (int64_t done = 0; done < count; done += room) {
        const int64_t length = rsd_min(count - done, room);
        char *const to = (char *)out + (size_t)done * conversion->dst_size;
        run_first_step(chain, buffers[0], (const char *)in + (size_t)done * conversion->src_size,
                       length, at, done);
        for (int k = 1; k <= last; k++)
            chain->steps[k](k < last ? buffers[k] : to, buffers[k - 1], length, &no_factors);
    }
    rsd_restore_float_modes(theirs);
}

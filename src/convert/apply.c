#include "src/convert/apply.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    BUFFER_BYTES = 4096,
    /* Read and written. From here on, aligned vectors win back the call that converts the head. */
    LONG_RUN_BYTES = 16 << 10
};

static const struct rsd_chain *chain_of(const struct rsd_conversion *conversion)
{
    return (const struct rsd_chain *)conversion;
}

/* The elements begin `skipped` after `at`. */
static inline void run_step(const struct rsd_chain *chain, int step, char *out, const char *in,
                            int64_t count, const struct rsd_position *at, int64_t skipped)
{
    if (step == chain->placed_step)
        chain->scaling.scale(&chain->scaling, out, in, count, at, skipped);
    else
        chain->steps[step](out, in, count, &chain->scaling.factors);
}

/* Vectors that straddle lines cost a fifth in L2, so the wider side gets whole lines. */
__attribute__((noinline)) static void run_head_and_rest(const struct rsd_chain *chain, char *out,
                                                        const char *in, int64_t count,
                                                        const struct rsd_position *at)
{
    const size_t out_size = chain->conversion.dst_size, in_size = chain->conversion.src_size;
    const size_t head = out_size >= in_size ? -(uintptr_t)out % RSD_LINE / out_size
                                            : -(uintptr_t)in % RSD_LINE / in_size;

    if (head)
        run_step(chain, 0, out, in, (int64_t)head, at, 0);
    run_step(chain, 0, out + head * out_size, in + head * in_size, count - (int64_t)head, at,
             (int64_t)head);
}

void rsd_apply_no_step(const struct rsd_conversion *conversion, void *out, const void *in,
                       int64_t count, const struct rsd_position *at)
{
    (void)at;
    memmove(out, in, (size_t)count * conversion->dst_size);
}

void rsd_apply_one_step(const struct rsd_conversion *conversion, void *out, const void *in,
                        int64_t count, const struct rsd_position *at)
{
    if ((uint64_t)count * (conversion->dst_size + conversion->src_size) < LONG_RUN_BYTES)
        run_step(chain_of(conversion), 0, out, in, count, at, 0);
    else
        run_head_and_rest(chain_of(conversion), out, in, count, at);
}

void rsd_apply_steps(const struct rsd_conversion *conversion, void *out, const void *in,
                     int64_t count, const struct rsd_position *at)
{
    const struct rsd_chain *const chain = chain_of(conversion);
    const int64_t room = BUFFER_BYTES >> __builtin_ctz((unsigned)chain->working_size);
    const int last = chain->step_count - 1;
    _Alignas(RSD_LINE) char buffers[2][BUFFER_BYTES];

    for (int64_t done = 0; done < count; done += room) {
        const char *from = (const char *)in + (size_t)done * conversion->src_size;
        for (int k = 0; k <= last; k++) {
            char *const to =
                k < last ? buffers[k % 2] : (char *)out + (size_t)done * conversion->dst_size;
            run_step(chain, k, to, from, rsd_min(count - done, room), at, done);
            from = to;
        }
    }
}

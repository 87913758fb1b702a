/* The one loop that every kernel runs. A tail goes through the same instructions as the rest, so an
 * element's result cannot depend on where it lies. */
#ifndef RSD_KERNELS_CONVERT_LOOP_H
#define RSD_KERNELS_CONVERT_LOOP_H

#include "kernels/convert/kernels.h"
#include "kernels/convert/vectors.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { MAX_STEP_BYTES = 2 * VECTOR_BYTES };

/* Maps `width` elements. A scaling step gets a vector of scales and one of biases. */
struct step {
    void (*map)(void *out, const void *in, const void *scales, const void *biases);
    int64_t width, out_size, in_size;
};

/* Pads a run that is shorter than one step. */
__attribute__((noinline)) static void run_padded(rsd_convert_kernel *kernel,
                                                 const struct step *step, void *out, const void *in,
                                                 int64_t count, const struct rsd_factors *factors)
{
    _Alignas(VECTOR_BYTES) char padded_in[MAX_STEP_BYTES] = {0}, padded_out[MAX_STEP_BYTES];

    memcpy(padded_in, in, (size_t)(count * step->in_size));
    kernel(padded_out, padded_in, step->width, factors);
    memcpy(out, padded_out, (size_t)(count * step->out_size));
}

/* For count >= width. The last step overlaps the one before it; in place, its input is set
 * aside first. */
ALWAYS_INLINE void run_steps(struct step step, char *out, const char *in, int64_t count,
                             struct rsd_factors factors)
{
    const char *const scales = factors.scales, *const biases = factors.biases;
    const int64_t last = count - step.width;
    const char *last_in = in + last * step.in_size;
    f32v set_aside;
    int64_t done = 0, at = factors.start;

    if (step.in_size == step.out_size && out == in) {
        set_aside = LOAD(f32v, last_in); /* a step between equal sizes is one vector */
        last_in = (const char *)&set_aside;
    }
    for (; done < last; done += step.width) {
        step.map(out + done * step.out_size, in + done * step.in_size, scales + at * step.out_size,
                 biases + at * step.out_size);
        if (factors.period) {
            at += step.width;
            at -= at >= factors.period ? factors.period : 0;
        }
    }
    if (factors.period) {
        at -= done - last;
        at += at < 0 ? factors.period : 0;
    }
    step.map(out + last * step.out_size, last_in, scales + at * step.out_size,
             biases + at * step.out_size);
}

ALWAYS_INLINE void run_plain(struct step step, void *out, const void *in, int64_t count,
                             const struct rsd_factors *factors)
{
    (void)factors;
    run_steps(step, out, in, count, (struct rsd_factors){.scales = "", .biases = ""});
}

ALWAYS_INLINE void run_scaling(struct step step, void *out, const void *in, int64_t count,
                               const struct rsd_factors *factors)
{
    if (factors->period) {
        run_steps(step, out, in, count, *factors);
    } else if (step.out_size == sizeof(float)) {
        const f32v scale = splat(LOAD(float, factors->scales));
        const f32v bias = splat(LOAD(float, factors->biases));
        run_steps(step, out, in, count, (struct rsd_factors){.scales = &scale, .biases = &bias});
    } else {
        const f64v scale = splat_f64(LOAD(double, factors->scales));
        const f64v bias = splat_f64(LOAD(double, factors->biases));
        run_steps(step, out, in, count, (struct rsd_factors){.scales = &scale, .biases = &bias});
    }
}

/* Defines an rsd_convert_kernel from a statement that maps `lanes` elements from `in` to `out`.
 * `run` is run_plain, or run_scaling if the statement reads `scales` and `biases`. */
#define DEFINE_KERNEL(name, run, out_type, in_type, lanes, statement)                              \
    static inline void name##_step(void *out, const void *in, const void *scales,                  \
                                   const void *biases)                                             \
    {                                                                                              \
        (void)scales, (void)biases;                                                                \
        statement;                                                                                 \
    }                                                                                              \
    __attribute__((flatten, noinline)) static void name(void *out, const void *in, int64_t count,  \
                                                        const struct rsd_factors *factors)         \
    {                                                                                              \
        static const struct step step = {name##_step, lanes, sizeof(out_type), sizeof(in_type)};   \
        if (count < step.width)                                                                    \
            run_padded(name, &step, out, in, count, factors);                                      \
        else                                                                                       \
            run(step, out, in, count, factors);                                                    \
    }

/* A kernel that stores the value of `vector`, an expression in `in` of type `vector_type`. */
#define MAP_KERNEL(name, out_type, in_type, vector_type, vector)                                   \
    DEFINE_KERNEL(name, run_plain, out_type, in_type, sizeof(vector_type) / sizeof(out_type),      \
                  STORE(vector_type, out, vector))

#endif

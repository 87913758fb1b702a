#include "src/convert/scaling.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    LONG_REPEAT = 32,     /* from here on, an index is worth a call of its own */
    PATTERN_BYTES = 1024, /* of scales, spelled out for each element */
    BLOCK_BYTES = 16,
    /* Spelling out may pass the end by one index and one block. */
    SLACK_BYTES = LONG_REPEAT * sizeof(double) + BLOCK_BYTES
};

static inline int64_t next_index(int64_t index, int step, int64_t extent)
{
    index += step;
    if (index == extent)
        return 0;
    return index < 0 ? extent - 1 : index;
}

/* The position `distance` elements on, with its phase below `repeat` and its index below `extent`.
 * Mostly they are already, so it seldom divides. */
static inline struct rsd_position advance(const struct rsd_position *from, int64_t distance,
                                          int64_t extent)
{
    int64_t index = from->index, phase = from->phase + distance;

    if (phase >= from->repeat) {
        index += from->step * (phase / from->repeat);
        phase %= from->repeat;
    }
    if (index < 0 || index >= extent) {
        index %= extent;
        index += index < 0 ? extent : 0;
    }
    return (struct rsd_position){
        .index = index, .phase = phase, .repeat = from->repeat, .step = from->step};
}

static inline void scale_by_one_index(const struct rsd_axis_scaling *scaling, char *out,
                                      const char *in, int64_t count, int64_t index)
{
    scaling->kernel(out, in, count,
                    &(struct rsd_factors){.scales = scaling->scales + index * scaling->out_size,
                                          .biases = scaling->biases + index * scaling->out_size});
}

__attribute__((noinline)) static void scale_index_by_index(const struct rsd_axis_scaling *scaling,
                                                           char *out, const char *in, int64_t count,
                                                           const struct rsd_position *position,
                                                           int64_t skipped)
{
    struct rsd_position at = advance(position, skipped, scaling->extent);

    for (int64_t done = 0, length; done < count; done += length) {
        length = rsd_min(count - done, at.repeat - at.phase);
        scale_by_one_index(scaling, out + done * scaling->out_size, in + done * scaling->in_size,
                           length, at.index);
        at.index = next_index(at.index, at.step, scaling->extent);
        at.phase = 0;
    }
}

struct pattern {
    char scales[PATTERN_BYTES + SLACK_BYTES], biases[PATTERN_BYTES + SLACK_BYTES];
};

static inline void fill_block(char *out, const char *entry, int64_t size)
{
    if (size == sizeof(float)) {
        float value;
        memcpy(&value, entry, sizeof value);
        memcpy(out, (float[]){value, value, value, value}, BLOCK_BYTES);
    } else {
        double value;
        memcpy(&value, entry, sizeof value);
        memcpy(out, (double[]){value, value}, BLOCK_BYTES);
    }
}

/* `size` is a constant wherever this is inlined. */
__attribute__((always_inline)) static inline void spell_out(struct pattern *restrict pattern,
                                                            const struct rsd_axis_scaling *scaling,
                                                            int64_t size, int64_t count,
                                                            struct rsd_position at)
{
    for (int64_t byte = 0, end = (at.repeat - at.phase) * size; byte < count * size;
         byte = end, end += at.repeat * size) {
        do {
            fill_block(pattern->scales + byte, scaling->scales + at.index * size, size);
            fill_block(pattern->biases + byte, scaling->biases + at.index * size, size);
            byte += BLOCK_BYTES;
        } while (byte < end);
        at.index = next_index(at.index, at.step, scaling->extent);
    }
}

/* A cycle that fits the pattern is spelled out once for the whole run. */
__attribute__((noinline)) static void scale_by_pattern(const struct rsd_axis_scaling *scaling,
                                                       char *out, const char *in, int64_t count,
                                                       const struct rsd_position *position,
                                                       int64_t skipped)
{
    const bool wide = scaling->out_size == sizeof(double);
    const int64_t room = PATTERN_BYTES / (wide ? 8 : 4) - RSD_MAX_LANES;
    const int64_t cycle = rsd_period(scaling->extent * position->repeat);
    struct pattern pattern;

    for (int64_t done = 0, length; done < count; done += length) {
        length = cycle <= room ? count : rsd_min(count - done, room);
        const int64_t period = rsd_min(cycle, rsd_max(length, RSD_MAX_LANES));
        const struct rsd_position at = advance(position, skipped + done, scaling->extent);
        if (wide)
            spell_out(&pattern, scaling, sizeof(double), rsd_table_length(period), at);
        else
            spell_out(&pattern, scaling, sizeof(float), rsd_table_length(period), at);
        scaling->kernel(out + done * scaling->out_size, in + done * scaling->in_size, length,
                        &(struct rsd_factors){pattern.scales, pattern.biases, 0, period});
    }
}

void rsd_scale_along_axis(const struct rsd_axis_scaling *scaling, char *out, const char *in,
                          int64_t count, const struct rsd_position *position, int64_t skipped)
{
    const struct rsd_position at = advance(position, skipped, scaling->extent);

    if (count <= at.repeat - at.phase)
        scale_by_one_index(scaling, out, in, count, at.index);
    else if (at.repeat == 1 && at.step == 1)
        scaling->kernel(
            out, in, count,
            &(struct rsd_factors){scaling->scales, scaling->biases, at.index, scaling->period});
    else if (at.repeat >= LONG_REPEAT)
        scale_index_by_index(scaling, out, in, count, position, skipped);
    else
        scale_by_pattern(scaling, out, in, count, position, skipped);
}

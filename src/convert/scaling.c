#include "src/convert/scaling.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    LONG_REPEAT = 32,     /* from here on, an index is worth a call of its own */
    SPELLED_BYTES = 2048, /* of scales, spelled out for each element */
    PIECE_BYTES = 16,
    /* Spelling out may pass the end by one index and one piece. */
    SLACK_BYTES = LONG_REPEAT * sizeof(double) + PIECE_BYTES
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

static inline void scale_by_one_index(const struct rsd_scaling *scaling, char *out, const char *in,
                                      int64_t count, int64_t index)
{
    const int64_t offset = index * scaling->factor_size;

    scaling->kernel(
        out, in, count,
        &(struct rsd_factors){.scales = (const char *)scaling->factors.scales + offset,
                              .biases = (const char *)scaling->factors.biases + offset});
}

__attribute__((noinline)) static void scale_index_by_index(const struct rsd_scaling *scaling,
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

struct spelled_factors {
    char scales[SPELLED_BYTES + SLACK_BYTES], biases[SPELLED_BYTES + SLACK_BYTES];
};

static inline void fill_piece(char *out, const char *entry, int64_t size)
{
    if (size == sizeof(float)) {
        float value;
        memcpy(&value, entry, sizeof value);
        memcpy(out, (float[]){value, value, value, value}, PIECE_BYTES);
    } else {
        double value;
        memcpy(&value, entry, sizeof value);
        memcpy(out, (double[]){value, value}, PIECE_BYTES);
    }
}

/* `size` is a constant wherever this is inlined. */
__attribute__((always_inline)) static inline void
spell_out(struct spelled_factors *restrict spelled, const struct rsd_scaling *scaling, int64_t size,
          int64_t count, struct rsd_position at)
{
    const char *const scales = scaling->factors.scales, *const biases = scaling->factors.biases;

    for (int64_t byte = 0, end = (at.repeat - at.phase) * size; byte < count * size;
         byte = end, end += at.repeat * size) {
        do {
            fill_piece(spelled->scales + byte, scales + at.index * size, size);
            fill_piece(spelled->biases + byte, biases + at.index * size, size);
            byte += PIECE_BYTES;
        } while (byte < end);
        at.index = next_index(at.index, at.step, scaling->extent);
    }
}

/* A cycle that fits is spelled out once for the whole run. */
__attribute__((noinline)) static void scale_by_spelling(const struct rsd_scaling *scaling,
                                                        char *out, const char *in, int64_t count,
                                                        const struct rsd_position *position,
                                                        int64_t skipped)
{
    const bool is_wide = scaling->factor_size == sizeof(double);
    const int64_t room = is_wide ? SPELLED_BYTES / sizeof(double) : SPELLED_BYTES / sizeof(float);
    const int64_t cycle = rsd_kernel_cycle(scaling->extent * position->repeat);
    struct spelled_factors spelled;

    for (int64_t done = 0, length; done < count; done += length) {
        length = rsd_table_length(cycle) <= room ? count : rsd_min(count - done, room);
        const int64_t batches = rsd_divide_up(length, RSD_LONGEST_BATCH);
        const int64_t entries = rsd_min(rsd_table_length(cycle), batches * RSD_LONGEST_BATCH);
        const struct rsd_position at = advance(position, skipped + done, scaling->extent);
        if (is_wide)
            spell_out(&spelled, scaling, sizeof(double), entries, at);
        else
            spell_out(&spelled, scaling, sizeof(float), entries, at);
        scaling->kernel(out + done * scaling->out_size, in + done * scaling->in_size, length,
                        &(struct rsd_factors){spelled.scales, spelled.biases, .cycle = cycle});
    }
}

void rsd_scale_by_index(const struct rsd_scaling *scaling, char *out, const char *in, int64_t count,
                        const struct rsd_position *position, int64_t skipped)
{
    const struct rsd_position at = advance(position, skipped, scaling->extent);

    if (count <= at.repeat - at.phase)
        scale_by_one_index(scaling, out, in, count, at.index);
    else if (at.repeat == 1 && at.step == 1)
        scaling->kernel(out, in, count,
                        &(struct rsd_factors){scaling->factors.scales, scaling->factors.biases,
                                              .start = at.index, .cycle = scaling->factors.cycle});
    else if (at.repeat >= LONG_REPEAT)
        scale_index_by_index(scaling, out, in, count, position, skipped);
    else
        scale_by_spelling(scaling, out, in, count, position, skipped);
}

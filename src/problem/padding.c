#include "src/problem/padding.h"

#include <stdbool.h>

#include "src/base/arithmetic.h"
#include "src/base/check.h"

static int list_bordered(struct rsd_segment *segments, int64_t size, int64_t src_size,
                         int64_t before, bool is_constant)
{
    const int64_t lead = rsd_min(rsd_max(before, 0), size);
    const int64_t skipped = before >= 0 ? 0 : before < -src_size ? src_size : -before;
    const int64_t kept = rsd_min(src_size - skipped, size - lead);
    const struct rsd_segment all[] = {
        {0, lead, is_constant ? -1 : 0, 0, 1, 0},
        {lead, kept, skipped, 1, 1, 0},
        {lead + kept, size - lead - kept, is_constant ? -1 : src_size - 1, 0, 1, 0},
    };
    int count = 0;

    for (int i = 0; i < 3; i++)
        if (all[i].count > 0)
            segments[count++] = all[i];
    return count;
}

/* A period is the source, and then `back` indices of it backwards, from `turn` on. */
static int list_periodic(struct rsd_segment *segments, int64_t size, int64_t src_size,
                         int64_t before, int64_t back, int64_t turn)
{
    const uint64_t forward = (uint64_t)src_size, period = forward + (uint64_t)back;
    uint64_t phase =
        before > 0 ? (period - (uint64_t)before % period) % period : -(uint64_t)before % period;
    int count = 0;

    for (int64_t at = 0; at < size;) {
        const int64_t periods = (int64_t)((uint64_t)(size - at) / period);
        if (phase == 0 && periods > 1) {
            segments[count++] = (struct rsd_segment){at, src_size, 0, 1, periods, (int64_t)period};
            if (back > 0)
                segments[count++] =
                    (struct rsd_segment){at + src_size, back, turn, -1, periods, (int64_t)period};
            at += periods * (int64_t)period;
            continue;
        }
        const bool is_forward = phase < forward;
        const int64_t length =
            rsd_min((int64_t)((is_forward ? forward : period) - phase), size - at);
        segments[count++] =
            (struct rsd_segment){at,
                                 length,
                                 is_forward ? (int64_t)phase : turn - (int64_t)(phase - forward),
                                 is_forward ? 1 : -1,
                                 1,
                                 0};
        at += length;
        phase = (phase + (uint64_t)length) % period;
    }
    return count;
}

int rsd_list_segments(struct rsd_segment *segments, int64_t size, int64_t src_size, int64_t before,
                      restride_pad_mode mode)
{
    if (mode != RESTRIDE_PAD_CONSTANT && src_size == 1) {
        *segments = (struct rsd_segment){0, size, 0, 0, 1, 0};
        return 1;
    }
    switch (mode) {
    case RESTRIDE_PAD_REFLECT:
        return list_periodic(segments, size, src_size, before, src_size - 2, src_size - 2);
    case RESTRIDE_PAD_SYMMETRIC:
        return list_periodic(segments, size, src_size, before, src_size, src_size - 1);
    case RESTRIDE_PAD_WRAP:
        return list_periodic(segments, size, src_size, before, 0, 0);
    default:
        return list_bordered(segments, size, src_size, before, mode == RESTRIDE_PAD_CONSTANT);
    }
}

/* It is the last index of a destination that ends there. */
int64_t rsd_padded_index(int64_t i, int64_t src_size, int64_t before, restride_pad_mode mode)
{
    struct rsd_segment segments[RSD_MOST_SEGMENTS];
    const int count = rsd_list_segments(segments, i + 1, src_size, before, mode);

    RSD_CHECK(count > 0);

    const struct rsd_segment last = segments[count - 1];
    return last.from + (last.count - 1) * last.step;
}

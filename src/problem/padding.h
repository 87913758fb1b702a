/* What a pad does along one dimension. */
#ifndef RSD_PROBLEM_PADDING_H
#define RSD_PROBLEM_PADDING_H

#include <restride/restride.h>

/* `count` indices of the destination from `start` on, and the same again every `period`. They come
 * from the source's `from`, `from + step` and so on, or are the value if `from` is negative. */
struct rsd_segment {
    int64_t start, count, from, step;
    int64_t repeats, period;
};

enum { RSD_MOST_SEGMENTS = 8 };

/* Returns how many there are. `size` is positive, and so is `src_size` unless the mode is constant.
 */
int rsd_list_segments(struct rsd_segment *segments, int64_t size, int64_t src_size, int64_t before,
                      restride_pad_mode mode);

/* The index of the source that index `i` of the destination takes, unless the mode is constant. */
int64_t rsd_padded_index(int64_t i, int64_t src_size, int64_t before, restride_pad_mode mode);

#endif

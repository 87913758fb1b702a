/* Every value that the planner takes from the CPU. They change its choices, and never a result. */
#ifndef RSD_BASE_TUNING_H
#define RSD_BASE_TUNING_H

#include <limits.h>

#include "kernels/isa.h"
#include "src/base/arithmetic.h"
#include "src/base/caches.h"

/*
 * As each(name, least, most). docs/performance.md explains each one. All are in bytes, but for
 * `read_streams`, `most_read_streams` and `carries`.
 */
/* clang-format off */
#define RSD_TUNING_VALUES(each)                                                                    \
    each(thread_share,      64,  1 << 30)                                                          \
    each(near_panel,        64,  1 << 20)                                                          \
    each(near_run,          16,  1 << 12)                                                          \
    each(memcpy_from,       64,  INT64_C(1) << 40)                                                 \
    each(stream_from,       64,  INT64_C(1) << 40)                                                 \
    each(scatter_from,      64,  INT64_C(1) << 40)                                                 \
    each(far_panel,         64,  1 << 14)                                                          \
    each(far_run,           64,  1 << 12)                                                          \
    each(conflict_run,      64,  1 << 12)                                                          \
    each(conflict_reads,    64,  INT64_C(1) << 40)                                                 \
    each(read_streams,      1,   32)                                                               \
    each(most_read_streams, 1,   256)                                                              \
    each(read_stream_gap,   64,  1 << 24)                                                          \
    each(read_ahead,        0,   1 << 16)                                                          \
    each(read_run,          64,  1 << 14)                                                          \
    each(head_start,        0,   1 << 12)                                                          \
    each(depot,             512, 512 << 10)                                                        \
    each(carries,           16,  4096)
/* clang-format on */

struct rsd_tuning {
#define RSD_TUNING_FIELD(name, least, most) int64_t name;
    RSD_TUNING_VALUES(RSD_TUNING_FIELD)
};

/* How many threads gain from a job that reads or writes so many bytes. At least 1. */
static inline int rsd_threads_worth(int64_t bytes, const struct rsd_tuning *tuning)
{
    return bytes / 2 < tuning->thread_share ? 1
                                            : (int)rsd_min(bytes / tuning->thread_share, INT_MAX);
}
/*
 * Ways to plan a copy that no cost model ranks rightly on every CPU. Each gives the same bytes, so
 * a layout that keeps coming can be timed with several. docs/architecture.md describes them.
 */
enum rsd_candidate {
    RSD_CHEAPEST, /* the cost model chooses */
    /* For a transpose in the caches. */
    RSD_LONG_WRITES,
    RSD_LONG_READS,
    RSD_WHOLE_LINES,
    RSD_DIAGONALS,
    RSD_PANELS,
    RSD_STAGED,
    /* For one that is streamed: through the depot, or else with runs of three lengths. */
    RSD_DEPOT,
    RSD_SHORT_RUNS,
    RSD_MEDIUM_RUNS,
    RSD_LONG_RUNS,
    /* For any streamed copy: with the read streams, or the panels, that suit other CPUs. */
    RSD_ONE_STREAM,
    RSD_FOUR_STREAMS,
    RSD_SMALL_PANELS,
    RSD_LARGE_PANELS,
    /* With AVX-512, where a vector that is not aligned always spans two lines. */
    RSD_AVX2_KERNELS,
    RSD_CANDIDATES
};

/* All that the planner knows of a machine. */
struct rsd_target {
    enum rsd_isa isa;
    const struct rsd_tuning *tuning;
    enum rsd_candidate candidate; /* RSD_CHEAPEST, or one that its schedule lists */
};

/* The default for these caches, and then what was measured for the CPU's family, if anything. */
struct rsd_tuning rsd_tuning_for(const struct rsd_caches *caches, const struct rsd_cpu *cpu);

#define RSD_TUNING_SEPARATORS ", \t\r\n"

/* Applies text such as "read_streams=4,depot=128K". A value is brought within its range. An item
 * that is no known name with a number is skipped; the first such is returned, or else NULL. */
const char *rsd_override_tuning(struct rsd_tuning *tuning, const char *text);

#endif

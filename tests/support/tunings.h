/* Tunings under which a few KiB are enough for many panels, threads, the depot and streaming. */
#ifndef RESTRIDE_TESTS_SUPPORT_TUNINGS_H
#define RESTRIDE_TESTS_SUPPORT_TUNINGS_H

#include "src/base/tuning.h"

/* Small, but in the proportions of a real machine. */
static const struct rsd_tuning tiny_tuning = {
    .thread_share = 512,
    .near_panel = 512,
    .near_run = 64,
    .memcpy_from = 512,
    .stream_from = 3072,
    .scatter_from = 1536,
    .far_panel = 256,
    .far_run = 64,
    .conflict_run = 128,
    .conflict_reads = 2048,
    .read_streams = 4,
    .most_read_streams = 8,
    .read_stream_gap = 256,
    .read_ahead = 512,
    .read_run = 256,
    .head_start = 128,
    .depot = 8192,
    .carries = 16,
};

#endif

/* The copy kernels of one instruction set. docs/kernels.md says what a kernel may assume. */
#ifndef RSD_KERNELS_KERNELS_H
#define RSD_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/isa.h"

enum {
    RSD_LINE = 64,     /* a cache line, and the widest vector */
    RSD_LANE = 16,     /* what every instruction set can shuffle bytes within */
    RSD_NO_BYTE = 0x80 /* in a window's indices: this byte comes from another window */
};

/* A place on both sides, in bytes. */
struct rsd_offset {
    int64_t src, dst;
};

/* Some source bytes, and where each goes in an output vector. */
struct rsd_window {
    uint8_t indices[RSD_LINE];           /* for each output byte, its place in the window */
    int64_t starts[RSD_LINE / RSD_LANE]; /* each lane of the output has its own window */
    uint64_t loaded;                     /* for a masked shuffler, the window's bytes in use */
};

/* One period of a shuffle: a few output vectors, each put together from a few windows. */
enum { RSD_PATTERN_VECTORS = 8, RSD_VECTOR_WINDOWS = 8 };
struct rsd_pattern {
    int vector_count;
    struct rsd_pattern_vector {
        int64_t dst;
        uint64_t stored; /* for a masked shuffler, the bytes that are elements */
        int window_count;
        struct rsd_window windows[RSD_VECTOR_WINDOWS];
    } vectors[RSD_PATTERN_VECTORS];
};

/* The work of one kernel call: a cell, or a period of `pattern`, at every rows[i] + columns[j]. */
struct rsd_grid {
    const struct rsd_offset *rows, *columns;
    int row_count, column_count;
    size_t cell;
    const struct rsd_pattern *pattern;
    bool evenly_spaced; /* a hint: columns[j] is j times columns[1] */
};

typedef void rsd_kernel(char *dst, const char *src, const struct rsd_grid *grid);

/* Costs are rough quarter cycles on data in L1. Only their ratios matter. */

/* The side, if any, where a transposer's block must be one run of memory. The table of its long
 * side then has one entry for each block, and not for each cell. */
enum rsd_packing { RSD_PACKED_NEITHER, RSD_PACKED_SRC, RSD_PACKED_DST };

/*
 * Copies a grid in blocks of `rows` by `columns` cells, which divide its counts. Within a block,
 * the rows' cells are adjacent in the destination, and the columns' in the source.
 */
struct rsd_transposer {
    rsd_kernel *run;
    uint8_t cell, rows, columns;
    enum rsd_packing packed;
    int cost; /* of a block */
};

/* Runs a pattern. It reads whole windows and writes whole vectors, unless it is masked. */
struct rsd_shuffler {
    rsd_kernel *run;
    uint8_t vector, lane, window; /* their sizes in bytes */
    uint8_t granule;              /* it moves aligned groups of this many bytes */
    bool masked;
    int window_cost, vector_cost;
};

/* A carry is the start of a cache line that a run left unfinished. The next run may finish it. */
enum { RSD_CARRIES = 256 };
struct rsd_carries {
    _Alignas(RSD_LINE) char lines[RSD_CARRIES][RSD_LINE];
    char *ends[RSD_CARRIES]; /* where each run ended; NULL at first */
};

/*
 * Copies a grid of one column at offset 0, with whole lines bypassing the cache. The tail of row i
 * is held back in carry first + i. It may read a line on either side of each source cell. `carries`
 * may be NULL if every cell is whole lines of the destination.
 */
typedef void rsd_streamer(char *dst, const char *src, const struct rsd_grid *runs,
                          struct rsd_carries *carries, int first);

/* Writes out the first `count` carries, and orders all streamed stores before later ones. */
typedef void rsd_stream_finisher(struct rsd_carries *carries, int count);

enum { RSD_MAX_TRANSPOSED_CELL = 16, RSD_MAX_TRANSPOSERS = 40, RSD_MAX_SHUFFLERS = 16 };

struct rsd_kernels {
    rsd_kernel *move; /* any grid of cells of any size */
    int move_width;   /* the most bytes that it moves at once */

    struct rsd_transposers {
        int count;
        const struct rsd_transposer *list[RSD_MAX_TRANSPOSERS];
    } transposers[RSD_MAX_TRANSPOSED_CELL + 1]; /* by cell size */

    int shuffler_count;
    const struct rsd_shuffler *shufflers[RSD_MAX_SHUFFLERS];

    rsd_streamer *stream; /* NULL where no store bypasses the cache */
    rsd_stream_finisher *finish_stream;
};

/* `isa` must be one that rsd_detect_isas() reports. */
const struct rsd_kernels *rsd_kernels(enum rsd_isa isa);

/* Each instruction set installs its kernels over those of the one below. An entry replaces one of
 * the same shape; narrower ones stay, for short axes. */
void rsd_install_portable(struct rsd_kernels *kernels);
void rsd_install_neon(struct rsd_kernels *kernels);
void rsd_install_avx2(struct rsd_kernels *kernels);
void rsd_install_avx512(struct rsd_kernels *kernels);
void rsd_install_vbmi(struct rsd_kernels *kernels);

void rsd_add_transposers(struct rsd_kernels *kernels, const struct rsd_transposer *transposers,
                         size_t count);
void rsd_add_shufflers(struct rsd_kernels *kernels, const struct rsd_shuffler *shufflers,
                       size_t count);

#endif

/* The copy kernels, and how an instruction set lists them. docs/kernels.md has their contract. */
#ifndef RSD_KERNELS_KERNELS_H
#define RSD_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/isa.h"

enum {
    RSD_LINE = 64, /* a cache line, and the widest vector */
    RSD_LANE = 16, /* what every instruction set can shuffle bytes within */
    RSD_SMALLEST_PAGE = 4096,
    RSD_MOST_CHANNELS = 8, /* of a channel kernel */
    RSD_NO_BYTE = 0x80     /* in a window's indices: this byte comes from another window */
};

/* ---- What a kernel is given ---- */

/* A place on both sides, in bytes. */
struct rsd_offset {
    int64_t src, dst;
};

/* Strides are in bytes. */
struct rsd_axis {
    int64_t extent, src, dst;
};

/* Some source bytes, and where each goes in an output vector. */
struct rsd_window {
    uint8_t indices[RSD_LINE]; /* for each output byte, its place in the window */
    int64_t starts[2];         /* where each lane has a window of its own, both count */
    uint64_t loaded;           /* for a masked shuffler, the window's bytes in use */
};

/* One period of a shuffle: a few output vectors, each put together from a few windows. */
enum { RSD_PATTERN_VECTORS = 8, RSD_VECTOR_WINDOWS = 8 };
struct rsd_pattern {
    int64_t columns; /* how many of the grid's it covers */
    int vector_count, window_count;
    int64_t dst[RSD_PATTERN_VECTORS];
    uint64_t stored[RSD_PATTERN_VECTORS]; /* for a masked shuffler, the bytes that are elements */
    struct rsd_window windows[];          /* window_count for each vector */
};

/*
 * How a transposer puts its cells together from the bytes of source pixels. It loads a lane of each
 * row, and a lookup in that gives a lane of cells, each padded to a power of two. A block that is
 * two lanes wide has a second load, which ends with the last byte that the block needs. A square
 * loads every lane like the first, so its pixels must be as large as its cells.
 */
struct rsd_pixel_lookup {
    uint8_t indices[2][RSD_LANE];
    int64_t loads[2]; /* where each starts, from the row's first pixel */
    int64_t step;     /* from one pixel of a row to the next */
};

/* Source lines that will be needed soon, as offsets from an address. */
struct rsd_prefetches {
    uintptr_t base;
    const int64_t *next, *end;
    bool into_l1; /* where a streamer does them; otherwise they go into L2 */
};

static inline void rsd_prefetch(uintptr_t base, int64_t offset, bool into_l1)
{
    enum { FOR_READING = 0, INTO_L2 = 2, INTO_L1 = 3 };
    const void *const line = (const void *)(base + (uintptr_t)offset);

    if (into_l1)
        __builtin_prefetch(line, FOR_READING, INTO_L1);
    else
        __builtin_prefetch(line, FOR_READING, INTO_L2);
}

/* What a streamer keeps between calls. A *carry* is the start of a cache line that a run left
 * unfinished. A later run may finish it. */
struct rsd_stream {
    char (*lines)[RSD_LINE]; /* the carries */
    char **ends;             /* where the run of each ended */
    int capacity;
    int used; /* the rest are not initialised */
    int next; /* the one that the next run takes */

    struct rsd_prefetches prefetches; /* it does one for each line that it streams */
    /* Bytes beside a cell may be loaded within these bounds, if they are on the cell's page. */
    uintptr_t readable, readable_size;
};

/* The work of one call: a cell at each column of each row of each plane. */
struct rsd_grid {
    int64_t cell;
    struct rsd_axis columns, rows, planes;
    const struct rsd_offset *plane_table; /* if not NULL, it stands for the planes' strides */
    /* For a transposer. Its inner loop takes a *strip* of this many cells, which are whole blocks.
     * 0 is for a grid that fits L1: the whole axis, or one square. */
    int32_t strip;
    bool prefetches;                       /* the lines of its next blocks. A square always does */
    const struct rsd_pixel_lookup *lookup; /* if it looks up */
    union {
        struct {
            /* A channel kernel takes the one for its planes too, unless that is NULL. */
            const int64_t *row_table;    /* for a tabled transposer, it stands for rows.src */
            const int64_t *column_table; /* and this for columns.dst */
        };
        const struct rsd_pattern *pattern; /* for a shuffler */
        struct rsd_stream *stream;         /* for a streamer */
    };
};

typedef void rsd_kernel_function(char *dst, const char *src, const struct rsd_grid *grid);

struct rsd_kernel {
    const char *name; /* that of its symbol */
    rsd_kernel_function *run;
};

/* ---- The families. Costs are rough quarter cycles on data in L1; only their ratios matter. ----
 */

/* Copies cells one after another, in the grid's order. */
struct rsd_mover {
    struct rsd_kernel kernel;
    int64_t least_cell, most_cell;
    int piece; /* the bytes of one load and store */
    int cell_cost, piece_cost;
    bool needs_dense_source; /* along the columns */
};

/* What a transposer asks of the side that has few cells to a run. */
enum rsd_interleaving {
    RSD_INTERLEAVED_NEITHER,
    RSD_INTERLEAVED_SRC, /* each row starts where the last one ends, so the source is one run */
    RSD_INTERLEAVED_DST  /* each column does, so the destination is */
};

/* Along an axis of this many blocks of a line, a transposer spends one more to align the rest. */
enum { RSD_BLOCKS_TO_ALIGN = 6 };

/* Where a transposer's inner loop goes. */
enum rsd_block_walk {
    RSD_ALONG_ROWS,     /* so it writes long runs, and comes back to source lines */
    RSD_ALONG_COLUMNS,  /* so it reads long runs, and comes back to destination lines */
    RSD_ALONG_DIAGONALS /* its blocks are whole lines on both sides, and it comes back to none */
};

/* Copies blocks of cells. The rows' cells are adjacent in the destination, and the columns' in the
 * source. It takes any extents from `rows` and `columns` on. */
struct rsd_transposer {
    struct rsd_kernel kernel, tabled; /* it may lack the second */
    uint8_t cell, rows, columns;
    bool looks_up; /* it needs a struct rsd_pixel_lookup */
    enum rsd_block_walk walk;
    enum rsd_interleaving interleaved;
    uint8_t most_interleaved; /* and on an interleaved side, up to this many */
    int cost;                 /* of a block */
};

/* A kernel for patterns of these counts. With 0 and 0 it takes any, and is slower. */
struct rsd_shuffle_kernel {
    struct rsd_kernel kernel;
    uint8_t vector_count, window_count;
};

/* Repeats a pattern along the columns. It reads whole windows and writes whole vectors, unless it
 * is masked. */
struct rsd_shuffler {
    uint8_t vector, lane, window; /* their sizes in bytes */
    uint8_t granule;              /* it moves aligned groups of this many bytes */
    bool masked;
    int window_cost, vector_cost;
    const struct rsd_shuffle_kernel *kernels; /* the last takes any pattern */
};

/* Moves cells at any alignment, with whole lines bypassing the cache. Each cell takes the next
 * carry, unless it touches the one before. */
struct rsd_streamer {
    struct rsd_kernel kernel;
    /* A faster one for cells of a line or more, which may load a line beyond either end. */
    struct rsd_kernel from_stage;
    /* Writes out the carries, and orders all streamed stores before later ones. */
    void (*finish)(struct rsd_stream *stream);
};

/* Turns pixels of at most a lane into others. The tables cover as many as fit a lane on both sides.
 */
struct rsd_byte_map {
    uint8_t indices[RSD_LANE];   /* for each output byte, its place in the input, or RSD_NO_BYTE */
    uint8_t constants[RSD_LANE]; /* what it is then; otherwise 0 */
    int dst_size, src_size, pixels;
};

/* Both runs are dense. They may start at the same byte if their pixels have the same size. */
typedef void rsd_map_function(char *dst, const char *src, int64_t count,
                              const struct rsd_byte_map *map);

/* For 4-bit elements. Unpacked, each is the low half of a byte. */
struct rsd_half_kernels {
    /* A pair is the low half of a byte, and then its high half. */
    void (*unpack_pairs)(char *out, const char *in, int64_t pairs);
    void (*pack_pairs)(char *out, const char *in, int64_t pairs);
    /* Each run of bytes gives its low halves, and then its high ones. `length` is a power of two,
     * and at least a lane. */
    void (*unpack_apart)(char *out, const char *in, int64_t runs, int64_t length);
    /* The high half of each byte of `first` changes places with the low half in `second`. */
    void (*cross_halves)(char *first, char *second, int64_t count);
};

/* ---- An instruction set ---- */

/* Bits of x86's CPUID, and of XCR0, which says what registers the operating system saves. */
struct rsd_features {
    uint32_t leaf_1_ecx, leaf_7_ebx, leaf_7_ecx, saved_state;
};

/* A list of one family's entries. */
#define RSD_LIST(type)                                                                             \
    struct {                                                                                       \
        const type *entries;                                                                       \
        int count;                                                                                 \
    }

/* The kernels of `base` can be chosen too, so a set lists only what it does better. */
struct rsd_set {
    const struct rsd_set *base;
    struct rsd_features needs;
    RSD_LIST(struct rsd_mover) movers;
    RSD_LIST(struct rsd_transposer) transposers;
    RSD_LIST(struct rsd_shuffler) shufflers;
    const struct rsd_streamer *streamer;   /* or NULL */
    rsd_map_function *map_bytes;           /* or NULL */
    const struct rsd_half_kernels *halves; /* its own, or those of its base */
};

#define RSD_DECLARE_SET(isa, suffix)                                                               \
    extern const struct rsd_set rsd_set_##suffix;                                                  \
    extern const struct rsd_half_kernels rsd_halves_##suffix;
RSD_BUILT_SETS(RSD_DECLARE_SET)

/* NULL for a set that this build lacks. */
extern const struct rsd_set *const rsd_sets[RSD_ISA_COUNT];

#endif

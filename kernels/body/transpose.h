/* Transpose: the walks that take blocks through a grid. Include it after a vec.h. */
#include "kernels/body/blocks.h"

/* The cells from the first block to the second, if a shorter step lets all later ones load or store
 * within lines, and there are enough of them to pay for one more. Otherwise 0. */
INLINE int64_t aligning_step(struct starts side, int64_t extent, int block, struct block_kind kind)
{
    const uintptr_t bytes = (uintptr_t)block * (uintptr_t)kind.cell;
    const uintptr_t gap = -(uintptr_t)side.base % bytes;

    if (bytes != RSD_LINE || extent < (int64_t)RSD_BLOCKS_TO_ALIGN * block ||
        (uintptr_t)side.pitch % bytes != 0 || gap % (uintptr_t)kind.cell != 0)
        return 0;
    return (int64_t)gap / kind.cell;
}

INLINE struct block first_block(char *dst, const char *src, const struct rsd_grid *grid,
                                int64_t plane, struct block_kind kind)
{
    const struct rsd_offset at = plane_at(grid, plane);

    return (struct block){{moved(src, at.src + (kind.looks_up ? grid->lookup->loads[0] : 0)),
                           grid->rows.src, grid->row_table, kind.tabled},
                          {moved(dst, at.dst), grid->columns.dst, grid->column_table, kind.tabled},
                          kind.form == PIXELS ? grid->lookup->step : kind.cell,
                          kind.cell};
}

INLINE struct held_lookup hold_lookup(const struct rsd_grid *grid, struct block_kind kind)
{
    struct held_lookup held = {.second_load = 0};

    if (kind.looks_up) {
        UNROLLED
        for (int half = 0; half < 2; half++)
            held.indices[half] =
                vec_repeat_lane(lane_load((const char *)grid->lookup->indices[half], RSD_LANE));
        held.second_load = grid->lookup->loads[1] - grid->lookup->loads[0];
    }
    return held;
}

/* ---- Strips: a few blocks along one axis, then a step across it ---- */

#define WALK_OF(form)                                                                              \
    ((form) == SQUARE                                     ? RSD_ALONG_DIAGONALS                    \
     : (form) == WIDE || (form) == BAND || (form) == LINE ? RSD_ALONG_COLUMNS                      \
                                                          : RSD_ALONG_ROWS)

INLINE bool goes_along_rows(struct block_kind kind)
{
    return WALK_OF(kind.form) == RSD_ALONG_ROWS;
}

INLINE struct block stepped(struct block b, int64_t along, int64_t across, struct block_kind kind)
{
    return goes_along_rows(kind) ? block_at(b, along, across) : block_at(b, across, along);
}

/* `left` is how many cells of the strip lie beyond this block. */
INLINE void transpose_block(struct block b, int64_t left, struct block_kind kind,
                            const struct held_lookup *lookup)
{
    if (kind.form == WIDE)
        transpose_wide(b, kind.cell, kind.rows);
    if (kind.form == TALL)
        transpose_tall(b, kind.cell, kind.columns);
    if (kind.form == LINE || kind.form == RUN)
        transpose_lines(b, kind.cell, kind.columns);
    if (kind.form == BAND)
        transpose_band(b, kind);
#ifdef VEC_HAS_LOOKUP
    if (kind.form == PIXELS)
        transpose_pixels(b, kind.cell, lookup, left * kind.cell >= 4);
#endif
    (void)left, (void)lookup;
}

/*
 * A strip takes a piece of a line from each row, or column, that it crosses. So this many strips
 * share those lines, and they take turns to prefetch the next ones.
 */
INLINE int turns_of(struct block_kind kind)
{
    return RSD_LINE / PADDED(kind.cell) / (goes_along_rows(kind) ? kind.columns : kind.rows);
}

/* A block of whole lines never comes back to the lines that it crosses. */
INLINE bool can_prefetch(struct block_kind kind)
{
    return !kind.tabled && kind.form != LINE;
}

/* Its first step is `shorter`, and each block prefetches `ahead` bytes on. Either may be 0, for
 * none. */
INLINE void transpose_strip(struct block b, int64_t length, int64_t shorter, int64_t ahead,
                            struct block_kind kind, const struct held_lookup *lookup)
{
    const int block = goes_along_rows(kind) ? kind.rows : kind.columns;

    for (int64_t left = length - block;;) {
        if (can_prefetch(kind) && ahead) {
            struct starts crossed = goes_along_rows(kind) ? b.rows : b.columns;
            crossed.base = moved(crossed.base, ahead);
            prefetch_starts(crossed, (block + turns_of(kind) - 1) / turns_of(kind));
        }
        transpose_block(b, left, kind, lookup);
        if (__builtin_expect(left >= block && !shorter, 1)) {
            b = stepped(b, block, 0, kind);
            left -= block;
        } else if (left > 0) {
            const int64_t step = shorter ? shorter : left;
            b = stepped(b, step, 0, kind);
            left -= step;
            shorter = 0;
        } else {
            break;
        }
    }
}

/* Strips of one length, side by side across the plane. */
INLINE void transpose_strips(struct block b, int64_t length, int64_t shorter,
                             const struct rsd_grid *grid, struct block_kind kind,
                             const struct held_lookup *lookup)
{
    const bool along_rows = goes_along_rows(kind);
    const int block = along_rows ? kind.rows : kind.columns;
    const int width = along_rows ? kind.columns : kind.rows;
    const int64_t across = along_rows ? grid->columns.extent : grid->rows.extent;
    const int64_t pitch = along_rows ? b.rows.pitch : b.columns.pitch;
    const int64_t cell = along_rows ? b.src_cell : b.dst_cell, lead = RSD_LINE + width * cell;
    int64_t narrower = aligning_step(along_rows ? b.rows : b.columns, across, width, kind);

    for (int64_t left = across - width, turn = 0;; narrower = 0, turn++) {
        int64_t ahead = 0;
        if (can_prefetch(kind) && grid->prefetches) /* near the end, for the strips after these */
            ahead = lead + (turn & (turns_of(kind) - 1)) * (block / turns_of(kind)) * pitch +
                    (left * cell < RSD_LINE ? length * pitch - across * cell : 0);
        transpose_strip(b, length, shorter, ahead, kind, lookup);

        const int64_t step = next_block(&left, narrower ? narrower : width);
        if (step == 0)
            break;
        b = stepped(b, 0, step, kind);
    }
}

INLINE void walk_strips(char *dst, const char *src, const struct rsd_grid *grid,
                        struct block_kind kind)
{
    const bool along_rows = goes_along_rows(kind);
    const int block = along_rows ? kind.rows : kind.columns;
    const int64_t along = along_rows ? grid->rows.extent : grid->columns.extent;
    const struct held_lookup lookup = hold_lookup(grid, kind);

    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        struct block b = first_block(dst, src, grid, plane, kind);
        int64_t shorter = aligning_step(along_rows ? b.columns : b.rows, along, block, kind);

        for (int64_t rest = along;; shorter = 0) {
            const int64_t wanted = grid->strip + shorter;
            const int64_t length = grid->strip == 0 || rest < wanted + block ? rest : wanted;
            transpose_strips(b, length, shorter, grid, kind, &lookup);
            if ((rest -= length) == 0)
                break;
            b = stepped(b, length, 0, kind);
        }
    }
}

/* ---- Diagonals: each square falls in other cache sets than the last, on both sides ---- */

#ifdef VEC_HAS_LOOKUP
/* Squares start `side` cells apart, from `first` on. Those at the ends are shifted inside. */
struct square_axis {
    int64_t first, extent;
};

INLINE struct square_axis square_axis_of(struct starts starts, int64_t extent,
                                         struct block_kind kind)
{
    const int64_t shorter = aligning_step(starts, extent, kind.rows, kind);

    return (struct square_axis){shorter ? shorter - kind.rows : 0, extent};
}

INLINE int64_t shifted_inside(int64_t start, struct square_axis axis, int side)
{
    return start < 0 ? 0 : start > axis.extent - side ? axis.extent - side : start;
}

/* The column of the next square, which after the last is the first. */
INLINE int64_t next_column(int64_t column, struct square_axis columns, int side)
{
    return column + side < columns.extent ? column + side : columns.first;
}

/* A strip goes down from row `top` and column `left`, one square to the right at each step. */
struct diagonal_walk {
    struct square_axis rows, columns;
    int64_t top, left, row, column;
};

/* Returns false after a plane's last square, and is then back at the first. */
INLINE bool next_square(struct diagonal_walk *walk, int64_t strip, int side)
{
    walk->row += side;
    walk->column = next_column(walk->column, walk->columns, side);
    if (walk->row < walk->top + strip && walk->row < walk->rows.extent)
        return true;

    walk->column = walk->left = next_column(walk->left, walk->columns, side);
    if (walk->left == walk->columns.first)
        walk->top = walk->row;
    const bool goes_on = walk->top < walk->rows.extent;
    walk->row = walk->top = goes_on ? walk->top : walk->rows.first;
    return goes_on;
}

INLINE void walk_diagonals(char *dst, const char *src, const struct rsd_grid *grid,
                           struct block_kind kind)
{
    const int side = kind.rows;
    const struct held_lookup lookup = hold_lookup(grid, kind);
    struct block first = first_block(dst, src, grid, 0, kind);
    const struct square_axis rows = square_axis_of(first.columns, grid->rows.extent, kind);
    const struct square_axis columns = square_axis_of(first.rows, grid->columns.extent, kind);
    struct diagonal_walk walk = {rows,          columns,    rows.first,
                                 columns.first, rows.first, columns.first};
    struct square square = {first, first, grid->prefetches};

    for (int64_t plane = 0; plane < grid->planes.extent; square.block = square.next) {
        if (!next_square(&walk, grid->strip, side) && ++plane < grid->planes.extent)
            first = first_block(dst, src, grid, plane, kind);
        square.next = block_at(first, shifted_inside(walk.row, rows, side),
                               shifted_inside(walk.column, columns, side));
        if (kind.cell == 1 && VEC_BYTES < RSD_LINE)
            transpose_byte_square(square);
        else
            transpose_square(square, kind, &lookup);
    }
}
#endif

INLINE void transpose(char *dst, const char *src, const struct rsd_grid *grid,
                      struct block_kind kind)
{
#ifdef VEC_HAS_LOOKUP
    if (kind.form == SQUARE) {
        walk_diagonals(dst, src, grid, kind);
        return;
    }
#endif
    walk_strips(dst, src, grid, kind);
}

/* For lists of each(name, form, cell, rows, columns, PLAIN_CELLS or LOOKED_UP). */
enum { PLAIN_CELLS, LOOKED_UP };
#define EVEN_KERNEL(name, ...) KERNEL(name, transpose, (struct block_kind){__VA_ARGS__, false})
#define TRANSPOSE_KERNELS(name, ...)                                                               \
    EVEN_KERNEL(name, __VA_ARGS__)                                                                 \
    KERNEL(name##_tabled, transpose, (struct block_kind){__VA_ARGS__, true})

/* A block costs its loop, and for each vector the interleaves and the loads and stores. One side
 * may be in pieces, which cost more than whole lanes. A square may not fit the registers. */
#define VECTORS(cell, rows, columns) (PADDED(cell) * (rows) * (columns) / VEC_BYTES)
#define PIECES_COST(count, bytes, cost) ((count) * ((cost) + ((bytes) < RSD_LANE)))
#define SPILLS(form) ((form) == SQUARE && VEC_BYTES < RSD_LINE)
#define BLOCK_COST(form, cell, rows, columns)                                                      \
    (6 + ((form) == WIDE ? (rows) * (VEC_ACCESS_COST + LOG2(rows) * VEC_ZIP_COST) +                \
                               PIECES_COST(columns, (rows) * (cell), 4)                            \
          : (form) < PIXELS                                                                        \
              ? VECTORS(cell, rows, columns) *                                                     \
                        (2 * VEC_ACCESS_COST + LOG2(RSD_LANE / (cell)) * VEC_ZIP_COST) +           \
                    PIECES_COST((rows) * ((form) == BAND ? 4 : 1), (columns) * (cell), 3)          \
              : VECTORS(cell, rows, columns) *                                                     \
                    (((form) == PIXELS ? 4 : 3 + 2 * SPILLS(form)) * VEC_ACCESS_COST +             \
                     (LOG2(VEC_BYTES / PADDED(cell)) + ((cell) % 3 ? 0 : 3)) * VEC_ZIP_COST)))

/* clang-format off */
#define BLOCK_FIELDS(name, form, size, height, width, cells)                                       \
    .kernel = NAMED(name), .cell = (size), .rows = (height), .columns = (width),                   \
    .walk = WALK_OF(form), .looks_up = (cells),                                                    \
    .cost = BLOCK_COST(form, size, height, width) +                                                \
            (cells) * VECTORS(size, height, width) * VEC_ZIP_COST
#define EVEN_TRANSPOSER(...) {BLOCK_FIELDS(__VA_ARGS__)},
#define TRANSPOSER(name, ...) {BLOCK_FIELDS(name, __VA_ARGS__), .tabled = NAMED(name##_tabled)},

/* The blocks that every set has. A name gives the cell, the form and its short side. */
#define NARROW_BLOCKS(each)                                                                        \
    each(transpose_1b_wide_2, WIDE, 1, 2, VEC_BYTES, PLAIN_CELLS)                                  \
    each(transpose_1b_wide_4, WIDE, 1, 4, VEC_BYTES, PLAIN_CELLS)                                  \
    each(transpose_1b_wide_8, WIDE, 1, 8, VEC_BYTES, PLAIN_CELLS)                                  \
    each(transpose_2b_wide_2, WIDE, 2, 2, VEC_BYTES / 2, PLAIN_CELLS)                              \
    each(transpose_2b_wide_4, WIDE, 2, 4, VEC_BYTES / 2, PLAIN_CELLS)                              \
    each(transpose_4b_wide_2, WIDE, 4, 2, VEC_BYTES / 4, PLAIN_CELLS)                              \
    each(transpose_1b_tall_2, TALL, 1, VEC_BYTES,     2, PLAIN_CELLS)                              \
    each(transpose_1b_tall_4, TALL, 1, VEC_BYTES,     4, PLAIN_CELLS)                              \
    each(transpose_1b_tall_8, TALL, 1, VEC_BYTES,     8, PLAIN_CELLS)                              \
    each(transpose_2b_tall_2, TALL, 2, VEC_BYTES / 2, 2, PLAIN_CELLS)                              \
    each(transpose_2b_tall_4, TALL, 2, VEC_BYTES / 2, 4, PLAIN_CELLS)                              \
    each(transpose_4b_tall_2, TALL, 4, VEC_BYTES / 4, 2, PLAIN_CELLS)

#define WIDE_BLOCKS(each)                                                                          \
    each(transpose_1b_wide_16, WIDE, 1, 16, VEC_BYTES, PLAIN_CELLS)                                \
    each(transpose_2b_wide_8,  WIDE, 2, 8,  VEC_BYTES / 2, PLAIN_CELLS)                            \
    each(transpose_4b_wide_4,  WIDE, 4, 4,  VEC_BYTES / 4, PLAIN_CELLS)                            \
    each(transpose_8b_wide_2,  WIDE, 8, 2,  VEC_BYTES / 8, PLAIN_CELLS)

#define TALL_BLOCKS(each)                                                                          \
    each(transpose_1b_tall_16, TALL, 1, VEC_BYTES,     16, PLAIN_CELLS)                            \
    each(transpose_2b_tall_8,  TALL, 2, VEC_BYTES / 2, 8, PLAIN_CELLS)                             \
    each(transpose_4b_tall_4,  TALL, 4, VEC_BYTES / 4, 4, PLAIN_CELLS)                             \
    each(transpose_8b_tall_2,  TALL, 8, VEC_BYTES / 8, 2, PLAIN_CELLS)

#define LINE_BLOCKS(each)                                                                          \
    each(transpose_1b_line,  LINE, 1,  64, 16, PLAIN_CELLS)                                        \
    each(transpose_2b_line,  LINE, 2,  32, 8, PLAIN_CELLS)                                         \
    each(transpose_4b_line,  LINE, 4,  16, 4, PLAIN_CELLS)                                         \
    each(transpose_8b_line,  LINE, 8,  8,  2, PLAIN_CELLS)                                         \
    each(transpose_16b_line, LINE, 16, 4,  1, PLAIN_CELLS)

#define RUN_BLOCKS(each)                                                                           \
    each(transpose_2b_run,  RUN, 2,  32, 8, PLAIN_CELLS)                                           \
    each(transpose_4b_run,  RUN, 4,  16, 4, PLAIN_CELLS)                                           \
    each(transpose_8b_run,  RUN, 8,  8,  2, PLAIN_CELLS)

#define BAND_BLOCKS(each)                                                                          \
    each(transpose_4b_band, BAND, 4, VEC_BYTES / 4, 16, PLAIN_CELLS)                               \
    each(transpose_8b_band, BAND, 8, VEC_BYTES / 8, 8, PLAIN_CELLS)

#define SQUARE_BLOCKS(each)                                                                        \
    each(transpose_1b_square,         SQUARE, 1,  64, 64, PLAIN_CELLS)                             \
    each(transpose_2b_square,         SQUARE, 2,  32, 32, PLAIN_CELLS)                             \
    each(transpose_4b_square,         SQUARE, 4,  16, 16, PLAIN_CELLS)                             \
    each(transpose_8b_square,         SQUARE, 8,  8,  8,  PLAIN_CELLS)                             \
    each(transpose_16b_square,        SQUARE, 16, 4,  4,  PLAIN_CELLS)

/* These are large, and images seldom need tables. So they take only rows that are evenly spaced. */
#define PIXEL_SQUARES(each)                                                                        \
    each(transpose_2b_pixels_square,  SQUARE, 2,  32, 32, LOOKED_UP)                               \
    each(transpose_4b_pixels_square,  SQUARE, 4,  16, 16, LOOKED_UP)                               \
    each(transpose_8b_pixels_square,  SQUARE, 8,  8,  8,  LOOKED_UP)

#define PIXEL_BLOCKS(each)                                                                         \
    each(transpose_2b_pixels,  PIXELS, 2,  VEC_BYTES / 2,  16, LOOKED_UP)                          \
    each(transpose_3b_pixels,  PIXELS, 3,  VEC_BYTES / 4,  8,  LOOKED_UP)                          \
    each(transpose_4b_pixels,  PIXELS, 4,  VEC_BYTES / 4,  8,  LOOKED_UP)                          \
    each(transpose_6b_pixels,  PIXELS, 6,  VEC_BYTES / 8,  4,  LOOKED_UP)                          \
    each(transpose_8b_pixels,  PIXELS, 8,  VEC_BYTES / 8,  4,  LOOKED_UP)                          \
    each(transpose_12b_pixels, PIXELS, 12, VEC_BYTES / 16, 2,  LOOKED_UP)
/* clang-format on */

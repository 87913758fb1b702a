/*
 * Transpose: blocks of cells, through a network of interleaves. Include it after a vec.h.
 *
 * Interleaves are cheap only within a lane, so each lane transposes a small block of its own. The
 * forms differ in how those small blocks lie. A piece is exactly as long as the block is, so
 * nothing outside the cells is touched.
 */
#include "kernels/body/grid.h"
#include "kernels/body/interleave.h"

enum block_form {
    WIDE,   /* side by side: whole vectors are loaded from a few rows, and stored in pieces */
    TALL,   /* one above another: pieces are loaded, and whole vectors stored to a few columns */
    LINE,   /* tall ones, stacked until each column gets a whole cache line */
    BAND,   /* tall ones, side by side until each row gives a whole cache line */
    SQUARE, /* both ways, with a last step that transposes the lanes themselves */
    OWN     /* the set's own_block() */
};

struct block_kind {
    enum block_form form;
    int cell, rows, columns;
    bool tabled;
};

/* The starts of a block's rows in the source, or of its columns in the destination. */
struct starts {
    char *base;
    int64_t pitch;
    const int64_t *table;
    bool tabled;
};

INLINE struct starts starts_from(struct starts starts, int64_t first)
{
    if (starts.tabled)
        starts.table += first;
    else
        starts.base = moved(starts.base, first * starts.pitch);
    return starts;
}

/* Call it for 0, 1, 2 and so on in turn. Left alone, a compiler would keep every multiple of the
 * pitch, and run out of registers. */
INLINE char *start_of(struct starts *starts, int index)
{
    enum { FROM_ONE_BASE = 4 };

    if (starts->tabled)
        return starts->base + starts->table[index];
    if (index > 0 && index % FROM_ONE_BASE == 0) {
        starts->base += FROM_ONE_BASE * starts->pitch;
        __asm__("" : "+r"(starts->base));
    }
    return starts->base + index % FROM_ONE_BASE * starts->pitch;
}

struct block {
    struct starts rows, columns;
};

INLINE struct block block_at(struct block b, int64_t row, int64_t column, int cell)
{
    b.rows = starts_from(b.rows, row);
    b.rows.base = moved(b.rows.base, column * cell);
    b.columns = starts_from(b.columns, column);
    b.columns.base = moved(b.columns.base, row * cell);
    return b;
}

/* Stores the columns in ascending order. */
INLINE void store_wide(struct starts columns, const vec *v, int cell, int rows)
{
    const int piece = rows * cell, per_lane = RSD_LANE / piece;

    UNROLLED
    for (int i = 0; i < LANES_PER_VECTOR * rows; i++) {
        const lane pieces = vec_lane(v[i % rows], i / rows);
        UNROLLED
        for (int p = 0; p < per_lane; p++)
            lane_store_piece(start_of(&columns, i * per_lane + p), pieces, p, piece);
    }
}

INLINE void transpose_wide(struct block b, int cell, int rows)
{
    vec v[RSD_LANE];

    UNROLLED
    for (int i = 0; i < rows; i++)
        v[i] = vec_load(start_of(&b.rows, i));
    transpose_in_lanes(v, rows, rows, cell);
    store_wide(b.columns, v, cell, rows);
}

/* Leaves a column in each vector. */
INLINE void load_tall(vec *v, struct starts rows, int cell, int columns)
{
    const int piece = columns * cell, per_lane = RSD_LANE / piece;
    struct starts lane_rows[LANES_PER_VECTOR];

    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++)
        lane_rows[l] = starts_from(rows, l * RSD_LANE / cell);
    UNROLLED
    for (int j = 0; j < columns; j++) {
        lane lanes[LANES_PER_VECTOR];
        UNROLLED
        for (int l = 0; l < LANES_PER_VECTOR; l++) {
            lanes[l] = (lane){0};
            UNROLLED
            for (int p = 0; p < per_lane; p++)
                lanes[l] =
                    lane_load_piece(lanes[l], p, start_of(&lane_rows[l], j * per_lane + p), piece);
        }
        v[j] = vec_from_lanes(lanes);
        /* The first half is interleaved before the second takes the registers. */
        if (columns == RSD_LANE && j % 8 == 7)
            interleave(v + j - 7, 8, 3, 1);
    }
    if (columns == RSD_LANE)
        interleave_halves(v);
    else
        transpose_in_lanes(v, columns, RSD_LANE / cell, cell);
}

INLINE void transpose_tall(struct block b, int cell, int columns)
{
    vec v[RSD_LANE];

    load_tall(v, b.rows, cell, columns);
    UNROLLED
    for (int j = 0; j < columns; j++)
        vec_store(start_of(&b.columns, j), v[j]);
}

INLINE void transpose_lines(struct block b, int cell, int columns)
{
    const int rows = VEC_BYTES / cell;
    vec v[LINE_VECTORS][RSD_LANE];

    if (columns * LINE_VECTORS > VEC_REGISTERS / 2) {
        NOT_UNROLLED
        for (int i = 0; i < LINE_VECTORS; i++, b = block_at(b, rows, 0, cell))
            transpose_tall(b, cell, columns);
        return;
    }
    UNROLLED
    for (int64_t i = 0; i < LINE_VECTORS; i++)
        load_tall(v[i], starts_from(b.rows, i * rows), cell, columns);
    UNROLLED
    for (int j = 0; j < columns; j++) {
        char *const to = start_of(&b.columns, j);
        UNROLLED
        for (int64_t i = 0; i < LINE_VECTORS; i++)
            vec_store(to + i * VEC_BYTES, v[i][j]);
    }
}

INLINE void transpose_band(struct block b, struct block_kind kind)
{
    const int columns = RSD_LANE / kind.cell;

    UNROLLED
    for (int first = 0; first < kind.columns; first += columns)
        transpose_tall(block_at(b, 0, first, kind.cell), kind.cell, columns);
}

/* Cells of 3, 6 and 12 bytes are padded by a third while they are in registers. */
#define PADDED(cell) ((cell) % 3 ? (cell) : (cell) / 3 * 4)

INLINE lane padding_indices(int cell)
{
    return cell == 3 ? (lane){0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0}
                     : (lane){0, 1, 2, 3, 4, 5, 0, 0, 6, 7, 8, 9, 10, 11, 0, 0};
}

INLINE void store_cells(char *to, vec cells, int cell)
{
#ifdef VEC_HAS_LOOKUP
    static const lane pack_3 = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
    static const lane pack_6 = {0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13};
    if (cell % 3 == 0) {
        if (cell != 12)
            cells = vec_lookup(cells, vec_repeat_lane(cell == 3 ? pack_3 : pack_6));
        vec_store_twelves(to, cells);
        return;
    }
#endif
    (void)cell;
    vec_store(to, cells);
}

#ifdef VEC_HAS_SQUARES
INLINE vec load_cells(const char *from, int cell)
{
    if (cell == 12)
        return vec_load_twelves(from);
    if (cell % 3 == 0)
        return vec_lookup(vec_load_twelves(from), vec_repeat_lane(padding_indices(cell)));
    return vec_load(from);
}

INLINE void transpose_square(struct block b, int cell)
{
    const int side = RSD_LANE / PADDED(cell); /* of a lane's block */
    vec v[LANES_PER_VECTOR][RSD_LANE];
    struct starts lane_columns[LANES_PER_VECTOR];

    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++) {
        UNROLLED
        for (int i = 0; i < side; i++)
            v[l][i] = load_cells(start_of(&b.rows, l * side + i), cell);
        transpose_in_lanes(v[l], side, side, PADDED(cell));
        lane_columns[l] = starts_from(b.columns, (int64_t)l * side);
    }
    UNROLLED
    for (int j = 0; j < side; j++) {
        vec across[LANES_PER_VECTOR];
        UNROLLED
        for (int l = 0; l < LANES_PER_VECTOR; l++)
            across[l] = v[l][j];
        vec_transpose_lanes(across);
        UNROLLED
        for (int l = 0; l < LANES_PER_VECTOR; l++)
            store_cells(start_of(&lane_columns[l], j), across[l], cell);
    }
}
#endif

#ifdef HAS_OWN_BLOCK
INLINE void own_block(struct block b, int cell);
#endif

INLINE void transpose_block(struct block b, struct block_kind kind)
{
    if (kind.form == WIDE)
        transpose_wide(b, kind.cell, kind.rows);
    if (kind.form == TALL)
        transpose_tall(b, kind.cell, kind.columns);
    if (kind.form == LINE)
        transpose_lines(b, kind.cell, kind.columns);
    if (kind.form == BAND)
        transpose_band(b, kind);
#ifdef VEC_HAS_SQUARES
    if (kind.form == SQUARE)
        transpose_square(b, kind.cell);
#endif
#ifdef HAS_OWN_BLOCK
    if (kind.form == OWN)
        own_block(b, kind.cell);
#endif
}

/* The cells from the first block to the second, if a shorter step lets all later ones load or store
 * within lines, and there are enough of them to pay for one more. Otherwise 0. */
INLINE int64_t aligning_step(struct starts side, int64_t extent, int block, struct block_kind kind)
{
    enum { MANY_BLOCKS = 6 };
    const uintptr_t bytes = (uintptr_t)block * (uintptr_t)kind.cell;
    const uintptr_t gap = -(uintptr_t)side.base % bytes;

    if (kind.tabled || bytes != RSD_LINE || extent < (int64_t)MANY_BLOCKS * block ||
        (uintptr_t)side.pitch % bytes != 0 || gap % (uintptr_t)kind.cell != 0)
        return 0;
    return (int64_t)gap / kind.cell;
}

/* The blocks along one axis. Rows go by (1, 0), and columns by (0, 1). */
INLINE void transpose_strip(struct block b, int64_t extent, bool along_rows, struct block_kind kind)
{
    const int block = along_rows ? kind.rows : kind.columns;
    int64_t shorter = aligning_step(along_rows ? b.columns : b.rows, extent, block, kind);

    for (int64_t left = extent - block;;) {
        transpose_block(b, kind);
        if (__builtin_expect(left >= block && !shorter, 1)) {
            b = block_at(b, along_rows ? block : 0, along_rows ? 0 : block, kind.cell);
            left -= block;
        } else if (left > 0) {
            const int64_t step = shorter ? shorter : left;
            b = block_at(b, along_rows ? step : 0, along_rows ? 0 : step, kind.cell);
            left -= step;
            shorter = 0;
        } else {
            break;
        }
    }
}

/*
 * The inner loop goes along the columns, and so finishes each source line as soon as it is loaded.
 * Blocks of a few columns would make that a short loop, and go along the rows.
 */
INLINE void transpose(char *dst, const char *src, const struct rsd_grid *grid,
                      struct block_kind kind)
{
    const bool along_rows = kind.form == TALL;
    const int64_t rows = grid->rows.extent, columns = grid->columns.extent;

    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        const struct rsd_offset at = plane_at(grid, plane);
        struct block b = {{moved(src, at.src), grid->rows.src, grid->row_table, kind.tabled},
                          {moved(dst, at.dst), grid->columns.dst, grid->column_table, kind.tabled}};
        const int block = along_rows ? kind.columns : kind.rows;
        const int64_t extent = along_rows ? columns : rows;
        int64_t shorter = aligning_step(along_rows ? b.rows : b.columns, extent, block, kind);
        for (int64_t left = extent - block;; shorter = 0) {
            transpose_strip(b, along_rows ? rows : columns, along_rows, kind);
            const int64_t step = next_block(&left, shorter ? shorter : block);
            if (step == 0)
                break;
            b = block_at(b, along_rows ? 0 : step, along_rows ? step : 0, kind.cell);
        }
    }
}

/* For lists of each(name, form, cell, rows, columns). */
#define TRANSPOSE_KERNELS(name, ...)                                                               \
    KERNEL(name, transpose, (struct block_kind){__VA_ARGS__, false})                               \
    KERNEL(name##_tabled, transpose, (struct block_kind){__VA_ARGS__, true})

/* A block costs its loop, and for each vector the interleaves and the loads and stores. One side
 * may be in pieces, which cost more than whole lanes. */
#define VECTORS(cell, rows, columns) (PADDED(cell) * (rows) * (columns) / VEC_BYTES)
#define PIECES_COST(count, bytes, cost) ((count) * ((cost) + ((bytes) < RSD_LANE)))
#define BLOCK_COST(form, cell, rows, columns)                                                      \
    (6 + ((form) == WIDE ? (rows) * (VEC_ACCESS_COST + LOG2(rows) * VEC_ZIP_COST) +                \
                               PIECES_COST(columns, (rows) * (cell), 4)                            \
          : (form) < SQUARE                                                                        \
              ? VECTORS(cell, rows, columns) *                                                     \
                        (2 * VEC_ACCESS_COST + LOG2(RSD_LANE / (cell)) * VEC_ZIP_COST) +           \
                    PIECES_COST((rows) * ((form) == BAND ? 4 : 1), (columns) * (cell), 3)          \
              : VECTORS(cell, rows, columns) *                                                     \
                    (3 * VEC_ACCESS_COST + (LOG2(rows) + ((cell) % 3 ? 0 : 4)) * VEC_ZIP_COST)))

/* clang-format off */
#define TRANSPOSER(name, form, size, height, width)                                                \
    {.kernel = NAMED(name), .tabled = NAMED(name##_tabled), .cell = (size), .rows = (height),      \
     .columns = (width), .along_rows = (form) == TALL,                                             \
     .cost = BLOCK_COST(form, size, height, width)},

/* The blocks that every set has. A name gives the cell, the form and its short side. */
#define NARROW_BLOCKS(each)                                                                        \
    each(transpose_1b_wide_2, WIDE, 1, 2, VEC_BYTES)                                               \
    each(transpose_1b_wide_4, WIDE, 1, 4, VEC_BYTES)                                               \
    each(transpose_1b_wide_8, WIDE, 1, 8, VEC_BYTES)                                               \
    each(transpose_2b_wide_2, WIDE, 2, 2, VEC_BYTES / 2)                                           \
    each(transpose_2b_wide_4, WIDE, 2, 4, VEC_BYTES / 2)                                           \
    each(transpose_4b_wide_2, WIDE, 4, 2, VEC_BYTES / 4)                                           \
    each(transpose_1b_tall_2, TALL, 1, VEC_BYTES,     2)                                           \
    each(transpose_1b_tall_4, TALL, 1, VEC_BYTES,     4)                                           \
    each(transpose_1b_tall_8, TALL, 1, VEC_BYTES,     8)                                           \
    each(transpose_2b_tall_2, TALL, 2, VEC_BYTES / 2, 2)                                           \
    each(transpose_2b_tall_4, TALL, 2, VEC_BYTES / 2, 4)                                           \
    each(transpose_4b_tall_2, TALL, 4, VEC_BYTES / 4, 2)

#define WIDE_BLOCKS(each)                                                                          \
    each(transpose_1b_wide_16, WIDE, 1, 16, VEC_BYTES)                                             \
    each(transpose_2b_wide_8,  WIDE, 2, 8,  VEC_BYTES / 2)                                         \
    each(transpose_4b_wide_4,  WIDE, 4, 4,  VEC_BYTES / 4)                                         \
    each(transpose_8b_wide_2,  WIDE, 8, 2,  VEC_BYTES / 8)

#define TALL_BLOCKS(each)                                                                          \
    each(transpose_1b_tall_16, TALL, 1, VEC_BYTES,     16)                                         \
    each(transpose_2b_tall_8,  TALL, 2, VEC_BYTES / 2, 8)                                          \
    each(transpose_4b_tall_4,  TALL, 4, VEC_BYTES / 4, 4)                                          \
    each(transpose_8b_tall_2,  TALL, 8, VEC_BYTES / 8, 2)

#define LINE_BLOCKS(each)                                                                          \
    each(transpose_1b_line,  LINE, 1,  64, 16)                                                     \
    each(transpose_2b_line,  LINE, 2,  32, 8)                                                      \
    each(transpose_4b_line,  LINE, 4,  16, 4)                                                      \
    each(transpose_8b_line,  LINE, 8,  8,  2)                                                      \
    each(transpose_16b_line, LINE, 16, 4,  1)

#define BAND_BLOCKS(each)                                                                          \
    each(transpose_4b_band, BAND, 4, VEC_BYTES / 4, 16)                                            \
    each(transpose_8b_band, BAND, 8, VEC_BYTES / 8, 8)
/* clang-format on */

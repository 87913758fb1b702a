/*
 * Transpose: blocks of cells, through a network of interleaves. Include it after a vec.h.
 *
 * Interleaves are cheap only within a lane, so each lane transposes a small block of its own. The
 * three forms differ in how those small blocks lie:
 *
 *   wide    side by side: whole vectors are loaded from a few rows, and stored in pieces
 *   tall    one above another: pieces are loaded, and whole vectors stored to a few columns
 *   square  both, with a last step that transposes the lanes themselves
 *
 * A piece is exactly as long as the block is, so nothing outside the cells is touched.
 */

enum { LANES = VEC_BYTES / RSD_LANE };

/* Cells of 3, 6 and 12 bytes are padded by a third while they are in registers. */
#define PADDED(cell) ((cell) % 3 ? (cell) : (cell) / 3 * 4)

/* `rounds` perfect shuffles, each of which rotates the bits of a cell's index by one. */
INLINE void interleave(vec *v, int count, int rounds, int cell)
{
    UNROLLED
    for (int round = 0; round < rounds; round++) {
        vec next[RSD_LANE];
        UNROLLED
        for (int i = 0; i < count; i += 2) {
            next[i] = vec_zip_low(v[i / 2], v[(i + count) / 2], cell);
            next[i + 1] = vec_zip_high(v[i / 2], v[(i + count) / 2], cell);
        }
        UNROLLED
        for (int i = 0; i < count; i++)
            v[i] = next[i];
    }
}

/* In each lane, turns a row-major block of `rows` rows in `count` vectors into column-major. */
INLINE void transpose_in_lanes(vec *v, int count, int rows, int cell)
{
    if (count < RSD_LANE) {
        interleave(v, count, __builtin_ctz((unsigned)rows), cell);
        return;
    }
    /* Sixteen vectors at once would spill on every round, so the halves go first. */
    vec halves[RSD_LANE];
    UNROLLED
    for (int i = 0; i < RSD_LANE; i++)
        halves[i] = v[i];
    interleave(halves, 8, 3, 1);
    interleave(halves + 8, 8, 3, 1);
    UNROLLED
    for (int i = 0; i < RSD_LANE; i += 2) {
        v[i] = vec_zip_low(halves[i / 2], halves[i / 2 + 8], 8);
        v[i + 1] = vec_zip_high(halves[i / 2], halves[i / 2 + 8], 8);
    }
}

INLINE vec load_cells(const char *from, int cell)
{
#ifdef VEC_HAS_LOOKUP
    static const lane pad_3 = {0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
    static const lane pad_6 = {0, 1, 2, 3, 4, 5, 0, 0, 6, 7, 8, 9, 10, 11, 0, 0};
    if (cell == 12)
        return vec_load_twelves(from);
    if (cell % 3 == 0)
        return vec_lookup(vec_load_twelves(from), vec_repeat_lane(cell == 3 ? pad_3 : pad_6));
#endif
    (void)cell;
    return vec_load(from);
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

/* Row i of a block starts at src + rows[i].src, and column j at dst + columns[j].dst. */
struct block {
    char *dst;
    const char *src;
    const struct rsd_offset *rows, *columns;
};

INLINE void transpose_wide(struct block b, int cell, int rows)
{
    const int piece = rows * cell, per_lane = RSD_LANE / piece;
    vec v[RSD_LANE];

    UNROLLED
    for (int i = 0; i < rows; i++)
        v[i] = vec_load(b.src + b.rows[i].src);
    transpose_in_lanes(v, rows, rows, cell);
    UNROLLED
    for (int i = 0; i < rows; i++) {
        UNROLLED
        for (int l = 0; l < LANES; l++) {
            const lane pieces = vec_lane(v[i], l);
            const int first = (l * rows + i) * per_lane;
            UNROLLED
            for (int p = 0; p < per_lane; p++)
                lane_store_piece(b.dst + b.columns[first + p].dst, pieces, p, piece);
        }
    }
}

INLINE void transpose_tall(struct block b, int cell, int columns)
{
    const int piece = columns * cell, per_lane = RSD_LANE / piece;
    vec v[RSD_LANE];

    UNROLLED
    for (int j = 0; j < columns; j++) {
        lane lanes[LANES];
        UNROLLED
        for (int l = 0; l < LANES; l++) {
            const int first = (l * columns + j) * per_lane;
            lanes[l] = (lane){0};
            UNROLLED
            for (int p = 0; p < per_lane; p++)
                lanes[l] = lane_load_piece(lanes[l], p, b.src + b.rows[first + p].src, piece);
        }
        v[j] = vec_from_lanes(lanes);
    }
    transpose_in_lanes(v, columns, RSD_LANE / cell, cell);
    UNROLLED
    for (int j = 0; j < columns; j++)
        vec_store(b.dst + b.columns[j].dst, v[j]);
}

INLINE void transpose_square(struct block b, int cell)
{
    const int side = RSD_LANE / PADDED(cell); /* of a lane's block */
    vec v[LANES][RSD_LANE];

    UNROLLED
    for (int l = 0; l < LANES; l++) {
        UNROLLED
        for (int i = 0; i < side; i++)
            v[l][i] = load_cells(b.src + b.rows[l * side + i].src, cell);
        transpose_in_lanes(v[l], side, side, PADDED(cell));
    }
    UNROLLED
    for (int j = 0; j < side; j++) {
        vec across[LANES];
        UNROLLED
        for (int l = 0; l < LANES; l++)
            across[l] = v[l][j];
        vec_transpose_lanes(across);
        UNROLLED
        for (int l = 0; l < LANES; l++)
            store_cells(b.dst + b.columns[l * side + j].dst, across[l], cell);
    }
}

/* Defines the kernel `name`, which runs `statement` on each block `b` of a grid. */
#define BLOCK_KERNEL(name, block_rows, block_columns, statement)                                   \
    static void name(char *dst, const char *src, const struct rsd_grid *grid)                      \
    {                                                                                              \
        const struct rsd_grid g = *grid;                                                           \
        for (int i = 0; i < g.row_count; i += (block_rows)) {                                      \
            for (int j = 0; j < g.column_count; j += (block_columns)) {                            \
                const struct block b = {dst + g.rows[i].dst, src + g.columns[j].src, g.rows + i,   \
                                        g.columns + j};                                            \
                statement;                                                                         \
            }                                                                                      \
        }                                                                                          \
    }

/* Every block shape, as form(cell, length of the short side) or SQUARE(cell). */
/* clang-format off */
#define NARROW_SHAPES(form)                                                                        \
    form(1, 2) form(1, 4) form(1, 8) form(2, 2) form(2, 4) form(4, 2)
#define LANE_SHAPES(form) form(1, 16) form(2, 8) form(4, 4) form(8, 2)

#if VEC_BYTES > 16
#define SHAPES(WIDE, TALL, SQUARE)                                                                 \
    NARROW_SHAPES(WIDE) NARROW_SHAPES(TALL) LANE_SHAPES(WIDE) LANE_SHAPES(TALL)                    \
    SQUARE(1) SQUARE(2) SQUARE(3) SQUARE(4) SQUARE(6) SQUARE(8) SQUARE(12) SQUARE(16)
#elif defined(VEC_HAS_LOOKUP)
#define SHAPES(WIDE, TALL, SQUARE)                                                                 \
    NARROW_SHAPES(WIDE) NARROW_SHAPES(TALL)                                                        \
    SQUARE(1) SQUARE(2) SQUARE(3) SQUARE(4) SQUARE(6) SQUARE(8)
#else
#define SHAPES(WIDE, TALL, SQUARE)                                                                 \
    NARROW_SHAPES(WIDE) NARROW_SHAPES(TALL) SQUARE(1) SQUARE(2) SQUARE(4) SQUARE(8)
#endif
/* clang-format on */

#define LONG_SIDE(cell) (VEC_BYTES / PADDED(cell))

#define WIDE_KERNEL(cell, rows)                                                                    \
    BLOCK_KERNEL(transpose_wide_##cell##_##rows, rows, LONG_SIDE(cell),                            \
                 transpose_wide(b, cell, rows))
#define TALL_KERNEL(cell, columns)                                                                 \
    BLOCK_KERNEL(transpose_tall_##cell##_##columns, LONG_SIDE(cell), columns,                      \
                 transpose_tall(b, cell, columns))
#define SQUARE_KERNEL(cell)                                                                        \
    BLOCK_KERNEL(transpose_square_##cell, LONG_SIDE(cell), LONG_SIDE(cell),                        \
                 transpose_square(b, cell))

SHAPES(WIDE_KERNEL, TALL_KERNEL, SQUARE_KERNEL)

/* A block costs its loop, and then its interleaves or its pieces, whichever take longer. */
#define LOG2(n) (((n) > 1) + ((n) > 2) + ((n) > 4) + ((n) > 8) + ((n) > 16) + ((n) > 32))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define BLOCK_COST(vectors, rounds, pieces)                                                        \
    (8 + (vectors)*VEC_ACCESS_COST + LARGER((vectors) * (rounds)*VEC_ZIP_COST, (pieces)*PIECE_COST))
enum { PIECE_COST = 5 };

#define WIDE_ENTRY(cell, rows)                                                                     \
    {transpose_wide_##cell##_##rows,                                                               \
     cell,                                                                                         \
     rows,                                                                                         \
     LONG_SIDE(cell),                                                                              \
     RSD_PACKED_NEITHER,                                                                           \
     BLOCK_COST(rows, LOG2(rows), LONG_SIDE(cell))},
#define TALL_ENTRY(cell, columns)                                                                  \
    {transpose_tall_##cell##_##columns,                                                            \
     cell,                                                                                         \
     LONG_SIDE(cell),                                                                              \
     columns,                                                                                      \
     RSD_PACKED_NEITHER,                                                                           \
     BLOCK_COST(columns, LOG2(RSD_LANE / (cell)), LONG_SIDE(cell))},
#define SQUARE_ENTRY(cell)                                                                         \
    {transpose_square_##cell,                                                                      \
     cell,                                                                                         \
     LONG_SIDE(cell),                                                                              \
     LONG_SIDE(cell),                                                                              \
     RSD_PACKED_NEITHER,                                                                           \
     BLOCK_COST(LONG_SIDE(cell), LOG2(LONG_SIDE(cell)) + ((cell) % 3 ? 0 : 4), LONG_SIDE(cell))},

static void install_transposers(struct rsd_kernels *kernels)
{
    static const struct rsd_transposer transposers[] = {
        SHAPES(WIDE_ENTRY, TALL_ENTRY, SQUARE_ENTRY)};

    rsd_add_transposers(kernels, transposers, COUNT_OF(transposers));
}

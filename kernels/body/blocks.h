/*
 * The blocks of a transpose, each through a network of interleaves. Include it after a vec.h.
 *
 * Interleaves are cheap only within a lane, so each lane transposes a small block of its own. The
 * forms differ in how those small blocks lie.
 */
#include "kernels/body/grid.h"
#include "kernels/body/interleave.h"

enum block_form {
    WIDE,   /* side by side: whole vectors are loaded from a few rows, and stored in pieces */
    TALL,   /* one above another: pieces are loaded, and whole vectors stored to a few columns */
    LINE,   /* tall ones, stacked until each column gets a whole cache line */
    RUN,    /* the same, for a walk along the rows */
    BAND,   /* tall ones, side by side until each row gives a whole cache line */
    PIXELS, /* two tall ones side by side, whose cells are put together by a lookup */
    SQUARE  /* both ways, until each row and each column is a whole cache line */
};

struct block_kind {
    enum block_form form;
    int cell, rows, columns;
    bool looks_up, tabled;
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

/* The same in one register, at one more instruction each. */
INLINE char *step_to(struct starts *starts, int index)
{
    if (starts->tabled)
        return starts->base + starts->table[index];
    if (index > 0)
        starts->base += starts->pitch;
    __asm__("" : "+r"(starts->base));
    return starts->base;
}

/* On x86 a compiler would fold the load into each use, and so do it twice. A set that minds gives
 * the asm constraint of its vectors. */
INLINE vec loaded_once(vec v)
{
#ifdef VEC_CONSTRAINT
    __asm__("" : VEC_CONSTRAINT(v));
#endif
    return v;
}

INLINE void prefetch_starts(struct starts starts, int count)
{
    UNROLLED
    for (int i = 0; i < count; i++)
        rsd_prefetch((uintptr_t)start_of(&starts, i), 0, true);
}

struct block {
    struct starts rows, columns;
    int64_t src_cell, dst_cell; /* from one column to the next, and from one row to the next */
};

INLINE struct block block_at(struct block b, int64_t row, int64_t column)
{
    b.rows = starts_from(b.rows, row);
    b.rows.base = moved(b.rows.base, column * b.src_cell);
    b.columns = starts_from(b.columns, column);
    b.columns.base = moved(b.columns.base, row * b.dst_cell);
    return b;
}

/* A struct rsd_pixel_lookup, copied to where no store can alias it. */
struct held_lookup {
    vec indices[2];
    int64_t second_load;
};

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
        v[i] = loaded_once(vec_load(start_of(&b.rows, i)));
    transpose_in_lanes(v, rows, rows, cell);
    store_wide(b.columns, v, cell, rows);
}

/* Each lane from row `index` of its own rows. Call it as start_of(). */
INLINE vec load_lanes(struct starts *lane_rows, int index)
{
    lane lanes[LANES_PER_VECTOR];

    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++)
        lanes[l] = lane_load(start_of(&lane_rows[l], index), RSD_LANE);
    return vec_from_lanes(lanes);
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
        for (int i = 0; i < LINE_VECTORS; i++, b = block_at(b, rows, 0))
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
        transpose_tall(block_at(b, 0, first), kind.cell, columns);
}

/* Cells of 3, 6 and 12 bytes are padded by a third while they are in registers. */
#define PADDED(cell) ((cell) % 3 ? (cell) : (cell) / 3 * 4)

#ifdef VEC_HAS_LOOKUP
/* Leaves each lane's cells in its first 12 bytes. */
INLINE vec drop_padding(vec cells, int cell)
{
    static const lane of_3 = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
    static const lane of_6 = {0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13};

    return cell == 12 ? cells : vec_lookup(cells, vec_repeat_lane(cell == 3 ? of_3 : of_6));
}

INLINE void store_cells(char *to, vec cells, int cell)
{
    if (cell % 3 == 0)
        vec_store_twelves(to, drop_padding(cells, cell));
    else
        vec_store(to, cells);
}

/* Faster for padded cells, but it spoils the next 4 bytes. */
INLINE void store_overhanging(char *to, vec cells, int cell)
{
    cells = drop_padding(cells, cell);
    UNROLLED
    for (int64_t l = 0; l < LANES_PER_VECTOR; l++)
        lane_store_piece(to + 12 * l, vec_lane(cells, (int)l), 0, RSD_LANE);
}

/* `may_overhang` says that a later block writes the 4 bytes after each column. */
INLINE void transpose_pixels(struct block b, int cell, const struct held_lookup *lookup,
                             bool may_overhang)
{
    const int side = RSD_LANE / PADDED(cell); /* of a lane's block */

    UNROLLED
    for (int half = 0; half < 2; half++) {
        struct starts lane_rows[LANES_PER_VECTOR];
        vec v[RSD_LANE / 2];

        UNROLLED
        for (int64_t l = 0; l < LANES_PER_VECTOR; l++) {
            lane_rows[l] = starts_from(b.rows, l * side);
            lane_rows[l].base = moved(lane_rows[l].base, half * lookup->second_load);
        }
        UNROLLED
        for (int i = 0; i < side; i++)
            v[i] = vec_lookup(load_lanes(lane_rows, i), lookup->indices[half]);
        transpose_in_lanes(v, side, side, PADDED(cell));
        if (cell % 3 == 0 && __builtin_expect(may_overhang, 1)) {
            UNROLLED
            for (int j = 0; j < side; j++)
                store_overhanging(start_of(&b.columns, half * side + j), v[j], cell);
        } else {
            UNROLLED
            for (int j = 0; j < side; j++)
                store_cells(start_of(&b.columns, half * side + j), v[j], cell);
        }
    }
}

/* A square, and the one whose lines it prefetches between its own loads and stores. A branch would
 * cost as much as a prefetch, so only the loops for bytes ask whether that is wanted. */
struct square {
    struct block block, next;
    bool prefetches;
};

/* Returns a row or column of a square, and prefetches the next square's. That lies `ahead` bytes
 * on, unless there are tables. */
INLINE char *step_and_prefetch(struct starts *starts, int index, struct starts next, int64_t ahead)
{
    char *const start = step_to(starts, index);

    if (next.tabled)
        rsd_prefetch((uintptr_t)next.base, next.table[index], true);
    else
        rsd_prefetch((uintptr_t)start, ahead, true);
    return start;
}

INLINE int64_t distance_between(struct starts first, struct starts second)
{
    int64_t bytes = (int64_t)((uintptr_t)second.base - (uintptr_t)first.base);

    __asm__("" : "+r"(bytes));
    return bytes;
}

INLINE vec load_cells(const char *from, struct block_kind kind, const struct held_lookup *lookup)
{
#ifdef VEC_HAS_MASKS
    const vec cells = kind.cell % 3 == 0 ? vec_load_twelves(from) : vec_load(from);
#else
    const vec cells = vec_load(from);
#endif
    return kind.looks_up ? vec_lookup(cells, lookup->indices[0]) : loaded_once(cells);
}

/* It visits each line once, so it does not matter if they all fall in one set of the cache. */
INLINE void transpose_square(struct square s, struct block_kind kind,
                             const struct held_lookup *lookup)
{
    enum { GROUPS = RSD_LINE / RSD_LANE };
    const int side = RSD_LANE / PADDED(kind.cell); /* of a lane's block */
    const int64_t src_ahead = distance_between(s.block.rows, s.next.rows);
    const int64_t dst_ahead = distance_between(s.block.columns, s.next.columns);
    vec v[GROUPS][LINE_VECTORS][RSD_LANE];

    UNROLLED
    for (int g = 0; g < GROUPS; g++) {
        UNROLLED
        for (int i = 0; i < side; i++) {
            const char *const from =
                step_and_prefetch(&s.block.rows, g * side + i, s.next.rows, src_ahead);
            UNROLLED
            for (int64_t h = 0; h < LINE_VECTORS; h++)
                v[g][h][i] = load_cells(from + h * VEC_BYTES, kind, lookup);
        }
        UNROLLED
        for (int h = 0; h < LINE_VECTORS; h++)
            transpose_in_lanes(v[g][h], side, side, PADDED(kind.cell));
    }
    UNROLLED
    for (int h = 0; h < LINE_VECTORS; h++) {
        const int64_t first = (int64_t)h * LANES_PER_VECTOR * side;
        struct starts lane_columns[LANES_PER_VECTOR];

        UNROLLED
        for (int64_t l = 0; l < LANES_PER_VECTOR; l++)
            lane_columns[l] = starts_from(s.block.columns, first + l * side);
        UNROLLED
        for (int j = 0; j < side; j++) {
            vec across[GROUPS];

            UNROLLED
            for (int g = 0; g < GROUPS; g++)
                across[g] = v[g][h][j];
            UNROLLED
            for (int64_t k = 0; k < LINE_VECTORS; k++)
                vec_transpose_lanes(across + k * LANES_PER_VECTOR);
            UNROLLED
            for (int l = 0; l < LANES_PER_VECTOR; l++) {
                char *const to = step_and_prefetch(
                    &lane_columns[l], j, starts_from(s.next.columns, first + (int64_t)l * side),
                    dst_ahead);
                UNROLLED
                for (int64_t k = 0; k < LINE_VECTORS; k++)
                    store_cells(to + k * VEC_BYTES, across[k * LANES_PER_VECTOR + l], kind.cell);
            }
        }
    }
}

/*
 * The same for bytes, where a vector is less than a line. Unrolled, that would be too much code. So
 * one loop interleaves eight rows at a time into a buffer, and another pairs those up.
 */
INLINE void transpose_byte_square(struct square s)
{
    enum { ROWS = 8, GROUPS = RSD_LINE / ROWS };
    _Alignas(RSD_LINE) char buffer[GROUPS][ROWS][RSD_LINE];

    NOT_UNROLLED
    for (int64_t g = 0; g < GROUPS; g++) {
        UNROLLED
        for (int64_t at = 0; at < RSD_LINE; at += VEC_BYTES) {
            struct starts rows = s.block.rows;
            vec v[ROWS];
            UNROLLED
            for (int i = 0; i < ROWS; i++)
                v[i] = loaded_once(vec_load(start_of(&rows, i) + at));
            interleave(v, ROWS, 3, 1);
            UNROLLED
            for (int i = 0; i < ROWS; i++)
                vec_store(buffer[g][i] + at, v[i]);
        }
        s.block.rows = starts_from(s.block.rows, ROWS);
        if (s.prefetches)
            prefetch_starts(starts_from(s.next.rows, g * ROWS), ROWS);
    }
    NOT_UNROLLED
    for (int64_t column = 0; column < RSD_LINE; column += ROWS) {
        const char *const from = &buffer[0][column % RSD_LANE / 2][column & -RSD_LANE];
        struct starts columns = starts_from(s.block.columns, column);

        UNROLLED
        for (int j = 0; j < ROWS; j += 2) {
            vec pairs[2][LINE_VECTORS];
            UNROLLED
            for (int k = 0; k < 2 * LINE_VECTORS; k++) {
                lane lanes[LANES_PER_VECTOR];
                UNROLLED
                for (int64_t l = 0; l < LANES_PER_VECTOR; l++) {
                    const int64_t g = 2 * (k / 2 * LANES_PER_VECTOR + l) + k % 2;
                    lanes[l] = lane_load(from + (g * ROWS + j / 2) * RSD_LINE, RSD_LANE);
                }
                pairs[k % 2][k / 2] = vec_from_lanes(lanes);
            }
            UNROLLED
            for (int high = 0; high < 2; high++) {
                char *const to = step_to(&columns, j + high);
                UNROLLED
                for (int64_t k = 0; k < LINE_VECTORS; k++)
                    vec_store(to + k * VEC_BYTES, high ? vec_zip_high(pairs[0][k], pairs[1][k], 8)
                                                       : vec_zip_low(pairs[0][k], pairs[1][k], 8));
            }
        }
        if (s.prefetches)
            prefetch_starts(starts_from(s.next.columns, column), ROWS);
    }
}
#endif

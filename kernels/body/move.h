/* Move: cells of any size, one after another. Include it after an instruction set's vec.h. */
#include "kernels/body/grid.h"

INLINE void move_piece(char *to, const char *from, int64_t piece)
{
    if (piece == VEC_BYTES)
        vec_store(to, vec_load(from));
    else
        memcpy(to, from, (size_t)piece);
}

/* How a cell is covered. The last piece is shifted back to end with it, so none is partial. */
enum cover {
    ONE_PIECE,
    PART_OF_WORD, /* for bytes that are adjacent in the source */
    TWO_PIECES,
    MANY_PIECES,
    ALIGNED_PIECES, /* all but the first and the last are aligned in the destination */
    LIBRARY_CALL
};

INLINE void move_aligned(char *to, const char *from, int64_t cell)
{
    enum { AT_ONCE = 4, STEP = AT_ONCE * VEC_BYTES };
    int64_t at = VEC_BYTES - (int64_t)((uintptr_t)(to - 1) % VEC_BYTES) - 1;

    move_piece(to, from, VEC_BYTES);
    for (; at + STEP <= cell; at += STEP) {
        vec v[AT_ONCE];
        UNROLLED
        for (int64_t i = 0; i < AT_ONCE; i++)
            v[i] = vec_load(from + at + i * VEC_BYTES);
        UNROLLED
        for (int64_t i = 0; i < AT_ONCE; i++)
            vec_store(to + at + i * VEC_BYTES, v[i]);
    }
    for (; at + VEC_BYTES < cell; at += VEC_BYTES)
        move_piece(to + at, from + at, VEC_BYTES);
    if (at < cell)
        move_piece(to + cell - VEC_BYTES, from + cell - VEC_BYTES, VEC_BYTES);
}

INLINE void move_cell(char *to, const char *from, int64_t cell, int64_t piece, enum cover cover)
{
    if (cover <= MANY_PIECES)
        move_piece(to, from, piece);
    if (cover == MANY_PIECES) {
        int64_t at = piece;
        do
            move_piece(to + at, from + at, piece);
        while ((at += piece) < cell - piece);
    }
    if (cover == TWO_PIECES || cover == MANY_PIECES)
        move_piece(to + cell - piece, from + cell - piece, piece);
    if (cover == ALIGNED_PIECES)
        move_aligned(to, from, cell);
    if (cover == LIBRARY_CALL)
        memcpy(to, from, (size_t)cell);
}

/* Four bytes with one load. Returns where the next would go. */
INLINE char *scatter_word(char *to, const char *from, int64_t pitch)
{
    uint32_t word;

    memcpy(&word, from, sizeof word);
    UNROLLED
    for (int i = 0; i < 4; i++)
        to[i * pitch] = (char)(word >> 8 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 - i : i));
    return moved(to, 4 * pitch);
}

INLINE void move_row(char *to, const char *from, struct rsd_axis columns, int64_t cell,
                     int64_t piece, enum cover cover)
{
    enum { AT_ONCE = 4 };
    const bool is_short = cover == ONE_PIECE || cover == TWO_PIECES;
    int64_t left = columns.extent;

    for (; cover == PART_OF_WORD && left >= 8; left -= 8, from += 8)
        to = scatter_word(scatter_word(to, from, columns.dst), from + 4, columns.dst);
    for (; is_short && left >= AT_ONCE; left -= AT_ONCE) {
        UNROLLED
        for (int i = 0; i < AT_ONCE; i++)
            move_cell(to + i * columns.dst, from + i * columns.src, cell, piece, cover);
        to = moved(to, AT_ONCE * columns.dst);
        from = moved(from, AT_ONCE * columns.src);
    }
    for (; left > 0; left--, to = moved(to, columns.dst), from = moved(from, columns.src))
        move_cell(to, from, cell, piece, cover);
}

INLINE void move(char *dst, const char *src, const struct rsd_grid *grid, int64_t piece,
                 enum cover cover)
{
    const struct rsd_axis columns = grid->columns, rows = grid->rows; /* no store can alias these */
    const int64_t cell = grid->cell;

    if (grid->plane_table && columns.extent * rows.extent == 1) { /* a gather or a scatter */
        for (const struct rsd_offset *at = grid->plane_table, *const end = at + grid->planes.extent;
             at < end; at++)
            move_cell(dst + at->dst, src + at->src, cell, piece, cover);
        return;
    }
    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        struct rsd_offset at = plane_at(grid, plane);
        for (int64_t left = rows.extent;; at.src += rows.src, at.dst += rows.dst) {
            move_row(dst + at.dst, src + at.src, columns, cell, piece, cover);
            if (--left == 0)
                break;
        }
    }
}

/* For lists of each(name, least cell, most cell, piece, cover). */
#define MOVE_KERNEL(name, least, most, size, cover) KERNEL(name, move, size, cover)

/* A piece costs a load and a store. A loop over pieces costs more, and so does aligning them. */
/* clang-format off */
#define MOVER(name, least, most, size, cover)                                                      \
    {.kernel = NAMED(name), .least_cell = (least), .most_cell = (most), .piece = (size),           \
     .cell_cost = (cover) == ALIGNED_PIECES ? 16 : (cover) == MANY_PIECES ? 4 : 0,                 \
     .piece_cost = (cover) == PART_OF_WORD ? 2 : 4 + (size) / 32 - ((cover) == ALIGNED_PIECES),    \
     .needs_dense_source = (cover) == PART_OF_WORD},

#define VECTOR_MOVERS(each)                                                                        \
    each(move_vector,          VEC_BYTES,      VEC_BYTES,      VEC_BYTES, ONE_PIECE)               \
    each(move_two_vectors,     VEC_BYTES,      2L * VEC_BYTES, VEC_BYTES, TWO_PIECES)              \
    each(move_vectors,         2L * VEC_BYTES, INT64_MAX,      VEC_BYTES, MANY_PIECES)             \
    each(move_aligned_vectors, VEC_BYTES,      INT64_MAX,      VEC_BYTES, ALIGNED_PIECES)
/* clang-format on */

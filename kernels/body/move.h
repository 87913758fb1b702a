/* Move: cells of any size, one after another. Include it after an instruction set's vec.h. */

/* Cells from this size on are left to the C library, which knows the CPU's string instructions. */
enum { LIBRARY_CELL = 4096 };

INLINE void move_piece(char *to, const char *from, size_t piece)
{
    if (piece == VEC_BYTES)
        vec_store(to, vec_load(from));
    else
        memcpy(to, from, piece);
}

/* How a cell is covered. The last piece is shifted back to end with it, so none is partial. */
enum cover { ONE_PIECE, TWO_PIECES, MANY_PIECES, MASKED_PIECE, LIBRARY_CALL };

INLINE void move_cell(char *to, const char *from, size_t cell, size_t piece, enum cover cover)
{
    switch (cover) {
    case ONE_PIECE:
        move_piece(to, from, piece);
        break;
    case TWO_PIECES:
        move_piece(to, from, piece);
        move_piece(to + cell - piece, from + cell - piece, piece);
        break;
    case MANY_PIECES:
        for (size_t at = 0; at < cell - piece; at += piece)
            move_piece(to + at, from + at, piece);
        move_piece(to + cell - piece, from + cell - piece, piece);
        break;
    case MASKED_PIECE:
#ifdef VEC_HAS_MASKS
        vec_copy_masked(to, from, cell, piece);
#endif
        break;
    case LIBRARY_CALL:
        memcpy(to, from, cell);
        break;
    }
}

INLINE void move_cells(char *dst, const char *src, const struct rsd_grid *grid, size_t piece,
                       enum cover cover)
{
    const struct rsd_grid g = *grid; /* a copy, which no store can alias */

    for (int i = 0; i < g.row_count; i++) {
        char *const to = dst + g.rows[i].dst;
        const char *const from = src + g.rows[i].src;
        /* Reading the table would be most of the work for a small cell. */
        if (piece > 0 && piece <= RSD_LANE && g.evenly_spaced) {
            const struct rsd_offset step = g.columns[1];
#pragma GCC unroll 4
            for (int j = 0; j < g.column_count; j++)
                move_cell(to + j * step.dst, from + j * step.src, g.cell, piece, cover);
        } else {
#pragma GCC unroll 4
            for (int j = 0; j < g.column_count; j++)
                move_cell(to + g.columns[j].dst, from + g.columns[j].src, g.cell, piece, cover);
        }
    }
}

/* For cells of at least one piece and less than two. */
INLINE void move_short_cells(char *dst, const char *src, const struct rsd_grid *grid, size_t piece)
{
    if (grid->cell == piece)
        move_cells(dst, src, grid, piece, ONE_PIECE);
#ifdef VEC_HAS_MASKS
    else if (piece < RSD_LANE)
        move_cells(dst, src, grid, RSD_LANE, MASKED_PIECE);
#endif
    else
        move_cells(dst, src, grid, piece, TWO_PIECES);
}

static void move(char *dst, const char *src, const struct rsd_grid *grid)
{
    const size_t cell = grid->cell;

    if (cell >= LIBRARY_CELL)
        move_cells(dst, src, grid, 0, LIBRARY_CALL);
    else if (cell >= 2 * (size_t)VEC_BYTES)
        move_cells(dst, src, grid, VEC_BYTES, MANY_PIECES);
    else if (cell >= 64)
        move_short_cells(dst, src, grid, 64);
    else if (cell >= 32)
        move_short_cells(dst, src, grid, 32);
    else if (cell >= 16)
        move_short_cells(dst, src, grid, 16);
    else if (cell >= 8)
        move_short_cells(dst, src, grid, 8);
    else if (cell >= 4)
        move_short_cells(dst, src, grid, 4);
    else if (cell >= 2)
        move_short_cells(dst, src, grid, 2);
    else
        move_cells(dst, src, grid, 1, ONE_PIECE);
}

static void install_move(struct rsd_kernels *kernels)
{
    kernels->move = move;
    kernels->move_width = VEC_BYTES;
}

/*
 * Checks every kernel of every instruction set against a byte loop. Both buffers lie flush against
 * inaccessible pages, at their start and then at their end.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/kernels.h"
#include "src/base/arithmetic.h"
#include "tests/support/isas.h"

enum { ARENA = 256 << 10, TABLE = 512 };

static struct guarded src_arena, dst_arena;
static char background[ARENA], expected[ARENA];
static uint64_t seed;

static const struct rsd_set *tested_set(void)
{
    return rsd_sets[tested_isa];
}

/* What a grid stands for: a cell is copied once for each of `pieces`. */
struct meaning {
    const struct rsd_offset *pieces;
    int piece_count;
    int64_t piece_size;
    struct rsd_axis columns;
    size_t src_size, dst_size;
};

static void byte_loop(char *restrict dst, const char *src, const struct rsd_grid *grid,
                      const struct meaning *meaning, bool tabled)
{
    for (int64_t n = 0; n < grid->planes.extent * grid->rows.extent; n++) {
        const int64_t plane = n / grid->rows.extent, row = n % grid->rows.extent;
        const int64_t row_from =
            (tabled ? grid->row_table[row] : row * grid->rows.src) +
            (grid->plane_table ? grid->plane_table[plane].src : plane * grid->planes.src);
        const int64_t row_to =
            row * grid->rows.dst +
            (grid->plane_table ? grid->plane_table[plane].dst : plane * grid->planes.dst);

        for (int i = 0; i < meaning->piece_count; i++) {
            for (int64_t column = 0; column < meaning->columns.extent; column++) {
                const int64_t from =
                    row_from + meaning->pieces[i].src + column * meaning->columns.src;
                const int64_t to =
                    row_to + meaning->pieces[i].dst +
                    (tabled ? grid->column_table[column] : column * meaning->columns.dst);
                for (int64_t byte = 0; byte < meaning->piece_size; byte++)
                    dst[to + byte] = src[from + byte];
            }
        }
    }
}

/* A canary line lies on whichever side of the destination is not a guard page. */
static void check_kernel(struct rsd_kernel kernel, const struct rsd_grid *grid,
                         const struct meaning *meaning, bool tabled)
{
    const size_t watched = meaning->dst_size + RSD_LINE;

    assert_true(meaning->src_size <= ARENA && watched <= ARENA);
    for (size_t at_end = 0; at_end < 2; at_end++) {
        const char *const src = (char *)src_arena.bytes + at_end * (ARENA - meaning->src_size);
        char *const dst = (char *)dst_arena.bytes + at_end * (ARENA - watched);
        memcpy(dst, background, watched);
        memcpy(expected, background, watched);
        kernel.run(dst + at_end * RSD_LINE, src, grid);
        byte_loop(expected + at_end * RSD_LINE, src, grid, meaning, tabled);
        if (memcmp(dst, expected, watched) != 0)
            fail_msg("%s is wrong on %d planes of %d by %d cells of %d bytes", kernel.name,
                     (int)grid->planes.extent, (int)grid->rows.extent, (int)grid->columns.extent,
                     (int)grid->cell);
    }
}

/* The bytes of one cell. In the source they lie within `span`. */
struct cell_bytes {
    struct rsd_offset pieces[RSD_LANE];
    int count;
    int64_t piece_size, span;
};

/* Gives a grid one or two planes, by strides or by a table, and checks a kernel on it. */
static void check_planes(struct rsd_kernel kernel, struct rsd_grid grid,
                         const struct cell_bytes *cell, bool tabled)
{
    const int64_t rows = grid.rows.extent - 1, columns = grid.columns.extent - 1;
    const struct rsd_offset span = {rows * grid.rows.src + columns * grid.columns.src + cell->span,
                                    rows * grid.rows.dst + columns * grid.columns.dst + grid.cell};
    const struct rsd_offset swapped[] = {{span.src, 0}, {0, span.dst}};
    const int64_t planes = random_between(&seed, 1, 2);

    grid.planes = (struct rsd_axis){planes, span.src, span.dst};
    grid.plane_table = planes == 2 && random_next(&seed) % 2 ? swapped : NULL;
    check_kernel(kernel, &grid,
                 &(struct meaning){cell->pieces, cell->count, cell->piece_size, grid.columns,
                                   (size_t)(planes * span.src), (size_t)(planes * span.dst)},
                 tabled);
}

static struct cell_bytes whole_cell(int64_t size)
{
    return (struct cell_bytes){.count = 1, .piece_size = size, .span = size};
}

static void check_mover(struct rsd_kernel kernel, int64_t cell, int64_t columns,
                        struct rsd_offset gaps)
{
    const struct rsd_axis along = {columns, cell + gaps.src, cell + gaps.dst};
    const struct rsd_axis rows = {random_between(&seed, 1, 2), columns * along.src,
                                  columns * along.dst};
    const struct cell_bytes bytes = whole_cell(cell);

    check_planes(kernel, (struct rsd_grid){.cell = cell, .columns = along, .rows = rows}, &bytes,
                 false);
}

static void movers_copy_every_cell_size(void **state)
{
    (void)state;
    for (int i = 0; i < tested_set()->movers.count; i++) {
        const struct rsd_mover *const mover = &tested_set()->movers.entries[i];
        for (int64_t cell = mover->least_cell; cell <= mover->most_cell && cell <= 7 * RSD_LINE;
             cell++) {
            /* The pitch is odd, so cells start at many alignments. */
            const int64_t gap = 1 + cell % 2;
            check_mover(mover->kernel, cell, random_between(&seed, 1, 11),
                        (struct rsd_offset){mover->needs_dense_source ? 0 : gap, gap});
            for (int64_t columns = 1; mover->needs_dense_source && columns < 20; columns++)
                check_mover(mover->kernel, cell, columns, (struct rsd_offset){0, gap});
        }
    }
}

/* Takes each byte of a cell from a random place in a source pixel. */
static struct cell_bytes random_lookup(struct rsd_pixel_lookup *lookup,
                                       const struct rsd_transposer *t)
{
    const int padded = t->cell % 3 ? t->cell : t->cell / 3 * 4, per_lane = RSD_LANE / padded;
    const int64_t step =
        t->walk == RSD_ALONG_DIAGONALS ? t->cell : random_between(&seed, t->cell, padded);
    struct cell_bytes cell = {.count = t->cell, .piece_size = 1, .span = t->cell};

    *lookup = (struct rsd_pixel_lookup){
        .loads = {0, (2 * per_lane - 1) * step + cell.span - RSD_LANE}, .step = step};
    for (int byte = 0; byte < t->cell; byte++) {
        cell.pieces[byte] = (struct rsd_offset){random_between(&seed, 0, cell.span - 1), byte};
        for (int i = 0; i < 2 * per_lane; i++)
            lookup->indices[i / per_lane][i % per_lane * padded + byte] =
                (uint8_t)(i * step + cell.pieces[byte].src - lookup->loads[i / per_lane]);
    }
    return cell;
}

/* Pitches have `gaps` added, and are then rounded up to a multiple of `granule`. */
static void check_transposer(const struct rsd_transposer *t, int64_t rows, int64_t columns,
                             struct rsd_offset gaps, int64_t granule)
{
    struct rsd_pixel_lookup lookup = {.step = t->cell};
    const struct cell_bytes cell = t->looks_up ? random_lookup(&lookup, t) : whole_cell(t->cell);
    const int block = t->walk == RSD_ALONG_ROWS ? t->rows : t->columns;
    struct rsd_grid grid = {
        .cell = t->cell,
        .columns = {columns, lookup.step, rsd_round_up(rows * t->cell + gaps.dst, granule)},
        .rows = {rows, rsd_round_up(columns * lookup.step + gaps.src, granule), t->cell},
        .strip = block * (int32_t)random_between(&seed, 0, 3),
        .prefetches = random_next(&seed) % 2,
        .lookup = &lookup,
    };
    int64_t row_table[TABLE], column_table[TABLE];

    check_planes(t->kernel, grid, &cell, false);
    if (!t->tabled.run)
        return;
    for (int64_t i = 0; i < rows; i++)
        row_table[i] = (rows - 1 - i) * grid.rows.src;
    for (int64_t i = 0; i < columns; i++)
        column_table[i] = (i + 1) % columns * grid.columns.dst;
    grid.row_table = row_table;
    grid.column_table = column_table;
    check_planes(t->tabled, grid, &cell, true);
}

static void transposers_copy_every_tail(void **state)
{
    (void)state;
    assert_true(tested_set()->transposers.count > 0);
    for (int i = 0; i < tested_set()->transposers.count; i++) {
        const struct rsd_transposer *const t = &tested_set()->transposers.entries[i];
        const bool interleaved_src = t->interleaved == RSD_INTERLEAVED_SRC,
                   interleaved_dst = t->interleaved == RSD_INTERLEAVED_DST;
        for (int step = 0; step < RSD_LINE; step++)
            check_transposer(t,
                             interleaved_dst ? random_between(&seed, t->rows, t->most_interleaved)
                                             : t->rows + step % (t->rows + 2),
                             interleaved_src
                                 ? random_between(&seed, t->columns, t->most_interleaved)
                                 : t->columns + (RSD_LINE - step) % (t->columns + 2),
                             (struct rsd_offset){interleaved_src ? 0 : step,
                                                 interleaved_dst ? 0 : RSD_LINE - 1 - step},
                             1);
    }
}

/* A pitch of whole lines, with the rows flush against the end of the arena and so misaligned. */
static void transposers_align_their_blocks_in_long_rows(void **state)
{
    (void)state;
    for (int i = 0; i < tested_set()->transposers.count; i++) {
        const struct rsd_transposer *const t = &tested_set()->transposers.entries[i];
        for (int64_t more = 0; more < 8 && !t->interleaved; more++)
            check_transposer(t, (more % 2 ? RSD_BLOCKS_TO_ALIGN : 2L) * t->rows + 1 + more,
                             (more % 2 ? 2L : RSD_BLOCKS_TO_ALIGN) * t->columns + 1 + more,
                             (struct rsd_offset){0, 0}, RSD_LINE);
    }
}

/* Gives each granule of a vector a random source, and lists its bytes. Returns how many. */
static int fill_vector(struct rsd_pattern *pattern, int v, struct rsd_offset *bytes,
                       const struct rsd_shuffler *s, int64_t source, bool with_gaps)
{
    struct rsd_window *const windows = pattern->windows + (ptrdiff_t)v * pattern->window_count;
    int count = 0;

    for (struct rsd_window *w = windows; w < windows + pattern->window_count; w++) {
        memset(w->indices, RSD_NO_BYTE, sizeof w->indices);
        w->loaded = 0;
        /* A masked window may hang over the end, since it loads only what it uses. */
        const int64_t last = source - (s->masked ? s->granule : s->window);
        for (int lane = 0; lane < 2; lane++)
            w->starts[lane] = random_between(&seed, 0, 2) * (last / s->granule) / 2 * s->granule;
    }
    pattern->dst[v] = (int64_t)v * s->vector;
    pattern->stored[v] = 0;
    for (int at = 0; at < s->vector; at += s->granule) {
        if (with_gaps && random_next(&seed) % 3 == 0)
            continue;
        struct rsd_window *const w = &windows[random_between(&seed, 0, pattern->window_count - 1)];
        const int64_t start = w->starts[at / s->lane];
        const int64_t room = source - start < s->window ? source - start : s->window;
        const int64_t index = random_between(&seed, 0, room / s->granule - 1) * s->granule;
        for (int byte = 0; byte < s->granule; byte++) {
            w->indices[at + byte] = (uint8_t)(index + byte);
            w->loaded |= UINT64_C(1) << (index + byte);
            pattern->stored[v] |= UINT64_C(1) << (at + byte);
            bytes[count++] = (struct rsd_offset){start + index + byte, pattern->dst[v] + at + byte};
        }
    }
    return count;
}

static void check_shuffler(const struct rsd_shuffler *s, const struct rsd_shuffle_kernel *k,
                           int64_t gap)
{
    const bool takes_any = k->vector_count == 0;
    const int vectors =
        takes_any ? (int)random_between(&seed, 1, RSD_PATTERN_VECTORS) : k->vector_count;
    const int windows =
        takes_any ? (int)random_between(&seed, 1, RSD_VECTOR_WINDOWS) : k->window_count;
    const int64_t source = (int64_t)s->window * windows, period = (int64_t)s->vector * vectors;
    struct rsd_pattern *const pattern =
        malloc(sizeof *pattern + (size_t)(vectors * windows) * sizeof *pattern->windows);
    const struct rsd_axis columns = {random_between(&seed, 1, 6), source + gap, period + gap};
    const struct rsd_axis rows = {random_between(&seed, 1, 2), columns.extent * columns.src,
                                  columns.extent * columns.dst};
    struct rsd_offset bytes[RSD_PATTERN_VECTORS * RSD_LINE];
    struct meaning meaning = {bytes,
                              0,
                              1,
                              columns,
                              (size_t)(rows.extent * rows.src - gap),
                              (size_t)(rows.extent * rows.dst - gap)};

    assert_non_null(pattern);
    pattern->columns = 1;
    pattern->vector_count = vectors;
    pattern->window_count = windows;
    for (int v = 0; v < vectors; v++)
        meaning.piece_count +=
            fill_vector(pattern, v, bytes + meaning.piece_count, s, source, s->masked && gap % 2);
    check_kernel(k->kernel,
                 &(struct rsd_grid){
                     .columns = columns, .rows = rows, .planes = {1, 0, 0}, .pattern = pattern},
                 &meaning, false);
    free(pattern);
}

static void shufflers_follow_random_patterns(void **state)
{
    (void)state;
    assert_int_equal(tested_set()->shufflers.count > 0, tested_isa != RSD_ISA_PORTABLE);
    for (int i = 0; i < tested_set()->shufflers.count; i++) {
        const struct rsd_shuffler *const s = &tested_set()->shufflers.entries[i];
        for (const struct rsd_shuffle_kernel *k = s->kernels;; k++) {
            for (int gap = 0; gap < (k->vector_count ? 8 : RSD_LINE); gap++)
                check_shuffler(s, k, gap);
            if (k->vector_count == 0)
                break;
        }
    }
}

static const struct rsd_streamer *tested_streamer(void)
{
    const struct rsd_set *set = tested_set();

    while (set && !set->streamer)
        set = set->base;
    assert_int_equal(set == NULL, tested_isa == RSD_ISA_PORTABLE);
    if (!set)
        skip();
    return set ? set->streamer : NULL;
}

/* The streamer's two kernels are for the same work, where the cells are a line or more. */
static struct rsd_kernel stream_kernel(bool from_stage)
{
    return from_stage ? tested_streamer()->from_stage : tested_streamer()->kernel;
}

static void stream_two_runs(struct rsd_kernel kernel, char *dst, const char *src, size_t size,
                            int64_t pitch, struct rsd_stream *stream)
{
    stream->next = 0;
    kernel.run(dst, src,
               &(struct rsd_grid){.cell = (int64_t)size,
                                  .columns = {2, pitch, pitch},
                                  .rows = {1, 0, 0},
                                  .planes = {1, 0, 0},
                                  .stream = stream});
}

/* Two rows of three runs each. In order, a carry joins the runs; backwards, none may. */
static void stream_rows(struct rsd_kernel kernel, char *dst, const char *src, size_t size,
                        int64_t pitch, bool backwards)
{
    char lines[2][RSD_LINE], *ends[2];
    struct rsd_stream stream = {.lines = lines,
                                .ends = ends,
                                .capacity = (int)random_between(&seed, 1, 2),
                                .readable = (uintptr_t)src_arena.bytes,
                                .readable_size = (uintptr_t)random_between(&seed, 0, 1) * ARENA};

    for (size_t step = 0; step < 3; step++) {
        const size_t at = (backwards ? 2 - step : step) * size;
        stream_two_runs(kernel, dst + at, src + at, size, pitch, &stream);
    }
    tested_streamer()->finish(&stream);
}

static void join_runs_at_every_alignment(bool from_stage)
{
    for (size_t size = from_stage ? RSD_LINE : 1; size <= 3 * RSD_LINE + 1; size++) {
        for (size_t margin = 0; margin < RSD_LINE; margin++) {
            const size_t pitch = 3 * size + margin % 3, span = pitch + 3 * size;
            const size_t watched = span + RSD_LINE, lead = size % 2 ? margin : RSD_LINE - margin;
            const char *const src = (char *)src_arena.bytes + ARENA - span - RSD_LINE;
            char *const dst = (char *)dst_arena.bytes + (size % 2 ? 0 : ARENA - watched);

            memcpy(dst, background, watched);
            memcpy(expected, background, watched);
            stream_rows(stream_kernel(from_stage), dst + lead, src, size, (int64_t)pitch,
                        margin % 5 == size % 5);
            memcpy(expected + lead, src, 3 * size);
            memcpy(expected + lead + pitch, src + pitch, 3 * size);
            assert_int_equal(memcmp(dst, expected, watched), 0);
        }
    }
}

static void the_streamer_joins_runs_at_every_alignment(void **state)
{
    (void)state;
    join_runs_at_every_alignment(false);
    join_runs_at_every_alignment(true);
}

/* Writing it at once would be right too, but would bring the line into the cache. */
static void hold_back_an_unfinished_line(struct rsd_kernel kernel)
{
    enum { RUN = RSD_LINE + 20, PITCH = 4 * RSD_LINE };
    const char *const src = (char *)src_arena.bytes + RSD_LINE;
    char *const dst = memcpy(dst_arena.bytes, background, (size_t)2 * PITCH);
    char lines[2][RSD_LINE], *ends[2];
    struct rsd_stream stream = {.lines = lines, .ends = ends, .capacity = 2};

    for (ptrdiff_t runs = 1; runs <= 2; runs++) {
        stream_two_runs(kernel, dst + (runs - 1) * RUN, src + (runs - 1) * RUN, RUN, PITCH,
                        &stream);
        assert_memory_equal(dst + PITCH, src + PITCH, (size_t)runs * RSD_LINE);
        assert_memory_equal(dst + PITCH + runs * RSD_LINE, background + PITCH + runs * RSD_LINE,
                            RSD_LINE);
    }
    tested_streamer()->finish(&stream);
    assert_memory_equal(dst + PITCH, src + PITCH, (size_t)2 * RUN);
}

static void the_streamer_holds_back_an_unfinished_line(void **state)
{
    (void)state;
    hold_back_an_unfinished_line(stream_kernel(false));
    hold_back_an_unfinished_line(stream_kernel(true));
}

static void cells_that_touch_share_a_carry(void **state)
{
    enum { RUN = RSD_LINE + 20 };
    const char *const src = (char *)src_arena.bytes + RSD_LINE;
    char *const dst = memcpy(dst_arena.bytes, background, (size_t)3 * RSD_LINE);
    char lines[2][RSD_LINE], *ends[2];
    struct rsd_stream stream = {.lines = lines, .ends = ends, .capacity = 2};

    (void)state;
    stream_two_runs(stream_kernel(false), dst, src, RUN, RUN, &stream);
    assert_int_equal(stream.used, 1);
    assert_memory_equal(dst, src, (size_t)2 * RSD_LINE);
    tested_streamer()->finish(&stream);
    assert_memory_equal(dst, src, (size_t)2 * RUN);
}

static void the_streamer_prefetches_a_line_for_each_that_it_writes(void **state)
{
    enum { LINES = 3, RUN = LINES * RSD_LINE };
    static const int64_t offsets[4 * LINES];
    char lines[2][RSD_LINE], *ends[2];

    (void)state;
    for (int from_stage = 0; from_stage < 2; from_stage++) {
        struct rsd_stream stream = {
            .lines = lines,
            .ends = ends,
            .capacity = 2,
            .prefetches = {.next = offsets, .end = offsets + COUNT_OF(offsets)}};
        stream_two_runs(stream_kernel(from_stage), (char *)dst_arena.bytes,
                        (char *)src_arena.bytes + RSD_LINE, RUN, RUN, &stream);
        tested_streamer()->finish(&stream);
        assert_int_equal(stream.prefetches.next - offsets, 2 * LINES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(movers_copy_every_cell_size),
        cmocka_unit_test(transposers_copy_every_tail),
        cmocka_unit_test(transposers_align_their_blocks_in_long_rows),
        cmocka_unit_test(shufflers_follow_random_patterns),
        cmocka_unit_test(the_streamer_joins_runs_at_every_alignment),
        cmocka_unit_test(the_streamer_holds_back_an_unfinished_line),
        cmocka_unit_test(cells_that_touch_share_a_carry),
        cmocka_unit_test(the_streamer_prefetches_a_line_for_each_that_it_writes),
    };

    seed = test_seed(1);
    src_arena = guarded_map(ARENA, false);
    dst_arena = guarded_map(ARENA, false);
    random_fill(&seed, src_arena.bytes, ARENA);
    random_fill(&seed, background, ARENA);
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}

/*
 * Checks every entry of every kernel table against the portable move, and that against a byte loop.
 * Both buffers lie flush against inaccessible pages, at their start and then at their end.
 * `kernels --time` times the entries instead, on data in L1.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernels/kernels.h"
#include "tests/support/isas.h"

enum { ARENA = 64 << 10, TABLE = 1024 };

static struct guarded src_arena, dst_arena;
static char background[ARENA], expected[ARENA];
static uint64_t seed;

/* One call of a kernel, and the same copy as a grid for the reference. */
struct call {
    rsd_kernel *kernel;
    struct rsd_grid grid, reference;
    size_t src_size, dst_size;
    struct rsd_offset rows[TABLE], columns[TABLE], starts[TABLE], bytes[TABLE];
    struct rsd_pattern pattern;
};
static struct call call;

static void byte_loop(char *dst, const char *src, const struct rsd_grid *grid)
{
    for (int i = 0; i < grid->row_count; i++)
        for (int j = 0; j < grid->column_count; j++)
            for (int64_t byte = 0; byte < (int64_t)grid->cell; byte++)
                dst[grid->rows[i].dst + grid->columns[j].dst + byte] =
                    src[grid->rows[i].src + grid->columns[j].src + byte];
}

/* A canary line lies on whichever side of the destination is not a guard page. */
static void check_call(const char *what)
{
    rsd_kernel *const portable = rsd_kernels(RSD_ISA_PORTABLE)->move;
    const size_t watched = call.dst_size + RSD_LINE;

    assert_true(call.src_size <= ARENA && watched <= ARENA);
    for (size_t at_end = 0; at_end < 2; at_end++) {
        const char *const src = (char *)src_arena.bytes + at_end * (ARENA - call.src_size);
        char *const dst = (char *)dst_arena.bytes + at_end * (ARENA - watched);
        memcpy(dst, background, watched);
        memcpy(expected, background, watched);
        call.kernel(dst + at_end * RSD_LINE, src, &call.grid);
        (call.kernel == portable ? byte_loop : portable)(expected + at_end * RSD_LINE, src,
                                                         &call.reference);
        if (memcmp(dst, expected, watched) != 0)
            fail_msg("%s is wrong on %dx%d cells of %zu bytes", what, call.grid.row_count,
                     call.grid.column_count, call.grid.cell);
    }
}

/* Whole blocks, of which the last is shifted back to end at `length`. */
static int fill_table(struct rsd_offset *table, int length, int block, int64_t src, int64_t dst)
{
    int count = 0;

    for (int start = 0; start < length; start += block) {
        const int shifted = start + block <= length ? start : length - block;
        for (int i = shifted; i < shifted + block; i++)
            table[count++] = (struct rsd_offset){i * src, i * dst};
    }
    return count;
}

static void list_block_starts(const struct rsd_offset **table, int *count, int block)
{
    *count /= block;
    for (int i = 0; i < *count; i++)
        call.starts[i] = (*table)[(ptrdiff_t)i * block];
    *table = call.starts;
}

/* A transpose of rows by columns cells. The gaps lie between its runs. */
static void prepare_transpose(const struct rsd_transposer *t, size_t cell, int rows, int columns,
                              int64_t src_gap, int64_t dst_gap)
{
    const int64_t size = (int64_t)cell;
    const int64_t src_pitch = columns * size + src_gap, dst_pitch = rows * size + dst_gap;

    call.kernel = t->run;
    call.grid = (struct rsd_grid){
        .rows = call.rows,
        .columns = call.columns,
        .row_count = fill_table(call.rows, rows, t->rows, src_pitch, size),
        .column_count = fill_table(call.columns, columns, t->columns, size, dst_pitch),
        .cell = cell,
    };
    call.reference = call.grid;
    if (t->packed == RSD_PACKED_SRC)
        list_block_starts(&call.grid.rows, &call.grid.row_count, t->rows);
    if (t->packed == RSD_PACKED_DST)
        list_block_starts(&call.grid.columns, &call.grid.column_count, t->columns);
    call.src_size = (size_t)(rows * src_pitch - src_gap);
    call.dst_size = (size_t)(columns * dst_pitch - dst_gap);
}

static void prepare_move(size_t cell, int rows, int columns, int64_t gap)
{
    const struct rsd_transposer move = {rsd_kernels(tested_isa)->move, 0, 1, 1, 0, 0};
    prepare_transpose(&move, cell, rows, columns, gap, gap);
}

static void move_copies_every_cell_size(void **state)
{
    (void)state;
    for (size_t cell = 1; cell <= 4 * RSD_LINE + 1; cell++) {
        /* With an odd pitch, 64 runs start at every alignment. */
        prepare_move(cell, RSD_LINE, 1, 1 + (int64_t)cell % 2);
        check_call("move");
        prepare_move(cell, 1, RSD_LINE + (int)cell % 4, 1 + (int64_t)cell % 2);
        check_call("move");
        call.grid.evenly_spaced = true;
        check_call("move without its table");
    }
    for (size_t cell = 4094; cell <= 4098; cell++) {
        prepare_move(cell, 2, 3, 5);
        check_call("move");
    }
}

static void check_transposer(const struct rsd_transposer *t)
{
    const bool packed_src = t->packed == RSD_PACKED_SRC, packed_dst = t->packed == RSD_PACKED_DST;
    char name[60];

    snprintf(name, sizeof name, "the %dx%d transposer", t->rows, t->columns);
    for (int step = 0; step < RSD_LINE; step++) {
        const int rows = t->rows + (packed_dst ? 0 : step % (t->rows + 1));
        const int columns = t->columns + (packed_src ? 0 : (RSD_LINE - step) % (t->columns + 1));
        prepare_transpose(t, t->cell, rows, columns, packed_src ? 0 : step,
                          packed_dst ? 0 : RSD_LINE - 1 - step);
        check_call(name);
    }
}

static void transposers_copy_every_tail(void **state)
{
    const struct rsd_transposers *const by_cell = rsd_kernels(tested_isa)->transposers;

    (void)state;
    for (int cell = 1; cell <= 8; cell *= 2)
        assert_true(by_cell[cell].count > 0);
    for (int cell = 1; cell <= RSD_MAX_TRANSPOSED_CELL; cell++)
        for (int t = 0; t < by_cell[cell].count; t++)
            check_transposer(by_cell[cell].list[t]);
}

/* Gives each granule of a vector a random source, and lists its bytes for the reference. */
static void fill_vector(const struct rsd_shuffler *s, struct rsd_pattern_vector *vector,
                        int64_t source, bool with_gaps)
{
    struct rsd_window *const windows = vector->windows;

    for (struct rsd_window *w = windows; w < windows + vector->window_count; w++) {
        memset(w->indices, RSD_NO_BYTE, sizeof w->indices);
        w->loaded = 0;
        /* A masked window may hang over the end, since it loads only what it uses. */
        const int64_t last = source - (s->masked ? s->granule : s->window);
        for (int lane = 0; lane < s->vector / s->lane; lane++)
            w->starts[lane] = random_between(&seed, 0, 2) * last / 2;
    }
    for (int at = 0; at < s->vector; at += s->granule) {
        if (with_gaps && random_next(&seed) % 3 == 0)
            continue;
        struct rsd_window *const w = &windows[random_between(&seed, 0, vector->window_count - 1)];
        const int64_t start = w->starts[at / s->lane];
        const int64_t room = source - start < s->window ? source - start : s->window;
        const int64_t index = random_between(&seed, 0, room / s->granule - 1) * s->granule;
        for (int byte = 0; byte < s->granule; byte++) {
            w->indices[at + byte] = (uint8_t)(index + byte);
            w->loaded |= UINT64_C(1) << (index + byte);
            vector->stored |= UINT64_C(1) << (at + byte);
            call.bytes[call.reference.column_count++] =
                (struct rsd_offset){start + index + byte, vector->dst + at + byte};
        }
    }
}

static void prepare_shuffle(const struct rsd_shuffler *s, int periods, int vectors, int windows,
                            int64_t gap)
{
    const int64_t source = (int64_t)s->window * windows, period = (int64_t)s->vector * vectors;

    call.kernel = s->run;
    call.rows[0] = (struct rsd_offset){0, 0};
    fill_table(call.columns, periods, 1, source + gap, period + gap);
    call.grid = (struct rsd_grid){call.rows, call.columns, 1, periods, 1, &call.pattern, false};
    call.reference = (struct rsd_grid){call.columns, call.bytes, periods, 0, 1, NULL, false};
    call.src_size = (size_t)(periods * (source + gap) - gap);
    call.dst_size = (size_t)(periods * (period + gap) - gap);
    call.pattern.vector_count = vectors;
    for (int v = 0; v < vectors; v++) {
        call.pattern.vectors[v] =
            (struct rsd_pattern_vector){.dst = (int64_t)v * s->vector, .window_count = windows};
        fill_vector(s, &call.pattern.vectors[v], source, s->masked && gap % 2);
    }
}

static void shufflers_follow_random_patterns(void **state)
{
    const struct rsd_kernels *const kernels = rsd_kernels(tested_isa);

    (void)state;
    assert_int_equal(kernels->shuffler_count > 0, tested_isa != RSD_ISA_PORTABLE);
    for (int s = 0; s < kernels->shuffler_count; s++) {
        for (int step = 0; step < 2 * RSD_LINE; step++) {
            prepare_shuffle(kernels->shufflers[s], 1 + step % 9, 1 + step % RSD_PATTERN_VECTORS,
                            1 + step / RSD_PATTERN_VECTORS % RSD_VECTOR_WINDOWS, step / 2);
            check_call("a shuffler");
        }
    }
}

/* Two rows of three runs each. In order, a carry joins the runs; backwards, none may. */
static void stream_rows(char *dst, const char *src, size_t size, int64_t pitch, bool backwards)
{
    const struct rsd_kernels *const kernels = rsd_kernels(tested_isa);
    const struct rsd_offset runs[] = {{0, 0}, {pitch, pitch}};
    const struct rsd_grid grid = {.rows = runs, .row_count = 2, .cell = size};
    const bool whole_lines = ((uintptr_t)dst | size | (size_t)pitch) % RSD_LINE == 0;
    static struct rsd_carries carries;

    carries.ends[1] = carries.ends[2] = NULL;
    for (size_t step = 0; step < 3; step++) {
        const size_t at = (backwards ? 2 - step : step) * size;
        kernels->stream(dst + at, src + at, &grid, whole_lines && step ? NULL : &carries, 1);
    }
    kernels->finish_stream(&carries, 3);
}

static void stream_joins_runs_at_every_alignment(void **state)
{
    (void)state;
    assert_int_equal(rsd_kernels(tested_isa)->stream != NULL, tested_isa != RSD_ISA_PORTABLE);
    for (size_t size = 1; size <= 3 * RSD_LINE + 1 && rsd_kernels(tested_isa)->stream; size++) {
        for (size_t margin = 0; margin < RSD_LINE; margin++) {
            const size_t pitch = 3 * size + margin % 3, span = pitch + 3 * size;
            const size_t watched = span + RSD_LINE, lead = size % 2 ? margin : RSD_LINE - margin;
            const char *const src = (char *)src_arena.bytes + ARENA - span - RSD_LINE;
            char *const dst = (char *)dst_arena.bytes + (size % 2 ? 0 : ARENA - watched);

            memcpy(dst, background, watched);
            memcpy(expected, background, watched);
            stream_rows(dst + lead, src, size, (int64_t)pitch, margin % 5 == size % 5);
            memcpy(expected + lead, src, 3 * size);
            memcpy(expected + lead + pitch, src + pitch, 3 * size);
            assert_int_equal(memcmp(dst, expected, watched), 0);
        }
    }
}

/* Prints the best of several samples, beside what the cost model believes. */
static void time_call(const char *name, double bytes, double cost)
{
    enum { SAMPLES = 7, CALLS = 300 };
    double best = 1e30;

    for (int sample = 0; sample < SAMPLES; sample++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int i = 0; i < CALLS; i++)
            call.kernel((char *)dst_arena.bytes, (char *)src_arena.bytes, &call.grid);
        clock_gettime(CLOCK_MONOTONIC, &end);
        const double ns =
            (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
        best = ns < best ? ns : best;
    }
    printf("%-9s %-34s %6.1f GB/s %6.2f ns/line", isa_label(tested_isa), name, bytes * CALLS / best,
           best / CALLS / bytes * RSD_LINE);
    printf(cost > 0 ? "   cost/line %5.1f\n" : "\n", cost / bytes * RSD_LINE);
}

static void time_table(const struct rsd_kernels *kernels)
{
    enum { BYTES = 8192 };
    static const int cells[] = {1, 3, 4, 8, 12, 16, 24, 64, 96, 256};
    char name[60];

    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        prepare_move((size_t)cells[i], BYTES / 32 / cells[i], 32, RSD_LINE / 4);
        snprintf(name, sizeof name, "move, cell %d", cells[i]);
        time_call(name, 32.0 * call.grid.row_count * cells[i], 0);
    }
    for (int cell = 1; cell <= RSD_MAX_TRANSPOSED_CELL; cell++) {
        for (int i = 0; i < kernels->transposers[cell].count; i++) {
            const struct rsd_transposer *const t = kernels->transposers[cell].list[i];
            const int side = t->rows > t->columns ? t->rows : t->columns;
            const int blocks = side * 8 * cell > 256 ? (256 / cell + side - 1) / side : 8;
            const bool along_rows = t->rows >= t->columns;
            prepare_transpose(t, t->cell, t->rows * (along_rows ? blocks : 1),
                              t->columns * (along_rows ? 1 : blocks), 0, 0);
            snprintf(name, sizeof name, "transpose, cell %d, %dx%d%s", cell, t->rows, t->columns,
                     t->packed ? ", packed" : "");
            time_call(name, (double)call.dst_size, t->cost * blocks);
        }
    }
    for (int i = 0; i < kernels->shuffler_count; i++) {
        const struct rsd_shuffler *const s = kernels->shufflers[i];
        for (int windows = 1; windows <= 3; windows += 2) {
            prepare_shuffle(s, 32, 2, windows, 0);
            snprintf(name, sizeof name, "shuffle, %d from %d x %d%s", s->vector, windows, s->window,
                     s->masked ? ", masked" : "");
            time_call(name, (double)call.dst_size,
                      64 * (s->vector_cost + windows * s->window_cost));
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(move_copies_every_cell_size),
        cmocka_unit_test(transposers_copy_every_tail),
        cmocka_unit_test(shufflers_follow_random_patterns),
        cmocka_unit_test(stream_joins_runs_at_every_alignment),
    };

    seed = test_seed(1);
    src_arena = guarded_map(ARENA, false);
    dst_arena = guarded_map(ARENA, false);
    random_fill(&seed, src_arena.bytes, ARENA);
    random_fill(&seed, background, ARENA);
    if (argc > 1 && strcmp(argv[1], "--time") == 0) {
        tested_isa = rsd_machine()->best_isa[RSD_ISA_COUNT - 1];
        time_table(rsd_kernels(tested_isa));
        return 0;
    }
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}

/* Everything up to the schedule is a pure function, so these tests touch no data. */
#include <string.h>

#include <restride/operation.h>

#include "src/base/options.h"
#include "src/problem/overlap.h"
#include "src/schedule/schedule.h"
#include "tests/support/support.h"

#define LAYOUT(elem_size, sizes, strides)                                                          \
    make_tensor(NULL, elem_size, 0, (int)COUNT_OF(sizes), sizes, strides)

static const struct rsd_caches caches = {32 << 10, 1 << 20, 32 << 20};

static struct rsd_transfer transfer;
static struct rsd_schedule schedule;
static int64_t memory[RSD_SCHEDULE_BYTES / sizeof(int64_t)];

static void describe_units(struct rsd_axis unit, restride_tensor dst, restride_tensor src)
{
    struct rsd_nest loops;

    rsd_nest_of(&loops, unit, &dst, &src);
    rsd_describe_transfer(&transfer, &loops);
}

static void describe(restride_tensor dst, restride_tensor src)
{
    describe_units((struct rsd_axis){(int64_t)src.elem_size, 1, 1}, dst, src);
}

/* Into a dense destination. */
static void plan(restride_tensor src)
{
    const struct rsd_tuning tuning = rsd_tuning_for(&caches, NULL);
    struct rsd_arena arena = rsd_arena_in(memory, sizeof memory);
    restride_tensor dst;

    assert_ok(restride_wrap(&dst, NULL, src.elem_size, src.rank, src.sizes));
    describe(dst, src);
    rsd_plan_schedule(&schedule, &arena, &transfer,
                      (struct rsd_target){.isa = rsd_options_isa(NULL), .tuning = &tuning},
                      RSD_THOROUGH);
}

static void assert_axis(int k, int64_t extent, int64_t src, int64_t dst)
{
    assert_int_equal(transfer.nest.axes[k].extent, extent);
    assert_int_equal(transfer.nest.axes[k].src, src);
    assert_int_equal(transfer.nest.axes[k].dst, dst);
}

static void a_shared_run_folds_into_the_cell(void **state)
{
    (void)state;
    plan(LAYOUT(8, DIMS(5, 1, 6, 7, 3), DIMS(400, -9, 21, 3, 1)));
    assert_int_equal(transfer.nest.count, 2);
    assert_axis(0, 1008, 1, 1);
    assert_axis(1, 5, 3200, 1008);
}

static void axes_are_sorted_and_ascend_in_the_destination(void **state)
{
    (void)state;
    describe(LAYOUT(2, DIMS(3, 4), DIMS(-1, 3)), LAYOUT(2, DIMS(3, 4), DIMS(4, 1)));
    assert_int_equal(transfer.nest.count, 3);
    assert_axis(1, 3, -8, 2);
    assert_axis(2, 4, 2, 6);
    assert_int_equal(transfer.nest.origin.src, 16);
    assert_int_equal(transfer.nest.origin.dst, -4);
}

static void a_destination_that_may_overlap_itself_keeps_index_order(void **state)
{
    (void)state;
    describe(LAYOUT(1, DIMS(3, 4), DIMS(1, -2)), LAYOUT(1, DIMS(3, 4), DIMS(4, 1)));
    assert_true(transfer.ordered);
    assert_axis(1, 4, 1, -2);
    assert_axis(2, 3, 4, 1);
}

static bool overlaps_at(restride_tensor layout, ptrdiff_t ahead)
{
    static char buffer[4096];
    struct rsd_span span;

    assert_ok(rsd_check_layout(&span, &layout, "the layout"));
    return rsd_may_overlap(rsd_memory_of(&layout, buffer + 2048 + ahead, span),
                           rsd_memory_of(&layout, buffer + 2048, span));
}

static void sides_that_interleave_are_apart(void **state)
{
    /* Five columns of a matrix of twelve. */
    const restride_tensor columns = LAYOUT(4, DIMS(6, 5), DIMS(12, 1));
    const restride_tensor run = LAYOUT(1, DIMS(100), DIMS(1));

    (void)state;
    assert_true(overlaps_at(columns, 0));
    assert_true(overlaps_at(columns, 19));
    assert_false(overlaps_at(columns, 20));
    assert_false(overlaps_at(columns, 28));
    assert_true(overlaps_at(columns, 29));
    assert_false(overlaps_at(columns, -20));
    assert_true(overlaps_at(columns, 48));

    assert_true(overlaps_at(run, 99));
    assert_false(overlaps_at(run, 100));
    assert_false(overlaps_at(run, -100));
}

static void plan_square_transpose(int64_t side)
{
    plan(LAYOUT(4, DIMS(side, side), DIMS(1, side)));
}

static void the_route_follows_the_footprint(void **state)
{
    (void)state;
    plan_square_transpose(16);
    assert_non_null(schedule.only_pass);

    plan_square_transpose(400);
    assert_int_equal(schedule.regions->sweep->lines.count, 0);
    assert_int_equal(schedule.parts, 1);

    plan_square_transpose(1000);
    assert_null(schedule.streamer);
    assert_true(schedule.parts > 1);

    plan_square_transpose(3000);
    assert_true(schedule.regions->sweep->lines.count > 0);
    assert_int_equal(schedule.streamer != NULL, schedule.isa != RSD_ISA_PORTABLE);
}

static void assert_takes(const char *kernel, restride_tensor src)
{
    plan(src);

    const struct rsd_kernel_names names = rsd_name_kernels(&schedule);
    if (!strstr(names.text, kernel) || strchr(names.text, '+'))
        fail_msg("%s, and not %s alone", names.text, kernel);
}

static void conflicts_on_both_sides_take_squares(void **state)
{
    (void)state;
    if (rsd_options_isa(NULL) == RSD_ISA_PORTABLE)
        skip();
    assert_takes("_4b_square_", LAYOUT(4, DIMS(512, 512), DIMS(1, 512)));
    assert_takes("_8b_square_", LAYOUT(8, DIMS(512, 512), DIMS(1, 512)));
}

static void a_channel_swap_rides_in_the_transposer(void **state)
{
    (void)state;
    if (rsd_options_isa(NULL) == RSD_ISA_PORTABLE)
        skip();
    assert_takes("_3b_pixels_", LAYOUT(1, DIMS(200, 150, 3), DIMS(3, 600, -1)));
    assert_takes("_3b_pixels_", LAYOUT(1, DIMS(200, 150, 3), DIMS(-4, 800, 1)));
    assert_takes("_2b_pixels_", LAYOUT(1, DIMS(200, 150, 2), DIMS(2, 400, -1)));
}

static void only_rows_on_many_pages_are_prefetched_in_batches(void **state)
{
    (void)state;
    if (rsd_options_isa(NULL) ==
        RSD_ISA_PORTABLE) /* with no streamer, it follows the destination */
        skip();
    plan_square_transpose(3000);
    assert_true(schedule.regions->sweep->batch.panels > 1);
    plan(LAYOUT(4, DIMS(64, 200000), DIMS(1, 64)));
    assert_int_equal(schedule.regions->sweep->batch.panels, 1);
}

static void a_staged_run_fits_a_page(void **state)
{
    (void)state;
    if (rsd_options_isa(NULL) == RSD_ISA_PORTABLE)
        skip();
    plan(LAYOUT(4, DIMS(2000000, 11), DIMS(1, 2000000)));

    const struct rsd_route *const route = &schedule.regions->sweep->route;
    assert_true(route->ends_in_streamer);
    assert_in_range(route->store->grid.cell, RSD_SMALLEST_PAGE / 2, RSD_SMALLEST_PAGE);
}

static void what_a_broadcast_repeats_is_gathered_once(void **state)
{
    (void)state;
    plan(LAYOUT(2, DIMS(11, 27120), DIMS(0, 26)));

    const struct rsd_route *const route = &schedule.regions->sweep->route;
    assert_non_null(route->store);
    assert_int_equal(route->load->grid.rows.extent * route->load->grid.planes.extent, 1);
    assert_int_equal(route->store->grid.columns.extent, 11);
    assert_int_equal(route->store->grid.columns.src, 0);
}

/* The indices of an axis in a panel of the transfer, on a CPU that follows few read streams. */
static int64_t panel_extent(int axis)
{
    struct rsd_tuning tuning = rsd_tuning_for(&caches, NULL);
    struct rsd_arena arena = rsd_arena_in(memory, sizeof memory);

    if (rsd_options_isa(NULL) == RSD_ISA_PORTABLE) /* it has no streamer */
        skip();
    rsd_override_tuning(&tuning, "read_streams=4,most_read_streams=16,read_run=1K");
    rsd_plan_schedule(&schedule, &arena, &transfer,
                      (struct rsd_target){.isa = rsd_options_isa(NULL), .tuning = &tuning},
                      RSD_THOROUGH);

    const struct rsd_tiling *const panels = &schedule.regions->sweep->panels;
    for (int i = 0; i < panels->count; i++)
        if (panels->loops[i].axis == axis)
            return panels->loops[i].step;
    return transfer.nest.axes[axis].extent;
}

static void only_whole_lines_are_streamed_one_at_a_time(void **state)
{
    (void)state;
    describe(LAYOUT(4, DIMS(3000, 3024), DIMS(3024, 1)),
             LAYOUT(4, DIMS(3000, 3024), DIMS(1, 3000)));
    assert_int_equal(panel_extent(1), 64);
    transfer.starts_a_line = true;
    assert_int_equal(panel_extent(1), 16);
}

static void read_streams_lengthen_the_runs_of_a_head_merge(void **state)
{
    (void)state;
    describe(LAYOUT(4, DIMS(8, 1000, 16, 64), DIMS(1024000, 1024, 64, 1)),
             LAYOUT(4, DIMS(8, 1000, 16, 64), DIMS(1024000, 64, 64000, 1)));
    assert_int_equal(panel_extent(1), 4);
}

/* Each repeat has its own scale, so the stage holds them all. */
static void scaled_repeats_leave_room_for_whole_lines(void **state)
{
    static const struct rsd_conversion widening = {8, 4, 0, 600, .apply = NULL};
    const restride_tensor dst = LAYOUT(8, DIMS(600, 8, 823), DIMS(6584, 823, 1));
    const restride_tensor src = LAYOUT(4, DIMS(600, 8, 823), DIMS(0, 1, 4984));

    (void)state;
    describe_units((struct rsd_axis){1, 4, 8}, dst, src);
    transfer.conversion = &widening;
    transfer.start = (struct rsd_position){.repeat = 8L * 823, .step = 1};
    assert_true(panel_extent(1) * 8 >= 2L * RSD_LINE);
}

static void assert_vectorised(restride_tensor src)
{
    plan(src);
    const struct rsd_kernel_names names = rsd_name_kernels(&schedule);
    if (strstr(names.text, "move_1b") || strstr(names.text, "move_2b"))
        fail_msg("%d by %d takes %s", (int)src.sizes[0], (int)src.sizes[1], names.text);
}

/* With small cells a move runs at a tenth of the speed. */
static void no_ordinary_layout_of_small_cells_is_moved(void **state)
{
    (void)state;
    if (rsd_options_isa(NULL) == RSD_ISA_PORTABLE)
        skip();
    for (size_t size = 1; size <= 2; size++) {
        for (int64_t channels = 2; channels <= 64; channels++) {
            assert_vectorised(LAYOUT(size, DIMS(channels, 999999), DIMS(1, channels)));
            assert_vectorised(LAYOUT(size, DIMS(999999, channels), DIMS(1, 999999)));
            assert_vectorised(LAYOUT(size, DIMS(999999, channels), DIMS(channels, -1)));
            assert_vectorised(LAYOUT(size, DIMS(999999, channels), DIMS(1, 0)));
        }
        for (int64_t step = 2; step <= 4; step++) {
            assert_vectorised(LAYOUT(size, DIMS(999999), DIMS(step)));
            assert_vectorised(LAYOUT(size, DIMS(999, 999), DIMS(step, 999 * step)));
        }
        assert_vectorised(LAYOUT(size, DIMS(56, 56, 64, 3, 3), DIMS(58, 1, 3364, 58, 1)));
    }
}

static void assert_planes_take(const char *kernel, restride_operation_kind kind, int64_t rows)
{
    const struct rsd_tuning tuning = rsd_tuning_for(&caches, NULL);
    const restride_options options = {.max_isa = rsd_default_options.max_isa, .tuning = &tuning};
    const restride_tensor image = LAYOUT(1, DIMS(rows, 1000, 3), DIMS(3000, 3, 1));
    const restride_tensor plane = LAYOUT(1, DIMS(rows, 1000, 1), DIMS(1000, 1, 1));
    const restride_tensor planes[] = {plane, plane, plane};
    const bool joins = kind == RESTRIDE_OPERATION_CONCAT;
    const restride_operation operation = {kind, joins ? &image : planes, joins ? planes : &image, 3,
                                          .dim = 2};
    restride_plan *planned = NULL;

    assert_ok(restride_plan_operation(&planned, &operation, &options));
    assert_memory_equal(restride_plan_kernel(planned), kernel, strlen(kernel));
    assert_int_equal(strstr(restride_plan_kernel(planned), "+stream_") != NULL, rows > 5000);
    restride_plan_destroy(planned);
}

static void planes_in_separate_buffers_take_a_channel_kernel(void **state)
{
    (void)state;
    if (rsd_options_isa(NULL) == RSD_ISA_PORTABLE)
        skip();
    for (int64_t rows = 1; rows <= 10000; rows *= 100) {
        assert_planes_take("join_1b_3", RESTRIDE_OPERATION_CONCAT, rows);
        assert_planes_take("split_1b_3", RESTRIDE_OPERATION_SPLIT, rows);
    }
}

static void a_span_that_no_machine_has_can_still_be_planned(void **state)
{
    (void)state;
    plan(LAYOUT(1, DIMS(1000, 1000), DIMS(1, INT64_MAX / 1000)));
    assert_non_null(schedule.only_pass);
    assert_int_equal(schedule.parts, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_run_folds_into_the_cell),
        cmocka_unit_test(axes_are_sorted_and_ascend_in_the_destination),
        cmocka_unit_test(a_destination_that_may_overlap_itself_keeps_index_order),
        cmocka_unit_test(sides_that_interleave_are_apart),
        cmocka_unit_test(the_route_follows_the_footprint),
        cmocka_unit_test(conflicts_on_both_sides_take_squares),
        cmocka_unit_test(a_channel_swap_rides_in_the_transposer),
        cmocka_unit_test(only_rows_on_many_pages_are_prefetched_in_batches),
        cmocka_unit_test(a_staged_run_fits_a_page),
        cmocka_unit_test(what_a_broadcast_repeats_is_gathered_once),
        cmocka_unit_test(only_whole_lines_are_streamed_one_at_a_time),
        cmocka_unit_test(read_streams_lengthen_the_runs_of_a_head_merge),
        cmocka_unit_test(scaled_repeats_leave_room_for_whole_lines),
        cmocka_unit_test(no_ordinary_layout_of_small_cells_is_moved),
        cmocka_unit_test(planes_in_separate_buffers_take_a_channel_kernel),
        cmocka_unit_test(a_span_that_no_machine_has_can_still_be_planned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

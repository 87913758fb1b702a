/*
 * What the planner decides for the built-in workloads, on machines of fixed sizes. No wrong byte
 * shows a poor decision, so they are compared with the tables in tests/data/decisions.
 *
 * After a change that is meant, measure the rows that differ, and then run
 *     tests/bench/decisions MACHINE > tests/data/decisions/MACHINE.txt
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workloads.h"
#include "src/schedule/schedule.h"
#include "tests/support/support.h"

static struct machine {
    const char *name;
    enum rsd_isa isa;
    struct rsd_caches caches;
    struct rsd_cpu cpu;
} machines[] = {
    {"zen3", RSD_ISA_AVX2, {32 << 10, 512 << 10, 32 << 20}, {"AuthenticAMD", 25, 0x01}},
    {"zen4", RSD_ISA_VBMI, {32 << 10, 1 << 20, 32 << 20}, {"AuthenticAMD", 25, 0x11}},
    {"skylake", RSD_ISA_AVX512, {32 << 10, 1 << 20, 32 << 20}, {"GenuineIntel", 6, 0x55}},
    {"neon", RSD_ISA_NEON, {64 << 10, 1 << 20, 32 << 20}, {"", 0, 0}},
};

static void print_loops(FILE *out, const char *boxes, const struct rsd_tiling *tiling)
{
    enum { SHOWN = 4 };

    if (tiling->count > 0)
        fprintf(out, " %s", boxes);
    for (int i = 0; i < tiling->count && i < SHOWN; i++)
        fprintf(out, " %d:%" PRId64, tiling->loops[i].axis, tiling->loops[i].step);
    if (tiling->count > 0)
        fputs(tiling->count > SHOWN ? " ...," : ",", out);
}

static void print_sweep(FILE *out, const struct rsd_sweep *sweep)
{
    print_loops(out, "panels", &sweep->panels);
    if (sweep->lead > 0)
        fprintf(out, " prefetch %dx%d,", sweep->lead, sweep->lines.count);
    if (sweep->batch.panels > 1)
        fprintf(out, " in batches of %" PRId64 ",", sweep->batch.panels);
    if (sweep->route.ends_in_streamer && sweep->panels.resuming < sweep->panels.count)
        fprintf(out, " resume %d,", sweep->panels.loops[sweep->panels.resuming].axis);
}

static void print_decision(FILE *out, const struct workload *row, struct rsd_target target)
{
    static int64_t memory[RSD_SCHEDULE_BYTES / sizeof(int64_t)];
    struct rsd_arena arena = rsd_arena_in(memory, sizeof memory);
    struct rsd_transfer transfer;
    struct rsd_schedule schedule;
    struct rsd_nest loops;

    if (row->dst.elem_size != row->src.elem_size) /* a conversion */
        return;
    rsd_nest_of(&loops, (struct rsd_axis){(int64_t)row->src.elem_size, 1, 1}, &row->dst, &row->src);
    rsd_describe_transfer(&transfer, &loops);
    transfer.starts_a_line = row->dst.offset == 0; /* as the benchmark's buffers do */
    rsd_plan_schedule(&schedule, &arena, &transfer, target, RSD_THOROUGH);
    fprintf(out, "%-24s %s:", row->name, rsd_name_kernels(&schedule).text);
    if (schedule.only_pass)
        fputs(" one pass,", out);
    if (schedule.region_count > 0) {
        const struct rsd_region *const bulk = schedule.regions;
        print_loops(out, "sections", &bulk->sections);
        print_loops(out, "tiles", &bulk->tiles);
        print_sweep(out, bulk->fill ? bulk->fill : bulk->sweep);
        if (bulk->fill)
            print_sweep(out, bulk->drain);
    }
    fprintf(out, "%s%s parts %d\n", schedule.region_count > 1 ? " remainder," : "",
            schedule.streamer ? " fence," : "", schedule.parts);
}

static void print_list(FILE *out, const char *text, size_t size, struct rsd_target target)
{
    struct workloads list;

    assert_true(workloads_parse(&list, text, size));
    for (size_t i = 0; i < list.count; i++)
        print_decision(out, &list.rows[i], target);
    free(list.rows);
}

static void print_table(FILE *out, const struct machine *machine)
{
    const struct rsd_tuning tuning = rsd_tuning_for(&machine->caches, &machine->cpu);

    fputs("# Loops go from the innermost, each as AXIS:STEP; axis 0 is the cell, in bytes.\n"
          "# Prefetches are PANELS AHEAD x LINES. Runs with carries resume along an axis.\n",
          out);
    for (const struct builtin_list *list = builtin_lists; list->name; list++) {
        if (!strstr("workloads models sizes slow", list->name))
            continue;
        fprintf(out, "\n# %s.tsv\n", list->name);
        print_list(out, (const char *)list->text, list->size,
                   (struct rsd_target){.isa = machine->isa, .tuning = &tuning});
    }
}

static void matches_its_table(void **state)
{
    const struct machine *const machine = *state;
    char path[4096], recorded[400], decided[400];
    int differences = 0;

    if (!rsd_sets[machine->isa])
        skip();
    snprintf(path, sizeof path, "%s/tests/data/decisions/%s.txt", getenv("srcdir"), machine->name);
    FILE *const table = fopen(path, "r"), *const now = tmpfile();
    assert_true(table && now);
    print_table(now, machine);
    rewind(now);
    while (fgets(decided, sizeof decided, now)) {
        assert_non_null(fgets(recorded, sizeof recorded, table));
        if (strcmp(recorded, decided) != 0 && differences++ < 20)
            print_error("- %s+ %s", recorded, decided);
    }
    assert_int_equal(fgetc(table), EOF);
    fclose(table);
    fclose(now);
    assert_int_equal(differences, 0);
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[COUNT_OF(machines)];

    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        tests[i] = (struct CMUnitTest){.name = machines[i].name,
                                       .test_func = matches_its_table,
                                       .initial_state = &machines[i]};
        if (argc > 1 && strcmp(argv[1], machines[i].name) == 0 && rsd_sets[machines[i].isa]) {
            print_table(stdout, &machines[i]);
            return 0;
        }
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}

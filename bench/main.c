/* restride-bench. docs/benchmark.md has the method. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/harness.h"
#include "bench/suites/suite.h"

/* A peer may change the settings of malloc(), so the suite that times malloc() goes first. */
static const struct suite *const suites[] = {&fresh_suite,    &copy_suite,     &layout_suite,
                                             &read_suite,     &scale_suite,    &convert_suite,
                                             &quantise_suite, &packed_suite,   &assemble_suite,
                                             &compose_suite,  &in_place_suite, &busy_suite};

static struct workloads suite_rows[COUNT_OF(suites)];
static struct contest *contests;
static size_t contest_count;
static bool is_quiet;

static void check_settings(void)
{
    const struct recipe *const layout = &settings.layout;
    const bool only_copies = strcmp(settings.suites, "copy") == 0;
    restride_options *options;

    check_names(
        settings.suites,
        "copy,fresh,read,scale,convert,quantise,packed,assemble,compose,in_place,busy,search",
        "suite");
    if (list_has(settings.suites, "search") && list_rest(settings.suites))
        die("the suite search runs by itself");
    if (settings.tune_seconds && (!only_copies || settings.print_workloads))
        die("--tune takes neither --suites nor --print-workloads");
    if (layout->shape && (settings.workloads || settings.tune_seconds || !only_copies))
        die("--shape takes none of --workloads, --suites and --tune");
    if (!layout->shape &&
        (layout->type || layout->slice || layout->flip || layout->permute || layout->to))
        die("--type, --slice, --flip, --permute and --to need --shape");
    require(restride_options_create(&options));
    require(restride_options_set_isa(options, settings.isa));
    restride_options_destroy(options);
}

static void list_rows(struct workloads *rows, const struct suite *suite)
{
    if (settings.layout.shape
            ? suite != &layout_suite
            : suite == &layout_suite ||
                  !(list_has(settings.suites, suite->name) || list_has(settings.suites, "all")))
        return;
    if (!suite->recipes)
        workloads_load(rows, settings.workloads);
    for (size_t i = 0; i < suite->recipe_count; i++)
        for (size_t k = 0; k == 0 || suite->kib[k]; k++)
            workloads_add(rows, recipe_workload(&suite->recipes[i], suite->kib[k]));
}

/* A workload file has only copies and casts, of whole bytes. */
static void print_rows(void)
{
    workloads_print_header(stdout, "\n");
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        for (size_t k = 0; k < suite_rows[i].count; k++)
            if (suite_rows[i].rows[k].src_type <= RESTRIDE_F64 &&
                suite_rows[i].rows[k].dst_type <= RESTRIDE_F64)
                workload_print(stdout, &suite_rows[i].rows[k], "\n");
}

static void run_contest(void *context)
{
    struct contest *const contest = context;

    /* Otherwise Google Benchmark's own lines show the progress. */
    if (is_quiet || !isatty(STDOUT_FILENO))
        show_progress("row %td of %zu: %.50s", contest - contests + 1, contest_count,
                      contest->row->name);
    contest_open(contest);
    if (*contest->error) {
        harness_fail(contest->error);
        return;
    }
    contest_run(contest);
    /* CSV takes its columns from the first row, so each row has every counter. */
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        if (suite_rows[i].count > 0)
            report_counters(suites[i], NULL);
    report_counters(contest->suite, contest);
}

static void register_contests(void)
{
    char text[2 * WORKLOAD_NAME_SIZE + 32];

    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        contests =
            resize(contests, contest_count + suite_rows[i].count * (size_t)settings.thread_counts,
                   sizeof *contests);
        for (size_t row = 0; row < suite_rows[i].count; row++)
            for (int k = 0; k < settings.thread_counts; k++)
                contests[contest_count++] = (struct contest){suites[i], &suite_rows[i].rows[row],
                                                             .threads = settings.threads[k]};
    }
    for (struct contest *contest = contests; contest < contests + contest_count; contest++) {
        /* In CSV, a spreadsheet would take such a name for a formula. */
        snprintf(text, sizeof text, "%s%s/%s/threads:%d",
                 strchr("=+-@", *contest->row->group) ? "'" : "", contest->row->group,
                 contest->row->name, contest->threads);
        harness_register(text, run_contest, contest);
    }
    harness_add_context("restride_version", restride_version());
    harness_add_context("restride_isa", restride_isa());
    harness_add_context("isa_cap", settings.isa ? settings.isa : "none");
    harness_add_context("pages", settings.small_pages ? "small" : "huge");
    snprintf(text, sizeof text, "%zu", settings.misalignment);
    harness_add_context("misalignment", text);
}

static bool run_suites(void)
{
    is_quiet =
        settings.prints_text && (settings.table || settings.summary || settings.layout.shape);
    if (settings.peers)
        peers_load();
    register_contests();

    bool is_right = harness_run(is_quiet);
    contest_close();
    end_progress();
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        for (int k = 0; k < settings.thread_counts; k++)
            report_print(suites[i], settings.threads[k], contests, contest_count);
    fflush(stdout);
    for (const struct contest *contest = contests; contest < contests + contest_count; contest++) {
        if (*contest->error)
            fprintf(stderr, "restride-bench: %s/%s/threads:%d: %s\n", contest->row->group,
                    contest->row->name, contest->threads, contest->error);
        is_right &= !*contest->error;
    }
    return is_right;
}

int main(int argc, char **argv)
{
    settings_parse(argc, argv);
    check_settings();
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        list_rows(&suite_rows[i], suites[i]);
    if (settings.tune_seconds)
        tune_run();
    else if (list_has(settings.suites, "search"))
        search_run();
    else if (settings.print_workloads)
        print_rows();
    else if (!run_suites())
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

/* restride-bench. docs/benchmark.md has the method. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/common.h"
#include "bench/peers/peers.h"
#include "bench/report.h"
#include "bench/search/search.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"
#include "bench/tune/tune.h"

/* A peer may change the settings of malloc(), so the suite that times malloc() goes first. */
static const struct suite *const suites[] = {&fresh_suite,    &copy_suite,     &read_suite,
                                             &scale_suite,    &convert_suite,  &quantise_suite,
                                             &packed_suite,   &assemble_suite, &compose_suite,
                                             &in_place_suite, &busy_suite};

static struct workloads suite_rows[COUNT_OF(suites)];
static struct contest *contests;
static size_t contest_count;

static void check_settings(void)
{
    const struct layout *const layout = &settings.layout;
    restride_options *options;

    list_check(
        settings.suites,
        "copy,fresh,read,scale,convert,quantise,packed,assemble,compose,in_place,busy,search",
        "suite");
    if (strstr(settings.suites, "search") && strchr(settings.suites, ','))
        die("the suite search runs by itself");
    if (settings.tune_seconds > 0 &&
        (strcmp(settings.suites, "copy") != 0 || settings.print_workloads))
        die("--tune takes neither --suites nor --print-workloads");
    if (layout->shape &&
        (settings.workloads || settings.tune_seconds > 0 || strcmp(settings.suites, "copy") != 0))
        die("--shape takes none of --workloads, --suites and --tune");
    if (!layout->shape &&
        (layout->type || layout->slice || layout->flip || layout->permute || layout->to))
        die("--type, --slice, --flip, --permute and --to need --shape");
    require(restride_options_create(&options));
    require(restride_options_set_isa(options, settings.isa));
    restride_options_destroy(options);
}

static void add_contests(const struct suite *suite, struct workloads *rows)
{
    suite->list_rows(rows);
    contests = resize(contests, contest_count + rows->count * (size_t)settings.thread_counts,
                      sizeof *contests);
    for (size_t row = 0; row < rows->count; row++)
        for (int i = 0; i < settings.thread_counts; i++)
            contests[contest_count++] = (struct contest){
                .suite = suite, .row = &rows->rows[row], .threads = settings.threads[i]};
}

static void run_contest(struct harness_state *state, void *context)
{
    const struct contest *const contest = context;

    /* Otherwise Google Benchmark's own lines show the progress. */
    if ((settings.tables_only && harness_prints_text()) || !isatty(STDOUT_FILENO))
        show_step("row %td of %zu: %.50s", contest - contests + 1, contest_count,
                  contest->row->name);
    contest_run(state, context);
}

static void register_contests(void)
{
    char text[2 * WORKLOAD_NAME_SIZE + 32];

    for (struct contest *contest = contests; contest < contests + contest_count; contest++) {
        snprintf(text, sizeof text, "%s/%s/threads:%d", contest->row->group, contest->row->name,
                 contest->threads);
        harness_register(text, run_contest, contest);
    }
    harness_add_context("restride_version", restride_version());
    harness_add_context("restride_isa", restride_isa());
    harness_add_context("isa_cap", settings.isa ? settings.isa : "none");
    harness_add_context("pages", settings.small_pages ? "small" : "huge");
    snprintf(text, sizeof text, "%zu", settings.misalignment);
    harness_add_context("misalignment", text);
}

static int report_errors(void)
{
    int status = EXIT_SUCCESS;

    fflush(stdout);
    for (const struct contest *contest = contests; contest < contests + contest_count; contest++) {
        if (*contest->error) {
            fprintf(stderr, "restride-bench: %s/%s/threads:%d: %s\n", contest->row->group,
                    contest->row->name, contest->threads, contest->error);
            status = EXIT_FAILURE;
        }
    }
    return status;
}

int main(int argc, char **argv)
{
    FILE *out;

    settings_parse(argc, argv);
    check_settings();
    if (settings.tune_seconds > 0) {
        tune_run();
        return EXIT_SUCCESS;
    }
    if (strcmp(settings.suites, "search") == 0)
        return search_run() ? EXIT_SUCCESS : EXIT_FAILURE;
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        if (list_selects(settings.suites, suites[i]->name))
            add_contests(suites[i], &suite_rows[i]);
    if (settings.print_workloads) {
        for (size_t i = 0; i < COUNT_OF(suites); i++)
            workloads_print(stdout, &suite_rows[i], i == 0);
        return EXIT_SUCCESS;
    }
    if (settings.peers)
        peers_load();
    register_contests();

    out = harness_prints_text() ? stdout : stderr;
    if (!harness_run(settings.tables_only && out == stdout))
        return EXIT_FAILURE;
    contest_close_last();
    end_progress();

    for (size_t i = 0; i < COUNT_OF(suites); i++)
        for (int k = 0; k < settings.thread_counts; k++)
            report_print(out, suites[i], settings.threads[k], contests, contest_count);
    return report_errors();
}

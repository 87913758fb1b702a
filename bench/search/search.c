/* The search for layouts on which restride loses to a plain loop, or to two of its own calls. It
 * prints a workload file of the worst rows, with the findings in comments. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/search/layouts.h"
#include "bench/suites/suite.h"

enum { WORST_ROWS = 30 };
enum rival { LOOP, TWO_CALLS, RIVALS };

/* A row is slow if our time is over `limit` times the rival's. */
static const struct {
    const char *name;
    double limit;
} rivals[RIVALS] = {{"loop", 1.5}, {"two_calls", 1.1}};

struct finding {
    const struct workload *row;
    double times[RIVALS]; /* ours over each rival's, or 0 */
    double excess;        /* the most that one is of its limit */
    char kernel[sizeof((struct contest){0}.kernel)];
    bool timed_in_full;
};

static void enter(struct contest *contest)
{
    const struct job job = job_prepare(contest, contest->row);

    enter_call(&job);
    enter_loop(&job);
    if (contest->row->converts)
        enter_two_calls(&job, rivals[TWO_CALLS].name);
}

static void note_times(struct finding *finding, const struct contest *contest)
{
    finding->excess = 0;
    for (enum rival rival = 0; rival < RIVALS; rival++) {
        finding->times[rival] = contest_speed(contest, rivals[rival].name, NULL) /
                                contest_speed(contest, "restride", NULL);
        finding->excess = fmax(finding->excess, finding->times[rival] / rivals[rival].limit);
    }
    memcpy(finding->kernel, contest->kernel, sizeof finding->kernel);
}

/* A row that looks slow at a glance gets two more, so that an interruption makes no finding. */
static struct finding time_row(const struct workload *row, bool in_full)
{
    static const struct suite suite = {.enter = enter};
    struct contest contest = {&suite, row, .threads = settings.threads[0]};
    struct finding finding = {row, .timed_in_full = in_full};

    contest_open(&contest);
    if (*contest.error) {
        workloads_print_header(stderr, "\n");
        workload_print(stderr, row, "\n");
        die("in that row, %s", contest.error);
    }
    in_full ? contest_play(&contest, 0.02) : contest_glance(&contest);
    note_times(&finding, &contest);
    if (!in_full && finding.excess > 1) {
        contest_glance(&contest);
        contest_glance(&contest);
        note_times(&finding, &contest);
    }
    contest_discard(&contest);
    return finding;
}

static void print_shares(const struct finding *findings, size_t count, bool converts,
                         enum rival rival)
{
    double log_sum = 0, worst = 0;
    int rows = 0, slow = 0;

    for (const struct finding *finding = findings; finding < findings + count; finding++) {
        if (finding->row->converts == converts) {
            rows++;
            log_sum += log(finding->times[rival]);
            worst = fmax(worst, finding->times[rival]);
            slow += finding->times[rival] > rivals[rival].limit;
        }
    }
    if (rows > 0)
        printf("# %d %s, our time over %s: mean %.2f, worst %.2f, over %.1f in %.1f%%\n", rows,
               converts ? "conversions" : "copies", rivals[rival].name, exp(log_sum / rows), worst,
               rivals[rival].limit, 100.0 * slow / rows);
}

static int worst_first(const void *left, const void *right)
{
    const struct finding *const a = left, *const b = right;

    return (a->excess < b->excess) - (a->excess > b->excess);
}

static void search(const struct workloads *rows)
{
    struct finding *const findings = resize(NULL, rows->count, sizeof *findings);
    const size_t listed = (size_t)clamp((int64_t)rows->count, 0, WORST_ROWS);

    for (size_t i = 0; i < rows->count; i++) {
        show_progress("row %zu of %zu", i + 1, rows->count);
        findings[i] = time_row(&rows->rows[i], false);
    }
    /* A new time may push a row off the list, and another on. */
    for (bool is_settled = false; !is_settled;) {
        qsort(findings, rows->count, sizeof *findings, worst_first);
        is_settled = true;
        for (size_t i = 0; i < listed; i++) {
            is_settled &= findings[i].timed_in_full;
            if (!findings[i].timed_in_full)
                findings[i] = time_row(findings[i].row, true);
        }
    }
    end_progress();
    print_shares(findings, rows->count, false, LOOP);
    print_shares(findings, rows->count, true, LOOP);
    print_shares(findings, rows->count, true, TWO_CALLS);
    workloads_print_header(stdout, "\tnote\n");
    for (const struct finding *finding = findings; finding < findings + listed; finding++) {
        workload_print(stdout, finding->row, "\t");
        for (enum rival rival = 0; rival < RIVALS && finding->times[rival] > 0; rival++)
            printf("%s %.2f, ", rivals[rival].name, finding->times[rival]);
        puts(finding->kernel);
    }
    free(findings);
}

void search_run(void)
{
    struct workloads rows = {0};

    if (settings.workloads)
        workloads_load(&rows, settings.workloads);
    for (uint32_t i = 0; !settings.workloads && i < settings.count; i++)
        workloads_add(&rows, random_workload(settings.seed, i));
    if (settings.print_workloads) {
        workloads_print_header(stdout, "\n");
        for (size_t i = 0; i < rows.count; i++)
            workload_print(stdout, &rows.rows[i], "\n");
    } else {
        search(&rows);
    }
    free(rows.rows);
}

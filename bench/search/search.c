#include "bench/search/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common.h"
#include "bench/lists.h"
#include "bench/rivals.h"
#include "bench/search/layouts.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

enum { WORST_ROWS = 10 };
enum rival { LOOP, TWO_CALLS, MEMCPY, RIVALS };

/* A row is slow if our time is over `limit` times the rival's. */
static const struct {
    const char *name;
    double limit;
} rivals[RIVALS] = {{"loop", 1.5}, {"two_calls", 1.1}, {"memcpy", INFINITY}};

static void enter(struct contest *contest)
{
    struct job job;

    job_prepare(&job, contest, contest->row);
    job_enter(contest, &job, job_restride(contest, &job));
    rivals_enter_loop(contest, &job);
    rivals_enter_memcpy(contest, &job);
    if (job.cast.converts)
        rivals_enter_two_calls(contest, &job, rivals[TWO_CALLS].name, ROLE_SHOWN);
}

static const struct suite rivalry = {.enter = enter};

struct finding {
    const struct workload *row;
    double times[RIVALS]; /* ours over each rival's, or 0 */
    char kernel[sizeof((struct contest){0}.kernel)];
    bool timed_in_full;
};

static bool is_slow(const struct finding *finding, enum rival rival)
{
    return finding->times[rival] > rivals[rival].limit;
}

static void note_times(struct finding *finding, const struct contest *contest)
{
    for (enum rival rival = 0; rival < RIVALS; rival++)
        finding->times[rival] =
            contest_speed(contest, rivals[rival].name) / contest_speed(contest, "restride");
    memcpy(finding->kernel, contest->kernel, sizeof finding->kernel);
}

/* A row that looks slow at a glance gets a longer one, so that an interruption makes no finding. */
static bool time_row(struct finding *finding, bool in_full)
{
    struct contest contest = {
        .suite = &rivalry, .row = finding->row, .threads = settings.threads[0]};

    contest_open(&contest);
    if (*contest.error) {
        fprintf(stderr, "restride-bench: %s, in this row:\n", contest.error);
        workloads_print_header(stderr, "\n");
        workload_print(stderr, finding->row, "\n");
        contest_discard(&contest);
        return false;
    }
    if (in_full)
        contest_play(&contest, 0.02);
    else
        contest_glance(&contest);
    note_times(finding, &contest);
    if (!in_full && (is_slow(finding, LOOP) || is_slow(finding, TWO_CALLS))) {
        contest_glance(&contest);
        contest_glance(&contest);
        note_times(finding, &contest);
    }
    finding->timed_in_full = in_full;
    contest_discard(&contest);
    return true;
}

/* Rows of one kind. */
struct selection {
    const char *title;
    bool converts, dense, gapped;
};

static const struct selection selections[] = {
    {"copies", false, true, true},    {"  dense", false, true, false},
    {"  gapped", false, false, true}, {"conversions", true, true, true},
    {"  dense", true, true, false},   {"  gapped", true, false, true},
};

static bool is_selected(const struct selection *selection, const struct workload *row)
{
    return row->cast.converts == selection->converts &&
           (tensor_has_gaps(&row->dst) ? selection->gapped : selection->dense);
}

static void print_shares(const struct selection *selection, const struct finding *findings,
                         size_t count)
{
    double log_sums[RIVALS] = {0}, worst[RIVALS] = {0};
    int rows = 0, slow[RIVALS] = {0};

    for (const struct finding *finding = findings; finding < findings + count; finding++) {
        if (!is_selected(selection, finding->row))
            continue;
        rows++;
        for (enum rival rival = 0; rival < RIVALS; rival++) {
            log_sums[rival] += log(finding->times[rival]);
            worst[rival] = fmax(worst[rival], finding->times[rival]);
            slow[rival] += is_slow(finding, rival);
        }
    }
    if (rows == 0)
        return;
    printf("# %-12s %6d %8.2f", selection->title, rows, exp(log_sums[MEMCPY] / rows));
    for (enum rival rival = LOOP; rival < MEMCPY && worst[rival] > 0; rival++)
        printf(" %11.2f %8.1f%% %6.2f", exp(log_sums[rival] / rows), 100.0 * slow[rival] / rows,
               worst[rival]);
    putchar('\n');
}

static void print_summary(const struct finding *findings, size_t count)
{
    printf("# Our time over each rival's: the geometric mean, the share of slow rows, the worst.\n"
           "# %-12s %6s %8s",
           "", "rows", rivals[MEMCPY].name);
    for (enum rival rival = LOOP; rival < MEMCPY; rival++)
        printf(" %11s  over %.1f %6s", rivals[rival].name, rivals[rival].limit, "worst");
    putchar('\n');
    for (size_t i = 0; i < COUNT_OF(selections); i++)
        print_shares(&selections[i], findings, count);
}

/* A list of the worst rows against one rival. */
static const struct ranking {
    const char *title;
    bool converts;
    enum rival rival;
} rankings[] = {
    {"copies against the loop", false, LOOP},
    {"conversions against the loop", true, LOOP},
    {"conversions against two calls", true, TWO_CALLS},
};

/* Fills `worst` in order, and returns how many it has. */
static size_t rank(struct finding **worst, const struct ranking *ranking, struct finding *findings,
                   size_t count)
{
    size_t ranked = 0;

    for (struct finding *finding = findings; finding < findings + count; finding++) {
        struct finding *waiting = finding;

        if (finding->row->cast.converts != ranking->converts)
            continue;
        for (size_t place = 0; place < ranked; place++) {
            struct finding *const holder = worst[place];

            if (waiting->times[ranking->rival] > holder->times[ranking->rival]) {
                worst[place] = waiting;
                waiting = holder;
            }
        }
        if (ranked < WORST_ROWS)
            worst[ranked++] = waiting;
    }
    return ranked;
}

/* A new time may push a row off a list, and another on. */
static struct finding *next_to_time_in_full(struct finding *findings, size_t count)
{
    for (size_t i = 0; i < COUNT_OF(rankings); i++) {
        struct finding *worst[WORST_ROWS];
        const size_t ranked = rank(worst, &rankings[i], findings, count);

        for (size_t place = 0; place < ranked; place++)
            if (!worst[place]->timed_in_full)
                return worst[place];
    }
    return NULL;
}

static void print_finding(const struct finding *finding)
{
    workload_print(stdout, finding->row, "\t");
    for (enum rival rival = 0; rival < RIVALS; rival++)
        if (finding->times[rival] > 0)
            printf("%s %.2f, ", rivals[rival].name, finding->times[rival]);
    puts(finding->kernel);
}

/* A file may name a row only once, so a later list has it as a comment. */
static void print_worst(struct finding *findings, size_t count)
{
    bool *const printed = memset(resize(NULL, count, sizeof(bool)), 0, count * sizeof(bool));

    workloads_print_header(stdout, "\tnote\n");
    for (size_t i = 0; i < COUNT_OF(rankings); i++) {
        struct finding *worst[WORST_ROWS];
        const size_t ranked = rank(worst, &rankings[i], findings, count);

        if (ranked > 0)
            printf("# The worst %s, timed again\n", rankings[i].title);
        for (size_t place = 0; place < ranked; place++) {
            fputs(printed[worst[place] - findings] ? "# " : "", stdout);
            print_finding(worst[place]);
            printed[worst[place] - findings] = true;
        }
    }
    free(printed);
}

static bool search(const struct workloads *rows)
{
    struct finding *const findings = resize(NULL, rows->count, sizeof *findings);
    bool right = true;

    for (size_t i = 0; right && i < rows->count; i++) {
        show_progress("row %zu of %zu", i + 1, rows->count);
        findings[i] = (struct finding){.row = &rows->rows[i]};
        right = time_row(&findings[i], false);
    }
    for (struct finding *next; right && (next = next_to_time_in_full(findings, rows->count));) {
        show_progress("timing %s again", next->row->name);
        right = time_row(next, true);
    }
    end_progress();
    if (right) {
        print_summary(findings, rows->count);
        print_worst(findings, rows->count);
    }
    free(findings);
    return right;
}

bool search_run(void)
{
    struct workloads rows = {0};
    bool right = true;

    if (settings.workloads) {
        list_load(&rows, settings.workloads);
    } else {
        rows.rows = resize(NULL, settings.count, sizeof *rows.rows);
        for (; rows.count < settings.count; rows.count++)
            rows.rows[rows.count] = random_workload(settings.seed, (uint32_t)rows.count);
    }
    if (settings.print_workloads)
        workloads_print(stdout, &rows, true);
    else
        right = search(&rows);
    free(rows.rows);
    return right;
}

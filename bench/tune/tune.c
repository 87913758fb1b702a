/* restride-bench --tune searches on every other row, confirms on the rest, and prints a shell
 * script. It alone reaches past the library's public interface, since a process reads
 * RESTRIDE_TUNING once, and fair timing needs tunings that take turns on the same memory. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/suites/suite.h"
#include "bench/tune/descent.h"
#include "src/base/machine.h"
#include "src/base/options.h"

#define SECONDS_PER_ROW 0.003
#define LEAST_CONFIRMED_GAIN 1.01

struct tuner {
    struct workloads searched, others;
    double start;
    int trials;
};

struct heat {
    struct contest contest; /* first, so that enter() finds the rest */
    const struct trial *trial;
    bool confirms;
};

static const char *const names[MOST_ENTRANTS] = {"tuning 0", "tuning 1", "tuning 2", "tuning 3",
                                                 "tuning 4", "tuning 5", "tuning 6"};

static void enter(struct contest *contest)
{
    const struct heat *const heat = (const struct heat *)contest;
    struct job job = job_describe(contest, contest->row);
    int streaming = 0;

    job_bind(&job);
    if (heat->confirms)
        job_expect(&job);
    /* Streaming speeds a copy up at the cost of whoever reads the result. So where the entrants may
     * disagree on it, that read counts. */
    for (int i = 0; i < heat->trial->count; i++)
        streaming += 2 * (int64_t)job.bytes >= heat->trial->entrants[i].stream_from;
    job.is_read = streaming > 0 && streaming < heat->trial->count;
    for (int i = 0; i < heat->trial->count; i++) {
        contest->options->tuning = &heat->trial->entrants[i];
        enter_plan(&job, names[i]);
    }
}

/* Multiplies each gain by this row's share of a geometric mean over `count` rows, and returns the
 * second entrant's own. To confirm, it checks the results and takes longer. */
static double race(struct trial *trial, const struct workload *row, size_t count, bool confirms)
{
    static const struct suite suite = {.enter = enter};
    struct heat heat = {{&suite, row, .threads = settings.threads[0]}, trial, confirms};
    double speeds[MOST_ENTRANTS] = {0};

    contest_open(&heat.contest);
    if (*heat.contest.error)
        die("%s/%s: %s", row->group, row->name, heat.contest.error);
    contest_play(&heat.contest, confirms ? 5 * SECONDS_PER_ROW : SECONDS_PER_ROW);
    for (int i = 0; i < trial->count; i++) {
        speeds[i] = contest_speed(&heat.contest, names[i], NULL);
        trial->gains[i] *= pow(speeds[i] / speeds[0], 1 / (double)count);
    }
    contest_discard(&heat.contest);
    return speeds[1] / speeds[0];
}

static bool judge(struct trial *trial, void *context)
{
    struct tuner *const tuner = context;

    for (int i = 0; i < trial->count; i++)
        trial->gains[i] = 1;
    for (size_t row = 0; row < tuner->searched.count; row++) {
        const double seconds = now() - tuner->start;

        if (seconds >= settings.tune_seconds)
            return false;
        show_progress("%.0f of %d s: trying %s", seconds, settings.tune_seconds, trial->subject);
        race(trial, &tuner->searched.rows[row], tuner->searched.count, false);
    }
    tuner->trials++;
    return true;
}

static bool confirm(const struct rsd_tuning *best, const struct workloads *rows)
{
    struct trial trial = {.entrants = {rsd_machine()->tuning, *best}, .count = 2, .gains = {1, 1}};
    const char *worst_row = "";
    double worst = INFINITY;

    for (size_t row = 0; row < rows->count; row++) {
        show_progress("confirming on row %zu of %zu", row + 1, rows->count);

        const double gain = race(&trial, &rows->rows[row], rows->count, true);
        worst_row = gain < worst ? rows->rows[row].name : worst_row;
        worst = fmin(worst, gain);
    }
    end_progress();
    printf("# On %zu other rows that runs at %.3f times the speed, and the worst at %.2f (%s).\n",
           rows->count, trial.gains[1], worst, worst_row);
    return trial.gains[1] >= LEAST_CONFIRMED_GAIN;
}

static void print_result(const struct tuner *tuner, const struct rsd_tuning *best)
{
    const struct rsd_machine *const machine = rsd_machine();
    const struct rsd_cpu cpu = rsd_identify_cpu();
    const struct rsd_tuning unset = rsd_tuning_for(&machine->caches, &cpu);
    const bool is_new = memcmp(best, &machine->tuning, sizeof *best) != 0;

    end_progress();
    printf("# %d trials on %zu rows in %.0f s found %s", tuner->trials, tuner->searched.count,
           now() - tuner->start, is_new ? "" : "nothing faster");
    print_changes(stdout, best, &machine->tuning);
    puts(".");
    if (is_new && confirm(best, &tuner->others)) {
        fputs("export RESTRIDE_TUNING=", stdout);
        print_changes(stdout, best, &unset);
        putchar('\n');
    } else {
        puts("# Keep the present values.");
    }
}

static void deal_rows(struct tuner *tuner, const char *list)
{
    struct workloads rows;

    workloads_load(&rows, list);
    for (size_t i = 0; i < rows.count; i++)
        workloads_add(i % 2 ? &tuner->others : &tuner->searched, rows.rows[i]);
    free(rows.rows);
}

void tune_run(void)
{
    struct tuner tuner = {.start = now()};
    struct descent descent = {
        .best = rsd_machine()->tuning,
        .fallback = rsd_tuning_for(&rsd_machine()->caches, NULL),
        .fixed = settings.threads[0] == 1 ? "thread_share" : NULL,
        .judge = judge,
        .context = &tuner,
    };

    if (strcmp(restride_version(), RESTRIDE_VERSION) != 0)
        die("--tune needs librestride %s, and has found %s", RESTRIDE_VERSION, restride_version());
    deal_rows(&tuner, settings.workloads);
    if (!settings.workloads)
        deal_rows(&tuner, "sizes");
    if (tuner.others.count == 0)
        die("--tune needs two rows or more: some to search on, and others to confirm");

    descend(&descent);
    if (tuner.trials == 0)
        die("no trial ended within %d s: give --tune more time", settings.tune_seconds);
    print_result(&tuner, &descent.best);
    free(tuner.searched.rows);
    free(tuner.others.rows);
}

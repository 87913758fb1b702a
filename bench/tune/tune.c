#include "bench/tune/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common.h"
#include "bench/lists.h"
#include "bench/settings.h"
#include "bench/tune/race.h"
#include "src/base/machine.h"

#define LEAST_CONFIRMED_GAIN 1.01
enum { CONFIRMATIONS = 3 };

struct tuner {
    struct workloads searched, others;
    double start;
    int trials;
};

static void deal_rows(struct tuner *tuner, const char *list)
{
    struct workloads rows;

    list_load(&rows, list);
    for (size_t i = 0; i < rows.count; i++) {
        struct workloads *const hand = i % 2 ? &tuner->others : &tuner->searched;

        hand->rows = resize(hand->rows, hand->count + 1, sizeof *hand->rows);
        hand->rows[hand->count++] = rows.rows[i];
    }
    free(rows.rows);
}

static bool judge(struct trial *trial, void *context)
{
    struct tuner *const tuner = context;
    const struct workloads *const rows = &tuner->searched;
    double log_sums[MOST_ENTRANTS] = {0}, gains[MOST_ENTRANTS];

    for (size_t row = 0; row < rows->count; row++) {
        const double seconds = now() - tuner->start;

        if (seconds >= settings.tune_seconds)
            return false;
        show_progress("%.0f of %d s: trying %s", seconds, settings.tune_seconds, trial->subject);
        race(gains, trial, &rows->rows[row], false);
        for (int i = 0; i < trial->count; i++)
            log_sums[i] += log(gains[i]);
    }
    for (int i = 0; i < trial->count; i++)
        trial->gains[i] = exp(log_sums[i] / (double)rows->count);
    tuner->trials++;
    return true;
}

/* The median of some races, the first of which checks the results. */
static double confirmed_gain(const struct trial *trial, const struct workload *row)
{
    double samples[CONFIRMATIONS], gains[MOST_ENTRANTS];

    for (int i = 0; i < CONFIRMATIONS; i++) {
        race(gains, trial, row, i == 0);
        samples[i] = gains[1];
    }
    return median(samples, CONFIRMATIONS);
}

static bool confirm(const struct trial *trial, const struct workloads *rows)
{
    const struct workload *worst_row = rows->rows;
    double log_sum = 0, worst = INFINITY;

    for (size_t row = 0; row < rows->count; row++) {
        show_progress("confirming on row %zu of %zu", row + 1, rows->count);

        const double gain = confirmed_gain(trial, &rows->rows[row]);
        log_sum += log(gain);
        if (gain < worst) {
            worst = gain;
            worst_row = &rows->rows[row];
        }
    }
    end_progress();

    const double mean = exp(log_sum / (double)rows->count);
    printf("# On %zu other rows that runs at %.3f times the speed, and the worst at %.2f (%s).\n",
           rows->count, mean, worst, worst_row->name);
    return mean >= LEAST_CONFIRMED_GAIN;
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
    if (is_new && confirm(&(struct trial){.entrants = {machine->tuning, *best}, .count = 2},
                          &tuner->others)) {
        fputs("export RESTRIDE_TUNING=", stdout);
        print_changes(stdout, best, &unset);
        putchar('\n');
    } else {
        puts("# Keep the present values.");
    }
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

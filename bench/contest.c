#include "bench/contest.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bench/common.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

/* A sample lasts long enough to hide the clock's cost, and is short enough to miss most
 * interruptions. */
#define SAMPLE_SECONDS 100e-6
/* A run this long does not care what was in the caches. */
#define SLOW_SECONDS 50e-3
/* After streaming stores, an L3 cache takes several runs to hold a destination again. One that
 * takes longer than this for them is too large for it. */
#define WARM_UP_SECONDS 4e-3
/* At a glance, a run that takes longer than this gets no warm-up. */
#define GLANCE_WARM_UP_SECONDS 1e-3

enum { WARM_UP_RUNS = 8, SAMPLES_PER_TURN = 4, MIN_SAMPLES = 3 };

/* Only one is open at a time, since they share the buffers. */
static struct contest *open_contest;

static double time_runs(const struct contender *contender, int64_t runs)
{
    double start;

    if (contender->reset)
        contender->reset();
    start = now();
    for (int64_t i = 0; i < runs; i++)
        contender->run(contender->context);
    return now() - start;
}

/* The best of two tries, so that one interruption does not leave the batch too small. */
static int64_t find_batch(const struct contender *contender)
{
    int64_t batch = 1;

    if (contender->reset || contender->bytes >= (size_t)(16 * MIB))
        return 1;
    for (int long_enough = 0; long_enough < 2;) {
        if (time_runs(contender, batch) >= SAMPLE_SECONDS) {
            long_enough++;
        } else {
            long_enough = 0;
            batch *= 2;
        }
    }
    return batch;
}

void contest_enter(struct contest *contest, struct contender contender)
{
    size_t place = contest->entry_count++;

    contest->entries = resize(contest->entries, contest->entry_count, sizeof *contest->entries);
    contest->entries[place] = (struct entry){.contender = contender};
}

void contest_fail(struct contest *contest, const char *format, ...)
{
    va_list arguments;

    if (*contest->error)
        return;
    va_start(arguments, format);
    vsnprintf(contest->error, sizeof contest->error, format, arguments);
    va_end(arguments);
}

void contest_close_last(void)
{
    if (!open_contest)
        return;
    for (size_t i = 0; i < open_contest->entry_count; i++) {
        struct contender *contender = &open_contest->entries[i].contender;

        if (contender->destroy)
            contender->destroy(contender->context);
    }
    restride_options_destroy(open_contest->options);
    open_contest = NULL;
}

#ifdef _OPENMP
/* A thread that starts or wakes may share our core until the scheduler moves it, and until then
 * each parallel region costs a time slice. */
static void wait_for_prompt_threads(void)
{
    const double prompt_seconds = 1e-3, deadline = now() + 3;

    for (int prompt = 0; prompt < 10 && now() < deadline;) {
        double start = now();

#pragma omp parallel
        escape(&start);
        prompt = now() - start < prompt_seconds ? prompt + 1 : 0;
    }
}
#endif

void contest_open(struct contest *contest)
{
    /* With random interleaving a contest opens again, and keeps its samples. */
    struct entry *earlier = contest->entries;
    size_t earlier_count = contest->entry_count;

    contest_close_last();
    open_contest = contest;
    contest->entries = NULL;
    contest->entry_count = 0;
    contest->peak_bytes = -1;
#ifdef _OPENMP
    omp_set_num_threads(contest->threads); /* for those that take no thread count */
#endif
    require(restride_options_create(&contest->options));
    require(restride_options_set_threads(contest->options, contest->threads));
    require(restride_options_set_isa(contest->options, settings.isa));
    contest->suite->enter(contest);
#ifdef _OPENMP
    wait_for_prompt_threads();
#endif

    for (size_t i = 0; i < contest->entry_count && i < earlier_count; i++) {
        struct entry *entry = &contest->entries[i];
        struct contender contender = entry->contender;

        *entry = earlier[i];
        entry->contender = contender;
    }
    free(earlier);
}

void contest_discard(struct contest *contest)
{
    contest_close_last();
    for (size_t i = 0; i < contest->entry_count; i++)
        free(contest->entries[i].samples);
    free(contest->entries);
}

static void find_batches(struct contest *contest)
{
    for (size_t i = 0; i < contest->entry_count; i++)
        if (contest->entries[i].batch == 0)
            contest->entries[i].batch = find_batch(&contest->entries[i].contender);
}

static void add_sample(struct entry *entry, double seconds)
{
    entry->samples = resize(entry->samples, entry->sample_count + 1, sizeof *entry->samples);
    entry->samples[entry->sample_count++] = seconds / (double)entry->batch;
    entry->spent += seconds;
}

/* OpenMP's idle threads spin for some milliseconds, on the cores that another pool needs. */
static void let_openmp_sleep(struct entry *entry)
{
    const struct timespec pause = {.tv_nsec = 10 * 1000L * 1000L};

    nanosleep(&pause, NULL);
    entry->spent += (double)pause.tv_nsec * 1e-9;
}

/* The warm-up replaces what the last contender left in the caches. Returns the time that
 * SAMPLES_PER_TURN batches take. */
static double take_turn(struct entry *entry)
{
    double warm_up, before;

    if (entry->contender.own_threads)
        let_openmp_sleep(entry);
    before = entry->spent;
    warm_up = time_runs(&entry->contender, entry->batch);
    if (warm_up >= SLOW_SECONDS) {
        add_sample(entry, warm_up);
        return warm_up * SAMPLES_PER_TURN;
    }
    for (int64_t runs = entry->batch; runs < WARM_UP_RUNS && warm_up < WARM_UP_SECONDS; runs++)
        warm_up += time_runs(&entry->contender, 1);
    for (int i = 0; i < SAMPLES_PER_TURN; i++)
        add_sample(entry, time_runs(&entry->contender, entry->batch));
    return entry->spent - before;
}

/* A slower contender sits out while it has had more than twice our time. Returns our time. */
static double play_round(struct contest *contest)
{
    struct entry *ours = &contest->entries[0];
    double seconds = take_turn(ours);

    for (size_t i = 1; i < contest->entry_count; i++)
        if (contest->entries[i].spent <= 2 * ours->spent)
            take_turn(&contest->entries[i]);
    return seconds;
}

static void take_missing_samples(struct contest *contest)
{
    for (size_t i = 0; i < contest->entry_count; i++) {
        struct entry *entry = &contest->entries[i];

        while (entry->sample_count - entry->repetition_start < MIN_SAMPLES)
            take_turn(entry);
    }
}

void contest_play(struct contest *contest, double seconds)
{
    find_batches(contest);
    while (contest->entries[0].spent < seconds)
        play_round(contest);
    take_missing_samples(contest);
}

/* The batches that are too short are the warm-up. */
void contest_glance(struct contest *contest)
{
    for (size_t i = 0; i < contest->entry_count; i++) {
        struct entry *entry = &contest->entries[i];
        double seconds = time_runs(&entry->contender, entry->batch = 1);

        if (seconds < GLANCE_WARM_UP_SECONDS)
            while ((seconds = time_runs(&entry->contender, entry->batch)) < SAMPLE_SECONDS / 2)
                entry->batch *= 2;
        add_sample(entry, seconds);
    }
}

static double mean(const double *samples, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    return sum / (double)count;
}

static double entry_speed(const struct entry *entry, bool this_repetition)
{
    size_t start = this_repetition ? entry->repetition_start : 0;
    size_t count = entry->sample_count - start;

    if (count == 0)
        return 0;
    return (double)entry->contender.bytes * 1e-9 /
           (entry->contender.stalls_count ? mean : median)(entry->samples + start, count);
}

static double speed_by_name(const struct contest *contest, const char *name, bool this_repetition)
{
    double best = 0;

    for (size_t i = 0; i < contest->entry_count; i++) {
        if (strcmp(contest->entries[i].contender.name, name) == 0) {
            double speed = entry_speed(&contest->entries[i], this_repetition);

            best = speed > best ? speed : best;
        }
    }
    return best;
}

double contest_speed(const struct contest *contest, const char *name)
{
    return speed_by_name(contest, name, false);
}

double contest_best(const struct contest *contest, enum role role, const char **name)
{
    double best = 0;

    for (size_t i = 0; i < contest->entry_count; i++) {
        const struct entry *entry = &contest->entries[i];
        double speed = entry->contender.role == role ? entry_speed(entry, false) : 0;

        if (speed > best) {
            best = speed;
            if (name)
                *name = entry->contender.name;
        }
    }
    return best;
}

static void set_counters(struct harness_state *state, const struct contest *contest)
{
    double baseline = 0, best_peer = 0;

    for (size_t i = 0; i < contest->entry_count; i++) {
        const struct contender *contender = &contest->entries[i].contender;
        double speed = speed_by_name(contest, contender->name, true);

        harness_set_counter(state, contender->name, speed);
        if (contender->role == ROLE_BASELINE && speed > baseline)
            baseline = speed;
        if (contender->role == ROLE_PEER && speed > best_peer)
            best_peer = speed;
    }
    if (best_peer > 0)
        harness_set_counter(state, "best_peer", best_peer);
    if (contest->suite == &copy_suite)
        harness_set_counter(state, "bytes", (double)contest->entries[0].contender.bytes);
    if (contest->suite->baseline)
        harness_set_counter(state, contest->suite->baseline, baseline);
    harness_set_counter(state, contest->suite->ratio,
                        entry_speed(&contest->entries[0], true) / baseline);
    if (contest->peak_bytes >= 0)
        harness_set_counter(state, "peak_bytes", contest->peak_bytes);
    if (*contest->kernel)
        harness_set_label(state, contest->kernel);
}

void contest_run(struct harness_state *state, void *context)
{
    struct contest *contest = context;

    if (contest != open_contest && !*contest->error)
        contest_open(contest);
    if (*contest->error) {
        harness_fail(state, contest->error);
        return;
    }

    find_batches(contest);

    /* The trials that lead up to a repetition ask for ever more, and their samples count too. */
    if (harness_iterations(state) <= contest->iterations) {
        for (size_t i = 0; i < contest->entry_count; i++) {
            contest->entries[i].repetition_start = contest->entries[i].sample_count;
            contest->entries[i].spent = 0;
        }
    }
    contest->iterations = harness_iterations(state);

    while (harness_keep_running(state, contest->entries[0].batch * SAMPLES_PER_TURN))
        harness_add_time(state, play_round(contest));
    take_missing_samples(contest);
    set_counters(state, contest);
}

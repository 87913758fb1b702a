#include "bench/contest.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bench/harness.h"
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

static struct contest *open_contest;

static struct duty {
    void (*destroy)(void *object);
    void *object;
} * duties;
static size_t duty_count;

void defer(void (*destroy)(void *object), void *object)
{
    duties = resize(duties, duty_count + 1, sizeof *duties);
    duties[duty_count++] = (struct duty){destroy, object};
}

void *keep(const void *bytes, size_t size)
{
    void *const copy = resize(NULL, 1, size);

    defer(free, copy);
    return bytes ? memcpy(copy, bytes, size) : memset(copy, 0, size);
}

void contest_enter(struct contest *contest, struct contender contender)
{
    if (contest->entry_count == contest->capacity) {
        contest->entries = resize(contest->entries, ++contest->capacity, sizeof *contest->entries);
        contest->entries[contest->entry_count] = (struct entry){0};
    }
    contest->entries[contest->entry_count++].contender = contender;
}

void contest_close(void)
{
    if (!open_contest)
        return;
    for (; duty_count > 0; duty_count--)
        duties[duty_count - 1].destroy(duties[duty_count - 1].object);
    for (size_t i = 0; i < open_contest->entry_count; i++)
        open_contest->entries[i].first_sample = 0;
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
    if (contest == open_contest)
        return;
    contest_close();
    open_contest = contest;
    contest->entry_count = 0;
    contest->peak_bytes = -1;
    require(restride_options_create(&contest->options));
    require(restride_options_set_threads(contest->options, contest->threads));
    require(restride_options_set_isa(contest->options, settings.isa));
#ifdef _OPENMP
    omp_set_num_threads(contest->threads); /* for those that take no thread count */
#endif
    contest->suite->enter(contest);
#ifdef _OPENMP
    wait_for_prompt_threads();
#endif
}

void contest_discard(struct contest *contest)
{
    contest_close();
    for (size_t i = 0; i < contest->entry_count; i++)
        free(contest->entries[i].samples);
    free(contest->entries);
}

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

static void add_sample(struct entry *entry, double seconds)
{
    entry->samples = resize(entry->samples, entry->sample_count + 1, sizeof *entry->samples);
    entry->samples[entry->sample_count++] = seconds / (double)entry->batch;
    entry->spent += seconds;
}

/* The warm-up replaces what the last contender left in the caches. Returns the time that
 * SAMPLES_PER_TURN batches take. */
static double take_turn(struct entry *entry)
{
    /* OpenMP's idle threads spin for some milliseconds, on the cores that another pool needs. */
    if (entry->contender.own_threads) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        entry->spent += 10e-3;
    }
    if (entry->batch == 0)
        entry->batch = find_batch(&entry->contender);

    const double before = entry->spent;
    double warm_up = time_runs(&entry->contender, entry->batch);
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
    for (struct entry *entry = contest->entries; entry < contest->entries + contest->entry_count;
         entry++)
        while (entry->sample_count - entry->first_sample < MIN_SAMPLES)
            take_turn(entry);
}

void contest_run(struct contest *contest)
{
    struct entry *const ours = contest->entries;

    /* The trials that lead up to a repetition ask for ever more, and their samples count too. */
    for (size_t i = 0; harness_iterations() <= contest->iterations && i < contest->entry_count;
         i++) {
        contest->entries[i].first_sample = contest->entries[i].sample_count;
        contest->entries[i].spent = 0;
    }
    contest->iterations = harness_iterations();
    if (ours->batch == 0)
        ours->batch = find_batch(&ours->contender);
    while (harness_keep_running(ours->batch * SAMPLES_PER_TURN))
        harness_add_time(play_round(contest));
    take_missing_samples(contest);
}

void contest_play(struct contest *contest, double seconds)
{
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

static double entry_speed(const struct entry *entry)
{
    double *const samples = entry->samples + entry->first_sample, sum = 0;
    const size_t count = entry->sample_count - entry->first_sample;

    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    return (double)entry->contender.bytes * 1e-9 /
           (entry->contender.stalls_count ? sum / (double)count : median(samples, count));
}

double contest_speed(const struct contest *contest, const char *names, const char **winner)
{
    double best = 0;

    for (const struct entry *entry = contest->entries;
         entry < contest->entries + contest->entry_count; entry++) {
        const double speed = list_has(names, entry->contender.name) ? entry_speed(entry) : 0;

        if (speed > best && winner)
            *winner = entry->contender.name;
        best = LARGER(speed, best);
    }
    return best;
}

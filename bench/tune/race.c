#include "bench/tune/race.h"

#include "bench/common.h"
#include "bench/planning.h"
#include "bench/reading.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"
#include "src/base/options.h"

#define SECONDS_PER_ROW 0.003

struct heat {
    struct contest contest; /* first, so that enter() finds the rest */
    const struct trial *trial;
    bool checked;
};

static const char *const names[MOST_ENTRANTS] = {"tuning 0", "tuning 1", "tuning 2", "tuning 3",
                                                 "tuning 4", "tuning 5", "tuning 6"};

/* Streaming speeds a copy up at the cost of whoever reads the result. So where the entrants may
 * disagree on it, that read counts. */
static bool streaming_is_at_stake(const struct trial *trial, const struct job *job)
{
    int streaming = 0;

    for (int i = 0; i < trial->count; i++)
        streaming += 2 * (int64_t)job->bytes >= trial->entrants[i].stream_from;
    return streaming > 0 && streaming < trial->count;
}

static void enter(struct contest *contest)
{
    const struct heat *const heat = (const struct heat *)contest;
    struct job job;

    (heat->checked ? job_prepare : job_bind)(&job, contest, contest->row);
    for (int i = 0; i < heat->trial->count; i++) {
        struct contender contender;

        contest->options->tuning = &heat->trial->entrants[i];
        contender = prepared_plan(&job);
        contender.name = names[i];
        contender.bytes = job.bytes;
        if (streaming_is_at_stake(heat->trial, &job))
            contender = then_read(contender, &job);
        if (heat->checked)
            job_enter(contest, &job, contender);
        else
            contest_enter(contest, contender);
    }
}

void race(double *gains, const struct trial *trial, const struct workload *row, bool checked)
{
    static const struct suite suite = {.enter = enter};
    struct heat heat = {
        {.suite = &suite, .row = row, .threads = settings.threads[0]}, trial, checked};

    contest_open(&heat.contest);
    if (*heat.contest.error)
        die("%s/%s: %s", row->group, row->name, heat.contest.error);
    contest_play(&heat.contest, SECONDS_PER_ROW);
    for (int i = 0; i < trial->count; i++)
        gains[i] = contest_speed(&heat.contest, names[i]) / contest_speed(&heat.contest, names[0]);
    contest_discard(&heat.contest);
}

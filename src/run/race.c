#include "src/run/race.h"

#include <stdlib.h>

#include "src/base/clock.h"
#include "src/base/error.h"
#include "src/run/phases.h"
#include "src/solve/solve.h"

/* ---- Judging ---- */

enum {
    /* In nanoseconds. Such a run needs no warming up, and such a loss is not worth a rematch. */
    LONG_RUN = 1000 * 1000,
    COSTLY_LOSS = LONG_RUN / 4,
    WINNING_SCORE = 3,
    LOSING_SCORE = -2
};

/* A lead within the noise is no reason to change. */
static int score_of(int64_t time, int64_t time_to_beat)
{
    if (time < time_to_beat - time_to_beat / 32)
        return 1;
    return time < time_to_beat + COSTLY_LOSS ? -1 : LOSING_SCORE;
}

const struct rsd_plan *rsd_note_run(struct rsd_race *race, int64_t time)
{
    /* A plan's first run finds the caches and the branch predictor as another plan left them. */
    race->is_warm = !race->is_warm && time < LONG_RUN;
    if (race->is_warm)
        return NULL;
    if (race->time_to_beat == 0) {
        race->time_to_beat = rsd_max(time, 1);
        return NULL;
    }

    race->score += score_of(time, race->time_to_beat);
    race->time_to_beat = 0;
    if (race->score == WINNING_SCORE)
        race->plans[0] = race->plans[race->challenger];
    else if (race->score > LOSING_SCORE && ++race->bouts < RSD_MOST_BOUTS)
        return NULL;
    race->score = race->bouts = 0;
    return ++race->challenger == race->count ? race->plans : NULL;
}

/* ---- Starting and running ---- */

struct rsd_lease rsd_lease_before_race(const struct rsd_builder *builder,
                                       const struct rsd_problem *problem)
{
    enum { LEAST_RUNS = 4, LEAST_SHARES = 32 };
    const struct rsd_plan *const plan = builder->plan;

    if (plan->is_estimate || !plan->candidates || builder->effort == RSD_RACE ||
        rsd_has_overlap(problem) || !rsd_machine()->races)
        return rsd_lease_of(plan->is_estimate);

    const int64_t runs =
        LEAST_SHARES * builder->target.tuning->thread_share / plan->phases->node->bytes;
    return (struct rsd_lease){(int)rsd_min(rsd_max(runs, LEAST_RUNS), INT16_MAX), RSD_RACE};
}

void rsd_start_race(struct rsd_builder *builder, const struct rsd_problem *problem)
{
    struct rsd_plan *const cheapest = builder->plan;
    struct rsd_race *const race = rsd_build(builder, sizeof *race);

    if (!race)
        return;
    *race = (struct rsd_race){.plans = {*cheapest}, .count = 1, .challenger = 1};
    for (int candidate = RSD_CHEAPEST + 1; candidate < RSD_CANDIDATES; candidate++) {
        struct rsd_builder other;

        if (!(cheapest->candidates & 1U << candidate) ||
            builder->arena.end - builder->arena.next < 2L * RSD_SCHEDULE_BYTES)
            continue;
        rsd_start_plan(&other, builder->arena, problem->options, RSD_RACE);
        other.target.candidate = (enum rsd_candidate)candidate;
        if (rsd_solve(&other, problem) == RESTRIDE_OK && !other.chunks) {
            race->plans[race->count++] = *other.plan;
            builder->arena = other.arena;
        }
        rsd_free_chunks(other.chunks);
    }
    if (race->count > 1) {
        cheapest->race = race;
        cheapest->shortcut = (struct rsd_shortcut){0};
    }
}

restride_status rsd_run_in_race(const struct rsd_problem *problem, struct rsd_plan *plan)
{
    const int64_t start = rsd_nanoseconds();
    RSD_TRY(rsd_run_phases(problem, rsd_plan_in_turn(plan->race), RSD_ALL_PARTS));

    const struct rsd_plan *const winner = rsd_note_run(plan->race, rsd_nanoseconds() - start);
    if (winner)
        *plan = *winner;
    return RESTRIDE_OK;
}

enum rsd_candidate rsd_find_fastest(const struct rsd_problem *problem)
{
    enum { ROOM = (RSD_CANDIDATES + 2) * RSD_SCHEDULE_BYTES };
    void *const memory = malloc(ROOM);
    enum rsd_candidate fastest = RSD_CHEAPEST;
    struct rsd_builder builder;

    if (!memory)
        return fastest;
    rsd_start_plan(&builder, rsd_arena_in(memory, ROOM), problem->options, RSD_RACE);
    if (rsd_solve(&builder, problem) == RESTRIDE_OK) {
        rsd_start_race(&builder, problem);
        while (builder.plan->race && rsd_run_in_race(problem, builder.plan) == RESTRIDE_OK)
            continue;
        fastest = builder.plan->candidate;
        rsd_free_chunks(builder.chunks);
    }
    free(memory);
    return fastest;
}

#include "src/run/race.h"

#include <string.h>

#include "src/base/clock.h"
#include "src/base/error.h"
#include "src/run/phases.h"
#include "src/solve/solve.h"

/* ---- Judging ---- */

enum { LONG_RUN = 1000 * 1000 }; /* nanoseconds: such a run needs no warming up */

static void insert_time(struct rsd_entrant *entrant, int count, int64_t time)
{
    for (; count > 0 && entrant->times[count - 1] > time; count--)
        entrant->times[count] = entrant->times[count - 1];
    entrant->times[count] = time;
}

/* Of an even number, the lower one: noise only ever adds time. */
static int64_t median(const struct rsd_race *race, int entrant)
{
    return race->entrants[entrant].times[(race->round - 1) / 2];
}

static int leader(const struct rsd_race *race)
{
    int best = 0;

    for (int i = 1; i < race->count; i++)
        best = median(race, i) < median(race, best) ? i : best;
    return best;
}

/* The more rounds there have been, the less an entrant may lag behind the leader: by a half after
 * the first, and a sixth after the third. */
static void drop_laggards(struct rsd_race *race)
{
    const int64_t least = median(race, leader(race));
    int kept = 1;

    for (int i = 1; i < race->count; i++)
        if (median(race, i) <= least + least / 2 / race->round)
            race->entrants[kept++] = race->entrants[i];
    race->count = kept;
}

const struct rsd_plan *rsd_note_run(struct rsd_race *race, int64_t time)
{
    /* A plan's first run finds the caches and the branch predictor as another plan left them. */
    race->is_warm = !race->is_warm && time < LONG_RUN;
    if (race->is_warm)
        return NULL;

    insert_time(&race->entrants[race->turn], race->round, time);
    if (++race->turn < race->count)
        return NULL;
    race->turn = 0;
    race->round++;
    drop_laggards(race);
    if (race->count > 1 && race->round < RSD_RACE_ROUNDS)
        return NULL;

    /* A lead within the noise is no reason to change. */
    const int best = leader(race);
    return &race->entrants[median(race, best) < median(race, 0) - median(race, 0) / 32 ? best : 0]
                .plan;
}

/* ---- Starting and running ---- */

struct rsd_lease rsd_lease_before_race(const struct rsd_builder *builder,
                                       const struct rsd_problem *problem)
{
    enum { LEAST_RUNS = 4, LEAST_SHARES = 32 };
    const struct rsd_plan *const plan = builder->plan;

    if (plan->is_estimate || !plan->candidates || builder->effort == RSD_RACE ||
        problem->kind != RESTRIDE_OPERATION_COPY || rsd_has_overlap(problem) ||
        !rsd_machine()->races)
        return rsd_lease_of(plan->is_estimate);

    const int64_t runs =
        LEAST_SHARES * builder->target.tuning->thread_share / plan->phases->node->bytes;
    return (struct rsd_lease){(int)rsd_min(rsd_max(runs, LEAST_RUNS), INT16_MAX), RSD_RACE};
}

/* Some candidates can change a schedule and keep its kernels. */
static bool differs(const struct rsd_plan *plan, const struct rsd_plan *cheapest)
{
    return plan->candidate == RSD_PANELS || plan->candidate == RSD_SHORT_RUNS ||
           plan->candidate == RSD_LONG_RUNS ||
           strcmp(rsd_name_plan(plan).text, rsd_name_plan(cheapest).text) != 0;
}

void rsd_start_race(struct rsd_builder *builder, const struct rsd_problem *problem)
{
    struct rsd_plan *const cheapest = builder->plan;
    struct rsd_race *const race = rsd_build(builder, sizeof *race);

    if (!race)
        return;
    *race = (struct rsd_race){.entrants = {{.plan = *cheapest}}, .count = 1};
    for (int candidate = RSD_CHEAPEST + 1; candidate < RSD_CANDIDATES; candidate++) {
        struct rsd_builder other;

        if (!(cheapest->candidates & 1U << candidate) ||
            builder->arena.end - builder->arena.next < 2L * RSD_SCHEDULE_BYTES)
            continue;
        rsd_start_plan(&other, builder->arena, problem->options, RSD_RACE);
        other.target.candidate = (enum rsd_candidate)candidate;
        if (rsd_solve(&other, problem) == RESTRIDE_OK && !other.chunks &&
            differs(other.plan, cheapest)) {
            race->entrants[race->count++].plan = *other.plan;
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

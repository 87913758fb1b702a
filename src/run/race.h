/*
 * A race between the plans of one layout, each made with another of the planner's candidates. The
 * layout's own calls run them, so no work is wasted. Each challenger in turn has a few *bouts* with
 * the fastest plan so far: a run of one, and then a run of the other.
 */
#ifndef RSD_RUN_RACE_H
#define RSD_RUN_RACE_H

#include "src/plan/builder.h"
#include "src/plan/recent.h"

enum { RSD_MOST_BOUTS = 9 }; /* of one challenger */

struct rsd_race {
    struct rsd_plan plans[RSD_CANDIDATES]; /* the first is the leader */
    int count, challenger;
    int bouts, score;     /* the challenger's wins, less its losses */
    int64_t time_to_beat; /* 0 until the leader has run in this bout */
    bool is_warm;         /* the plan in turn has had a run that was not timed */
};

/* The plan for the next run. */
static inline const struct rsd_plan *rsd_plan_in_turn(const struct rsd_race *race)
{
    return &race->plans[race->time_to_beat > 0 ? race->challenger : 0];
}

/* Notes how long that run took. Returns the winner if it was the last, and otherwise NULL. */
const struct rsd_plan *rsd_note_run(struct rsd_race *race, int64_t time);

/* A race costs the planning, and some slower runs. So a layout must first show that it keeps
 * coming, with a few runs and much more work than that planning. */
struct rsd_lease rsd_lease_before_race(const struct rsd_builder *builder,
                                       const struct rsd_problem *problem);

/* Plans the problem again with each candidate that applies and that the builder's arena has room
 * for. If there is any, the builder's plan gets a race. */
void rsd_start_race(struct rsd_builder *builder, const struct rsd_problem *problem);

/* Runs all of the problem. After the last bout, the winner takes the plan's place. */
restride_status rsd_run_in_race(const struct rsd_problem *problem, struct rsd_plan *plan);

/* Runs a whole race at once. The problem's operands must be valid, and apart. Without memory for
 * it, the winner is RSD_CHEAPEST. */
enum rsd_candidate rsd_find_fastest(const struct rsd_problem *problem);

#endif

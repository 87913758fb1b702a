/*
 * A race between the plans of one layout, each made with another of the planner's candidates. The
 * layout's own calls take turns with them, so no work is wasted, and the fastest plan stays.
 */
#ifndef RSD_RUN_RACE_H
#define RSD_RUN_RACE_H

#include "src/plan/builder.h"
#include "src/plan/recent.h"

enum { RSD_RACE_ROUNDS = 7 };

struct rsd_race {
    /* Those that are still in it. The first is the cost model's choice, and never drops out. */
    struct rsd_entrant {
        struct rsd_plan plan;
        int64_t times[RSD_RACE_ROUNDS]; /* so far, from the least */
    } entrants[RSD_CANDIDATES];
    int count;
    int round, turn;
    bool is_warm; /* this turn has had its first run, which is not timed */
};

/* The plan for the next run. */
static inline const struct rsd_plan *rsd_plan_in_turn(const struct rsd_race *race)
{
    return &race->entrants[race->turn].plan;
}

/* Notes how long that run took. Returns the winner if it was the last, and otherwise NULL. */
const struct rsd_plan *rsd_note_run(struct rsd_race *race, int64_t time);

/* A race costs the planning, and some slower runs. So a layout must first show that it keeps
 * coming, with a few runs and much more work than that planning. */
struct rsd_lease rsd_lease_before_race(const struct rsd_builder *builder,
                                       const struct rsd_problem *problem);

/* Plans the problem again with each candidate that the builder's arena has room for, and gives the
 * builder's plan a race if any differs. */
void rsd_start_race(struct rsd_builder *builder, const struct rsd_problem *problem);

/* Runs all of the problem. After the last turn, the winner takes the plan's place. */
restride_status rsd_run_in_race(const struct rsd_problem *problem, struct rsd_plan *plan);

#endif

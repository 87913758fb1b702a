/* Whether threads have been paying.
 *
 * A team ends with its slowest member, and one that has to wait for a core costs milliseconds. So a
 * caller keeps a balance of the time that its teams saved and lost. In debt it works alone, which
 * slowly earns another try. All times are in nanoseconds. */
#ifndef RSD_RUN_PAYOFF_H
#define RSD_RUN_PAYOFF_H

#include <stdbool.h>
#include <stdint.h>

#include "src/base/arithmetic.h"

enum {
    /* Failed tries add 1 part in this many to the time of working alone, and the spinning of their
     * workers afterwards about as much again. */
    RSD_WORK_PER_LOSS = 32,
    /* A few time slices: a good team survives a hiccup, and no past outweighs the present, not even
     * a pause in a debugger. */
    RSD_LARGEST_BALANCE = 20 * 1000 * 1000,
    /* About the least time of the work that is worth one thread. */
    RSD_SHARE_TIME = 10 * 1000,
};

/* Starts as zeros. */
struct rsd_payoff {
    int64_t balance;
    bool has_had_team;
};

/* A job that could win the debt back gets its team: what small jobs lost says little about it. */
static inline bool rsd_team_pays(const struct rsd_payoff *payoff, int worth)
{
    return payoff->balance + (int64_t)worth * RSD_SHARE_TIME >= 0;
}

static inline void rsd_note_team(struct rsd_payoff *payoff, int64_t time, int64_t time_alone)
{
    const int64_t balance = payoff->balance + time_alone - time;

    /* The first team's time went on creating its threads. */
    if (payoff->has_had_team)
        payoff->balance = rsd_max(-RSD_LARGEST_BALANCE, rsd_min(balance, RSD_LARGEST_BALANCE));
    payoff->has_had_team = true;
}

static inline void rsd_note_working_alone(struct rsd_payoff *payoff, int64_t time)
{
    payoff->balance = rsd_min(payoff->balance + time / RSD_WORK_PER_LOSS, 0);
}

#endif

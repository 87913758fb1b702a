/* The choice between a team and working alone, on made-up times. */
#include "src/run/payoff.h"
#include "tests/api/helpers.h"

enum {
    MILLISECOND = 1000 * 1000,
    WORTH = 2,
    ALONE = 40 * 1000,
    SHARED = 22 * 1000,
    STALLED = 4 * MILLISECOND,
    JOBS = 400 * 1000,
};

/* The mean time of a job, where every `period`th team stalls. */
static int64_t mean_time(struct rsd_payoff *payoff, int period)
{
    int64_t total = 0;

    for (int job = 0, teams = 0; job < JOBS; job++) {
        if (rsd_team_pays(payoff, WORTH)) {
            const int64_t time = ++teams % period == 0 ? STALLED : SHARED;

            rsd_note_team(payoff, time, ALONE);
            total += time;
        } else {
            rsd_note_working_alone(payoff, ALONE);
            total += ALONE;
        }
    }
    return total / JOBS;
}

TEST(stalls_cost_at_most_a_tenth_more_than_working_alone)
{
    for (int period = 1; period < JOBS; period *= 2)
        assert_in_range(mean_time(&(struct rsd_payoff){0}, period), SHARED, ALONE + ALONE / 10);
}

TEST(rare_stalls_cost_no_team)
{
    assert_int_equal(mean_time(&(struct rsd_payoff){0}, 1000), SHARED + (STALLED - SHARED) / 1000);
}

TEST(the_choice_follows_a_change_of_load)
{
    struct rsd_payoff payoff = {0};

    for (int change = 0; change < 2; change++) {
        assert_in_range(mean_time(&payoff, 1), ALONE, ALONE + ALONE / 10);
        assert_in_range(mean_time(&payoff, JOBS + 1), SHARED, SHARED + SHARED / 10);
    }
}

TEST(the_first_team_is_free_and_a_large_job_ignores_a_small_debt)
{
    struct rsd_payoff payoff = {0};

    rsd_note_team(&payoff, STALLED, ALONE);
    assert_true(rsd_team_pays(&payoff, WORTH));
    rsd_note_team(&payoff, STALLED, ALONE);
    assert_false(rsd_team_pays(&payoff, WORTH));
    assert_true(rsd_team_pays(&payoff, 500));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stalls_cost_at_most_a_tenth_more_than_working_alone),
        cmocka_unit_test(rare_stalls_cost_no_team),
        cmocka_unit_test(the_choice_follows_a_change_of_load),
        cmocka_unit_test(the_first_team_is_free_and_a_large_job_ignores_a_small_debt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The judging of a race on made-up times, and a layout's way through a real one. */
#include "src/run/race.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/options.h"
#include "tests/support/layouts.h"
#include "tests/support/tunings.h"

enum { RUNS_IN_A_BOUT = 4 };

/* Each plan's runs take its time, but for run `spoiled`, which takes ten times that. */
static int winner_of(int *runs, const int64_t *times, int count, int spoiled)
{
    struct rsd_race race = {.count = count, .challenger = 1};
    const struct rsd_plan *winner = NULL;

    for (int i = 0; i < count; i++)
        race.plans[i].candidate = (enum rsd_candidate)i;
    for (*runs = 0; !winner; ++*runs) {
        assert_true(*runs < RUNS_IN_A_BOUT * RSD_MOST_BOUTS * count);
        winner = rsd_note_run(&race, times[rsd_plan_in_turn(&race)->candidate] *
                                         (*runs == spoiled ? 10 : 1));
    }
    return (int)winner->candidate;
}

static void the_fastest_wins_unless_its_lead_is_noise(void **state)
{
    int runs;

    (void)state;
    assert_int_equal(winner_of(&runs, DIMS(1000, 1100, 900, 950), 4, -1), 2);
    assert_int_equal(winner_of(&runs, DIMS(1000, 990, 1010), 3, -1), 0);
}

static void one_slow_run_decides_nothing(void **state)
{
    int runs;

    (void)state;
    for (int spoiled = 0; spoiled < RUNS_IN_A_BOUT * RSD_MOST_BOUTS; spoiled++) {
        assert_int_equal(winner_of(&runs, DIMS(1000, 1050), 2, spoiled), 0);
        assert_int_equal(winner_of(&runs, DIMS(1000, 900), 2, spoiled), 1);
    }
}

static void a_slower_plan_has_few_runs(void **state)
{
    int runs;

    (void)state;
    assert_int_equal(winner_of(&runs, DIMS(1000, 2000, 3000), 3, -1), 0);
    assert_int_equal(runs, 4 * RUNS_IN_A_BOUT);
    assert_int_equal(winner_of(&runs, DIMS(5000000, 20000000), 2, -1), 0);
    assert_int_equal(runs, 2);
}

/* ---- Real races ---- */

enum { ROWS = 80, COLUMNS = 96 };

static int32_t from[ROWS][COLUMNS], to[COLUMNS][ROWS];
static const restride_tensor src = {from, NULL, 0, 4, 2, {COLUMNS, ROWS}, {1, COLUMNS}};
static const restride_tensor dst = {to, NULL, 0, 4, 2, {COLUMNS, ROWS}, {ROWS, 1}};
static restride_options options;
static restride_plan *plan;

static restride_status copy(void)
{
    return restride_copy(&dst, &src, &options);
}

static restride_status run_plan(void)
{
    return restride_plan_run(plan, to, from);
}

static restride_status measure_plan(void)
{
    return restride_plan_measure(plan, to, from);
}

/* Returns the candidates that the call's reports name, as a bit set. */
static unsigned checked(restride_status (*transpose)(void))
{
    static uint64_t calls;
    uint64_t seed = test_seed(++calls);
    FILE *const reports = tmpfile();
    const int saved = dup(STDERR_FILENO);
    unsigned named = 0;

    assert_non_null(reports);
    random_fill(&seed, from, sizeof from);
    dup2(fileno(reports), STDERR_FILENO);
    const restride_status status = transpose();
    dup2(saved, STDERR_FILENO);
    close(saved);
    assert_ok(status);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        assert_int_equal(to[i % COLUMNS][i / COLUMNS], from[i / COLUMNS][i % COLUMNS]);

    rewind(reports);
    for (char line[400]; fgets(line, sizeof line, reports);) {
        line[strcspn(line, "\n")] = '\0';
        for (int c = 0; c < RSD_CANDIDATES; c++)
            if (strcmp(strrchr(line, '=') + 1, rsd_candidate_name((enum rsd_candidate)c)) == 0)
                named |= 1U << c;
    }
    fclose(reports);
    return named;
}

static void a_layout_that_keeps_coming_tries_other_plans_and_settles(void **state)
{
    enum { FIRST_RUNS = 4, MOST_RUNS = 20 + RUNS_IN_A_BOUT * RSD_MOST_BOUTS * RSD_CANDIDATES };
    unsigned tried = 0;

    (void)state;
    for (int run = 0; run < FIRST_RUNS; run++)
        assert_int_equal(checked(copy), 1U << RSD_CHEAPEST);
    for (int run = 0; run < MOST_RUNS; run++)
        tried |= checked(copy);
    assert_true(__builtin_popcount(tried) > 1);

    const unsigned winner = checked(copy);
    for (int run = 0; run < 2 * RUNS_IN_A_BOUT; run++)
        assert_int_equal(checked(copy), winner);
}

static void a_plan_races_only_when_it_is_measured(void **state)
{
    (void)state;
    assert_ok(restride_plan_copy(&plan, &dst, &src, &options));
    for (int run = 0; run < 50; run++)
        assert_int_equal(checked(run_plan), 1U << RSD_CHEAPEST);
    for (int again = 0; again < 2; again++) {
        assert_true(__builtin_popcount(checked(measure_plan)) > 1);

        const unsigned winner = checked(run_plan);
        for (int run = 0; run < 2 * RUNS_IN_A_BOUT; run++)
            assert_int_equal(checked(run_plan), winner);
    }
    assert_int_equal(restride_plan_measure(plan, NULL, from), RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_plan_measure(NULL, to, from), RESTRIDE_ERR_ARGUMENT);
    checked(run_plan);
    restride_plan_destroy(plan);
}

static restride_status measure_plan_in_place(void)
{
    memcpy(to, from, sizeof to);
    return restride_plan_measure(plan, to, to);
}

static void measuring_in_place_runs_once(void **state)
{
    (void)state;
    assert_ok(restride_plan_copy(&plan, &dst, &src, &options));
    checked(measure_plan_in_place);
    restride_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_wins_unless_its_lead_is_noise),
        cmocka_unit_test(one_slow_run_decides_nothing),
        cmocka_unit_test(a_slower_plan_has_few_runs),
        cmocka_unit_test(a_layout_that_keeps_coming_tries_other_plans_and_settles),
        cmocka_unit_test(a_plan_races_only_when_it_is_measured),
        cmocka_unit_test(measuring_in_place_runs_once),
    };
    static struct rsd_tuning tuning;

    tuning = tiny_tuning;
    tuning.stream_from = tuning.scatter_from = INT32_MAX;
    options = rsd_default_options;
    options.tuning = &tuning;
    options.max_threads = 1;
    setenv("RESTRIDE_VERBOSE", "1", 1);
    unsetenv("RESTRIDE_RACE");
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The judging of a race on made-up times, and a layout's way through a real one. */
#include "src/run/race.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/options.h"
#include "tests/support/layouts.h"
#include "tests/support/tunings.h"

/* Each entrant's runs take its time, but for run `spoiled`, which takes ten times that. */
static int winner_of(int *runs, const int64_t *times, int count, int spoiled)
{
    struct rsd_race race = {.count = count};
    const struct rsd_plan *winner = NULL;

    for (int i = 0; i < count; i++)
        race.entrants[i].plan.candidate = (enum rsd_candidate)i;
    for (*runs = 0; !winner; ++*runs) {
        assert_true(*runs < 2 * RSD_RACE_ROUNDS * count);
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

static void one_slow_run_does_not_unseat_the_first(void **state)
{
    int runs;

    (void)state;
    for (int spoiled = 0; spoiled < 4 * RSD_RACE_ROUNDS; spoiled++)
        assert_int_equal(winner_of(&runs, DIMS(1000, 1050), 2, spoiled), 0);
}

static void a_far_slower_plan_has_one_turn(void **state)
{
    int runs;

    (void)state;
    assert_int_equal(winner_of(&runs, DIMS(1000, 2000, 3000), 3, -1), 0);
    assert_int_equal(runs, 6);
    assert_int_equal(winner_of(&runs, DIMS(5000000, 20000000), 2, -1), 0);
    assert_int_equal(runs, 2);
}

/* Returns the candidate that the call's report names. */
static int checked_transpose(uint64_t *seed, const restride_options *options, FILE *reports)
{
    enum { ROWS = 80, COLUMNS = 96 };
    static int32_t from[ROWS][COLUMNS], to[COLUMNS][ROWS];
    const restride_tensor src = {from, NULL, 0, 4, 2, {COLUMNS, ROWS}, {1, COLUMNS}};
    const restride_tensor dst = {to, NULL, 0, 4, 2, {COLUMNS, ROWS}, {ROWS, 1}};
    const int saved = dup(STDERR_FILENO);
    char line[400] = "";

    random_fill(seed, from, sizeof from);
    lseek(fileno(reports), 0, SEEK_SET);
    dup2(fileno(reports), STDERR_FILENO);
    const restride_status status = restride_copy(&dst, &src, options);
    dup2(saved, STDERR_FILENO);
    close(saved);
    assert_ok(status);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        assert_int_equal(to[i % COLUMNS][i / COLUMNS], from[i / COLUMNS][i % COLUMNS]);

    assert_true(pread(fileno(reports), line, sizeof line - 1, 0) > 0);
    line[strcspn(line, "\n")] = '\0';
    for (int c = 0; c < RSD_CANDIDATES; c++)
        if (strcmp(strrchr(line, '=') + 1, rsd_candidate_name((enum rsd_candidate)c)) == 0)
            return c;
    fail_msg("no candidate in %s", line);
    return -1;
}

static void a_layout_that_keeps_coming_tries_other_plans_and_settles(void **state)
{
    enum { FIRST_RUNS = 4, MOST_RUNS = 20 + 2 * RSD_RACE_ROUNDS * RSD_CANDIDATES };
    static struct rsd_tuning tuning;
    restride_options options = rsd_default_options;
    FILE *const reports = tmpfile();
    uint64_t seed = test_seed(1);
    bool tried_another = false;

    (void)state;
    assert_non_null(reports);
    tuning = tiny_tuning;
    tuning.stream_from = tuning.scatter_from = INT32_MAX;
    options.tuning = &tuning;
    options.max_threads = 1;
    for (int run = 0; run < MOST_RUNS; run++) {
        tried_another |= checked_transpose(&seed, &options, reports) != RSD_CHEAPEST;
        assert_false(tried_another && run < FIRST_RUNS);
    }
    assert_true(tried_another);

    const int winner = checked_transpose(&seed, &options, reports);
    for (int run = 0; run < 2 * RSD_CANDIDATES; run++)
        assert_int_equal(checked_transpose(&seed, &options, reports), winner);
    fclose(reports);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_wins_unless_its_lead_is_noise),
        cmocka_unit_test(one_slow_run_does_not_unseat_the_first),
        cmocka_unit_test(a_far_slower_plan_has_one_turn),
        cmocka_unit_test(a_layout_that_keeps_coming_tries_other_plans_and_settles),
    };

    setenv("RESTRIDE_VERBOSE", "1", 1);
    unsetenv("RESTRIDE_RACE");
    return cmocka_run_group_tests(tests, NULL, NULL);
}

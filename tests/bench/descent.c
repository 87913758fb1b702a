/* The search of restride-bench --tune, on made-up speeds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/tune/descent.h"
#include "tests/support/support.h"

struct world {
    struct rsd_tuning ideal;
    int trials_left;
    bool has_luck; /* which favours the last entrant, except in a rematch */
};

static struct rsd_tuning usual(void)
{
    return rsd_tuning_for(
        &(struct rsd_caches){.l1 = 32 << 10, .l2 = 1 << 20, .last_level = 32 << 20}, NULL);
}

/* Each doubling away from an ideal value costs a twentieth. */
static double speed(const struct rsd_tuning *tuning, const struct rsd_tuning *ideal)
{
    double distance = 0;

#define ADD_DISTANCE(name, least, most)                                                            \
    assert_in_range(tuning->name, least, most);                                                    \
    distance += fabs(log2((double)(tuning->name + 1) / (double)(ideal->name + 1)));
    RSD_TUNING_VALUES(ADD_DISTANCE)
    return pow(0.95, distance);
}

static bool judge(struct trial *trial, void *context)
{
    struct world *const world = context;

    for (int i = 0; i < trial->count; i++)
        trial->gains[i] =
            speed(&trial->entrants[i], &world->ideal) / speed(&trial->entrants[0], &world->ideal);
    if (world->has_luck && trial->count > 2)
        trial->gains[trial->count - 1] = 2;
    return world->trials_left-- > 0;
}

static void assert_descends(struct rsd_tuning from, struct world world, const char *fixed,
                            const char *expected)
{
    struct descent descent = {from, usual(), fixed, judge, &world};
    struct rsd_tuning read_back = from;
    char *text;
    size_t size;
    FILE *const file = open_memstream(&text, &size);

    descend(&descent);
    print_changes(file, &descent.best, &from);
    fclose(file);
    assert_string_equal(text, expected);
    assert_null(rsd_override_tuning(&read_back, text));
    assert_memory_equal(&read_back, &descent.best, sizeof read_back);
    free(text);
}

static struct rsd_tuning usual_but(const char *changes)
{
    struct rsd_tuning tuning = usual();

    assert_null(rsd_override_tuning(&tuning, changes));
    return tuning;
}

static void finds_far_values_and_switches(void **state)
{
    const char *const changes = "memcpy_from=1024G,stream_from=3M,read_ahead=0";
    struct rsd_tuning start = usual_but("stream_from=96M");

    (void)state;
    assert_descends(start, (struct world){usual_but(changes), 1000, false}, NULL, changes);
}

static void switches_a_threshold_back_on(void **state)
{
    struct rsd_tuning ideal = usual_but("memcpy_from=1K");

    (void)state;
    assert_descends(usual_but("memcpy_from=1024G"), (struct world){ideal, 1000, false}, NULL,
                    "memcpy_from=1K");
}

static void luck_changes_nothing(void **state)
{
    (void)state;
    assert_descends(usual(), (struct world){usual(), 1000, true}, NULL, "");
}

static void heeds_a_fixed_value_and_the_time(void **state)
{
    const struct rsd_tuning ideal = usual_but("thread_share=1M");

    (void)state;
    assert_descends(usual(), (struct world){ideal, 1000, false}, NULL, "thread_share=1M");
    assert_descends(usual(), (struct world){ideal, 1000, false}, "thread_share", "");
    assert_descends(usual(), (struct world){ideal, 2, false}, NULL, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_far_values_and_switches),
        cmocka_unit_test(switches_a_threshold_back_on),
        cmocka_unit_test(luck_changes_nothing),
        cmocka_unit_test(heeds_a_fixed_value_and_the_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

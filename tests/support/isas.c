#include "tests/support/isas.h"

#include <stdio.h>
#include <stdlib.h>

enum rsd_isa tested_isa;

const char *isa_label(enum rsd_isa isa)
{
    return isa == RSD_ISA_VBMI ? "vbmi" : rsd_isa_name(isa);
}

static void library_picks_the_expected_isa(void **state)
{
    (void)state;
    assert_string_equal(isa_label(tested_isa), getenv("EXPECT_ISA"));
    assert_string_equal(restride_isa(), rsd_isa_name(tested_isa));
}

static int run_on(enum rsd_isa isa, const struct CMUnitTest *tests, size_t count)
{
    tested_isa = isa;
    printf("instruction set: %s\n", isa_label(isa));
    return _cmocka_run_group_tests(isa_label(isa), tests, count, NULL, NULL);
}

static void skip_this(void **state)
{
    (void)state;
    skip();
}

static int report_missing(enum rsd_isa isa)
{
    char name[80];

    snprintf(name, sizeof name, "%s: the CPU, the build or RESTRIDE_ISA rules it out",
             isa_label(isa));
    return run_on(isa, &(struct CMUnitTest){.name = name, .test_func = skip_this}, 1);
}

int run_for_each_isa(const struct CMUnitTest *tests, size_t count)
{
    const enum rsd_isa *const best = rsd_machine()->best_isa;
    int failures = 0;

    if (getenv("EXPECT_ISA")) {
        const struct CMUnitTest expectation = cmocka_unit_test(library_picks_the_expected_isa);
        failures = run_on(best[RSD_ISA_COUNT - 1], &expectation, 1);
        return failures + run_on(best[RSD_ISA_COUNT - 1], tests, count);
    }
    for (enum rsd_isa isa = RSD_ISA_PORTABLE; isa < RSD_ISA_COUNT; isa++)
        failures += best[isa] == isa ? run_on(isa, tests, count) : report_missing(isa);
    return failures;
}

int scaled_cases(int cases)
{
    const char *const percent = getenv("TEST_PERCENT");
    return percent ? (int)(cases * strtol(percent, NULL, 10) / 100) + 1 : cases;
}

/* Runs a group of tests once for each instruction set that this CPU has. */
#ifndef RESTRIDE_TESTS_SUPPORT_ISAS_H
#define RESTRIDE_TESTS_SUPPORT_ISAS_H

#include "src/base/machine.h"
#include "tests/support/support.h"

/* The one that the running tests are for. */
extern enum rsd_isa tested_isa;

/* Unlike rsd_isa_name(), it tells "vbmi" from "avx512". */
const char *isa_label(enum rsd_isa isa);

/*
 * Returns how many tests failed. Each instruction set that is missing counts as a skipped test. If
 * EXPECT_ISA is set to a label, only that one is tested, and it is a failure for the library to
 * pick any other.
 */
int run_for_each_isa(const struct CMUnitTest *tests, size_t count);

/* TEST_PERCENT scales the number of random cases: down for an emulator, or up for a long run. */
int scaled_cases(int cases);

#endif

#include <stdio.h>
#include <string.h>

#include "src/schedule/schedule.h"

void rsd_add_kernel_name(struct rsd_kernel_names *names, const char *name)
{
    const size_t length = strlen(names->text);

    snprintf(names->text + length, sizeof names->text - length, "%s%s", length ? "+" : "", name);
}

static void add_pass(struct rsd_kernel_names *names, const struct rsd_pass *pass)
{
    if (pass)
        rsd_add_kernel_name(names, pass->kernel.name);
}

static void add_sweep(struct rsd_kernel_names *names, const struct rsd_sweep *sweep)
{
    const struct rsd_route *const route = &sweep->route;

    add_pass(names, route->load);
    add_pass(names, route->convert);
    add_pass(names, route->store);
}

struct rsd_kernel_names rsd_name_kernels(const struct rsd_schedule *schedule)
{
    const struct rsd_region *const bulk = schedule->regions;
    struct rsd_kernel_names names = {""};

    if (schedule->only_pass) {
        add_pass(&names, schedule->only_pass);
    } else if (bulk->fill) {
        add_sweep(&names, bulk->fill);
        add_sweep(&names, bulk->drain);
    } else {
        add_sweep(&names, bulk->sweep);
    }
    return names;
}

const char *rsd_candidate_name(enum rsd_candidate candidate)
{
    static const char *const names[RSD_CANDIDATES] = {
        [RSD_CHEAPEST] = "cheapest",
        [RSD_LONG_WRITES] = "long-writes",
        [RSD_LONG_READS] = "long-reads",
        [RSD_WHOLE_LINES] = "whole-lines",
        [RSD_DIAGONALS] = "diagonals",
        [RSD_PANELS] = "panels",
        [RSD_STAGED] = "staged",
        [RSD_DEPOT] = "depot",
        [RSD_SHORT_RUNS] = "short-runs",
        [RSD_MEDIUM_RUNS] = "medium-runs",
        [RSD_LONG_RUNS] = "long-runs",
        [RSD_ONE_STREAM] = "one-stream",
        [RSD_FOUR_STREAMS] = "four-streams",
        [RSD_SMALL_PANELS] = "small-panels",
        [RSD_LARGE_PANELS] = "large-panels",
        [RSD_AVX2_KERNELS] = "avx2-kernels",
    };
    return names[candidate];
}

#include "tests/compose/routes.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "src/run/phases.h"
#include "src/solve/bands.h"
#include "tests/support/isas.h"

/* Leaf, loop, sequence, pipeline and gather; crossing and tiles of 4 bits; shift, tiles and cycles
 * in place. With vectors there are streams and channels too. */
enum { PORTABLE_NODE_TYPES = 10, NODE_TYPES = 12 };

static const char *const routes[] = {"join pieces directly",
                                     "join pieces in a stage",
                                     "join pieces in planes",
                                     "join pieces directly, streamed",
                                     "join pieces in a stage, streamed",
                                     "join pieces in planes, streamed",
                                     "join operands directly",
                                     "join operands in a stage",
                                     "join operands in planes",
                                     "join operands directly, streamed",
                                     "join operands in a stage, streamed",
                                     "join indices directly",
                                     "join indices in a stage",
                                     "join indices directly, streamed",
                                     "join indices in a stage, streamed",
                                     "join indices directly, streamed as they are",
                                     "join operands directly, streamed as they are",
                                     "split pieces directly",
                                     "split pieces in a stage",
                                     "split pieces in planes",
                                     "split pieces in planes, streamed",
                                     "split operands directly",
                                     "split operands in a stage",
                                     "split operands in planes",
                                     "split indices directly",
                                     "split indices in a stage",
                                     "copy by memmove",
                                     "copy by shift",
                                     "copy by tiles",
                                     "copy by cycles",
                                     "copy by temporary",
                                     "convert by shift",
                                     "convert by temporary",
                                     "pad by shift",
                                     "pad by tiles",
                                     "pad by temporary",
                                     "take by cycles",
                                     "take by temporary",
                                     "concat by temporary",
                                     "split by temporary",
                                     "put by temporary",
                                     "pack by temporary",
                                     "unpack by temporary",
                                     "take by gather_cells",
                                     "put by gather_cells"};

/* Parts plan on any thread. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool was_taken[COUNT_OF(routes)];
static const struct rsd_node_type *node_types[2 * NODE_TYPES];

static void note_route(const char *route)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        was_taken[i] |= strcmp(routes[i], route) == 0;
    pthread_mutex_unlock(&lock);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(rsd_build_node) __real_rsd_build_node, __wrap_rsd_build_node;
__typeof__(rsd_solve_bands) __real_rsd_solve_bands, __wrap_rsd_solve_bands;
__typeof__(rsd_run_phases) __real_rsd_run_phases, __wrap_rsd_run_phases;

void *__wrap_rsd_build_node(struct rsd_builder *builder, const struct rsd_node_type *type,
                            size_t size, int64_t bytes, bool divides)
{
    size_t i = 0;

    pthread_mutex_lock(&lock);
    while (node_types[i] && node_types[i] != type)
        i++;
    node_types[i] = type;
    pthread_mutex_unlock(&lock);
    return __real_rsd_build_node(builder, type, size, bytes, divides);
}

struct rsd_node *__wrap_rsd_solve_bands(struct rsd_solver *solver, const struct rsd_bands *bands)
{
    const enum rsd_turns turns = bands->pieces->turns;
    char route[80];

    snprintf(route, sizeof route, "%s %s %s%s", solver->whole_side == RSD_DST ? "join" : "split",
             turns == RSD_NO_TURNS   ? "pieces"
             : turns == RSD_BY_INDEX ? "indices"
                                     : "operands",
             !bands->has_stage        ? "directly"
             : bands->planar_dims > 0 ? "in planes"
                                      : "in a stage",
             bands->skips_buffer ? ", streamed as they are"
             : bands->streams    ? ", streamed"
                                 : "");
    note_route(route);
    return __real_rsd_solve_bands(solver, bands);
}

restride_status __wrap_rsd_run_phases(const struct rsd_problem *problem,
                                      const struct rsd_plan *plan, struct rsd_part part)
{
    char route[sizeof(struct rsd_kernel_names) + 20];

    snprintf(route, sizeof route, "%s by %s", rsd_operation_name(problem),
             rsd_name_plan(plan).text);
    note_route(route);
    return __real_rsd_run_phases(problem, plan, part);
}
// NOLINTEND(bugprone-reserved-identifier)

void assert_every_route_was_taken(void)
{
    const bool has_vectors = tested_isa != RSD_ISA_PORTABLE;
    int missing = 0, types = 0;

    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!was_taken[i] && (has_vectors || !strstr(routes[i], "streamed"))) {
            print_error("no case took this route: %s\n", routes[i]);
            missing++;
        }
    }
    while (node_types[types])
        types++;
    memset(was_taken, 0, sizeof was_taken);
    memset(node_types, 0, sizeof node_types);
    assert_int_equal(missing, 0);
    assert_in_range(types, has_vectors ? NODE_TYPES : PORTABLE_NODE_TYPES, NODE_TYPES);
}

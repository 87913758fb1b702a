/* Makes a plan's memory, schedules and phases.
 *
 * Once memory runs out, every function that needs some returns NULL and sets `has_failed`. So a
 * solver treats NULL as a node with nothing to do, and only the outermost caller looks at the flag.
 */
#ifndef RSD_PLAN_BUILDER_H
#define RSD_PLAN_BUILDER_H

#include "src/plan/plan.h"

/* Blocks from malloc(), for what the builder's first arena has no room for. */
struct rsd_chunk;
void rsd_free_chunks(struct rsd_chunk *chunks);

struct rsd_builder {
    struct rsd_plan *plan;
    struct rsd_target target;
    enum rsd_effort effort;
    bool is_frugal; /* it plans each schedule twice, to take no more memory than that needs */
    bool has_failed;
    struct rsd_arena arena;
    struct rsd_chunk *chunks;
    size_t chunk_bytes;
    struct rsd_phase *last_phase;
    const struct rsd_planned *planned; /* the latest schedules, which later pieces often share */
};

/* Takes an empty plan from `arena`, which may have no room at all. */
void rsd_start_plan(struct rsd_builder *builder, struct rsd_arena arena,
                    const restride_options *options, enum rsd_effort effort);

/* Memory that lasts as long as the plan. */
void *rsd_build(struct rsd_builder *builder, size_t size);
void *rsd_build_copy(struct rsd_builder *builder, const void *data, size_t size);

/* `size` is that of the type's struct, whose other members are left to the caller. */
void *rsd_build_node(struct rsd_builder *builder, const struct rsd_node_type *type, size_t size,
                     int64_t bytes, bool divides);

/* Where a transfer's data is, if the planner cannot tell that from its size. */
enum rsd_residence {
    RSD_BY_SIZE,
    RSD_IN_CACHE, /* it is one band of many */
    RSD_IN_MEMORY /* it is one piece of a job that is larger than the caches */
};

const struct rsd_schedule *rsd_build_schedule(struct rsd_builder *builder,
                                              const struct rsd_transfer *transfer,
                                              enum rsd_residence residence, bool is_repeated);

/* Does nothing without a node. */
void rsd_add_phase(struct rsd_builder *builder, const struct rsd_node *node, int64_t scratch_bytes,
                   int64_t scratch_bytes_per_part);

#endif

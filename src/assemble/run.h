/* Runs a program on real addresses. */
#ifndef RSD_ASSEMBLE_RUN_H
#define RSD_ASSEMBLE_RUN_H

#include "src/assemble/program.h"
#include "src/loops/job.h"
#include "src/loops/walk.h"

struct rsd_assembly {
    const struct rsd_program *program;
    const struct rsd_request *request; /* whose sources are apart from its destinations */
    bool may_map;                      /* a workspace, if none is idle */
};

/* Does one of `parts` even shares of a `struct rsd_assembly`. */
void rsd_run_program(const void *assembly, int part, int parts);

/* ---- What its files share ---- */

/* What one thread has. */
struct rsd_hand {
    const struct rsd_assembly *assembly;
    const char *value;
    char *buffer;
    struct rsd_stream stream;
};

/* Where a port is, in the band that has these indices. */
static inline char *rsd_locate(const struct rsd_hand *hand, const struct rsd_port *port,
                               enum rsd_side side, const struct rsd_slab *slab, const int64_t *band)
{
    const struct rsd_request *const request = hand->assembly->request;
    int64_t offset = port->offset;

    for (int i = 0; i < slab->loop_count; i++)
        offset += band[i] * port->strides[i];
    if (port->operand < 0)
        return (port->operand == RSD_BUFFER ? hand->buffer : (char *)hand->value) + offset;

    const restride_tensor *const tensor =
        (side == RSD_SRC ? request->srcs : request->dsts) + port->operand;
    return (char *)tensor->data + (tensor->offset * (int64_t)tensor->elem_size + offset);
}

static inline void rsd_seek_band(int64_t *band, const struct rsd_slab *slab, int64_t number)
{
    for (int i = 0; i < slab->loop_count; i++) {
        band[i] = number == 0 ? 0 : number % slab->extents[i];
        number = number == 0 ? 0 : number / slab->extents[i];
    }
}

/* After the last comes the first again. */
static inline void rsd_next_band(int64_t *band, const struct rsd_slab *slab)
{
    for (int i = 0; i < slab->loop_count && ++band[i] == slab->extents[i]; i++)
        band[i] = 0;
}

void rsd_run_indexed(struct rsd_hand *hand, const struct rsd_slab *slab, struct rsd_part part);

#endif

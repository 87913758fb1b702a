/* A request that a plan keeps, with its own copies of all that it points to. */
#include "src/assemble/kept.h"

#include <stdlib.h>
#include <string.h>

#include "src/assemble/assemble.h"
#include "src/assemble/check.h"
#include "src/assemble/shortcut.h"
#include "src/base/error.h"
#include "src/run/copy.h"

struct kept {
    struct rsd_planned_job job;
    struct rsd_request request;
    struct rsd_program *program; /* NULL if there is nothing to do */
    restride_tensor dst, src;
    restride_options options;
    int64_t before[RESTRIDE_MAX_RANK];
    int tiled[RESTRIDE_MAX_RANK];
    int64_t indices[]; /* and then the value */
};

static restride_status run(const struct rsd_planned_job *job, void *dst_data, const void *src_data,
                           int part, int parts)
{
    const struct kept *const kept = (const struct kept *)job;
    struct rsd_request request = kept->request;
    restride_tensor dst, src;

    rsd_borrow(&dst, &kept->dst);
    rsd_borrow(&src, &kept->src);
    dst.data = dst_data;
    src.data = (void *)src_data;
    request.dsts = &dst;
    request.srcs = &src;
    if (!kept->program)
        return rsd_check_addresses(&request);
    return parts > 0 ? rsd_assemble_part(&request, kept->program, part, parts)
                     : rsd_assemble(&request, kept->program);
}

static void destroy(struct rsd_planned_job *job)
{
    rsd_destroy_program(((struct kept *)job)->program);
    free(job);
}

static const void *keep(void *place, const void *given, size_t size)
{
    return given ? memcpy(place, given, size) : NULL;
}

static struct kept *keep_request(const struct rsd_request *request)
{
    const size_t count = request->indices ? (size_t)request->dsts->sizes[request->dim] : 0;
    const size_t value_size = request->value ? request->dsts->elem_size : 0;
    struct kept *const kept = malloc(sizeof *kept + count * sizeof *kept->indices + value_size);

    if (!kept)
        return NULL;
    kept->job =
        (struct rsd_planned_job){.run = run, .destroy = destroy, .parts = 1, .kernels = {"none"}};
    kept->program = NULL;
    rsd_borrow(&kept->dst, request->dsts);
    rsd_borrow(&kept->src, request->srcs);
    kept->options = *request->options;
    kept->request = *request;
    kept->request.options = &kept->options;
    kept->request.before =
        keep(kept->before, request->before, (size_t)kept->dst.rank * sizeof *kept->before);
    kept->request.tiled =
        keep(kept->tiled, request->tiled, (size_t)request->tiled_count * sizeof *kept->tiled);
    kept->request.indices = keep(kept->indices, request->indices, count * sizeof *kept->indices);
    kept->request.value = keep(kept->indices + count, request->value, value_size);
    return kept;
}

static restride_status plan_shortcut(restride_plan **out, const struct rsd_shortcut *shortcut,
                                     const restride_options *options)
{
    struct rsd_channel_map *const map = shortcut->is_map ? malloc(sizeof *map) : NULL;

    if (shortcut->is_map && !map)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    if (map)
        *map = shortcut->map;

    const restride_status status = rsd_create_plan(out, &shortcut->dst, &shortcut->src,
                                                   map ? &map->conversion : NULL, options);
    if (status != RESTRIDE_OK)
        free(map);
    return status;
}

restride_status rsd_plan_request(restride_plan **out, const struct rsd_request *request)
{
    const bool has_work = rsd_tensor_bytes(rsd_whole(request)) > 0;
    struct rsd_shortcut shortcut;

    if (has_work && rsd_find_shortcut(&shortcut, request))
        return plan_shortcut(out, &shortcut, request->options);

    struct kept *const kept = keep_request(request);
    if (!kept)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");

    restride_status status =
        has_work ? rsd_create_program(&kept->program, request, RSD_REUSED) : RESTRIDE_OK;
    if (kept->program) {
        kept->job.parts = kept->program->parts;
        kept->job.wants_workspace = kept->program->wants_workspace;
        kept->job.kernels = rsd_name_program(kept->program);
    }
    if (status == RESTRIDE_OK)
        status = rsd_create_job_plan(out, &kept->job, RESTRIDE_GENERAL, request->options);
    if (status != RESTRIDE_OK)
        destroy(&kept->job);
    return status;
}

#include "src/assemble/assemble.h"

#include "src/assemble/check.h"
#include "src/assemble/recent.h"
#include "src/assemble/run.h"
#include "src/assemble/sharing.h"
#include "src/base/error.h"
#include "src/run/report.h"
#include "src/run/threads.h"

static void report(const struct rsd_assembly *assembly, int threads, double start)
{
    rsd_print_report(&(struct rsd_report){RESTRIDE_GENERAL,
                                          rsd_name_program(assembly->program).text, threads,
                                          rsd_tensor_bytes(rsd_whole(assembly->request)), start},
                     assembly->request->options);
}

static restride_status run_apart(const struct rsd_request *request,
                                 const struct rsd_program *program)
{
    const bool verbose = rsd_machine()->verbose;
    const double start = verbose ? rsd_microseconds() : 0;
    struct rsd_program *found = NULL;
    bool is_kept = true;

    if (!program)
        RSD_TRY(rsd_find_program(&found, &is_kept, request));

    const struct rsd_assembly assembly = {program ? program : found, request, true};
    const int threads = rsd_run_on_threads(assembly.program->parts, request->options->max_threads,
                                           rsd_run_program, &assembly);
    if (verbose)
        report(&assembly, threads, start);
    if (!is_kept)
        rsd_destroy_program(found);
    return RESTRIDE_OK;
}

static restride_status allocate_like(restride_tensor *out, const restride_tensor *tensor,
                                     const restride_options *options)
{
    return restride_allocate(out, tensor->elem_size, tensor->rank, tensor->sizes, options);
}

/* The result is put together in a temporary. A copy between valid sides that are apart cannot fail.
 */
__attribute__((noinline)) static restride_status write_last(struct rsd_request request)
{
    const restride_tensor *const dst = request.dsts;
    restride_tensor temporary;

    RSD_TRY(allocate_like(&temporary, dst, request.options));
    request.dsts = &temporary;

    restride_status status = run_apart(&request, NULL);
    if (status == RESTRIDE_OK)
        status = restride_copy(dst, &temporary, request.options);
    restride_release(&temporary);
    return status;
}

static restride_status duplicate(restride_tensor *out, const restride_tensor *tensor,
                                 const restride_options *options)
{
    RSD_TRY(allocate_like(out, tensor, options));
    return restride_copy(out, tensor, options);
}

/* For a split or a put, which leave some of what lies between their destinations' elements alone.
 */
__attribute__((noinline)) static restride_status read_first(struct rsd_request request)
{
    restride_tensor src = {0}, given, indices = {0};
    restride_status status = duplicate(&src, request.srcs, request.options);

    if (status == RESTRIDE_OK && request.indices) {
        rsd_spell_indices(&given, &request);
        status = duplicate(&indices, &given, request.options);
    }
    request.srcs = &src;
    request.indices = indices.data;
    if (status == RESTRIDE_OK)
        status = run_apart(&request, NULL);
    restride_release(&src);
    restride_release(&indices);
    return status;
}

restride_status rsd_assemble(const struct rsd_request *request, const struct rsd_program *program)
{
    struct rsd_request placed = *request;
    bool at_home[RSD_MOST_AT_HOME];

    RSD_TRY(rsd_check_addresses(request));
    if (rsd_tensor_bytes(rsd_whole(request)) == 0)
        return RESTRIDE_OK;

    const bool scatters = request->operation == RSD_SPLIT || request->operation == RSD_PUT;
    const bool stores_collide = rsd_stores_may_collide(request);
    placed.is_serial = scatters && stores_collide;
    if (!rsd_reads_what_it_writes(request, NULL) && (scatters || !stores_collide))
        return run_apart(&placed, program);
    if (scatters)
        return read_first(placed);
    if (stores_collide || !rsd_find_homes(at_home, request) ||
        rsd_reads_what_it_writes(request, at_home))
        return write_last(placed);
    placed.at_home = at_home;
    return run_apart(&placed, NULL);
}

restride_status rsd_assemble_part(const struct rsd_request *request,
                                  const struct rsd_program *program, int part, int parts)
{
    const bool verbose = rsd_machine()->verbose && part == 0;
    const double start = verbose ? rsd_microseconds() : 0;
    const struct rsd_assembly assembly = {program, request, false};

    RSD_TRY(rsd_check_addresses(request));
    if (rsd_stores_may_collide(request) || rsd_reads_what_it_writes(request, NULL))
        return RSD_FAIL(RESTRIDE_ERR_OVERLAP,
                        "the destination may share memory with the source or with itself, and a "
                        "part of a plan cannot take a temporary: use restride_plan_run()");
    rsd_run_program(&assembly, part, parts);
    if (verbose)
        report(&assembly, parts, start);
    return RESTRIDE_OK;
}

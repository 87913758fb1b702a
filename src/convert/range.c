#include "src/convert/range.h"

#include "kernels/convert/float_modes.h"
#include "src/base/options.h"
#include "src/convert/steps.h"
#include "src/loops/walk.h"
#include "src/plan/copy_nest.h"
#include "src/problem/order.h"
#include "src/run/threads.h"

enum {
    ROOM = 1024,            /* the blocks of one task, and the elements of one conversion */
    TASK_ELEMENTS = 1 << 16 /* of each row, unless one block has more */
};

/* Strides are in bytes. Those of the bounds go from block to block. */
struct axis {
    int64_t extent, length, src, bounds[RSD_BOUNDS];
};

/* A *task* is some neighbouring blocks along axis 0, which is the source's fastest. */
struct job {
    struct rsd_chain chain; /* to f32 */
    const restride_options *options;
    const char *src;
    char *bounds[RSD_BOUNDS];
    int64_t task_length, tasks; /* its elements along axis 0; how many there are in all */
    int count;
    struct axis axes[RESTRIDE_MAX_RANK + 1];
};

/* ---- Running ---- */

struct ranges {
    _Alignas(RSD_LINE) int32_t ranks[RSD_BOUNDS][ROOM];
};

/* Elements that are no dense f32 come through these. */
struct buffers {
    _Alignas(RSD_LINE) char gathered[ROOM * sizeof(double)], floats[ROOM * sizeof(float)];
};

static const char *load_floats(struct buffers *buffers, const struct job *job, const char *from,
                               int64_t count)
{
    const struct rsd_conversion *const conversion = &job->chain.conversion;
    const int64_t size = (int64_t)conversion->src_size;

    if (job->axes->src != size) {
        struct rsd_nest nest;

        nest.count = 2;
        nest.origin = (struct rsd_offset){0, 0};
        nest.axes[0] = (struct rsd_axis){size, 1, 1};
        nest.axes[1] = (struct rsd_axis){count, job->axes->src, size};
        rsd_copy_nest(buffers->gathered, from, &nest, job->options);
        from = buffers->gathered;
    }
    if (conversion->keeps_bits)
        return from;
    conversion->apply(conversion, buffers->floats, from, count,
                      &(struct rsd_position){.repeat = 1, .step = 1});
    return buffers->floats;
}

/* `row` starts a block. */
static void widen_by_row(struct ranges *ranges, const struct job *job, const char *row,
                         int64_t count)
{
    const struct rsd_converters *const kernels = rsd_converters_of[rsd_options_isa(job->options)];
    const bool is_ready = job->chain.conversion.keeps_bits && job->axes->src == sizeof(float);
    const int64_t length = job->axes->length;
    struct buffers buffers;

    for (int64_t done = 0; done < count;) {
        const int64_t block = done / length, most = rsd_min(count - done, is_ready ? count : ROOM);
        const int64_t run = rsd_min((block + 1) * length - done, most);
        const int64_t runs = run == length ? most / length : 1;

        kernels->widen_ranges(ranges->ranks[RSD_LEAST] + block, ranges->ranks[RSD_GREATEST] + block,
                              load_floats(&buffers, job, row + done * job->axes->src, runs * run),
                              runs, run);
        done += runs * run;
    }
}

static void store_ranges(char *const to[RSD_BOUNDS], const struct axis *axis,
                         const struct ranges *ranges, int64_t count)
{
    enum { INFINITY_BITS = 0x7f800000, NAN_BITS = 0x7fc00000 };
    const int64_t least_stride = axis->bounds[RSD_LEAST];
    const int64_t greatest_stride = axis->bounds[RSD_GREATEST];
    char *const least_to = to[RSD_LEAST], *const greatest_to = to[RSD_GREATEST];

    for (int64_t k = 0; k < count; k++) {
        int32_t least = ranges->ranks[RSD_LEAST][k], greatest = ranges->ranks[RSD_GREATEST][k];

        if (least < ~INFINITY_BITS || greatest > INFINITY_BITS)
            least = greatest = NAN_BITS;
        memcpy(least_to + k * least_stride, &(int32_t){rsd_rank_of(least)}, sizeof least);
        memcpy(greatest_to + k * greatest_stride, &(int32_t){rsd_rank_of(greatest)},
               sizeof greatest);
    }
}

/* Where a task starts. `number` is what is left of its own, for the axes to come. */
struct place {
    int64_t number;
    const char *from;
    char *to[RSD_BOUNDS];
};

/* Goes to the task's step along an axis, and returns that step's extent. */
static int64_t seek(struct place *place, const struct axis *axis, int64_t step)
{
    const int64_t steps = rsd_divide_up(axis->extent, step), first = place->number % steps * step;

    place->number /= steps;
    place->from += first * axis->src;
    for (int bound = 0; bound < RSD_BOUNDS; bound++)
        place->to[bound] += first / axis->length * axis->bounds[bound];
    return rsd_min(step, axis->extent - first);
}

static void run_task(const struct job *job, int64_t number)
{
    struct place place = {number, job->src, {job->bounds[RSD_LEAST], job->bounds[RSD_GREATEST]}};
    const int64_t columns = seek(&place, job->axes, job->task_length);
    const int64_t blocks = rsd_divide_up(columns, job->axes->length);
    struct rsd_nest rows;
    struct ranges ranges;

    rows.count = 0;
    for (const struct axis *axis = job->axes + 1; axis < job->axes + job->count; axis++)
        rows.axes[rows.count++] = (struct rsd_axis){seek(&place, axis, axis->length), axis->src, 0};
    for (int64_t k = 0; k < blocks; k++) {
        ranges.ranks[RSD_LEAST][k] = INT32_MAX;
        ranges.ranks[RSD_GREATEST][k] = INT32_MIN;
    }
    for (int64_t row = 0, count = rsd_nest_units(&rows); row < count; row++)
        widen_by_row(&ranges, job, place.from + rsd_offset_of(rows.axes, rows.count, row).src,
                     columns);
    store_ranges(place.to, job->axes, &ranges, blocks);
}

static void run_part(const void *context, int part, int parts)
{
    const struct job *const job = context;
    const int64_t end = rsd_share(job->tasks, part + 1, parts);
    const uint64_t theirs = rsd_use_default_float_modes();

    for (int64_t task = rsd_share(job->tasks, part, parts); task < end; task++)
        run_task(job, task);
    rsd_restore_float_modes(theirs);
}

/* ---- Planning ---- */

/* Makes `inner` stand for both, if the blocks are then still runs of one length. */
static bool merge(struct axis *inner, struct axis outer)
{
    const int64_t blocks = rsd_divide_up(inner->extent, inner->length);
    int64_t end;

    if (inner->extent > 1 && (!rsd_multiply(&end, inner->extent, inner->src) || end != outer.src))
        return false;
    if (blocks == 1) {
        outer.src = inner->extent > 1 ? inner->src : outer.src;
        outer.extent *= inner->extent;
        outer.length *= inner->extent;
        *inner = outer;
        return true;
    }
    if (outer.length > 1 || inner->extent % inner->length != 0)
        return false;
    for (int bound = 0; bound < RSD_BOUNDS; bound++)
        if (!rsd_multiply(&end, blocks, inner->bounds[bound]) || end != outer.bounds[bound])
            return false;
    inner->extent *= outer.extent;
    return true;
}

static char *first_element(const restride_tensor *tensor)
{
    return (char *)((uintptr_t)tensor->data + (uintptr_t)tensor->offset * tensor->elem_size);
}

void rsd_find_ranges(const restride_tensor *const bounds[RSD_BOUNDS], const restride_tensor *src,
                     restride_type type, const int64_t *blocks, const restride_options *options)
{
    const struct rsd_target target = rsd_options_target(options);
    struct job job = {
        .options = options,
        .src = first_element(src),
        .bounds = {first_element(bounds[RSD_LEAST]), first_element(bounds[RSD_GREATEST])},
        .count = 1,
        .axes = {{1, 1, .src = (int64_t)src->elem_size}}};
    struct rsd_order order;

    rsd_build_chain(&job.chain,
                    &(restride_conversion){RESTRIDE_CONVERT, RESTRIDE_F32, .src_type = type},
                    target.isa);
    rsd_order_dims(&order, src, src);
    for (int i = 0; i < order.count; i++) {
        const int k = order.dims[i];
        const struct axis axis = {
            src->sizes[k],
            rsd_min(blocks[k], src->sizes[k]),
            rsd_stride_along(src, k),
            {rsd_stride_along(bounds[RSD_LEAST], k), rsd_stride_along(bounds[RSD_GREATEST], k)}};
        if (!merge(&job.axes[job.count - 1], axis))
            job.axes[job.count++] = axis;
    }

    job.task_length =
        rsd_min(rsd_divide_up(TASK_ELEMENTS, job.axes->length), ROOM) * job.axes->length;
    job.tasks = rsd_divide_up(job.axes->extent, job.task_length);
    for (int k = 1; k < job.count; k++)
        job.tasks *= rsd_divide_up(job.axes[k].extent, job.axes[k].length);

    const int worth =
        rsd_threads_worth(rsd_element_count(src) * (int64_t)src->elem_size, target.tuning);
    rsd_run_on_threads(worth, (int)rsd_min(worth, job.tasks), options->max_threads, run_part, &job);
}

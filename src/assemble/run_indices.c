/* Runs a take or a put. The indices become a table of planes for the slice's kernel. */
#include "src/assemble/run.h"

#include "src/base/arithmetic.h"
#include "src/loops/pass.h"

enum { TABLE = 256, LEAD_BYTES = 4096 };

/* The turns of a take or a put that one thread does, in one band. */
struct turns {
    const int64_t *indices;
    int64_t first, end;
    int64_t low, high; /* it leaves other indices to other threads */
    int64_t size;      /* of the indexed dimension */
    int64_t turn_stride, index_stride;
    bool takes;
    bool skips; /* some turns are another thread's, or another step's */
};

static inline struct rsd_offset offsets_of(int64_t turn, int64_t index, const struct turns *turns,
                                           bool takes)
{
    const int64_t turn_at = turn * turns->turn_stride;
    const int64_t index_at = (index + (index < 0 ? turns->size : 0)) * turns->index_stride;

    return takes ? (struct rsd_offset){index_at, turn_at} : (struct rsd_offset){turn_at, index_at};
}

/* Lists the next turns that a step has to do, and returns how many. */
static int list_turns(struct rsd_offset *table, struct turns *turns, bool fills)
{
    const struct turns t = *turns; /* no store can alias it */
    const int64_t end = turns->first = rsd_min(t.end, t.first + TABLE);
    struct rsd_offset *next = table;

    for (int64_t k = t.first; k < end && !t.skips && t.takes; k++)
        *next++ = offsets_of(k, t.indices[k], &t, true);
    for (int64_t k = t.first; k < end && !t.skips && !t.takes; k++)
        *next++ = offsets_of(k, t.indices[k], &t, false);
    for (int64_t k = t.first; k < end && t.skips; k++) {
        const bool is_fill = t.indices[k] == RESTRIDE_FILL_INDEX;
        const int64_t index = is_fill ? 0 : t.indices[k] + (t.indices[k] < 0 ? t.size : 0);
        *next = offsets_of(k, index, &t, t.takes);
        next += is_fill == fills && index >= t.low && index < t.high;
    }
    return (int)(next - table);
}

static void run_slices(struct rsd_job job, const struct rsd_offset *table, int count,
                       struct rsd_part part)
{
    const struct rsd_pass *const pass = job.schedule->only_pass;
    const struct rsd_offset origin = job.schedule->origin;

    if (pass && pass->loop_count == 0 && pass->grid.planes.extent == 1 && part.count == 1) {
        struct rsd_grid grid = pass->grid;
        grid.planes.extent = count;
        grid.plane_table = table;
        pass->kernel.run(job.dst + origin.dst, job.src + origin.src, &grid);
        return;
    }
    for (int i = 0; i < count; i++)
        rsd_run_part(&(struct rsd_job){job.schedule, NULL, job.dst + table[i].dst,
                                       job.src + table[i].src, job.may_map},
                     part.index, part.count);
}

/* A few slices at a time, each time with the first lines of the next few to prefetch. */
static void stream_slices(struct rsd_hand *hand, const struct rsd_slab *slab, struct rsd_job job,
                          const struct rsd_offset *table, int count)
{
    const int64_t prefetched = rsd_min(slab->grid.cell, LEAD_BYTES);
    const int at_once = (int)(LEAD_BYTES / prefetched);
    int64_t lines[2 * LEAD_BYTES / RSD_LINE];
    struct rsd_grid grid = slab->grid;

    grid.stream = &hand->stream;
    for (int first = 0; first < count; first += at_once) {
        int listed = 0;
        for (int i = first + at_once; i < first + 2 * at_once && i < count; i++)
            for (int64_t at = 0; at < prefetched; at += RSD_LINE)
                lines[listed++] = table[i].src + at;
        hand->stream.next = 0;
        hand->stream.prefetches =
            (struct rsd_prefetches){(uintptr_t)job.src, lines, lines + listed, false};
        grid.planes.extent = rsd_min(at_once, count - first);
        grid.plane_table = table + first;
        slab->kernel.run(job.dst, job.src, &grid);
    }
    hand->stream.prefetches = (struct rsd_prefetches){0};
}

/* `part` is this thread's share of each slice. */
static void run_band(struct rsd_hand *hand, const struct rsd_slab *slab, const int64_t *band,
                     const struct turns *turns, struct rsd_part part)
{
    struct rsd_offset table[TABLE];

    for (const struct rsd_step *step = slab->steps; step < slab->steps + slab->step_count; step++) {
        const bool fills = step->src.operand == RSD_VALUE;
        const struct rsd_job job = {
            step->schedule, NULL, rsd_locate(hand, &step->dst, RSD_DST, slab, band),
            rsd_locate(hand, &step->src, RSD_SRC, slab, band), hand->assembly->may_map};
        for (struct turns left = *turns; left.first < left.end;) {
            const int count = list_turns(table, &left, fills);
            if (slab->kernel.run && !fills && part.count == 1)
                stream_slices(hand, slab, job, table, count);
            else
                run_slices(job, table, count, part);
        }
    }
}

void rsd_run_indexed(struct rsd_hand *hand, const struct rsd_slab *slab, struct rsd_part part)
{
    const struct rsd_request *const request = hand->assembly->request;
    const restride_tensor *const whole = rsd_whole(request), *const other = rsd_parts(request);
    const int64_t count = whole->sizes[request->dim], size = other->sizes[request->dim];
    struct turns turns = {.indices = request->indices,
                          .high = INT64_MAX,
                          .size = size,
                          .turn_stride = rsd_byte_stride(whole, request->dim),
                          .index_stride = size > 0 ? rsd_byte_stride(other, request->dim) : 0,
                          .takes = request->operation == RSD_TAKE,
                          .skips = request->has_fill_index};
    struct rsd_part of_slice = RSD_WHOLE;
    int64_t first = 0, end = slab->band_count * count, band[RESTRIDE_MAX_RANK];

    if (slab->steps->schedule->parts >= part.count) {
        of_slice = part;
    } else if (turns.takes) {
        first = rsd_share(end, part.index, part.count);
        end = rsd_share(end, part.index + 1, part.count);
    } else if (slab->band_count >= part.count) {
        first = rsd_share(slab->band_count, part.index, part.count) * count;
        end = rsd_share(slab->band_count, part.index + 1, part.count) * count;
    } else { /* one thread has all turns of an index, so the last wins */
        turns.skips = true;
        turns.low = rsd_share(size, part.index, part.count);
        turns.high = rsd_share(size, part.index + 1, part.count);
    }

    if (slab->kernel.run) {
        const struct rsd_span span = rsd_span_of(other);
        hand->stream.readable = (uintptr_t)other->data + (uintptr_t)span.low;
        hand->stream.readable_size = (uintptr_t)(span.high - span.low);
    }
    rsd_seek_band(band, slab, first / count);
    for (turns.first = first % count; first < end; turns.first = 0, rsd_next_band(band, slab)) {
        turns.end = rsd_min(count, turns.first + end - first);
        first += turns.end - turns.first;
        run_band(hand, slab, band, &turns, of_slice);
    }
}

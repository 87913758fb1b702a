#include "src/assemble/run.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/loops/route.h"

static void run_steps(const struct rsd_hand *hand, const struct rsd_slab *slab, const int64_t *band,
                      struct rsd_part part)
{
    for (const struct rsd_step *step = slab->steps; step < slab->steps + slab->step_count; step++)
        rsd_run_part(&(struct rsd_job){step->schedule, NULL,
                                       rsd_locate(hand, &step->dst, RSD_DST, slab, band),
                                       rsd_locate(hand, &step->src, RSD_SRC, slab, band),
                                       hand->assembly->may_map},
                     part.index, part.count);
}

static void run_channels(const struct rsd_hand *hand, const struct rsd_slab *slab,
                         const int64_t *band)
{
    const bool joins = rsd_whole_side(hand->assembly->request) == RSD_DST;
    char *const dst = rsd_locate(hand, &slab->steps->dst, RSD_DST, slab, band);
    const char *const src = rsd_locate(hand, &slab->steps->src, RSD_SRC, slab, band);
    int64_t planes[RSD_MOST_CHANNELS];
    struct rsd_grid grid = slab->grid;

    for (int i = 0; i < slab->step_count; i++) {
        const char *const plane = joins
                                      ? rsd_locate(hand, &slab->steps[i].src, RSD_SRC, slab, band)
                                      : rsd_locate(hand, &slab->steps[i].dst, RSD_DST, slab, band);
        planes[i] = (intptr_t)((uintptr_t)plane - (uintptr_t)(joins ? src : dst));
    }
    grid.row_table = grid.column_table = planes;
    slab->kernel.run(dst, src, &grid);
}

static void run_band(const struct rsd_hand *hand, const struct rsd_slab *slab, const int64_t *band)
{
    if (slab->kind == RSD_CHANNELS)
        run_channels(hand, slab, band);
    else
        run_steps(hand, slab, band, RSD_WHOLE);
}

/* Returns how many there are. They are addresses. */
static int list_source_lines(int64_t *lines, const struct rsd_hand *hand,
                             const struct rsd_slab *slab, const int64_t *band)
{
    int count = 0;

    for (const struct rsd_step *step = slab->steps; step < slab->steps + slab->step_count; step++) {
        const int room = (int)rsd_min(step->lines.count, RSD_MOST_BAND_LINES - count);
        const uintptr_t start = (uintptr_t)rsd_locate(hand, &step->src, RSD_SRC, slab, band);
        for (int i = 0; i < room; i++)
            lines[count++] = (int64_t)(start + (uintptr_t)step->lines.offsets[i]);
    }
    return count;
}

/* The streamer prefetches after the loads, so it is two bands ahead. Apart for its frame. */
__attribute__((noinline)) static void stream_bands(struct rsd_hand *hand,
                                                   const struct rsd_slab *slab, int64_t *band,
                                                   int64_t first, int64_t end)
{
    enum { LEAD = 2 };
    int64_t ahead[RESTRIDE_MAX_RANK], lines[RSD_MOST_BAND_LINES];
    const struct rsd_kernel streamer = slab->outlet_kernel;
    const struct rsd_grid grid = {
        slab->outlet_run, slab->outlet_runs, {1, 0, 0}, {1, 0, 0}, .stream = &hand->stream};

    rsd_seek_band(ahead, slab, first + LEAD);
    for (int64_t i = first; i < end; i++, rsd_next_band(band, slab), rsd_next_band(ahead, slab)) {
        const int count = i + LEAD < end ? list_source_lines(lines, hand, slab, ahead) : 0;
        run_band(hand, slab, band);
        hand->stream.next = 0;
        hand->stream.prefetches = (struct rsd_prefetches){0, lines, lines + count, false};
        for (const struct rsd_step *out = slab->outlets; out < slab->outlets + slab->outlet_count;
             out++)
            streamer.run(rsd_locate(hand, &out->dst, RSD_DST, slab, band),
                         hand->buffer + out->src.offset, &grid);
        rsd_prefetch_all(hand->stream.prefetches);
    }
    hand->stream.prefetches = (struct rsd_prefetches){0};
}

static void run_slab(struct rsd_hand *hand, const struct rsd_slab *slab, struct rsd_part part)
{
    const int64_t first = part.count == 1 ? 0 : rsd_share(slab->band_count, part.index, part.count);
    const int64_t end = part.count == 1 ? slab->band_count
                                        : rsd_share(slab->band_count, part.index + 1, part.count);
    int64_t band[RESTRIDE_MAX_RANK];

    rsd_seek_band(band, slab, first);
    if (slab->outlet_count > 0) {
        stream_bands(hand, slab, band, first, end);
        return;
    }
    for (int64_t i = first; i < end; i++, rsd_next_band(band, slab))
        run_band(hand, slab, band);
}

static const char *repeat_value(char *run, const struct rsd_assembly *assembly)
{
    static const _Alignas(RSD_LINE) char zeros[RSD_REPEATED_BYTES];
    const struct rsd_request *const request = assembly->request;
    const int64_t bytes = assembly->program->repeated_bytes;

    if (!request->value || bytes == 0)
        return request->value ? request->value : zeros;

    int64_t done = (int64_t)request->dsts->elem_size;
    for (memcpy(run, request->value, (size_t)done); done < bytes; done *= 2)
        memcpy(run + done, run, (size_t)rsd_min(done, bytes - done));
    return run;
}

static void run_slabs(struct rsd_hand *hand, struct rsd_part part)
{
    static const int64_t no_band[RESTRIDE_MAX_RANK];
    _Alignas(RSD_LINE) char repeated[RSD_REPEATED_BYTES];

    hand->value = repeat_value(repeated, hand->assembly);
    for (const struct rsd_slab *slab = hand->assembly->program->slabs; slab; slab = slab->next) {
        const struct rsd_part share = slab->turn < 0 ? part : RSD_WHOLE;
        if (slab->turn >= 0 && part.count > 1 && slab->turn % part.count != part.index)
            continue;
        if (slab->kind == RSD_PIECE)
            run_steps(hand, slab, no_band, share);
        else if (slab->kind == RSD_INDEXED)
            rsd_run_indexed(hand, slab, share);
        else
            run_slab(hand, slab, share);
    }
    hand->value = NULL;
}

/* Apart, so that a program with no use for the buffer does not pay for its frame. */
__attribute__((noinline)) static void run_with_buffer(const struct rsd_assembly *assembly,
                                                      struct rsd_part part)
{
    /* With a line to spare on either side, a streamer need not take care at its ends. */
    _Alignas(RSD_LINE) char buffer[RSD_LINE + RSD_BAND_BYTES + RSD_LINE];
    char carries[RSD_MOST_CHANNELS][RSD_LINE], *ends[RSD_MOST_CHANNELS];
    struct rsd_hand hand = {assembly,
                            NULL,
                            buffer + RSD_LINE,
                            {.lines = carries, .ends = ends, .capacity = RSD_MOST_CHANNELS}};

    run_slabs(&hand, part);
    if (assembly->program->streamer)
        assembly->program->streamer->finish(&hand.stream);
}

void rsd_run_program(const void *context, int part, int parts)
{
    const struct rsd_assembly *const assembly = context;

    if (assembly->program->wants_buffer || assembly->program->streamer)
        run_with_buffer(assembly, (struct rsd_part){part, parts});
    else
        run_slabs(&(struct rsd_hand){.assembly = assembly}, (struct rsd_part){part, parts});
}

/* Stream: runs at any alignment, past the cache. Include it after a vec.h that has streaming
 * stores. */
#include "kernels/body/grid.h"

INLINE void copy_partial_line(char *to, const char *from, size_t size)
{
#ifdef VEC_HAS_MASKS
    const uint64_t bytes = (UINT64_C(1) << size) - 1;
    vec_store_masked(to, vec_load_masked(from, bytes), bytes);
#else
    /* Two pieces that overlap. A call would make the loops around it spill their vectors. */
    UNROLLED
    for (size_t piece = RSD_LINE / 2; piece > 0; piece /= 2) {
        if ((size & -piece) == piece) {
            memcpy(to, from, piece);
            memcpy(to + size - piece, from + size - piece, piece);
        }
    }
#endif
}

INLINE void load_line(vec *line, const char *from)
{
    UNROLLED
    for (ptrdiff_t i = 0; i < LINE_VECTORS; i++)
        line[i] = vec_load(from + i * VEC_BYTES);
}

INLINE void store_line(char *to, const vec *line)
{
    UNROLLED
    for (ptrdiff_t i = 0; i < LINE_VECTORS; i++)
        vec_store(to + i * VEC_BYTES, line[i]);
}

/* Only the bytes from `first` to `end` are a run's, and they are fewer than a line. The rest are
 * loaded too where that is safe. */
INLINE void load_partial_line(vec *line, const char *from, size_t first, size_t end,
                              const struct rsd_stream *stream)
{
#ifdef VEC_HAS_MASKS
    (void)stream;
    line[0] = vec_load_masked(from, ((UINT64_C(1) << (end - first)) - 1) << first);
#else
    const uintptr_t at = (uintptr_t)from;
    char part[RSD_LINE];

    if (__builtin_expect(at - stream->readable > stream->readable_size ||
                             at + RSD_LINE - stream->readable > stream->readable_size ||
                             (at - 1) % RSD_SMALLEST_PAGE >= RSD_SMALLEST_PAGE - RSD_LINE,
                         0)) {
        copy_partial_line(part + first, moved(from, (int64_t)first), end - first);
        from = part;
    }
    load_line(line, from);
#endif
}

/* Replaces the first `count` bytes of `line` with those at `start`. */
INLINE void prepend(vec *line, const char *start, size_t count)
{
    static const int64_t ones_then_zeros[2 * RSD_LINE / 8] = {-1, -1, -1, -1, -1, -1, -1, -1};
    vec held[LINE_VECTORS], is_held[LINE_VECTORS];

    load_line(held, start);
    load_line(is_held, (const char *)ones_then_zeros + RSD_LINE - count);
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        line[i] = (held[i] & is_held[i]) | (line[i] & ~is_held[i]);
}

/* One prefetch for each line keeps reads and writes in flight together. */
INLINE void stream_line(char *to, const vec *line, struct rsd_prefetches *prefetches)
{
    if (prefetches->next < prefetches->end)
        rsd_prefetch(prefetches->base, *prefetches->next++, prefetches->into_l1);
    UNROLLED
    for (int64_t at = 0; at < RSD_LINE; at += VEC_STREAM_BYTES)
        vec_stream(to + at, line + at / VEC_BYTES);
}

INLINE void stream_lines(char *to, const char *from, size_t size, struct rsd_prefetches *prefetches)
{
    for (size_t at = 0; at < size; at += RSD_LINE) {
        vec line[LINE_VECTORS];
        load_line(line, from + at);
        stream_line(to + at, line, prefetches);
    }
}

INLINE void write_out(const char *carried, char *end)
{
    const size_t held = (uintptr_t)end % RSD_LINE;

    if (held)
        copy_partial_line(end - held, carried, held);
}

/* The carry of the next run. */
INLINE int take_carry(struct rsd_stream *stream, int next)
{
    if (__builtin_expect(next < stream->used, 1))
        return next;
    if (stream->used == stream->capacity)
        return 0;
    stream->ends[stream->used] = NULL;
    return stream->used++;
}

INLINE void stream_run(char *to, const char *from, size_t size, struct rsd_stream *stream,
                       int carry, struct rsd_prefetches *prefetches)
{
    const size_t held = (uintptr_t)to % RSD_LINE, head = -held % RSD_LINE;
    char *const carried = stream->lines[carry], **const end = &stream->ends[carry];
    const bool goes_on = *end == to;
    vec line[LINE_VECTORS];

    if (__builtin_expect(!goes_on, 0)) { /* the line's start is somebody else's */
        write_out(carried, *end);
        *end = NULL;
        copy_partial_line(to, from, head < size ? head : size);
        if (size < head)
            return;
    } else if (held) {
        load_partial_line(line, moved(from, -(int64_t)held), held,
                          size < head ? held + size : RSD_LINE, stream);
        prepend(line, carried, held);
        if (size < head) {
            store_line(carried, line);
            *end = to + size;
            return;
        }
        stream_line(to - held, line, prefetches);
    }

    const size_t tail = (size - head) % RSD_LINE;
    stream_lines(to + head, from + head, size - head - tail, prefetches);
    load_partial_line(line, from + size - tail, 0, tail, stream);
    store_line(carried, line);
    *end = to + size;
}

/* The same for a line or more, with a readable line on either side. The last load is the carry. */
INLINE void stream_staged_run(char *to, const char *from, size_t size, struct rsd_stream *stream,
                              int carry, struct rsd_prefetches *prefetches)
{
    const size_t held = (uintptr_t)to % RSD_LINE;
    char *const carried = stream->lines[carry], **const end = &stream->ends[carry];
    int64_t at = -(int64_t)held;
    vec line[LINE_VECTORS];

    if (__builtin_expect(*end == to, 1)) {
        load_line(line, from + at);
        prepend(line, carried, held);
    } else {
        write_out(carried, *end);
        copy_partial_line(to, from, -held % RSD_LINE);
        at = (int64_t)(-held % RSD_LINE);
        load_line(line, from + at);
    }
    *end = to + size;
    while (at <= (int64_t)size - RSD_LINE) {
        stream_line(to + at, line, prefetches);
        load_line(line, from + (at += RSD_LINE));
    }
    store_line(carried, line);
}

INLINE void stream_cells(char *dst, const char *src, const struct rsd_grid *grid, bool is_staged)
{
    struct rsd_stream *const stream = grid->stream;
    const struct rsd_axis columns = grid->columns;
    const size_t cell = (size_t)grid->cell;
    struct rsd_prefetches prefetches = stream->prefetches;
    const char *last_end = NULL;
    int carry = stream->next - 1;

    prefetches.into_l1 &= !is_staged;
    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        for (int64_t row = 0; row < grid->rows.extent; row++) {
            const struct rsd_offset at = plane_at(grid, plane);
            char *to = dst + at.dst + row * grid->rows.dst;
            const char *from = src + at.src + row * grid->rows.src;
            int64_t left = columns.extent;

            if (((uintptr_t)to | cell | (size_t)columns.dst) % RSD_LINE == 0) {
                for (carry += (int)left; left > 0;
                     left--, to = moved(to, columns.dst), from = moved(from, columns.src))
                    stream_lines(to, from, cell, &prefetches);
            }
            for (; left > 0; left--, to = moved(to, columns.dst), from = moved(from, columns.src)) {
                /* Cells that touch are one run. In a stage they are one cell. */
                carry = take_carry(stream, carry + (is_staged || to != last_end));
                last_end = to + cell;
                if (is_staged)
                    stream_staged_run(to, from, cell, stream, carry, &prefetches);
                else
                    stream_run(to, from, cell, stream, carry, &prefetches);
            }
        }
    }
    stream->next = carry < stream->capacity ? carry + 1 : stream->capacity;
    stream->prefetches.next = prefetches.next;
}

KERNEL(stream_runs, stream_cells, false)
KERNEL(stream_stage, stream_cells, true)

static void finish_streaming(struct rsd_stream *stream)
{
    for (int i = 0; i < stream->used; i++)
        write_out(stream->lines[i], stream->ends[i]);
    vec_stream_fence();
}

static const struct rsd_streamer streamer = {NAMED(stream_runs), NAMED(stream_stage),
                                             finish_streaming};

/* Stream: runs out of the stage, past the cache. Include it after a vec.h that has streaming
 * stores. */
#include "kernels/body/grid.h"

INLINE void copy_partial_line(char *to, const char *from, size_t size)
{
#ifdef VEC_HAS_MASKS
    vec_copy_masked(to, from, size, RSD_LINE);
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

/* The bytes from `start` to `end`, which are multiples of a line. */
INLINE void stream_lines(char *to, const char *from, size_t start, size_t end)
{
    for (size_t at = start; at < end; at += RSD_LINE) {
        vec line[LINE_VECTORS];
        load_line(line, from + at);
        put_line(to + at, line, true);
    }
}

INLINE void write_out(const char *carried, char *end)
{
    const size_t held = (uintptr_t)end % RSD_LINE;

    if (held)
        copy_partial_line(end - held, carried, held);
}

/* A run that goes on from the last takes no branch on its alignment, which differs from row to row.
 */
INLINE void stream_run(char *to, const char *from, size_t size, char *carried, char **end)
{
    const size_t held = (uintptr_t)to % RSD_LINE, whole = (held + size) / RSD_LINE * RSD_LINE;
    char *const line_to = to - held;
    const char *const line_from = from - held;
    vec line[LINE_VECTORS];

    load_line(line, line_from);
    if (__builtin_expect(*end != to, 0)) {
        write_out(carried, *end);
        *end = NULL;
        if (held) { /* the line's start is somebody else's */
            copy_partial_line(to, from, whole ? RSD_LINE - held : size);
            if (!whole)
                return;
        } else if (whole) {
            put_line(line_to, line, true);
        }
    } else {
        prepend(line, carried, held);
        if (whole)
            put_line(line_to, line, true);
    }
    if (whole) {
        stream_lines(line_to, line_from, RSD_LINE, whole);
        load_line(line, line_from + whole);
    }
    put_line(carried, line, false);
    *end = to + size;
}

INLINE void stream(char *dst, const char *src, const struct rsd_grid *grid,
                   struct rsd_carries *carries)
{
    const struct rsd_axis columns = grid->columns;
    const size_t cell = (size_t)grid->cell;
    struct rsd_carries held = *carries;

    for (int64_t plane = 0; plane < grid->planes.extent; plane++) {
        for (int64_t row = 0; row < grid->rows.extent; row++) {
            const struct rsd_offset at = plane_at(grid, plane);
            char *to = dst + at.dst + row * grid->rows.dst;
            const char *from = src + at.src + row * grid->rows.src;
            for (int64_t left = columns.extent; left > 0; left--) {
                if (__builtin_expect(held.next == held.used, 0)) {
                    if (held.used < held.capacity)
                        held.ends[held.used++] = NULL;
                    else
                        held.next = 0;
                }
                stream_run(to, from, cell, held.lines[held.next], &held.ends[held.next]);
                held.next++;
                to = moved(to, columns.dst);
                from = moved(from, columns.src);
            }
        }
    }
    carries->next = held.next;
    carries->used = held.used;
}

KERNEL(stream_runs, stream, grid->carries)

static void finish_streaming(struct rsd_carries *carries)
{
    for (int i = 0; i < carries->used; i++)
        write_out(carries->lines[i], carries->ends[i]);
    vec_stream_fence();
}

static const struct rsd_streamer streamer = {NAMED(stream_runs), finish_streaming};

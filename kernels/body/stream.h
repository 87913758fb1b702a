/* Stream: runs out of the stage, past the cache. Include it after a vec.h that has streaming
 * stores. */

enum { LINE_VECTORS = RSD_LINE / VEC_BYTES };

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

INLINE void store_line(char *to, const vec *line)
{
    UNROLLED
    for (ptrdiff_t i = 0; i < LINE_VECTORS; i++)
        vec_store(to + i * VEC_BYTES, line[i]);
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
    const size_t four_lines = (size_t)4 * RSD_LINE;
    vec line[LINE_VECTORS];
    size_t at = start;

    while (end - at >= four_lines) {
        UNROLLED
        for (int i = 0; i < 4; i++, at += RSD_LINE) {
            load_line(line, from + at);
            vec_stream_line(to + at, line);
        }
    }
    for (; at < end; at += RSD_LINE) {
        load_line(line, from + at);
        vec_stream_line(to + at, line);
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
            vec_stream_line(line_to, line);
        }
    } else {
        prepend(line, carried, held);
        if (whole)
            vec_stream_line(line_to, line);
    }
    if (whole) {
        stream_lines(line_to, line_from, RSD_LINE, whole);
        load_line(line, line_from + whole);
    }
    store_line(carried, line);
    *end = to + size;
}

static void stream(char *dst, const char *src, const struct rsd_grid *runs,
                   struct rsd_carries *carries, int first)
{
    const struct rsd_grid g = *runs;

    if (!carries) {
        for (int i = 0; i < g.row_count; i++)
            stream_lines(dst + g.rows[i].dst, src + g.rows[i].src, 0, g.cell);
        return;
    }
    for (int i = 0; i < g.row_count; i++)
        stream_run(dst + g.rows[i].dst, src + g.rows[i].src, g.cell, carries->lines[first + i],
                   &carries->ends[first + i]);
}

static void finish_stream(struct rsd_carries *carries, int count)
{
    for (int i = 0; i < count; i++)
        write_out(carries->lines[i], carries->ends[i]);
    vec_stream_fence();
}

static void install_stream(struct rsd_kernels *kernels)
{
    kernels->stream = stream;
    kernels->finish_stream = finish_stream;
}

/* Stream: runs out of the stage, past the cache. Include it after a vec.h that has vec_stream(). */

INLINE void copy_partial_line(char *to, const char *from, size_t size)
{
#ifdef VEC_HAS_MASKS
    vec_copy_masked(to, from, size, RSD_LINE);
#else
    memcpy(to, from, size);
#endif
}

INLINE void write_out(struct rsd_carry *carry)
{
    if (carry->end) {
        const size_t held = (uintptr_t)carry->end % RSD_LINE;
        copy_partial_line(carry->end - held, carry->line, held);
        carry->end = NULL;
    }
}

/* A line whose first `held` bytes are the carry's, and whose others are those of `rest`. */
INLINE void join_line(vec *line, const struct rsd_carry *carry, size_t held, const char *rest)
{
    static const int64_t ones_then_zeros[2 * RSD_LINE / 8] = {-1, -1, -1, -1, -1, -1, -1, -1};

    UNROLLED
    for (size_t at = 0; at < RSD_LINE; at += VEC_BYTES) {
        const vec is_held = vec_load((const char *)ones_then_zeros + RSD_LINE - held + at);
        line[at / VEC_BYTES] =
            (vec_load(carry->line + at) & is_held) | (vec_load(rest + at) & ~is_held);
    }
}

INLINE void load_line(vec *line, const char *from)
{
    UNROLLED
    for (size_t at = 0; at < RSD_LINE; at += VEC_BYTES)
        line[at / VEC_BYTES] = vec_load(from + at);
}

INLINE void hold(struct rsd_carry *carry, const vec *line, char *end)
{
    UNROLLED
    for (size_t at = 0; at < RSD_LINE; at += VEC_BYTES)
        vec_store(carry->line + at, line[at / VEC_BYTES]);
    carry->end = end;
}

INLINE void stream_lines(char *to, const char *from, ptrdiff_t count)
{
    UNROLLED
    for (ptrdiff_t start = 0; start < count * RSD_LINE; start += RSD_LINE) {
        vec line[RSD_LINE / VEC_BYTES];
        load_line(line, from + start);
        vec_stream_line(to + start, line);
    }
}

INLINE void stream_run(char *to, const char *from, size_t size, struct rsd_carry *carry)
{
    const ptrdiff_t four_lines = (ptrdiff_t)4 * RSD_LINE;
    const size_t held = (uintptr_t)to % RSD_LINE;
    char *const end = to + size;
    vec line[RSD_LINE / VEC_BYTES];

    if (held) {
        const size_t head = size < RSD_LINE - held ? size : RSD_LINE - held;
        if (carry->end != to) {
            copy_partial_line(to, from, head);
        } else {
            join_line(line, carry, held, from - held);
            if (held + size < RSD_LINE) {
                hold(carry, line, end);
                return;
            }
            vec_stream_line(to - held, line);
            carry->end = NULL;
        }
        to += head;
        from += head;
    }
    for (; end - to >= four_lines; to += four_lines, from += four_lines)
        stream_lines(to, from, 4);
    for (; end - to >= RSD_LINE; to += RSD_LINE, from += RSD_LINE)
        stream_lines(to, from, 1);
    if (to < end) {
        write_out(carry);
        load_line(line, from);
        hold(carry, line, end);
    }
}

static void stream(char *dst, const char *src, const struct rsd_offset *runs, int count,
                   size_t size, struct rsd_carry *carries)
{
    for (int i = 0; i < count; i++)
        stream_run(dst + runs[i].dst, src + runs[i].src, size, &carries[i]);
}

static void finish_stream(struct rsd_carry *carries, int count)
{
    for (int i = 0; i < count; i++)
        write_out(&carries[i]);
    vec_stream_fence();
}

static void install_stream(struct rsd_kernels *kernels)
{
    kernels->stream = stream;
    kernels->finish_stream = finish_stream;
}

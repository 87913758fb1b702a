#include "src/packed/runs.h"

#include "src/base/arithmetic.h"

/* Fewer are not worth a kernel. */
enum { KERNEL_FIELDS = 16 };

/* Another thread may be writing the other half, here and in set_half(). */
static inline char get_half(const char *data, int64_t at)
{
    return (char)(__atomic_load_n((const uint8_t *)data + (at >> 1), __ATOMIC_RELAXED) >>
                      (at & 1) * 4 &
                  0x0f);
}

/* One exchange would do, but memory checkers could not tell that it initialises the half. */
static inline void set_half(char *data, int64_t at, char value)
{
    uint8_t *const byte = (uint8_t *)data + (at >> 1);
    const int shift = (int)(at & 1) * 4;

    __atomic_fetch_and(byte, (uint8_t)(0xf0 >> shift), __ATOMIC_RELAXED);
    __atomic_fetch_or(byte, (uint8_t)((value & 0x0f) << shift), __ATOMIC_RELAXED);
}

static inline void unpack_halves(char *out, const char *data, int64_t at, int64_t count,
                                 const struct rsd_half_kernels *kernels)
{
    const int64_t head = at & 1;

    if (head)
        out[0] = get_half(data, at);
    kernels->unpack_pairs(out + head, data + ((at + head) >> 1), (count - head) / 2);
    if ((at + count) & 1)
        out[count - 1] = get_half(data, at + count - 1);
}

static inline void pack_halves(char *data, int64_t at, const char *in, int64_t count,
                               const struct rsd_half_kernels *kernels)
{
    const int64_t head = at & 1;

    if (head)
        set_half(data, at, in[0]);
    kernels->pack_pairs(data + ((at + head) >> 1), in + head, (count - head) / 2);
    if ((at + count) & 1)
        set_half(data, at + count - 1, in[count - 1]);
}

static void unpack_fields(char *out, const char *data, int64_t at, int64_t count,
                          const struct rsd_packing *packing)
{
    const int bits = packing->field.bits;
    int64_t head = count < KERNEL_FIELDS ? count : 0;

    while (head < count && (at + head * bits) % 8 != 0)
        head++;
    rsd_unpack_each(out, data + (at >> 3), (int)(at & 7), head, packing->field, packing->size);
    if (head < count)
        packing->move_fields(out + head * packing->size, data + (at + head * bits) / 8,
                             count - head, packing->field);
}

static void pack_fields(char *data, int64_t at, const char *in, int64_t count,
                        const struct rsd_packing *packing)
{
    RSD_CHECK(at % 8 == 0);
    if (count < KERNEL_FIELDS)
        rsd_pack_each(data + at / 8, in, count, packing->field, packing->size);
    else
        packing->move_fields(data + at / 8, in, count, packing->field);
}

/* The cells of `runs` are contiguous on both sides. */
__attribute__((always_inline)) static inline void move_runs(char *dst, const char *src,
                                                            const struct rsd_nest *runs, bool packs,
                                                            const struct rsd_packing *packing)
{
    const int64_t cell = runs->axes[0].extent;
    const struct rsd_axis rows = runs->count > 1 ? runs->axes[1] : (struct rsd_axis){1, 0, 0};
    const int64_t planes = rsd_nest_units(runs) / (cell * rows.extent);

    for (int64_t plane = 0; plane < planes; plane++) {
        const struct rsd_offset at = rsd_offset_of(runs->axes + 2, runs->count - 2, plane);
        for (int64_t row = 0; row < rows.extent; row++) {
            const int64_t to = runs->origin.dst + at.dst + row * rows.dst;
            const int64_t from = runs->origin.src + at.src + row * rows.src;
            if (packing->move_fields && packs)
                pack_fields(dst, to, src + from, cell, packing);
            else if (packing->move_fields)
                unpack_fields(dst + to, src, from, cell, packing);
            else if (packs)
                pack_halves(dst, to, src + from, cell, packing->halves);
            else
                unpack_halves(dst + to, src, from, cell, packing->halves);
        }
    }
}

void rsd_unpack_box(char *buffer, const char *data, struct rsd_nest *box,
                    const struct rsd_packing *packing)
{
    uint8_t order[RSD_MAX_AXES];
    struct rsd_nest runs;
    int64_t size = packing->size;

    rsd_nest_order(order, box, RSD_SRC);
    runs.count = 0;
    runs.origin = (struct rsd_offset){box->origin.src, 0};
    box->origin.src = 0;
    for (int i = 0; i < box->count; i++) {
        struct rsd_axis *const axis = &box->axes[order[i]];
        if (axis->src == 0)
            continue;
        if (i == 0 || axis->extent > 1)
            runs.axes[runs.count++] = (struct rsd_axis){axis->extent, rsd_abs(axis->src), size};
        if (axis->src < 0) {
            runs.origin.src += (axis->extent - 1) * axis->src;
            box->origin.src += (axis->extent - 1) * size;
        }
        axis->src = axis->src < 0 ? -size : size;
        size *= axis->extent;
    }
    rsd_nest_merge(&runs);
    move_runs(buffer, data, &runs, false, packing);
}

void rsd_pack_box(char *data, const char *buffer, const struct rsd_nest *box,
                  const struct rsd_packing *packing)
{
    struct rsd_nest runs;

    rsd_nest_assign(&runs, box);
    rsd_nest_merge(&runs);
    move_runs(data, buffer, &runs, true, packing);
}

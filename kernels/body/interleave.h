/* The network of interleaves that transposes a small block within each lane. */
#ifndef RSD_KERNELS_BODY_INTERLEAVE_H
#define RSD_KERNELS_BODY_INTERLEAVE_H

/* `rounds` perfect shuffles, each of which rotates the bits of a cell's index by one. */
INLINE void interleave(vec *v, int count, int rounds, int cell)
{
    UNROLLED
    for (int round = 0; round < rounds; round++) {
        vec next[RSD_LANE];
        UNROLLED
        for (int i = 0; i < count; i += 2) {
            next[i] = vec_zip_low(v[i / 2], v[(i + count) / 2], cell);
            next[i + 1] = vec_zip_high(v[i / 2], v[(i + count) / 2], cell);
        }
        UNROLLED
        for (int i = 0; i < count; i++)
            v[i] = next[i];
    }
}

/* The last round for 16 rows of bytes, once each 8 of them are done. */
INLINE void interleave_halves(vec *v)
{
    vec halves[RSD_LANE];

    UNROLLED
    for (int i = 0; i < RSD_LANE; i++)
        halves[i] = v[i];
    UNROLLED
    for (int i = 0; i < RSD_LANE; i += 2) {
        v[i] = vec_zip_low(halves[i / 2], halves[i / 2 + 8], 8);
        v[i + 1] = vec_zip_high(halves[i / 2], halves[i / 2 + 8], 8);
    }
}

/* In each lane, turns a row-major block of `rows` rows in `count` vectors into column-major. */
INLINE void transpose_in_lanes(vec *v, int count, int rows, int cell)
{
    if (count < RSD_LANE) {
        interleave(v, count, __builtin_ctz((unsigned)rows), cell);
        return;
    }
    /* Sixteen vectors at once would spill on every round, so the halves go first. */
    interleave(v, 8, 3, 1);
    interleave(v + 8, 8, 3, 1);
    interleave_halves(v);
}

#define LOG2(n) (((n) > 1) + ((n) > 2) + ((n) > 4) + ((n) > 8) + ((n) > 16) + ((n) > 32))

#endif

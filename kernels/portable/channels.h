/* Only two channels of bytes, for the halves of bytes. */

INLINE void vec_load_channels(vec *v, const char *from, int channels, int cell)
{
    const vec a = vec_load(from), b = vec_load(from + VEC_BYTES);

    (void)channels, (void)cell;
    v[0] = PICK(lane, a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    v[1] = PICK(lane, a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
}

INLINE void vec_store_channels(char *to, const vec *v, int channels, int cell)
{
    (void)channels;
    vec_store(to, vec_zip_low(v[0], v[1], cell));
    vec_store(to + VEC_BYTES, vec_zip_high(v[0], v[1], cell));
}

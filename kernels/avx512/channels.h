/* Channels are split and joined by two-source permutes, whose indices are constants. */

/* Cell i of output vector `out`, as an index into the cells of all the input vectors. */
INLINE int source_cell(int out, int i, int channels, int cells, bool joining)
{
    const int packed = out * cells + i;
    return joining ? packed % channels * cells + packed / channels : i * channels + out;
}

INLINE vec permute_cells(vec first, vec second, vec indices, int cell)
{
#if VEC_PERMUTE_GRANULE == 1
    (void)cell;
    return _mm512_permutex2var_epi8(first, indices, second);
#else
    return cell == 2   ? _mm512_permutex2var_epi16(first, indices, second)
           : cell == 4 ? _mm512_permutex2var_epi32(first, indices, second)
                       : _mm512_permutex2var_epi64(first, indices, second);
#endif
}

/* Output vector `out`: first from inputs 0 and 1, then from 2 and 3 where it needs them. */
INLINE vec permute_channels(const vec *in, int out, int channels, int cell, bool joining)
{
    typedef uint8_t bytes __attribute__((vector_size(VEC_BYTES)));
    const int cells = VEC_BYTES / cell;
    bytes indices = {0}, keep_or_third = {0};
    uint64_t later = 0;

    UNROLLED
    for (int i = 0; i < cells; i++) {
        const int source = source_cell(out, i, channels, cells, joining);
        indices[i * cell] = (uint8_t)source;
        keep_or_third[i * cell] = (uint8_t)(source < 2 * cells ? i : source - cells);
        later |= source < 2 * cells ? 0 : ((UINT64_C(1) << cell) - 1) << (i * cell);
    }

    const vec early = permute_cells(in[0], in[1], (vec)indices, cell);
    if (channels == 2)
        return early;
    if (channels == 3)
        return permute_cells(early, in[2], (vec)keep_or_third, cell);
    return _mm512_mask_blend_epi8(later, early, permute_cells(in[2], in[3], (vec)indices, cell));
}

INLINE void vec_load_channels(vec *v, const char *from, int channels, int cell)
{
    vec packed[4];

    UNROLLED
    for (int c = 0; c < channels; c++)
        packed[c] = vec_load(from + (ptrdiff_t)c * VEC_BYTES);
    UNROLLED
    for (int c = 0; c < channels; c++)
        v[c] = permute_channels(packed, c, channels, cell, false);
}

INLINE void vec_store_channels(char *to, const vec *v, int channels, int cell)
{
    UNROLLED
    for (int c = 0; c < channels; c++)
        vec_store(to + (ptrdiff_t)c * VEC_BYTES, permute_channels(v, c, channels, cell, true));
}

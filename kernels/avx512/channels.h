/* Channels are split and joined by two-source permutes, whose indices are constants. */

/* Cell i of output vector `out`, as an index into the cells of all the input vectors. */
INLINE int source_cell(int out, int i, int channels, int cells, bool joining)
{
    const int interleaved = out * cells + i;
    return joining ? interleaved % channels * cells + interleaved / channels : i * channels + out;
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

/*
 * Without VBMI, bytes travel in 32-bit words. Four pixels are a *quad*: as many words as channels.
 * A quad of 2 or 4 words lies within a lane, so one lookup gives each word a single channel.
 */
INLINE vec order_quads(vec interleaved, int channels, bool joining)
{
    const int quad = 4 * channels;
    lane indices = {0};

    UNROLLED
    for (int byte = 0; byte < RSD_LANE; byte++)
        indices[byte] = (uint8_t)(byte - byte % quad +
                                  source_cell(byte % quad / 4, byte % 4, channels, 4, joining));
    return vec_lookup(interleaved, vec_repeat_lane(indices));
}

/* A quad of 3 has its words in three vectors. Byte b of word w belongs to channel (w + b) % 3. */
INLINE vec blend_thirds(const vec *v, int out, bool joining)
{
    vec blended = v[0];

    UNROLLED
    for (int in = 1; in < 3; in++) {
        const int first = (3 + (joining ? in - out : out - in)) % 3;
        const uint64_t bytes = first == 0 ? 9 : UINT64_C(1) << first;
        blended = _mm512_mask_blend_epi8(bytes * 0x1111111111111111, blended, v[in]);
    }
    return blended;
}

/* Between a channel's pixels and the bytes that they have in the words of a quad of 3. */
INLINE vec order_third(vec v, int channel, bool joining)
{
    lane indices = {0};

    UNROLLED
    for (int pixel = 0; pixel < RSD_LANE; pixel++) {
        const int byte = pixel - pixel % 4 + (3 * pixel + channel) % 4;
        indices[joining ? byte : pixel] = (uint8_t)(joining ? pixel : byte);
    }
    return vec_lookup(v, vec_repeat_lane(indices));
}

INLINE void vec_load_channels(vec *v, const char *from, int channels, int cell)
{
    const bool by_quads = cell < VEC_PERMUTE_GRANULE;
    vec interleaved[4], split[4];

    UNROLLED
    for (int c = 0; c < channels; c++) {
        interleaved[c] = vec_load(from + (ptrdiff_t)c * VEC_BYTES);
        if (by_quads && channels != 3)
            interleaved[c] = order_quads(interleaved[c], channels, false);
    }
    UNROLLED
    for (int c = 0; c < channels; c++)
        v[c] = split[c] = permute_channels(interleaved, c, channels, by_quads ? 4 : cell, false);
    if (!by_quads || channels != 3)
        return;
    UNROLLED
    for (int c = 0; c < 3; c++)
        v[c] = order_third(blend_thirds(split, c, false), c, false);
}

INLINE void vec_store_channels(char *to, const vec *v, int channels, int cell)
{
    const bool by_quads = cell < VEC_PERMUTE_GRANULE;
    vec placed[3], words[3];

    if (by_quads && channels == 3) {
        UNROLLED
        for (int c = 0; c < 3; c++)
            placed[c] = order_third(v[c], c, true);
        UNROLLED
        for (int c = 0; c < 3; c++)
            words[c] = blend_thirds(placed, c, true);
        v = words;
    }
    UNROLLED
    for (int c = 0; c < channels; c++) {
        const vec interleaved = permute_channels(v, c, channels, by_quads ? 4 : cell, true);
        vec_store(to + (ptrdiff_t)c * VEC_BYTES, by_quads && channels != 3
                                                     ? order_quads(interleaved, channels, true)
                                                     : interleaved);
    }
}

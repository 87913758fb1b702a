/* Channels are split and joined within each lane, and the lanes are dealt out to memory. */
#include "kernels/body/interleave.h"

/*
 * Three is prime to the cells in a lane, so each place holds a different channel in each of three
 * interleaved lanes. Blends therefore collect a channel, and one lookup puts its cells in order.
 */
struct thirds {
    vec split_order, join_order; /* lookup indices from places to pixels, and back */
    vec in_lane[3];              /* masks: the places where that interleaved lane has the channel */
};

INLINE struct thirds thirds_of(int channel, int cell)
{
    lane split_order = {0}, join_order = {0}, in_lane[3] = {{0}};

    UNROLLED
    for (int byte = 0; byte < RSD_LANE; byte++) {
        const int interleaved = (byte / cell * 3 + channel) * cell + byte % cell;
        split_order[byte] = (uint8_t)(interleaved % RSD_LANE);
        join_order[interleaved % RSD_LANE] = (uint8_t)byte;
        in_lane[interleaved / RSD_LANE][interleaved % RSD_LANE] = UINT8_MAX;
    }
    return (struct thirds){
        vec_repeat_lane(split_order),
        vec_repeat_lane(join_order),
        {vec_repeat_lane(in_lane[0]), vec_repeat_lane(in_lane[1]), vec_repeat_lane(in_lane[2])},
    };
}

INLINE vec blend_three(const vec *v, vec take_second, vec take_third)
{
    return _mm256_blendv_epi8(_mm256_blendv_epi8(v[0], v[1], take_second), v[2], take_third);
}

/* Gives each channel one piece of the lane. That saves rounds where a piece has four cells or more.
 */
INLINE vec group_by_channel(vec interleaved, int channels, int cell)
{
    const int piece = RSD_LANE / channels;
    lane indices = {0};

    UNROLLED
    for (int byte = 0; byte < RSD_LANE; byte++)
        indices[byte] =
            (uint8_t)((byte % piece / cell * channels + byte / piece) * cell + byte % cell);
    return vec_lookup(interleaved, vec_repeat_lane(indices));
}

INLINE void vec_load_channels(vec *v, const char *from, int channels, int cell)
{
    vec interleaved[8];

    UNROLLED
    for (ptrdiff_t c = 0; c < channels; c++)
        v[c] = interleaved[c] = vec_from_lanes((const lane[]){
            lane_load(from + c * RSD_LANE, RSD_LANE),
            lane_load(from + (channels + c) * RSD_LANE, RSD_LANE),
        });
    if (channels != 3) {
        const int piece = 4 * channels * cell <= RSD_LANE ? RSD_LANE / channels : cell;
        UNROLLED
        for (int c = 0; c < channels; c++)
            v[c] = piece > cell ? group_by_channel(v[c], channels, cell) : v[c];
        transpose_in_lanes(v, channels, RSD_LANE / piece, piece);
        return;
    }
    UNROLLED
    for (int c = 0; c < 3; c++) {
        const struct thirds thirds = thirds_of(c, cell);
        v[c] = vec_lookup(blend_three(interleaved, thirds.in_lane[1], thirds.in_lane[2]),
                          thirds.split_order);
    }
}

INLINE void vec_store_channels(char *to, const vec *v, int channels, int cell)
{
    vec placed[3], interleaved[8];

    if (channels == 3) {
        UNROLLED
        for (int c = 0; c < 3; c++)
            placed[c] = vec_lookup(v[c], thirds_of(c, cell).join_order);
        UNROLLED
        for (int c = 0; c < 3; c++)
            interleaved[c] =
                blend_three(placed, thirds_of(1, cell).in_lane[c], thirds_of(2, cell).in_lane[c]);
    } else {
        UNROLLED
        for (int c = 0; c < channels; c++)
            interleaved[c] = v[c];
        transpose_in_lanes(interleaved, channels, channels, cell);
    }

    /* Memory gets all the low lanes, and then all the high ones. */
    UNROLLED
    for (int at = 0; at < 2 * channels; at += 2) {
        const vec first = interleaved[at % channels], second = interleaved[(at + 1) % channels];
        const vec pair = at + 1 < channels ? _mm256_permute2x128_si256(first, second, 0x20)
                         : at < channels   ? _mm256_blend_epi32(first, second, 0xf0)
                                           : _mm256_permute2x128_si256(first, second, 0x31);
        vec_store(to + (ptrdiff_t)at * RSD_LANE, pair);
    }
}

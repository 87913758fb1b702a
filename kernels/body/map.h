/* Map: each pixel's bytes from those of a source pixel, a lane of pixels at a time. Include it
 * after a vec.h. */
#include "kernels/body/grid.h"

/* The pixel is read before any of it is written, since the two may be the same. */
INLINE void map_pixel(char *to, const char *from, const struct rsd_byte_map *map)
{
    char pixel[RSD_LANE];

    for (int at = 0; at < map->dst_size; at++)
        pixel[at] =
            map->indices[at] == RSD_NO_BYTE ? (char)map->constants[at] : from[map->indices[at]];
    for (int at = 0; at < map->dst_size; at++)
        to[at] = pixel[at];
}

#ifdef VEC_HAS_LOOKUP
/* A side whose pixels do not fill a lane hangs over into the next ones. Stores ascend, so those
 * then mend it. Returns how many pixels it did. */
INLINE int64_t map_lanes(char *to, const char *from, int64_t count, const struct rsd_byte_map *map,
                         int lanes, bool loads_whole, bool stores_whole)
{
    const vec indices = vec_repeat_lane(lane_load((const char *)map->indices, RSD_LANE));
    const vec constants = vec_repeat_lane(lane_load((const char *)map->constants, RSD_LANE));
    const int64_t pixels = map->pixels, src_size = map->src_size, dst_size = map->dst_size;
    const int64_t read = loads_whole ? RSD_LANE : pixels * src_size;
    const int64_t written = stores_whole ? RSD_LANE : pixels * dst_size;
    const int64_t smaller = src_size < dst_size ? src_size : dst_size;
    /* The last lane of the smaller side reaches furthest. */
    const int64_t spare = (count - (lanes - 1) * pixels) * smaller - RSD_LANE;
    const int64_t vectors = spare < 0 ? 0 : 1 + spare / (lanes * pixels * smaller);

    PARTLY_UNROLLED
    for (int64_t i = 0; i < vectors; i++) {
        lane loaded[LANES_PER_VECTOR];
        UNROLLED
        for (int l = 0; l < LANES_PER_VECTOR; l++)
            loaded[l] = loads_whole ? (lane){0} : lane_load(from + l % lanes * read, RSD_LANE);

        const vec mapped =
            vec_lookup(loads_whole ? vec_load(from) : vec_from_lanes(loaded), indices) | constants;
        if (stores_whole) {
            vec_store(to, mapped);
        } else {
            UNROLLED
            for (int l = 0; l < lanes; l++)
                lane_store_piece(to + l * written, vec_lane(mapped, l), 0, RSD_LANE);
        }
        from += lanes * read;
        to += lanes * written;
    }
    return vectors * lanes * pixels;
}

/* For pixels that grow to fill a lane: it is shifted back to end with the run, on both sides. */
INLINE void map_last_lane(char *dst_end, const char *src_end, const struct rsd_byte_map *map)
{
    const uint8_t unused = (uint8_t)(RSD_LANE - map->pixels * map->src_size);
    const vec indices = vec_repeat_lane(lane_load((const char *)map->indices, RSD_LANE) + unused);
    const vec picked =
        vec_lookup(vec_repeat_lane(lane_load(src_end - RSD_LANE, RSD_LANE)), indices);

    lane_store_piece(dst_end - RSD_LANE,
                     vec_lane(picked, 0) | lane_load((const char *)map->constants, RSD_LANE), 0,
                     RSD_LANE);
}

INLINE int64_t map_vectors(char *to, const char *from, int64_t count,
                           const struct rsd_byte_map *map)
{
    const bool loads_whole = map->pixels * map->src_size == RSD_LANE;
    const bool stores_whole = map->pixels * map->dst_size == RSD_LANE;
    int64_t done = loads_whole && stores_whole
                       ? map_lanes(to, from, count, map, LANES_PER_VECTOR, true, true)
                   : loads_whole  ? map_lanes(to, from, count, map, LANES_PER_VECTOR, true, false)
                   : stores_whole ? map_lanes(to, from, count, map, LANES_PER_VECTOR, false, true)
                                  : map_lanes(to, from, count, map, LANES_PER_VECTOR, false, false);

    done += map_lanes(to + done * map->dst_size, from + done * map->src_size, count - done, map, 1,
                      false, false);
    if (loads_whole || !stores_whole || done == 0 || count - done > map->pixels)
        return done;
    map_last_lane(to + count * map->dst_size, from + count * map->src_size, map);
    return count;
}
#endif

static void WITH_SUFFIX(map_bytes, SET)(char *to, const char *from, int64_t count,
                                        const struct rsd_byte_map *given)
{
    const struct rsd_byte_map map = *given; /* no store can alias it */
    int64_t done = 0;

#ifdef VEC_HAS_LOOKUP
    done = map_vectors(to, from, count, &map);
#endif
    for (; done < count; done++)
        map_pixel(to + done * map.dst_size, from + done * map.src_size, &map);
}

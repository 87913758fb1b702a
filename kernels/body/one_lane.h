/* The primitives that are trivial where a vector is one lane. Include it once `vec` is defined. */

#define VEC_BYTES 16

INLINE vec vec_load(const char *from)
{
    return (vec)lane_load(from, RSD_LANE);
}

INLINE void vec_store(char *to, vec v)
{
    memcpy(to, &v, sizeof v);
}

INLINE vec vec_from_lanes(const lane *lanes)
{
    return (vec)lanes[0];
}

INLINE vec vec_repeat_lane(lane repeated)
{
    return (vec)repeated;
}

INLINE lane vec_lane(vec v, int index)
{
    (void)index;
    return (lane)v;
}

INLINE void vec_transpose_lanes(const vec *v)
{
    (void)v;
}

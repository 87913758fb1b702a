/* The memory that a schedule points into. The planner takes none from anywhere else. */
#ifndef RSD_SCHEDULE_ARENA_H
#define RSD_SCHEDULE_ARENA_H

#include <stddef.h>

#include "src/base/check.h"

/*
 * Tables and patterns are optional: the planner does without them once they would pass their share.
 * The rest of a schedule is six tilings and four routes at most, with a loop for each axis that
 * they span. A nest that is cut up has at most 49 axes, and a staged panel 16.
 */
enum { RSD_OPTIONAL_BYTES = 20 << 10, RSD_SCHEDULE_BYTES = 48 << 10 };

struct rsd_arena {
    char *next, *end;
    size_t optional_left;
    char *furthest; /* that `next` has been */
};

/* `memory` is aligned for a pointer and an int64_t. */
static inline struct rsd_arena rsd_arena_in(void *memory, size_t size)
{
    return (struct rsd_arena){memory, (char *)memory + size, RSD_OPTIONAL_BYTES, memory};
}

/* Gives back all that was taken since `before`. */
static inline void rsd_rewind(struct rsd_arena *arena, const struct rsd_arena *before)
{
    arena->next = before->next;
    arena->optional_left = before->optional_left;
}

static inline void *rsd_take(struct rsd_arena *arena, size_t size)
{
    char *const taken = arena->next;

    size = (size + 7) & ~(size_t)7;
    RSD_CHECK(size <= (size_t)(arena->end - taken));
    arena->next += size;
    if (arena->next > arena->furthest)
        arena->furthest = arena->next;
    return taken;
}

static inline void *rsd_take_optional(struct rsd_arena *arena, size_t size)
{
    RSD_CHECK(size <= arena->optional_left);
    arena->optional_left -= size;
    return rsd_take(arena, size);
}

#endif

#include "src/in_place/cycles.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    MOST_PIECE = 64 << 10, /* a larger cell goes round in several */
    AHEAD = 4,             /* cells */
    PREFETCHED = 1024      /* bytes of each: the hardware takes over from there */
};

int64_t rsd_cycles_scratch(int64_t cell, int64_t cells)
{
    return rsd_min(cell, MOST_PIECE) + rsd_divide_up(cells, 8);
}

/* The same piece of every cell. */
struct pieces {
    char *first;
    int64_t size;
    const struct rsd_nest *nest;
    char *spare;
    unsigned char *done;
};

static char *piece_of(int64_t cell, const struct pieces *pieces)
{
    return pieces->first + cell * pieces->nest->axes[0].extent;
}

static int64_t prefetch_source_of(int64_t cell, const struct pieces *pieces)
{
    const struct rsd_nest *const nest = pieces->nest;
    const int64_t source =
        (nest->origin.src + rsd_offset_of(nest->axes + 1, nest->count - 1, cell).src) /
        nest->axes[0].extent;

    for (int64_t at = 0; at < rsd_min(pieces->size, PREFETCHED); at += RSD_LINE)
        rsd_prefetch((uintptr_t)piece_of(source, pieces), at, false);
    return source;
}

static void follow_cycle(int64_t first, const struct pieces *pieces)
{
    int64_t coming[AHEAD], furthest = prefetch_source_of(first, pieces);

    if (furthest == first)
        return;
    memcpy(pieces->spare, piece_of(first, pieces), (size_t)pieces->size);
    for (int64_t cell = first, i = -AHEAD;; i++) {
        int64_t *const slot = &coming[(i + AHEAD) % AHEAD];
        if (i >= 0) {
            const int64_t source = *slot;
            memcpy(piece_of(cell, pieces),
                   source == first ? pieces->spare : piece_of(source, pieces),
                   (size_t)pieces->size);
            pieces->done[cell / 8] |= (unsigned char)(1 << cell % 8);
            if (source == first)
                return;
            cell = source;
        }
        *slot = furthest;
        if (furthest != first)
            furthest = prefetch_source_of(furthest, pieces);
    }
}

void rsd_follow_cycles(char *low, const struct rsd_nest *nest, char *scratch)
{
    const int64_t bytes = nest->axes[0].extent, cells = rsd_nest_units(nest) / bytes;
    unsigned char *const done = (unsigned char *)scratch + rsd_min(bytes, MOST_PIECE);

    for (int64_t at = 0; at < bytes; at += MOST_PIECE) {
        const struct pieces pieces = {low + at, rsd_min(bytes - at, MOST_PIECE), nest, scratch,
                                      done};
        memset(done, 0, (size_t)rsd_divide_up(cells, 8));
        for (int64_t cell = 0; cell < cells; cell++)
            if (!(done[cell / 8] >> cell % 8 & 1))
                follow_cycle(cell, &pieces);
    }
}

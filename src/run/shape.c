#include "src/run/shape.h"

#include "src/base/arithmetic.h"
#include "src/plan/box.h"

/* Prefetches go out between slices of about this many bytes. A CPU drops a longer burst. */
enum { SLICE_BYTES = 4096 };

/* Where there is a stage, filling it and draining it share the prefetching equally. */
static struct rsd_slices slices_of(const struct rsd_schedule *s, int rows, int block_rows,
                                   int64_t units)
{
    if (!s->prefetches[RSD_SRC])
        return (struct rsd_slices){rows, 0};

    const int64_t row_units = rsd_divide_up(units, rows);
    const int64_t slice_rows =
        rsd_divide_up(s->route == RSD_DIRECT ? SLICE_BYTES / 2 : SLICE_BYTES,
                      row_units * rsd_max(s->nest.axes[0].src, s->nest.axes[0].dst));
    return (struct rsd_slices){(int)rsd_round_up(slice_rows, block_rows),
                               s->route == RSD_DIRECT ? row_units : rsd_divide_up(row_units, 2)};
}

/* Returns how many entries it took. */
static int tabulate_drain(struct rsd_shape *shape, const struct rsd_schedule *s, const int64_t *box)
{
    const struct rsd_axis *const axes = s->nest.axes;
    const int64_t piece = rsd_volume(box, 0, s->dense_axes) * axes[0].dst;
    int piece_count = 1, run_count = 1;

    struct rsd_offset *const pieces = shape->entries;
    pieces[0] = (struct rsd_offset){0, 0};
    for (int k = s->dense_axes; k < s->run_axes; k++)
        piece_count = rsd_tabulate(pieces, piece_count,
                                   (struct rsd_axis){box[k], piece_count * piece, axes[k].dst});

    struct rsd_offset *const runs = pieces + piece_count;
    runs[0] = (struct rsd_offset){0, 0};
    shape->drain_alignment = (uintptr_t)piece;
    for (int k = s->run_axes; k < s->nest.count; k++) {
        run_count = rsd_tabulate(
            runs, run_count, (struct rsd_axis){box[k], s->gather.nest.axes[k].dst, axes[k].dst});
        shape->drain_alignment |= (uintptr_t)axes[k].dst;
    }

    shape->drain =
        (struct rsd_grid){runs, pieces, run_count, piece_count, (size_t)piece, NULL, false};
    shape->drain_slices = slices_of(s, run_count, 1, rsd_volume(box, 0, s->nest.count));
    return piece_count + run_count;
}

void rsd_shape_init(struct rsd_shape *shape, const struct rsd_schedule *s, const int64_t *box,
                    uint64_t cut)
{
    const struct rsd_period period = s->method.period;
    const bool keeps_method =
        !cut || (s->method.family == RSD_SHUFFLE && box[period.axis] >= period.extent);
    const struct rsd_method method = keeps_method ? s->method : rsd_choose_method(&s->gather, box);
    const int taken = s->route == RSD_DIRECT ? 0 : tabulate_drain(shape, s, box);

    shape->cut = cut;
    shape->is_gathered = s->filtered && rsd_volume(box, 1, s->nest.count) == 1;
    shape->kernel = NULL;
    if (cut && taken + rsd_grid_entries(&method, &s->gather, box) > RSD_TABLE_ENTRIES)
        return;
    shape->kernel = method.run;
    rsd_build_grid(&shape->gather, shape->entries + taken, &method, &s->gather, box);
    shape->gather.pattern = &s->pattern;
    shape->gather_slices = slices_of(s, shape->gather.row_count,
                                     method.packed == RSD_PACKED_SRC ? 1 : method.block_rows,
                                     rsd_volume(box, 0, s->nest.count));
}

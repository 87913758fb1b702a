/* How the command line and the suites' tables describe a row: as a view of a dense array, which
 * goes to a dense destination. Lists of numbers have commas between them. */
#ifndef BENCH_RECIPE_H
#define BENCH_RECIPE_H

#include "bench/job.h"
#include "bench/workloads.h"

struct recipe {
    /* GROUP/NAME. A `*` in the name and in the shape follows the size that the row is made for. */
    const char *name, *type, *shape;

    /* For an operation, the view is its side that is whole. The numbers are a pad's borders, the
     * sizes of the parts (the last repeats), a pack's tiles, or the source's size and then the
     * indices (-1 is the value). A take or a put without them shuffles. */
    restride_operation_kind kind;
    int dim;
    const char *numbers;

    const char *slice, *flip, *permute, *to; /* as the options of these names */
    const char *scaling;                     /* as the column src_scaling */
    restride_function function;
    const char *scale_type, *blocks; /* to quantise or dequantise */
    int bits; /* of the source's fields, or if negative of the destination's */
    enum {
        PIXELS = 1,       /* the last dimension is one element */
        REFLECTED = 2,    /* a pad's mode */
        CROPPED = 4,      /* each part is cut from a larger image, and every other is mirrored */
        SWAPPED = 8,      /* the source's byte order */
        TABLE = 16,       /* the source's codes are looked up */
        GGUF = 32,        /* a block starts with its scale, and its two halves share each byte */
        ZERO_POINT = 64,  /* of 8 */
        BLOCK_BIAS = 128, /* after the scale */
        TRANSPOSED = 256, /* the shape is that of a matrix's transpose */
    } traits;
};

#define NORMALISED(dim) .to = "f32", .scaling = (dim)
#define BLOCKS(type, sizes) .scale_type = (type), .blocks = (sizes)

/* Returns how many there are. Dies with the option's name if one is out of range. */
int read_numbers(const char *option, const char *text, int64_t least, int64_t most,
                 int64_t *numbers);

/* `kib` is the size of the wider side. Dies on a bad option. */
struct workload recipe_workload(const struct recipe *recipe, int kib);

/* As job_prepare(), with the recipe's operation and format. The last tiles of a pack lack `missing`
 * indices. */
struct job recipe_job(struct contest *contest, int missing);

#endif

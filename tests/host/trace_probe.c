/* usage: trace_probe everyday | operations | many FIRST COUNT
 * Makes the copies that trace.sh expects in a trace, and fails if one is wrong. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <restride/operation.h>

static unsigned char from[1 << 16], to[1 << 16];

static void must(restride_status status)
{
    if (status != RESTRIDE_OK)
        exit(EXIT_FAILURE);
}

static restride_tensor matrix(void *data, size_t elem_size, int64_t rows, int64_t columns)
{
    restride_tensor tensor;

    must(restride_wrap(&tensor, data, elem_size, 2, (int64_t[]){rows, columns}));
    return tensor;
}

static void copy_everyday_layouts(void)
{
    restride_tensor bytes = matrix(from, 1, 3, 2), floats = matrix(to, 4, 2, 3);
    const restride_tensor dense = matrix(to, 1, 2, 3), empty = matrix(to, 1, 0, 3);
    const restride_tensor halves = matrix(from, RESTRIDE_HALF_BYTE, 2, 3);
    restride_transform *relu;
    restride_plan *plan;

    memcpy(from, "abcdef", sizeof "abcdef");
    must(restride_permute(&bytes, &bytes, (int[]){1, 0}));
    for (int again = 0; again < 5; again++)
        must(restride_copy(&dense, &bytes, NULL));
    if (memcmp(to, "acebdf", 6) != 0 || chdir("/") != 0)
        exit(EXIT_FAILURE);

    must(restride_copy(&empty, &empty, NULL));
    must(restride_convert(&floats, RESTRIDE_F32, &bytes, RESTRIDE_U8, NULL, NULL));
    must(restride_convert(&floats, RESTRIDE_F32, &bytes, RESTRIDE_I8, NULL, NULL));
    must(restride_convert(&floats, RESTRIDE_F32, &halves, RESTRIDE_I4, NULL, NULL));

    must(restride_transform_create(&relu));
    must(restride_transform_set_function(relu, RESTRIDE_RELU));
    must(restride_transform_set_scales(relu, 0, 2, (double[]){2, 3}, NULL));
    must(restride_plan_convert(&plan, &floats, RESTRIDE_F32, &bytes, RESTRIDE_U8, relu, NULL));
    restride_plan_destroy(plan);
    restride_transform_destroy(relu);

    floats.strides[1] = -1;
    floats.offset = 2;
    must(restride_plan_copy(&plan, &floats, &floats, NULL));
    restride_plan_destroy(plan);
}

/* Each keeps the bits, and then converts and scales. It runs in parts, and whole. */
static void run_every_operation(void)
{
    restride_conversion widen = {.dst_type = RESTRIDE_F32, .src_type = RESTRIDE_U8};
    const int64_t indices[] = {2, 0, 1, 1, 0};
    restride_transform *scaling;

    must(restride_transform_create(&scaling));
    must(restride_transform_set_scales(scaling, 0, 2, (double[]){2, 3}, NULL));
    widen.transform = scaling;
    for (size_t size = 1; size <= 4; size += 3) {
        const restride_tensor narrow = matrix(from, 1, 2, 3), wide = matrix(from, 1, 2, 6);
        const restride_tensor small = matrix(to, size, 2, 3), large = matrix(to, size, 2, 6);
        const restride_tensor five = matrix(to, size, 2, 5), row = matrix(from, 1, 1, 6);
        const restride_tensor uneven[] = {matrix(to, size, 2, 1), matrix(&to[100], size, 2, 5)};
        restride_tensor dst_tiles, src_tiles;
        must(restride_wrap(&dst_tiles, to, size, 3, (int64_t[]){2, 2, 2}));
        must(restride_wrap(&src_tiles, from, 1, 3, (int64_t[]){2, 2, 2}));

        restride_operation operations[] = {
            {.kind = RESTRIDE_OPERATION_COPY, &small, &narrow},
            {RESTRIDE_OPERATION_FILL, &small, .value = "v"},
            {RESTRIDE_OPERATION_PAD, &five, &narrow, .before = (int64_t[]){0, 1}},
            {RESTRIDE_OPERATION_CONCAT, &large, &row, 2, .addresses = (void *[]){from, &from[100]}},
            {RESTRIDE_OPERATION_SPLIT, uneven, &wide, 2, .dim = 1},
            {RESTRIDE_OPERATION_TAKE, &five, &narrow, .dim = 1, .indices = indices},
            {RESTRIDE_OPERATION_PUT, &five, &narrow, .dim = 1, .indices = indices},
            {RESTRIDE_OPERATION_PACK, &dst_tiles, &narrow, 1, .dims = (int[]){1}},
            {RESTRIDE_OPERATION_UNPACK, &small, &src_tiles, 1, .dims = (int[]){1}}};
        for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
            operations[i].conversion = size > 1 ? &widen : NULL;
            for (int part = 0; part < 2; part++)
                must(restride_run_part(&operations[i], NULL, part, 2));
            must(restride_run(&operations[i], NULL));
        }
    }
    restride_transform_destroy(scaling);
}

static void *plan_many_layouts(void *argument)
{
    const long *const range = argument;

    for (long columns = range[0]; columns < range[0] + range[1]; columns++) {
        const restride_tensor dst = matrix(to, 1, 1, columns), src = matrix(from, 1, 1, columns);
        restride_plan *plan;

        must(restride_plan_copy(&plan, &dst, &src, NULL));
        restride_plan_destroy(plan);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        (argc > 1 && strcmp(argv[1], "operations") == 0 ? run_every_operation
                                                        : copy_everyday_layouts)();
        return EXIT_SUCCESS;
    }

    long range[] = {strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10)};
    pthread_t other;
    if (pthread_create(&other, NULL, plan_many_layouts, range) != 0)
        return EXIT_FAILURE;
    plan_many_layouts(range);
    return pthread_join(other, NULL);
}

/* usage: trace_probe everyday | many FIRST COUNT
 * Makes the copies that trace.sh expects in a trace, and fails if one is wrong. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <restride/restride.h>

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
        copy_everyday_layouts();
        return EXIT_SUCCESS;
    }

    long range[] = {strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10)};
    pthread_t other;
    if (pthread_create(&other, NULL, plan_many_layouts, range) != 0)
        return EXIT_FAILURE;
    plan_many_layouts(range);
    return pthread_join(other, NULL);
}

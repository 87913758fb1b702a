/* The main job, a view and a transpose: each is checked, and timed beside a plain loop. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <restride/restride.h>

enum { REPEATS = 3 };

static void must(restride_status status)
{
    if (status != RESTRIDE_OK) {
        fprintf(stderr, "quickstart: %s\n", restride_last_error());
        exit(EXIT_FAILURE);
    }
}

static size_t bytes_of(const restride_tensor *tensor)
{
    size_t bytes = tensor->elem_size;

    for (int k = 0; k < tensor->rank; k++)
        bytes *= (size_t)tensor->sizes[k];
    return bytes;
}

/* ---- Four ways to make int64 of rank 4 dense ---- */

static void loop_into(void *buffer, const restride_tensor *src)
{
    const int64_t *const from = (const int64_t *)src->data + src->offset;
    const int64_t n0 = src->sizes[0], n1 = src->sizes[1], n2 = src->sizes[2], n3 = src->sizes[3];
    const int64_t s0 = src->strides[0], s1 = src->strides[1];
    const int64_t s2 = src->strides[2], s3 = src->strides[3];
    int64_t *to = buffer;

    for (int64_t i = 0; i < n0; i++)
        for (int64_t j = 0; j < n1; j++)
            for (int64_t k = 0; k < n2; k++)
                for (int64_t l = 0; l < n3; l++)
                    *to++ = from[i * s0 + j * s1 + k * s2 + l * s3];
}

static void loop_fresh(void *unused, const restride_tensor *src)
{
    void *volatile buffer = malloc(bytes_of(src)); /* volatile, or the compiler drops it all */

    (void)unused;
    if (!buffer)
        exit(EXIT_FAILURE);
    loop_into(buffer, src);
    free(buffer);
}

static void restride_into(void *buffer, const restride_tensor *src)
{
    restride_tensor dst;

    must(restride_wrap(&dst, buffer, src->elem_size, src->rank, src->sizes));
    must(restride_copy(&dst, src, NULL));
}

static void restride_fresh(void *unused, const restride_tensor *src)
{
    restride_tensor flat;

    (void)unused;
    must(restride_reshape(&flat, src, 1, (int64_t[]){-1}, RESTRIDE_COPY_ALWAYS, NULL));
    restride_release(&flat);
}

/* ---- The report ---- */

static double nanoseconds_since(const struct timespec *start)
{
    struct timespec now;

    timespec_get(&now, TIME_UTC);
    return (double)(now.tv_sec - start->tv_sec) * 1e9 + (double)(now.tv_nsec - start->tv_nsec);
}

typedef void copier(void *buffer, const restride_tensor *src);

static double best_speed(copier *copy, void *buffer, const restride_tensor *src)
{
    double best = 0;

    for (int repeat = 0; repeat < REPEATS; repeat++) {
        struct timespec start;
        timespec_get(&start, TIME_UTC);
        copy(buffer, src);
        const double speed = (double)bytes_of(src) / nanoseconds_since(&start);
        best = speed > best ? speed : best;
    }
    return best;
}

static void compare(const char *what, copier *ours, copier *loop, void *buffer,
                    const restride_tensor *src)
{
    const double fast = best_speed(ours, buffer, src), plain = best_speed(loop, buffer, src);

    printf("  %-22s %5.1f GB/s   plain loop %5.1f GB/s   %4.1fx\n", what, fast, plain,
           fast / plain);
}

/* `result` holds the elements of `src`, which has rank 4 or less. */
static void report(const char *title, const restride_tensor *result, const restride_tensor *src)
{
    static const char *const classes[] = {"contiguous", "inner-contiguous", "general"};
    int64_t sizes[4] = {1, 1, 1, 1};
    restride_tensor wide, expected;
    restride_plan *plan;

    memcpy(sizes + 4 - src->rank, src->sizes, (size_t)src->rank * sizeof *sizes);
    must(restride_reshape(&wide, src, 4, sizes, RESTRIDE_COPY_NEVER, NULL));
    must(restride_allocate(&expected, sizeof(int64_t), 4, sizes, NULL));
    loop_into(expected.data, &wide);
    if (!restride_is_dense(result) ||
        memcmp((int64_t *)result->data + result->offset, expected.data, bytes_of(src)) != 0) {
        fprintf(stderr, "quickstart: wrong result: %s\n", title);
        exit(EXIT_FAILURE);
    }

    must(restride_plan_copy(&plan, &expected, &wide, NULL));
    printf("\n%s\n  %.0f MB, checked: %s\n", title, (double)bytes_of(src) / 1e6,
           result->allocation ? "a copy" : "a view, so nothing moved. A copy of it would be:");
    printf("  class %s, kernel %s\n", classes[restride_plan_class(plan)],
           restride_plan_kernel(plan));
    compare("allocate, copy, free", restride_fresh, loop_fresh, NULL, &wide);
    compare("copy alone", restride_into, loop_into, expected.data, &wide);

    restride_plan_destroy(plan);
    restride_release(&expected);
}

int main(void)
{
    restride_tensor whole, part, result;

    printf("restride %s on %s\n", restride_version(), restride_isa());
    must(restride_allocate(&whole, sizeof(int64_t), 4, (int64_t[]){90, 80, 70, 16}, NULL));
    for (size_t i = 0; i < bytes_of(&whole) / sizeof(int64_t); i++)
        ((int64_t *)whole.data)[i] = (int64_t)i;

    /* whole[1:88, 1:79, 1:69, 2:14] has gaps, so no strides can collapse it. */
    must(restride_slice(&part, &whole, 0, 1, 87, 1));
    must(restride_slice(&part, &part, 1, 1, 78, 1));
    must(restride_slice(&part, &part, 2, 1, 68, 1));
    must(restride_slice(&part, &part, 3, 2, 12, 1));
    must(restride_collapse(&result, &part, 2, (int[]){1, 3}, RESTRIDE_COPY_IF_NEEDED, NULL));
    report("Slice 87x78x68x12 int64 out of 90x80x70x16, and collapse it to 87x63648", &result,
           &part);
    restride_release(&result);

    /* whole[1:88] has none, so the same call gives a view. */
    must(restride_slice(&part, &whole, 0, 1, 87, 1));
    must(restride_collapse(&result, &part, 2, (int[]){1, 3}, RESTRIDE_COPY_IF_NEEDED, NULL));
    report("Slice 87x80x70x16 out of it, and collapse that to 87x89600", &result, &part);
    restride_release(&result);

    /* Swapping strides moves nothing. Asking for a dense result does. */
    must(restride_collapse(&part, &whole, 2, (int[]){2, 2}, RESTRIDE_COPY_NEVER, NULL));
    must(restride_permute(&part, &part, (int[]){1, 0}));
    must(restride_reshape(&result, &part, 2, part.sizes, RESTRIDE_COPY_UNLESS_DENSE, NULL));
    report("Transpose 7200x1120 to 1120x7200", &result, &part);
    restride_release(&result);

    restride_release(&whole);
    return EXIT_SUCCESS;
}

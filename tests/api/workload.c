#include "tests/api/workload.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 17, PARTS = 3 };

static const struct {
    size_t elem_size;
    int64_t offset;
    int rank;
    int64_t sizes[12], strides[12];
} layouts[WORKLOAD_COPIES] = {
    {1, 3, 1, {100000}, {1}},
    {8, 5, 2, {100, 99}, {120, 1}},
    {4, 0, 2, {150, 130}, {1, 150}},
    {1, 0, 2, {256, 384}, {1, 256}},
    {1, 0, 3, {3, 150, 200}, {1, 600, 3}},
    {2, 49999, 1, {50000}, {-1}},
    {12, 0, 3, {20, 21, 22}, {21, 1, 420}},
    {4, 0, 2, {5000, 5}, {2, 0}},
    {16,
     0,
     12,
     {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2},
     {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048}},
};

struct workload *workload_create(int threads)
{
    struct workload *const workload = malloc(sizeof *workload);
    uint64_t seed = test_seed(7);

    assert_non_null(workload);
    workload->options = eager_options(threads);
    workload->buffer = allocate_bytes(BUFFER_BYTES);
    random_fill(&seed, workload->buffer.data, BUFFER_BYTES);

    for (int k = 0; k < WORKLOAD_COPIES; k++) {
        struct known_copy *const copy = &workload->copies[k];
        const restride_tensor *const src = &copy->src;

        copy->src = make_tensor(workload->buffer.data, layouts[k].elem_size, layouts[k].offset,
                                layouts[k].rank, layouts[k].sizes, layouts[k].strides);
        assert_ok(restride_allocate(&copy->expected, src->elem_size, src->rank, src->sizes, NULL));
        naive_copy(&copy->expected, src);
        assert_ok(restride_plan_copy(&copy->plan, &copy->expected, src, workload->options));
    }
    return workload;
}

void workload_destroy(struct workload *workload)
{
    for (int k = 0; k < WORKLOAD_COPIES; k++) {
        restride_plan_destroy(workload->copies[k].plan);
        restride_release(&workload->copies[k].expected);
    }
    restride_release(&workload->buffer);
    restride_options_destroy(workload->options);
    free(workload);
}

/* Clears the result, so that the next attempt has to write it again. */
static bool check_and_clear(void *result, const struct known_copy *copy)
{
    const size_t bytes = (size_t)element_count(&copy->src) * copy->src.elem_size;
    const bool right = memcmp(result, copy->expected.data, bytes) == 0;

    memset(result, 0, bytes);
    return right;
}

static bool copy_is_right(const struct known_copy *copy, const restride_options *options,
                          void *scratch)
{
    restride_tensor out;

    if (restride_reshape(&out, &copy->src, 1, DIMS(-1), RESTRIDE_COPY_ALWAYS, options) !=
        RESTRIDE_OK)
        return false;
    bool right = check_and_clear(out.data, copy);

    right &= restride_plan_run(copy->plan, out.data, copy->src.data) == RESTRIDE_OK;
    right &= check_and_clear(out.data, copy);

    for (int part = PARTS - 1; part >= 0; part--)
        right &= restride_plan_run_part(copy->plan, out.data, copy->src.data, part, PARTS) ==
                 RESTRIDE_OK;
    right &= check_and_clear(out.data, copy);
    restride_release(&out);

    memcpy(scratch, copy->src.data, BUFFER_BYTES);
    right &= restride_plan_run(copy->plan, scratch, scratch) == RESTRIDE_OK;
    return right && check_and_clear(scratch, copy);
}

bool workload_is_right(const struct workload *workload)
{
    void *const scratch = malloc(BUFFER_BYTES);
    bool right = scratch != NULL;

    for (int k = 0; k < WORKLOAD_COPIES && right; k++)
        right = copy_is_right(&workload->copies[k], workload->options, scratch);
    free(scratch);
    return right;
}

bool large_block_is_private(uint64_t *seed)
{
    const int64_t count = random_between(seed, 4 << 20, 5 << 20);
    const uint64_t mark = random_next(seed);
    restride_tensor block;

    if (restride_allocate(&block, sizeof mark, 1, &count, NULL) != RESTRIDE_OK)
        return false;
    volatile uint64_t *const words = block.data;
    words[0] = words[count - 1] = mark;
    sched_yield();
    const bool intact = words[0] == mark && words[count - 1] == mark;
    restride_release(&block);
    return intact;
}

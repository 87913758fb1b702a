/* memrefCopy against the loop that the stock routine is. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <restride/mlir.h>

#include "tests/support/support.h"

enum { MAX_RANK = 300 };

struct descriptor {
    void *allocated, *aligned;
    int64_t offset, dims[2 * MAX_RANK];
};

/* Spreads the dimensions over `rank` of them, among others of size 1 with absurd strides. */
static void describe(struct descriptor *out, const restride_tensor *tensor, int rank)
{
    *out = (struct descriptor){.aligned = tensor->data, .offset = tensor->offset};
    for (int k = 0; k < rank; k++) {
        out->dims[k] = 1;
        out->dims[rank + k] = INT64_MAX - k;
    }
    for (int k = 0; k < tensor->rank; k++) {
        const int dim = k * rank / tensor->rank;
        out->dims[dim] = tensor->sizes[k];
        out->dims[rank + dim] = tensor->strides[k];
    }
}

static void copy(const restride_tensor *dst, const restride_tensor *src, int rank)
{
    struct descriptor to, from;

    describe(&to, dst, rank);
    describe(&from, src, rank);
    memrefCopy((int64_t)src->elem_size, &(restride_unranked_memref){rank, &from},
               &(restride_unranked_memref){rank, &to});
}

/* Gives it strides of any sign, which often repeat elements. Returns the bytes that it spans. */
static size_t scatter(restride_tensor *tensor, uint64_t *seed)
{
    const int64_t limit = random_between(seed, 0, 1) ? 3 : 200;
    int64_t span = 1;

    tensor->offset = 0;
    for (int k = 0; k < tensor->rank; k++) {
        const int64_t stride = tensor->strides[k] = random_between(seed, -limit, limit);
        const int64_t reach = tensor->sizes[k] ? (tensor->sizes[k] - 1) * llabs(stride) : 0;
        span += reach;
        tensor->offset += stride < 0 ? reach : 0;
    }
    return (size_t)span * tensor->elem_size;
}

/* restride_copy() refuses NULL data, but compiled code adds the offset to it all the same. */
static restride_tensor from_null(restride_tensor tensor)
{
    tensor.offset += (int64_t)((uintptr_t)tensor.data / tensor.elem_size);
    tensor.data = NULL;
    return tensor;
}

static void check_random_layouts(bool force_fallback)
{
    static const size_t elem_sizes[] = {1, 2, 4, 8, 16, 3, 12, 48};
    uint64_t seed = test_seed(1);

    for (int round = 0; round < 3000; round++) {
        restride_tensor src = {.elem_size =
                                   elem_sizes[random_between(&seed, 0, force_fallback ? 4 : 7)],
                               .rank = (int)random_between(&seed, 0, 4)};
        for (int k = 0; k < src.rank; k++)
            src.sizes[k] = random_between(&seed, round % 8 ? 1 : 0, src.rank < 3 ? 40 : 6);
        restride_tensor dst = src;
        const size_t src_bytes = scatter(&src, &seed), dst_bytes = scatter(&dst, &seed);
        struct guarded from = guarded_map(src_bytes, round & 1),
                       to = guarded_map(dst_bytes, round & 2);
        restride_tensor expected = dst;

        src.data = from.bytes;
        dst.data = to.bytes;
        expected.data = test_malloc(dst_bytes);
        random_fill(&seed, src.data, src_bytes);
        random_fill(&seed, dst.data, dst_bytes);
        memcpy(expected.data, dst.data, dst_bytes);
        naive_copy(&expected, &src);

        if (force_fallback)
            src = from_null(src);
        copy(&dst, &src, round % 5 ? src.rank : (int)random_between(&seed, src.rank, MAX_RANK));
        assert_int_equal(memcmp(dst.data, expected.data, dst_bytes), 0);
        test_free(expected.data);
        guarded_unmap(&from);
        guarded_unmap(&to);
    }
}

static void test_random_layouts(void **state)
{
    (void)state;
    check_random_layouts(false);
}

static void test_fallback(void **state)
{
    (void)state;
    check_random_layouts(true);
}

static void test_overlap_reads_the_source_first(void **state)
{
    unsigned char bytes[100];

    (void)state;
    for (int64_t count = 1; count < 100; count++) {
        const restride_tensor dst = make_tensor(bytes, 1, 1, 1, DIMS(count), DIMS(1));
        const restride_tensor src = make_tensor(bytes, 1, count - 1, 1, DIMS(count), DIMS(-1));
        for (int k = 0; k < 100; k++)
            bytes[k] = (unsigned char)k;
        copy(&dst, &src, 1);
        for (int k = 1; k <= count; k++)
            assert_int_equal(bytes[k], count - k);
    }
}

static void test_nothing_to_copy(void **state)
{
    struct descriptor wide = {0};
    const restride_unranked_memref memref = {100, &wide};
    char byte = 7, other = 9;
    const restride_tensor dst = make_tensor(&byte, 0, 0, 1, DIMS(3), DIMS(1));
    const restride_tensor src = make_tensor(&other, 0, 0, 1, DIMS(3), DIMS(1));

    (void)state;
    for (int k = 0; k < 200; k++)
        wide.dims[k] = k == 99 ? 0 : 2;
    memrefCopy(4, &memref, &memref);
    copy(&dst, &src, 1);
    assert_int_equal(byte, 7);
}

static void test_fallback_says_that_it_ran(void **state)
{
    char line[200] = "", bytes[101] = {[100] = 2};
    const restride_tensor dst = make_tensor(bytes, 1, 0, 1, DIMS(100), DIMS(1));
    const restride_tensor src = from_null(make_tensor(bytes, 1, 100, 1, DIMS(100), DIMS(0)));
    FILE *const log = tmpfile();
    const int saved = dup(STDERR_FILENO);

    (void)state;
    assert_true(log && saved >= 0);
    setenv("RESTRIDE_VERBOSE", "1", 1);
    dup2(fileno(log), STDERR_FILENO);
    copy(&dst, &src, 1);
    dup2(saved, STDERR_FILENO);
    unsetenv("RESTRIDE_VERBOSE");
    close(saved);

    rewind(log);
    assert_non_null(fgets(line, sizeof line, log));
    fclose(log);
    assert_ptr_equal(strstr(line, "restride: memrefCopy takes its serial fallback: "), line);
    assert_int_equal(bytes[99], 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_layouts),
        cmocka_unit_test(test_fallback),
        cmocka_unit_test(test_overlap_reads_the_source_first),
        cmocka_unit_test(test_nothing_to_copy),
        cmocka_unit_test(test_fallback_says_that_it_ran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

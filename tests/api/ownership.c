/* Who owns a result, and where its memory comes from. */
#include <string.h>

#include "tests/api/helpers.h"

static struct ledger ledger;
static restride_options *options;

static int open_ledger(void **state)
{
    (void)state;
    ledger = (struct ledger){0};
    options = ledger_options(&ledger);
    return 0;
}

/* Every test must give back every byte. */
static int close_ledger(void **state)
{
    (void)state;
    restride_options_destroy(options);
    return ledger.live != 0 || ledger.live_bytes != 0;
}

/* 2x3, holding 0 to 5. */
static restride_tensor make_owner(void)
{
    restride_tensor owner = over_counting(0, 1, DIMS(6), DIMS(1));

    assert_ok(restride_reshape(&owner, &owner, 2, DIMS(2, 3), RESTRIDE_COPY_ALWAYS, options));
    return owner;
}

TEST(fresh_tensors_are_dense_and_aligned_at_every_size)
{
    for (int64_t rows = 1; rows < 1 << 22; rows = 2 * rows + 1) {
        restride_tensor tensor;

        assert_ok(restride_allocate(&tensor, 3, 2, DIMS(rows, 5), NULL));
        assert_non_null(tensor.allocation);
        assert_int_equal((uintptr_t)tensor.data % 64, 0);
        assert_int_equal(tensor.offset, 0);
        assert_numbers(tensor.strides, 5, 1);
        memset(element_at(&tensor, 0), 1, 3);
        memset(element_at(&tensor, rows * 5 - 1), 1, 3);
        restride_release(&tensor);
    }
}

TEST(release_frees_and_zeroes_an_owner_alone)
{
    static const restride_tensor zero;
    restride_tensor owner = make_owner(), view;

    assert_ok(restride_flip(&view, &owner, 0));
    assert_null(view.allocation);
    restride_release(&view);
    restride_release(NULL);
    assert_values(view, 3, 4, 5, 0, 1, 2);
    assert_int_equal(ledger.live, 1);

    restride_release(&owner);
    assert_memory_equal(&owner, &zero, sizeof zero);
    restride_release(&owner);
}

TEST(a_view_in_place_keeps_the_allocation)
{
    restride_tensor tensor = make_owner();
    const restride_allocation *const allocation = tensor.allocation;

    assert_ok(restride_slice(&tensor, &tensor, 0, 1, 1, 1));
    assert_ok(restride_permute(&tensor, &tensor, INTS(1, 0)));
    assert_ok(restride_collapse(&tensor, &tensor, 1, INTS(2), RESTRIDE_COPY_UNLESS_DENSE, NULL));
    assert_ok(restride_expand(&tensor, &tensor, INTS(2), 2, DIMS(1, 3)));
    assert_ok(restride_broadcast(&tensor, &tensor, 2, DIMS(2, 3)));
    assert_values(tensor, 3, 4, 5, 3, 4, 5);

    /* Even one with no elements. */
    assert_ok(restride_slice(&tensor, &tensor, 0, 0, 0, 1));
    assert_ok(restride_reshape(&tensor, &tensor, 1, DIMS(0), RESTRIDE_COPY_ALWAYS, NULL));
    assert_ptr_equal(tensor.allocation, allocation);
    restride_release(&tensor);
}

TEST(a_copy_in_place_releases_the_old_allocation)
{
    restride_tensor tensor = make_owner();

    assert_ok(restride_permute(&tensor, &tensor, INTS(1, 0)));
    assert_ok(restride_reshape(&tensor, &tensor, 1, DIMS(6), RESTRIDE_COPY_IF_NEEDED, NULL));
    assert_int_equal(ledger.live, 0);
    assert_values(tensor, 0, 3, 1, 4, 2, 5);
    restride_release(&tensor);
}

TEST(a_copy_elsewhere_leaves_the_source_its_allocation)
{
    restride_tensor owner = make_owner(), copy;

    assert_ok(restride_collapse(&copy, &owner, 1, INTS(2), RESTRIDE_COPY_ALWAYS, options));
    assert_int_equal(ledger.live, 2);
    restride_release(&owner);
    assert_values(copy, 0, 1, 2, 3, 4, 5);
    restride_release(&copy);
}

TEST(a_failure_in_place_keeps_the_tensor)
{
    restride_tensor tensor = make_owner();

    ledger.failing_request = 2;
    assert_fails(restride_reshape(&tensor, &tensor, 1, DIMS(6), RESTRIDE_COPY_ALWAYS, options),
                 RESTRIDE_ERR_NO_MEMORY, "cannot allocate 48 bytes");
    assert_sizes(tensor, 2, 3);
    assert_values(tensor, 0, 1, 2, 3, 4, 5);
    restride_release(&tensor);
}

TEST(a_result_outlives_its_options)
{
    restride_tensor tensor = make_owner();

    restride_options_destroy(options);
    options = NULL;
    restride_release(&tensor);
}

TEST(an_allocator_is_asked_for_the_result_and_no_more)
{
    const int64_t sizes[] = {1, 1000, 40 * MIB + 1};
    restride_tensor tensor;

    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        assert_ok(restride_allocate(&tensor, 1, 1, &sizes[k], options));
        assert_int_equal(ledger.bytes, sizes[k]);
        assert_int_equal(ledger.alignment, 64);
        restride_release(&tensor);
    }
    assert_ok(restride_allocate(&tensor, 1, 1, DIMS(0), options));
    assert_int_equal(ledger.requests, COUNT_OF(sizes));
}

TEST(a_misaligned_block_is_refused_and_given_back)
{
    restride_tensor tensor;

    ledger.misalignment = 16;
    assert_fails(restride_allocate(&tensor, 4, 0, NULL, options), RESTRIDE_ERR_ARGUMENT,
                 "the allocator was asked for 64-byte alignment, but its block starts 16 bytes "
                 "past it");
}

static void never_called(void *context, void *block, size_t bytes)
{
    fail_msg("freed %zu bytes at %p of %p", bytes, block, context);
}

TEST(an_arena_needs_no_free_function)
{
    _Alignas(64) char arena[64];
    restride_tensor tensor;

    assert_ok(restride_options_set_allocator(options, give_context, NULL, arena));
    assert_ok(restride_allocate(&tensor, 1, 1, DIMS(64), options));
    assert_ptr_equal(tensor.data, arena);
    assert_non_null(tensor.allocation);
    restride_release(&tensor);
    assert_null(tensor.data);

    assert_ok(restride_options_set_allocator(options, give_context, NULL, arena + 1));
    assert_int_equal(restride_allocate(&tensor, 1, 0, NULL, options), RESTRIDE_ERR_ARGUMENT);
}

TEST(no_allocator_restores_the_default)
{
    assert_fails(restride_options_set_allocator(options, NULL, never_called, NULL),
                 RESTRIDE_ERR_ARGUMENT, "free_block is set, but allocate is NULL");
    assert_ok(restride_options_set_allocator(options, NULL, NULL, NULL));

    restride_tensor tensor = make_owner();
    assert_int_equal(ledger.requests, 0);
    restride_release(&tensor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(fresh_tensors_are_dense_and_aligned_at_every_size,
                                        open_ledger, close_ledger),
        cmocka_unit_test_setup_teardown(release_frees_and_zeroes_an_owner_alone, open_ledger,
                                        close_ledger),
        cmocka_unit_test_setup_teardown(a_view_in_place_keeps_the_allocation, open_ledger,
                                        close_ledger),
        cmocka_unit_test_setup_teardown(a_copy_in_place_releases_the_old_allocation, open_ledger,
                                        close_ledger),
        cmocka_unit_test_setup_teardown(a_copy_elsewhere_leaves_the_source_its_allocation,
                                        open_ledger, close_ledger),
        cmocka_unit_test_setup_teardown(a_failure_in_place_keeps_the_tensor, open_ledger,
                                        close_ledger),
        cmocka_unit_test_setup_teardown(a_result_outlives_its_options, open_ledger, close_ledger),
        cmocka_unit_test_setup_teardown(an_allocator_is_asked_for_the_result_and_no_more,
                                        open_ledger, close_ledger),
        cmocka_unit_test_setup_teardown(a_misaligned_block_is_refused_and_given_back, open_ledger,
                                        close_ledger),
        cmocka_unit_test_setup_teardown(an_arena_needs_no_free_function, open_ledger, close_ledger),
        cmocka_unit_test_setup_teardown(no_allocator_restores_the_default, open_ledger,
                                        close_ledger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

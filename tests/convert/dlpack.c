/* <restride/dlpack.h>, against whichever DLPack header configure found. */
#include <string.h>

#include "tests/api/helpers.h"

#ifdef HAVE_DLPACK_DLPACK_H

#include <restride/dlpack.h>

static const DLDataType i32 = {kDLInt, 32, 1};
static int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
static int64_t two_by_three[] = {2, 3};

static DLTensor matrix(void)
{
    return (DLTensor){
        .data = numbers, .device = {kDLCPU, 0}, .ndim = 2, .dtype = i32, .shape = two_by_three};
}

static void assert_holds(const DLTensor *described, const int32_t *expected, size_t bytes)
{
    restride_tensor tensor;

    assert_ok(restride_from_dlpack(&tensor, described));
    assert_null(tensor.allocation);
    assert_int_equal((size_t)element_count(&tensor) * tensor.elem_size, bytes);
    for (int64_t k = 0; k < element_count(&tensor); k++)
        assert_memory_equal(element_at(&tensor, k),
                            (const char *)expected + (size_t)k * tensor.elem_size,
                            tensor.elem_size);
}
#define assert_elements(described, ...)                                                            \
    assert_holds(described, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

TEST(borrows_any_layout)
{
    DLTensor tensor = matrix();

    assert_elements(&tensor, 0, 1, 2, 3, 4, 5);
    tensor.dtype.lanes = 2;
    tensor.strides = (int64_t[]){1, 2};
    assert_elements(&tensor, 0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11);
    tensor.byte_offset = 20; /* no multiple of the element size */
    tensor.strides = (int64_t[]){0, -1};
    assert_elements(&tensor, 5, 6, 3, 4, 1, 2, 5, 6, 3, 4, 1, 2);
    tensor.ndim = 0;
    tensor.shape = tensor.strides = NULL;
    assert_elements(&tensor, 5, 6);
}

TEST(borrows_only_what_the_cpu_can_read)
{
    restride_tensor out = {.rank = 77};
    DLTensor tensor = matrix();

    for (int device = 0; device < 20; device++) {
        tensor.device.device_type = (DLDeviceType)device;
        if (device == 1 || device == 3 || device == 11 || device == 13)
            assert_elements(&tensor, 0, 1, 2, 3, 4, 5);
        else
            assert_fails_with(restride_from_dlpack(&out, &tensor), RESTRIDE_ERR_UNSUPPORTED,
                              "device");
    }
    assert_int_equal(out.rank, 77);
}

TEST(elements_must_be_whole_bytes_or_halves)
{
    restride_tensor out;
    DLTensor tensor = matrix();

    tensor.dtype = (DLDataType){kDLInt, 2, 2};
    assert_fails_with(restride_from_dlpack(&out, &tensor), RESTRIDE_ERR_UNSUPPORTED, "4 bits");
    tensor.dtype = (DLDataType){kDLInt, 4, 1};
    assert_ok(restride_from_dlpack(&out, &tensor));
    assert_int_equal(out.elem_size, RESTRIDE_HALF_BYTE);

    DLManagedTensor *managed = NULL;
    assert_fails_with(restride_to_dlpack(&managed, &out, i32), RESTRIDE_ERR_SHAPE, "4-bit");
    out.offset = 3;
    assert_fails_with(restride_to_dlpack(&managed, &out, tensor.dtype), RESTRIDE_ERR_UNSUPPORTED,
                      "mid-byte");
    out.offset = 6;
    assert_ok(restride_to_dlpack(&managed, &out, tensor.dtype));
    assert_ptr_equal(managed->dl_tensor.data, (char *)numbers + 3);
    managed->deleter(managed);

    tensor.dtype.lanes = 0;
    assert_fails_with(restride_from_dlpack(&out, &tensor), RESTRIDE_ERR_ARGUMENT, "0 lanes");
    tensor.dtype.lanes = 2;
    assert_ok(restride_from_dlpack(&out, &tensor));
    assert_int_equal(out.elem_size, 1);
}

TEST(fp4_and_fp6_must_have_their_own_bit_counts)
{
    static const DLDataType right[] = {{15, 6, 4}, {16, 6, 4}, {17, 4, 2}};
    DLManagedTensor *managed = NULL;
    DLTensor tensor = matrix();
    restride_tensor bytes;

    for (size_t k = 0; k < COUNT_OF(right); k++) {
        tensor.dtype = right[k];
        assert_ok(restride_from_dlpack(&bytes, &tensor));
        tensor.dtype = (DLDataType){right[k].code, 8, (uint16_t)bytes.elem_size};
        assert_fails_with(restride_from_dlpack(&bytes, &tensor), RESTRIDE_ERR_UNSUPPORTED, "not 8");
        assert_fails_with(restride_to_dlpack(&managed, &bytes, tensor.dtype),
                          RESTRIDE_ERR_UNSUPPORTED, "not 8");
    }
}

TEST(refuses_malformed_tensors)
{
    restride_tensor out = {.rank = 77};
    DLTensor bad[7];
    const restride_status statuses[] = {
        RESTRIDE_ERR_ARGUMENT, RESTRIDE_ERR_ARGUMENT, RESTRIDE_ERR_ARGUMENT, RESTRIDE_ERR_ARGUMENT,
        RESTRIDE_ERR_ARGUMENT, RESTRIDE_ERR_OVERFLOW, RESTRIDE_ERR_OVERFLOW};

    for (size_t k = 0; k < COUNT_OF(bad); k++)
        bad[k] = matrix();
    bad[0].ndim = -1;
    bad[1].ndim = RESTRIDE_MAX_RANK + 1;
    bad[2].shape = NULL;
    bad[3].shape = (int64_t[]){2, -1};
    bad[4].data = NULL;
    bad[4].byte_offset = 8;
    bad[5].strides = (int64_t[]){1, INT64_MAX};
    bad[6].byte_offset = UINT64_MAX;
    for (size_t k = 0; k < COUNT_OF(bad); k++)
        assert_int_equal(restride_from_dlpack(&out, &bad[k]), statuses[k]);
    assert_fails_with(restride_from_dlpack(&out, NULL), RESTRIDE_ERR_ARGUMENT, "src is NULL");
    assert_fails_with(restride_from_dlpack(NULL, bad), RESTRIDE_ERR_ARGUMENT, "out is NULL");
    assert_int_equal(out.rank, 77);
}

TEST(empty_tensors_need_no_data)
{
    restride_tensor empty;
    DLManagedTensor *managed = NULL;
    DLTensor tensor = matrix();

    tensor.data = NULL;
    tensor.shape = (int64_t[]){2, 0};
    tensor.strides = (int64_t[]){INT64_MAX, INT64_MIN};
    assert_ok(restride_from_dlpack(&empty, &tensor));
    assert_ok(restride_to_dlpack(&managed, &empty, i32));
    assert_null(managed->dl_tensor.data);
    assert_memory_equal(managed->dl_tensor.shape, tensor.shape, 2 * sizeof(int64_t));
    assert_memory_equal(managed->dl_tensor.strides, DIMS(1, 1), 2 * sizeof(int64_t));
    managed->deleter(managed);
}

TEST(meaningless_strides_are_exported_as_dense_ones)
{
    static const struct {
        int64_t sizes[4], strides[4], exported[4];
    } cases[] = {
        {{4, 1, 28, 28}, {784, 5, 28, 1}, {784, 784, 28, 1}},
        {{1, 3, 4, 4}, {0, 16, 4, 1}, {48, 16, 4, 1}},
        {{1, 3, 4, 4}, {-7, 1, 12, 3}, {48, 1, 12, 3}}, /* channels last */
        {{2, 3, 1, 1}, {3, 1, INT64_MAX, 0}, {3, 1, 1, 1}},
        {{2, 0, 3, 4}, {0, 0, 0, 0}, {12, 12, 4, 1}},
        {{0, INT64_MAX, INT64_MAX, 2}, {0, 0, 0, 0}, {2, 2, 2, 1}},
    };

    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        restride_tensor tensor = make_tensor(numbers, 4, 0, 4, cases[k].sizes, cases[k].strides);
        DLManagedTensor *managed = NULL;

        assert_ok(restride_to_dlpack(&managed, &tensor, i32));
        assert_memory_equal(managed->dl_tensor.strides, cases[k].exported, 4 * sizeof(int64_t));
        managed->deleter(managed);
    }
}

TEST(types_map_both_ways)
{
    static const DLDataType dtypes[] = {
        [RESTRIDE_U8] = {1, 8, 1},       [RESTRIDE_I8] = {0, 8, 1},
        [RESTRIDE_U16] = {1, 16, 1},     [RESTRIDE_I16] = {0, 16, 1},
        [RESTRIDE_I32] = {0, 32, 1},     [RESTRIDE_I64] = {0, 64, 1},
        [RESTRIDE_F16] = {2, 16, 1},     [RESTRIDE_BF16] = {4, 16, 1},
        [RESTRIDE_F32] = {2, 32, 1},     [RESTRIDE_F64] = {2, 64, 1},
        [RESTRIDE_BOOL] = {6, 8, 1},     [RESTRIDE_U32] = {1, 32, 1},
        [RESTRIDE_U64] = {1, 64, 1},     [RESTRIDE_F8_E4M3FN] = {10, 8, 1},
        [RESTRIDE_F8_E5M2] = {12, 8, 1}, [RESTRIDE_F8_E8M0] = {14, 8, 1},
        [RESTRIDE_U4] = {1, 4, 1},       [RESTRIDE_I4] = {0, 4, 1},
        [RESTRIDE_F4_E2M1] = {17, 4, 1}};
    const DLDataType u128 = {kDLUInt, 128, 1}, vector = {kDLFloat, 32, 4};
    restride_type type = RESTRIDE_F64;

    for (size_t k = 0; k < COUNT_OF(dtypes); k++) {
        const DLDataType dtype = restride_type_to_dlpack((restride_type)k);
        assert_memory_equal(&dtype, &dtypes[k], sizeof dtype);
        assert_ok(restride_type_from_dlpack(&type, dtype));
        assert_int_equal(type, k);
    }
    assert_int_equal(restride_type_to_dlpack((restride_type)COUNT_OF(dtypes)).bits, 0);
    assert_fails_with(restride_type_from_dlpack(&type, u128), RESTRIDE_ERR_UNSUPPORTED, "128 bits");
    assert_fails_with(restride_type_from_dlpack(&type, vector), RESTRIDE_ERR_UNSUPPORTED,
                      "4 lanes");
}

static struct ledger ledger;

/* An owner that holds 2, 1, 0, 5, 4, 3, so with an offset. */
static restride_tensor flipped_owner(void)
{
    restride_options *const options = ledger_options(&ledger);
    restride_tensor owner;

    assert_ok(restride_allocate(&owner, sizeof(int32_t), 2, two_by_three, options));
    restride_options_destroy(options);
    memcpy(owner.data, numbers, 6 * sizeof(int32_t));
    assert_ok(restride_flip(&owner, &owner, 1));
    assert_int_equal(ledger.live, 1);
    return owner;
}

TEST(the_deleter_releases_an_export)
{
    restride_tensor owner = flipped_owner();
    DLManagedTensor *managed = NULL;

    assert_ok(restride_to_dlpack(&managed, &owner, i32));
    restride_release(&owner);
    memset(&owner, 0xff, sizeof owner);
    assert_int_equal(ledger.live, 1);
    assert_int_equal(managed->dl_tensor.byte_offset, 0);
    assert_elements(&managed->dl_tensor, 2, 1, 0, 5, 4, 3);
    managed->deleter(managed);
    assert_int_equal(ledger.live, 0);
}

TEST(a_refused_export_keeps_its_owner)
{
    restride_tensor owner = flipped_owner();
    DLManagedTensor *managed = NULL;

    assert_fails_with(restride_to_dlpack(&managed, &owner, restride_type_to_dlpack(RESTRIDE_F64)),
                      RESTRIDE_ERR_SHAPE, "8 bytes");
    assert_fails_with(restride_to_dlpack(NULL, &owner, i32), RESTRIDE_ERR_ARGUMENT, "out is NULL");
    assert_fails_with(restride_to_dlpack(&managed, NULL, i32), RESTRIDE_ERR_ARGUMENT, "NULL");
    owner.rank = RESTRIDE_MAX_RANK + 1;
    assert_fails_with(restride_to_dlpack(&managed, &owner, i32), RESTRIDE_ERR_ARGUMENT, "65");
    assert_null(managed);
    restride_release(&owner);
    assert_int_equal(ledger.live, 0);
}

#ifdef DLPACK_MAJOR_VERSION

TEST(versioned_tensors)
{
    restride_tensor owner = flipped_owner(), view;
    DLManagedTensorVersioned *managed = NULL;

    assert_ok(restride_to_dlpack_versioned(&managed, &owner, i32, DLPACK_FLAG_BITMASK_READ_ONLY));
    assert_int_equal(managed->version.major, 1);
    assert_elements(&managed->dl_tensor, 2, 1, 0, 5, 4, 3);

    assert_fails_with(restride_from_dlpack_versioned(&view, managed, RESTRIDE_DLPACK_WRITE),
                      RESTRIDE_ERR_ARGUMENT, "read-only");
    assert_ok(restride_from_dlpack_versioned(&view, managed, RESTRIDE_DLPACK_READ));
    assert_ptr_equal(element_at(&view, 4), element_at(&owner, 4));

    managed->flags = 0;
    managed->version.minor = 99;
    assert_ok(restride_from_dlpack_versioned(&view, managed, RESTRIDE_DLPACK_WRITE));

    managed->dl_tensor.dtype = (DLDataType){kDLUInt, 2, 1};
    assert_fails_with(restride_from_dlpack_versioned(&view, managed, RESTRIDE_DLPACK_READ),
                      RESTRIDE_ERR_UNSUPPORTED, "packed");
    managed->flags = 1 << 2; /* padded */
    assert_ok(restride_from_dlpack_versioned(&view, managed, RESTRIDE_DLPACK_READ));
    assert_int_equal(view.elem_size, 1);

    managed->version.major = 2;
    assert_fails_with(restride_from_dlpack_versioned(&view, managed, RESTRIDE_DLPACK_READ),
                      RESTRIDE_ERR_UNSUPPORTED, "2.99");
    managed->deleter(managed);
    assert_int_equal(ledger.live, 0);
}

#else

TEST(versioned_tensors)
{
    skip_because("needs DLPack 1.x: configure with DLPACK_CFLAGS=-I/its/include");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(borrows_any_layout),
        cmocka_unit_test(borrows_only_what_the_cpu_can_read),
        cmocka_unit_test(elements_must_be_whole_bytes_or_halves),
        cmocka_unit_test(fp4_and_fp6_must_have_their_own_bit_counts),
        cmocka_unit_test(refuses_malformed_tensors),
        cmocka_unit_test(empty_tensors_need_no_data),
        cmocka_unit_test(meaningless_strides_are_exported_as_dense_ones),
        cmocka_unit_test(types_map_both_ways),
        cmocka_unit_test(the_deleter_releases_an_export),
        cmocka_unit_test(a_refused_export_keeps_its_owner),
        cmocka_unit_test(versioned_tensors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

TEST(dlpack)
{
    skip_because("needs DLPack's header (libdlpack-dev on Debian)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dlpack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif

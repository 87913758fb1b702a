/*
 * Borrowing and exporting DLPack tensors.
 *
 * These functions are inline, so they follow the <dlpack/dlpack.h> that the program is built with:
 * 0.6 or later. The versioned ones need 1.x. The rules at the top of restride.h hold here too.
 */
#ifndef RESTRIDE_DLPACK_H
#define RESTRIDE_DLPACK_H

#include <stdlib.h>

#ifndef DLPACK_DLPACK_H_ /* a program may have included its own copy */
#include <dlpack/dlpack.h>
#endif

#include <restride/restride.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Describes the memory of `src`, which must outlive the result. All lanes of a vector type make one
 * element. NULL strides mean row-major, and `byte_offset` is folded into `data`.
 *
 * Memory that the CPU cannot read, and elements that are neither whole bytes nor 4 bits, are
 * refused with RESTRIDE_ERR_UNSUPPORTED.
 */
static inline restride_status restride_from_dlpack(restride_tensor *out, const DLTensor *src);

/*
 * Hands `tensor` to a managed tensor, whose deleter must be called once, from any thread. `dtype`
 * must be as large as an element. DLPack cannot say that 4-bit elements start in mid-byte, so such
 * a tensor is refused with RESTRIDE_ERR_UNSUPPORTED.
 *
 * An owner's allocation moves to the result, and `tensor` then borrows from it. A borrower's memory
 * must outlive the result.
 */
static inline restride_status restride_to_dlpack(DLManagedTensor **out, restride_tensor *tensor,
                                                 DLDataType dtype);

/* Fails with RESTRIDE_ERR_UNSUPPORTED for a type that restride_convert() does not take. */
static inline restride_status restride_type_from_dlpack(restride_type *out, DLDataType dtype);

/* For a value that is no restride_type, the result has 0 bits. */
static inline DLDataType restride_type_to_dlpack(restride_type type);

#ifdef DLPACK_MAJOR_VERSION

typedef enum { RESTRIDE_DLPACK_READ = 0, RESTRIDE_DLPACK_WRITE = 1 } restride_dlpack_access;

/* As restride_from_dlpack(); it never calls the deleter. Another major version is refused with
 * RESTRIDE_ERR_UNSUPPORTED, and write access to a read-only tensor with RESTRIDE_ERR_ARGUMENT. */
static inline restride_status restride_from_dlpack_versioned(restride_tensor *out,
                                                             const DLManagedTensorVersioned *src,
                                                             restride_dlpack_access access);

/* As restride_to_dlpack(). `flags` are DLPack's, such as DLPACK_FLAG_BITMASK_READ_ONLY. */
static inline restride_status restride_to_dlpack_versioned(DLManagedTensorVersioned **out,
                                                           restride_tensor *tensor,
                                                           DLDataType dtype, uint64_t flags);

#endif

/* ---- The implementation. Nothing that is first named below is for programs to call. ---- */

#define RESTRIDE_DLPACK_FAIL(status, ...) (restride_set_error(__VA_ARGS__), (status))

#define RESTRIDE_DLPACK_REQUIRE(argument)                                                          \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_ARGUMENT, "%s is NULL", #argument);           \
    } while (0)

static inline restride_status restride_dlpack_elem_size(size_t *out, DLDataType dtype,
                                                        uint64_t flags)
{
    const uint64_t padded_to_a_byte = 1U << 2; /* a flag since DLPack 1.1 */
    const int padded = dtype.bits < 8 && (flags & padded_to_a_byte);
    const unsigned bits = (unsigned)dtype.bits * dtype.lanes;
    const int fp6_e2m3 = 15, fp6_e3m2 = 16, fp4 = 17; /* codes since DLPack 1.1 */
    const int fixed_bits = dtype.code == fp6_e2m3 || dtype.code == fp6_e3m2 ? 6
                           : dtype.code == fp4                              ? 4
                                                                            : 0;

    if (bits == 0)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_ARGUMENT,
                                    "the DLPack type is empty: %d lanes of %d bits", dtype.lanes,
                                    dtype.bits);
    if (fixed_bits && dtype.bits != fixed_bits)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                                    "DLPack code %d must have %d bits, not %d", dtype.code,
                                    fixed_bits, dtype.bits);
    if (padded && dtype.lanes > 1)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                                    "DLPack does not say how %d padded lanes of %d bits are stored",
                                    dtype.lanes, dtype.bits);
    if (!padded && bits % 8 != 0 && !(dtype.bits == 4 && dtype.lanes == 1))
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                                    "DLPack elements of %u bits are packed; they must be whole "
                                    "bytes, or halves",
                                    bits);
    *out = !padded && bits == 4 ? RESTRIDE_HALF_BYTE : (bits + 7) / 8;
    return RESTRIDE_OK;
}

static inline int restride_dlpack_is_empty(const restride_tensor *tensor)
{
    for (int k = 0; k < tensor->rank; k++)
        if (tensor->sizes[k] == 0)
            return 1;
    return 0;
}

static inline restride_status restride_dlpack_check(const restride_tensor *tensor)
{
    restride_tensor view;

    /* Taking any view checks the layout. */
    const restride_status status = restride_broadcast(&view, tensor, tensor->rank, tensor->sizes);
    if (status == RESTRIDE_OK && !tensor->data && !restride_dlpack_is_empty(tensor))
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_ARGUMENT,
                                    "the tensor has elements, but its data is NULL");
    return status;
}

static inline restride_status restride_dlpack_borrow(restride_tensor *out, const DLTensor *src,
                                                     uint64_t flags)
{
    const int device = (int)src->device.device_type;
    restride_tensor tensor;
    restride_status status;
    size_t elem_size = 0;

    RESTRIDE_DLPACK_REQUIRE(out);
    if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost &&
        device != kDLCUDAManaged)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                                    "the CPU cannot read the memory of DLPack device type %d",
                                    device);
    status = restride_dlpack_elem_size(&elem_size, src->dtype, flags);
    if (status == RESTRIDE_OK)
        status = restride_wrap(&tensor, src->data, elem_size, src->ndim, src->shape);
    if (status != RESTRIDE_OK)
        return status;

    if (src->byte_offset > UINTPTR_MAX - (uintptr_t)src->data)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_OVERFLOW,
                                    "byte_offset %llu from %p leaves the address space",
                                    (unsigned long long)src->byte_offset, src->data);
    if (src->data)
        tensor.data = (char *)src->data + src->byte_offset;
    for (int k = 0; src->strides && k < src->ndim; k++)
        tensor.strides[k] = src->strides[k];
    status = restride_dlpack_check(&tensor);
    if (status == RESTRIDE_OK)
        *out = tensor;
    return status;
}

/* What an export keeps alive. DLPack's shape and strides point into `tensor`. */
struct restride_dlpack_export {
    restride_tensor tensor;
    DLManagedTensor plain;
#ifdef DLPACK_MAJOR_VERSION
    DLManagedTensorVersioned versioned;
#endif
};

static inline void restride_dlpack_free_export(void *context)
{
    restride_release(&((struct restride_dlpack_export *)context)->tensor);
    free(context);
}

static inline void restride_dlpack_delete(DLManagedTensor *self)
{
    if (self)
        restride_dlpack_free_export(self->manager_ctx);
}

/* Consumers read a memory format from every stride, so those that mean nothing become what a dense
 * row-major tensor has. */
static inline void restride_dlpack_settle_strides(restride_tensor *tensor)
{
    const int empty = restride_dlpack_is_empty(tensor);
    int64_t dense = 1;

    for (int k = tensor->rank - 1; k >= 0; k--) {
        const int64_t size = tensor->sizes[k];
        if (empty || size == 1)
            tensor->strides[k] = dense;
        if (size > 1 && dense <= INT64_MAX / size) /* an empty tensor may have any sizes */
            dense *= size;
    }
}

/* Fills in `tensor` and `plain`. */
static inline restride_status restride_dlpack_make_export(struct restride_dlpack_export **out,
                                                          restride_tensor *tensor, DLDataType dtype,
                                                          uint64_t flags)
{
    restride_status status;
    size_t elem_size = 0;

    RESTRIDE_DLPACK_REQUIRE(tensor);
    status = restride_dlpack_check(tensor);
    if (status == RESTRIDE_OK)
        status = restride_dlpack_elem_size(&elem_size, dtype, flags);
    if (status != RESTRIDE_OK)
        return status;

    const int is_packed = tensor->elem_size == RESTRIDE_HALF_BYTE;
    if (is_packed != (elem_size == RESTRIDE_HALF_BYTE))
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_SHAPE, "only the %s has packed 4-bit elements",
                                    is_packed ? "tensor" : "DLPack type");
    if (elem_size != tensor->elem_size)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_SHAPE,
                                    "the DLPack type has %zu bytes, but an element has %zu",
                                    elem_size, tensor->elem_size);
    if (is_packed && tensor->offset % 2 != 0 && !restride_dlpack_is_empty(tensor))
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                                    "DLPack cannot describe a tensor that starts in mid-byte");

    struct restride_dlpack_export *const kept =
        (struct restride_dlpack_export *)calloc(1, sizeof *kept);
    if (!kept)
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a DLPack tensor");
    kept->tensor = *tensor;
    tensor->allocation = NULL;
    restride_dlpack_settle_strides(&kept->tensor);

    /* Some consumers ignore byte_offset. */
    DLTensor *const described = &kept->plain.dl_tensor;
    if (!restride_dlpack_is_empty(tensor))
        described->data = (char *)tensor->data +
                          (is_packed ? tensor->offset / 2 : tensor->offset * (int64_t)elem_size);
    described->device.device_type = kDLCPU;
    described->ndim = tensor->rank;
    described->dtype = dtype;
    described->shape = kept->tensor.sizes;
    described->strides = kept->tensor.strides;
    kept->plain.manager_ctx = kept;
    kept->plain.deleter = restride_dlpack_delete;
    *out = kept;
    return RESTRIDE_OK;
}

static inline restride_status restride_from_dlpack(restride_tensor *out, const DLTensor *src)
{
    RESTRIDE_DLPACK_REQUIRE(src);
    return restride_dlpack_borrow(out, src, 0);
}

static inline restride_status restride_to_dlpack(DLManagedTensor **out, restride_tensor *tensor,
                                                 DLDataType dtype)
{
    struct restride_dlpack_export *kept = NULL;

    RESTRIDE_DLPACK_REQUIRE(out);
    const restride_status status = restride_dlpack_make_export(&kept, tensor, dtype, 0);
    if (status == RESTRIDE_OK)
        *out = &kept->plain;
    return status;
}

static inline DLDataType restride_type_to_dlpack(restride_type type)
{
    enum { BOOL_CODE = 6, E4M3FN_CODE = 10, E5M2_CODE = 12, E8M0_CODE = 14, E2M1_CODE = 17 };
    /* In the order of restride_type. Older headers lack the codes above. */
    static const DLDataType dtypes[] = {
        {kDLUInt, 8, 1},   {kDLInt, 8, 1},      {kDLUInt, 16, 1},  {kDLInt, 16, 1},
        {kDLInt, 32, 1},   {kDLInt, 64, 1},     {kDLFloat, 16, 1}, {kDLBfloat, 16, 1},
        {kDLFloat, 32, 1}, {kDLFloat, 64, 1},   {BOOL_CODE, 8, 1}, {kDLUInt, 32, 1},
        {kDLUInt, 64, 1},  {E4M3FN_CODE, 8, 1}, {E5M2_CODE, 8, 1}, {E8M0_CODE, 8, 1},
        {kDLUInt, 4, 1},   {kDLInt, 4, 1},      {E2M1_CODE, 4, 1}};
    static const DLDataType none = {kDLOpaqueHandle, 0, 0};

    return (size_t)type < sizeof dtypes / sizeof dtypes[0] ? dtypes[type] : none;
}

static inline restride_status restride_type_from_dlpack(restride_type *out, DLDataType dtype)
{
    RESTRIDE_DLPACK_REQUIRE(out);
    for (int type = RESTRIDE_U8; type <= RESTRIDE_F4_E2M1; type++) {
        const DLDataType known = restride_type_to_dlpack((restride_type)type);
        if (dtype.code == known.code && dtype.bits == known.bits && dtype.lanes == known.lanes) {
            *out = (restride_type)type;
            return RESTRIDE_OK;
        }
    }
    return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                                "no restride_type has DLPack code %d with %d lanes of %d bits",
                                dtype.code, dtype.lanes, dtype.bits);
}

#ifdef DLPACK_MAJOR_VERSION

static inline restride_status restride_from_dlpack_versioned(restride_tensor *out,
                                                             const DLManagedTensorVersioned *src,
                                                             restride_dlpack_access access)
{
    RESTRIDE_DLPACK_REQUIRE(src);
    /* In another major version the fields after the deleter may lie elsewhere. */
    if (src->version.major != DLPACK_MAJOR_VERSION)
        return RESTRIDE_DLPACK_FAIL(
            RESTRIDE_ERR_UNSUPPORTED, "the tensor is of DLPack %u.%u; the major version must be %d",
            (unsigned)src->version.major, (unsigned)src->version.minor, DLPACK_MAJOR_VERSION);
    if (access != RESTRIDE_DLPACK_READ && (src->flags & DLPACK_FLAG_BITMASK_READ_ONLY))
        return RESTRIDE_DLPACK_FAIL(RESTRIDE_ERR_ARGUMENT,
                                    "the DLPack tensor is read-only, and cannot be written");
    return restride_dlpack_borrow(out, &src->dl_tensor, src->flags);
}

static inline void restride_dlpack_delete_versioned(DLManagedTensorVersioned *self)
{
    if (self)
        restride_dlpack_free_export(self->manager_ctx);
}

static inline restride_status restride_to_dlpack_versioned(DLManagedTensorVersioned **out,
                                                           restride_tensor *tensor,
                                                           DLDataType dtype, uint64_t flags)
{
    struct restride_dlpack_export *kept = NULL;

    RESTRIDE_DLPACK_REQUIRE(out);
    const restride_status status = restride_dlpack_make_export(&kept, tensor, dtype, flags);
    if (status != RESTRIDE_OK)
        return status;
    kept->versioned.version.major = DLPACK_MAJOR_VERSION;
    kept->versioned.version.minor = DLPACK_MINOR_VERSION;
    kept->versioned.manager_ctx = kept;
    kept->versioned.deleter = restride_dlpack_delete_versioned;
    kept->versioned.flags = flags;
    kept->versioned.dl_tensor = kept->plain.dl_tensor;
    *out = &kept->versioned;
    return RESTRIDE_OK;
}

#endif

#undef RESTRIDE_DLPACK_FAIL
#undef RESTRIDE_DLPACK_REQUIRE

#ifdef __cplusplus
}
#endif

#endif

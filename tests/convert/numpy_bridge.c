/* What a Python extension would do with DLPack tensors. numpy_round_trip.py loads it. */
#include <restride/dlpack.h>

/* Each returns NULL on failure. */
RESTRIDE_API DLManagedTensor *bridge_convert(const DLManagedTensor *managed, restride_type to);
RESTRIDE_API DLManagedTensor *bridge_view(const DLManagedTensor *managed);
RESTRIDE_API int bridge_live_blocks(void);

static int live_blocks;

static void *allocate_counted(void *context, size_t bytes, size_t alignment)
{
    void *block = NULL;
    ++*(int *)context;
    return posix_memalign(&block, alignment, bytes) ? NULL : block;
}

static void free_counted(void *context, void *block, size_t bytes)
{
    (void)bytes;
    --*(int *)context;
    free(block);
}

int bridge_live_blocks(void)
{
    return live_blocks;
}

static DLManagedTensor *convert(const restride_tensor *src, restride_type from, restride_type to)
{
    const DLDataType dtype = restride_type_to_dlpack(to);
    restride_options *options = NULL;
    restride_tensor dst = {0};
    DLManagedTensor *result = NULL;

    if (!restride_options_create(&options) &&
        !restride_options_set_allocator(options, allocate_counted, free_counted, &live_blocks) &&
        !restride_allocate(&dst, dtype.bits / 8, src->rank, src->sizes, options) &&
        !restride_convert(&dst, to, src, from, NULL, options))
        restride_to_dlpack(&result, &dst, dtype);
    restride_release(&dst);
    restride_options_destroy(options);
    return result;
}

DLManagedTensor *bridge_convert(const DLManagedTensor *managed, restride_type to)
{
    restride_tensor src;
    restride_type from;

    if (restride_from_dlpack(&src, &managed->dl_tensor) ||
        restride_type_from_dlpack(&from, managed->dl_tensor.dtype))
        return NULL;
    return convert(&src, from, to);
}

DLManagedTensor *bridge_view(const DLManagedTensor *managed)
{
    restride_tensor view;
    DLManagedTensor *result = NULL;

    if (!restride_from_dlpack(&view, &managed->dl_tensor))
        restride_to_dlpack(&result, &view, managed->dl_tensor.dtype);
    return result;
}

#ifdef DLPACK_MAJOR_VERSION

/* A view with the same flags. */
RESTRIDE_API DLManagedTensorVersioned *
bridge_view_versioned(const DLManagedTensorVersioned *managed, restride_dlpack_access access);

DLManagedTensorVersioned *bridge_view_versioned(const DLManagedTensorVersioned *managed,
                                                restride_dlpack_access access)
{
    restride_tensor view;
    DLManagedTensorVersioned *result = NULL;

    if (!restride_from_dlpack_versioned(&view, managed, access))
        restride_to_dlpack_versioned(&result, &view, managed->dl_tensor.dtype, managed->flags);
    return result;
}

#endif

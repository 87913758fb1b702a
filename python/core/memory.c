/* A large result gets the library's allocator as its NumPy memory handler. So it owns its data like
 * any other array, and gives the block back when its last view dies. */
#include "python/core/core.h"

enum {
    LARGE = 256 << 10, /* from here, whole cache lines win back the change of handler */
    HEADER = (sizeof(restride_tensor) + 63) / 64 * 64 /* a block starts with its own descriptor */
};

static PyObject *handler;

static restride_tensor *owner_of(void *data)
{
    return (restride_tensor *)((char *)data - HEADER);
}

static void *take_block(void *context, size_t size)
{
    restride_tensor block;

    (void)context;
    if (size > PY_SSIZE_T_MAX - HEADER ||
        restride_allocate(&block, 1, 1, (int64_t[]){(int64_t)size + HEADER}, NULL))
        return NULL;
    *(restride_tensor *)block.data = block;
    return (char *)block.data + HEADER;
}

static void give_block(void *context, void *data, size_t size)
{
    (void)context, (void)size;
    if (data) {
        restride_tensor block = *owner_of(data);
        restride_release(&block);
    }
}

static void *take_zeroed_block(void *context, size_t count, size_t size)
{
    void *const data = take_block(context, count * size);

    return data ? memset(data, 0, count * size) : NULL;
}

static void *resize_block(void *context, void *data, size_t size)
{
    void *const resized = take_block(context, size);

    if (resized && data) {
        const size_t old_size = (size_t)owner_of(data)->sizes[0] - HEADER;
        memcpy(resized, data, size < old_size ? size : old_size);
        give_block(context, data, old_size);
    }
    return resized;
}

bool rsd_py_create_allocator(void)
{
    static PyDataMem_Handler functions = {
        "restride", 1, {NULL, take_block, take_zeroed_block, resize_block, give_block}};

    handler = PyCapsule_New(&functions, "mem_handler", NULL);
    return handler;
}

/* Returns the handler to restore, or NULL. */
static PyObject *choose_handler(double bytes)
{
    return bytes < LARGE ? NULL : PyDataMem_SetHandler(handler);
}

static PyArrayObject *restore_handler(PyObject *previous, PyObject *result)
{
    PyObject *type, *value, *traceback;

    if (previous) {
        PyErr_Fetch(&type, &value, &traceback);
        Py_XDECREF(PyDataMem_SetHandler(previous));
        Py_DECREF(previous);
        PyErr_Restore(type, value, traceback);
    }
    return (PyArrayObject *)result;
}

static bool is_for_tensor(PyArrayObject *source, PyArray_Descr *dtype)
{
    return rsd_py_is_on_tensor(source) && rsd_py_has_torch_dtype(dtype);
}

PyArrayObject *rsd_py_fresh(PyArrayObject *source, PyArray_Descr *dtype, int rank,
                            const int64_t *sizes, const int *order)
{
    if (is_for_tensor(source, dtype))
        return rsd_py_fresh_tensor(dtype, rank, sizes, order);

    npy_intp shape[RESTRIDE_MAX_RANK], strides[RESTRIDE_MAX_RANK];
    size_t bytes = (size_t)PyDataType_ELSIZE(dtype); /* if it wraps, NumPy refuses the shape */

    for (int i = rank - 1; i >= 0; i--) {
        const int k = order ? order[i] : i;
        shape[k] = (npy_intp)sizes[k];
        strides[k] = (npy_intp)bytes;
        bytes *= (size_t)sizes[k];
    }

    PyObject *const previous = choose_handler((double)bytes);
    Py_INCREF((PyObject *)dtype);
    return restore_handler(previous, PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape,
                                                          order ? strides : NULL, NULL, 0, NULL));
}

static void reverse_order(int *order, int rank)
{
    for (int k = 0; k < rank; k++)
        order[k] = rank - 1 - k;
}

static PyArrayObject *fresh_tensor_like(PyArrayObject *source, PyArray_Descr *dtype, NPY_ORDER like)
{
    const int rank = PyArray_NDIM(source);
    int64_t sizes[RESTRIDE_MAX_RANK];
    int order[RESTRIDE_MAX_RANK];

    for (int k = 0; k < rank; k++)
        sizes[k] = PyArray_DIM(source, k);
    if (like == NPY_FORTRANORDER)
        reverse_order(order, rank);
    else if (like != NPY_CORDER)
        rsd_py_preserved_order(order, source);
    return rsd_py_fresh_tensor(dtype, rank, sizes, like == NPY_CORDER ? NULL : order);
}

PyArrayObject *rsd_py_fresh_like(PyArrayObject *source, PyArray_Descr *dtype, NPY_ORDER order)
{
    if (is_for_tensor(source, dtype))
        return fresh_tensor_like(source, dtype, order);

    PyObject *const previous =
        choose_handler((double)PyArray_SIZE(source) * (double)PyDataType_ELSIZE(dtype));
    Py_INCREF((PyObject *)dtype);
    return restore_handler(previous, PyArray_NewLikeArray(source, order, dtype, 0));
}

PyArrayObject *rsd_py_fresh_in_format(PyArrayObject *source, PyArray_Descr *dtype, int rank,
                                      const int64_t *sizes, bool keeps_format)
{
    int order[RESTRIDE_MAX_RANK];

    if (keeps_format && rsd_py_is_on_tensor(source))
        rsd_py_format_order(order, rank, rsd_py_is_channels_last(source));
    else if (keeps_format && PyArray_ISFORTRAN(source))
        reverse_order(order, rank);
    else
        return rsd_py_fresh(source, dtype, rank, sizes, NULL);
    return rsd_py_fresh(source, dtype, rank, sizes, order);
}

RSD_METHOD(empty)
{
    const int rank = (int)PyTuple_Size(args[1]);
    int64_t sizes[RESTRIDE_MAX_RANK];

    if (!rsd_py_read_integers(sizes, args[1], rank))
        return NULL;
    return (PyObject *)rsd_py_fresh_in_format((PyArrayObject *)args[0], (PyArray_Descr *)args[2],
                                              rank, sizes, args[3] == Py_True);
}

RSD_METHOD(empty_like)
{
    PyArrayObject *const source = (PyArrayObject *)args[0];

    return (PyObject *)rsd_py_fresh_like(source, PyArray_DESCR(source), NPY_KEEPORDER);
}

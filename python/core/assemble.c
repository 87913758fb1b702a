/* take(), pad(), pack() and unpack(). */
#include "python/core/core.h"

/* NumPy moves one run at a time, which is as fast for long ones, and for a vector. It first copies
 * all of a source that is not contiguous. */
static bool take_pays(PyArrayObject *src, int axis, npy_intp count)
{
    enum { SMALL = 16 << 10, LARGE = 4 << 20, SHORT_ROW = 16, LONG_RUN = 128 };
    npy_intp run = PyArray_ITEMSIZE(src);

    for (int k = axis + 1; k < PyArray_NDIM(src); k++)
        run *= PyArray_DIM(src, k);

    const npy_intp size = PyArray_DIM(src, axis), slice = size ? PyArray_NBYTES(src) / size : 0;
    const double bytes = (double)slice * (double)count;
    if (rsd_py_is_eager)
        return true;
    if (!PyArray_IS_C_CONTIGUOUS(src))
        return PyArray_NBYTES(src) >= SMALL && (slice >= LONG_RUN || count < size / 8);
    if (run >= LONG_RUN)
        return bytes >= LARGE;
    return bytes >= SMALL && size <= SHORT_ROW && count <= SHORT_ROW;
}

static bool has_fill_index(const int64_t *indices, npy_intp count)
{
    bool found = false;

    for (npy_intp i = 0; i < count; i++)
        found |= indices[i] == RESTRIDE_FILL_INDEX;
    return found;
}

static PyObject *take_at(PyArrayObject *array, PyArrayObject *indices, int axis)
{
    const int rank = PyArray_NDIM(array) - 1 + PyArray_NDIM(indices);
    int64_t sizes[2 * RESTRIDE_MAX_RANK], *size = sizes;
    restride_tensor src, dst;

    if (rank < 1 || rank > RESTRIDE_MAX_RANK || !rsd_py_describe(&src, array) ||
        has_fill_index(PyArray_DATA(indices), PyArray_SIZE(indices)))
        Py_RETURN_NONE;
    for (int k = 0; k < src.rank; k++)
        for (int i = 0; i < (k == axis ? PyArray_NDIM(indices) : 1); i++)
            *size++ = k == axis ? PyArray_DIM(indices, i) : src.sizes[k];

    PyArrayObject *const taken = rsd_py_fresh(PyArray_DESCR(array), rank, sizes, NULL);
    if (!taken)
        return NULL;
    /* To the library, the indices have one dimension. */
    memcpy(sizes, src.sizes, (size_t)src.rank * sizeof *sizes);
    sizes[axis] = PyArray_SIZE(indices);

    restride_status status =
        restride_wrap(&dst, PyArray_DATA(taken), src.elem_size, src.rank, sizes);
    if (status == RESTRIDE_OK)
        RSD_RUN(status, taken,
                restride_take(&dst, &src, axis, PyArray_DATA(indices), NULL, rsd_py_options));

    PyObject *const result = rsd_py_result_or_none(status, taken);
    Py_DECREF((PyObject *)taken);
    return result;
}

RSD_METHOD(take)
{
    PyArrayObject *const array = (PyArrayObject *)args[0], *const given = (PyArrayObject *)args[1];
    const Py_ssize_t rank = PyArray_NDIM(array), axis = PyNumber_AsSsize_t(args[2], NULL);

    if (PyErr_Occurred())
        return rsd_py_decline();
    if (PyBool_Check(args[2]) || axis < -rank || axis >= rank || PyArray_SIZE(array) == 0 ||
        !PyArray_CanCastSafely(PyArray_TYPE(given), NPY_INT64) ||
        !take_pays(array, (int)((axis + rank) % rank), PyArray_SIZE(given)))
        Py_RETURN_NONE;

    /* A copy, since another thread could change them after the library has checked them. */
    PyObject *const indices =
        PyArray_FROM_OTF(args[1], NPY_INT64, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_ENSURECOPY);
    PyObject *const result =
        indices ? take_at(array, (PyArrayObject *)indices, (int)((axis + rank) % rank)) : NULL;
    Py_XDECREF(indices);
    return result;
}

static const void *element_of(PyObject *value)
{
    return value == Py_None ? NULL : PyArray_DATA((PyArrayObject *)value);
}

RSD_METHOD(pad)
{
    PyArrayObject *const padded = (PyArrayObject *)args[0];
    const restride_pad_mode mode = (restride_pad_mode)PyLong_AsLong(args[3]);
    int64_t before[RESTRIDE_MAX_RANK];
    restride_tensor dst, src;
    restride_status status;

    if (!rsd_py_read_integers(before, args[2], PyArray_NDIM(padded)))
        return NULL;
    if (!rsd_py_describe(&dst, padded) || !rsd_py_describe(&src, (PyArrayObject *)args[1]))
        Py_RETURN_NONE;
    RSD_RUN(status, padded,
            restride_pad(&dst, &src, before, mode, element_of(args[4]), rsd_py_options));
    return rsd_py_result_or_none(status, padded);
}

/* `value` is NULL to unpack. */
static PyObject *change_tiling(PyObject *const *args, PyObject *value)
{
    PyArrayObject *const result = (PyArrayObject *)args[0];
    const int count = (int)PyTuple_Size(args[2]);
    int64_t given[RESTRIDE_MAX_RANK];
    int dims[RESTRIDE_MAX_RANK];
    restride_tensor dst, src;
    restride_status status;

    if (!rsd_py_read_integers(given, args[2], count))
        return NULL;
    if (!rsd_py_describe(&dst, result) || !rsd_py_describe(&src, (PyArrayObject *)args[1]))
        return PyErr_Format(PyExc_TypeError, "cannot move elements of %R as plain bytes",
                            PyArray_DESCR(result));
    for (int k = 0; k < count; k++)
        dims[k] = (int)given[k];
    RSD_RUN(status, result,
            value ? restride_pack(&dst, &src, count, dims, element_of(value), rsd_py_options)
                  : restride_unpack(&dst, &src, count, dims, rsd_py_options));
    return rsd_py_result_or_error(status, result);
}

RSD_METHOD(pack)
{
    return change_tiling(args, args[3]);
}

RSD_METHOD(unpack)
{
    return change_tiling(args, NULL);
}

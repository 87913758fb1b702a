#include "python/core/core.h"

/* ml_dtypes' types and structured ones. */
static int ask_for_type(PyArray_Descr *dtype)
{
    static PyObject *type_code;
    PyObject *const code = rsd_py_import(&type_code, "restride._dtypes", "type_code")
                               ? PyObject_CallFunctionObjArgs(type_code, dtype, NULL)
                               : NULL;
    const int type = code ? (int)PyLong_AsLong(code) : RSD_NOT_BITS;

    Py_XDECREF(code);
    PyErr_Clear();
    return type;
}

int rsd_py_type_of(PyArray_Descr *dtype)
{
    enum { LONG_IS_64 = sizeof(long) == sizeof(int64_t) };
    static const signed char numbers[] = {
        [NPY_BOOL] = RESTRIDE_BOOL,
        [NPY_BYTE] = RESTRIDE_I8,
        [NPY_UBYTE] = RESTRIDE_U8,
        [NPY_SHORT] = RESTRIDE_I16,
        [NPY_USHORT] = RESTRIDE_U16,
        [NPY_INT] = RESTRIDE_I32,
        [NPY_UINT] = RESTRIDE_U32,
        [NPY_LONG] = LONG_IS_64 ? RESTRIDE_I64 : RESTRIDE_I32,
        [NPY_ULONG] = LONG_IS_64 ? RESTRIDE_U64 : RESTRIDE_U32,
        [NPY_LONGLONG] = RESTRIDE_I64,
        [NPY_ULONGLONG] = RESTRIDE_U64,
        [NPY_FLOAT] = RESTRIDE_F32,
        [NPY_DOUBLE] = RESTRIDE_F64,
    };
    const int number = dtype->type_num;

    /* A dtype of NumPy 2's own kind has no number, and may keep anything in its elements. */
    if (number < 0 || PyDataType_REFCHK(dtype))
        return RSD_NOT_BITS;
    if (number <= NPY_DOUBLE)
        return numbers[number];
    if (number == NPY_HALF)
        return RESTRIDE_F16;
    return number == NPY_VOID || number >= NPY_USERDEF ? ask_for_type(dtype) : RSD_OPAQUE;
}

bool rsd_py_may_write(PyArrayObject *array)
{
    return PyArray_ISWRITEABLE(array) && rsd_py_type_of(PyArray_DESCR(array)) >= RSD_OPAQUE;
}

void rsd_py_outline(restride_tensor *out, PyArrayObject *array)
{
    out->data = PyArray_DATA(array);
    out->allocation = NULL;
    out->offset = 0;
    out->elem_size = 1;
    out->rank = PyArray_NDIM(array);
    for (int k = 0; k < out->rank; k++) {
        out->sizes[k] = PyArray_DIM(array, k);
        out->strides[k] = out->sizes[k] > 1 ? PyArray_STRIDE(array, k) : 0;
    }
}

bool rsd_py_count_elements(restride_tensor *outline, size_t size)
{
    if (size == 0)
        return false;
    for (int k = 0; k < outline->rank; k++)
        if (outline->strides[k] % (int64_t)size != 0)
            return false;
    for (int k = 0; k < outline->rank; k++)
        outline->strides[k] /= (int64_t)size;
    outline->elem_size = size;
    return true;
}

restride_status rsd_py_count_bytes(restride_tensor *outline, size_t size)
{
    if (outline->rank == RESTRIDE_MAX_RANK) {
        restride_set_error("an array of %d dimensions needs strides of whole elements",
                           RESTRIDE_MAX_RANK);
        return RESTRIDE_ERR_UNSUPPORTED;
    }
    for (int k = 0; k < outline->rank; k++)
        outline->strides[k] *= (int64_t)outline->elem_size;
    outline->elem_size = 1;
    outline->sizes[outline->rank] = (int64_t)size;
    outline->strides[outline->rank++] = 1;
    return RESTRIDE_OK;
}

bool rsd_py_describe(restride_tensor *out, PyArrayObject *array)
{
    rsd_py_outline(out, array);
    return rsd_py_type_of(PyArray_DESCR(array)) != RSD_NOT_BITS &&
           rsd_py_count_elements(out, (size_t)PyArray_ITEMSIZE(array));
}

bool rsd_py_read_integers(int64_t *out, PyObject *tuple, Py_ssize_t count)
{
    if (count > RESTRIDE_MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "there are %zd dimensions; the most is %d", count,
                     RESTRIDE_MAX_RANK);
        return false;
    }
    for (Py_ssize_t k = 0; k < count && !PyErr_Occurred(); k++) {
        PyObject *const item = PyTuple_GetItem(tuple, k);
        out[k] = item ? PyNumber_AsSsize_t(item, PyExc_ValueError) : 0;
    }
    return !PyErr_Occurred();
}

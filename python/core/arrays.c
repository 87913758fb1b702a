#include "python/core/core.h"

/* A type of ml_dtypes by its name, or a stand-in of restride/_dtypes.py by that of its field. */
static int type_named(PyObject *name, bool is_stand_in)
{
    static const struct {
        const char *stand_in;
        int type;
    } types[] = {
        {"torch.bfloat16", RESTRIDE_BF16},
        {"torch.float8_e4m3fn", RESTRIDE_F8_E4M3FN},
        {"torch.float8_e5m2", RESTRIDE_F8_E5M2},
        {"torch.float8_e8m0fnu", RESTRIDE_F8_E8M0},
        {"torch.uint4", RESTRIDE_U4},
        {"torch.int4", RESTRIDE_I4},
        {"torch.float4_e2m1fn", RESTRIDE_F4_E2M1},
    };
    const size_t skipped = is_stand_in ? 0 : strlen("torch.");

    for (size_t k = 0; k < sizeof types / sizeof *types; k++)
        if (PyUnicode_CompareWithASCIIString(name, types[k].stand_in + skipped) == 0)
            return types[k].type;
    return RSD_OPAQUE;
}

static int type_of_user_dtype(PyArray_Descr *dtype)
{
    PyObject *const name = PyType_GetName(dtype->typeobj);

    if (!name) {
        PyErr_Clear(); /* no memory for it, and NumPy needs none */
        return RSD_NOT_BITS;
    }

    const int type = type_named(name, false);
    Py_DECREF(name);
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
    if (number >= NPY_USERDEF)
        return type_of_user_dtype(dtype);

    PyObject *const names = PyDataType_NAMES(dtype);
    return names && PyTuple_Size(names) == 1 ? type_named(PyTuple_GetItem(names, 0), true)
                                             : RSD_OPAQUE;
}

RSD_METHOD(is_convertible)
{
    return PyBool_FromLong(rsd_py_type_of((PyArray_Descr *)args[0]) >= 0);
}

/* Whether its fields follow each other and fill it. A hole in a view of some fields holds the
 * other fields. */
static bool is_solid(PyArray_Descr *dtype) /* NOLINT(misc-no-recursion): as deep as records nest */
{
    PyObject *const names = PyDataType_NAMES(dtype);
    Py_ssize_t end = 0;

    if (PyDataType_SUBARRAY(dtype))
        return is_solid(PyDataType_SUBARRAY(dtype)->base);
    for (Py_ssize_t k = 0; names && k < PyTuple_Size(names); k++) {
        PyObject *const field = PyDict_GetItem(PyDataType_FIELDS(dtype), PyTuple_GetItem(names, k));
        PyArray_Descr *const type = (PyArray_Descr *)PyTuple_GetItem(field, 0);
        if (PyLong_AsSsize_t(PyTuple_GetItem(field, 1)) != end || !is_solid(type))
            return false;
        end += PyDataType_ELSIZE(type);
    }
    return !names || end == PyDataType_ELSIZE(dtype);
}

bool rsd_py_may_write(PyArrayObject *array)
{
    PyArray_Descr *const dtype = PyArray_DESCR(array);

    return PyArray_ISWRITEABLE(array) && rsd_py_type_of(dtype) != RSD_NOT_BITS && is_solid(dtype);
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
    if (PyArray_ITEMSIZE(array) == 0 && rsd_py_is_packed(array)) {
        rsd_py_count_packed(out, array);
        return true;
    }
    return rsd_py_type_of(PyArray_DESCR(array)) != RSD_NOT_BITS &&
           rsd_py_count_elements(out, (size_t)PyArray_ITEMSIZE(array));
}

struct span {
    uintptr_t start, end;
};

static struct span span_of(PyArrayObject *array)
{
    const uintptr_t data = (uintptr_t)PyArray_DATA(array);
    struct span span = {data, data + (uintptr_t)PyArray_ITEMSIZE(array)};

    for (int k = 0; k < PyArray_NDIM(array); k++) {
        const npy_intp reach = (PyArray_DIM(array, k) - 1) * PyArray_STRIDE(array, k);
        *(reach < 0 ? &span.start : &span.end) += (uintptr_t)reach;
    }
    return span;
}

bool rsd_py_may_overlap(PyArrayObject *a, PyArrayObject *b)
{
    const struct span one = span_of(a), other = span_of(b);

    return one.start < other.end && other.start < one.end;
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

PyObject *rsd_py_tuple_of(const int64_t *integers, int count)
{
    PyObject *tuple = PyTuple_New(count);

    for (int k = 0; tuple && k < count; k++) {
        PyObject *const item = PyLong_FromLongLong(integers[k]);
        if (!item || PyTuple_SetItem(tuple, k, item) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

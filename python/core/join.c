/* concatenate() and stack(). */
#include "python/core/core.h"

struct join {
    PyObject *arrays; /* a tuple */
    int count, axis;
    bool stacks;
    PyArrayObject *out; /* or NULL */
};

static PyArrayObject *array_at(const struct join *join, int index)
{
    return (PyArrayObject *)PyTuple_GetItem(join->arrays, index);
}

/* Each piece takes the library longer to set out than NumPy, whose loop is as fast on long runs.
 * But NumPy's stack() does that in Python. */
static bool pays(const struct join *join)
{
    enum { LARGE_PIECE = 512 << 10, MANY_RUNS = 512, SHORT_RUN = 256 };
    PyArrayObject *const first = array_at(join, 0);
    npy_intp bytes = 0, runs = 1;

    for (int i = 0; i < join->count; i++)
        bytes += PyArray_NBYTES(array_at(join, i)) / join->count;
    for (int k = 0; k < join->axis; k++)
        runs *= PyArray_DIM(first, k);
    return rsd_py_is_eager || join->stacks || bytes >= LARGE_PIECE ||
           (runs >= MANY_RUNS && bytes / runs < SHORT_RUN && PyArray_IS_C_CONTIGUOUS(first));
}

static bool describe_piece(restride_tensor *piece, const struct join *join, int index)
{
    PyArrayObject *const array = array_at(join, index), *const first = array_at(join, 0);

    if (PyArray_NDIM(array) != PyArray_NDIM(first) ||
        !rsd_py_same_dtype(PyArray_DESCR(array), PyArray_DESCR(first)) ||
        !rsd_py_describe(piece, array))
        return false;
    if (join->stacks) {
        for (int k = piece->rank++; k > join->axis; k--) {
            piece->sizes[k] = piece->sizes[k - 1];
            piece->strides[k] = piece->strides[k - 1];
        }
        piece->sizes[join->axis] = 1;
        piece->strides[join->axis] = 0;
    }
    return true;
}

enum nesting { UNKNOWN, OUTSIDE, INSIDE };

/* Dimension `a` is outside `b` only if it is in every piece that has both. */
static enum nesting nesting_of(const restride_tensor *pieces, int count, int a, int b)
{
    enum nesting nesting = UNKNOWN;

    for (const restride_tensor *piece = pieces; piece < pieces + count; piece++) {
        if (piece->sizes[a] == 1 || piece->sizes[b] == 1)
            continue;
        if (llabs(piece->strides[a]) <= llabs(piece->strides[b]))
            return INSIDE;
        nesting = OUTSIDE;
    }
    return nesting;
}

/* As in NumPy, the result keeps any order of dimensions on which the pieces agree. */
static void choose_order(int *order, const restride_tensor *pieces, int count)
{
    for (int k = 0; k < pieces->rank; k++) {
        int place = k;
        for (int i = k - 1; i >= 0; i--) {
            const enum nesting nesting = nesting_of(pieces, count, k, order[i]);
            if (nesting == INSIDE)
                break;
            place = nesting == OUTSIDE ? i : place;
        }
        memmove(order + place + 1, order + place, (size_t)(k - place) * sizeof *order);
        order[place] = k;
    }
}

/* NumPy promotes even one dtype: to the native byte order, and to fields without holes. */
static PyObject *make_result(const struct join *join, const restride_tensor *pieces)
{
    PyArray_Descr *const given = PyArray_DESCR(array_at(join, 0));
    int64_t sizes[RESTRIDE_MAX_RANK];
    int order[RESTRIDE_MAX_RANK];

    memcpy(sizes, pieces->sizes, (size_t)pieces->rank * sizeof *sizes);
    for (int i = 1; i < join->count; i++)
        if (__builtin_add_overflow(sizes[join->axis], pieces[i].sizes[join->axis],
                                   &sizes[join->axis]))
            Py_RETURN_NONE;
    choose_order(order, pieces, join->count);

    PyArray_Descr *const dtype = PyArray_PromoteTypes(given, given);
    PyObject *const result = !dtype ? NULL
                             : rsd_py_same_dtype(dtype, given)
                                 ? (PyObject *)rsd_py_fresh(dtype, pieces->rank, sizes, order)
                                 : Py_NewRef(Py_None);
    Py_XDECREF((PyObject *)dtype);
    return result;
}

static PyObject *join_pieces(const struct join *join, restride_tensor *pieces)
{
    restride_status status = RESTRIDE_ERR_UNSUPPORTED;
    restride_tensor dst;

    for (int i = 0; i < join->count; i++)
        if (!describe_piece(&pieces[i], join, i))
            Py_RETURN_NONE;

    PyObject *const made = join->out ? Py_NewRef((PyObject *)join->out) : make_result(join, pieces);
    PyArrayObject *const array = (PyArrayObject *)made;
    if (!made || made == Py_None)
        return made;
    if (rsd_py_may_write(array) && rsd_py_describe(&dst, array) &&
        rsd_py_same_dtype(PyArray_DESCR(array), PyArray_DESCR(array_at(join, 0))))
        RSD_RUN(status, array,
                restride_concat(&dst, pieces, join->count, join->axis, rsd_py_options));

    PyObject *const result = rsd_py_result_or_none(status, made);
    Py_DECREF(made);
    return result;
}

static PyObject *join_in_library(struct join join)
{
    const int rank = PyArray_NDIM(array_at(&join, 0)) + join.stacks;

    join.axis += join.axis < 0 ? rank : 0;
    if (join.axis < 0 || join.axis >= rank || rank > RESTRIDE_MAX_RANK || !pays(&join))
        Py_RETURN_NONE;

    restride_tensor *const pieces = PyMem_Malloc((size_t)join.count * sizeof *pieces);
    PyObject *const result = pieces ? join_pieces(&join, pieces) : PyErr_NoMemory();
    PyMem_Free(pieces);
    return result;
}

static PyObject *join_arrays(const struct join *join)
{
    for (int i = 0; i < join->count; i++)
        if (!PyArray_CheckExact((PyObject *)array_at(join, i)))
            Py_RETURN_NONE;

    PyObject *const result = join_in_library(*join);
    if (result != Py_None || join->stacks || join->out)
        return result;
    /* Past NumPy's dispatch, which pays for the way here. */
    Py_DECREF(result);
    return PyArray_Concatenate(join->arrays, join->axis);
}

RSD_METHOD(join)
{
    if ((!PyList_CheckExact(args[0]) && !PyTuple_CheckExact(args[0])) ||
        !PyLong_CheckExact(args[1]) || (args[2] != Py_None && !PyArray_CheckExact(args[2])))
        Py_RETURN_NONE;

    const Py_ssize_t axis = PyNumber_AsSsize_t(args[1], NULL), length = PyObject_Length(args[0]);
    if (axis < -RESTRIDE_MAX_RANK || axis >= RESTRIDE_MAX_RANK || length == 0 || length > INT_MAX)
        Py_RETURN_NONE;

    /* Another thread may change a list while the GIL is released. */
    PyObject *const arrays = PySequence_Tuple(args[0]);
    if (!arrays)
        return NULL;

    PyObject *const result =
        join_arrays(&(struct join){.arrays = arrays,
                                   .count = (int)PyTuple_Size(arrays),
                                   .axis = (int)axis,
                                   .stacks = args[3] == Py_True,
                                   .out = args[2] == Py_None ? NULL : (PyArrayObject *)args[2]});
    Py_DECREF(arrays);
    return result;
}

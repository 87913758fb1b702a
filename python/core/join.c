/* concatenate() and stack(). */
#include "python/core/core.h"

/* The library gets this many pieces at a time, since it needs a kilobyte to describe each. */
enum { BATCH = 512 };

struct join {
    PyObject *arrays;      /* a tuple */
    int count, rank, axis; /* the last two are those of the result */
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

/* A stacked piece has one more dimension than its array, of size 1. Returns -1 for that one. */
static int array_dim(const struct join *join, int dim)
{
    return !join->stacks || dim < join->axis ? dim : dim == join->axis ? -1 : dim - 1;
}

static npy_intp size_at(const struct join *join, PyArrayObject *array, int dim)
{
    const int k = array_dim(join, dim);

    return k < 0 ? 1 : PyArray_DIM(array, k);
}

static bool describe_piece(restride_tensor *piece, const struct join *join, PyArrayObject *array)
{
    PyArrayObject *const first = array_at(join, 0);

    if (PyArray_NDIM(array) != join->rank - join->stacks ||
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

static bool may_overlap(PyArrayObject *a, PyArrayObject *b)
{
    const struct span one = span_of(a), other = span_of(b);

    return one.start < other.end && other.start < one.end;
}

/* Checks every piece before the first is written, and finds the result's sizes. NumPy writes each
 * piece before it reads the next, and the library would not, so an overlap is left to NumPy. */
static bool measure(int64_t *sizes, const struct join *join)
{
    restride_tensor piece;

    for (int k = 0; k < join->rank; k++)
        sizes[k] = k == join->axis ? 0 : size_at(join, array_at(join, 0), k);
    for (int i = 0; i < join->count; i++) {
        PyArrayObject *const array = array_at(join, i);
        if (!describe_piece(&piece, join, array) || (join->out && may_overlap(join->out, array)))
            return false;
        for (int k = 0; k < join->rank; k++)
            if (k == join->axis ? __builtin_add_overflow(sizes[k], piece.sizes[k], &sizes[k])
                                : sizes[k] != piece.sizes[k])
                return false;
    }
    return true;
}

enum nesting { UNKNOWN, OUTSIDE, INSIDE };

/* Dimension `a` is outside `b` only if it is in every piece that has both. */
static enum nesting nesting_of(const struct join *join, int a, int b)
{
    enum nesting nesting = UNKNOWN;

    for (int i = 0; i < join->count; i++) {
        PyArrayObject *const array = array_at(join, i);
        if (size_at(join, array, a) == 1 || size_at(join, array, b) == 1)
            continue;
        if (llabs(PyArray_STRIDE(array, array_dim(join, a))) <=
            llabs(PyArray_STRIDE(array, array_dim(join, b))))
            return INSIDE;
        nesting = OUTSIDE;
    }
    return nesting;
}

/* As in NumPy, the result keeps any order of dimensions on which the pieces agree. */
static void choose_order(int *order, const struct join *join)
{
    for (int k = 0; k < join->rank; k++) {
        int place = k;
        for (int i = k - 1; i >= 0; i--) {
            const enum nesting nesting = nesting_of(join, k, order[i]);
            if (nesting == INSIDE)
                break;
            place = nesting == OUTSIDE ? i : place;
        }
        memmove(order + place + 1, order + place, (size_t)(k - place) * sizeof *order);
        order[place] = k;
    }
}

/* NumPy promotes even one dtype: to the native byte order, and to fields without holes. */
static PyObject *make_result(const struct join *join, const int64_t *sizes)
{
    PyArray_Descr *const given = PyArray_DESCR(array_at(join, 0));
    int order[RESTRIDE_MAX_RANK];

    choose_order(order, join);

    PyArray_Descr *const dtype = PyArray_PromoteTypes(given, given);
    PyObject *const result = !dtype ? NULL
                             : rsd_py_same_dtype(dtype, given)
                                 ? (PyObject *)rsd_py_fresh(dtype, join->rank, sizes, order)
                                 : Py_NewRef(Py_None);
    Py_XDECREF((PyObject *)dtype);
    return result;
}

static bool takes_result(const struct join *join, const int64_t *sizes)
{
    bool fits = PyArray_NDIM(join->out) == join->rank && rsd_py_may_write(join->out) &&
                rsd_py_same_dtype(PyArray_DESCR(join->out), PyArray_DESCR(array_at(join, 0)));

    for (int k = 0; fits && k < join->rank; k++)
        fits = PyArray_DIM(join->out, k) == sizes[k];
    return fits;
}

static PyObject *write_batches(PyArrayObject *result, const struct join *join,
                               restride_tensor *pieces)
{
    restride_status status = RESTRIDE_OK;
    restride_tensor whole, part;
    int64_t start = 0;

    if (!rsd_py_describe(&whole, result))
        Py_RETURN_NONE;
    for (int done = 0; done < join->count && status == RESTRIDE_OK;) {
        int64_t length = 0;
        int count = 0;
        if (done && PyErr_CheckSignals() < 0)
            return NULL;
        for (; count < BATCH && done < join->count; count++, done++) {
            if (!describe_piece(&pieces[count], join, array_at(join, done)))
                Py_RETURN_NONE;
            length += pieces[count].sizes[join->axis];
        }
        status = restride_slice(&part, &whole, join->axis, start, length, 1);
        if (status == RESTRIDE_OK)
            RSD_RUN(status, result,
                    restride_concat(&part, pieces, count, join->axis, rsd_py_options));
        start += length;
    }
    return rsd_py_result_or_none(status, result);
}

static PyObject *join_in_library(struct join join)
{
    int64_t sizes[RESTRIDE_MAX_RANK];

    join.rank = PyArray_NDIM(array_at(&join, 0)) + join.stacks;
    join.axis += join.axis < 0 ? join.rank : 0;
    if (join.axis < 0 || join.axis >= join.rank || join.rank > RESTRIDE_MAX_RANK || !pays(&join) ||
        !measure(sizes, &join) || (join.out && !takes_result(&join, sizes)))
        Py_RETURN_NONE;

    PyObject *const made = join.out ? Py_NewRef((PyObject *)join.out) : make_result(&join, sizes);
    if (!made || made == Py_None)
        return made;

    const size_t most = (size_t)(join.count < BATCH ? join.count : BATCH);
    restride_tensor *const pieces = PyMem_Malloc(most * sizeof *pieces);
    PyObject *const result =
        pieces ? write_batches((PyArrayObject *)made, &join, pieces) : PyErr_NoMemory();
    PyMem_Free(pieces);
    Py_DECREF(made);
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

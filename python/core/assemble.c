/* take(), pad(), roll(), pack() and unpack(). */
#include "python/core/core.h"

enum { SMALL = 16 << 10 };

/* NumPy moves one run at a time, which is as fast for long ones, and for a vector. It first copies
 * all of a source that is not contiguous. */
static bool take_pays(PyArrayObject *src, int axis, npy_intp count)
{
    enum { LARGE = 4 << 20, SHORT_ROW = 16, LONG_RUN = 128 };
    npy_intp run = PyArray_ITEMSIZE(src);

    for (int k = axis + 1; k < PyArray_NDIM(src); k++)
        run *= PyArray_DIM(src, k);

    const npy_intp size = PyArray_DIM(src, axis), slice = size ? PyArray_NBYTES(src) / size : 0;
    const double bytes = (double)slice * (double)count;
    if (rsd_py_is_eager || rsd_py_is_on_tensor(src))
        return true;
    if (!PyArray_IS_C_CONTIGUOUS(src))
        return PyArray_NBYTES(src) >= SMALL && (slice >= LONG_RUN || count < size / 8);
    if (run >= LONG_RUN)
        return bytes >= LARGE;
    return bytes >= SMALL && size <= SHORT_ROW && count <= SHORT_ROW;
}

/* The library would take the least integer as a request for a value. */
static bool has_fill_index(const void *indices, npy_intp count, bool is_narrow)
{
    const int32_t *const narrow = indices;
    const int64_t *const wide = indices;
    bool found = false;

    if (is_narrow)
        for (npy_intp i = 0; i < count; i++)
            found |= narrow[i] == RESTRIDE_FILL_INDEX32;
    else
        for (npy_intp i = 0; i < count; i++)
            found |= wide[i] == RESTRIDE_FILL_INDEX;
    return found;
}

/* For PyMem_Free(). Another thread could change the given ones after the library has checked them.
 */
static void *copy_indices(PyArrayObject *given, int type)
{
    const bool is_ready = PyArray_TYPE(given) == type && PyArray_ISCARRAY_RO(given);
    PyArrayObject *const dense =
        (PyArrayObject *)(is_ready ? Py_NewRef((PyObject *)given)
                                   : PyArray_FROM_OTF((PyObject *)given, type, NPY_ARRAY_IN_ARRAY));
    if (!dense)
        return NULL;

    const size_t bytes = (size_t)PyArray_NBYTES(dense);
    void *const copy = PyMem_Malloc(bytes);
    if (copy)
        memcpy(copy, PyArray_DATA(dense), bytes);
    Py_DECREF((PyObject *)dense);
    return copy ? copy : PyErr_NoMemory();
}

/* To the library, the indices have one dimension. */
static bool describe_taken(struct rsd_py_sides sides, int axis, npy_intp count)
{
    int64_t sizes[RESTRIDE_MAX_RANK];

    if (!rsd_py_describe(sides.src, sides.source) || !rsd_py_describe(sides.dst, sides.result))
        return false;
    if (sides.dst->rank == sides.src->rank)
        return true;
    memcpy(sizes, sides.src->sizes, (size_t)sides.src->rank * sizeof *sizes);
    sizes[axis] = count;
    return restride_reshape(sides.dst, sides.dst, sides.src->rank, sizes, RESTRIDE_COPY_NEVER,
                            NULL) == RESTRIDE_OK;
}

static PyObject *take_into(PyArrayObject *taken, PyArrayObject *array, PyArrayObject *given,
                           int axis, PyObject *scaling)
{
    restride_tensor dst, src;
    const struct rsd_py_sides sides = {taken, array, &dst, &src};
    const bool is_wide = PyArray_TYPE(given) == NPY_INT64;
    const bool is_narrow = !is_wide && PyArray_CanCastSafely(PyArray_TYPE(given), NPY_INT32);

    if (!(is_wide || is_narrow || PyArray_CanCastSafely(PyArray_TYPE(given), NPY_INT64)) ||
        PyArray_SIZE(array) == 0 || !describe_taken(sides, axis, PyArray_SIZE(given)))
        Py_RETURN_NONE;

    void *const indices = copy_indices(given, is_narrow ? NPY_INT32 : NPY_INT64);
    if (!indices)
        return NULL;

    const restride_operation take = {.kind = RESTRIDE_OPERATION_TAKE,
                                     .dim = axis,
                                     .indices = is_narrow ? NULL : indices,
                                     .indices32 = is_narrow ? indices : NULL};
    const restride_status status = has_fill_index(indices, PyArray_SIZE(given), is_narrow)
                                       ? RESTRIDE_ERR_ARGUMENT
                                       : rsd_py_run_scaled(take, sides, scaling);
    PyMem_Free(indices);
    return rsd_py_result_or_none(status, taken);
}

static PyObject *take_fresh(PyArrayObject *array, PyArrayObject *indices, int axis)
{
    const int rank = PyArray_NDIM(array) - 1 + PyArray_NDIM(indices);
    int64_t sizes[2 * RESTRIDE_MAX_RANK], *size = sizes;

    if (rank < 1 || rank > RESTRIDE_MAX_RANK ||
        rsd_py_type_of(PyArray_DESCR(array)) == RSD_NOT_BITS)
        Py_RETURN_NONE;
    for (int k = 0; k < PyArray_NDIM(array); k++)
        for (int i = 0; i < (k == axis ? PyArray_NDIM(indices) : 1); i++)
            *size++ = k == axis ? PyArray_DIM(indices, i) : PyArray_DIM(array, k);

    PyArrayObject *const taken = rsd_py_fresh(array, PyArray_DESCR(array), rank, sizes, NULL);
    PyObject *const result = taken ? take_into(taken, array, indices, axis, Py_None) : NULL;
    Py_XDECREF((PyObject *)taken);
    return result;
}

RSD_METHOD(take)
{
    PyArrayObject *const array = (PyArrayObject *)args[0], *const given = (PyArrayObject *)args[1];
    const Py_ssize_t rank = PyArray_NDIM(array), axis = PyNumber_AsSsize_t(args[2], NULL);

    if (PyErr_Occurred())
        return rsd_py_decline();
    if (PyBool_Check(args[2]) || axis < -rank || axis >= rank ||
        !take_pays(array, (int)((axis + rank) % rank), PyArray_SIZE(given)))
        Py_RETURN_NONE;
    return take_fresh(array, given, (int)((axis + rank) % rank));
}

/* Whether NumPy can have this list of indices as it is. */
RSD_METHOD(is_small_take)
{
    bool is_small = !rsd_py_is_eager && PyArray_NBYTES((PyArrayObject *)args[0]) < SMALL &&
                    !rsd_py_is_on_tensor((PyArrayObject *)args[0]);

    for (Py_ssize_t i = 0; is_small && i < PyList_Size(args[1]); i++) {
        PyObject *const item = PySequence_GetItem(args[1], i);
        if (!item)
            return NULL;
        is_small = PyLong_CheckExact(item);
        Py_DECREF(item);
    }
    return PyBool_FromLong(is_small);
}

RSD_METHOD(take_into)
{
    if (!rsd_py_may_write((PyArrayObject *)args[0]))
        Py_RETURN_NONE;
    return take_into((PyArrayObject *)args[0], (PyArrayObject *)args[1], (PyArrayObject *)args[2],
                     (int)PyLong_AsLong(args[3]), args[4]);
}

static const void *element_of(PyObject *value)
{
    return value == Py_None ? NULL : PyArray_DATA((PyArrayObject *)value);
}

/* The first two arguments are the destination and the source. */
static PyObject *run_between(restride_operation operation, PyObject *const *args, PyObject *scaling)
{
    restride_tensor dst, src;
    const struct rsd_py_sides sides = {(PyArrayObject *)args[0], (PyArrayObject *)args[1], &dst,
                                       &src};

    if (!rsd_py_describe(&dst, sides.result) || !rsd_py_describe(&src, sides.source))
        Py_RETURN_NONE;
    return rsd_py_result_or_none(rsd_py_run_scaled(operation, sides, scaling), sides.result);
}

/* The length of a list or a tuple, and 0 for anything else. */
static Py_ssize_t length_of(PyObject *items)
{
    return PyList_Check(items)    ? PyList_Size(items)
           : PyTuple_Check(items) ? PyTuple_Size(items)
                                  : 0;
}

/* Negative unless it is a width. */
static int64_t read_width(PyObject *given)
{
    const bool is_integer = PyLong_CheckExact(given) || PyArray_IsScalar(given, SignedInteger);

    return is_integer ? PyNumber_AsSsize_t(given, NULL) : -1;
}

/* Reads `count` widths, one or two, as a pair. */
static bool read_pair(int64_t pair[2], PyObject *row, Py_ssize_t count)
{
    if (length_of(row) != count || count < 1 || count > 2)
        return false;
    for (int side = 0; side < 2; side++) {
        PyObject *const item = PySequence_GetItem(row, side ? count - 1 : 0);
        pair[side] = item ? read_width(item) : -1;
        Py_XDECREF(item);
        if (pair[side] < 0)
            return false;
    }
    return true;
}

/* One width, one row of them, or a row for each axis. */
static bool read_widths(int64_t (*pairs)[2], PyObject *given, int rank)
{
    const Py_ssize_t rows = length_of(given);
    PyObject *const first = rows ? PySequence_GetItem(given, 0) : NULL;
    const Py_ssize_t columns = first ? length_of(first) : 0;
    bool is_valid = !columns || rows == 1 || rows == rank;

    Py_XDECREF(first);
    for (int k = 0; k < rank && is_valid; k++) {
        if (!rows) {
            pairs[k][0] = pairs[k][1] = read_width(given);
            is_valid = pairs[k][0] >= 0;
        } else {
            PyObject *const row = columns ? PySequence_GetItem(given, k % rows) : Py_NewRef(given);
            is_valid = row && read_pair(pairs[k], row, columns ? columns : rows);
            Py_XDECREF(row);
        }
    }
    return is_valid;
}

/* False for what only NumPy does, perhaps with an exception. */
static bool measure_border(int64_t *sizes, int64_t *before, PyArrayObject *array, PyObject *widths)
{
    const int rank = PyArray_NDIM(array);
    int64_t pairs[RESTRIDE_MAX_RANK][2];

    if (rank == 0 || PyArray_SIZE(array) == 0 ||
        rsd_py_type_of(PyArray_DESCR(array)) == RSD_NOT_BITS || !read_widths(pairs, widths, rank))
        return false;
    for (int k = 0; k < rank; k++) {
        before[k] = pairs[k][0];
        if (__builtin_add_overflow(PyArray_DIM(array, k), pairs[k][0], &sizes[k]) ||
            __builtin_add_overflow(sizes[k], pairs[k][1], &sizes[k]))
            return false;
    }
    return true;
}

RSD_METHOD(border)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    const int rank = PyArray_NDIM(array);
    int64_t sizes[RESTRIDE_MAX_RANK], before[RESTRIDE_MAX_RANK];

    if (!measure_border(sizes, before, array, args[1]))
        return rsd_py_decline();
    return Py_BuildValue("NN", rsd_py_tuple_of(sizes, rank), rsd_py_tuple_of(before, rank));
}

static restride_operation pad_of(const int64_t *before, PyObject *mode, PyObject *value)
{
    return (restride_operation){.kind = RESTRIDE_OPERATION_PAD,
                                .before = before,
                                .mode = (restride_pad_mode)PyLong_AsLong(mode),
                                .value = element_of(value)};
}

RSD_METHOD(pad_into)
{
    int64_t before[RESTRIDE_MAX_RANK];

    if (!rsd_py_read_integers(before, args[2], PyArray_NDIM((PyArrayObject *)args[0])))
        return NULL;
    return run_between(pad_of(before, args[3], args[4]), args, args[5]);
}

RSD_METHOD(pad)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    int64_t sizes[RESTRIDE_MAX_RANK], before[RESTRIDE_MAX_RANK];
    const int type = rsd_py_type_of(PyArray_DESCR(array));
    const bool wants_zeros = PyLong_AsLong(args[2]) == RESTRIDE_PAD_CONSTANT && args[3] == Py_None;

    if ((wants_zeros && (type < 0 || type == RESTRIDE_F8_E8M0)) || /* their 0 may have bits set */
        !measure_border(sizes, before, array, args[1]))
        return rsd_py_decline();

    PyObject *const padded = (PyObject *)rsd_py_fresh_in_format(
        array, PyArray_DESCR(array), PyArray_NDIM(array), sizes, args[4] == Py_True);
    PyObject *const result = padded ? run_between(pad_of(before, args[2], args[3]),
                                                  (PyObject *[]){padded, args[0]}, Py_None)
                                    : NULL;
    Py_XDECREF(padded);
    return result;
}

static PyArrayObject *fresh_for_roll(PyArrayObject *array, const int64_t *sizes, bool is_flat,
                                     bool moves)
{
    if (!is_flat && !rsd_py_is_on_tensor(array))
        return rsd_py_fresh_like(array, PyArray_DESCR(array), NPY_KEEPORDER);
    return rsd_py_fresh_in_format(array, PyArray_DESCR(array), PyArray_NDIM(array), sizes,
                                  !is_flat && moves);
}

RSD_METHOD(roll)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    const bool is_flat = args[2] == Py_None;
    restride_tensor dst, src;

    if (!PyLong_CheckExact(args[1]) ||
        !(is_flat ? PyArray_IS_C_CONTIGUOUS(array) : PyLong_CheckExact(args[2])) ||
        PyArray_SIZE(array) == 0 || !rsd_py_describe(&src, array))
        Py_RETURN_NONE;

    const long long shift = PyLong_AsLongLong(args[1]),
                    given = is_flat ? 0 : PyLong_AsLongLong(args[2]);
    if (PyErr_Occurred() || given < -src.rank || given >= src.rank)
        return rsd_py_decline();

    const int axis = (int)(given < 0 ? given + src.rank : given);
    const int64_t size = is_flat ? PyArray_SIZE(array) : src.sizes[axis];
    int64_t before[RESTRIDE_MAX_RANK] = {0};
    before[axis] = shift % size;

    PyArrayObject *const rolled = fresh_for_roll(array, src.sizes, is_flat, before[axis] != 0);
    if (!rolled)
        return NULL;

    const restride_operation roll = {.kind = RESTRIDE_OPERATION_PAD,
                                     .dst = &dst,
                                     .src = &src,
                                     .before = before,
                                     .mode = RESTRIDE_PAD_WRAP};
    (void)rsd_py_describe(&dst, rolled);
    if (is_flat) {
        dst.rank = src.rank = 1;
        dst.sizes[0] = src.sizes[0] = size;
        dst.strides[0] = src.strides[0] = 1;
    }

    PyObject *const result = rsd_py_result_or_none(rsd_py_run(&roll, rolled), rolled);
    Py_DECREF((PyObject *)rolled);
    return result;
}

static PyObject *change_tiling(restride_operation_kind kind, PyObject *const *args,
                               const void *value, PyObject *scaling)
{
    const int count = (int)PyTuple_Size(args[2]);
    int64_t given[RESTRIDE_MAX_RANK];
    int dims[RESTRIDE_MAX_RANK];

    if (!rsd_py_read_integers(given, args[2], count))
        return NULL;
    for (int k = 0; k < count; k++)
        dims[k] = (int)given[k];
    return run_between(
        (restride_operation){.kind = kind, .count = count, .dims = dims, .value = value}, args,
        scaling);
}

RSD_METHOD(pack)
{
    return change_tiling(RESTRIDE_OPERATION_PACK, args, element_of(args[3]), args[4]);
}

RSD_METHOD(unpack)
{
    return change_tiling(RESTRIDE_OPERATION_UNPACK, args, NULL, args[3]);
}

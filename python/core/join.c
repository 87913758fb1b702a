/* concatenate() and stack(). */
#include "python/core/core.h"

/* The library gets this many pieces at a time, since it may need a kilobyte to describe each. */
enum { BATCH = 512 };

struct join {
    PyObject *arrays;      /* a tuple */
    int count, rank, axis; /* the last two are those of the result */
    int layouts;           /* 1 if all the pieces are alike, and otherwise `count` */
    bool stacks, is_mixed, for_tensor;
    int64_t sizes[RESTRIDE_MAX_RANK];
};

static PyArrayObject *array_at(const struct join *join, int index)
{
    return (PyArrayObject *)PyTuple_GetItem(join->arrays, index);
}

static PyArray_Descr *dtype_at(const struct join *join, int index)
{
    return PyArray_DESCR(array_at(join, index));
}

/* ---- The result ---- */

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

static bool are_alike(PyArrayObject *a, PyArrayObject *b)
{
    /* A packed piece is more than an address: it may start in either half of a byte. */
    bool agree = PyArray_DESCR(a) == PyArray_DESCR(b) && PyArray_ITEMSIZE(a) > 0;

    for (int k = 0; k < PyArray_NDIM(a); k++)
        agree &=
            PyArray_DIM(a, k) == PyArray_DIM(b, k) && PyArray_STRIDE(a, k) == PyArray_STRIDE(b, k);
    return agree;
}

static bool add_piece(struct join *join, PyArrayObject *array)
{
    if (!PyArray_CheckExact((PyObject *)array) || PyArray_NDIM(array) != join->rank - join->stacks)
        return false;
    if (!are_alike(array, array_at(join, 0))) {
        join->layouts = join->count;
        join->is_mixed |= !rsd_py_same_dtype(PyArray_DESCR(array), dtype_at(join, 0));
        for (int k = 0; k < join->rank; k++)
            if (k != join->axis && size_at(join, array, k) != join->sizes[k])
                return false;
    }
    return !__builtin_add_overflow(join->sizes[join->axis], size_at(join, array, join->axis),
                                   &join->sizes[join->axis]);
}

/* False if the pieces are no plain arrays, or do not fit together. `arrays` is a tuple. */
static bool measure(struct join *join, PyObject *arrays, PyObject *axis, PyObject *stacks)
{
    const Py_ssize_t count = PyTuple_Size(arrays);

    if (count == 0 || count > INT_MAX || !PyArray_CheckExact(PyTuple_GetItem(arrays, 0)) ||
        !PyLong_CheckExact(axis))
        return false;
    join->arrays = arrays;
    join->count = (int)count;
    join->layouts = 1;
    join->stacks = stacks == Py_True;
    join->is_mixed = join->for_tensor = false;
    join->rank = PyArray_NDIM(array_at(join, 0)) + join->stacks;

    const Py_ssize_t given = PyNumber_AsSsize_t(axis, NULL);
    if (given < -join->rank || given >= join->rank || join->rank > RESTRIDE_MAX_RANK)
        return false;
    join->axis = (int)(given < 0 ? given + join->rank : given);
    for (int k = 0; k < join->rank; k++)
        join->sizes[k] = k == join->axis ? 0 : size_at(join, array_at(join, 0), k);
    for (int i = 0; i < join->count; i++)
        if (!add_piece(join, array_at(join, i)))
            return false;
    return true;
}

enum nesting { UNKNOWN, OUTSIDE, INSIDE };

/* Dimension `a` is outside `b` only if it is in every piece that has both. */
static enum nesting nesting_of(const struct join *join, int a, int b)
{
    enum nesting nesting = UNKNOWN;

    for (int i = 0; i < join->layouts; i++) {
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

/* The result keeps any order of dimensions on which the pieces agree. */
static void choose_numpys_order(int *order, const struct join *join)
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

/* The result is channels-last if every piece is. PyTorch stacks by concatenating, and then splits
 * the dimension in two. */
static void choose_pytorchs_order(int *order, const struct join *join)
{
    const int rank = join->rank - join->stacks;
    bool is_channels_last = join->axis < rank;
    int of_pieces[RESTRIDE_MAX_RANK];

    for (int i = 0; i < join->layouts && is_channels_last; i++)
        is_channels_last = rsd_py_is_channels_last(array_at(join, i));
    if (!join->stacks || !is_channels_last) {
        rsd_py_format_order(order, join->rank, is_channels_last);
        return;
    }
    rsd_py_format_order(of_pieces, rank, true);
    for (int i = 0; i < rank; i++) {
        if (of_pieces[i] == join->axis)
            *order++ = join->axis;
        *order++ = of_pieces[i] + (of_pieces[i] >= join->axis);
    }
}

/* NumPy writes each piece before it reads the next, and the library would not, so an overlap is
 * left to NumPy. */
static bool takes_result(PyArrayObject *out, const struct join *join)
{
    bool fits = PyArray_NDIM(out) == join->rank && rsd_py_may_write(out);

    for (int k = 0; fits && k < join->rank; k++)
        fits = PyArray_DIM(out, k) == join->sizes[k];
    for (int i = 0; fits && i < join->count; i++)
        fits = !rsd_py_may_overlap(out, array_at(join, i));
    return fits;
}

/* ---- The pieces ---- */

/* Some pieces that follow each other. */
struct batch {
    restride_tensor *tensors; /* one, if there are addresses */
    void **addresses;
    int count;
    int64_t length; /* along the axis */
};

static bool allocate_batch(struct batch *batch, const struct join *join, int most)
{
    const size_t tensors = (size_t)(join->layouts == 1 ? 1 : most) * sizeof *batch->tensors;
    const size_t addresses = (size_t)(join->layouts == 1 ? most : 0) * sizeof *batch->addresses;

    batch->tensors = PyMem_Malloc(tensors + addresses);
    batch->addresses = addresses && batch->tensors ? (void **)(batch->tensors + 1) : NULL;
    return batch->tensors;
}

static bool describe_piece(restride_tensor *piece, const struct join *join, PyArrayObject *array)
{
    if (!rsd_py_describe(piece, array))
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

static bool fill_batch(struct batch *batch, const struct join *join, int first, int count)
{
    batch->count = count;
    batch->length = 0;
    for (int i = 0; i < count; i++) {
        PyArrayObject *const array = array_at(join, first + i);
        if ((i == 0 || !batch->addresses) && !describe_piece(&batch->tensors[i], join, array))
            return false;
        if (batch->addresses)
            batch->addresses[i] = PyArray_DATA(array);
        batch->length += size_at(join, array, join->axis);
    }
    return true;
}

static restride_operation concat_of(const struct batch *batch, const struct join *join,
                                    const restride_tensor *dst)
{
    return (restride_operation){.kind = RESTRIDE_OPERATION_CONCAT,
                                .dst = dst,
                                .src = batch->tensors,
                                .count = batch->count,
                                .addresses = batch->addresses,
                                .dim = join->axis};
}

/* How many pieces from `first` on the library casts alike. If none, `cast` says who does the first.
 * -1 means that an exception is set. */
static int count_castable(struct rsd_py_cast *cast, PyArrayObject *result, const struct join *join,
                          int first)
{
    struct rsd_py_cast reviewed = *cast;
    int count = 0;

    for (; count < BATCH && first + count < join->count; count++) {
        PyArrayObject *const array = array_at(join, first + count);
        if (join->is_mixed && !rsd_py_same_dtype(PyArray_DESCR(array), dtype_at(join, first)))
            break;
        if (!rsd_py_review_cast(&reviewed, result, array))
            return -1;
        if (reviewed.way != RSD_COPY && reviewed.way != RSD_CONVERT)
            break;
    }
    if (count == 0)
        *cast = reviewed;
    return count;
}

static bool write_by_numpys_loop(PyArrayObject *result, const struct join *join,
                                 PyArrayObject *piece, int64_t start)
{
    npy_intp strides[RESTRIDE_MAX_RANK];

    for (int k = 0; k < join->rank; k++)
        if (array_dim(join, k) >= 0)
            strides[array_dim(join, k)] = PyArray_STRIDE(result, k);
    Py_INCREF((PyObject *)PyArray_DESCR(result));

    PyObject *const place = PyArray_NewFromDescr(
        &PyArray_Type, PyArray_DESCR(result), PyArray_NDIM(piece), PyArray_DIMS(piece), strides,
        PyArray_BYTES(result) + start * PyArray_STRIDE(result, join->axis), NPY_ARRAY_WRITEABLE,
        NULL);
    const bool is_written = place && PyArray_CopyInto((PyArrayObject *)place, piece) == 0;
    Py_XDECREF(place);
    return is_written;
}

/* None means that NumPy or PyTorch must do it all. No piece has been overwritten, so they can. */
static PyObject *write_batches(PyArrayObject *result, const struct join *join, struct batch *batch)
{
    restride_status status = RESTRIDE_OK;
    restride_tensor whole, part;
    int64_t start = 0;

    if (!rsd_py_describe(&whole, result))
        Py_RETURN_NONE;
    for (int done = 0; done < join->count && status == RESTRIDE_OK; done += batch->count) {
        struct rsd_py_cast cast =
            rsd_py_choose_cast(PyArray_DESCR(result), dtype_at(join, done), join->for_tensor);
        const int count = count_castable(&cast, result, join, done);

        if (count < 0 || (done && PyErr_CheckSignals() < 0))
            return NULL;
        if (cast.way == RSD_DECLINED || !fill_batch(batch, join, done, count ? count : 1))
            Py_RETURN_NONE;
        if (cast.way == RSD_NUMPYS_LOOP) {
            if (!write_by_numpys_loop(result, join, array_at(join, done), start))
                return NULL;
        } else {
            status = restride_slice(&part, &whole, join->axis, start, batch->length, 1);
            if (status == RESTRIDE_OK)
                status = rsd_py_run_cast(concat_of(batch, join, &part), cast, result);
        }
        start += batch->length;
    }
    return rsd_py_result_or_none(status, result);
}

static PyObject *write_pieces(PyArrayObject *result, const struct join *join)
{
    struct batch batch;

    if (!allocate_batch(&batch, join, join->count < BATCH ? join->count : BATCH))
        return PyErr_NoMemory();

    PyObject *const written = write_batches(result, join, &batch);
    PyMem_Free(batch.tensors);
    return written;
}

/* ---- By NumPy's rules, or PyTorch's ---- */

/* Each piece takes the library longer to set out than NumPy, whose loop is as fast on long runs.
 * But NumPy's stack() does that in Python. */
static bool pays(const struct join *join)
{
    enum { LARGE_PIECE = 512 << 10, MANY_RUNS = 512, SHORT_RUN = 256 };
    PyArrayObject *const first = array_at(join, 0);
    npy_intp bytes = 0, runs = 1;

    if (rsd_py_is_eager || join->stacks || join->for_tensor)
        return true;
    for (int i = 0; i < join->layouts; i++)
        bytes += PyArray_NBYTES(array_at(join, i)) / join->layouts;
    for (int k = 0; k < join->axis; k++)
        runs *= PyArray_DIM(first, k);
    return bytes >= LARGE_PIECE ||
           (runs >= MANY_RUNS && bytes / runs < SHORT_RUN && PyArray_IS_C_CONTIGUOUS(first));
}

/* Without a dtype, NumPy promotes even one: to the native byte order, and to fields without holes.
 */
static bool keeps_dtype(const struct join *join)
{
    PyArray_Descr *const given = dtype_at(join, 0);

    if (join->is_mixed || join->for_tensor)
        return !join->is_mixed;

    PyArray_Descr *const promoted = PyArray_PromoteTypes(given, given);
    const bool keeps = promoted && rsd_py_same_dtype(promoted, given);

    Py_XDECREF((PyObject *)promoted);
    return keeps;
}

static bool casts_all(const struct join *join, PyArray_Descr *dtype, NPY_CASTING casting)
{
    for (int i = 0; i < (join->is_mixed ? join->count : 1); i++) {
        PyArray_Descr *const given = dtype_at(join, i);
        const struct rsd_py_cast cast = rsd_py_choose_cast(dtype, given, join->for_tensor);
        if ((cast.way != RSD_COPY && cast.way != RSD_CONVERT) ||
            (given != dtype && !PyArray_CanCastTypeTo(given, dtype, casting)))
            return false;
    }
    return true;
}

/* `out` and `dtype` may be NULL, and one of them is. */
static PyObject *join_in_library(const struct join *join, PyArrayObject *out, PyArray_Descr *dtype,
                                 NPY_CASTING casting)
{
    int order[RESTRIDE_MAX_RANK];

    if (!out && !dtype && !keeps_dtype(join))
        return PyErr_Occurred() ? rsd_py_decline() : Py_NewRef(Py_None);
    dtype = out ? PyArray_DESCR(out) : dtype ? dtype : dtype_at(join, 0);

    const bool casts = join->is_mixed || !rsd_py_same_dtype(dtype, dtype_at(join, 0));
    if ((!casts && !pays(join)) || !casts_all(join, dtype, casting))
        Py_RETURN_NONE;
    if (out)
        return takes_result(out, join) ? write_pieces(out, join) : Py_NewRef(Py_None);
    (join->for_tensor ? choose_pytorchs_order : choose_numpys_order)(order, join);

    PyArrayObject *const fresh =
        rsd_py_fresh(array_at(join, 0), dtype, join->rank, join->sizes, order);
    PyObject *const result = fresh ? write_pieces(fresh, join) : NULL;
    Py_XDECREF((PyObject *)fresh);
    return result;
}

enum { ARRAYS, AXIS, STACKS, OUT, DTYPE, CASTING, FOR_TENSOR };

static PyObject *join_tuple(PyObject *arrays, PyObject *const *args)
{
    PyArrayObject *const out = args[OUT] == Py_None ? NULL : (PyArrayObject *)args[OUT];
    PyArray_Descr *dtype = NULL;
    NPY_CASTING casting;
    struct join join;

    if (!measure(&join, arrays, args[AXIS], args[STACKS]))
        Py_RETURN_NONE;
    if (!PyArray_CastingConverter(args[CASTING], &casting) ||
        !PyArray_DescrConverter2(args[DTYPE], &dtype))
        return rsd_py_decline();
    join.for_tensor = args[FOR_TENSOR] == Py_True;

    PyObject *const result = join_in_library(&join, out, dtype, casting);
    Py_XDECREF((PyObject *)dtype);
    if (result != Py_None || join.stacks || out || args[DTYPE] != Py_None || join.for_tensor ||
        casting != NPY_SAME_KIND_CASTING)
        return result;
    /* Past NumPy's dispatch, which pays for the way here. */
    Py_DECREF(result);
    return PyArray_Concatenate(arrays, join.axis);
}

RSD_METHOD(join)
{
    if ((!PyList_CheckExact(args[ARRAYS]) && !PyTuple_CheckExact(args[ARRAYS])) ||
        (args[OUT] != Py_None && (!PyArray_CheckExact(args[OUT]) || args[DTYPE] != Py_None)))
        Py_RETURN_NONE;

    /* Another thread may change a list while the GIL is released. */
    PyObject *const arrays = PySequence_Tuple(args[ARRAYS]);
    PyObject *const result = arrays ? join_tuple(arrays, args) : NULL;
    Py_XDECREF(arrays);
    return result;
}

/* ---- With a conversion by the library's rules ---- */

RSD_METHOD(joined_shape)
{
    struct join join;

    if (!measure(&join, args[ARRAYS], args[AXIS], args[STACKS]) || join.is_mixed)
        Py_RETURN_NONE;
    return rsd_py_tuple_of(join.sizes, join.rank);
}

/* Scales follow the whole result, so all the pieces are one batch. */
RSD_METHOD(join_into)
{
    PyArrayObject *const result = (PyArrayObject *)args[OUT];
    restride_tensor whole;
    struct batch batch;
    struct join join;

    if (!measure(&join, args[ARRAYS], args[AXIS], args[STACKS]) || join.is_mixed ||
        !rsd_py_describe(&whole, result))
        Py_RETURN_NONE;
    if (!allocate_batch(&batch, &join, join.count))
        return PyErr_NoMemory();

    const struct rsd_py_sides sides = {result, array_at(&join, 0), &whole, batch.tensors};
    const restride_status status =
        fill_batch(&batch, &join, 0, join.count)
            ? rsd_py_run_scaled(concat_of(&batch, &join, &whole), sides, args[OUT + 1])
            : RESTRIDE_ERR_UNSUPPORTED;
    PyMem_Free(batch.tensors);
    return rsd_py_result_or_none(status, result);
}

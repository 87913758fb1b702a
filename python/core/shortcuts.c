/* The common calls of the public functions, for arrays and for tensors. A shortcut declines any
 * other call, and any bad one, since Python may take it or has NumPy's words for what is wrong.
 *
 * PyTorch gets a call that it finishes before the library could have checked that it may start.
 * Its own functions follow all its rules, so those calls need only a look at the memory. */
#include "python/core/tensors.h"

enum {
    LONG_RUN = 256,  /* bytes that PyTorch moves as fast as the library */
    TINY = 2 << 10,  /* bytes whose layout does not matter */
    LARGE = 4 << 20, /* from here, huge pages win back the library's checks */
};

static const struct rsd_py_torch *const torch = &rsd_py_torch;

#define SHORTCUT(name)                                                                             \
    static PyObject *name(PyObject *const *args, __attribute__((unused)) unsigned given)
#define GIVES(parameter) (given & 1U << (parameter))
#define ARGUMENTS(...) ((PyObject *[]){__VA_ARGS__})
#define COUNTED(...) ARGUMENTS(__VA_ARGS__), sizeof ARGUMENTS(__VA_ARGS__) / sizeof(PyObject *)

static PyObject *truth(bool holds)
{
    return holds ? Py_True : Py_False;
}

/* Unless an exception is set. */
static PyObject *declined(void)
{
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* Declines a freed storage too, since a view of one is no error. */
static bool peek_at(struct rsd_py_peek *out, PyObject *given)
{
    const int found = rsd_py_is_tensor(given) ? rsd_py_peek(out, given) : 0;

    if (found < 0)
        Py_XDECREF(rsd_py_decline());
    return found > 0;
}

static bool is_operand(struct rsd_py_peek *out, PyObject *given)
{
    return PyArray_CheckExact(given) || peek_at(out, given);
}

/* The bytes of the dimensions from `first` on. */
static uint64_t bytes_from(const restride_tensor *layout, Py_ssize_t first)
{
    uint64_t bytes = layout->elem_size;

    for (Py_ssize_t k = first > 0 ? first : 0; k < layout->rank; k++)
        bytes *= (uint64_t)layout->sizes[k];
    return bytes;
}

static bool is_dense(const restride_tensor *layout, bool is_fortran)
{
    uint64_t count = 1;

    for (int i = 0; i < layout->rank; i++) {
        const int k = is_fortran ? i : layout->rank - 1 - i;
        if (layout->sizes[k] != 1 && (uint64_t)layout->strides[k] != count)
            return false;
        count *= (uint64_t)layout->sizes[k];
    }
    return true;
}

static PyObject *in_pytorch(PyObject *function, PyObject *const *args, size_t count)
{
    PyObject *const result = PyObject_Vectorcall(function, args, count, NULL);

    return result ? result : rsd_py_decline();
}

/* Consumes the result of a method of the extension, and gives the tensor under it, if any. */
static PyObject *unwrapped(PyObject *result)
{
    PyObject *const tensor = result ? rsd_py_tensor_under(result) : NULL;

    if (!tensor)
        return result;
    Py_INCREF(tensor);
    Py_DECREF(result);
    return tensor;
}

typedef PyObject *method(PyObject *module, PyObject *const *args, Py_ssize_t count);

/* Calls a method of the extension. Its first argument is an array, or else a tensor that has been
 * peeked at. */
static PyObject *in_library(method *call, struct rsd_py_peek *peek, PyObject **args,
                            Py_ssize_t count)
{
    if (PyArray_CheckExact(args[0]))
        return call(NULL, args, count);

    PyObject *const array = rsd_py_is_watched() ? declined() : rsd_py_view_if_plain(args[0], peek);
    if (!array || array == Py_None)
        return array;
    args[0] = array;

    PyObject *const result = unwrapped(call(NULL, args, count));
    Py_DECREF(array);
    return result;
}

/* ---- Copies ---- */

/* A borrowed reference to NumPy's dtype for one of PyTorch's, or NULL. */
static PyObject *numpys(PyObject *dtype)
{
    const bool is_pytorchs = (PyObject *)Py_TYPE(dtype) == torch->dtype_class;

    return is_pytorchs ? PyDict_GetItem(torch->numpy_dtypes, dtype) : NULL;
}

static PyObject *dense(PyObject *a, PyObject *dtype, bool is_fortran)
{
    struct rsd_py_peek peek;

    if (!PyArray_CheckExact(a)) {
        if (!peek_at(&peek, a) || peek.layout.rank == 0)
            return declined();
        if (dtype == Py_None && is_dense(&peek.layout, is_fortran))
            return Py_NewRef(a);
        if (dtype != Py_None && !(dtype = numpys(dtype)))
            return declined();
    }
    return in_library(rsd_py_dense, &peek, COUNTED(a, dtype, truth(is_fortran)));
}

SHORTCUT(ascontiguousarray)
{
    return dense(args[0], args[1], false);
}

SHORTCUT(asfortranarray)
{
    return dense(args[0], args[1], true);
}

SHORTCUT(astype)
{
    enum { X, DTYPE, COPY, DEVICE, ORDER, CASTING };
    const bool is_tensor = rsd_py_is_tensor(args[X]);
    PyObject *const dtype = is_tensor ? numpys(args[DTYPE]) : args[DTYPE];
    struct rsd_py_peek peek;

    if (!dtype || GIVES(COPY) || GIVES(DEVICE) || (is_tensor && (GIVES(ORDER) || GIVES(CASTING))) ||
        !is_operand(&peek, args[X]))
        return declined();
    return in_library(rsd_py_cast, &peek,
                      COUNTED(args[X], dtype, args[ORDER], args[CASTING], truth(is_tensor)));
}

/* Reading any other size would fix it in a trace. */
static bool is_plain_shape(PyObject *shape)
{
    bool is_plain = PyTuple_CheckExact(shape);

    for (Py_ssize_t k = 0; is_plain && k < PyTuple_Size(shape); k++)
        is_plain = PyLong_CheckExact(PyTuple_GetItem(shape, k));
    return is_plain || PyLong_CheckExact(shape);
}

SHORTCUT(reshape)
{
    enum { A, SHAPE };
    struct rsd_py_peek peek;

    if (!is_plain_shape(args[SHAPE]))
        return declined();
    if (PyArray_CheckExact(args[A]))
        rsd_py_outline(&peek.layout, (PyArrayObject *)args[A]);
    else if (!peek_at(&peek, args[A]))
        return declined();

    const int copies = is_dense(&peek.layout, false)
                           ? 0
                           : rsd_py_reshaping_copies(&peek.layout, args[SHAPE], false);
    if (copies)
        return copies < 0
                   ? rsd_py_decline()
                   : in_library(rsd_py_reshaped, &peek, COUNTED(args[A], args[SHAPE], Py_True));
    return PyArray_CheckExact(args[A]) ? PyArray_Reshape((PyArrayObject *)args[A], args[SHAPE])
                                       : in_pytorch(torch->reshape, args, 2);
}

static bool pytorch_copies_first(const restride_tensor *side)
{
    const int last = side->rank - 1;

    return !rsd_py_is_eager && bytes_from(side, 0) < LARGE &&
           (is_dense(side, false) ||
            (side->strides[last] == 1 && bytes_from(side, last) >= LONG_RUN));
}

/* No stride of a tensor is negative. */
static bool ends_before(const restride_tensor *layout, const void *address)
{
    uint64_t count = 1;

    for (int k = 0; k < layout->rank; k++)
        count += (uint64_t)(layout->sizes[k] - 1) * (uint64_t)layout->strides[k];
    return (uintptr_t)layout->data + count * layout->elem_size <= (uintptr_t)address;
}

SHORTCUT(copyto)
{
    enum { DST, SRC, CASTING };
    struct rsd_py_peek dst, src;

    if (PyArray_CheckExact(args[DST]) && PyArray_CheckExact(args[SRC]))
        return rsd_py_assign(NULL, COUNTED(args[DST], args[SRC], args[CASTING], Py_False));
    if (GIVES(CASTING) || !peek_at(&dst, args[DST]) || !peek_at(&src, args[SRC]))
        return declined();

    /* copy_ would cast anything, and does not allow for an overlap. */
    const bool is_theirs =
        dst.type_code == src.type_code && dst.type_code != RSD_UNKNOWN_TYPE &&
        dst.layout.elem_size == src.layout.elem_size && pytorch_copies_first(&dst.layout) &&
        pytorch_copies_first(&src.layout) &&
        (ends_before(&dst.layout, src.layout.data) || ends_before(&src.layout, dst.layout.data));
    return is_theirs ? in_pytorch(torch->copy, args, 2) : declined();
}

/* ---- Joins ---- */

/* PyTorch takes a piece in half the library's time. From VAST on, its page faults cost more. */
static bool pytorch_joins_first(const restride_tensor *piece, Py_ssize_t count, Py_ssize_t axis,
                                bool stacks)
{
    enum { FEW = 4, SMALL = 32 << 10, VAST = 32 << 20 };
    const uint64_t bytes = bytes_from(piece, 0), most = bytes < SMALL ? VAST : LARGE;

    if (rsd_py_is_eager)
        return false;
    if (bytes < TINY)
        return count <= FEW || is_dense(piece, false);
    return bytes < most / (size_t)count && is_dense(piece, false) &&
           bytes_from(piece, axis < 0 ? axis + piece->rank + stacks : axis) >= LONG_RUN;
}

enum { PIECES, JOINED_AXIS, JOINED_OUT, JOINED_DTYPE, JOINED_CASTING };

static PyObject *join_arrays(PyObject *arrays, PyObject *const *args, bool stacks, bool for_tensor)
{
    return rsd_py_join(NULL, COUNTED(arrays, args[JOINED_AXIS], truth(stacks), args[JOINED_OUT],
                                     args[JOINED_DTYPE], args[JOINED_CASTING], truth(for_tensor)));
}

static PyObject *join_tensors(PyObject *pieces, PyObject *const *args, bool stacks)
{
    const Py_ssize_t count = PyTuple_Size(pieces);
    const Py_ssize_t axis = PyNumber_AsSsize_t(args[JOINED_AXIS], NULL);
    struct rsd_py_peek first;
    const int found = rsd_py_peek(&first, PyTuple_GetItem(pieces, 0));
    const bool is_theirs =
        found == 0 || (found > 0 && pytorch_joins_first(&first.layout, count, axis, stacks));

    if (found < 0 || (found && is_theirs && !rsd_py_check_storages(pieces, 1)))
        return rsd_py_decline();
    if (is_theirs)
        return in_pytorch(stacks ? torch->stack : torch->cat, COUNTED(pieces, args[JOINED_AXIS]));

    PyObject *const arrays = rsd_py_plain_arrays(NULL, COUNTED(pieces));
    if (!arrays || arrays == Py_None)
        return arrays;

    PyObject *const result = join_arrays(arrays, args, stacks, true);
    Py_DECREF(arrays);
    return unwrapped(result);
}

static PyObject *join(PyObject *const *args, unsigned given, bool stacks)
{
    if (!PyList_CheckExact(args[PIECES]) && !PyTuple_CheckExact(args[PIECES]))
        return declined();

    /* Another thread may change a list meanwhile. */
    PyObject *const pieces = PySequence_Tuple(args[PIECES]), *result;
    if (!pieces)
        return NULL;
    if (PyTuple_Size(pieces) == 0 || !rsd_py_is_tensor(PyTuple_GetItem(pieces, 0)))
        result = join_arrays(pieces, args, stacks, false);
    else if (given >> JOINED_OUT == 0 && PyLong_CheckExact(args[JOINED_AXIS]))
        result = join_tensors(pieces, args, stacks);
    else
        result = declined();
    Py_DECREF(pieces);
    return result;
}

SHORTCUT(concatenate)
{
    return join(args, given, false);
}

SHORTCUT(stack)
{
    return join(args, given, true);
}

/* ---- The other operations ---- */

/* PyTorch has a loop for the columns of f32. */
static bool pytorch_selects_first(const struct rsd_py_peek *source, const restride_tensor *indices,
                                  Py_ssize_t axis)
{
    enum { MOST_CHANNELS = 16, SMALL = 256 << 10 };
    const restride_tensor *const layout = &source->layout;
    const uint64_t bytes = bytes_from(layout, 0);

    if (rsd_py_is_eager || indices->rank != 1 || layout->rank == 0)
        return false;
    if (bytes < TINY && indices->sizes[0] < TINY)
        return true;
    return axis != 0 && layout->rank == 2 && source->type_code == RSD_FLOAT_TYPE &&
           layout->elem_size == sizeof(float) && is_dense(layout, false) && bytes < SMALL &&
           indices->sizes[0] > MOST_CHANNELS;
}

static PyObject *take_by_tensor(PyObject *source, struct rsd_py_peek *peek, PyObject *indices,
                                PyObject *axis)
{
    struct rsd_py_peek places;

    if (!peek_at(&places, indices))
        return declined();
    /* index_select refuses a negative index, but a graph would not say so in time. */
    if (pytorch_selects_first(peek, &places.layout, PyNumber_AsSsize_t(axis, NULL)))
        return rsd_py_pytorch_records()
                   ? declined()
                   : in_pytorch(torch->index_select, COUNTED(source, axis, indices));

    PyObject *const array = rsd_py_view_if_plain(indices, &places);
    if (!array || array == Py_None)
        return array;

    PyObject *const result = in_library(rsd_py_take, peek, COUNTED(source, array, axis));
    Py_DECREF(array);
    return result;
}

/* Past NumPy's method, which pays for the way here. */
static PyObject *take_in_numpy(PyArrayObject *array, PyObject *indices, Py_ssize_t axis)
{
    if (axis < -PyArray_NDIM(array) || axis >= PyArray_NDIM(array))
        return declined();
    return PyArray_Return(
        (PyArrayObject *)PyArray_TakeFrom(array, indices, (int)axis, NULL, NPY_RAISE));
}

SHORTCUT(take)
{
    enum { A, INDICES, AXIS };
    const bool is_array = PyArray_CheckExact(args[A]);
    struct rsd_py_peek peek;

    if (!PyLong_CheckExact(args[AXIS]) || !is_operand(&peek, args[A]))
        return declined();
    if (!PyArray_CheckExact(args[INDICES]))
        return is_array ? declined() : take_by_tensor(args[A], &peek, args[INDICES], args[AXIS]);

    PyObject *const taken =
        in_library(rsd_py_take, &peek, COUNTED(args[A], args[INDICES], args[AXIS]));
    if (taken != Py_None || !is_array)
        return taken;
    Py_DECREF(taken);
    return take_in_numpy((PyArrayObject *)args[A], args[INDICES],
                         PyNumber_AsSsize_t(args[AXIS], NULL));
}

SHORTCUT(pad)
{
    enum { ARRAY, WIDTHS, MODE };
    static const char *const modes[] = {"constant", "edge", "reflect", "symmetric", "wrap"};
    long mode = RESTRIDE_PAD_CONSTANT;
    struct rsd_py_peek peek;

    if (!PyUnicode_CheckExact(args[MODE]))
        return declined();
    while (mode <= RESTRIDE_PAD_WRAP &&
           PyUnicode_CompareWithASCIIString(args[MODE], modes[mode]) != 0)
        mode++;
    if (mode > RESTRIDE_PAD_WRAP || !is_operand(&peek, args[ARRAY]))
        return declined();

    PyObject *const number = PyLong_FromLong(mode);
    PyObject *const keeps_format =
        truth(mode != RESTRIDE_PAD_WRAP || PyArray_CheckExact(args[ARRAY]));
    PyObject *const padded =
        number ? in_library(rsd_py_pad, &peek,
                            COUNTED(args[ARRAY], args[WIDTHS], number, Py_None, keeps_format))
               : NULL;
    Py_XDECREF(number);
    return padded;
}

SHORTCUT(roll)
{
    struct rsd_py_peek peek;

    return is_operand(&peek, args[0])
               ? in_library(rsd_py_roll, &peek, COUNTED(args[0], args[1], args[2]))
               : declined();
}

const struct rsd_py_public rsd_py_publics[] = {
    {"ascontiguousarray", 3, 2, ascontiguousarray, false},
    {"asfortranarray", 3, 2, asfortranarray, false},
    {"astype", 6, 6, astype, false},
    {"reshape", 5, 2, reshape, false},
    {"copyto", 4, 3, copyto, true},
    {"concatenate", 6, 5, concatenate, false},
    {"stack", 6, 5, stack, false},
    {"take", 6, 3, take, false},
    {"pad", 5, 3, pad, false},
    {"roll", 5, 3, roll, false},
    {NULL, 0, 0, NULL, false},
};

/* PyTorch's tensors as arrays. DLPack reaches their memory, so nothing here links against PyTorch.
 *
 * The base of such an array is a tuple of the tensor alone. That tells it from tensor.numpy(),
 * which is an array to its user. */
#include "python/core/core.h"

#include <sys/mman.h>
#include <unistd.h>

/* What is needed of DLPack's ABI, version 1. Most systems have no header as recent. */
enum { DLPACK_MAJOR = 1, DLPACK_CPU = 1, DLPACK_PINNED = 3 };

struct dl_tensor {
    char *data;
    int32_t device_type, device_id, rank;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    const int64_t *sizes, *strides; /* in elements; NULL strides are row-major */
    uint64_t byte_offset;
};

struct dl_exchange_api {
    uint32_t major, minor;
    const struct dl_exchange_api *older;
    void (*allocate)(void), (*export_managed)(void), (*import_managed)(void);
    int (*describe)(void *tensor, struct dl_tensor *out); /* may be NULL */
};

/* restride/_torch.py gives these, under the same names. */
/* clang-format off */
#define HOOKS(each)                                                                                \
    each(tensor_class) each(parameter_class) each(exchange_api) each(to_dlpack)                    \
    each(numpy_dtypes) each(torch_dtypes) each(empty_strided) each(get_num_threads)                \
    each(is_tracing) each(count_dispatch_modes) each(has_transforms) each(has_function_mode)       \
    each(is_before_dispatch) each(forward_ad) each(is_grad_enabled) each(is_conj) each(is_neg)     \
    each(dtype_name) each(requires_grad_name) each(level_name)
/* clang-format on */

#define DECLARE_HOOK(name) PyObject *name;
static struct {
    HOOKS(DECLARE_HOOK)
    int (*describe)(void *tensor, struct dl_tensor *out);
} torch;

RSD_METHOD(use_pytorch)
{
#define READ_HOOK(name)                                                                            \
    torch.name = PyMapping_GetItemString(args[0], #name);                                          \
    if (!torch.name)                                                                               \
        return NULL;
    HOOKS(READ_HOOK)

    const char *const name = "dlpack_exchange_api";
    const struct dl_exchange_api *api = PyCapsule_IsValid(torch.exchange_api, name)
                                            ? PyCapsule_GetPointer(torch.exchange_api, name)
                                            : NULL;
    while (api && api->major != DLPACK_MAJOR)
        api = api->older;
    torch.describe = api ? api->describe : NULL;
    Py_RETURN_NONE;
}

/* ---- Views ---- */

static PyObject *array_on(const struct dl_tensor *tensor, PyArray_Descr *dtype)
{
    static max_align_t nothing; /* NumPy would take NULL as a request for memory */
    const npy_intp size = PyDataType_ELSIZE(dtype);
    npy_intp shape[RESTRIDE_MAX_RANK], strides[RESTRIDE_MAX_RANK];
    bool is_empty = false;

    if (tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_PINNED)
        Py_RETURN_NONE;
    if ((npy_intp)tensor->type_bits * tensor->type_lanes != size * CHAR_BIT)
        return PyErr_Format(PyExc_TypeError, "the tensor's elements are not those of %R", dtype);
    if (tensor->rank > RESTRIDE_MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "there are %d dimensions; the most is %d",
                            tensor->rank, RESTRIDE_MAX_RANK);
    for (int k = 0; k < tensor->rank; k++) {
        shape[k] = (npy_intp)tensor->sizes[k];
        strides[k] = tensor->strides ? (npy_intp)((uint64_t)tensor->strides[k] * (size_t)size) : 0;
        is_empty |= shape[k] == 0;
    }
    if (!tensor->data && !is_empty)
        return PyErr_Format(PyExc_RuntimeError, "the tensor has elements, but no memory");
    Py_INCREF((PyObject *)dtype);
    return PyArray_NewFromDescr(&PyArray_Type, dtype, tensor->rank, shape,
                                tensor->strides ? strides : NULL,
                                is_empty ? (char *)&nothing : tensor->data + tensor->byte_offset,
                                NPY_ARRAY_WRITEABLE, NULL);
}

static PyObject *array_by_dlpack(PyObject *tensor, PyArray_Descr *dtype)
{
    struct dl_tensor described;

    if (torch.describe)
        return torch.describe(tensor, &described) == 0 ? array_on(&described, dtype)
                                                       : rsd_py_decline();

    /* A managed tensor starts with its description. The capsule will delete it. */
    PyObject *const capsule = PyObject_CallFunctionObjArgs(torch.to_dlpack, tensor, NULL);
    if (!capsule || capsule == Py_None)
        return capsule;

    const struct dl_tensor *const managed = PyCapsule_GetPointer(capsule, "dltensor");
    PyObject *const array = managed ? array_on(managed, dtype) : NULL;
    Py_DECREF(capsule);
    return array;
}

/* None if the tensor has no strided memory that the CPU can read. */
static PyObject *view(PyObject *tensor, PyArray_Descr *dtype)
{
    PyObject *array = array_by_dlpack(tensor, dtype);

    if (array && array != Py_None) {
        PyObject *const base = PyTuple_Pack(1, tensor);
        if (!base || PyArray_SetBaseObject((PyArrayObject *)array, base) < 0)
            Py_CLEAR(array);
    }
    return array;
}

RSD_METHOD(view_tensor)
{
    return view(args[0], (PyArray_Descr *)args[1]);
}

/* A borrowed reference, or NULL. */
static PyObject *tensor_in(PyObject *base)
{
    if (!base || !PyTuple_CheckExact(base) || PyTuple_Size(base) != 1 || !torch.tensor_class)
        return NULL;

    PyObject *const item = PyTuple_GetItem(base, 0);
    return PyObject_TypeCheck(item, (PyTypeObject *)torch.tensor_class) ? item : NULL;
}

bool rsd_py_is_on_tensor(PyArrayObject *array)
{
    PyObject *base = PyArray_BASE(array);

    while (base && PyArray_CheckExact(base))
        base = PyArray_BASE((PyArrayObject *)base);
    return tensor_in(base);
}

RSD_METHOD(tensor_of)
{
    PyObject *const tensor =
        PyArray_CheckExact(args[0]) ? tensor_in(PyArray_BASE((PyArrayObject *)args[0])) : NULL;

    return Py_NewRef(tensor ? tensor : Py_None);
}

/* ---- Which tensors are plain ---- */

/* Consumes the answer of a call. As each int below, it is 1, 0, or -1 with an exception. */
static int is_true(PyObject *answer)
{
    const int truth = answer ? PyObject_IsTrue(answer) : -1;

    Py_XDECREF(answer);
    return truth;
}

/* Whether something takes note of PyTorch's operations, and would miss the library's. */
static int is_recording(void)
{
    PyObject *const questions[] = {torch.is_tracing, torch.count_dispatch_modes,
                                   torch.has_transforms};
    int answer = 0;

    for (size_t i = 0; i < sizeof questions / sizeof(PyObject *) && !answer; i++)
        answer = is_true(PyObject_CallNoArgs(questions[i]));
    if (answer)
        return answer;
    /* The last question is slow, and such a trace always has a function mode. */
    answer = is_true(PyObject_CallNoArgs(torch.has_function_mode));
    return answer > 0 ? is_true(PyObject_CallNoArgs(torch.is_before_dispatch)) : answer;
}

RSD_METHOD(is_recording)
{
    const int answer = is_recording();

    (void)args;
    return answer < 0 ? NULL : PyBool_FromLong(answer);
}

static int may_have_tangents(void)
{
    PyObject *const level = PyObject_GetAttr(torch.forward_ad, torch.level_name);
    const int answer = level ? PyLong_AsLong(level) >= 0 : -1;

    Py_XDECREF(level);
    return answer;
}

static int is_watched(void)
{
    const int answer = is_recording();

    return answer ? answer : may_have_tangents();
}

static int needs_pytorch(PyObject *tensor, PyArray_Descr *dtype)
{
    const bool may_be_complex = PyDataType_ISCOMPLEX(dtype) ||
                                (dtype->type_num == NPY_VOID && PyDataType_ELSIZE(dtype) == 4);
    int answer = is_true(PyObject_GetAttr(tensor, torch.requires_grad_name));

    if (answer > 0)
        answer = is_true(PyObject_CallNoArgs(torch.is_grad_enabled));
    if (!answer)
        answer = is_true(PyObject_CallFunctionObjArgs(torch.is_neg, tensor, NULL));
    if (!answer && may_be_complex)
        answer = is_true(PyObject_CallFunctionObjArgs(torch.is_conj, tensor, NULL));
    return answer;
}

static PyObject *view_if_plain(PyObject *tensor)
{
    PyObject *const type = (PyObject *)Py_TYPE(tensor);

    if (type != torch.tensor_class && type != torch.parameter_class)
        Py_RETURN_NONE;

    PyObject *const given = PyObject_GetAttr(tensor, torch.dtype_name);
    if (!given)
        return NULL;

    PyArray_Descr *const dtype = (PyArray_Descr *)PyDict_GetItem(torch.numpy_dtypes, given);
    const int refuses = dtype ? needs_pytorch(tensor, dtype) : 1;
    Py_DECREF(given);
    return refuses < 0 ? NULL : refuses ? Py_NewRef(Py_None) : view(tensor, dtype);
}

RSD_METHOD(plain_array)
{
    const int refuses = is_watched();

    return refuses < 0 ? NULL : refuses ? Py_NewRef(Py_None) : view_if_plain(args[0]);
}

RSD_METHOD(plain_arrays)
{
    const int refuses = is_watched();

    if (refuses)
        return refuses < 0 ? NULL : Py_NewRef(Py_None);

    const Py_ssize_t length = PyTuple_Size(args[0]);
    PyObject *const arrays = PyTuple_New(length);
    for (Py_ssize_t i = 0; arrays && i < length; i++) {
        PyObject *const array = view_if_plain(PyTuple_GetItem(args[0], i));
        if (!array || array == Py_None) {
            Py_DECREF(arrays);
            return array;
        }
        PyTuple_SetItem(arrays, i, array);
    }
    return arrays;
}

/* ---- Fresh tensors ---- */

int rsd_py_pytorch_threads(void)
{
    PyObject *const answer = PyObject_CallNoArgs(torch.get_num_threads);
    const int threads = answer ? (int)PyLong_AsLong(answer) : -1;

    Py_XDECREF(answer);
    return threads;
}

bool rsd_py_has_torch_dtype(PyArray_Descr *dtype)
{
    return PyDict_GetItem(torch.torch_dtypes, (PyObject *)dtype);
}

/* As NumPy does for its arrays. Page faults would take longer than the copy. */
static void ask_for_huge_pages(PyArrayObject *array)
{
#ifdef MADV_HUGEPAGE
    enum { LARGE = 4 << 20 };
    const size_t bytes = (size_t)PyArray_NBYTES(array);

    if (bytes >= LARGE) {
        const size_t skipped = -(uintptr_t)PyArray_DATA(array) % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise(PyArray_BYTES(array) + skipped, bytes - skipped, MADV_HUGEPAGE);
    }
#else
    (void)array;
#endif
}

PyArrayObject *rsd_py_fresh_tensor(PyArray_Descr *dtype, int rank, const int64_t *sizes,
                                   const int *order)
{
    int64_t strides[RESTRIDE_MAX_RANK];
    uint64_t count = 1; /* if it wraps, PyTorch refuses the sizes */

    for (int i = rank - 1; i >= 0; i--) {
        const int k = order ? order[i] : i;
        strides[k] = (int64_t)count;
        count *= sizes[k] ? (uint64_t)sizes[k] : 1;
    }

    PyObject *const shape = rsd_py_tuple_of(sizes, rank), *const steps =
                                                              rsd_py_tuple_of(strides, rank);
    PyObject *const type = PyDict_GetItem(torch.torch_dtypes, (PyObject *)dtype);
    PyObject *const tensor =
        shape && steps ? PyObject_CallFunctionObjArgs(torch.empty_strided, shape, steps, type, NULL)
                       : NULL;
    PyObject *array = tensor ? view(tensor, dtype) : NULL;
    Py_XDECREF(shape);
    Py_XDECREF(steps);
    Py_XDECREF(tensor);
    if (array == Py_None) {
        Py_CLEAR(array);
        PyErr_Format(PyExc_TypeError, "cannot reach the memory of a new tensor of %R", type);
    }
    if (array)
        ask_for_huge_pages((PyArrayObject *)array);
    return (PyArrayObject *)array;
}

/* PyTorch's tensors as arrays. DLPack reaches their memory, so nothing here links against PyTorch.
 *
 * The base of such an array is the tensor. A flag tells it from tensor.numpy(), which is an array
 * to its user. */
#include "python/core/tensors.h"

#include <sys/mman.h>
#include <unistd.h>

/* It is true of every tensor, and NumPy sets it on no array. */
enum { ON_TENSOR = NPY_ARRAY_ELEMENTSTRIDES };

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

struct rsd_py_torch rsd_py_torch;
static const struct rsd_py_torch *const torch = &rsd_py_torch;

RSD_METHOD(use_pytorch)
{
#define READ_HOOK(name)                                                                            \
    rsd_py_torch.name = PyMapping_GetItemString(args[0], #name);                                   \
    if (!torch->name)                                                                              \
        return NULL;
    RSD_HOOKS(READ_HOOK)

    const char *const name = "dlpack_exchange_api";
    const struct dl_exchange_api *api = PyCapsule_IsValid(torch->exchange_api, name)
                                            ? PyCapsule_GetPointer(torch->exchange_api, name)
                                            : NULL;
    while (api && api->major != DLPACK_MAJOR)
        api = api->older;
    rsd_py_torch.describe = api ? api->describe : NULL;
    rsd_py_torch.is_loaded = true;
    Py_RETURN_NONE;
}

static PyObject *ask(PyObject *function, PyObject *tensor)
{
    return PyObject_Vectorcall(function, &tensor, 1, NULL);
}

/* These two consume the answer of a call, and give -1 with an exception. */

static int is_true(PyObject *answer)
{
    const int truth = answer == Py_False ? 0 : answer ? PyObject_IsTrue(answer) : -1;

    Py_XDECREF(answer);
    return truth;
}

static int64_t integer(PyObject *answer)
{
    /* The second is slow for an address. */
    const int64_t value = !answer                        ? -1
                          : sizeof(long) == sizeof value ? PyLong_AsLong(answer)
                                                         : PyLong_AsLongLong(answer);

    Py_XDECREF(answer);
    return value;
}

/* ---- Where the elements are ---- */

/* The elements of a freed storage start at their offset from address 0, which is under this. */
#define LARGEST_OFFSET (1LL << 40)

static int check_storage(PyObject *tensor, const restride_tensor *layout)
{
    const uint64_t address = (uintptr_t)layout->data;

    if (address >= LARGEST_OFFSET)
        return 1;
    for (int k = 0; k < layout->rank; k++)
        if (layout->sizes[k] == 0)
            return 1;

    const int64_t offset = integer(ask(torch->storage_offset, tensor));
    if (offset < 0 || address != (uint64_t)offset * layout->elem_size)
        return offset < 0 ? -1 : 1;

    const int needs_none = is_true(ask(torch->is_wrapper_or_zeros, tensor));
    if (!needs_none)
        PyErr_SetString(PyExc_RuntimeError, "the tensor has elements, but its storage was freed");
    return needs_none > 0 ? 0 : -1;
}

static int read_description(struct rsd_py_peek *out, PyObject *tensor,
                            const struct dl_tensor *given)
{
    restride_tensor *const layout = &out->layout;
    uint64_t count = 1;

    if ((given->device_type != DLPACK_CPU && given->device_type != DLPACK_PINNED) ||
        given->rank > RESTRIDE_MAX_RANK)
        return 0;
    /* The older way lends a type that DLPack lacked as an integer. */
    out->type_code =
        torch->describe || given->type_code == RSD_FLOAT_TYPE ? given->type_code : RSD_UNKNOWN_TYPE;
    layout->data = given->data ? given->data + given->byte_offset : NULL;
    layout->elem_size = (size_t)given->type_bits * given->type_lanes / CHAR_BIT;
    layout->rank = given->rank;
    for (int k = given->rank - 1; k >= 0; k--) {
        layout->sizes[k] = given->sizes[k];
        layout->strides[k] = given->strides ? given->strides[k] : (int64_t)count;
        count *= (uint64_t)given->sizes[k];
    }
    return check_storage(tensor, layout);
}

/* PyTorch refuses to describe a sparse tensor, for one. */
static int after_refusal(void)
{
    return is_true(rsd_py_decline());
}

int rsd_py_peek(struct rsd_py_peek *out, PyObject *tensor)
{
    struct dl_tensor described;

    if (torch->describe)
        return torch->describe(tensor, &described) == 0 ? read_description(out, tensor, &described)
                                                        : after_refusal();

    /* A managed tensor starts with its description. The capsule will delete it. */
    PyObject *const capsule = ask(torch->to_dlpack, tensor);
    const struct dl_tensor *const managed =
        capsule ? PyCapsule_GetPointer(capsule, "dltensor") : NULL;
    const int found = managed ? read_description(out, tensor, managed) : after_refusal();
    Py_XDECREF(capsule);
    return found;
}

/* The address alone is quicker to ask for than a peek, and usually enough. */
bool rsd_py_check_storages(PyObject *items, Py_ssize_t first)
{
    const Py_ssize_t count = PyTuple_Size(items);
    struct rsd_py_peek peek;

    for (Py_ssize_t i = first; i < count; i++) {
        PyObject *const item = PyTuple_GetItem(items, i);
        if (!rsd_py_is_tensor(item))
            continue;

        const int64_t address = integer(ask(torch->data_ptr, item));
        const int found = address >= LARGEST_OFFSET ? 1
                          : PyErr_Occurred()        ? after_refusal()
                                                    : rsd_py_peek(&peek, item);
        if (found <= 0) /* nothing will be joined in the CPU's memory, and each refusal is slow */
            return found == 0;
    }
    return true;
}

/* ---- Views ---- */

static PyObject *array_on(PyObject *tensor, const restride_tensor *layout, PyArray_Descr *dtype)
{
    static max_align_t nothing; /* NumPy would take NULL as a request for memory */
    npy_intp shape[RESTRIDE_MAX_RANK], strides[RESTRIDE_MAX_RANK];

    if (layout->elem_size != (size_t)PyDataType_ELSIZE(dtype))
        return PyErr_Format(PyExc_TypeError, "the tensor's elements are not those of %R", dtype);
    for (int k = 0; k < layout->rank; k++) {
        shape[k] = (npy_intp)layout->sizes[k];
        strides[k] = (npy_intp)((uint64_t)layout->strides[k] * layout->elem_size);
    }
    Py_INCREF((PyObject *)dtype);

    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, dtype, layout->rank, shape, strides,
                                           layout->data ? layout->data : &nothing,
                                           NPY_ARRAY_WRITEABLE | ON_TENSOR, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(tensor)) < 0)
        Py_CLEAR(array);
    return array;
}

/* None if the tensor has no strided memory that the CPU can read. */
static PyObject *view(PyObject *tensor, PyArray_Descr *dtype)
{
    struct rsd_py_peek peek;
    const int found = rsd_py_peek(&peek, tensor);

    return found < 0 ? NULL : found ? array_on(tensor, &peek.layout, dtype) : Py_NewRef(Py_None);
}

RSD_METHOD(view_tensor)
{
    return view(args[0], (PyArray_Descr *)args[1]);
}

PyObject *rsd_py_tensor_under(PyObject *array)
{
    const bool is_marked =
        PyArray_CheckExact(array) && PyArray_CHKFLAGS((PyArrayObject *)array, ON_TENSOR);
    PyObject *const base = is_marked ? PyArray_BASE((PyArrayObject *)array) : NULL;

    return base && torch->is_loaded && PyObject_TypeCheck(base, (PyTypeObject *)torch->tensor_class)
               ? base
               : NULL;
}

bool rsd_py_is_on_tensor(PyArrayObject *array)
{
    array = rsd_py_memory_of(array);
    while (PyArray_BASE(array) && PyArray_CheckExact(PyArray_BASE(array)))
        array = (PyArrayObject *)PyArray_BASE(array);
    return rsd_py_tensor_under((PyObject *)array);
}

RSD_METHOD(tensor_of)
{
    PyObject *const tensor = rsd_py_tensor_under(args[0]);

    return Py_NewRef(tensor ? tensor : Py_None);
}

/* ---- Which tensors are plain ---- */

int rsd_py_pytorch_records(void)
{
    PyObject *const questions[] = {torch->is_tracing, torch->count_dispatch_modes,
                                   torch->has_transforms};
    int answer = 0;

    for (size_t i = 0; i < sizeof questions / sizeof(PyObject *) && !answer; i++)
        answer = is_true(PyObject_CallNoArgs(questions[i]));
    if (answer)
        return answer;
    /* The last question is slow, and such a trace always has a function mode. */
    answer = is_true(PyObject_CallNoArgs(torch->has_function_mode));
    return answer > 0 ? is_true(PyObject_CallNoArgs(torch->is_before_dispatch)) : answer;
}

RSD_METHOD(is_recording)
{
    const int answer = rsd_py_pytorch_records();

    (void)args;
    return answer < 0 ? NULL : PyBool_FromLong(answer);
}

static int may_have_tangents(void)
{
    PyObject *const level = PyObject_GetAttr(torch->forward_ad, torch->level_name);
    const int answer = level ? PyLong_AsLong(level) >= 0 : -1;

    Py_XDECREF(level);
    return answer;
}

int rsd_py_is_watched(void)
{
    const int answer = rsd_py_pytorch_records();

    return answer ? answer : may_have_tangents();
}

static int needs_pytorch(PyObject *tensor, PyArray_Descr *dtype)
{
    const bool may_be_complex = PyDataType_ISCOMPLEX(dtype) ||
                                (dtype->type_num == NPY_VOID && PyDataType_ELSIZE(dtype) == 4);
    int answer = is_true(PyObject_GetAttr(tensor, torch->requires_grad_name));

    if (answer > 0)
        answer = is_true(PyObject_CallNoArgs(torch->is_grad_enabled));
    if (!answer)
        answer = is_true(ask(torch->is_neg, tensor));
    if (!answer && may_be_complex)
        answer = is_true(ask(torch->is_conj, tensor));
    return answer;
}

PyObject *rsd_py_view_if_plain(PyObject *tensor, const struct rsd_py_peek *peek)
{
    PyObject *const given = PyObject_GetAttr(tensor, torch->dtype_name);
    if (!given)
        return NULL;

    PyArray_Descr *const dtype = (PyArray_Descr *)PyDict_GetItem(torch->numpy_dtypes, given);
    const int refuses = dtype ? needs_pytorch(tensor, dtype) : 1;
    Py_DECREF(given);
    return refuses < 0 ? NULL
           : refuses   ? Py_NewRef(Py_None)
                       : array_on(tensor, &peek->layout, dtype);
}

static PyObject *view_if_plain(PyObject *given)
{
    struct rsd_py_peek peek;
    const int found = rsd_py_is_tensor(given) ? rsd_py_peek(&peek, given) : 0;

    return found < 0 ? NULL : found ? rsd_py_view_if_plain(given, &peek) : Py_NewRef(Py_None);
}

RSD_METHOD(plain_array)
{
    const int refuses = rsd_py_is_watched();

    return refuses < 0 ? NULL : refuses ? Py_NewRef(Py_None) : view_if_plain(args[0]);
}

RSD_METHOD(plain_arrays)
{
    const int refuses = rsd_py_is_watched();

    if (refuses)
        return refuses < 0 ? NULL : Py_NewRef(Py_None);

    const Py_ssize_t length = PyTuple_Size(args[0]);
    PyObject *const arrays = PyTuple_New(length);
    for (Py_ssize_t i = 0; arrays && i < length; i++) {
        PyObject *const array = view_if_plain(PyTuple_GetItem(args[0], i));
        if (!array || array == Py_None) {
            Py_DECREF(arrays);
            Py_XDECREF(array);
            return array && rsd_py_check_storages(args[0], i + 1) ? Py_NewRef(Py_None) : NULL;
        }
        PyTuple_SetItem(arrays, i, array);
    }
    return arrays;
}

/* ---- Fresh tensors ---- */

int rsd_py_pytorch_threads(void)
{
    return (int)integer(PyObject_CallNoArgs(torch->get_num_threads));
}

bool rsd_py_has_torch_dtype(PyArray_Descr *dtype)
{
    return PyDict_GetItem(torch->torch_dtypes, (PyObject *)dtype);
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
    PyObject *const type = PyDict_GetItem(torch->torch_dtypes, (PyObject *)dtype);
    PyObject *const tensor =
        shape && steps
            ? PyObject_Vectorcall(torch->empty_strided, (PyObject *[]){shape, steps, type}, 3, NULL)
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

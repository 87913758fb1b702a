/* Reaches a tensor's memory through DLPack, so nothing here links against PyTorch. */
#include "python/core/core.h"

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

static PyObject *array_on(const struct dl_tensor *tensor, PyArray_Descr *dtype)
{
    static max_align_t nothing; /* NumPy would take NULL as a request for memory */
    const npy_intp size = PyDataType_ELSIZE(dtype);
    npy_intp shape[RESTRIDE_MAX_RANK], strides[RESTRIDE_MAX_RANK];
    bool is_empty = false;

    if (tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_PINNED)
        return PyErr_Format(PyExc_TypeError, "restride needs a tensor on the CPU");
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

static PyObject *array_from_capsule(PyObject *tensor, PyArray_Descr *dtype, PyObject *capsule)
{
    struct dl_tensor described;

    /* A managed tensor starts with its description. The capsule will delete it. */
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return array_on(PyCapsule_GetPointer(capsule, "dltensor"), dtype);
    if (!PyCapsule_IsValid(capsule, "dlpack_exchange_api"))
        Py_RETURN_NONE;

    const struct dl_exchange_api *api = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    while (api && api->major != DLPACK_MAJOR)
        api = api->older;
    if (!api || !api->describe)
        Py_RETURN_NONE;
    return api->describe(tensor, &described) == 0 ? array_on(&described, dtype) : NULL;
}

RSD_METHOD(view_tensor)
{
    PyObject *array = array_from_capsule(args[0], (PyArray_Descr *)args[1], args[2]);

    if (array && array != Py_None &&
        PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(args[0])) < 0)
        Py_CLEAR(array);
    return array;
}

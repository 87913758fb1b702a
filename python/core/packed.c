/* Packed elements as arrays, so that an operation takes them like any other operand.
 *
 * Such an array has their shape, but its elements have no bytes, so NumPy can never reach the
 * memory. Its base is a Packing of restride/_dtypes.py, which says where and what they are. */
#include "python/core/core.h"

enum { BYTES, HOLDER, OFFSET, BITS, IS_BIG, PACKING_LENGTH };

RSD_METHOD(packed_array)
{
    enum { PACKING, DTYPE, SHAPE, STRIDES };
    PyArrayObject *const bytes = (PyArrayObject *)PyTuple_GetItem(args[PACKING], BYTES);
    npy_intp shape[RESTRIDE_MAX_RANK], strides[RESTRIDE_MAX_RANK];
    const int rank = PyArray_IntpFromSequence(args[SHAPE], shape, RESTRIDE_MAX_RANK);

    if (rank < 0 || PyArray_IntpFromSequence(args[STRIDES], strides, RESTRIDE_MAX_RANK) < 0)
        return NULL;

    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, (PyArray_Descr *)Py_NewRef(args[DTYPE]),
                                           rank, shape, strides, PyArray_DATA(bytes),
                                           PyArray_FLAGS(bytes) & NPY_ARRAY_WRITEABLE, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(args[PACKING])) < 0)
        Py_CLEAR(array);
    return array;
}

bool rsd_py_is_packed(PyArrayObject *array)
{
    PyObject *const base = PyArray_BASE(array);

    return PyArray_ITEMSIZE(array) == 0 && base && PyTuple_Check(base) &&
           PyTuple_Size(base) == PACKING_LENGTH;
}

static PyObject *item_of(PyArrayObject *packed, Py_ssize_t index)
{
    return PyTuple_GetItem(PyArray_BASE(packed), index);
}

PyArrayObject *rsd_py_memory_of(PyArrayObject *array)
{
    return rsd_py_is_packed(array) ? (PyArrayObject *)item_of(array, BYTES) : array;
}

restride_type rsd_py_element_type(PyArrayObject *array)
{
    return (restride_type)rsd_py_type_of(
        rsd_py_is_packed(array) ? (PyArray_Descr *)item_of(array, HOLDER) : PyArray_DESCR(array));
}

restride_bit_field rsd_py_field_of(PyArrayObject *array)
{
    if (!rsd_py_is_packed(array))
        return (restride_bit_field){0};
    return (restride_bit_field){(int)PyLong_AsLong(item_of(array, BITS)),
                                item_of(array, IS_BIG) == Py_True ? RESTRIDE_BIG_BIT_ORDER
                                                                  : RESTRIDE_LITTLE_BIT_ORDER};
}

void rsd_py_count_packed(restride_tensor *outline, PyArrayObject *packed)
{
    const int bits = rsd_py_field_of(packed).bits, last = outline->rank - 1;

    outline->offset = PyLong_AsLongLong(item_of(packed, OFFSET));
    if (bits) {
        outline->sizes[last] = (outline->sizes[last] * bits + CHAR_BIT - 1) / CHAR_BIT;
        outline->strides[last] = 1;
    } else {
        outline->elem_size = RESTRIDE_HALF_BYTE;
    }
}

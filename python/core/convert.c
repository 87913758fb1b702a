/* Conversion and quantisation, by the library's own rules. */
#include "python/core/core.h"

struct operand {
    restride_tensor tensor;
    restride_type type;
    PyArrayObject *array;
};

/* ml_dtypes keeps a 4-bit element in the low half of a byte of its own. A source is read so. A
 * destination is written packed, and then spread out. False means that an exception is set. */
static bool describe(struct operand *out, PyObject *object, bool is_written)
{
    PyArrayObject *const array = (PyArrayObject *)object;
    const int type = rsd_py_type_of(PyArray_DESCR(array));
    restride_tensor *const tensor = &out->tensor;
    restride_status status = RESTRIDE_OK;

    if (type < 0) {
        PyErr_Format(PyExc_TypeError, "restride cannot convert %R", PyArray_DESCR(array));
        return false;
    }
    out->type = (restride_type)type;
    out->array = array;
    if (!rsd_py_describe(tensor, array)) {
        status = rsd_py_count_bytes(tensor, (size_t)PyArray_ITEMSIZE(array));
    } else if (rsd_py_is_half_byte(type)) {
        tensor->elem_size = RESTRIDE_HALF_BYTE;
        for (int k = 0; k < tensor->rank && !is_written; k++)
            tensor->strides[k] *= 2;
    }
    return status == RESTRIDE_OK || rsd_py_result_or_error(status, NULL);
}

static PyObject *finish(restride_status status, const struct operand *dst)
{
    restride_tensor bytes;

    if (status == RESTRIDE_OK && rsd_py_is_half_byte((int)dst->type)) {
        rsd_py_outline(&bytes, dst->array);
        RSD_RUN(
            status, dst->array,
            restride_convert(&bytes, RESTRIDE_U8, &dst->tensor, RESTRIDE_U4, NULL, rsd_py_options));
    }
    return rsd_py_result_or_error(status, dst->array);
}

/* `scales` and `biases` are both floats, or else both arrays of f64 for `axis`. */
static restride_status set_scaling(restride_transform *transform, PyObject *scales,
                                   PyObject *biases, PyObject *axis)
{
    if (axis == Py_None)
        return restride_transform_set_scale(transform, PyFloat_AsDouble(scales),
                                            PyFloat_AsDouble(biases));
    return restride_transform_set_scales(
        transform, (int)PyLong_AsLong(axis), PyArray_SIZE((PyArrayObject *)scales),
        PyArray_DATA((PyArrayObject *)scales), PyArray_DATA((PyArrayObject *)biases));
}

RSD_METHOD(convert)
{
    restride_transform *transform = NULL;
    struct operand dst, src;

    if (!describe(&dst, args[0], true) || !describe(&src, args[1], false))
        return NULL;

    const unsigned swaps = (PyArray_ISNOTSWAPPED(src.array) ? 0U : RESTRIDE_SWAP_SRC) |
                           (PyArray_ISNOTSWAPPED(dst.array) ? 0U : RESTRIDE_SWAP_DST);
    restride_status status = restride_transform_create(&transform);
    if (status == RESTRIDE_OK)
        status = set_scaling(transform, args[2], args[3], args[4]);
    if (status == RESTRIDE_OK)
        status =
            restride_transform_set_function(transform, (restride_function)PyLong_AsLong(args[5]));
    if (status == RESTRIDE_OK)
        status = restride_transform_set_flags(transform, swaps | RESTRIDE_SATURATE_F8);
    if (status == RESTRIDE_OK)
        RSD_RUN(status, dst.array,
                restride_convert(&dst.tensor, dst.type, &src.tensor, src.type, transform,
                                 rsd_py_options));
    restride_transform_destroy(transform);
    return finish(status, &dst);
}

static PyObject *apply_scales(__typeof__(restride_quantize) *apply, PyObject *const *args)
{
    const bool has_zero_points = args[3] != Py_None, has_blocks = args[4] != Py_None;
    struct operand dst, src, scales, zero_points;
    int64_t blocks[RESTRIDE_MAX_RANK];
    restride_status status;

    if (!describe(&dst, args[0], true) || !describe(&src, args[1], false) ||
        !describe(&scales, args[2], false) ||
        (has_zero_points && !describe(&zero_points, args[3], false)) ||
        (has_blocks && !rsd_py_read_integers(blocks, args[4], PyArray_NDIM(dst.array))))
        return NULL;
    RSD_RUN(status, dst.array,
            apply(&dst.tensor, dst.type, &src.tensor, src.type, &scales.tensor, scales.type,
                  has_zero_points ? &zero_points.tensor : NULL, has_blocks ? blocks : NULL,
                  rsd_py_options));
    return finish(status, &dst);
}

RSD_METHOD(quantize)
{
    return apply_scales(restride_quantize, args);
}

RSD_METHOD(dequantize)
{
    return apply_scales(restride_dequantize, args);
}

/* Conversion and quantisation by the library's own rules, alone or after another operation. */
#include "python/core/core.h"

/* The fields of the two tuples in restride/_scaling.py. */
enum { KIND, SCALE, BIAS, AXIS, FUNCTION, DIVIDES };
enum { SCALES = 1, ZERO_POINTS, BLOCKS };

/* A restride_conversion, and what it points to. */
struct conversion {
    restride_conversion value;
    restride_transform *transform;
    restride_tensor scales, zero_points;
    int64_t blocks[RESTRIDE_MAX_RANK];
};

static restride_type type_of(PyArrayObject *array)
{
    return (restride_type)rsd_py_type_of(PyArray_DESCR(array));
}

/* ml_dtypes keeps a 4-bit element in the low half of a byte of its own. A source is read so. */
static void read_low_halves(restride_tensor *bytes)
{
    bytes->elem_size = RESTRIDE_HALF_BYTE;
    for (int k = 0; k < bytes->rank; k++)
        bytes->strides[k] *= 2;
}

/* A destination is written packed, and then spread out. */
static restride_status spread_halves(const restride_tensor *packed, PyArrayObject *result)
{
    restride_tensor bytes = *packed;

    bytes.elem_size = 1;
    return rsd_py_run(
        &(restride_operation){
            .dst = &bytes,
            .src = packed,
            .conversion = &(restride_conversion){.dst_type = RESTRIDE_U8, .src_type = RESTRIDE_U4}},
        result);
}

/* The scale and the bias are both floats, or else both arrays of f64 for the axis. */
static restride_status set_scaling(restride_transform *transform, PyObject *scaling)
{
    PyObject *const scale = PyTuple_GetItem(scaling, SCALE);
    PyObject *const bias = PyTuple_GetItem(scaling, BIAS);
    PyObject *const axis = PyTuple_GetItem(scaling, AXIS);

    if (axis == Py_None)
        return restride_transform_set_scale(transform, PyFloat_AsDouble(scale),
                                            PyFloat_AsDouble(bias));
    return restride_transform_set_scales(
        transform, (int)PyLong_AsLong(axis), PyArray_SIZE((PyArrayObject *)scale),
        PyArray_DATA((PyArrayObject *)scale), PyArray_DATA((PyArrayObject *)bias));
}

static restride_status read_transform(struct conversion *out, PyObject *scaling,
                                      PyArrayObject *result, PyArrayObject *source)
{
    const long function = PyLong_AsLong(PyTuple_GetItem(scaling, FUNCTION));
    const unsigned flags = RESTRIDE_SATURATE_F8 |
                           (PyTuple_GetItem(scaling, DIVIDES) == Py_True ? RESTRIDE_DIVIDE : 0U) |
                           (PyArray_ISNOTSWAPPED(source) ? 0U : RESTRIDE_SWAP_SRC) |
                           (PyArray_ISNOTSWAPPED(result) ? 0U : RESTRIDE_SWAP_DST);
    restride_status status = restride_transform_create(&out->transform);

    out->value.transform = out->transform;
    if (status == RESTRIDE_OK)
        status = set_scaling(out->transform, scaling);
    if (status == RESTRIDE_OK)
        status = restride_transform_set_function(out->transform, (restride_function)function);
    return status ? status : restride_transform_set_flags(out->transform, flags);
}

static const restride_tensor *describe_factors(restride_tensor *out, PyObject *factors)
{
    if (factors == Py_None)
        return NULL;
    (void)rsd_py_describe(out, (PyArrayObject *)factors);
    if (rsd_py_is_half_byte((int)type_of((PyArrayObject *)factors)))
        read_low_halves(out);
    return out;
}

static restride_status read_scales(struct conversion *out, PyObject *scaling)
{
    PyObject *const scales = PyTuple_GetItem(scaling, SCALES);
    PyObject *const blocks = PyTuple_GetItem(scaling, BLOCKS);

    out->value.scales = describe_factors(&out->scales, scales);
    out->value.scale_type = type_of((PyArrayObject *)scales);
    out->value.zero_points =
        describe_factors(&out->zero_points, PyTuple_GetItem(scaling, ZERO_POINTS));
    if (blocks == Py_None)
        return RESTRIDE_OK;
    out->value.blocks = out->blocks;
    return rsd_py_read_integers(out->blocks, blocks, PyTuple_Size(blocks)) ? RESTRIDE_OK
                                                                           : RESTRIDE_ERR_ARGUMENT;
}

restride_status rsd_py_run_scaled(restride_operation operation, struct rsd_py_sides sides,
                                  PyObject *scaling)
{
    struct conversion conversion;

    operation.dst = sides.dst;
    operation.src = sides.src;
    if (scaling == Py_None)
        return rsd_py_run(&operation, sides.result);

    const long kind = PyLong_AsLong(PyTuple_GetItem(scaling, KIND));
    const bool has_many = operation.kind == RESTRIDE_OPERATION_CONCAT && !operation.addresses;

    operation.conversion = &conversion.value;
    conversion.transform = NULL;
    conversion.value = (restride_conversion){.kind = (restride_conversion_kind)kind,
                                             .dst_type = type_of(sides.result),
                                             .src_type = type_of(sides.source)};
    if (rsd_py_is_half_byte((int)conversion.value.src_type))
        for (int i = 0; i < (has_many ? operation.count : 1); i++)
            read_low_halves(&sides.src[i]);
    if (rsd_py_is_half_byte((int)conversion.value.dst_type))
        sides.dst->elem_size = RESTRIDE_HALF_BYTE;

    restride_status status = kind == RESTRIDE_CONVERT
                                 ? read_transform(&conversion, scaling, sides.result, sides.source)
                                 : read_scales(&conversion, scaling);
    if (status == RESTRIDE_OK)
        status = rsd_py_run(&operation, sides.result);
    restride_transform_destroy(conversion.transform);
    return status || sides.dst->elem_size != RESTRIDE_HALF_BYTE
               ? status
               : spread_halves(sides.dst, sides.result);
}

static restride_status describe_side(restride_tensor *out, PyArrayObject *array)
{
    return rsd_py_describe(out, array) ? RESTRIDE_OK
                                       : rsd_py_count_bytes(out, (size_t)PyArray_ITEMSIZE(array));
}

RSD_METHOD(convert)
{
    restride_tensor dst, src;
    const struct rsd_py_sides sides = {(PyArrayObject *)args[0], (PyArrayObject *)args[1], &dst,
                                       &src};
    restride_status status = describe_side(&dst, sides.result);

    if (status == RESTRIDE_OK)
        status = describe_side(&src, sides.source);
    if (status == RESTRIDE_OK)
        status = rsd_py_run_scaled((restride_operation){.kind = RESTRIDE_OPERATION_COPY}, sides,
                                   args[2]);
    return rsd_py_result_or_error(status, sides.result);
}

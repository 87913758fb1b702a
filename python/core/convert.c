/* Conversion and quantisation by the library's own rules, alone or after another operation. */
#include "python/core/core.h"

/* The fields of the three tuples in restride/_scaling.py. */
enum { KIND, SCALE, BIAS, AXIS, FUNCTION, DIVIDES };
enum { SCALES = 1, ZERO_POINTS, BLOCKS, BIASES, TABLE };
enum { ENTRIES, LOOKUP_LENGTH };

/* A restride_conversion, and what it points to. */
struct conversion {
    restride_conversion value;
    restride_transform *transform;
    restride_tensor scales, zero_points, biases;
    int64_t blocks[RESTRIDE_MAX_RANK];
};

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
    if (rsd_py_is_half_byte((int)rsd_py_element_type((PyArrayObject *)factors)))
        read_low_halves(out);
    return out;
}

static void read_table(restride_conversion *out, PyArrayObject *table, restride_type type)
{
    out->table = PyArray_DATA(table);
    out->table_length = PyArray_SIZE(table);
    out->table_type = type;
}

/* As integers, the entries keep all their bits. */
static void read_lookup(restride_conversion *out, PyObject *scaling)
{
    static const restride_type integers[] = {
        [1] = RESTRIDE_U8, [2] = RESTRIDE_U16, [4] = RESTRIDE_U32, [8] = RESTRIDE_U64};
    PyArrayObject *const table = (PyArrayObject *)PyTuple_GetItem(scaling, ENTRIES);

    out->dst_type = integers[PyArray_ITEMSIZE(table)];
    read_table(out, table, out->dst_type);
}

static restride_status read_scales(struct conversion *out, PyObject *scaling)
{
    PyObject *const scales = PyTuple_GetItem(scaling, SCALES);
    PyObject *const blocks = PyTuple_GetItem(scaling, BLOCKS);
    PyObject *const table = PyTuple_GetItem(scaling, TABLE);

    out->value.scales = describe_factors(&out->scales, scales);
    out->value.scale_type = rsd_py_element_type((PyArrayObject *)scales);
    out->value.zero_points =
        describe_factors(&out->zero_points, PyTuple_GetItem(scaling, ZERO_POINTS));
    out->value.biases = describe_factors(&out->biases, PyTuple_GetItem(scaling, BIASES));
    if (table != Py_None)
        read_table(&out->value, (PyArrayObject *)table, RESTRIDE_F32);
    if (blocks == Py_None)
        return RESTRIDE_OK;
    out->value.blocks = out->blocks;
    return rsd_py_read_integers(out->blocks, blocks, PyTuple_Size(blocks)) ? RESTRIDE_OK
                                                                           : RESTRIDE_ERR_ARGUMENT;
}

static restride_status read_scaling(struct conversion *out, PyObject *scaling,
                                    struct rsd_py_sides sides)
{
    out->transform = NULL;
    out->value = (restride_conversion){.dst_type = rsd_py_element_type(sides.result),
                                       .src_type = rsd_py_element_type(sides.source),
                                       .dst_field = rsd_py_field_of(sides.result),
                                       .src_field = rsd_py_field_of(sides.source)};
    if (PyTuple_Size(scaling) == LOOKUP_LENGTH) {
        read_lookup(&out->value, scaling);
        return RESTRIDE_OK;
    }
    out->value.kind = (restride_conversion_kind)PyLong_AsLong(PyTuple_GetItem(scaling, KIND));
    return out->value.kind == RESTRIDE_CONVERT
               ? read_transform(out, scaling, sides.result, sides.source)
               : read_scales(out, scaling);
}

static bool has_low_halves(PyArrayObject *array, restride_type type)
{
    return rsd_py_is_half_byte((int)type) && !rsd_py_is_packed(array);
}

restride_status rsd_py_run_scaled(restride_operation operation, struct rsd_py_sides sides,
                                  PyObject *scaling)
{
    struct conversion conversion;

    operation.dst = sides.dst;
    operation.src = sides.src;
    if (scaling == Py_None)
        return rsd_py_run(&operation, sides.result);

    restride_status status = read_scaling(&conversion, scaling, sides);
    const bool has_many = operation.kind == RESTRIDE_OPERATION_CONCAT && !operation.addresses;
    const bool spreads = has_low_halves(sides.result, conversion.value.dst_type);

    operation.conversion = &conversion.value;
    if (has_low_halves(sides.source, conversion.value.src_type))
        for (int i = 0; i < (has_many ? operation.count : 1); i++)
            read_low_halves(&sides.src[i]);
    if (spreads)
        sides.dst->elem_size = RESTRIDE_HALF_BYTE;
    if (status == RESTRIDE_OK)
        status = rsd_py_run(&operation, sides.result);
    restride_transform_destroy(conversion.transform);
    return status || !spreads ? status : spread_halves(sides.dst, sides.result);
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

struct ranging {
    restride_tensor least, greatest, src;
    restride_type type;
    int64_t blocks[RESTRIDE_MAX_RANK];
};

static restride_status find_ranges(const void *arguments, const restride_options *options)
{
    const struct ranging *const job = arguments;

    return restride_block_range(&job->least, &job->greatest, &job->src, job->type, job->blocks,
                                options);
}

RSD_METHOD(block_range)
{
    PyArrayObject *const source = (PyArrayObject *)args[2];
    struct ranging job;

    if (!rsd_py_read_integers(job.blocks, args[3], PyArray_NDIM(source)))
        return NULL;
    (void)rsd_py_describe(&job.least, (PyArrayObject *)args[0]);
    (void)rsd_py_describe(&job.greatest, (PyArrayObject *)args[1]);
    (void)rsd_py_describe(&job.src, source);
    job.type = rsd_py_element_type(source);
    return rsd_py_result_or_error(rsd_py_enter(find_ranges, &job, source), Py_None);
}

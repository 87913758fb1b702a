/* Copies and casts that give NumPy's answer. */
#include "kernels/convert/types.h"
#include "python/core/core.h"
#include "src/layout/shape.h"
#include "src/layout/strides.h"

/* By whether the source, and the destination, has the other byte order. */
static restride_transform *casts[2][2];

struct cast {
    int to, from;
    const restride_transform *transform; /* NULL for a copy */
    bool is_numpys; /* complex numbers or long doubles: the way back through Python is slow */
};

bool rsd_py_create_casts(void)
{
    for (unsigned src = 0; src < 2; src++)
        for (unsigned dst = 0; dst < 2; dst++)
            if (restride_transform_create(&casts[src][dst]) ||
                restride_transform_set_flags(casts[src][dst], RESTRIDE_TRUNCATE | RESTRIDE_WRAP |
                                                                  src * RESTRIDE_SWAP_SRC |
                                                                  dst * RESTRIDE_SWAP_DST))
                return PyErr_NoMemory();
    return true;
}

static bool is_swapped(const PyArray_Descr *dtype)
{
    return !PyArray_ISNBO(dtype->byteorder);
}

static bool choose_cast(struct cast *cast, PyArray_Descr *to, PyArray_Descr *from)
{
    *cast = (struct cast){.from = rsd_py_type_of(from)};
    if (rsd_py_same_dtype(to, from))
        return cast->from != RSD_NOT_BITS;

    cast->to = rsd_py_type_of(to);
    cast->transform = casts[is_swapped(from)][is_swapped(to)];
    if (cast->to < 0 || cast->from < 0) {
        cast->is_numpys = PyDataType_ISNUMBER(to) && PyDataType_ISNUMBER(from);
        return cast->is_numpys;
    }
    if (rsd_py_is_half_byte(cast->to) || rsd_py_is_half_byte(cast->from))
        return false;
    /* ml_dtypes and PyTorch round to f32 first, and the library would not. */
    return rsd_fits_f32((restride_type)cast->from) ||
           (cast->to != RESTRIDE_BF16 && cast->to < RESTRIDE_F8_E4M3FN);
}

static restride_status describe_sides(restride_tensor *to, restride_tensor *from,
                                      PyArrayObject *dst, PyArrayObject *src)
{
    const size_t dst_size = (size_t)PyArray_ITEMSIZE(dst), src_size = (size_t)PyArray_ITEMSIZE(src);
    restride_status status = RESTRIDE_OK;

    rsd_py_outline(to, dst);
    rsd_py_outline(from, src);
    if (from->rank != to->rank ||
        memcmp(from->sizes, to->sizes, (size_t)to->rank * sizeof *to->sizes) != 0)
        status = restride_broadcast(from, from, to->rank, to->sizes);
    if (status || (rsd_py_count_elements(to, dst_size) && rsd_py_count_elements(from, src_size)))
        return status;
    status = rsd_py_count_bytes(to, dst_size);
    return status ? status : rsd_py_count_bytes(from, src_size);
}

static PyObject *run_cast(PyArrayObject *dst, PyArrayObject *src, struct cast cast)
{
    restride_tensor to, from;

    if (cast.is_numpys)
        return PyArray_CopyInto(dst, src) < 0 ? NULL : Py_NewRef((PyObject *)dst);

    restride_status status = describe_sides(&to, &from, dst, src);
    if (status == RESTRIDE_OK)
        RSD_RUN(status, dst,
                cast.transform
                    ? restride_convert(&to, (restride_type)cast.to, &from, (restride_type)cast.from,
                                       cast.transform, rsd_py_options)
                    : restride_copy(&to, &from, rsd_py_options));
    return rsd_py_result_or_none(status, dst);
}

PyObject *rsd_py_copy_as(PyArrayObject *src, PyArray_Descr *dtype, NPY_ORDER order)
{
    struct cast cast;

    if (!choose_cast(&cast, dtype, PyArray_DESCR(src)))
        Py_RETURN_NONE;

    PyArrayObject *const dst = rsd_py_fresh_like(src, dtype, order);
    PyObject *const result = dst ? run_cast(dst, src, cast) : NULL;
    Py_XDECREF((PyObject *)dst);
    return result;
}

RSD_METHOD(cast)
{
    NPY_ORDER order = NPY_KEEPORDER;
    PyArray_Descr *dtype;

    if (!PyArray_OrderConverter(args[2], &order) || !PyArray_DescrConverter(args[1], &dtype))
        return NULL;

    PyObject *const result = rsd_py_copy_as((PyArrayObject *)args[0], dtype, order);
    Py_DECREF((PyObject *)dtype);
    return result;
}

RSD_METHOD(assign)
{
    PyArrayObject *const dst = (PyArrayObject *)args[0], *const src = (PyArrayObject *)args[1];
    NPY_CASTING casting;
    struct cast cast;

    if (!PyArray_CheckExact(args[0]) || !PyArray_CheckExact(args[1]) || !rsd_py_may_write(dst) ||
        !choose_cast(&cast, PyArray_DESCR(dst), PyArray_DESCR(src)))
        Py_RETURN_NONE;
    if (!PyArray_CastingConverter(args[2], &casting)) {
        PyErr_Clear(); /* copyto() itself may know more rules */
        Py_RETURN_NONE;
    }
    if (cast.transform && !PyArray_CanCastTypeTo(PyArray_DESCR(src), PyArray_DESCR(dst), casting))
        Py_RETURN_NONE;
    return run_cast(dst, src, cast);
}

/* Column-major order is row-major order with the dimensions reversed. */
static bool needs_copy(PyArrayObject *array, const npy_intp *shape, int rank, bool is_reversed)
{
    int64_t sizes[RESTRIDE_MAX_RANK];
    restride_tensor view, shaped;
    struct rsd_seam seam;

    for (int k = 0; k < rank; k++)
        sizes[is_reversed ? rank - 1 - k : k] = shape[k] < 0 ? -1 : shape[k];
    rsd_py_outline(&view, array);
    for (int k = 0; is_reversed && k < view.rank; k++) {
        view.sizes[k] = PyArray_DIM(array, view.rank - 1 - k);
        view.strides[k] = PyArray_STRIDE(array, view.rank - 1 - k);
    }
    /* restride_reshape would spend a microsecond on saying why. */
    return rsd_shape_reshaped(&shaped, &view, rank, sizes) == RESTRIDE_OK &&
           !rsd_reshape_strides(shaped.strides, &seam, rank, shaped.sizes, view.rank, view.sizes,
                                view.strides);
}

RSD_METHOD(reshape_copies)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    NPY_ORDER order = NPY_CORDER;
    npy_intp shape[RESTRIDE_MAX_RANK];

    if (!PyArray_OrderConverter(args[2], &order))
        return NULL;
    /* An empty array is contiguous too. */
    if ((order != NPY_FORTRANORDER && PyArray_IS_C_CONTIGUOUS(array)) ||
        (order != NPY_CORDER && PyArray_IS_F_CONTIGUOUS(array)) || args[1] == Py_None)
        Py_RETURN_FALSE;

    const int rank = PyArray_IntpFromSequence(args[1], shape, RESTRIDE_MAX_RANK);
    PyErr_Clear(); /* NumPy's reshape says what is wrong with the shape */
    return PyBool_FromLong(rank >= 0 && rank <= RESTRIDE_MAX_RANK &&
                           needs_copy(array, shape, rank, order == NPY_FORTRANORDER));
}

RSD_METHOD(describe_copy)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    restride_tensor src, dst;
    restride_plan *plan = NULL;

    if (rsd_py_type_of(PyArray_DESCR(array)) == RSD_NOT_BITS)
        Py_RETURN_NONE;
    if ((!rsd_py_describe(&src, array) &&
         rsd_py_count_bytes(&src, (size_t)PyArray_ITEMSIZE(array))) ||
        restride_wrap(&dst, NULL, src.elem_size, src.rank, src.sizes) ||
        restride_plan_copy(&plan, &dst, &src, rsd_py_options))
        Py_RETURN_NONE;

    PyObject *const facts = Py_BuildValue("isi", (int)restride_plan_class(plan),
                                          restride_plan_kernel(plan), restride_plan_parts(plan));
    restride_plan_destroy(plan);
    return facts;
}

/* Copies and casts that give NumPy's answer, or PyTorch's. */
#include "python/core/core.h"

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

static PyObject *run_cast(PyArrayObject *dst, PyArrayObject *src, struct rsd_py_cast cast)
{
    restride_tensor to, from;

    if (!rsd_py_review_cast(&cast, dst, src))
        return NULL;
    if (cast.way == RSD_DECLINED)
        Py_RETURN_NONE;
    if (cast.way == RSD_NUMPYS_LOOP)
        return PyArray_CopyInto(dst, src) < 0 ? NULL : Py_NewRef((PyObject *)dst);

    restride_status status = describe_sides(&to, &from, dst, src);
    if (status == RESTRIDE_OK)
        status = rsd_py_run_cast((restride_operation){.dst = &to, .src = &from}, cast, dst);
    return rsd_py_result_or_none(status, dst);
}

static PyObject *copy_as(PyArrayObject *src, PyArray_Descr *dtype, NPY_ORDER order, bool for_tensor)
{
    const struct rsd_py_cast cast = rsd_py_choose_cast(dtype, PyArray_DESCR(src), for_tensor);

    if (cast.way == RSD_DECLINED)
        Py_RETURN_NONE;

    PyArrayObject *const dst = rsd_py_fresh_like(src, dtype, order);
    if (!dst)
        return NULL;
    /* Storing a long double skips its padding, which would show an earlier result. */
    if (cast.way == RSD_NUMPYS_LOOP &&
        (dtype->type_num == NPY_LONGDOUBLE || dtype->type_num == NPY_CLONGDOUBLE))
        memset(PyArray_DATA(dst), 0, (size_t)PyArray_NBYTES(dst));

    PyObject *const result = run_cast(dst, src, cast);
    Py_DECREF((PyObject *)dst);
    return result;
}

RSD_METHOD(dense)
{
    PyArrayObject *const src = (PyArrayObject *)args[0];
    const bool is_fortran = args[2] == Py_True;
    const bool is_dense = is_fortran ? PyArray_IS_F_CONTIGUOUS(src) : PyArray_IS_C_CONTIGUOUS(src);
    PyArray_Descr *asked = NULL;

    if (PyArray_NDIM(src) == 0)
        Py_RETURN_NONE;
    if (!PyArray_DescrConverter2(args[1], &asked))
        return rsd_py_decline();

    PyArray_Descr *const dtype = asked ? asked : PyArray_DESCR(src);
    PyObject *const result = is_dense && rsd_py_same_dtype(dtype, PyArray_DESCR(src))
                                 ? Py_NewRef(asked ? Py_None : args[0])
                                 : copy_as(src, dtype, is_fortran ? NPY_FORTRANORDER : NPY_CORDER,
                                           rsd_py_is_on_tensor(src));
    Py_XDECREF((PyObject *)asked);
    return result;
}

static bool allows(NPY_CASTING casting, PyArray_Descr *to, PyArrayObject *src)
{
    return casting == NPY_UNSAFE_CASTING || to == PyArray_DESCR(src) ||
           PyArray_CanCastTypeTo(PyArray_DESCR(src), to, casting);
}

RSD_METHOD(cast)
{
    PyArrayObject *const src = (PyArrayObject *)args[0];
    NPY_ORDER order = NPY_KEEPORDER;
    NPY_CASTING casting;
    PyArray_Descr *dtype;

    if (!PyArray_OrderConverter(args[2], &order) || !PyArray_CastingConverter(args[3], &casting) ||
        !PyArray_DescrConverter(args[1], &dtype))
        return rsd_py_decline();

    PyObject *const result = allows(casting, dtype, src)
                                 ? copy_as(src, dtype, order, args[4] == Py_True)
                                 : Py_NewRef(Py_None);
    Py_DECREF((PyObject *)dtype);
    return result;
}

RSD_METHOD(assign)
{
    PyArrayObject *const dst = (PyArrayObject *)args[0], *const src = (PyArrayObject *)args[1];
    NPY_CASTING casting;

    if (!PyArray_CastingConverter(args[2], &casting))
        return rsd_py_decline();
    if (!rsd_py_may_write(dst) || !allows(casting, PyArray_DESCR(dst), src))
        Py_RETURN_NONE;
    return run_cast(dst, src,
                    rsd_py_choose_cast(PyArray_DESCR(dst), PyArray_DESCR(src), args[3] == Py_True));
}

/* Works out any negative size. False if `shape` cannot hold `count` elements, which are some. */
static bool complete_shape(npy_intp *shape, int rank, npy_intp count)
{
    npy_intp *unknown = NULL;

    for (npy_intp *size = shape; size < shape + rank; size++) {
        if (*size < 0 && !unknown)
            unknown = size;
        else if (*size > 0 && count % *size == 0)
            count /= *size;
        else
            return false;
    }
    if (unknown)
        *unknown = count;
    return unknown || count == 1;
}

/* A view exists if a new dimension ends wherever the old ones do not follow each other in memory.
 * restride_reshape() could tell, but would spend a microsecond on saying why. */
static bool needs_copy(const restride_tensor *old, const npy_intp *shape, int rank, bool is_fortran)
{
    int64_t count = 1, new_count = 1, next_stride = 0;

    for (int i = 0, j = 0; i < old->rank; i++) {
        const int k = is_fortran ? i : old->rank - 1 - i;
        if (old->sizes[k] == 1)
            continue;
        for (; new_count < count && j < rank; j++)
            new_count *= shape[is_fortran ? j : rank - 1 - j];
        if (new_count != count && old->strides[k] != next_stride)
            return true;
        count *= old->sizes[k];
        next_stride = old->strides[k] * old->sizes[k];
    }
    return false;
}

int rsd_py_reshaping_copies(const restride_tensor *old, PyObject *given, bool is_fortran)
{
    npy_intp shape[RESTRIDE_MAX_RANK];
    const int rank = PyArray_IntpFromSequence(given, shape, RESTRIDE_MAX_RANK);
    size_t count = 1; /* it may wrap before it meets a size of 0 */

    if (rank < 0)
        return -1;
    for (int k = 0; k < old->rank; k++)
        count *= (size_t)old->sizes[k];
    return count > 0 && rank <= RESTRIDE_MAX_RANK && complete_shape(shape, rank, (npy_intp)count) &&
           needs_copy(old, shape, rank, is_fortran);
}

RSD_METHOD(reshape_copies)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    NPY_ORDER order = NPY_CORDER;
    restride_tensor old;

    if (!PyArray_OrderConverter(args[2], &order))
        return NULL;
    /* An empty array is contiguous too. */
    if ((order != NPY_FORTRANORDER && PyArray_IS_C_CONTIGUOUS(array)) ||
        (order != NPY_CORDER && PyArray_IS_F_CONTIGUOUS(array)) || args[1] == Py_None)
        return PyBool_FromLong(false);
    rsd_py_outline(&old, array);

    const int copies = rsd_py_reshaping_copies(&old, args[1], order == NPY_FORTRANORDER);
    return copies < 0 ? rsd_py_decline() : PyBool_FromLong(copies);
}

RSD_METHOD(reshaped)
{
    PyArrayObject *const array = (PyArrayObject *)args[0];
    npy_intp shape[RESTRIDE_MAX_RANK];
    int64_t sizes[RESTRIDE_MAX_RANK];
    restride_tensor dst, src;
    const int rank = PyArray_IntpFromSequence(args[1], shape, RESTRIDE_MAX_RANK);

    if (rank < 0)
        return rsd_py_decline();
    if (rank > RESTRIDE_MAX_RANK || PyArray_SIZE(array) == 0 ||
        !complete_shape(shape, rank, PyArray_SIZE(array)) || !rsd_py_describe(&src, array) ||
        (args[2] != Py_True && !needs_copy(&src, shape, rank, false)))
        Py_RETURN_NONE;
    for (int k = 0; k < rank; k++)
        sizes[k] = shape[k];

    PyArrayObject *const fresh = rsd_py_fresh(array, PyArray_DESCR(array), rank, sizes, NULL);
    if (!fresh)
        return NULL;

    restride_status status =
        restride_wrap(&dst, PyArray_DATA(fresh), src.elem_size, src.rank, src.sizes);
    if (status == RESTRIDE_OK)
        status = rsd_py_run(&(restride_operation){.dst = &dst, .src = &src}, fresh);

    PyObject *const result = rsd_py_result_or_none(status, fresh);
    Py_DECREF((PyObject *)fresh);
    return result;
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
        restride_plan_copy(&plan, &dst, &src, NULL))
        Py_RETURN_NONE;

    PyObject *const facts = Py_BuildValue("isi", (int)restride_plan_class(plan),
                                          restride_plan_kernel(plan), restride_plan_parts(plan));
    restride_plan_destroy(plan);
    return facts;
}

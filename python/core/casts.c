/* The library's casts agree with NumPy's and PyTorch's on values that the new type holds. Beyond
 * those, NumPy warns or raises as errstate() says, and PyTorch's result depends on its release and
 * on the CPU. So a cast that may meet such a value first looks for one, and then leaves it to them.
 */
#include <float.h>

#include "python/core/core.h"

enum { SMALL = 16 << 10, TINY = 2 << 10, LONG_RUN = 32 };

/* By whether the source, and the destination, has the other byte order. */
static restride_transform *transforms[2][2];
static PyObject *numpy_geterr;

static const struct {
    double limit; /* it holds every smaller magnitude, once that is truncated or rounded */
    bool is_float, is_unsigned, fits_f32;
} types[] = {
    [RESTRIDE_BOOL] = {2, .is_unsigned = true, .fits_f32 = true},
    [RESTRIDE_U8] = {0x1p8, .is_unsigned = true, .fits_f32 = true},
    [RESTRIDE_U16] = {0x1p16, .is_unsigned = true, .fits_f32 = true},
    [RESTRIDE_U32] = {0x1p32, .is_unsigned = true},
    [RESTRIDE_U64] = {0x1p64, .is_unsigned = true},
    [RESTRIDE_I8] = {0x1p7, .fits_f32 = true},
    [RESTRIDE_I16] = {0x1p15, .fits_f32 = true},
    [RESTRIDE_I32] = {.limit = 0x1p31},
    [RESTRIDE_I64] = {.limit = 0x1p63},
    [RESTRIDE_F8_E4M3FN] = {464, .is_float = true, .fits_f32 = true},
    [RESTRIDE_F8_E5M2] = {61440, .is_float = true, .fits_f32 = true},
    [RESTRIDE_F8_E8M0] = {0x1p127, .is_float = true, .fits_f32 = true},
    [RESTRIDE_F16] = {65520, .is_float = true, .fits_f32 = true},
    [RESTRIDE_BF16] = {0x1.ffp127, .is_float = true, .fits_f32 = true},
    [RESTRIDE_F32] = {FLT_MAX, .is_float = true, .fits_f32 = true},
    [RESTRIDE_F64] = {DBL_MAX, .is_float = true},
};

bool rsd_py_create_casts(void)
{
    for (unsigned src = 0; src < 2; src++)
        for (unsigned dst = 0; dst < 2; dst++)
            if (restride_transform_create(&transforms[src][dst]) ||
                restride_transform_set_flags(transforms[src][dst],
                                             RESTRIDE_TRUNCATE | RESTRIDE_WRAP |
                                                 src * RESTRIDE_SWAP_SRC | dst * RESTRIDE_SWAP_DST))
                return PyErr_NoMemory();

    PyObject *const numpy = PyImport_ImportModule("numpy");
    numpy_geterr = numpy ? PyObject_GetAttrString(numpy, "geterr") : NULL;
    Py_XDECREF(numpy);
    return numpy_geterr;
}

static bool is_fp8(restride_type type)
{
    return type == RESTRIDE_F8_E4M3FN || type == RESTRIDE_F8_E5M2 || type == RESTRIDE_F8_E8M0;
}

static bool truncates(restride_type to, restride_type from)
{
    return types[from].is_float && !types[to].is_float && to != RESTRIDE_BOOL;
}

/* Each int below is 1 if the library's answer may differ, and -1 with an exception. */

static int may_not_fit(restride_type to, PyArrayObject *src, restride_type from)
{
    return rsd_py_has_outlier(src, from,
                              (struct rsd_py_outliers){.from = types[to].limit,
                                                       .negatives = types[to].is_unsigned,
                                                       .nonfinites = true});
}

static int differs_from_pytorch(restride_type to, PyArrayObject *src, restride_type from)
{
    return truncates(to, from) || is_fp8(to) ? may_not_fit(to, src, from) : 0;
}

static bool is_set_to(PyObject *errstate, const char *error, const char *treatment)
{
    PyObject *const value = PyDict_GetItemString(errstate, error);

    return value && PyUnicode_CompareWithASCIIString(value, treatment) == 0;
}

/* NumPy leaves the integer undefined, so the library saturates, unless more than a warning is
 * asked for. Asking takes longer than looking through a small array. */
static int is_invalid_to_numpy(restride_type to, PyArrayObject *src, restride_type from)
{
    const int suspect = PyArray_NBYTES(src) < SMALL ? may_not_fit(to, src, from) : 1;
    PyObject *const errstate = suspect > 0 ? PyObject_CallNoArgs(numpy_geterr) : NULL;

    if (!errstate)
        return suspect ? -1 : 0;

    const bool is_lenient =
        is_set_to(errstate, "invalid", "warn") || is_set_to(errstate, "invalid", "ignore");
    Py_DECREF(errstate);
    return is_lenient ? 0 : may_not_fit(to, src, from);
}

/* The dimension with the least stride, counted from the last. */
static int innermost(PyArrayObject *array)
{
    const int last = PyArray_NDIM(array) - 1;
    int found = last;

    for (int k = last - 1; k >= 0; k--)
        if (PyArray_DIM(array, found) == 1 ||
            (PyArray_DIM(array, k) > 1 &&
             llabs(PyArray_STRIDE(array, k)) < llabs(PyArray_STRIDE(array, found))))
            found = k;
    return last - found;
}

/* Whether NumPy is done before the library has looked for an overflow, and then converted. */
static bool numpy_is_faster(restride_type to, PyArrayObject *dst, PyArrayObject *src)
{
    if (PyArray_NBYTES(dst) < TINY)
        return true;
    if (to != RESTRIDE_F32 || innermost(dst) != innermost(src))
        return false;
    return PyArray_DIM(dst, PyArray_NDIM(dst) - 1 - innermost(dst)) >= LONG_RUN ||
           (PyArray_ISONESEGMENT(dst) && PyArray_ISONESEGMENT(src));
}

/* The cast remembers the errstate, for the next piece of a join. */
static int overflows_in_numpy(struct rsd_py_cast *cast, PyArrayObject *src)
{
    if (cast->errstate == RSD_NOT_ASKED) {
        PyObject *const errstate = PyObject_CallNoArgs(numpy_geterr);
        if (!errstate)
            return -1;
        cast->errstate = !is_set_to(errstate, "under", "ignore")  ? RSD_HEEDS_UNDERFLOW
                         : !is_set_to(errstate, "over", "ignore") ? RSD_HEEDS_OVERFLOW
                                                                  : RSD_HEEDS_NONE;
        Py_DECREF(errstate);
    }
    if (cast->errstate != RSD_HEEDS_OVERFLOW)
        return cast->errstate == RSD_HEEDS_UNDERFLOW;
    return rsd_py_has_outlier(src, cast->from,
                              (struct rsd_py_outliers){.from = types[cast->to].limit});
}

static int differs_from_numpy(struct rsd_py_cast *cast, PyArrayObject *dst, PyArrayObject *src)
{
    const restride_type to = cast->to, from = cast->from;

    if (truncates(to, from))
        return is_invalid_to_numpy(to, src, from);
    if ((to != RESTRIDE_F16 && to != RESTRIDE_F32) || types[from].limit <= types[to].limit)
        return 0;
    return !rsd_py_is_eager && numpy_is_faster(to, dst, src) ? 1 : overflows_in_numpy(cast, src);
}

bool rsd_py_review_cast(struct rsd_py_cast *cast, PyArrayObject *dst, PyArrayObject *src)
{
    if (cast->way != RSD_CONVERT)
        return true;

    const int differs = cast->for_tensor ? differs_from_pytorch(cast->to, src, cast->from)
                                         : differs_from_numpy(cast, dst, src);
    if (differs) /* NumPy cannot cast a stand-in */
        cast->way =
            cast->for_tensor || PyArray_TYPE(src) == NPY_VOID ? RSD_DECLINED : RSD_NUMPYS_LOOP;
    return differs >= 0;
}

restride_status rsd_py_run_cast(restride_operation operation, struct rsd_py_cast cast,
                                PyArrayObject *result)
{
    const restride_conversion conversion = {
        .dst_type = cast.to, .src_type = cast.from, .transform = cast.transform};

    operation.conversion = cast.way == RSD_CONVERT ? &conversion : NULL;
    return rsd_py_run(&operation, result);
}

struct rsd_py_cast rsd_py_choose_cast(PyArray_Descr *to, PyArray_Descr *from, bool for_tensor)
{
    const struct rsd_py_cast declined = {.way = RSD_DECLINED};
    const int from_type = rsd_py_type_of(from);

    if (rsd_py_same_dtype(to, from))
        return from_type == RSD_NOT_BITS ? declined : (struct rsd_py_cast){.way = RSD_COPY};

    const int to_type = rsd_py_type_of(to);
    if (to_type < 0 || from_type < 0) /* complex numbers and long doubles still get our memory */
        return !for_tensor && PyDataType_ISNUMBER(to) && PyDataType_ISNUMBER(from)
                   ? (struct rsd_py_cast){.way = RSD_NUMPYS_LOOP}
                   : declined;
    /* The library rounds up to e8m0, and ml_dtypes and PyTorch to the nearest. */
    if (rsd_py_is_half_byte(to_type) || rsd_py_is_half_byte(from_type) ||
        to_type == RESTRIDE_F8_E8M0)
        return declined;

    /* ml_dtypes and PyTorch round to f32 first, and the library would not. */
    const bool rounds_twice = to_type == RESTRIDE_BF16 || is_fp8((restride_type)to_type) ||
                              (for_tensor && to_type == RESTRIDE_F16 && from_type == RESTRIDE_F64);
    if (rounds_twice && !types[from_type].fits_f32)
        return declined;
    return (struct rsd_py_cast){
        .way = RSD_CONVERT,
        .to = (restride_type)to_type,
        .from = (restride_type)from_type,
        .transform = transforms[PyDataType_ISBYTESWAPPED(from)][PyDataType_ISBYTESWAPPED(to)],
        .for_tensor = for_tensor,
    };
}

/* What the files of the extension share. restride/_core.pyi has the functions' contracts. */
#ifndef RSD_PYTHON_CORE_H
#define RSD_PYTHON_CORE_H

/* Free-threaded Python has no stable ABI. */
#include <pyconfig.h>
#ifndef Py_GIL_DISABLED
#define Py_LIMITED_API 0x030b0000
#endif
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL rsd_numpy_api
#ifndef RSD_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <restride/operation.h>

/* From Python 3.12 on, this macro takes no reference, whatever Py_LIMITED_API says. 3.11 needs one.
 * The others have the same fault. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#define Py_RETURN_NONE return Py_NewRef(Py_None)

/* Python 3.11 has this too, though the stable ABI names it only from 3.12 on. */
#ifdef Py_LIMITED_API
PyAPI_FUNC(PyObject *) PyObject_Vectorcall(PyObject *, PyObject *const *, size_t, PyObject *);
#endif

/* NumPy 1 and 2 keep these in different places, and only NumPy 2's headers know that. */
#if NPY_ABI_VERSION < 0x02000000
#define PyDataType_ELSIZE(dtype) ((dtype)->elsize)
#define PyDataType_FIELDS(dtype) ((dtype)->fields)
#define PyDataType_NAMES(dtype) ((dtype)->names)
#define PyDataType_SUBARRAY(dtype) ((dtype)->subarray)
#endif

#define RSD_METHOD(name)                                                                           \
    PyObject *rsd_py_##name(__attribute__((unused)) PyObject *module, PyObject *const *args,       \
                            __attribute__((unused)) Py_ssize_t count)

/* clang-format off */
/* Each with its count of arguments, which module.c checks. */
#define RSD_METHODS(each)                                                                          \
    each(empty, 4) each(empty_like, 1) each(is_convertible, 1) each(describe_copy, 1)              \
    each(dense, 3) each(cast, 5) each(assign, 4) each(convert, 3)                                  \
    each(reshape_copies, 3) each(reshaped, 3) each(block_range, 4) each(packed_array, 4)           \
    each(join, 7) each(join_into, 5) each(joined_shape, 3)                                         \
    each(take, 3) each(take_into, 5) each(is_small_take, 2)                                        \
    each(pad, 5) each(pad_into, 6) each(border, 2) each(roll, 3) each(pack, 5) each(unpack, 4)     \
    each(use_pytorch, 1) each(is_recording, 0) each(plain_array, 1) each(plain_arrays, 1)          \
    each(view_tensor, 2) each(tensor_of, 1) each(entry, 6)                                         \
    each(set_threads, 1) each(get_threads, 0) each(trim_cache, 1)                                  \
    each(set_eager, 1) each(library_calls, 0)
/* clang-format on */

#define RSD_ERASED(function) ((PyCFunction)(void (*)(void))(function))
#define RSD_DECLARE_METHOD(name, arguments) RSD_METHOD(name);
RSD_METHODS(RSD_DECLARE_METHOD)

/* ---- calls.c: entering the library ---- */

extern _Atomic bool rsd_py_is_eager; /* for tests: the library gets even what NumPy does faster */

/* A smaller call is over before another thread could take the GIL. */
enum { RSD_RELEASE_FROM = 64 << 10 };

/* Releases the GIL meanwhile, unless the result is small. A failure may leave an exception set. */
restride_status rsd_py_run(const restride_operation *operation, PyArrayObject *result);

/* The same for any call, whose work is as large as `array`. */
typedef restride_status rsd_py_call(const void *arguments, const restride_options *options);
restride_status rsd_py_enter(rsd_py_call *call, const void *arguments, PyArrayObject *array);

/* A new reference to `result`, or else an exception with the library's message. */
PyObject *rsd_py_result_or_error(restride_status status, void *result);

/* The same, but None for a refusal. Nothing was written, so NumPy can do it or say what is wrong.
 */
PyObject *rsd_py_result_or_none(restride_status status, void *result);

/* After a bad argument: None, so that NumPy says what is wrong. Ctrl-C is passed on instead. */
PyObject *rsd_py_decline(void);

/* ---- arrays.c: arrays as tensors ---- */

/* What stands for a restride_type: bits that can only be moved, and elements that cannot be. */
enum { RSD_OPAQUE = -1, RSD_NOT_BITS = -2 };

int rsd_py_type_of(PyArray_Descr *dtype);

static inline bool rsd_py_is_half_byte(int type)
{
    return type >= RESTRIDE_U4;
}

static inline bool rsd_py_same_dtype(PyArray_Descr *a, PyArray_Descr *b)
{
    return a == b || PyArray_EquivTypes(a, b);
}

/* Whether its elements are all that a store to them would change. */
bool rsd_py_may_write(PyArrayObject *array);

/* Describes the first byte of each element. */
void rsd_py_outline(restride_tensor *out, PyArrayObject *array);

/* These two finish an outline. The first needs strides of whole elements. */
bool rsd_py_count_elements(restride_tensor *outline, size_t size);
restride_status rsd_py_count_bytes(restride_tensor *outline, size_t size);

/* False for an array of objects, or with strides that are no whole elements. */
bool rsd_py_describe(restride_tensor *out, PyArrayObject *array);

/* Reads a tuple of `count` integers. False means that an exception is set. */
bool rsd_py_read_integers(int64_t *out, PyObject *tuple, Py_ssize_t count);

PyObject *rsd_py_tuple_of(const int64_t *integers, int count);

/* Whether they may share a byte, by the ends of their memory alone. */
bool rsd_py_may_overlap(PyArrayObject *a, PyArrayObject *b);

/* ---- packed.c: packed elements as arrays ---- */

bool rsd_py_is_packed(PyArrayObject *array);

/* These three take any array. */
PyArrayObject *rsd_py_memory_of(PyArrayObject *array);
restride_type rsd_py_element_type(PyArrayObject *array);
restride_bit_field rsd_py_field_of(PyArrayObject *array);

/* Finishes an outline. */
void rsd_py_count_packed(restride_tensor *outline, PyArrayObject *packed);

/* ---- convert.c: conversions by the library's rules ---- */

/* Of many sources, `source` is any one. */
struct rsd_py_sides {
    PyArrayObject *result, *source;
    restride_tensor *dst, *src;
};

/* Runs the operation on these sides, whose descriptions it may change. `scaling` is None, or a
 * tuple from restride/_scaling.py. A bad one leaves an exception set. */
restride_status rsd_py_run_scaled(restride_operation operation, struct rsd_py_sides sides,
                                  PyObject *scaling);

/* ---- copy.c ---- */

/* 1 if only a copy can have that shape, 0 if a view can or nothing can, and -1 with an exception.
 */
int rsd_py_reshaping_copies(const restride_tensor *old, PyObject *shape, bool is_fortran);

/* ---- shortcuts.c: the common calls of the public functions ---- */

/* Gets a value for each parameter of the function. `given` has a bit for each that is not the
 * default object. None means that Python must do the call. */
typedef PyObject *rsd_py_shortcut(PyObject *const *args, unsigned given);

struct rsd_py_public {
    const char *name;
    int parameters, read; /* the shortcut gets no call that gives any after the first `read` */
    rsd_py_shortcut *shortcut;
    bool returns_none;
};

extern const struct rsd_py_public rsd_py_publics[]; /* the last has no name */

/* ---- memory.c: fresh results ---- */

bool rsd_py_create_allocator(void);

/* Dense. `order` lists the dimensions from the outermost; NULL is row-major. If `source` is on a
 * tensor's memory, so is the result. */
PyArrayObject *rsd_py_fresh(PyArrayObject *source, PyArray_Descr *dtype, int rank,
                            const int64_t *sizes, const int *order);
PyArrayObject *rsd_py_fresh_like(PyArrayObject *source, PyArray_Descr *dtype, NPY_ORDER order);

/* A format is Fortran's order for an array, and channels-last for a tensor. */
PyArrayObject *rsd_py_fresh_in_format(PyArrayObject *source, PyArray_Descr *dtype, int rank,
                                      const int64_t *sizes, bool keeps_format);

/* ---- tensors.c: PyTorch's tensors as arrays ---- */

/* The others need this to have held for some array. */
bool rsd_py_is_on_tensor(PyArrayObject *array);
bool rsd_py_has_torch_dtype(PyArray_Descr *dtype);
PyArrayObject *rsd_py_fresh_tensor(PyArray_Descr *dtype, int rank, const int64_t *sizes,
                                   const int *order);
int rsd_py_pytorch_threads(void); /* -1 with an exception */

/* ---- formats.c: PyTorch's memory formats ---- */

bool rsd_py_is_channels_last(PyArrayObject *array);
void rsd_py_format_order(int *order, int rank, bool is_channels_last);
void rsd_py_preserved_order(int *order, PyArrayObject *array); /* torch.preserve_format */

/* ---- casts.c: which casts the library does ---- */

struct rsd_py_cast {
    enum { RSD_DECLINED, RSD_COPY, RSD_CONVERT, RSD_NUMPYS_LOOP } way;
    restride_type to, from;
    const restride_transform *transform;
    bool for_tensor;
    enum { RSD_NOT_ASKED, RSD_HEEDS_NONE, RSD_HEEDS_OVERFLOW, RSD_HEEDS_UNDERFLOW } errstate;
};

bool rsd_py_create_casts(void);

/* By the types alone. `for_tensor` asks for PyTorch's values instead of NumPy's. */
struct rsd_py_cast rsd_py_choose_cast(PyArray_Descr *to, PyArray_Descr *from, bool for_tensor);

/* For RSD_COPY and RSD_CONVERT. */
restride_status rsd_py_run_cast(restride_operation operation, struct rsd_py_cast cast,
                                PyArrayObject *result);

/* Gives up a conversion whose values, or warnings, may differ for these arrays. False means that an
 * exception is set. */
bool rsd_py_review_cast(struct rsd_py_cast *cast, PyArrayObject *dst, PyArrayObject *src);

/* ---- outliers.c ---- */

struct rsd_py_outliers {
    double from; /* this magnitude, and all finite ones above it */
    bool negatives, nonfinites;
};

/* 1 if the array may hold one, 0 if it does not, and -1 with an exception. */
int rsd_py_has_outlier(PyArrayObject *array, restride_type type, struct rsd_py_outliers outliers);

#endif

/* What the files of the extension share. restride/_core.pyi has the functions' contracts. */
#ifndef RSD_PYTHON_CORE_H
#define RSD_PYTHON_CORE_H

#define Py_LIMITED_API 0x030b0000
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

#include <restride/restride.h>

#define RSD_METHOD(name)                                                                           \
    PyObject *rsd_py_##name(__attribute__((unused)) PyObject *module, PyObject *const *args,       \
                            __attribute__((unused)) Py_ssize_t count)

/* clang-format off */
/* Each with its count of arguments, which module.c checks. */
#define RSD_METHODS(each)                                                                          \
    each(empty, 3)   each(empty_like, 1)                                                           \
    each(cast, 3)    each(assign, 3)     each(reshape_copies, 3) each(describe_copy, 1)            \
    each(join, 4)    each(take, 3)       each(pad, 5)            each(pack, 4)   each(unpack, 3)   \
    each(convert, 6) each(quantize, 5)   each(dequantize, 5)                                       \
    each(set_threads, 1) each(set_eager, 1) each(library_calls, 0)
/* clang-format on */

#define RSD_DECLARE_METHOD(name, arguments) RSD_METHOD(name);
RSD_METHODS(RSD_DECLARE_METHOD)

/* ---- calls.c: entering the library ---- */

extern const restride_options *_Atomic rsd_py_options;
extern bool rsd_py_is_eager; /* for tests: the library gets even what NumPy does faster */

/* Releases the GIL, unless the result is small. */
PyThreadState *rsd_py_leave(PyArrayObject *result);

#define RSD_RUN(status, result, call)                                                              \
    do {                                                                                           \
        PyThreadState *const thread = rsd_py_leave(result);                                        \
        (status) = (call);                                                                         \
        if (thread)                                                                                \
            PyEval_RestoreThread(thread);                                                          \
    } while (0)

/* A new reference to `result`, or else an exception with the library's message. */
PyObject *rsd_py_result_or_error(restride_status status, void *result);

/* The same, but None for a refusal. Nothing was written, so NumPy can do it or say what is wrong.
 */
PyObject *rsd_py_result_or_none(restride_status status, void *result);

/* A function of the package's Python side, which `*kept` holds from the first call on. */
PyObject *rsd_py_import(PyObject **kept, const char *module, const char *name);

/* ---- arrays.c: arrays as tensors ---- */

/* What stands for a restride_type. restride/_dtypes.py has the first two as well. */
enum { RSD_OPAQUE = -1, RSD_WITH_HOLES = -2, RSD_NOT_BITS = -3 };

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

/* ---- memory.c: fresh results ---- */

bool rsd_py_create_allocator(void);

/* Dense. `order` lists the dimensions from the outermost; NULL is row-major. */
PyArrayObject *rsd_py_fresh(PyArray_Descr *dtype, int rank, const int64_t *sizes, const int *order);
PyArrayObject *rsd_py_fresh_like(PyArrayObject *model, PyArray_Descr *dtype, NPY_ORDER order);

/* ---- copy.c ---- */

bool rsd_py_create_casts(void);

/* astype(), or None where it is left to NumPy. */
PyObject *rsd_py_copy_as(PyArrayObject *src, PyArray_Descr *dtype, NPY_ORDER order);

#endif

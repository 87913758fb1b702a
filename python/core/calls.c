#include "python/core/core.h"

#include <stdatomic.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { MOST_THREADS = 1024 };

_Atomic bool rsd_py_is_eager;
static _Atomic int thread_cap;
static _Thread_local long long library_calls;

/* Another thread may be using any of them, so each cap has its own options, for good. */
static restride_status options_for(const restride_options **out, int threads)
{
    static restride_options *_Atomic capped[MOST_THREADS + 1];
    restride_options *made = NULL, *none = NULL;
    restride_status status = RESTRIDE_OK;

    if (!capped[threads]) {
        status = restride_options_create(&made);
        if (status == RESTRIDE_OK)
            status = restride_options_set_threads(made, threads);
        if (status || !atomic_compare_exchange_strong(&capped[threads], &none, made))
            restride_options_destroy(made);
    }
    *out = capped[threads];
    return status;
}

/* 0 is no cap, and -1 an exception. A small tensor is not worth asking PyTorch. */
static int threads_for(PyArrayObject *result, bool is_small)
{
    const int cap = thread_cap;

    if (!rsd_py_is_on_tensor(result))
        return cap;

    const int theirs = is_small ? 1 : rsd_py_pytorch_threads(), ours = cap ? cap : MOST_THREADS;
    return theirs < ours ? theirs : ours;
}

restride_status rsd_py_enter(rsd_py_call *call, const void *arguments, PyArrayObject *array)
{
    const npy_intp bytes = PyArray_ITEMSIZE(array) ? PyArray_NBYTES(array) : PyArray_SIZE(array);
    const bool is_small = bytes < RSD_RELEASE_FROM;
    const int threads = threads_for(array, is_small);
    const restride_options *options;
    restride_status status = threads < 0 ? RESTRIDE_ERR_ARGUMENT : options_for(&options, threads);

    if (status)
        return status;
    library_calls++;

    PyThreadState *const thread = is_small ? NULL : PyEval_SaveThread();
    status = call(arguments, options);
    if (thread)
        PyEval_RestoreThread(thread);
    return status;
}

static restride_status run(const void *operation, const restride_options *options)
{
    return restride_run(operation, options);
}

restride_status rsd_py_run(const restride_operation *operation, PyArrayObject *result)
{
    return rsd_py_enter(run, operation, result);
}

PyObject *rsd_py_result_or_error(restride_status status, void *result)
{
    if (status == RESTRIDE_OK)
        return Py_NewRef(result);
    if (PyErr_Occurred())
        return NULL;
    PyErr_SetString(status == RESTRIDE_ERR_NO_MEMORY     ? PyExc_MemoryError
                    : status == RESTRIDE_ERR_UNSUPPORTED ? PyExc_TypeError
                                                         : PyExc_ValueError,
                    restride_last_error());
    return NULL;
}

PyObject *rsd_py_result_or_none(restride_status status, void *result)
{
    if (status != RESTRIDE_OK && status != RESTRIDE_ERR_NO_MEMORY && !PyErr_Occurred())
        Py_RETURN_NONE;
    return rsd_py_result_or_error(status, result);
}

PyObject *rsd_py_decline(void)
{
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))
        return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;
}

/* Negative with an exception. */
static Py_ssize_t read_count(PyObject *given, const char *what)
{
    const Py_ssize_t value = PyNumber_AsSsize_t(given, NULL);

    if (value < 0 && !PyErr_Occurred())
        PyErr_Format(PyExc_ValueError, "%s is %zd; it must be 0 or more", what, value);
    return value;
}

RSD_METHOD(set_threads)
{
    const Py_ssize_t asked = read_count(args[0], "the number of threads");

    if (asked < 0)
        return NULL;
    thread_cap = asked < MOST_THREADS ? (int)asked : MOST_THREADS;
    Py_RETURN_NONE;
}

RSD_METHOD(get_threads)
{
    const int cap = thread_cap;

    (void)args;
#ifdef _OPENMP
    return PyLong_FromLong(cap ? cap : omp_get_max_threads());
#else
    return PyLong_FromLong(cap ? cap : 1);
#endif
}

RSD_METHOD(trim_cache)
{
    const Py_ssize_t keep = read_count(args[0], "keep");

    return keep < 0 ? NULL : PyLong_FromSize_t(restride_cache_trim((size_t)keep));
}

RSD_METHOD(set_eager)
{
    rsd_py_is_eager = args[0] == Py_True;
    Py_RETURN_NONE;
}

RSD_METHOD(library_calls)
{
    (void)args;
    return PyLong_FromLongLong(library_calls);
}

#include "python/core/core.h"

enum { MOST_THREADS = 1024 };

const restride_options *_Atomic rsd_py_options;
bool rsd_py_is_eager;
static long long library_calls;

restride_status rsd_py_run(const restride_operation *operation, PyArrayObject *result)
{
    library_calls++;

    PyThreadState *const thread =
        PyArray_NBYTES(result) < RSD_RELEASE_FROM ? NULL : PyEval_SaveThread();
    const restride_status status = restride_run(operation, rsd_py_options);
    if (thread)
        PyEval_RestoreThread(thread);
    return status;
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
    if (!PyErr_ExceptionMatches(PyExc_Exception))
        return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;
}

/* Another thread may be using the old options, so each cap has its own, for good. */
RSD_METHOD(set_threads)
{
    static restride_options *capped[MOST_THREADS + 1];
    const Py_ssize_t asked = PyNumber_AsSsize_t(args[0], NULL);
    const int threads = asked < MOST_THREADS ? (int)asked : MOST_THREADS;

    if (PyErr_Occurred())
        return NULL;
    if (asked < 0)
        return PyErr_Format(PyExc_ValueError, "the number of threads is %zd; it must be 0 or more",
                            asked);
    if (!capped[threads] && (restride_options_create(&capped[threads]) ||
                             restride_options_set_threads(capped[threads], threads)))
        return PyErr_NoMemory();
    rsd_py_options = capped[threads];
    Py_RETURN_NONE;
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

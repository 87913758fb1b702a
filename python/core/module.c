/* restride._core. Two public functions start here, since NumPy's take less time than a Python call
 * when there is nothing to copy. */
#define RSD_IMPORTS_NUMPY
#include "python/core/core.h"

struct dense_function {
    const char *name;
    NPY_ORDER order;
    int flag;
    PyObject *general; /* its namesake in Python, which takes any arguments */
};

static PyObject *call_general(struct dense_function *function, PyObject *const *args,
                              Py_ssize_t count, PyObject *names)
{
    PyObject *const positional = PyTuple_New(count), *const keywords = PyDict_New();
    bool is_ready = positional && keywords &&
                    rsd_py_import(&function->general, "restride._copying", function->name);

    for (Py_ssize_t k = 0; is_ready && k < count; k++)
        PyTuple_SetItem(positional, k, Py_NewRef(args[k]));
    for (Py_ssize_t k = 0; is_ready && names && k < PyTuple_Size(names); k++)
        is_ready = PyDict_SetItem(keywords, PyTuple_GetItem(names, k), args[count + k]) == 0;

    PyObject *const result =
        is_ready ? PyObject_Call(function->general, positional, keywords) : NULL;
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    return result;
}

/* The second of the arguments `(a)`, `(a, dtype)` or `(a, dtype=dtype)`; NULL for any others. */
static PyObject *dtype_argument(PyObject *const *args, Py_ssize_t count, PyObject *names)
{
    if (!names)
        return count == 1 ? Py_None : count == 2 ? args[1] : NULL;
    return count == 1 && PyTuple_Size(names) == 1 &&
                   PyUnicode_CompareWithASCIIString(PyTuple_GetItem(names, 0), "dtype") == 0
               ? args[1]
               : NULL;
}

static PyObject *make_dense(struct dense_function *function, PyObject *const *args,
                            Py_ssize_t count, PyObject *names)
{
    PyObject *const named = dtype_argument(args, count, names);
    PyArray_Descr *asked = NULL;

    if (!named || !PyArray_CheckExact(args[0]) || PyArray_NDIM((PyArrayObject *)args[0]) == 0)
        return call_general(function, args, count, names);
    if (named != Py_None && !PyArray_DescrConverter(named, &asked))
        return NULL;

    PyArrayObject *const array = (PyArrayObject *)args[0];
    PyArray_Descr *const given = PyArray_DESCR(array), *const dtype = asked ? asked : given;
    PyObject *const result =
        PyArray_CHKFLAGS(array, function->flag) && rsd_py_same_dtype(dtype, given)
            ? Py_NewRef(dtype == given ? args[0] : Py_None)
            : rsd_py_copy_as(array, dtype, function->order);
    Py_XDECREF((PyObject *)asked);
    if (result != Py_None)
        return result;
    Py_DECREF(result);
    return call_general(function, args, count, names);
}

#define DENSE_FUNCTION(name, order, flag)                                                          \
    static PyObject *name(PyObject *module, PyObject *const *args, Py_ssize_t count,               \
                          PyObject *names)                                                         \
    {                                                                                              \
        static struct dense_function function = {#name, order, flag, NULL};                        \
        (void)module;                                                                              \
        return make_dense(&function, args, count, names);                                          \
    }

DENSE_FUNCTION(ascontiguousarray, NPY_CORDER, NPY_ARRAY_C_CONTIGUOUS)
DENSE_FUNCTION(asfortranarray, NPY_FORTRANORDER, NPY_ARRAY_F_CONTIGUOUS)

#define CHECKED_METHOD(name, arguments)                                                            \
    static PyObject *checked_##name(PyObject *module, PyObject *const *args, Py_ssize_t count)     \
    {                                                                                              \
        if (count != (arguments))                                                                  \
            return PyErr_Format(PyExc_TypeError, #name "() takes " #arguments " arguments");       \
        return rsd_py_##name(module, args, count);                                                 \
    }

RSD_METHODS(CHECKED_METHOD)

#define ERASED(function) ((PyCFunction)(void (*)(void))(function))
#define METHOD_ENTRY(name, arguments) {#name, ERASED(checked_##name), METH_FASTCALL, NULL},
#define DENSE_ENTRY(name, order)                                                                   \
    {#name, ERASED(name), METH_FASTCALL | METH_KEYWORDS,                                           \
     #name "($module, /, a, dtype=None, *, like=None)\n--\n\n"                                     \
           "Return `a` if it is dense in " order " order, or else such a copy, as numpy." #name    \
           ".\n\nWith `dtype`, it casts in the same pass. A tensor gives a tensor."},

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    /* clang-format off */
    static PyMethodDef methods[] = {
        DENSE_ENTRY(ascontiguousarray, "row-major")
        DENSE_ENTRY(asfortranarray, "column-major")
        RSD_METHODS(METHOD_ENTRY)
        {NULL, NULL, 0, NULL}};
    /* clang-format on */
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "restride._core",
                                     .m_size = -1, .m_methods = methods};

    if (_import_array() < 0 || !rsd_py_create_allocator() || !rsd_py_create_casts())
        return NULL;

    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", restride_version()) < 0)
        Py_CLEAR(module);
    return module;
}

/* restride._core */
#define RSD_IMPORTS_NUMPY
#include "python/core/core.h"

#define CHECKED_METHOD(name, arguments)                                                            \
    static PyObject *checked_##name(PyObject *module, PyObject *const *args, Py_ssize_t count)     \
    {                                                                                              \
        if (count != (arguments))                                                                  \
            return PyErr_Format(PyExc_TypeError, #name "() takes " #arguments " arguments");       \
        return rsd_py_##name(module, args, count);                                                 \
    }

RSD_METHODS(CHECKED_METHOD)

#define METHOD_ENTRY(name, arguments) {#name, RSD_ERASED(checked_##name), METH_FASTCALL, NULL},

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef methods[] = {RSD_METHODS(METHOD_ENTRY){NULL, NULL, 0, NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "restride._core",
                                     .m_size = -1, .m_methods = methods};

    if (_import_array() < 0 || !rsd_py_create_allocator() || !rsd_py_create_casts())
        return NULL;

    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", restride_version()) < 0)
        Py_CLEAR(module);
#ifdef Py_GIL_DISABLED
    if (module && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) < 0)
        Py_CLEAR(module);
#endif
    return module;
}

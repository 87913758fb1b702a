/* A public function starts here, since Python's frames take longer than a small copy. Its entry
 * binds the arguments, tries its shortcut, and otherwise calls it. */
#include "python/core/core.h"

enum { MOST_PARAMETERS = 6 };

/* An entry and its references last as long as the process. */
struct entry {
    PyMethodDef method;
    const struct rsd_py_public *public;
    PyObject *function;
    Py_ssize_t positional_only, positional;
    PyObject *names[MOST_PARAMETERS], *defaults[MOST_PARAMETERS]; /* the latter may be NULL */
};

/* Returns a bit for each value that is not the default. They are all set for a bad call, and for a
 * keyword that Python has not interned. */
static unsigned bind(PyObject **values, const struct entry *entry, PyObject *const *args,
                     Py_ssize_t count, PyObject *keywords)
{
    const int parameters = entry->public->parameters;
    unsigned given = 0;

    if (count > entry->positional)
        return ~0U;
    for (int k = 0; k < parameters; k++)
        values[k] = k < count ? args[k] : entry->defaults[k];
    for (Py_ssize_t i = 0; keywords && i < PyTuple_Size(keywords); i++) {
        PyObject *const name = PyTuple_GetItem(keywords, i);
        Py_ssize_t k = count > entry->positional_only ? count : entry->positional_only;
        while (k < parameters && entry->names[k] != name)
            k++;
        if (k >= parameters)
            return ~0U;
        values[k] = args[count + i];
    }
    for (int k = 0; k < parameters; k++)
        given |= !values[k] ? ~0U : (unsigned)(values[k] != entry->defaults[k]) << k;
    return given;
}

static PyObject *enter(PyObject *capsule, PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords)
{
    const struct entry *const entry = PyCapsule_GetPointer(capsule, NULL);
    PyObject *values[MOST_PARAMETERS];
    const unsigned given = bind(values, entry, args, count, keywords);

    if (given >> entry->public->read == 0) {
        PyObject *const result = entry->public->shortcut(values, given);
        if (!result || (result != Py_None && !entry->public->returns_none))
            return result;

        const bool is_done = result != Py_None;
        Py_DECREF(result);
        if (is_done)
            Py_RETURN_NONE;
    }
    return PyObject_Vectorcall(entry->function, args, (size_t)count, keywords);
}

RSD_METHOD(entry)
{
    enum { FUNCTION, NAME, NAMES, DEFAULTS, POSITIONAL_ONLY, POSITIONAL };
    const struct rsd_py_public *public = rsd_py_publics;

    while (public->name && PyUnicode_CompareWithASCIIString(args[NAME], public->name) != 0)
    public++;
    if (!public->name || public->parameters != PyTuple_Size(args[NAMES]))
        return PyErr_Format(PyExc_TypeError, "no shortcut is for %U%R", args[NAME], args[NAMES]);

    struct entry *const entry = PyMem_Malloc(sizeof *entry);
    if (!entry)
        return PyErr_NoMemory();
    *entry = (struct entry){
        .method = {public->name, RSD_ERASED(enter), METH_FASTCALL | METH_KEYWORDS, NULL},
        .public = public,
        .function = Py_NewRef(args[FUNCTION]),
        .positional_only = PyLong_AsSsize_t(args[POSITIONAL_ONLY]),
        .positional = PyLong_AsSsize_t(args[POSITIONAL]),
    };
    for (int k = 0; k < public->parameters; k++) {
        entry->names[k] = Py_NewRef(PyTuple_GetItem(args[NAMES], k));
        entry->defaults[k] = Py_XNewRef(PyDict_GetItem(args[DEFAULTS], entry->names[k]));
    }

    PyObject *const capsule = PyCapsule_New(entry, NULL, NULL);
    PyObject *const result = capsule ? PyCFunction_New(&entry->method, capsule) : NULL;
    Py_XDECREF(capsule);
    return result;
}

/* Runs the peers in python_peers/ on the benchmark's own buffers. */
#include <Python.h>

#include <string>

#include "bench/peers/peer.h"

namespace
{
PyObject *package;

PyObject *checked(PyObject *result)
{
    if (!result) {
        PyErr_Print();
        exit(EXIT_FAILURE);
    }
    return result;
}

/* `context` is a python_peers.Way. */
template <int Field> void call(void *context)
{
    Py_DECREF(checked(PyObject_CallNoArgs(PyTuple_GET_ITEM(context, Field))));
}

template <typename Number> PyObject *tuple_of(const Number *numbers, int64_t count)
{
    PyObject *const tuple = checked(PyTuple_New(count));

    for (int64_t k = 0; k < count; k++)
        PyTuple_SET_ITEM(tuple, k,
                         std::is_integral_v<Number> ? PyLong_FromLongLong(int64_t(numbers[k]))
                                                    : PyFloat_FromDouble(double(numbers[k])));
    return tuple;
}

PyObject *describe(const restride_tensor &tensor)
{
    return Py_BuildValue("NnNNL", PyLong_FromVoidPtr(tensor.data), Py_ssize_t(tensor.elem_size),
                         tuple_of(tensor.sizes, tensor.rank), tuple_of(tensor.strides, tensor.rank),
                         static_cast<long long>(tensor.offset));
}

PyObject *describe_conversion(const task &task)
{
    const conversion &cast = task.conversion;
    const int64_t count = !cast.scales          ? 0
                          : cast.scaled_dim < 0 ? 1
                                                : task.dst.sizes[cast.scaled_dim];

    if (task.kind != TASK_CONVERSION)
        Py_RETURN_NONE;
    return Py_BuildValue("iisiNN", cast.dst_type, cast.src_type,
                         cast.function == RESTRIDE_SILU   ? "silu"
                         : cast.function == RESTRIDE_GELU ? "gelu"
                                                          : "",
                         cast.scaled_dim, tuple_of(cast.scales, count),
                         tuple_of(cast.biases, count));
}

void start_python(const std::string &directory)
{
    PyConfig config;

    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    /* By this it finds a virtual environment. */
    PyConfig_SetBytesString(&config, &config.program_name, EXECUTABLE);
    if (const PyStatus status = Py_InitializeFromConfig(&config); PyStatus_Exception(status))
        Py_ExitStatusException(status);
    PyConfig_Clear(&config);
    Py_DECREF(checked(PyObject_CallMethod(PySys_GetObject("path"), "append", "N",
                                          PyUnicode_DecodeFSDefault(directory.c_str()))));
    package = checked(PyImport_ImportModule("python_peers"));
}
} // namespace

const char *peer_start(const char *peer, const char *directory)
{
    if (!package)
        start_python(std::string(directory) + "/bench/peers");

    PyObject *const failure = checked(PyObject_CallMethod(package, "start", "s", peer));
    return failure == Py_None ? nullptr : PyUnicode_AsUTF8(failure);
}

void peer_enter(const task *task)
{
    PyObject *const ways = checked(
        PyObject_CallMethod(package, "ways", "siNNN", task->peer, task->threads,
                            describe(task->dst), describe(task->src), describe_conversion(*task)));

    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(ways); i++) {
        PyObject *const fields = Py_NewRef(PyList_GET_ITEM(ways, i));

        task->enter(task, {call<0>, call<1>, [](void *context) { Py_DECREF(context); }, fields,
                           PyTuple_GET_ITEM(fields, 2) == Py_True, false});
    }
    Py_DECREF(ways);
}

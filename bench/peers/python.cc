/* Runs the peers in python_peers/ on the benchmark's own buffers. */
#include <Python.h>

#include <filesystem>

#include <dlfcn.h>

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

PyObject *describe_conversion(const job &job)
{
    const scaling &s = job.scaling;
    const int64_t count = !s.factors ? 0 : s.dim < 0 ? 1 : job.dst.sizes[s.dim];

    if (job.kind != JOB_CONVERSION)
        Py_RETURN_NONE;
    return Py_BuildValue("iiiiNd", job.conversion.dst_type, job.conversion.src_type, s.function,
                         s.dim, tuple_of(s.factors, count), BIAS);
}

/* The package is in this module's directory. */
void start_python()
{
    PyConfig config;
    Dl_info module;

    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = config.write_bytecode = 0;
    /* By this it finds a virtual environment. */
    PyConfig_SetBytesString(&config, &config.program_name, PEER_PYTHON);
    if (const PyStatus status = Py_InitializeFromConfig(&config); PyStatus_Exception(status))
        Py_ExitStatusException(status);
    PyConfig_Clear(&config);
    dladdr(&package, &module);
    Py_DECREF(checked(PyObject_CallMethod(
        PySys_GetObject("path"), "append", "N",
        PyUnicode_DecodeFSDefault(std::filesystem::path(module.dli_fname).parent_path().c_str()))));
    package = checked(PyImport_ImportModule("python_peers"));
}
} // namespace

const char *peer_start(const char *peer)
{
    if (!package)
        start_python();

    PyObject *const failure = checked(PyObject_CallMethod(package, "start", "s", peer));
    return failure == Py_None ? nullptr : PyUnicode_AsUTF8(failure);
}

void peer_enter(const job *job)
{
    PyObject *const ways = checked(
        PyObject_CallMethod(package, "ways", "siNNN", job->name, job->threads, describe(job->dst),
                            describe(job->src), describe_conversion(*job)));

    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(ways); i++) {
        contender way{};

        way.context = Py_NewRef(PyList_GET_ITEM(ways, i));
        way.run = call<0>;
        way.deliver = call<1>;
        way.own_threads = PyTuple_GET_ITEM(way.context, 2) == Py_True;
        way.destroy = [](void *context) { Py_DECREF(context); };
        job_enter(job, way);
    }
    Py_DECREF(ways);
}

/* What tensors.c and shortcuts.c know of PyTorch. */
#ifndef RSD_PYTHON_TENSORS_H
#define RSD_PYTHON_TENSORS_H

#include "python/core/core.h"

/* restride/_torch.py gives these, under the same names. */
/* clang-format off */
#define RSD_HOOKS(each)                                                                            \
    each(tensor_class) each(parameter_class) each(dtype_class)                                     \
    each(exchange_api) each(to_dlpack) each(data_ptr) each(storage_offset)                         \
    each(is_wrapper_or_zeros)                                                                      \
    each(numpy_dtypes) each(torch_dtypes) each(empty_strided) each(get_num_threads)                \
    each(is_tracing) each(count_dispatch_modes) each(has_transforms) each(has_function_mode)       \
    each(is_before_dispatch) each(forward_ad) each(is_grad_enabled) each(is_conj) each(is_neg)     \
    each(cat) each(stack) each(copy) each(reshape) each(index_select)                              \
    each(dtype_name) each(requires_grad_name) each(level_name)
/* clang-format on */

struct dl_tensor;

#define RSD_DECLARE_HOOK(name) PyObject *name;
extern struct rsd_py_torch {
    RSD_HOOKS(RSD_DECLARE_HOOK)
    int (*describe)(void *tensor, struct dl_tensor *out); /* NULL without the exchange API */
    _Atomic bool is_loaded; /* once Python has seen the first tensor */
} rsd_py_torch;

/* A tensor or a parameter, and no other subclass. */
static inline bool rsd_py_is_tensor(PyObject *object)
{
    PyObject *const type = (PyObject *)Py_TYPE(object);

    return rsd_py_torch.is_loaded &&
           (type == rsd_py_torch.tensor_class || type == rsd_py_torch.parameter_class);
}

enum { RSD_UNKNOWN_TYPE = -1, RSD_FLOAT_TYPE = 2 };

struct rsd_py_peek {
    int type_code; /* DLPack's, in which all types of under a byte are bytes */
    restride_tensor layout;
};

/* Says where a tensor's elements are, and nothing of whether it is plain. As each int below,
 * it is 1, 0, or -1 with an exception. 0 means that they are not in strided memory that the CPU can
 * read. A storage that has been freed is an error, since PyTorch's own functions may crash on it.
 */
int rsd_py_peek(struct rsd_py_peek *out, PyObject *tensor);

/* False, with that error, if a tensor in the tuple has been freed. It starts at `first`. */
bool rsd_py_check_storages(PyObject *items, Py_ssize_t first);

/* Whether something takes note of PyTorch's operations, and would miss the library's. */
int rsd_py_pytorch_records(void);
int rsd_py_is_watched(void); /* that, or forward AD */

/* An array on its memory, or else None if only PyTorch would follow all the rules of this tensor.
 */
PyObject *rsd_py_view_if_plain(PyObject *tensor, const struct rsd_py_peek *peek);

/* A borrowed reference to the tensor that an array is the whole view of, or NULL. */
PyObject *rsd_py_tensor_under(PyObject *array);

#endif

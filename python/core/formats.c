/* The orders of dimensions, from the outermost, that PyTorch gives its results. */
#include "python/core/core.h"

void rsd_py_format_order(int *order, int rank, bool is_channels_last)
{
    for (int k = 0; k < rank; k++)
        order[k] = !is_channels_last || k == 0 ? k : k == rank - 1 ? 1 : k + 1;
}

/* Slices and steps keep the format. Where the strides fit both, it is row-major. */
bool rsd_py_is_channels_last(PyArrayObject *array)
{
    const int rank = PyArray_NDIM(array);
    npy_intp extent = 0; /* of the dimensions inside this one */
    int order[5];

    if ((rank != 4 && rank != 5) || PyArray_STRIDE(array, 1) == 0 || PyArray_SIZE(array) == 0)
        return false;
    rsd_py_format_order(order, rank, true);
    for (int i = rank - 1; i >= 0; i--) {
        if (PyArray_STRIDE(array, order[i]) < extent ||
            (i == 0 && extent == PyArray_STRIDE(array, 1)))
            return false;
        extent = PyArray_STRIDE(array, order[i]) * PyArray_DIM(array, order[i]);
    }
    return true;
}

/* Positive if dimension `a` belongs outside `b`, and 0 if the strides do not say. */
static int compare(PyArrayObject *array, int a, int b)
{
    const npy_intp first = PyArray_STRIDE(array, a), second = PyArray_STRIDE(array, b);

    if (first == 0 || second == 0)
        return 0;
    if (first == second)
        return PyArray_DIM(array, a) > PyArray_DIM(array, b);
    return first > second ? 1 : -1;
}

void rsd_py_preserved_order(int *order, PyArrayObject *array)
{
    const int rank = PyArray_NDIM(array);

    rsd_py_format_order(order, rank, false);
    for (int next = rank - 2; next >= 0; next--) {
        for (int place = next, inner = next + 1; inner < rank; inner++) {
            const int moved = order[place], verdict = compare(array, order[inner], moved);
            if (verdict < 0)
                break;
            if (verdict > 0) {
                order[place] = order[inner];
                order[place = inner] = moved;
            }
        }
    }
}

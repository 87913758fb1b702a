/* Eigen's tensor shuffle and slice, and its strided matrix maps. Each instantiation takes a
 * second to compile, so ranks are padded to one of two. */
#define EIGEN_USE_THREADS
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

#include "bench/peers/shapes.h"

namespace
{
using Eigen::Dynamic;
using Eigen::Index;

struct Threads {
    Eigen::ThreadPool pool;
    Eigen::ThreadPoolDevice device;

    explicit Threads(int count) : pool(count), device(&pool, count)
    {
    }
};

template <typename Word, int Rank>
void enter_tensor(contest *contest, const job *job, const shape &shape, const corner &corner)
{
    using Tensor = Eigen::TensorMap<Eigen::Tensor<Word, Rank, Eigen::RowMajor>>;
    const int padding = Rank - corner.rank;
    Eigen::DSizes<Index, Rank> origin, whole, sizes, order, dst_sizes;

    for (int k = 0; k < Rank; k++) {
        const int axis = k - padding;
        const auto place = static_cast<size_t>(k);

        whole[place] = axis < 0 ? 1 : corner.whole[axis];
        sizes[place] = axis < 0 ? 1 : corner.sizes[axis];
        order[place] = axis < 0 ? k : corner.order[axis] + padding;
        dst_sizes[place] = axis < 0 ? 1 : corner.sizes[corner.order[axis]];
    }

    Tensor dst(static_cast<Word *>(shape.dst), dst_sizes);
    const Tensor src(static_cast<Word *>(shape.src), whole);
    auto threads = std::make_shared<Threads>(job->threads);
    auto run = [=]() mutable {
        if (corner.permuted)
            dst.device(threads->device) = src.shuffle(order);
        else
            dst.device(threads->device) = src.slice(origin, sizes);
    };
    enter_peer(contest, job, "eigen", run, job->threads > 1);
}

/* An inner stride that is 1 at compile time lets Eigen use vectors. */
template <typename Word, int Inner>
void enter_matrix(contest *contest, const job *job, const shape &shape)
{
    using Stride = Eigen::Stride<Dynamic, Inner>;
    using Matrix = Eigen::Map<Eigen::Matrix<Word, Dynamic, Dynamic, Eigen::RowMajor>, 0, Stride>;
    const int last = shape.rank - 1;
    const Index rows = last > 0 ? shape.sizes[0] : 1, columns = shape.sizes[last];
    Matrix dst(static_cast<Word *>(shape.dst), rows, columns,
               Stride(shape.dst_strides[0], shape.dst_strides[last]));
    const Matrix src(static_cast<Word *>(shape.src), rows, columns,
                     Stride(shape.src_strides[0], shape.src_strides[last]));

    enter_peer(contest, job, "eigen", [=]() mutable { dst = src; });
}

template <typename Word> void enter(contest *contest, const job *job)
{
    shape shape;
    corner corner;

    shape_of(&shape, job, sizeof(Word));
    if (shape.rank <= 2) {
        if (shape.dst_strides[shape.rank - 1] == 1 && shape.src_strides[shape.rank - 1] == 1)
            enter_matrix<Word, 1>(contest, job, shape);
        else
            enter_matrix<Word, Dynamic>(contest, job, shape);
    }
    if (corner_of(&corner, &shape) && !(corner.sliced && corner.permuted)) {
        if (corner.rank <= 3)
            enter_tensor<Word, 3>(contest, job, shape, corner);
        else if (corner.rank <= 6)
            enter_tensor<Word, 6>(contest, job, shape, corner);
    }
}
} // namespace

void eigen_enter_copy(contest *contest, const job *job)
{
    switch (word_size(job->src.elem_size, sizeof(double))) {
    case 1:
        return enter<uint8_t>(contest, job);
    case 2:
        return enter<Eigen::half>(contest, job); /* unlike uint16_t, it has vector code */
    case 4:
        return enter<float>(contest, job);
    default:
        return enter<double>(contest, job);
    }
}

/* Eigen's tensor shuffle and slice, and its strided matrix maps. Each instantiation takes a
 * second to compile, so ranks are padded to one of two. */
#define EIGEN_USE_THREADS
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

#include "bench/peers/shapes.hh"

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

template <typename Word, size_t Rank>
void enter_tensor(const job &job, const Shape &shape, const Corner &corner, bool permutes)
{
    using Tensor = Eigen::TensorMap<Eigen::Tensor<Word, Rank, Eigen::RowMajor>>;
    const size_t padding = Rank - corner.order.size();
    Eigen::DSizes<Index, Rank> origin, whole, sizes, order, dst_sizes;

    for (size_t k = 0; k < Rank; k++) {
        whole[k] = k < padding ? 1 : corner.whole[k - padding];
        sizes[k] = k < padding ? 1 : corner.sizes[k - padding];
        order[k] = Index(k < padding ? k : corner.order[k - padding] + padding);
        dst_sizes[k] = k < padding ? 1 : corner.sizes[corner.order[k - padding]];
    }

    Tensor dst(reinterpret_cast<Word *>(shape.dst), dst_sizes);
    const Tensor src(reinterpret_cast<Word *>(shape.src), whole);
    auto threads = std::make_shared<Threads>(job.threads);
    auto run = [=]() mutable {
        if (permutes)
            dst.device(threads->device) = src.shuffle(order);
        else
            dst.device(threads->device) = src.slice(origin, sizes);
    };
    contender way{};

    way.own_threads = job.threads > 1;
    enter_way(job, run, way);
}

/* An inner stride that is 1 at compile time lets Eigen use vectors. */
template <typename Word, int Inner> void enter_matrix(const job &job, const Shape &shape)
{
    using Stride = Eigen::Stride<Dynamic, Inner>;
    using Matrix = Eigen::Map<Eigen::Matrix<Word, Dynamic, Dynamic, Eigen::RowMajor>, 0, Stride>;
    const Axis outer = shape.axes.front(), inner = shape.axes.back();
    const Index rows = shape.axes.size() > 1 ? outer.size : 1;
    Matrix dst(reinterpret_cast<Word *>(shape.dst), rows, inner.size, Stride(outer.dst, inner.dst));
    const Matrix src(reinterpret_cast<Word *>(shape.src), rows, inner.size,
                     Stride(outer.src, inner.src));

    enter_way(job, [=]() mutable { dst = src; });
}

template <typename Word> void enter(const job &job)
{
    const Shape shape(job.dst, job.src, sizeof(Word));
    const auto corner = corner_of(shape);
    const bool permutes = corner && !std::is_sorted(corner->order.begin(), corner->order.end());

    if (shape.axes.size() <= 2) {
        if (shape.axes.back().dst == 1 && shape.axes.back().src == 1)
            enter_matrix<Word, 1>(job, shape);
        else
            enter_matrix<Word, Dynamic>(job, shape);
    }
    if (!corner || (permutes && corner->sizes != corner->whole))
        return;
    if (corner->order.size() <= 3)
        enter_tensor<Word, 3>(job, shape, *corner, permutes);
    else if (corner->order.size() <= 6)
        enter_tensor<Word, 6>(job, shape, *corner, permutes);
}
} // namespace

#ifdef __AVX2__
__attribute__((target("no-avx"))) const char *peer_start(const char *)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? nullptr
                                                                           : "this CPU lacks AVX2";
}
#endif

void peer_enter(const job *job)
{
    switch (std::gcd(job->src.elem_size, sizeof(double))) {
    case 1:
        return enter<uint8_t>(*job);
    case 2:
        return enter<Eigen::half>(*job); /* unlike uint16_t, it has vector code */
    case 4:
        return enter<float>(*job);
    default:
        return enter<double>(*job);
    }
}

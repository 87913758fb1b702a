/* OpenCV's functions on matrices. A conversion is one of them, and then convertTo(). */
#include <cstring>
#include <memory>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/peers/pictures.hh"

namespace
{
using cv::Mat;
using Mats = std::vector<Mat>;
using Map = std::vector<int>;

/* Pixels of so many bytes, in the widest words that the pitches allow. -1 if there are too many. */
int type_of(const Picture &picture, int bytes, int word = 8)
{
    word = std::gcd(std::gcd(word, bytes), std::gcd(picture.dsts[0].pitch, picture.srcs[0].pitch));

    const int depth = word == 8 ? CV_64F : word == 4 ? CV_32S : word == 2 ? CV_16U : CV_8U;
    return bytes / word <= CV_CN_MAX ? CV_MAKETYPE(depth, bytes / word) : -1;
}

/* A Mat has no negative pitch, so such a plane is upside down in it. */
Mats mats_of(const std::vector<Plane> &planes, cv::Size size, int type)
{
    Mats mats;

    for (const Plane &plane : planes)
        mats.emplace_back(size, type,
                          plane.data + int64_t(size.height - 1) * std::min(plane.pitch, 0),
                          size.height > 1 ? size_t(std::abs(plane.pitch)) : size_t(Mat::AUTO_STEP));
    return mats;
}

/* The headers are made once, and moved along the batch. */
template <typename Function> Call bind(Mats dsts, Mats srcs, Function function)
{
    return [=, at = Axis{}](int64_t to, int64_t from) mutable {
        for (Mat &dst : dsts)
            dst.data += to - at.dst;
        for (Mat &src : srcs)
            src.data += from - at.src;
        at = {0, to, from};
        function(dsts, srcs);
    };
}

Call plan_whole_pixels(const Picture &picture)
{
    const bool turns = picture.kind == Picture::TRANSPOSE,
               mirrors = picture.kind == Picture::MIRROR;
    const bool dst_rises = picture.dsts[0].pitch < 0, src_rises = picture.srcs[0].pitch < 0;
    const cv::Size size(picture.width, picture.height), turned(picture.height, picture.width);
    const int type = type_of(picture, picture.cell);
    const auto with = [&](auto function) {
        return bind(mats_of(picture.dsts, turns ? turned : size, type),
                    mats_of(picture.srcs, size, type),
                    [=](Mats &dsts, Mats &srcs) { function(srcs[0], dsts[0]); });
    };
    const Map transposable = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};

    if (type < 0)
        return {};
    if (!turns && !mirrors && dst_rises == src_rises)
        return with([](Mat &src, Mat &dst) { src.copyTo(dst); });
    if (!turns)
        return with([code = dst_rises == src_rises ? 1 : -int(mirrors)](Mat &src, Mat &dst) {
            cv::flip(src, dst, code);
        });
    if (!std::count(transposable.begin(), transposable.end(), picture.cell) ||
        (dst_rises && src_rises))
        return {};
    if (!dst_rises && !src_rises)
        return with([](Mat &src, Mat &dst) { cv::transpose(src, dst); });
    return with([code = src_rises ? cv::ROTATE_90_CLOCKWISE : cv::ROTATE_90_COUNTERCLOCKWISE](
                    Mat &src, Mat &dst) { cv::rotate(src, dst, code); });
}

/* A code of cvtColor(), or -1. */
int colour_code(const Picture &picture)
{
    const auto is = [&](int channels, const Map &map) {
        return picture.cell == 1 && picture.channels == channels && picture.map == map;
    };

    return is(4, {0, 1, 2})      ? cv::COLOR_RGBA2RGB
           : is(4, {2, 1, 0})    ? cv::COLOR_BGRA2RGB
           : is(4, {2, 1, 0, 3}) ? cv::COLOR_RGBA2BGRA
           : is(3, {2, 1, 0})    ? cv::COLOR_BGR2RGB
           : is(1, {0, 0, 0})    ? cv::COLOR_GRAY2RGB
                                 : -1;
}

Call plan_swizzle(const Picture &picture, const Mats &dsts, const Mats &srcs)
{
    Map pairs;

    if (const int code = colour_code(picture); code >= 0)
        return bind(dsts, srcs, [=](Mats &to, Mats &from) { cv::cvtColor(from[0], to[0], code); });
    for (int source : picture.map)
        pairs.insert(pairs.end(), {source, int(pairs.size() / 2)});
    return bind(dsts, srcs, [=](Mats &to, Mats &from) {
        cv::mixChannels(from.data(), 1, to.data(), 1, pairs.data(), pairs.size() / 2);
    });
}

Call plan_channels(const Picture &picture)
{
    const int depth = type_of(picture, picture.cell), channels = picture.channels;
    const cv::Size size(picture.width, picture.height);

    if (CV_MAT_CN(depth) != 1 || picture.dsts[0].pitch < 0 || picture.srcs[0].pitch < 0)
        return {};

    const Mats dsts = mats_of(picture.dsts, size,
                              CV_MAKETYPE(depth, picture.kind == Picture::SWIZZLE
                                                     ? int(picture.map.size())
                                                     : channels / int(picture.dsts.size())));
    const Mats srcs =
        mats_of(picture.srcs, size, CV_MAKETYPE(depth, channels / int(picture.srcs.size())));

    if (picture.kind == Picture::SWIZZLE)
        return plan_swizzle(picture, dsts, srcs);
    if (picture.kind == Picture::SPLIT)
        return bind(dsts, srcs, [](Mats &to, Mats &from) { cv::split(from[0], to.data()); });
    return bind(dsts, srcs,
                [](Mats &to, Mats &from) { cv::merge(from.data(), from.size(), to[0]); });
}

Call plan(const Picture &picture)
{
    /* It would take a pitch of 0 for that of dense rows. */
    if (picture.srcs[0].pitch == 0 && picture.height > 1)
        return {};
    try {
        return picture.kind <= Picture::TRANSPOSE ? plan_whole_pixels(picture)
                                                  : plan_channels(picture);
    } catch (const cv::Exception &) { /* rows that overlap */
        return {};
    }
}

/* Converts from a dense source, in one call for each run of elements that share a scale. */
std::function<void()> plan_cast(const job &job, uint8_t *src)
{
    static const int depths[] = {CV_8U, CV_8S,  CV_16U, CV_16S, CV_32S,
                                 -1,    CV_16F, -1,     CV_32F, CV_64F};
    const restride_conversion &cast = job.conversion;
    const int to = depths[cast.dst_type], from = depths[cast.src_type], dim = job.scaling.dim;
    const Shape dense(job.dst, job.dst, job.dst.elem_size);
    const int64_t count = dense.span(), period = dim < 0 ? 1 : job.dst.sizes[dim];
    const int64_t run = period == 1 ? count : job.dst.strides[dim];
    const double *const factors = job.scaling.factors;

    if (to < 0 || from < 0 || job.scaling.function != RESTRIDE_IDENTITY || count > INT_MAX / 8 ||
        !dense.has_dense_destination())
        return {};

    const Call call =
        bind({Mat(1, int(run), to, dense.dst)}, {Mat(1, int(run), from, src)},
             [=, i = int64_t(0)](Mats &dsts, Mats &srcs) mutable {
                 srcs[0].convertTo(dsts[0], to, factors ? factors[i] : 1, factors ? BIAS : 0);
                 i = (i + 1) % period;
             });
    const Axis runs = {count / run, run * int64_t(job.dst.elem_size),
                       run * int64_t(job.src.elem_size)};
    return [=] { run_batch(call, &runs, 1, 0, 0); };
}

void enter_conversion(const job &job, contender way)
{
    const Shape shape(job.dst, job.src, job.src.elem_size);

    if (shape.axes.size() == 1 && shape.axes[0].src == 1) {
        if (const auto cast = plan_cast(job, shape.src))
            enter_way(job, cast, way);
        return;
    }

    const auto temporary =
        std::make_shared<std::vector<uint8_t>>(size_t(shape.span()) * job.src.elem_size);
    const auto cast = plan_cast(job, temporary->data());
    restride_tensor gathered = job.dst;

    gathered.data = temporary->data();
    gathered.offset = 0;
    gathered.elem_size = job.src.elem_size;
    for (const Picture &picture : Pictures(gathered, job.src))
        if (const Call call = cast ? plan(picture) : Call())
            enter_way(
                job, [temporary, cast, gather = whole_batch(picture, call)] { gather(), cast(); },
                way);
}

void enter_table(const job &job, contender way)
{
    constexpr int WIDTH = 4096; /* its threads share rows */
    const int rows = int(job.bytes / WIDTH);
    const Mat src(rows, WIDTH, CV_8U, job.src.data), dst(rows, WIDTH, CV_8U, job.dst.data);
    const Mat table(1, 256, CV_8U, const_cast<void *>(job.conversion.table));

    enter_way(
        job, [=, result = Mat(dst)]() mutable { cv::LUT(src, table, result); }, way);
}
} // namespace

void peer_enter(const job *job)
{
    contender way{};

    way.own_threads = job->threads > 1;
    cv::setNumThreads(way.own_threads ? job->threads : 0);
    if (job->kind == JOB_CONVERSION)
        enter_conversion(*job, way);
    else if (job->kind == JOB_TABLE)
        enter_table(*job, way);
    else
        enter_pictures(*job, plan, way);
}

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
                          size.height > 1 ? size_t(std::abs(plane.pitch)) : Mat::AUTO_STEP);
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

    return is(4, {0, 1, 2})       ? cv::COLOR_RGBA2RGB
           : is(4, {2, 1, 0})     ? cv::COLOR_BGRA2RGB
           : is(4, {2, 1, 0, 3})  ? cv::COLOR_RGBA2BGRA
           : is(3, {2, 1, 0})     ? cv::COLOR_BGR2RGB
           : is(3, {0, 1, 2, -1}) ? cv::COLOR_RGB2RGBA
           : is(1, {0, 0, 0})     ? cv::COLOR_GRAY2RGB
                                  : -1;
}

Call plan_swizzle(const Picture &picture, const Mats &dsts, const Mats &srcs)
{
    Map pairs;

    if (const int code = colour_code(picture); code >= 0)
        return bind(dsts, srcs, [=](Mats &to, Mats &from) { cv::cvtColor(from[0], to[0], code); });
    for (int source : picture.map) {
        if (source < 0)
            return {};
        pairs.insert(pairs.end(), {source, int(pairs.size() / 2)});
    }
    return bind(dsts, srcs, [=](Mats &to, Mats &from) {
        cv::mixChannels(from.data(), 1, to.data(), 1, pairs.data(), pairs.size() / 2);
    });
}

Call plan_border(const Picture &picture, const assembly &call, const Mats &dsts, const Mats &srcs)
{
    const int mode = call.mode == RESTRIDE_PAD_CONSTANT  ? cv::BORDER_CONSTANT
                     : call.mode == RESTRIDE_PAD_REFLECT ? cv::BORDER_REFLECT_101
                                                         : -1;
    const Mat value(1, 1, srcs[0].depth(), const_cast<void *>(call.value));

    if (mode < 0)
        return {};
    return bind(dsts, srcs, [=, fill = cv::Scalar::all(cv::sum(value)[0])](Mats &to, Mats &from) {
        cv::copyMakeBorder(from[0], to[0], picture.top, picture.bottom, picture.left, picture.right,
                           mode, fill);
    });
}

Call plan_channels(const Picture &picture, const task &task)
{
    const int depth = type_of(picture, picture.cell), channels = picture.channels;
    const cv::Size size(picture.width, picture.height);

    if (CV_MAT_CN(depth) != 1 || picture.dsts[0].pitch < 0 || picture.srcs[0].pitch < 0)
        return {};

    const Mats dsts = mats_of(
        picture.dsts, size + cv::Size(picture.left + picture.right, picture.top + picture.bottom),
        CV_MAKETYPE(depth, picture.kind == Picture::SWIZZLE ? int(picture.map.size())
                                                            : channels / int(picture.dsts.size())));
    const Mats srcs =
        mats_of(picture.srcs, size, CV_MAKETYPE(depth, channels / int(picture.srcs.size())));

    switch (picture.kind) {
    case Picture::SPLIT:
        return bind(dsts, srcs, [](Mats &to, Mats &from) { cv::split(from[0], to.data()); });
    case Picture::MERGE:
        return bind(dsts, srcs,
                    [](Mats &to, Mats &from) { cv::merge(from.data(), from.size(), to[0]); });
    case Picture::SWIZZLE:
        return plan_swizzle(picture, dsts, srcs);
    default:
        return plan_border(picture, *task.assembly, dsts, srcs);
    }
}

Call plan(const Picture &picture, const task &task)
{
    const bool is_flip = picture.kind == Picture::COPY || picture.kind == Picture::MIRROR;

    /* It would take a pitch of 0 for that of dense rows. */
    if (picture.srcs[0].pitch == 0 && picture.height > 1)
        return {};
    if (task.kind == TASK_IN_PLACE && !is_flip && !is_own_square(picture))
        return {};
    try {
        return is_flip || picture.kind == Picture::TRANSPOSE ? plan_whole_pixels(picture)
                                                             : plan_channels(picture, task);
    } catch (const cv::Exception &) { /* rows that overlap */
        return {};
    }
}

/* Converts from a dense source, in one call for each run of elements that share a scale. */
std::function<void()> plan_cast(const task &task, uint8_t *src)
{
    static const int depths[] = {CV_8U, CV_8S,  CV_16U, CV_16S, CV_32S,
                                 -1,    CV_16F, -1,     CV_32F, CV_64F};
    const conversion &cast = task.conversion;
    const int to = depths[cast.dst_type], from = depths[cast.src_type], dim = cast.scaled_dim;
    const Shape dense(task.dst, task.dst, task.dst.elem_size);
    const int64_t count = dense.span(), period = dim < 0 ? 1 : task.dst.sizes[dim];
    const int64_t run = period == 1 ? count : task.dst.strides[dim];
    std::vector<double> scales(size_t(period), 1), biases(size_t(period), 0);

    if (to < 0 || from < 0 || cast.function != RESTRIDE_IDENTITY || count > INT_MAX / 8 ||
        !dense.has_dense_destination())
        return {};
    if (cast.scales) {
        scales.assign(cast.scales, cast.scales + period);
        biases.assign(cast.biases, cast.biases + period);
    }

    const Call call = bind({Mat(1, int(run), to, dense.dst)}, {Mat(1, int(run), from, src)},
                           [=, i = size_t(0)](Mats &dsts, Mats &srcs) mutable {
                               srcs[0].convertTo(dsts[0], to, scales[i], biases[i]);
                               i = (i + 1) % scales.size();
                           });
    const Axis runs = {count / run, run * int64_t(task.dst.elem_size),
                       run * int64_t(task.src.elem_size)};
    return [=] { run_batch(call, &runs, 1, 0, 0); };
}

void enter_conversion(const task &task, way way)
{
    const Shape shape(task.dst, task.src, task.src.elem_size);

    if (shape.axes.size() == 1 && shape.axes[0].src == 1) {
        if (const auto cast = plan_cast(task, shape.src))
            enter_way(task, cast, way);
        return;
    }

    const auto temporary =
        std::make_shared<std::vector<uint8_t>>(size_t(shape.span()) * task.src.elem_size);
    const auto cast = plan_cast(task, temporary->data());
    restride_tensor gathered = task.dst;

    gathered.data = temporary->data();
    gathered.offset = 0;
    gathered.elem_size = task.src.elem_size;
    for (const Picture &picture : Pictures(gathered, task.src))
        if (const Call call = cast ? plan(picture, task) : Call())
            enter_way(
                task, [temporary, cast, gather = whole_batch(picture, call)] { gather(), cast(); },
                way);
}
} // namespace

void peer_enter(const task *task)
{
    way way{};

    way.own_threads = task->threads > 1;
    cv::setNumThreads(way.own_threads ? task->threads : 0);
    if (task->kind == TASK_CONVERSION)
        enter_conversion(*task, way);
    else
        enter_pictures(*task, plan, way);
}

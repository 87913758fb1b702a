/* libyuv's functions on planes. Its "ARGB" is the bytes B, G, R and A. */
#include <libyuv.h>

#include "bench/peers/pictures.hh"

namespace
{
using namespace libyuv;
using Map = std::vector<int>;

template <typename Function, typename... More>
Call one_to_one(const Picture &picture, Function function, More... more)
{
    return [=, dst = picture.dsts[0], src = picture.srcs[0], width = picture.width,
            height = picture.height](int64_t to, int64_t from) {
        function(src.data + from, src.pitch, dst.data + to, dst.pitch, width, height, more...);
    };
}

Call plan_swizzle(const Picture &picture)
{
    const auto is = [&](int channels, const Map &map) {
        return picture.channels == channels && picture.map == map;
    };

    return is(4, {0, 1, 2})      ? one_to_one(picture, ARGBToRGB24)
           : is(4, {2, 1, 0})    ? one_to_one(picture, ARGBToRAW)
           : is(4, {3, 2, 1, 0}) ? one_to_one(picture, ARGBToBGRA)
           : is(4, {2, 1, 0, 3}) ? one_to_one(picture, ARGBToABGR)
           : is(3, {2, 1, 0})    ? one_to_one(picture, RAWToRGB24)
           : is(2, {1, 0})       ? one_to_one(picture, SwapUVPlane)
           : is(2, {0})          ? one_to_one(picture, YUY2ToY)
                                 : Call();
}

Call plan_planes(const Picture &picture)
{
#define DST(i) picture.dsts[i].data + to, picture.dsts[i].pitch
#define SRC(i) picture.srcs[i].data + from, picture.srcs[i].pitch
#define CALL(function, ...)                                                                        \
    Call([=](int64_t to, int64_t from) { function(__VA_ARGS__, picture.width, picture.height); })
    const bool splits = picture.kind == Picture::SPLIT;

    switch (picture.channels) {
    case 2:
        return splits ? CALL(SplitUVPlane, SRC(0), DST(0), DST(1))
                      : CALL(MergeUVPlane, SRC(0), SRC(1), DST(0));
    case 3:
        return splits ? CALL(SplitRGBPlane, SRC(0), DST(0), DST(1), DST(2))
                      : CALL(MergeRGBPlane, SRC(0), SRC(1), SRC(2), DST(0));
    case 4:
        return splits ? CALL(SplitARGBPlane, SRC(0), DST(2), DST(1), DST(0), DST(3))
                      : CALL(MergeARGBPlane, SRC(2), SRC(1), SRC(0), SRC(3), DST(0));
    default:
        return {};
    }
}

/* It has no transpose of four bytes, but a rotation of the source upside down is one. */
Call plan_transpose(Picture picture)
{
    Plane &src = picture.srcs[0];

    if (picture.cell != 4 || src.pitch % 4 != 0)
        return picture.cell == 1 ? one_to_one(picture, TransposePlane) : Call();
    src = {src.data + int64_t(picture.height - 1) * src.pitch, -src.pitch};
    return one_to_one(picture, ARGBRotate, kRotate90);
}

Call plan(const Picture &picture)
{
    const int cell = picture.cell;

    switch (picture.kind) {
    case Picture::COPY:
        return one_to_one(picture, CopyPlane);
    case Picture::MIRROR:
        return cell == 1   ? one_to_one(picture, MirrorPlane)
               : cell == 2 ? one_to_one(picture, MirrorUVPlane)
               : cell == 3 ? one_to_one(picture, RGB24Mirror)
               : cell == 4 ? one_to_one(picture, ARGBMirror)
                           : Call();
    case Picture::TRANSPOSE:
        return plan_transpose(picture);
    case Picture::SPLIT:
    case Picture::MERGE:
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the Call owns its closure
        return cell == 1 ? plan_planes(picture) : Call();
    default:
        return cell == 1 ? plan_swizzle(picture) : Call();
    }
}
} // namespace

void peer_enter(const job *job)
{
    enter_pictures(*job, plan);
}

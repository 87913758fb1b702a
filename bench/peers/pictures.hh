/* A job as calls on pictures, which is what image and matrix libraries take. */
#ifndef BENCH_PEERS_PICTURES_HH
#define BENCH_PEERS_PICTURES_HH

#include <climits>
#include <functional>

#include "bench/peers/shapes.hh"

struct Plane {
    uint8_t *data;
    int pitch; /* in bytes, of either sign */
};

struct Picture {
    enum Kind { COPY, MIRROR, TRANSPOSE, SPLIT, MERGE, SWIZZLE } kind;
    int width, height;    /* of the source, in pixels */
    int cell;             /* the bytes of a channel. The first three kinds have one channel */
    int channels = 1;     /* of the side that has more; for SWIZZLE, of the source */
    std::vector<int> map; /* of SWIZZLE: each result channel's source */
    std::vector<Plane> dsts, srcs;
    std::vector<Axis> batch; /* loops around the call */
};

/* Does a picture, with so many bytes added to the address of each plane. May be empty. */
using Call = std::function<void(int64_t to, int64_t from)>;

class Pictures : public std::vector<Picture>
{
  public:
    Pictures(const restride_tensor &dst, const restride_tensor &src)
    {
        const Shape shape(dst, src, 1);

        if (shape.span() <= INT_MAX / 2)
            read_copy(shape);
    }

  private:
    static constexpr int MOST_PLANES = 16, MOST_CHANNELS = 4, SHORTEST_ROW = 16;

    static Axis take_last(std::vector<Axis> &axes)
    {
        const Axis last = axes.empty() ? Axis{1, 0, 0} : axes.back();

        axes.resize(axes.size() - !axes.empty());
        return last;
    }

    /* The last of the shape's axes becomes the rows, and the others the batch. */
    Picture &add(Picture::Kind kind, Shape shape, int64_t width, int64_t cell)
    {
        const Axis rows = take_last(shape.axes);
        Picture &picture = emplace_back();

        picture.kind = kind;
        picture.width = int(width);
        picture.height = int(rows.size);
        picture.cell = int(cell);
        picture.dsts = {{shape.dst, int(rows.dst)}};
        picture.srcs = {{shape.src, int(rows.src)}};
        picture.batch = shape.axes;
        return picture;
    }

    static void spread(Picture &picture, std::vector<Plane> &planes, int64_t count, int64_t step)
    {
        while (int64_t(planes.size()) < count)
            planes.push_back({planes.back().data + step, planes.back().pitch});
        picture.channels = int(count);
    }

    void read_swizzle(Shape shape, Axis pixel, Axis channel, int64_t cell)
    {
        const int64_t reach = (channel.size - 1) * channel.src, low = std::min<int64_t>(reach, 0);

        if (channel.size > MOST_CHANNELS || channel.dst != cell || channel.src % cell != 0 ||
            pixel.dst != channel.size * cell || pixel.src % cell != 0 ||
            pixel.src > MOST_CHANNELS * cell || pixel.src <= std::abs(reach))
            return;
        shape.src += low;
        Picture &picture = add(Picture::SWIZZLE, shape, pixel.size, cell);
        picture.channels = int(pixel.src / cell);
        for (int64_t i = 0; i < channel.size; i++)
            picture.map.push_back(int((i * channel.src - low) / cell));
    }

    /* `across` is dense in the destination, and `down` in the source. */
    void read_transpose(Shape shape, Axis across, Axis down, int64_t cell)
    {
        if (down.src < 0) {
            shape.dst += (down.size - 1) * down.dst;
            shape.src += (down.size - 1) * down.src;
            down.dst = -down.dst;
        }
        if (down.size <= MOST_PLANES && across.src == down.size * cell) {
            Picture &picture = add(Picture::SPLIT, shape, across.size, cell);
            spread(picture, picture.dsts, down.size, down.dst);
        }
        if (across.size <= MOST_PLANES && down.dst == across.size * cell) {
            Picture &picture = add(Picture::MERGE, shape, down.size, cell);
            spread(picture, picture.srcs, across.size, across.src);
        }
        shape.axes.push_back({across.size, down.dst, across.src});
        if (std::abs(across.src) >= down.size * cell)
            add(Picture::TRANSPOSE, shape, down.size, cell);
    }

    void read_copy(Shape shape)
    {
        const bool has_cells = shape.axes.back().dst == 1 && shape.axes.back().src == 1;
        const int64_t cell = has_cells ? take_last(shape.axes).size : 1;

        if (cell >= SHORTEST_ROW || shape.axes.empty())
            add(Picture::COPY, shape, cell, 1);

        const Axis inner = take_last(shape.axes);
        if (inner.dst != cell)
            return;
        for (size_t k = 0; k < shape.axes.size(); k++) {
            Shape others = shape;

            others.axes.erase(others.axes.begin() + ptrdiff_t(k));
            if (std::abs(shape.axes[k].src) == cell)
                read_transpose(others, inner, shape.axes[k], cell);
        }
        if (inner.src == -cell)
            add(Picture::MIRROR, shape, inner.size, cell).srcs[0].data -= (inner.size - 1) * cell;
        read_swizzle(shape, inner, {1, cell, 0}, cell);
        if (cell > 1)
            read_swizzle(shape, inner, {cell, 1, 1}, 1);

        const Axis pixel = take_last(shape.axes);
        read_swizzle(shape, pixel, inner, cell);
    }
};

inline void run_batch(const Call &call, const Axis *axes, size_t rank, int64_t to, int64_t from)
{
    if (rank == 0)
        return call(to, from);
    for (int64_t i = 0; i < axes->size; i++)
        run_batch(call, axes + 1, rank - 1, to + i * axes->dst, from + i * axes->src);
}

inline auto whole_batch(const Picture &picture, const Call &call)
{
    return [call, batch = picture.batch] { run_batch(call, batch.data(), batch.size(), 0, 0); };
}

/* Enters each picture for which `plan` has a call. */
inline void enter_pictures(const job &job, Call (*plan)(const Picture &), contender way = {})
{
    for (const Picture &picture : Pictures(job.dst, job.src))
        if (const Call call = plan(picture))
            enter_way(job, whole_batch(picture, call), way);
}

#endif

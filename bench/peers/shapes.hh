/* A copy in the terms that peers take, as simply as a careful user would state it. */
#ifndef BENCH_PEERS_SHAPES_HH
#define BENCH_PEERS_SHAPES_HH

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "bench/peers/peer.h"

struct Axis {
    int64_t size, dst, src;
};

inline uint8_t *first_element(const restride_tensor &tensor)
{
    return static_cast<uint8_t *>(tensor.data) + tensor.offset * int64_t(tensor.elem_size);
}

/* Outermost first and counted in words, with no axis of size 1 but a lone one, and neighbours
 * merged. The pointers are those of the first element. */
struct Shape {
    uint8_t *dst, *src;
    std::vector<Axis> axes;

    Shape(const restride_tensor &to, const restride_tensor &from, size_t word)
        : dst(first_element(to)), src(first_element(from))
    {
        const auto words = int64_t(from.elem_size / word);

        for (int k = 0; k < from.rank; k++)
            if (from.sizes[k] > 1)
                add({from.sizes[k], to.strides[k] * words, from.strides[k] * words});
        if (words > 1 || axes.empty())
            add({words, 1, 1});
    }

    void add(Axis axis)
    {
        if (!axes.empty() && axes.back().dst == axis.size * axis.dst &&
            axes.back().src == axis.size * axis.src) {
            axis.size *= axes.back().size;
            axes.pop_back();
        }
        axes.push_back(axis);
    }

    bool has_dense_destination() const
    {
        int64_t stride = 1;

        for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= axis++->size)
            if (axis->dst != stride)
                return false;
        return true;
    }

    /* The most words that either side spans. */
    int64_t span() const
    {
        int64_t to = 1, from = 1;

        for (const Axis &axis : axes) {
            to += (axis.size - 1) * std::abs(axis.dst);
            from += (axis.size - 1) * std::abs(axis.src);
        }
        return std::max(to, from);
    }
};

/* A dense destination, as a permuted corner of a dense array. */
struct Corner {
    std::vector<int64_t> whole, sizes; /* in the source's order */
    std::vector<size_t> order;         /* destination axis k is source axis order[k] */
};

inline std::optional<Corner> corner_of(Shape shape)
{
    auto &axes = shape.axes;

    if (!shape.has_dense_destination())
        return {};
    /* A step is the first element of one more axis. */
    if (std::none_of(axes.begin(), axes.end(), [](const Axis &axis) { return axis.src == 1; }))
        axes.push_back({1, 1, 1});

    std::vector<size_t> nested(axes.size());
    std::iota(nested.begin(), nested.end(), 0);
    std::sort(nested.begin(), nested.end(),
              [&](size_t a, size_t b) { return axes[a].src > axes[b].src; });

    Corner corner{{}, {}, nested};
    int64_t outer = axes[nested[0]].size * axes[nested[0]].src;
    for (size_t k : nested) {
        if (axes[k].src <= 0 || outer % axes[k].src != 0 || outer / axes[k].src < axes[k].size)
            return {};
        corner.order[k] = corner.sizes.size();
        corner.whole.push_back(outer / axes[k].src);
        corner.sizes.push_back(axes[k].size);
        outer = axes[k].src;
    }
    return corner;
}

#endif

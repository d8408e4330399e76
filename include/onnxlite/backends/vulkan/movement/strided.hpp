// The operators that are one strided copy, such as Transpose, Slice and Expand, and those that pad.
#pragma once

#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/spirv/move.hpp"
#include "onnxlite/backends/vulkan/spirv/transpose.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/loops/pad.hpp"
#include "onnxlite/ops/loops/strided_copy.hpp"

namespace onnxlite::detail::gpu {

struct MoveParameters {
    WalkAxes axes;
    uint32_t count;
    uint32_t offset;
    uint32_t filler_words;
};

/// A copy in words. Its axes are in the order of the result, from the innermost on.
struct WordCopy {
    std::vector<CopyAxis> axes;
    int64_t offset = 0;
};

template <int Capacity>
WordCopy in_words(const StridedCopy<Capacity>& copy, DataType type) {
    WordCopy words{.axes = {}, .offset = words_in(copy.offset, type)};
    if (const int64_t unit = words_in(copy.unit, type); unit > 1) {
        words.axes.push_back({unit, 1, 1});
    }
    for (const CopyAxis& axis : copy.axes) {
        words.axes.push_back({axis.size, words_in(axis.from, type), words_in(axis.to, type)});
    }
    std::sort(words.axes.begin(), words.axes.end(), [](const CopyAxis& a, const CopyAxis& b) { return a.to < b.to; });
    return words;
}

/// The source's `rows` are the innermost axis of the result, and its `columns` are contiguous.
inline bool dispatch_tiles(const StepPlanner& step, const WordCopy& copy, const CopyAxis& rows,
                           const CopyAxis& columns) {
    struct Parameters {
        WalkAxes axes;
        uint32_t tiles;
        uint32_t offset;
        uint32_t rows;
        uint32_t columns;
        uint32_t from_stride;
        uint32_t to_stride;
    };
    constexpr int64_t side = 32;
    Walk tiles;
    tiles.add_apart(divide_up(rows.size, side), {side * rows.from, side, side, 0});
    tiles.add_apart(divide_up(columns.size, side), {side, side * columns.to, 0, side});
    for (const CopyAxis& axis : copy.axes) {
        if (&axis != &rows && &axis != &columns) {
            tiles.add_apart(axis.size, {axis.from, axis.to});
        }
    }
    step.describe_work("tiles");
    const Kernel kernel{&spirv::transpose, {side, step.facts().max_threads >= 256 ? 8U : 4U, 1}, {1, tiles.rank()}};
    return step.dispatch(kernel, step.groups(tiles.count()),
                         Parameters{tiles.axes(), u32(tiles.count()), u32(copy.offset), u32(rows.size),
                                    u32(columns.size), u32(rows.from), u32(columns.to)},
                         {input(), output()});
}

inline bool dispatch_copy(const StepPlanner& step, const WordCopy& copy) {
    // With a shorter side, neighbouring threads still share their cache lines, and most of a tile would be empty.
    constexpr int64_t least_side = 8;
    const auto columns = std::find_if(copy.axes.begin(), copy.axes.end(), [](CopyAxis axis) { return axis.from == 1; });
    if (!step.facts().is_software && columns != copy.axes.end() && columns->size >= least_side &&
        copy.axes[0].size >= least_side && std::abs(copy.axes[0].from) >= least_side) {
        return dispatch_tiles(step, copy, copy.axes[0], *columns);
    }
    Walk walk;
    for (const CopyAxis& axis : copy.axes) {
        walk.add(axis.size, {axis.from});
    }
    const uint32_t width = width_for(walk.has_vectors() && copy.offset % 4 == 0);
    return dispatch_threads(step, spirv::move, {width, walk.rank()}, walk.count() / width,
                            MoveParameters{walk.axes(), u32(walk.count()), u32(copy.offset), 0},
                            {input(), output(), input(step.input_count())});
}

template <int Capacity = max_rank>
bool plan_strided_copy(const StepPlanner& step, const StridedCopy<Capacity>& copy) {
    const DataType type = step.input().type;
    if (copy.axes.empty()) {
        step.offer_view(0, 0, copy.offset / static_cast<int64_t>(element_size(type)));
    }
    return dispatch_copy(step, in_words(copy, type));
}

/// The input alone can settle the output's shape, but the given sizes still have to be checked against it.
inline bool plan_expand(const StepPlanner& step, const StridedCopy<>& copy) {
    return step.int_list(1).is_known() ? plan_strided_copy(step, copy) : step.defer();
}

/// A repeated axis of several elements takes two of the walk.
inline const char* objection_to_tile(const Rewriter& node) {
    const Dims& from = node.input().dims;
    const Dims& to = node.info(node.out()).dims;
    int axes = 0;
    for (int axis = 0; axis < from.size(); ++axis) {
        const bool stays = from[axis].is_known() && from[axis] == to[axis];
        axes += from[axis] == 1 || stays ? 1 : 2;
    }
    return axes <= Walk::most_axes ? nullptr : too_many_axes;
}

inline bool plan_padding(const StepPlanner& step, const Padding& padding) {
    const DataType type = step.input().type;
    if (padding.axes.empty()) {
        step.offer_view(0, 0, 0);
        return step.copy(input(), output());
    }
    const int64_t unit = words_in(padding.axes.back().to, type);
    Walk walk;
    if (unit > 1) {
        walk.add_apart(unit, {1, 0, 0, unit});
    }
    for (int i = padding.axes.size() - 1; i >= 0; --i) {
        const PadAxis& axis = padding.axes[i];
        walk.add_apart(axis.before + axis.kept + axis.after, {words_in(axis.from, type), 0, axis.before, axis.kept});
    }
    const uint32_t width = width_for(unit % 4 == 0);
    const bool has_filler = step.has_input(2) && step.input(2).count() != 0;
    return dispatch_threads(step, spirv::move, {width, walk.rank(), code_of(padding.mode)}, walk.count() / width,
                            MoveParameters{walk.axes(), u32(walk.count()), u32(words_in(padding.offset, type)),
                                           has_filler ? u32(words_of(type)) : 0},
                            {input(), output(), input(2)});
}

}  // namespace onnxlite::detail::gpu

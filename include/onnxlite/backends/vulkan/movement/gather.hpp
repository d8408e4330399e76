// Gather, GatherElements, GatherND and MatchingRows.
#pragma once

#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/spirv/gather.hpp"
#include "onnxlite/backends/vulkan/spirv/matching_rows.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/indexing/gather.hpp"
#include "onnxlite/ops/indexing/gather_elements.hpp"
#include "onnxlite/ops/indexing/gather_nd.hpp"

namespace onnxlite::detail::gpu {

/// The size and the stride in words of each axis that a tuple of indices picks from.
using IndexedAxes = std::array<std::array<uint32_t, 4>, std::tuple_size_v<WalkAxes>>;

/// The walk goes over the words of the result, with strides in the data and in the indices.
inline bool dispatch_gather(const StepPlanner& step, const Walk& walk, const IndexedAxes& indexed, int depth) {
    struct Parameters {
        WalkAxes axes;
        uint32_t count;
        alignas(16) IndexedAxes indexed;
    };
    const bool are_aligned = std::all_of(indexed.begin(), indexed.end(), [](auto axis) { return axis[1] % 4 == 0; });
    const uint32_t width = width_for(walk.has_vectors() && walk.inner_stride(1) == 0 && are_aligned);
    return dispatch_threads(step, spirv::gather,
                            {width, walk.rank(), code_of(storage_of(step.input(1).type)), u32(depth)},
                            walk.count() / width, Parameters{walk.axes(), u32(walk.count()), indexed},
                            {input(0), input(1), output(), fault("an index is out of range for its axis")});
}

inline bool plan_gather(const StepPlanner& step, const ops::Gather::Params& params) {
    const int64_t unit = words_in(params.unit, step.input().type);
    Walk walk;
    walk.add(unit, {1, 0});
    walk.add(step.input_shape(1).count(), {0, 1});
    walk.add(params.rows, {params.size * unit, 0});
    return dispatch_gather(step, walk, {{{u32(params.size), u32(unit)}}}, 1);
}

inline bool plan_gather_elements(const StepPlanner& step, const ElementAddresses& addresses) {
    const DataType type = step.input().type;
    Walk walk;
    walk.add(words_of(type), {1, 0});
    walk.add(addresses.columns, {words_in(addresses.column_stride, type), 1});
    for (int axis = addresses.rows.rank() - 1; axis >= 0; --axis) {
        walk.add(addresses.rows[axis], {words_in(addresses.row_strides[axis], type), walk.count() / words_of(type)});
    }
    return dispatch_gather(step, walk, {{{u32(addresses.size), u32(words_in(addresses.index_stride, type))}}}, 1);
}

inline bool plan_gather_nd(const StepPlanner& step, const SliceAddresses& addresses) {
    const int64_t slice = words_in(addresses.slice_bytes, step.input().type);
    const int depth = addresses.sizes.rank();
    IndexedAxes indexed = {};
    for (int i = 0; i < depth; ++i) {
        indexed[static_cast<size_t>(i)] = {u32(addresses.sizes[i]), u32(addresses.sizes.count(i + 1) * slice)};
    }
    Walk walk;
    walk.add(slice, {1, 0});
    walk.add(addresses.tuples, {0, depth});
    walk.add(addresses.batches, {addresses.sizes.count() * slice, addresses.tuples * depth});
    return dispatch_gather(step, walk, indexed, depth);
}

/// A single known index takes a Slice, which is often a view.
inline bool gather_one_index(Rewriter& rewriter) {
    const TensorInfo& indices = rewriter.input(1);
    if (!is_on_device(&rewriter.node(), "Gather") || !indices.is_known() || indices.values.size() != 1 ||
        indices.rank() > 1 || !rewriter.has("Slice") || !rewriter.has("Squeeze")) {
        return false;
    }
    const int axis = accepted_axis(rewriter.attributes(), rewriter.input().rank());
    const Dim size = rewriter.input().dims[axis];
    const int64_t given = indices.values[0].value();
    if (!size.is_known() || given < -size.value() || given >= size.value()) {
        return false;
    }
    const int64_t index = given < 0 ? given + size.value() : given;
    const ValueId axes = rewriter.ints({axis});
    const ValueId slice =
        rewriter.add("Slice", {rewriter.in(), rewriter.ints({index}), rewriter.ints({index + 1}), axes});
    return rewriter.replace(rewriter.out(), indices.rank() == 0 ? rewriter.add("Squeeze", {slice, axes}) : slice);
}

inline bool plan_matching_rows(const StepPlanner& step) {
    struct Parameters {
        Divisor columns;
        uint32_t keys;
        uint32_t count;
    };
    const int64_t rows = step.input_shape().count();
    const int64_t columns = step.input_shape(2)[1];
    const uint32_t keys = u32(step.input_shape(1).count());
    const uint32_t key = code_of(storage_of(step.input().type));
    const uint32_t width = width_for(columns % 4 == 0);
    const Binding stretches = step.scratch(8 * rows);
    dispatch_threads(step, spirv::matching_rows, {1, key, 1}, rows, Parameters{columns, keys, u32(rows)},
                     {input(0), input(1), input(2), stretches, output()});
    return dispatch_threads(step, spirv::matching_rows, {width, key, 0}, rows * columns / width,
                            Parameters{columns, keys, u32(rows * columns)},
                            {input(0), input(1), input(2), stretches, output()});
}

inline const char* objection_to_matching_rows(const Rewriter& node) {
    const Dim keys = node.input(1).count();
    return keys.is_known() && keys.value() <= most_iterations ? nullptr : "it has too many keys for one thread";
}

}  // namespace onnxlite::detail::gpu

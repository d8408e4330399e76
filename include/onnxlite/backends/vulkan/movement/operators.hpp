// The operators of the device that only move elements. They take every type that it holds.
#pragma once

#include "onnxlite/backends/vulkan/movement/by_position.hpp"
#include "onnxlite/backends/vulkan/movement/gather.hpp"
#include "onnxlite/backends/vulkan/movement/join.hpp"
#include "onnxlite/backends/vulkan/movement/merge_picks.hpp"
#include "onnxlite/backends/vulkan/movement/strided.hpp"
#include "onnxlite/ops/shape/depth_to_space.hpp"
#include "onnxlite/ops/shape/expand.hpp"
#include "onnxlite/ops/shape/pad.hpp"
#include "onnxlite/ops/shape/slice.hpp"
#include "onnxlite/ops/shape/split.hpp"
#include "onnxlite/ops/shape/transpose.hpp"

namespace onnxlite::detail::gpu {

inline constexpr uint32_t all_inputs_but_first = ~1U;

template <class Op>
constexpr DeviceOperator strided_copy(OpName name) {
    return {name, with_host_params<Op, plan_strided_copy<>>, needs_few_axes, all_inputs_but_first};
}

inline constexpr DeviceOperator movement_operators[] = {
    strided_copy<ops::DepthToSpace>("DepthToSpace"),
    strided_copy<ops::Slice>("Slice"),
    strided_copy<ops::SpaceToDepth>("SpaceToDepth"),
    strided_copy<ops::Transpose>("Transpose"),
    {"Expand", with_host_params<ops::Expand, plan_expand>, needs_few_axes, all_inputs_but_first},
    {"Tile", with_host_params<ops::Tile, plan_strided_copy<2 * max_rank>>, objection_to_tile, all_inputs_but_first},
    {"Pad", with_host_params<ops::Pad, plan_padding>, needs_few_axes, 0b1010},
    {"CenterCropPad", with_host_params<ops::CenterCropPad, plan_padding>, needs_few_axes, all_inputs_but_first},
    {"Concat", with_host_params<ops::Concat, plan_concat>},
    {"Split", with_host_params<ops::Split, plan_split>, nullptr, all_inputs_but_first},
    {"Gather", with_host_params<ops::Gather, plan_gather>},
    {"GatherElements", with_host_params<ops::GatherElements, plan_gather_elements>, needs_few_axes},
    {"GatherND", with_host_params<ops::GatherND, plan_gather_nd>, needs_few_axes},
    {"onnxlite.MatchingRows", plan_matching_rows, objection_to_matching_rows},
    own_operator<Pick>(plan_pick),
    {"Range", plan_range, needs_no_doubles, 0b111},
    {"TensorScatter", with_host_params<ops::TensorScatter, plan_tensor_scatter>},
    {"Trilu", with_host_params<ops::Trilu, plan_triangle>},
};

inline constexpr Rule movement_rules[] = {gather_one_index, merge_picks};

}  // namespace onnxlite::detail::gpu

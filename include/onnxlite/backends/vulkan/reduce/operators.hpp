// The reductions and normalisations of the device.
#pragma once

#include "onnxlite/backends/vulkan/reduce/cumulative.hpp"
#include "onnxlite/backends/vulkan/reduce/normalizations.hpp"
#include "onnxlite/backends/vulkan/reduce/reductions.hpp"

namespace onnxlite::detail::gpu {

template <FoldOp Op, bool IsMean = false>
constexpr DeviceOperator reduction(OpName name) {
    return {name, with_host_params<ops::ReduceSum, plan_reduction<Op, IsMean>>, needs_no_doubles, 0b10};
}

template <class Op>
constexpr DeviceOperator layer_normalization(OpName name) {
    return {name, with_host_params<Op, plan_layer_normalization>, objection_to_layer_normalization};
}

inline constexpr DeviceOperator reduce_operators[] = {
    reduction<FoldOp::LogSumExp>("ReduceLogSumExp"),
    reduction<FoldOp::Max>("ReduceMax"),
    reduction<FoldOp::Sum, true>("ReduceMean"),
    reduction<FoldOp::Min>("ReduceMin"),
    reduction<FoldOp::Prod>("ReduceProd"),
    reduction<FoldOp::Sum>("ReduceSum"),
    reduction<FoldOp::SumSquare>("ReduceSumSquare"),
    {"ArgMax", with_host_params<ops::ArgMax, plan_arg_extreme<FoldOp::Max>>, needs_no_doubles},
    {"ArgMin", with_host_params<ops::ArgMin, plan_arg_extreme<FoldOp::Min>>, needs_no_doubles},
    {"CumProd", plan_cumulative<FoldOp::Prod>, needs_no_doubles, 0b10},
    {"CumSum", plan_cumulative<FoldOp::Sum>, needs_no_doubles, 0b10},
    {"Softmax", with_host_params<ops::Softmax, plan_softmax<LineScaling::Softmax>>, needs_floats},
    {"LogSoftmax", with_host_params<ops::Softmax, plan_softmax<LineScaling::LogSoftmax>>, needs_floats},
    {"LpNormalization", with_host_params<ops::LpNormalization, plan_lp_normalization>, needs_floats},
    layer_normalization<FusedNormalization>("onnxlite.FusedNormalization"),
    layer_normalization<ops::LayerNormalization>("LayerNormalization"),
    layer_normalization<ops::RMSNormalization>("RMSNormalization"),
    {"GroupNormalization", with_host_params<ops::GroupNormalization, plan_group_normalization>, needs_floats},
    {"InstanceNormalization", with_host_params<ops::GroupNormalization, plan_group_normalization>, needs_floats},
    {"BatchNormalization", with_host_params<ops::BatchNormalization, plan_batch_normalization>,
     objection_to_batch_normalization},
};

}  // namespace onnxlite::detail::gpu

// The products and convolutions of floats.
#pragma once

#include "onnxlite/backends/vulkan/layers/matrices.hpp"
#include "onnxlite/backends/vulkan/layers/overlap_add.hpp"

namespace onnxlite::detail::gpu {

inline constexpr DeviceOperator layer_operators[] = {
    {"MatMul", plan_matmul, objection_to_product},
    {"Gemm", plan_gemm, objection_to_product},
    {"onnxlite.Linear", plan_linear, objection_to_product},
    own_operator<ArrangedLinear>(ArrangedLinear::plan_step),
    {"onnxlite.ChannelsLastConv", nullptr, objection_to_conv},
    {"onnxlite.PackFilter"},  // It goes away with the convolution that reads it.
    own_operator<Convolution>(Convolution::plan_step),
    {"onnxlite.OverlapAdd", plan_overlap_add, objection_to_overlap},
};

inline constexpr Rule layer_rules[] = {arrange_linear, arrange_conv};
inline constexpr RegisteredOp layer_host_operators[] = {host_operator<ArrangeWeights>(),
                                                        host_operator<TransformFilter>()};

}  // namespace onnxlite::detail::gpu

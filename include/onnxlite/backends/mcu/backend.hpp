// The back end for weights that stay in flash. Images are channels-last, quantised graphs stay in integers, and the
// compiler works out what follows from constants. Operators that it leaves alone have the loops of the CPU back end.
#pragma once

#include "onnxlite/backends/cpu/backend.hpp"
#include "onnxlite/backends/mcu/rules/byte_layers.hpp"
#include "onnxlite/backends/mcu/rules/elements.hpp"
#include "onnxlite/backends/mcu/rules/float_layers.hpp"
#include "onnxlite/backends/mcu/rules/pools.hpp"

namespace onnxlite::detail {

/// With vectors, the CPU back end multiplies float matrices in place more quickly.
template <bool HasVectors>
struct McuBackendFor : PlainBackend {
    static constexpr auto rules = after_general_rules({
        {Phase::ExposeConvolutions, delay_squeeze, "Squeeze"},
        {Phase::ExposeConvolutions, merge_reshapes, "Squeeze"},
        {Phase::Layout, mcu::make_byte_layer, "onnxlite.ByteLayer"},
        {Phase::Layout, mcu::make_float_conv, "Conv"},
        {Phase::Layout, HasVectors ? mcu::skip_matrix_transpose : mcu::make_float_product,
         HasVectors ? OpName("onnxlite.Linear") : OpName("onnxlite.FloatLayer")},
        {Phase::Layout, mcu::absorb_into_float_layer, "onnxlite.FloatLayer"},
        {Phase::Layout, mcu::make_sliding_pool, "onnxlite.Pool"},
        {Phase::Layout, mcu::make_global_pool, "onnxlite.Pool"},
        {Phase::Layout, mcu::make_byte_pool, "onnxlite.Pool"},
        {Phase::Layout, mcu::pool_by_rows, "onnxlite.Pool"},
        {Phase::Layout, mcu::keep_in_bytes, "QuantizeLinear"},
        {Phase::Layout, sink_past_quantization, "QuantizeLinear"},
        {Phase::Layout, sink_past_single_input, "Transpose"},
        {Phase::Layout, sink_past_broadcast, "Transpose"},
        {Phase::Layout, mcu::transpose_bytes_first, "Transpose"},
        {Phase::Products, absorb_into_linear, "onnxlite.Linear"},
        {Phase::Indices, mcu::make_conversion, "QuantizeLinear"},
        {Phase::Indices, mcu::make_float_softmax, "Softmax"},
        {Phase::Indices, mcu::make_axis_swap, "Transpose"},
        {Phase::Indices, mcu::compute_constant_operands, "Reshape"},
    });

    static constexpr Target target{.rules = rules, .copies_weights = false};

    template <class Plain>
    using Loops = VectorLoops<Plain>;

    using ProductOps = OpSet<std::conditional_t<HasVectors, Linear, mcu::FloatLayerOp>>;
    using PoolOps = OpSet<mcu::PoolOp, mcu::PooledLayerOp, ops::Transpose>;
    using ByteOps =
        OpSet<mcu::ByteSumOp, mcu::ByteProductOp, mcu::LookUpOp, mcu::ByteSoftmaxOp, mcu::ToBytesOp, mcu::FromBytesOp>;

    using PlainBackend::introduced_for;
    static OpSet<mcu::FloatLayerOp, ops::Transpose> introduced_for(const ops::Conv*);
    static ProductOps introduced_for(const ops::Gemm*);
    static ProductOps introduced_for(const ops::MatMul*);
    static OpSet<mcu::ByteLayerOp> introduced_for(const IntegerConv*);
    static ByteOps introduced_for(const ops::QuantizeLinear*);
    static OpSet<mcu::FloatSoftmaxOp> introduced_for(const ops::Softmax*);
    static OpSet<mcu::SwapAxesOp> introduced_for(const ops::Transpose*);
    static PoolOps introduced_for(const ops::ReduceMax*);
    static PoolOps introduced_for(const ops::ReduceMean*);
    template <bool IsGlobal>
    static PoolOps introduced_for(const AveragePoolOperator<IsGlobal>*);
    template <bool IsGlobal>
    static PoolOps introduced_for(const MaxPoolOperator<IsGlobal>*);

    using Operators = OpSet<Linear, mcu::FloatLayerOp, mcu::ByteLayerOp, mcu::PoolOp, mcu::PooledLayerOp, ByteOps,
                            mcu::FloatSoftmaxOp, mcu::SwapAxesOp>;
};

struct McuBackend : McuBackendFor<ONNXLITE_HAS_SSE2 || ONNXLITE_HAS_NEON || ONNXLITE_HAS_SIMD128> {};

}  // namespace onnxlite::detail

// The back end for processors with caches and vectors. It packs weights, keeps images channels-last, and fuses.
#pragma once

#include "onnxlite/backends/cpu/attention/loops.hpp"
#include "onnxlite/backends/cpu/attention/rotate_halves.hpp"
#include "onnxlite/backends/cpu/bands/join_layers.hpp"
#include "onnxlite/backends/cpu/blocks/block_rules.hpp"
#include "onnxlite/backends/cpu/cache/page_caches.hpp"
#include "onnxlite/backends/cpu/conv/fuse_epilogue.hpp"
#include "onnxlite/backends/cpu/conv/read_in_place.hpp"
#include "onnxlite/backends/cpu/conv/scale_weights.hpp"
#include "onnxlite/backends/cpu/conv/unstrided_conv_transpose.hpp"
#include "onnxlite/backends/cpu/elementwise/fuse_chains.hpp"
#include "onnxlite/backends/cpu/half/half_rules.hpp"
#include "onnxlite/backends/cpu/integer/byte_table.hpp"
#include "onnxlite/backends/cpu/integer/loops.hpp"
#include "onnxlite/backends/cpu/integer/pack_and_fuse.hpp"
#include "onnxlite/backends/cpu/layout/delay_squeeze.hpp"
#include "onnxlite/backends/cpu/layout/sink_channel_shuffle.hpp"
#include "onnxlite/backends/cpu/layout/sink_layout.hpp"
#include "onnxlite/backends/cpu/movement/constant_indices.hpp"
#include "onnxlite/backends/cpu/movement/loops.hpp"
#include "onnxlite/backends/cpu/product/make_linear.hpp"
#include "onnxlite/backends/cpu/recurrent/loops.hpp"
#include "onnxlite/backends/cpu/recurrent/make_packed_layer.hpp"
#include "onnxlite/backends/cpu/recurrent/packed_quantized_lstm.hpp"
#include "onnxlite/backends/cpu/reduce/loops.hpp"
#include "onnxlite/backends/plain.hpp"

namespace onnxlite::detail {

inline constexpr bool for_cpu_alone = true;

inline constexpr auto cpu_rules = after_general_rules({
    {Phase::Simplify, unstrided_conv_transpose_to_conv, "ConvTranspose"},
    {Phase::RecognizeLayers, recognize_rotated_halves, "onnxlite.RotateHalves"},
    {Phase::ExposeConvolutions, delay_squeeze, "Squeeze"},
    {Phase::ExposeConvolutions, merge_reshapes},
    {Phase::FoldIntoConvolutions, fold_normalization_into_conv, "BatchNormalization"},
    {Phase::FoldIntoConvolutions, fold_arithmetic_into_conv, "Conv"},
    {Phase::Layout, pack_integer_product, "onnxlite.IntegerMatMul"},
    {Phase::Layout, fuse_after_integer_product, "onnxlite.PackedIntegerProduct"},
    {Phase::Layout, fuse_byte_pool, "onnxlite.BytePool"},
    {Phase::Layout, sink_past_quantization, "QuantizeLinear"},
    {Phase::Layout, conv_to_channels_last, "Conv"},
    {Phase::Layout, conv_transpose_to_channels_last, "ConvTranspose"},
    {Phase::Layout, use_fast_pool, "onnxlite.ChannelsLastPool"},
    {Phase::Layout, global_pool_to_channels_last, "onnxlite.ChannelsLastGlobalPool"},
    {Phase::Layout, sink_past_single_input, "Transpose"},
    {Phase::Layout, sink_past_broadcast, "Transpose"},
    {Phase::Layout, sink_past_channel_shuffle, "Gather"},
    {Phase::Layout, fuse_conv_epilogue, "onnxlite.ChannelsLastConv"},
    {Phase::ReadInPlace, read_image_channels_first, "onnxlite.ChannelsLastConv", for_cpu_alone},
    {Phase::ReadInPlace, read_conv_operands_in_place, "onnxlite.ChannelsLastConv"},
    {Phase::Products, tabulate_byte_function, "onnxlite.ByteTable"},
    {Phase::Products, make_block_product, "onnxlite.BlockProduct"},
    {Phase::Products, absorb_into_block_product, "onnxlite.BlockProduct"},
    {Phase::Products, make_linear, "onnxlite.Linear"},
    {Phase::Products, absorb_into_linear, "onnxlite.Linear"},
    {Phase::Products, pack_recurrent, "onnxlite.PackedRecurrent"},
    {Phase::Products, pack_quantized_lstm, "onnxlite.PackedQuantizedLstm"},
    {Phase::Chains, gather_packed_blocks, "onnxlite.GatherBlocks"},
    {Phase::Chains, fuse_element_chains, "onnxlite.ElementChain"},
    {Phase::Chains, use_half_in_linear, "onnxlite.Linear", for_cpu_alone},
    {Phase::Chains, use_half_in_conv, "onnxlite.ChannelsLastConv", for_cpu_alone},
    {Phase::Chains, use_half_in_attention, "onnxlite.FusedAttention", for_cpu_alone},
    {Phase::Chains, use_half_in_attention, "Attention", for_cpu_alone},
    {Phase::Chains, use_shuffle_channels, "onnxlite.ShuffleChannels", for_cpu_alone},
    {Phase::Indices, scale_weights_for_image, "onnxlite.ChannelsLastConv", for_cpu_alone},
    {Phase::Indices, join_layers_in_bands, "onnxlite.LayersInBands", for_cpu_alone},
    {Phase::Indices, gather_constant_indices, "Gather", for_cpu_alone},
    {Phase::Indices, scatter_constant_indices, "ScatterND", for_cpu_alone},
});

struct CpuBackend : PlainBackend {
    static constexpr Target target{.rules = cpu_rules, .page_caches = page_caches<>};

    template <class Plain>
    using Loops = VectorLoops<Plain>;

    using ConvOps =
        OpSet<ChannelsLastConv, LayersInBands, PackFilter, PackHalf, ScaleChannels, ops::Reshape, ops::Transpose>;
    using IntegerOps = OpSet<BatchedIntegerProduct, BytePool, ByteTable, PackedIntegerProduct, PackIntegerWeights>;
    using BlockOps = OpSet<BlockProduct, GatherBlocks, PackBlocks>;

    template <bool IsGlobal>
    using PoolOps = OpSet<std::conditional_t<IsGlobal, ChannelsLastGlobalPool, OpSet<ChannelsLastPool, PlanarPool>>,
                          ops::Transpose>;

    using PlainBackend::introduced_for;
    static OpSet<DecoderOps, ops::Add, ops::Cast, ops::Concat, ops::Mul, ops::Reshape, ops::Shape> introduced_for(
        const ops::Attention*);
    static ConvOps introduced_for(const ops::Conv*);
    static OpSet<ConvOps, OverlapAdd, ops::Conv, ops::Slice> introduced_for(const ops::ConvTranspose*);
    static OpSet<Linear, PackHalf, PackWeights> introduced_for(const ops::Gemm*);
    static OpSet<Linear, PackHalf, PackWeights> introduced_for(const ops::MatMul*);
    static IntegerOps introduced_for(const IntegerConv*);
    static BlockOps introduced_for(const ops::MatMulNBits*);
    static OpSet<GatherBlocks, PackBlocks> introduced_for(const ops::GatherBlockQuantized*);
    static OpSet<FindIndexRuns, GatherRuns, ShuffleChannels> introduced_for(const ops::Gather*);
    static OpSet<FindIndexRuns, ScatterRuns> introduced_for(const ops::ScatterND*);
    template <bool IsGlobal>
    static PoolOps<IsGlobal> introduced_for(const AveragePoolOperator<IsGlobal>*);
    template <bool IsGlobal>
    static PoolOps<IsGlobal> introduced_for(const MaxPoolOperator<IsGlobal>*);
    template <int Gates>
    static OpSet<PackRecurrent, PackedRecurrent> introduced_for(const PlainRecurrent<Gates>*);
    static OpSet<PackedQuantizedLstm, PackIntegerWeights> introduced_for(const QuantizedLstmSteps*);
    template <BinaryOp Op>
        requires(Op <= BinaryOp::PRelu)
    static OpSet<ElementChain> introduced_for(const BinaryOperator<Op>*);

    using Operators = OpSet<DecoderOps, ChannelsLastConv, PackFilter, ScaleChannels, OverlapAdd, Linear, PackWeights,
                            IntegerOps, FindIndexRuns, GatherRuns, ScatterRuns, ChannelsLastGlobalPool,
                            ChannelsLastPool, PlanarPool, PackRecurrent, PackedRecurrent, PackedQuantizedLstm,
                            ElementChain, BlockOps, PackHalf, LayersInBands, ShuffleChannels>;
    using AlwaysOffered = OpSet<PlainBackend::AlwaysOffered, BytePool, ChannelsLastGlobalPool, ScaleChannels>;
};

}  // namespace onnxlite::detail

// BlockProduct and GatherBlocks on the device, where they read blocks that are packed for it.
#pragma once

#include "onnxlite/backends/vulkan/blocks/dispatches.hpp"
#include "onnxlite/backends/vulkan/operator.hpp"

namespace onnxlite::detail::gpu {

struct DeviceBlockProduct {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "DeviceBlockProduct",
        .inputs = "A:float B:uint32 bias:float? residual:float?",
        .outputs = "Y:float",
        .family = OpFamily::Layer,
    };

    using Spec = BlockProduct::Spec;

    static constexpr bool infer(InferContext& context) { return BlockProduct::infer(context); }
};

struct DeviceGatherBlocks {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "DeviceGatherBlocks",
        .inputs = "table:uint32 indices:index",
        .outputs = "rows:float",
        .family = OpFamily::Movement,
    };

    using Spec = GatherBlocks::Spec;

    static constexpr bool infer(InferContext& context) { return GatherBlocks::infer(context); }
};

inline const char* objection_to_blocks(const BlockFormat& format) {
    // Mesa's lavapipe would end the loops over a greater depth early.
    constexpr int64_t deepest = 1 << 17;
    if (format.blocks() > 1 && format.block * format.bits % 32 != 0) {
        return "its blocks are not whole words of codes";
    }
    return format.depth > deepest ? "its weights are too deep for the device" : nullptr;
}

/// Packings with the same inputs and spec are merged later, so a tied table is packed and uploaded once.
inline ValueId blocks_for_device(Rewriter& rewriter, ValueId packed) {
    const Node& packing = *rewriter.producer(packed, "onnxlite.PackBlocks");
    return rewriter.add<PackDeviceBlocks>(packing.inputs, packing.spec_as<PackBlocks::Spec>());
}

inline bool repack_blocks(Rewriter& r) {
    if (is_on_device(&r.node(), "onnxlite.BlockProduct")) {
        return r.replace(r.out(), r.add<DeviceBlockProduct>({r.in(0), blocks_for_device(r, r.in(1)), r.in(2), r.in(3)},
                                                            r.spec<BlockProduct::Spec>()));
    }
    return is_on_device(&r.node(), "onnxlite.GatherBlocks") &&
           r.replace(r.out(),
                     r.add<DeviceGatherBlocks>({blocks_for_device(r, r.in(0)), r.in(1)}, r.spec<BlockFormat>()));
}

inline constexpr DeviceOperator block_operators[] = {
    {.name = "onnxlite.BlockProduct",
     .objection = [](const Rewriter& node) { return objection_to_blocks(node.spec<BlockProduct::Spec>().format); }},
    {.name = "onnxlite.GatherBlocks",
     .objection = [](const Rewriter& node) { return objection_to_blocks(node.spec<BlockFormat>()); }},
    own_operator<DeviceBlockProduct>(plan_block_product),
    own_operator<DeviceGatherBlocks>(plan_gather_blocks),
};

inline constexpr Rule block_rules[] = {repack_blocks};
inline constexpr RegisteredOp block_host_operators[] = {host_operator<PackDeviceBlocks>()};

}  // namespace onnxlite::detail::gpu

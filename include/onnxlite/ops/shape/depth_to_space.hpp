// DepthToSpace and SpaceToDepth.
#pragma once

#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

constexpr bool check_blocks(const NodeContext& context) {
    const std::string_view mode = context.attributes().text("mode", "DCR");
    if (mode != "DCR" && mode != "CRD") {
        return context.invalid("mode cannot be ", Quoted{mode});
    }
    const int64_t block = context.attributes().integer("blocksize");
    if (block < 1 || block > (int64_t{1} << 24)) {
        return context.invalid("blocksize cannot be ", block);
    }
    return context.input().rank() == 4 ||
           context.fail("its input has the shape ", context.input().dims, "; expected 4 dimensions");
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct DepthToSpace : StridedMove<> {
    static constexpr Schema schema{
        .name = "DepthToSpace",
        .inputs = "input:T",
        .outputs = "output:T",
        .attributes = "blocksize:int! mode:string@11-",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (!check_blocks(context)) {
            return false;
        }
        const Dims& dims = context.input().dims;
        const Dim block = context.attributes().integer("blocksize");
        context.output().set_shape(Dims{dims[0], dims[1] / (block * block), dims[2] * block, dims[3] * block});
        return !differ(dims[1] % (block * block), 0) ||
               context.fail(dims[1], " channels do not divide into blocks of ", block, " by ", block);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& copy) {
        const Shape shape = context.input_shape();
        const int64_t element_bytes = bytes_per_element(context.input().type);
        const Shape strides = byte_strides(shape, element_bytes);
        const int64_t block = context.attributes().integer("blocksize");
        const int64_t channels = context.output_shape()[1];
        const bool is_channel_first = context.attributes().text("mode") == "CRD";
        const int64_t block_step = is_channel_first ? strides[1] : channels * strides[1];
        copy.add_axis(shape[0], strides[0]);
        copy.add_axis(channels, is_channel_first ? block * block * strides[1] : strides[1]);
        copy.add_axis(shape[2], strides[2]);
        copy.add_axis(block, block * block_step);
        copy.add_axis(shape[3], strides[3]);
        copy.add_axis(block, block_step);
        copy.finish(element_bytes);
        return choose_kernel(context, copy);
    }
};

struct SpaceToDepth : StridedMove<> {
    static constexpr Schema schema{
        .name = "SpaceToDepth",
        .inputs = "input:T",
        .outputs = "output:T",
        .attributes = "blocksize:int! mode:string@28-",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (!check_blocks(context)) {
            return false;
        }
        const Dims& dims = context.input().dims;
        const Dim block = context.attributes().integer("blocksize");
        context.output().set_shape(Dims{dims[0], dims[1] * block * block, dims[2] / block, dims[3] / block});
        return (!differ(dims[2] % block, 0) && !differ(dims[3] % block, 0)) ||
               context.fail("the shape ", dims, " does not divide into blocks of ", block, " by ", block);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& copy) {
        const Shape shape = context.input_shape();
        const int64_t element_bytes = bytes_per_element(context.input().type);
        const Shape strides = byte_strides(shape, element_bytes);
        const int64_t block = context.attributes().integer("blocksize");
        const bool is_channel_first = context.attributes().text("mode") == "CRD";
        copy.add_axis(shape[0], strides[0]);
        if (is_channel_first) {
            copy.add_axis(shape[1], strides[1]);
        }
        copy.add_axis(block, strides[2]);
        copy.add_axis(block, strides[3]);
        if (!is_channel_first) {
            copy.add_axis(shape[1], strides[1]);
        }
        copy.add_axis(shape[2] / block, block * strides[2]);
        copy.add_axis(shape[3] / block, block * strides[3]);
        copy.finish(element_bytes);
        return choose_kernel(context, copy);
    }
};

}  // namespace onnxlite::detail::builtin

// IntegerMatMul with one zero point a side, which packs each matrix of W as it comes to it: for products of two
// activations, as in attention.
#pragma once

#include "onnxlite/backends/cpu/integer/kernel_operands.hpp"
#include "onnxlite/ops/quantized/integer_matmul.hpp"

namespace onnxlite::detail {

struct BatchedIntegerProduct : IntegerMatMul {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "BatchedIntegerProduct",
        .inputs = inputs,
        .outputs = IntegerMatMul::schema.outputs,

        .types = {types::bytes, types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    struct Params : IntegerMatMul::Params {
        bool packs = false;
        IntegerConvLayout layout;
        IntegerConvScratch scratch;
        int64_t packed = 0;
        int64_t packing = 0;
    };

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        IntegerMatMul::plan(context, params);
        const IntegerWeightShape shape{.channels = params.depth, .columns = params.columns};
        params.packs = params.rows > 1 && params.depth > 0 && shape.quads() <= IntegerWeightShape::most_quads;
        if (params.packs) {
            params.layout = {Slide{1, {params.rows, params.rows}}, shape, is_signed_integer(context.input().type)};
            params.scratch = IntegerConvScratch::plan(context, params.layout);
            params.packed = context.add_scratch(shape.bytes());
            params.packing = context.add_scratch(integer_packing_scratch(shape));
            context.describe_work("packed int8", context.output().count() * params.depth);
        }
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        if (params.packs) {
            run_packed<void>(params, context);
        } else {
            IntegerMatMul::run<Kernel>(params, context);
        }
    }

private:
    template <class Unused>
    ONNXLITE_NOINLINE static void run_packed(const Params& params, const RunContext& context) {
        IntegerWeightSource source = integer_weight_source(context, W, WZero, params.is_transposed ? params.depth : 1,
                                                           params.is_transposed ? 1 : params.columns);
        IntegerConvArgs args = integer_conv_args(context, params.scratch, params.coding);
        args.packed = context.scratch(params.packed);
        std::byte* y = context.output();
        int64_t packed_matrix = -1;
        Shape position = origin_of(params.batch);
        do {
            if (const int64_t matrix = offset_of(position, params.w_strides); matrix != packed_matrix) {
                packed_matrix = matrix;
                source.bytes = context.input<uint8_t>(W) + matrix * params.depth * params.columns;
                IntegerPacker<Unused>(params.layout.weights, args.method, context.scratch(params.packed),
                                      context.scratch(params.packing))
                    .pack(source);
            }
            args.x = context.input<uint8_t>(X) + offset_of(position, params.x_strides) * params.rows * params.depth;
            args.y = y;
            IntegerConvolution<Unused>(context.isa(), params.layout, args).run(context.workers());
            y += static_cast<size_t>(params.rows * params.columns) * element_size(context.output_layout().type);
        } while (advance(position, params.batch));
    }
};

}  // namespace onnxlite::detail

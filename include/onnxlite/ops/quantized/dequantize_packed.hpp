// DequantizePacked: a tensor from the bytes that a GGUF file holds for it.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/quantized/gguf_blocks.hpp"
#include "onnxlite/ops/shared/any_number.hpp"
#include "onnxlite/ops/shared/expect_shape.hpp"

namespace onnxlite::detail::builtin {

struct DequantizePacked {
    static constexpr Schema schema{
        .name = "DequantizePacked",
        .since = 29,
        .inputs = "x:uint8",
        .outputs = "y:U",
        .attributes = "format:string! output_dtype:int shape:ints!",
        .types = {{}, types::floats},
        .unaligned = 1,
        .family = OpFamily::Conversion,
    };

    struct Params {
        gguf::Format format = {};

        constexpr const gguf::FormatFacts& facts() const { return gguf::formats[static_cast<int>(format)]; }
    };

    ONNXLITE_COLD static constexpr bool read(const NodeContext& context, Params& params) {
        const std::string_view name = context.attributes().text("format");
        for (const gguf::FormatFacts& facts : gguf::formats) {
            if (name.starts_with("gguf:") && name.substr(5) == facts.name) {
                params.format = static_cast<gguf::Format>(&facts - gguf::formats);
                return true;
            }
        }
        return context.invalid("format cannot be ", Quoted{name}, "; expected a name such as 'gguf:q4_0'");
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t type = context.attributes().integer("output_dtype", static_cast<int>(DataType::Float));
        if (!types::floats.contains(type_from_number(type))) {
            return context.invalid("output_dtype cannot be ", type);
        }
        Params params;
        if (!read(context, params)) {
            return false;
        }
        Dims dims;
        for (const int64_t size : context.attributes().find("shape")->ints) {
            if (size < 0) {
                return context.invalid("its shape holds the size ", size);
            }
            dims.push_back(size);
        }
        const int block = params.facts().elements;
        if (dims.empty() || differ(dims.back() % block, 0)) {
            return context.invalid("its shape ", dims, " does not end in whole blocks of ", block);
        }
        context.output().type = type_from_number(type);
        context.output().set_shape(dims);
        return expect_input_shape(context, 0, "x", Dims{context.output().count() / block * params.facts().bytes});
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return read(context, params); }

    template <class Unused = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t elements = params.facts().elements;
        const int64_t blocks = context.output_layout().count / elements;
        context.workers().for_ranges(blocks, 16 * elements, [&](int64_t begin, int64_t end, int) {
            for (int64_t index = begin; index < end; ++index) {
                decode<Unused>(params, context, index);
            }
        });
    }

private:
    template <class Unused>
    static void decode(const Params& params, const RunContext& context, int64_t index) {
        const gguf::Block<Unused> block(params.format, context.input<char>() + index * params.facts().bytes);
        const DataType type = context.output_layout().type;
        const int64_t start = index * params.facts().elements;
        gguf::Scaling scaling;
        for (int i = 0; i < params.facts().elements; ++i) {
            scaling = i % 8 == 0 ? block.scaling(i) : scaling;
            const float value = scaling.scale * block.code(i) + scaling.offset;
            if (type == DataType::Float) {
                context.output<float>()[start + i] = value;
            } else {
                store_any_number(type, context.output(), start + i, double{value});
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin

// The operators on packed blocks: their packing, the product with them, and the look-up of a table's rows.
#pragma once

#include "onnxlite/backends/cpu/blocks/multiply_blocks.hpp"
#include "onnxlite/backends/cpu/blocks/pack_blocks.hpp"
#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/ops/indexing/indices.hpp"
#include "onnxlite/ops/linear/matmul_shape.hpp"

namespace onnxlite::detail {

/// The shapes and types of its inputs mean nothing: the spec says what their bytes are.
struct PackBlocks {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackBlocks",
        .inputs = "codes:tensor scales:tensor zero_points:tensor?",
        .outputs = "packed:uint8",
        .unaligned = 0b111,
    };

    struct Spec {
        BlockFormat format = {};
        StoredOrder codes = {};
        StoredOrder scales = {};
        StoredOrder zeros = {};

        constexpr bool operator==(const Spec&) const = default;
    };

    using Params = Spec;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape(Shape{PackedBlocks::bytes_for(context.spec<Spec>().format)});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>();
        return true;
    }

    static BlockSource source_of(const Params& params, const RunContext& context) {
        const auto part = [&](int index, const StoredOrder& order) {
            const Layout& layout = context.input_layout(index);
            return StoredPart{order, context.input<uint8_t>(index),
                              layout.count * static_cast<int64_t>(element_size(layout.type))};
        };
        return {part(0, params.codes), part(1, params.scales), part(2, params.zeros)};
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const BlockPacker<> packer(params.format, source_of(params, context));
        packer.pack(context.isa(), context.workers(), context.output<uint8_t>());
    }
};

/// Y = epilogue(MatMul(A, B) + bias). The bias has a number for each column, and the residual has the shape of Y.
struct BlockProduct {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "BlockProduct",
        .inputs = "A:float B:uint8 bias:float? residual:float?",
        .outputs = "Y:float",
        .family = OpFamily::Layer,
    };

    struct Spec {
        BlockFormat format = {};
        bool rounds = false;  ///< A may be rounded to 8 bits.
        Epilogue epilogue = {};
    };

    struct Params {
        int64_t rows = 0;
        bool rounds = false;
        Epilogue epilogue;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const BlockFormat& format = context.spec<Spec>().format;
        return infer_matmul(context, context.input().dims, Dims{format.depth, format.columns});
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        const Dim outputs = context.output().count();
        params = {outputs.value() / spec.format.columns, spec.rounds, spec.epilogue};
        context.add_scratch(BlockScratch(spec.format, params.rows, spec.rounds).bytes(context.threads()));
        context.describe_work(spec.rounds ? "int8" : "float", outputs * spec.format.depth);
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const Isa isa = context.isa();
        const BlockProductArgs args{params.rows,
                                    context.input<float>(0),
                                    context.input<uint8_t>(1),
                                    context.output<float>(),
                                    context.scratch(),
                                    context.input<float>(2),
                                    context.input<float>(3),
                                    params.epilogue.count > 0 ? &params.epilogue : nullptr,
                                    epilogue_kernel_for<void>(isa),
                                    context.workers()};
        BlockMultiplier<>(isa, params.rounds ? rounding_block_method(isa) : BlockMethod::Floats, args).run();
    }
};

/// Gather of a table whose rows are the columns of packed blocks, so that it can share them with a product. The zero
/// points are not floats.
struct GatherBlocks {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "GatherBlocks",
        .inputs = "table:uint8 indices:index",
        .outputs = "rows:float",
        .family = OpFamily::Movement,
    };

    using Spec = BlockFormat;

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape(context.input(1).dims);
        context.output().dims.push_back(context.spec<Spec>().depth);
        return true;
    }

    template <class = void>
    static bool run(const Params& /*params*/, const RunContext& context) {
        constexpr int64_t cost_per_weight = 16;
        const PackedBlocks table(context.input<uint8_t>());
        const BlockFormat& format = table.format;
        if (!check_indices(context, format.columns)) {
            return false;
        }
        const GivenIndices indices(context, 1);
        context.workers().for_ranges(
            context.input_layout(1).count, format.depth * cost_per_weight, [&](int64_t at, int64_t end, int) {
                for (; at < end; ++at) {
                    decode(table, indices.resolved(at, format.columns), context.output<float>() + at * format.depth);
                }
            });
        return true;
    }

private:
    template <class = void>
    static void decode(const PackedBlocks& table, int64_t column, float* to) {
        const BlockFormat format = table.format;
        const int64_t lane = column % block_columns;
        const int word_codes = 32 / format.bits;
        const uint8_t* record = table.panel(column / block_columns);
        for (int64_t start = 0; start < format.depth; start += format.block, record += format.record_bytes()) {
            const uint8_t* const factor = record + lane * format.scale_bytes;
            const float scale =
                format.scale_bytes == 2 ? isa_scalar::load_half(factor) : isa_scalar::load_bytes(factor);
            const bool is_centred = format.zeros == ZeroPoints::Centre;
            const int zero = is_centred ? format.centre() : record[block_columns * format.scale_bytes + lane];
            const uint8_t* word = record + format.factor_bytes() + 4 * lane;
            const int64_t end = std::min(start + format.block, format.depth);
            for (int64_t first = start; first < end; first += word_codes, word += block_line_bytes) {
                for (int k = 0; k < word_codes && first + k < end; ++k) {
                    const int code = (word[k & 3] >> ((k >> 2) * format.bits)) & ((1 << format.bits) - 1);
                    to[first + k] = static_cast<float>(code - zero) * scale;
                }
            }
        }
    }
};

}  // namespace onnxlite::detail

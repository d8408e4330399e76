// ONNX Runtime's operators on weights of few bits, with a scale for each block. They expand into plain nodes that
// dequantise the weights, in which a back end can find the blocks again and keep them as they are.
#pragma once

#include <array>

#include "onnxlite/ops/quantized/expansion.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"
#include "onnxlite/ops/quantized/unpack_bits.hpp"
#include "onnxlite/ops/shape/expand.hpp"

namespace onnxlite::detail {

using BlockedWeightCompanions = OpSet<QuantizedCompanions, UnpackBits, ops::Concat, ops::Expand, ops::Gather,
                                      ops::MatMul, ShapeOf, ops::Slice, ops::Sub>;

constexpr bool check_weight_sizes(const Rewriter& r) {
    for (const std::string_view name : {"K", "N", "block_size"}) {
        const int64_t size = r.attributes().integer(name);
        if (size < 1 || size > (1 << 24)) {
            return r.invalid(name, " is ", size, "; expected 1 to ", 1 << 24);
        }
    }
    return true;
}

/// Multiplies the first input by float weights, which have a row for each output unless `as_given`. The MatMul
/// carries the node's `accuracy_level`, for a back end that can use it.
ONNXLITE_COLD constexpr bool finish_weight_product(Rewriter& r, ValueId weights, ValueId bias, bool as_given = false) {
    weights = as_given ? weights : r.add("Transpose", {weights}, {{"perm", {1, 0}}});
    ValueId y = r.add("MatMul", {r.cast(r.in(), DataType::Float), weights},
                      {{"accuracy_level", r.attributes().integer("accuracy_level")}});
    y = bias != none ? r.add("Add", {y, r.cast(bias, DataType::Float)}) : y;
    return r.replace(r.out(), r.narrow(y, r.input().type));
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct MatMulNBits {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MatMulNBits",
        .inputs = "A:T B:uint8 scales:T zero_points:U? g_idx:int32? bias:T?",
        .outputs = "Y:T",
        .attributes = "K:int! N:int! accuracy_level:int bits:int block_size:int! weight_prepacked:int",
        .types = {types::floats, types::floats | DataType::UInt8},
        .family = OpFamily::Layer,
    };

    using Companions = BlockedWeightCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        if (r.attributes().flag("weight_prepacked")) {
            return r.invalid("its weights are prepacked for another runtime");
        }
        if (!check_weight_sizes(r)) {
            return false;
        }
        if (r.input(1).count() == 0) {
            return finish_without_weights(r);
        }
        const int64_t depth = r.attributes().integer("K");
        const int64_t block = r.attributes().integer("block_size");
        const int64_t blocks = divide_up(depth, block);
        const ValueId codes = unpack(r, r.in(1), depth, !r.has_input(3));
        const ValueId scales = rows(r, r.cast(r.in(2), DataType::Float), blocks);
        const bool zeros_are_packed = r.input(3).type == DataType::UInt8;
        const Dim group_count = r.has_input(4) ? r.input(4).count() : Dim(0);
        if (differ(group_count, 0) && differ(group_count, depth) && differ(group_count, blocks * block)) {
            return r.fail("g_idx has ", group_count, " elements; expected K, which is ", depth, ", or whole blocks");
        }
        if (group_count == 0 && (zeros_are_packed || !r.has_input(3))) {
            const ValueId zeros = zeros_are_packed ? unpack(r, r.in(3), blocks, false) : none;
            return finish_weight_product(r, r.add("DequantizeLinear", {codes, scales, zeros}, {{"block_size", block}}),
                                         r.in(5));
        }
        const ValueId groups = block_numbers(r, depth, block);
        ValueId weights = r.cast(codes, DataType::Float);
        if (r.has_input(3)) {
            const ValueId zeros = zeros_are_packed ? unpack(r, r.in(3), blocks, false) : rows(r, r.in(3), blocks);
            weights = r.add("Sub", {weights, r.add("Gather", {r.cast(zeros, DataType::Float), groups}, {{"axis", 1}})});
        }
        Attributes mark;  // Tells a back end that the blocks lie in order.
        if (group_count == 0) {
            mark.set({"block_size", block});
        }
        weights = r.add("Mul", {weights, r.add("Gather", {scales, groups}, {{"axis", 1}})}, mark);
        return finish_weight_product(r, weights, r.in(5));
    }

private:
    /// Empty weights stand for a projection that is left out, so only the bias remains.
    ONNXLITE_COLD static constexpr bool finish_without_weights(Rewriter& r) {
        const ValueId leading = r.add("Shape", {r.in()}, {{"end", -1}});
        const ValueId shape = r.add("Concat", {leading, r.ints({r.attributes().integer("N")})}, {{"axis", 0}});
        const ValueId row = r.has_input(5) ? r.in(5) : r.number(r.input().type, 0);
        return r.replace(r.out(), r.add("Expand", {row, shape}));
    }

    static constexpr ValueId rows(Rewriter& r, ValueId value, int64_t length) {
        return r.add("Reshape", {value, r.ints({r.attributes().integer("N"), length})});
    }

    static constexpr ValueId unpack(Rewriter& r, ValueId packed, int64_t count, bool is_centred) {
        return r.add("onnxlite.UnpackBits", {rows(r, packed, -1)},
                     {{"bits", r.attributes().integer("bits", 4)}, {"count", count}, {"centred", is_centred}});
    }

    /// The block of each of the K inputs: from g_idx without its padding, or in order if that is absent or empty.
    ONNXLITE_COLD static constexpr ValueId block_numbers(Rewriter& r, int64_t depth, int64_t block) {
        Vector<int64_t> numbers;
        for (int64_t k = 0; k < depth; ++k) {
            numbers.push_back(k / block);
        }
        if (!r.has_input(4)) {
            return r.ints(numbers);
        }
        const ValueId end = r.ints({depth});
        const ValueId start = r.add("Mul", {r.add("Shape", {r.in(4)}), end});
        const ValueId all_or_none = r.add("Slice", {r.ints(numbers), start, end});
        const ValueId joined = r.add("Concat", {r.cast(r.in(4), DataType::Int64), all_or_none}, {{"axis", 0}});
        return r.add("Slice", {joined, r.ints({0}), end});
    }
};

struct MatMulBnb4 {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MatMulBnb4",
        .inputs = "A:T B:uint8 absmax:T",
        .outputs = "Y:T",
        .attributes = "K:int! N:int! block_size:int! quant_type:int! training_mode:int transB:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = BlockedWeightCompanions;

    /// What the codes stand for in the formats FP4 and NF4 of Dettmers et al., "QLoRA" (2023).
    static constexpr std::array<float, 16> levels[2] = {
        {0.0F, 1.0F / 192, 2.0F / 3, 1.0F, 1.0F / 3, 0.5F, 1.0F / 6, 0.25F, -0.0F, -1.0F / 192, -2.0F / 3, -1.0F,
         -1.0F / 3, -0.5F, -1.0F / 6, -0.25F},
        {-1.0F, -0.696192801F, -0.525073051F, -0.394917488F, -0.284441382F, -0.184773430F, -0.0910500363F, 0.0F,
         0.0795802996F, 0.160930201F, 0.246112302F, 0.337915242F, 0.440709829F, 0.562617004F, 0.722956836F, 1.0F},
    };

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const Attributes& attributes = r.attributes();
        const int64_t format = attributes.integer("quant_type");
        if (format != 0 && format != 1) {
            return r.invalid("quant_type is ", format, "; expected 0 (FP4) or 1 (NF4)");
        }
        if (!check_weight_sizes(r)) {
            return false;
        }
        const int64_t count = attributes.integer("N") * attributes.integer("K");
        const int64_t block = attributes.integer("block_size");
        const int64_t blocks = divide_up(count, block);
        const auto reshape = [&](ValueId value, std::initializer_list<int64_t> shape) {
            return r.add("Reshape", {value, r.ints(shape)});
        };
        const ValueId codes =
            r.add("onnxlite.UnpackBits", {reshape(r.in(1), {-1})},
                  {{"bits", 4}, {"count", count}, {"padding", blocks * block - count}, {"high_first", 1}});
        ValueId weights =
            r.add("Gather", {r.reals(levels[format]), r.cast(reshape(codes, {blocks, block}), DataType::Int32)});
        weights = r.add("Mul", {weights, reshape(r.cast(r.in(2), DataType::Float), {blocks, 1})});
        weights = r.add("Slice", {reshape(weights, {-1}), r.ints({0}), r.ints({count})});
        return finish_weight_product(r, reshape(weights, {attributes.integer("N"), attributes.integer("K")}), none,
                                     !attributes.flag("transB", true));
    }
};

/// An index that is out of range is an error, as in Gather.
struct GatherBlockQuantized {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "GatherBlockQuantized",
        .inputs = "data:T indices:index scales:U zero_points:T?",
        .outputs = "output:U",
        .attributes = "bits:int block_size:int gather_axis:int quantize_axis:int",
        .types = {DataType::Int4 | DataType::UInt4 | DataType::UInt8 | DataType::Float8E4M3FN |
                      DataType::Float8E4M3FNUZ | DataType::Float8E5M2 | DataType::Float8E5M2FNUZ | DataType::Float4E2M1,
                  types::floats},
        .family = OpFamily::Movement,
    };

    using Companions = BlockedWeightCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const int rank = r.input().rank();
        int gather_axis = 0;
        int axis = 0;
        if (rank == 0 || r.input(2).rank() != rank || (r.has_input(3) && !r.input(2).is_concrete())) {
            return r.fail("its data ", r.input().dims, " and scales ", r.input(2).dims,
                          " need fixed shapes of one rank");
        }
        if (!r.resolve_axis(r.attributes().integer("gather_axis"), rank, gather_axis) ||
            !r.resolve_axis(r.attributes().integer("quantize_axis", 1), rank, axis)) {
            return false;
        }
        const bool is_packed = r.input().type == DataType::UInt8;
        if (is_packed && axis != rank - 1) {
            return r.invalid("quantize_axis must be the last axis of uint8 data");
        }
        // Only the rows that are asked for are dequantised, unless blocks or packed bytes lie along the same axis.
        const bool gathers_first = gather_axis < axis;
        const auto gather = [&](ValueId value) { return r.add("Gather", {value, r.in(1)}, {{"axis", gather_axis}}); };
        const auto part = [&](int index) {
            const ValueId whole = index == 2 ? full_scales(r, axis) : r.in(index);
            return gathers_first && whole != none ? gather(whole) : whole;
        };
        Attributes packing{{"bits", r.attributes().integer("bits", 4)}, {"centred", !r.has_input(3)}};
        const ValueId codes = is_packed ? r.add("onnxlite.UnpackBits", {part(0)}, packing) : part(0);
        ValueId zeros = part(3);
        if (is_packed && zeros != none) {
            packing.set({"count", r.input(2).shape().back()});
            zeros = r.add("onnxlite.UnpackBits", {zeros}, packing);
        }
        const ValueId y = r.add("DequantizeLinear", {codes, part(2), zeros},
                                {{"axis", axis - rank}, {"block_size", block_size(r, axis)}});
        return r.replace(r.out(), gathers_first ? y : gather(y));
    }

private:
    /// 0 stands for the whole axis.
    static constexpr int64_t block_size(const Rewriter& r, int axis) {
        const int64_t given = r.attributes().integer("block_size", 128);
        const Dim size = r.input().dims[axis];
        return given != 0 ? given : (size.is_known() ? std::max<int64_t>(size.value(), 1) : max_elements);
    }

    /// The scales of floating-point data may be broadcast along the other axes.
    ONNXLITE_COLD static constexpr ValueId full_scales(Rewriter& r, int axis) {
        if (is_integer(r.input().type) || !r.input().is_concrete()) {
            return r.in(2);
        }
        Shape shape = r.input().shape();
        shape[axis] = 1;
        return r.add("Expand", {r.in(2), r.ints(shape)});
    }
};

}  // namespace onnxlite::detail::builtin

// Looks back from dequantised weights to the tensors in which the file keeps their blocks. MatMulNBits and
// GatherBlockQuantized have been expanded by then, so one pattern serves them and ONNX's own DequantizeLinear.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_operators.hpp"
#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

class BlockFinder {
public:
    /// The weights are a matrix, and are summed along `depth_axis`. With `indices`, they are instead the rows that
    /// those pick from a table, whose depth is its second axis.
    constexpr BlockFinder(Rewriter& rewriter, int depth_axis, ValueId indices = none)
        : rewriter_(rewriter), depth_axis_(depth_axis), indices_(indices) {}

    /// `node` computes the weights, or is null.
    ONNXLITE_COLD constexpr bool find(const Node* node) {
        if (node == nullptr || !rewriter_.has("onnxlite.PackBlocks")) {
            return false;
        }
        const bool is_found = node->is("DequantizeLinear") ? find_dequantized(*node) : find_float_zeros(*node);
        // Smaller blocks would be mostly padding.
        return is_found && spec_.format.block >= run_depth / 2 && spec_.format.columns > 0;
    }

    constexpr const BlockFormat& format() const { return spec_.format; }

    /// A table of bytes can be looked up as it is, so it is worth packing only if a product has packed it too.
    constexpr bool is_table_worth_packing() const {
        return indices_ == none || element_bits(codes_) < 8 || rewriter_.readers(rewriter_.stored_bytes(codes_)) > 0;
    }

    ONNXLITE_COLD constexpr ValueId pack() const {
        return rewriter_.add<PackBlocks>(
            {rewriter_.stored_bytes(codes_), rewriter_.stored_bytes(scales_), rewriter_.stored_bytes(zeros_)}, spec_);
    }

private:
    constexpr int element_bits(ValueId id) const { return facts_of(rewriter_.info(id).type).stored_bits; }

    /// The constant behind an operand, or `none`.
    constexpr ValueId table_of(ValueId id) const {
        if (indices_ != none) {
            const Node* gather = rewriter_.producer(id, "Gather");
            const bool fits = gather != nullptr && gather->input(1) == indices_ && !gather->attributes.flag("axis");
            id = fits && rewriter_.info(gather->input(0)).rank() == 2 ? gather->input(0) : none;
        }
        return rewriter_.is_constant(id) ? id : none;
    }

    constexpr StoredOrder order_of(int64_t row_length, int bits) const {
        return depth_axis_ == 1 ? StoredOrder{row_length, 1, bits} : StoredOrder{1, row_length, bits};
    }

    /// Codes or zero points. Returns how many bits each has, or 0.
    ONNXLITE_COLD constexpr int find_codes(ValueId id, ValueId& stored, StoredOrder& order) const {
        const Node* unpack = rewriter_.producer(id, "onnxlite.UnpackBits");
        stored = table_of(unpack != nullptr ? unpack->input(0) : id);
        const TensorInfo& info = rewriter_.info(stored);
        if (stored == none || !(types::bytes | types::tiny_integers).contains(info.type) || info.rank() == 0) {
            return 0;
        }
        if (unpack == nullptr) {
            const bool is_packed = rewriter_.info(rewriter_.stored_bytes(stored)).type != info.type;
            order = order_of(info.dims.back().value(), is_packed ? element_bits(stored) : 8);
            order.is_signed = is_signed_integer(info.type);
            return element_bits(stored);
        }
        const auto bits = static_cast<int>(unpack->attributes.integer("bits"));
        order = order_of(info.dims.back().value() * 8 / bits, bits);
        return bits == 3 || unpack->attributes.flag("high_first") ? 0 : bits;
    }

    /// Float16 scales stay as they are.
    ONNXLITE_COLD constexpr bool find_scales(ValueId id) {
        int64_t row_length = 0;
        if (rewriter_.info(id).rank() > 0) {
            row_length = rewriter_.info(id).dims.back().value();
        }
        if (const Node* reshape = rewriter_.producer(id, "Reshape"); reshape != nullptr && indices_ == none) {
            id = reshape->input(0);
        }
        const Node* cast = rewriter_.producer(id, "Cast");
        const bool is_half = cast != nullptr && rewriter_.info(cast->input(0)).type == DataType::Float16;
        scales_ = table_of(is_half ? cast->input(0) : id);
        spec_.scales = order_of(row_length, is_half ? 16 : 32);
        spec_.format.scale_bytes = is_half ? 2 : 4;
        return scales_ != none;
    }

    ONNXLITE_COLD constexpr bool find_weights(ValueId codes, ValueId scales, int64_t block) {
        BlockFormat& format = spec_.format;
        const TensorInfo& info = rewriter_.info(codes);
        format.bits = find_codes(codes, codes_, spec_.codes);
        if (format.bits == 0 || (indices_ == none ? info.rank() != 2 : info.rank() == 0)) {
            return false;
        }
        format.depth = (indices_ == none ? info.dims[depth_axis_] : info.dims.back()).value();
        format.columns = (indices_ == none ? info.dims[1 - depth_axis_] : rewriter_.info(codes_).dims[0]).value();
        format.block = block > 0 ? std::min(block, format.depth) : format.depth;
        return find_scales(scales);
    }

    /// With one scale for each column or for all, a column is one block. Such weights of whole bytes are left to the
    /// float kernels: they are mostly those of small layers with many rows.
    ONNXLITE_COLD constexpr bool find_dequantized(const Node& node) {
        const TensorInfo& codes = rewriter_.info(node.input(0));
        const TensorInfo& scales = rewriter_.info(node.input(1));
        const bool has_one_scale = scales.count() == 1;
        const int64_t axis = node.attributes.integer("axis", 1);
        const int64_t block = has_one_scale ? 0 : node.attributes.integer("block_size");
        const int depth_axis = indices_ == none ? depth_axis_ : codes.rank() - 1;
        const bool follows_depth = (axis < 0 ? axis + codes.rank() : axis) == depth_axis;
        if ((!has_one_scale && follows_depth != (block > 0)) || (block == 0 && indices_ != none) ||
            !find_weights(node.input(0), node.input(1), block) || (block == 0 && spec_.format.bits == 8)) {
            return false;
        }
        const ValueId zeros = node.input(2);
        if (zeros != none && (!(rewriter_.info(zeros).dims == scales.dims) ||
                              find_codes(zeros, zeros_, spec_.zeros) != spec_.format.bits)) {
            return false;
        }
        spec_.format.zeros = zeros == none && is_signed_integer(codes.type) ? ZeroPoints::Centre : ZeroPoints::Codes;
        if (block == 0) {
            spec_.scales.column_stride = spec_.zeros.column_stride = has_one_scale ? 0 : 1;
        }
        return indices_ == none || do_tables_agree(scales);
    }

    /// Inference has seen only the gathered rows, and leaves those of unknown number for the run to check.
    constexpr bool do_tables_agree(const TensorInfo& gathered_scales) const {
        const BlockFormat& format = spec_.format;
        return format.block > 0 && gathered_scales.dims.back() == format.blocks() &&
               rewriter_.info(scales_).dims[0] == format.columns &&
               (zeros_ == none || rewriter_.info(zeros_).dims[0] == format.columns);
    }

    /// What MatMulNBits expands to when its zero points are floats: Mul(Sub(Cast(codes), Gather(zeros)),
    /// Gather(scales)), where the Mul is marked with the size of the blocks.
    ONNXLITE_COLD constexpr bool find_float_zeros(const Node& node) {
        const bool is_marked = node.is("Mul") && node.attributes.has("block_size");
        const Node* sub = is_marked ? rewriter_.producer(node.input(0), "Sub") : nullptr;
        if (sub == nullptr) {
            return false;
        }
        const Node* cast = rewriter_.producer(sub->input(0), "Cast");
        const Node* zeros = rewriter_.producer(sub->input(1), "Gather");
        const Node* scales = rewriter_.producer(node.input(1), "Gather");
        if (cast == nullptr || zeros == nullptr || scales == nullptr ||
            !find_weights(cast->input(0), scales->input(0), node.attributes.integer("block_size"))) {
            return false;
        }
        zeros_ = table_of(zeros->input(0));
        spec_.zeros = order_of(rewriter_.info(zeros->input(0)).dims.back().value(), 32);
        spec_.format.zeros = ZeroPoints::Floats;
        return zeros_ != none;
    }

    Rewriter& rewriter_;
    int depth_axis_;
    ValueId indices_;
    ValueId codes_ = none;
    ValueId scales_ = none;
    ValueId zeros_ = none;
    PackBlocks::Spec spec_;
};

}  // namespace onnxlite::detail

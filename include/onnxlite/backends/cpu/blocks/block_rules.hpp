// Keeps quantised blocks as they are in products and in tables, and fuses what follows such a product.
#pragma once

#include "onnxlite/backends/cpu/blocks/find_blocks.hpp"
#include "onnxlite/backends/cpu/product/make_linear.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr bool make_block_product(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("MatMul") || (node.is("Gemm") && is_plain_layer(rewriter))) ||
        rewriter.input().type != DataType::Float || !rewriter.is_constant(rewriter.in(1))) {
        return false;
    }
    const ValueId turned = before_matrix_transpose(rewriter, rewriter.in(1));
    BlockFinder blocks(rewriter, node.attributes.flag("transB") != (turned != none) ? 1 : 0);
    if (!blocks.find(rewriter.producer(turned != none ? turned : rewriter.in(1))) ||
        !rewriter.has("onnxlite.BlockProduct")) {
        return false;
    }
    constexpr int64_t int8_level = 4;
    const BlockProduct::Spec spec{blocks.format(), node.attributes.integer("accuracy_level") == int8_level};
    return rewriter.replace(rewriter.out(),
                            rewriter.add<BlockProduct>({rewriter.in(0), blocks.pack(), rewriter.in(2), none}, spec));
}

ONNXLITE_COLD constexpr bool absorb_into_block_product(Rewriter& rewriter) {
    using Spec = BlockProduct::Spec;
    const Node& node = rewriter.node();
    for (int side = 0; side < 2 && side < node.input_count(); ++side) {
        const Node* product = rewriter.sole_producer(rewriter.in(side), "onnxlite.BlockProduct");
        if (product == nullptr) {
            continue;
        }
        if (const EpilogueMatch match = match_epilogue(rewriter, node); match.input == rewriter.in(side)) {
            return extend_epilogue<Spec>(rewriter, *product, match.steps);
        }
        const ValueId other = rewriter.in(1 - side);
        const TensorInfo& y = rewriter.input(side);
        if (!(node.is("Add") || node.is("Mul")) || node.attributes.has("axis") || !y.ranked) {
            return false;
        }
        const bool is_bare = product->input(2) == none && product->spec_as<Spec>().epilogue.count == 0;
        if (node.is("Add") && is_bare && is_column_bias(rewriter.info(other), y)) {
            return extend_epilogue<Spec>(rewriter, *product, {}, 2, other);
        }
        if (product->input(3) == none && rewriter.info(other).dims == y.dims) {
            const EpilogueOp op = node.is("Add") ? EpilogueOp::AddResidual : EpilogueOp::MulResidual;
            return extend_epilogue<Spec>(rewriter, *product, one_step({op}), 3, other);
        }
    }
    return false;
}

/// The indices of a Gather that the codes of a DequantizeLinear come from, or `none`.
constexpr ValueId indices_before(const Rewriter& rewriter, const Node& dequantize) {
    const Node* unpack = rewriter.producer(dequantize.input(0), "onnxlite.UnpackBits");
    const Node* gather = rewriter.producer(unpack != nullptr ? unpack->input(0) : dequantize.input(0), "Gather");
    return gather != nullptr ? gather->input(1) : none;
}

/// A Gather of dequantised blocks, or the reverse, which GatherBlockQuantized expands to. It comes after the products,
/// so that it knows which tables those have packed.
ONNXLITE_COLD constexpr bool gather_packed_blocks(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const bool is_gather = node.is("Gather") && !node.attributes.flag("axis");
    const ValueId gathered = node.is("DequantizeLinear") ? indices_before(rewriter, node) : none;
    if (!is_gather && gathered == none) {
        return false;
    }
    BlockFinder blocks(rewriter, 1, gathered);
    if (!blocks.find(is_gather ? rewriter.producer(rewriter.in(), "DequantizeLinear") : &node) ||
        !blocks.is_table_worth_packing()) {
        return false;
    }
    const ValueId indices = is_gather ? rewriter.in(1) : gathered;
    return rewriter.replace(rewriter.out(), rewriter.add<GatherBlocks>({blocks.pack(), indices}, blocks.format()));
}

}  // namespace onnxlite::detail

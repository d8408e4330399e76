// Joins an element-wise node on floats to the one before it, where nothing else reads what lies between them.
#pragma once

#include "onnxlite/backends/cpu/elementwise/chain.hpp"
#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

class ChainBuilder {
public:
    /// The operator of a node that combines two tensors with a vector kernel.
    ONNXLITE_COLD static constexpr std::optional<BinaryOp> binary_op_of(const Node& node) {
        switch (node.version >= 7 && node.input_count() == 2 ? node.kind : 0) {
            case OpName("Add").kind:
                return BinaryOp::Add;
            case OpName("Sub").kind:
                return BinaryOp::Sub;
            case OpName("Mul").kind:
                return BinaryOp::Mul;
            case OpName("Div").kind:
                return BinaryOp::Div;
            case OpName("Min").kind:
                return BinaryOp::Min;
            case OpName("Max").kind:
                return BinaryOp::Max;
            case OpName("PRelu").kind:
                return BinaryOp::PRelu;
            default:
                return std::nullopt;
        }
    }

    /// Returns false for a node that is not element-wise.
    ONNXLITE_COLD constexpr bool start_with(const Rewriter& rewriter, const Node& node) {
        if (node.is("onnxlite.ElementChain")) {
            inputs_ = node.inputs;
            links_ = node.spec_as<ChainLinks>();
            return true;
        }
        const EpilogueMatch match = match_epilogue(rewriter, node);
        if (!match && !binary_op_of(node)) {
            return false;
        }
        inputs_.push_back(match ? match.input : node.inputs[0]);
        return extend(node, match, 0);
    }

    /// The running value is the node's input at `side`. Returns false if the chain has no room.
    ONNXLITE_COLD constexpr bool extend(const Node& node, const EpilogueMatch& match, int side) {
        for (int i = 0; match && i < match.steps.count; ++i) {
            add_step(match.steps.at(i));
        }
        if (!match) {
            links_.push_back({place_of(node.inputs[1 - side]), *binary_op_of(node), side == 1});
        }
        return !links_.overflowed() && inputs_.size() <= most_chain_inputs;
    }

    constexpr const Vector<ValueId>& inputs() const { return inputs_; }
    constexpr const ChainLinks& links() const { return links_; }

    constexpr ValueId finish(Rewriter& rewriter) const { return rewriter.add<ElementChain>(inputs_, links_); }

private:
    constexpr void add_step(const EpilogueStep& step) {
        if (!links_.empty() && links_.back().operand == none && joins_shift(links_.back().step, step)) {
            links_.back().step.b = step.b;
        } else {
            links_.push_back({.step = step});
        }
    }

    constexpr int place_of(ValueId id) {
        for (size_t i = 0; i < inputs_.size(); ++i) {
            if (inputs_[i] == id) {
                return static_cast<int>(i);
            }
        }
        inputs_.push_back(id);
        return static_cast<int>(inputs_.size()) - 1;
    }

    Vector<ValueId> inputs_;
    ChainLinks links_;
};

/// A chain would compute such a value again for each repeat.
constexpr bool is_surely_repeated(const TensorInfo& value, const TensorInfo& result) {
    for (int back = 1; back <= result.rank(); ++back) {
        const bool is_one = back > value.rank() || value.dims[value.rank() - back] == 1;
        if (is_one && result.dims[result.rank() - back] != 1) {
            return true;
        }
    }
    return false;
}

constexpr bool fuse_element_chains(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const TensorInfo& result = rewriter.info(node.output());
    if (result.type != DataType::Float) {
        return false;
    }
    const EpilogueMatch match = match_epilogue(rewriter, node);
    const int sides = match ? 1 : ChainBuilder::binary_op_of(node) ? 2 : 0;
    for (int side = 0; side < sides; ++side) {
        const ValueId running = match ? match.input : node.inputs[side];
        const int own_reads = match && node.input(0) == node.input(1) ? 2 : 1;
        const Node* before = rewriter.producer(running);
        if (before == nullptr || rewriter.readers(running) != own_reads || rewriter.is_constant(running) ||
            is_surely_repeated(rewriter.info(running), result) || !rewriter.has("onnxlite.ElementChain")) {
            continue;
        }
        ChainBuilder chain;
        if (chain.start_with(rewriter, *before) && chain.extend(node, match, side)) {
            return rewriter.replace(rewriter.out(), chain.finish(rewriter));
        }
    }
    return false;
}

}  // namespace onnxlite::detail

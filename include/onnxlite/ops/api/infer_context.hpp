// What an operator's `infer` works with. It runs on symbolic shapes at load, and on concrete ones for each plan.
#pragma once

#include "onnxlite/ops/api/node_context.hpp"

namespace onnxlite {

class InferContext : public NodeContext {
public:
    constexpr InferContext(const detail::NodeCursor& cursor, int depth) : NodeContext(cursor), depth_(depth) {}

    /// Starts with an unknown rank, and with the type that the schema gives it, if it does. Writing to an output
    /// that is left out is harmless.
    constexpr TensorInfo& output(int index = 0) const { return cursor_.infos->write(cursor_.node->output(index)); }

    /// What the load found of an output, and rewrites have relied on. During the load it is `output(index)`.
    constexpr const TensorInfo& output_at_load(int index = 0) const {
        return has_output(index) ? cursor_.infos->graph().values[cursor_.node->output(index)].info : output(index);
    }

    /// The subgraph of an attribute. One that the node lacks has no inputs or outputs, and its `infer` fails.
    class Subgraph;
    constexpr Subgraph subgraph(std::string_view attribute_name) const;

    /// Whether a subgraph may be inferred more than once. Deep inside others it may not, or the time would be
    /// exponential in the depth.
    constexpr bool may_speculate() const { return depth_ < 3; }

private:
    int depth_;
};

namespace detail {

/// The type that the inputs give to a type variable, or Undefined.
constexpr DataType bound_type(const Node& node, const InfoStore& infos, int variable) {
    for (int i = 0; i < node.input_count(); ++i) {
        const Formal& formal = node.op->inputs[i];
        if (node.inputs[i] != none && formal.kind == Formal::Kind::Variable && formal.variable == variable) {
            return infos.read(node.inputs[i]).type;
        }
    }
    return DataType::Undefined;
}

/// The type `T` of a node whose outputs are inferred.
ONNXLITE_COLD constexpr DataType main_type(const Node& node, const InfoStore& infos) {
    DataType type = bound_type(node, infos, 0);
    for (int i = 0; type == DataType::Undefined && i < node.output_count(); ++i) {
        type = node.op->outputs[i].is_main() ? infos.read(node.outputs[i]).type : type;
    }
    return type;
}

/// Checks a node's types against its schema, calls its `infer`, and checks what that gives.
class NodeInference {
public:
    constexpr NodeInference(const NodeCursor& cursor, int depth)
        : context_(cursor, depth), node_(*cursor.node), infos_(*cursor.infos), schema_(*node_.op->schema) {}

    ONNXLITE_COLD constexpr bool run() {
        if (!check_inputs()) {
            start_outputs();
            return false;
        }
        const bool outputs_are_typed = start_outputs();
        const bool is_skipped = !inputs_are_typed_ || (!inputs_are_ranked_ && outputs_are_typed && !schema_.any_rank);
        if (is_skipped || node_.op->infer == nullptr || (node_.op->infer(context_) && check_outputs())) {
            return true;
        }
        start_outputs();
        return false;
    }

private:
    constexpr bool check_inputs() {
        for (int i = 0; i < node_.input_count(); ++i) {
            if (node_.inputs[i] == none) {
                continue;
            }
            const TensorInfo& info = infos_.read(node_.inputs[i]);
            inputs_are_ranked_ = inputs_are_ranked_ && info.ranked;
            inputs_are_typed_ = inputs_are_typed_ && info.type != DataType::Undefined;
            if (info.type != DataType::Undefined && !check_type(i, info)) {
                return false;
            }
        }
        return true;
    }

    constexpr bool check_type(int index, const TensorInfo& info) {
        const Formal& formal = node_.op->inputs[index];
        if (!formal.allowed(schema_).contains(info.type)) {
            return context_.invalid("its input ", formal_name(schema_.inputs, index), " cannot be of type ", info.type);
        }
        if (formal.kind != Formal::Kind::Variable) {
            return true;
        }
        const TensorInfo*& bound = bound_[formal.variable];
        bound = bound == nullptr ? &info : bound;
        return bound->type == info.type || context_.invalid("its input ", formal_name(schema_.inputs, index), " is ",
                                                            info.type, ", but an earlier one is ", bound->type);
    }

    constexpr bool start_outputs() {
        bool are_typed = true;
        for (int i = 0; i < node_.output_count(); ++i) {
            const Formal& formal = node_.op->outputs[i];
            TensorInfo& info = context_.output(i);
            info.reset();
            if (formal.kind == Formal::Kind::Fixed) {
                info.type = formal.fixed;
            } else if (formal.kind == Formal::Kind::Variable && bound_[formal.variable] != nullptr) {
                info.set_type_like(*bound_[formal.variable]);
            }
            const bool is_typed = info.type != DataType::Undefined && !is_container(info.type);
            are_typed = are_typed && (is_typed || node_.outputs[i] == none);
        }
        return are_typed;
    }

    ONNXLITE_COLD constexpr bool check_outputs() {
        for (int i = 0; i < node_.output_count(); ++i) {
            if (node_.outputs[i] == none) {
                continue;
            }
            TensorInfo& info = context_.output(i);
            if (!check_size(info)) {
                return false;
            }
            if (is_container(info.type)) {
                info.set_rank(1);
            }
            round_values(info);
            infos_.seal(info);
        }
        return true;
    }

    /// Operators compute carried values as int64 or double; the tensor's own type may hold less.
    ONNXLITE_COLD static constexpr void round_values(TensorInfo& info) {
        if (!info.has_values || info.type == DataType::Int64) {
            return;
        }
        for (Dim& value : info.values) {
            if (value.is_known()) {
                value = carried_from_bits(info.type, bits_of_carried(info.type, value));
            } else if (element_size(info.type) < 4 || is_real(info.type)) {
                value = Dim::unknown();
            }
        }
    }

    ONNXLITE_COLD constexpr bool check_size(const TensorInfo& info) const {
        if (info.dims.overflowed()) {
            return context_.report(
                Error(ErrorCode::LimitExceeded, "its output has more than ", max_rank, " dimensions"));
        }
        Dim product = 1;
        for (const Dim dim : info.dims) {
            if (!dim.is_known() || dim.value() == 0) {
                continue;
            }
            if (dim.value() < 0) {
                return context_.fail("its output would have the shape ", info.dims);
            }
            product = product * dim;
        }
        return (product.is_known() && product.value() <= max_elements) ||
               context_.report(Error(ErrorCode::LimitExceeded, "its output of shape ", info.dims, " is too large"));
    }

    InferContext context_;
    const Node& node_;
    InfoStore& infos_;
    const Schema& schema_;
    const TensorInfo* bound_[4] = {};
    bool inputs_are_typed_ = true;
    bool inputs_are_ranked_ = true;
};

/// After a failure the outputs have only the types that the schema gives.
ONNXLITE_COLD constexpr bool infer_node(const Node& node, InfoStore& infos, Error& error, int depth = 0) {
    return NodeInference({&node, &infos, &error}, depth).run();
}

}  // namespace detail

class InferContext::Subgraph {
public:
    constexpr Subgraph(const detail::NodeCursor& cursor, detail::BlockId block, int depth)
        : cursor_(cursor),
          block_(block != detail::none ? &cursor.infos->graph().blocks[block] : nullptr),
          depth_(depth) {}

    constexpr int input_count() const { return block_ != nullptr ? static_cast<int>(block_->inputs.size()) : 0; }
    constexpr int output_count() const { return block_ != nullptr ? static_cast<int>(block_->outputs.size()) : 0; }

    /// `info` must hold on every run of the subgraph, since rewrites rely on it.
    constexpr void set_input(int index, const TensorInfo& info) const {
        TensorInfo& input = cursor_.infos->write(input_id(index));
        input = info;
        cursor_.infos->seal(input);
    }

    /// On failure the error names the inner node; returning false from `infer` passes it on. Outputs may be left
    /// without a type while the subgraph has nodes that are yet to be expanded.
    constexpr bool infer() const {
        if (block_ == nullptr) {
            return false;
        }
        for (const detail::NodeId id : block_->nodes) {
            const detail::Node& node = cursor_.infos->graph().nodes[id];
            if (!node.is_dead && !detail::infer_node(node, *cursor_.infos, *cursor_.error, depth_)) {
                return false;
            }
        }
        return true;
    }

    constexpr const TensorInfo& input(int index) const { return cursor_.infos->read(input_id(index)); }
    constexpr const TensorInfo& output(int index) const { return cursor_.infos->read(output_id(index)); }

private:
    constexpr detail::ValueId input_id(int index) const {
        return index >= 0 && index < input_count() ? block_->inputs[index] : detail::none;
    }

    constexpr detail::ValueId output_id(int index) const {
        return index >= 0 && index < output_count() ? block_->outputs[index] : detail::none;
    }

    detail::NodeCursor cursor_;
    const detail::Block* block_;
    int depth_;
};

constexpr InferContext::Subgraph InferContext::subgraph(std::string_view attribute_name) const {
    const detail::BlockId block = attributes().subgraph(attribute_name);
    if (block == detail::none) {
        invalid("it has no subgraph ", Quoted{attribute_name});
    }
    return {cursor_, block, depth_ + 1};
}

}  // namespace onnxlite

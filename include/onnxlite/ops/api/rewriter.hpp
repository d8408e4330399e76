// What an operator's `expand` and a pass's rules work with: one node, a view back along its inputs, and the means
// to put other nodes in its place.
#pragma once

#include "onnxlite/ops/api/lowering.hpp"

namespace onnxlite {

/// A rule looks at `node()`. To rewrite, it adds nodes, replaces every output, and returns true; whatever loses its
/// last reader then goes away. Added nodes follow the newest opset, and are inferred, folded and expanded at once.
///
/// Rules run once, at load. Marking these functions cold has their callers compiled for size, which is much quicker.
class Rewriter : public NodeContext {
    using Node = detail::Node;
    using ValueId = detail::ValueId;
    using OpName = detail::OpName;
    using Ids = detail::Vector<ValueId>;

    // Clang evaluates a member template at compile time only if it stands before its caller.
    template <class Spec>
    constexpr const detail::ParamsBox* keep(const Spec& spec) {
        detail::OwnedParams& owned = graph_.specs[graph_.specs.add()];
        detail::BoxOf<Spec>::fresh(owned) = spec;
        if constexpr (requires { spec == spec; }) {
            owned.get()->equals = detail::BoxOf<Spec>::hold_equal;
        }
        return owned.get();
    }

public:
    constexpr Rewriter(detail::Lowering& lowering, const Node& node)
        : NodeContext(lowering.cursor(node)), lowering_(lowering), graph_(lowering.graph()) {}

    constexpr const Node& node() const { return *cursor_.node; }
    constexpr detail::Graph& graph() const { return graph_; }
    constexpr const detail::PassOptions& options() const { return lowering_.options(); }

    /// The ids of the node's operands; `none` for one that is left out.
    ONNXLITE_COLD constexpr ValueId in(int index = 0) const { return graph_.resolve(node().input(index)); }
    constexpr ValueId out(int index = 0) const { return node().output(index); }

    ONNXLITE_COLD constexpr const TensorInfo& info(ValueId id) const { return cursor_.infos->read(id); }

    /// Stored, or computed from constants alone, in which case that happens once, before the first run.
    ONNXLITE_COLD constexpr bool is_constant(ValueId id) const { return id != detail::none && value(id).is_constant; }

    /// Graph outputs count as readers.
    ONNXLITE_COLD constexpr int readers(ValueId id) const { return value(id).uses; }

    /// The node of this block that computes the value, or null.
    ONNXLITE_COLD constexpr const Node* producer(ValueId id) const { return producer_in(node().block, id); }

    ONNXLITE_COLD constexpr const Node* producer_in(detail::BlockId block, ValueId id) const {
        const detail::NodeId index = id == detail::none ? detail::none : value(id).producer;
        const bool is_here = index != detail::none && graph_.nodes[index].block == block;
        return is_here && !graph_.nodes[index].is_dead ? &graph_.nodes[index] : nullptr;
    }

    ONNXLITE_COLD constexpr const Node* producer(ValueId id, OpName name) const {
        const Node* found = producer(id);
        return found != nullptr && found->is(name) ? found : nullptr;
    }

    /// The same, if the value has one reader, so that fusing the producer away computes nothing twice.
    ONNXLITE_COLD constexpr const Node* sole_producer(ValueId id, OpName name) const {
        const Node* found = producer(id, name);
        return found != nullptr && readers(id) == 1 ? found : nullptr;
    }

    /// The number in a known tensor of one element, whatever its rank.
    ONNXLITE_COLD constexpr std::optional<double> scalar(ValueId id) const {
        const TensorInfo& known = info(id);
        return known.is_known() && known.values.size() == 1 ? std::optional(known.number()) : std::nullopt;
    }

    constexpr NodeContext context_of(const Node& other) const { return NodeContext(lowering_.cursor(other)); }

    /// As `int_list`, for another node.
    constexpr IntList int_list_of(const Node& other, int index, std::string_view attribute_name) const {
        return context_of(other).int_list(index, attribute_name);
    }

    /// The operator set has the built-in operator. Ask before an optional rewrite.
    ONNXLITE_COLD constexpr bool has(OpName name) const {
        const detail::RegisteredOp* op = lowering_.registry().find(name.op_type, name.kind);
        return op != nullptr && op->is_builtin;
    }

    /// Adds a node with one output, and returns that.
    ONNXLITE_COLD constexpr ValueId add(OpName name, Ids inputs, Attributes attributes = {}) {
        return graph_.resolve(lowering_.add(node(), name, std::move(inputs), std::move(attributes), 1).output());
    }

    ONNXLITE_COLD constexpr Ids add_with_outputs(OpName name, Ids inputs, Attributes attributes, int outputs) {
        return resolved(lowering_.add(node(), name, std::move(inputs), std::move(attributes), outputs).outputs);
    }

    /// Adds an operator that no file can name. `attributes` are those that it shares with an operator of ONNX.
    template <class Op>
    constexpr Ids add_with_outputs(Ids inputs, const typename Op::Spec& spec, Attributes attributes, int outputs) {
        constexpr OpName name(Op::schema.domain, Op::schema.name);
        return resolved(
            lowering_.add(node(), name, std::move(inputs), std::move(attributes), outputs, keep(spec)).outputs);
    }

    template <class Op>
    constexpr ValueId add(Ids inputs, const typename Op::Spec& spec, Attributes attributes = {}) {
        return add_with_outputs<Op>(std::move(inputs), spec, std::move(attributes), 1)[0];
    }

    /// Adds a node with the operator, version, spec and outputs of `model`.
    ONNXLITE_COLD constexpr Ids add_like(const Node& model, Ids inputs, Attributes attributes) {
        return resolved(
            lowering_.add_like(node(), model, std::move(inputs), std::move(attributes), model.spec).outputs);
    }

    /// Replaces the output of `node()` by that of `model` with other inputs and another spec.
    template <class Spec>
    constexpr bool replace_like(const Node& model, Ids inputs, const Spec& spec) {
        return replace(out(),
                       lowering_.add_like(node(), model, std::move(inputs), model.attributes, keep(spec)).output());
    }

    /// Adds nothing if the value already has the type, or if it is a widened result narrowed from that type.
    ONNXLITE_COLD constexpr ValueId cast(ValueId id, DataType type) {
        if (id == detail::none || info(id).type == type) {
            return graph_.resolve(id);
        }
        const ValueId wide = wide_twin(id);
        return wide != detail::none && info(wide).type == type ? wide : add("Cast", {id}, {{"to", type}});
    }

    /// A cast that a later `cast` may undo, so that a float16 graph keeps float between its nodes.
    ONNXLITE_COLD constexpr ValueId narrow(ValueId id, DataType type) {
        const bool may_undo = id != detail::none && options().optimize && info(id).type == DataType::Float &&
                              detail::small_float_format(type) != nullptr;
        return may_undo ? add("Cast", {id}, {{"to", type}, {narrowing_mark, 1}}) : cast(id, type);
    }

    /// The value that `narrow` made this one from, or `none`.
    constexpr ValueId wide_twin(ValueId id) const {
        const Node* source = producer(id, "Cast");
        const bool is_narrowing = source != nullptr && source->attributes.has(narrowing_mark);
        return is_narrowing ? graph_.resolve(source->input(0)) : detail::none;
    }

    /// A scalar of any numeric type.
    ONNXLITE_COLD constexpr ValueId number(DataType type, double number) {
        const uint64_t bits = detail::is_real(type) ? detail::bits_of_real(type, number)
                                                    : detail::bits_of_carried(type, static_cast<int64_t>(number));
        return literal(type, {}, {bits});
    }

    /// Lists of int64 and of float, and a tensor of strings.
    template <class Items>
    ONNXLITE_COLD constexpr ValueId ints(const Items& items) {
        detail::Vector<uint64_t> words;
        for (const auto item : items) {
            words.push_back(static_cast<uint64_t>(item));
        }
        const Shape shape{words.size()};
        return literal(DataType::Int64, shape, std::move(words));
    }

    constexpr ValueId ints(std::initializer_list<int64_t> items) { return ints<>(items); }

    ONNXLITE_COLD constexpr ValueId reals(std::span<const float> items) {
        detail::Vector<uint64_t> words;
        for (const float item : items) {
            words.push_back(std::bit_cast<uint32_t>(item));
        }
        return literal(DataType::Float, {items.size()}, std::move(words));
    }

    ONNXLITE_COLD constexpr ValueId texts(std::span<const std::string_view> items, const Shape& shape) {
        const ValueId id = literal(DataType::String, shape, {});
        graph_.constants[graph_.values[id].constant].texts.assign(items.data(), items.size());
        return id;
    }

    /// Any constant, from the bits of its elements.
    ONNXLITE_COLD constexpr ValueId literal(DataType type, const Shape& shape, detail::Vector<uint64_t> words) {
        return graph_.add_literal(type, shape, std::move(words));
    }

    /// For an operator that packs weights: see `Graph::stored_bytes`.
    constexpr ValueId stored_bytes(ValueId id) { return graph_.stored_bytes(graph_.resolve(id)); }

    /// Null unless the value's elements are there without any node.
    constexpr const detail::Constant* stored(ValueId id) const {
        return id != detail::none && value(id).constant != detail::none ? &graph_.constants[value(id).constant]
                                                                        : nullptr;
    }

    /// Only for a back end of StaticExecutor that does not copy weights.
    constexpr ValueId computed(DataType type, const Shape& shape, const detail::Formula& formula) {
        return graph_.add_computed(type, shape, formula);
    }

    /// Every reader of `old` reads `fresh` instead. Returns true, so that a rule can end with it.
    ONNXLITE_COLD constexpr bool replace(ValueId old, ValueId fresh) {
        lowering_.replace(old, fresh);
        return true;
    }

    /// Moves the nodes of a subgraph that has no inputs into this block, and returns its outputs.
    ONNXLITE_COLD constexpr Ids inline_subgraph(std::string_view attribute_name) {
        const detail::BlockId block = attributes().find(attribute_name)->graph;
        lowering_.splice(block, node().block);
        return resolved(graph_.blocks[block].outputs);
    }

    /// For a rule that changes what a subgraph takes and gives, and then replaces the node with `add_like`.
    ONNXLITE_COLD constexpr detail::Block& edit_subgraph(detail::BlockId id) {
        detail::Block& block = graph_.blocks[id];
        block.outputs = resolved(std::move(block.outputs));
        return block;
    }

    /// Counts one more reader of the value, for an output that a subgraph gains.
    constexpr ValueId hold(ValueId id) {
        ++graph_.values[graph_.resolve(id)].uses;
        return graph_.resolve(id);
    }

    friend constexpr detail::Graph& graph_of(const Rewriter& rewriter) { return rewriter.graph_; }

private:
    static constexpr std::string_view narrowing_mark = "onnxlite.narrowing";

    constexpr const detail::Value& value(ValueId id) const { return graph_.values[graph_.resolve(id)]; }

    constexpr Ids resolved(Ids ids) const {
        for (ValueId& id : ids) {
            id = graph_.resolve(id);
        }
        return ids;
    }

    detail::Lowering& lowering_;
    detail::Graph& graph_;
};

}  // namespace onnxlite

// What a rule of the opset converter or the quantiser sees: one node, facts about its values, and ways to add nodes
// around it.
#pragma once

#include <algorithm>

#include "onnxlite/toolkit/edit/document_rewriter.hpp"
#include "onnxlite/toolkit/io/elements.hpp"

namespace onnxlite::detail {

using NameList = std::initializer_list<std::string_view>;
using AttributeList = std::initializer_list<edit::Attribute>;
using Int64s = std::vector<int64_t>;

/// Whether `word` is one of the words of `list`, which spaces separate.
ONNXLITE_LAZY bool is_listed(std::string_view list, std::string_view word) {
    for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
        const size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
            return true;
        }
    }
    return false;
}

/// Rules write the nodes that they add as the newest opset has them; the converter then takes those to the target.
/// Such a node knows the types of its inputs but seldom their ranks, so rules count axes from the front where they can.
class NodeRewriter {
public:
    ONNXLITE_LAZY NodeRewriter(edit::Node& current, int target_opset, DocumentRewriter& document)
        : node(current), target(target_opset), document_(document), stem_(current.output()) {}

    edit::Node& node;
    const int target;
    std::vector<edit::Node> added;
    std::string obstacle;  ///< Why the node cannot be converted; empty if it can.
    bool is_replaced = false;

    ONNXLITE_LAZY std::string in(size_t index = 0) const { return node.input(index); }
    ONNXLITE_LAZY bool has_input(size_t index) const { return !node.input(index).empty(); }
    ONNXLITE_LAZY bool is_read(size_t output) const { return document_.output(node, output).readers > 0; }
    ONNXLITE_LAZY const TensorInfo& info(std::string_view value) const { return document_.value(value).info; }
    ONNXLITE_LAZY bool commutes() const {
        const OpDefinition* op = document_.definition_of(node.op_type);
        return op != nullptr && op->schema->commutative;
    }
    ONNXLITE_LAZY DataType type(size_t index = 0) const { return info(in(index)).type; }

    /// Each is -1 if it is not known.
    ONNXLITE_LAZY int64_t rank(size_t index = 0) const { return known_rank(info(in(index))); }
    ONNXLITE_LAZY int64_t size(size_t index, int64_t axis) const { return known_size(info(in(index)), axis); }

    /// An axis of the first input, counted from the front if the rank is known.
    ONNXLITE_LAZY int64_t from_front(int64_t axis) const { return axis < 0 && rank() >= 0 ? axis + rank() : axis; }

    ONNXLITE_LAZY std::optional<Tensor> constant_named(std::string_view value) const {
        return document_.constant(value);
    }
    ONNXLITE_LAZY std::optional<Tensor> constant(size_t index) const { return constant_named(in(index)); }

    /// The elements of an input, if they are known.
    template <class Number = int64_t>
    std::optional<std::vector<Number>> elements(size_t index) const {
        const std::optional<Tensor> tensor = constant(index);
        if (!tensor) {
            return size(index, 0) == 0 ? std::optional(std::vector<Number>()) : std::nullopt;
        }
        std::vector<Number> numbers;
        for (size_t i = 0; i < tensor->size(); ++i) {
            const bool is_wide = tensor->type() == DataType::Int64;
            numbers.push_back(is_wide ? static_cast<Number>(tensor->as<int64_t>()[i])
                                      : static_cast<Number>(number_at(*tensor, i)));
        }
        return numbers;
    }

    ONNXLITE_LAZY void set_input(size_t index, std::string value) {
        node.inputs.resize(std::max(node.inputs.size(), index + 1));
        node.inputs[index] = std::move(value);
    }

    ONNXLITE_LAZY std::string fresh_name(std::string_view role) { return document_.fresh_name(stem_, role); }
    ONNXLITE_LAZY std::string store(Tensor tensor) {
        return document_.add_constant(document_.graph(), stem_, "constant", std::move(tensor));
    }
    ONNXLITE_LAZY std::string ints(const Int64s& values) { return store(tensor_of(values, {values.size()})); }
    ONNXLITE_LAZY std::string reals(const std::vector<float>& values) {
        return store(tensor_of(values, {values.size()}));
    }
    ONNXLITE_LAZY std::string number(double value, DataType of) { return store(filled_tensor(of, {}, value)); }

    /// A scalar of the type that `other` has.
    ONNXLITE_LAZY std::string number_like(double value, std::string_view other) {
        const DataType known = info(other).type;
        return known != DataType::Undefined ? number(value, known)
                                            : add("CastLike", {number(value, DataType::Float), other});
    }

    /// Returns the name of its output.
    ONNXLITE_LAZY std::string add(std::string_view op_type, NameList inputs, AttributeList attributes = {}) {
        return add_as(fresh_name(op_type), op_type, inputs, attributes);
    }

    ONNXLITE_LAZY std::string add_as(const std::string& output, std::string_view op_type, NameList inputs,
                                     AttributeList attributes = {}) {
        added.push_back({std::string(op_type), {inputs.begin(), inputs.end()}, {output}, attributes});
        if (info(output).type == DataType::Undefined) {
            declare(output, result_of(added.back()));
        }
        return output;
    }

    /// A scalar constant stays one, so that it can still become an attribute.
    ONNXLITE_LAZY std::string cast(const std::string& value, DataType to) {
        const TensorInfo& from = info(value);
        if (from.type == to) {
            return value;
        }
        const bool is_exact = from.type != DataType::Int64 && from.type != DataType::UInt64;
        const std::optional<Tensor> scalar = known_rank(from) == 0 ? document_.constant(value) : std::nullopt;
        return scalar && is_exact && is_real(to) ? number(number_at(*scalar, 0), to)
                                                 : add("Cast", {value}, {{"to", to}});
    }

    /// Drops the node. One that is added in its place computes its first output, and takes its name.
    ONNXLITE_LAZY void replace(std::string_view op_type, NameList inputs, AttributeList attributes = {}) {
        add_as(node.output(), op_type, inputs, attributes);
        added.back().name = node.name;
        is_replaced = true;
    }

    /// Drops the node, and gives its first output's name to `value`, which an added node computes.
    ONNXLITE_LAZY void replace_by(const std::string& value) {
        if (added.empty() || added.back().output() != value) {
            return replace("Identity", {value});
        }
        added.back().outputs = {node.output()};
        added.back().name = node.name;
        is_replaced = true;
    }

    ONNXLITE_LAZY void replace_by_constant(Tensor tensor) {
        if (document_.output(node).is_output) {
            return replace("Identity", {store(std::move(tensor))});
        }
        document_.make_constant(document_.define(node.output(), document_.graph()), {{}, std::move(tensor)});
        is_replaced = true;
    }

    /// Has an output go through one more node, which reads it and `others`. The node itself then computes `inner`.
    ONNXLITE_LAZY void add_after(size_t index, std::string_view op_type, NameList others, AttributeList attributes = {},
                                 DataType inner = DataType::Undefined) {
        const std::string outer = node.output(index);
        if (outer.empty()) {
            return;
        }
        TensorInfo result;
        if (op_type == "Cast") {
            result.set_shape_like(info(outer));
        }
        result.type = inner != DataType::Undefined ? inner : info(outer).type;
        node.outputs[index] = fresh_name(node.op_type);
        add_as(outer, op_type, {node.outputs[index]}, attributes);
        added.back().inputs.insert(added.back().inputs.end(), others.begin(), others.end());
        declare(node.outputs[index], result);
    }

    /// Casts the operands of one type, so that the node computes in another.
    ONNXLITE_LAZY void compute_in(DataType wide, DataType narrow) {
        for (std::string& input : node.inputs) {
            input = info(input).type == narrow ? cast(input, wide) : input;
        }
        for (size_t index = 0; index < node.outputs.size(); ++index) {
            if (info(node.outputs[index]).type == narrow) {
                add_after(index, "Cast", {}, {{"to", narrow}}, wide);
            }
        }
    }

    ONNXLITE_LAZY void refuse(std::string_view reason) { obstacle = obstacle.empty() ? reason : obstacle; }

private:
    ONNXLITE_LAZY void declare(const std::string& name, const TensorInfo& known) {
        ValueFacts& facts = document_.define(name, document_.graph());
        facts.info = known;
        facts.readers = std::max(facts.readers, 1);
    }

    /// What the schema says of an added node's output: its type, and its shape if that is the first input's.
    ONNXLITE_LAZY TensorInfo result_of(const edit::Node& made) const {
        TensorInfo result;
        const OpDefinition* op = document_.definition_of(made.op_type);
        bool keeps_shape = op != nullptr && op->schema->elementwise;
        for (size_t index = made.inputs.size(); op != nullptr && index-- > 0;) {
            const Formal& formal = op->inputs[static_cast<int>(index)];
            const TensorInfo& given = info(made.inputs[index]);
            if (formal.kind == op->outputs[0].kind && formal.variable == op->outputs[0].variable &&
                given.type != DataType::Undefined) {
                result.type = given.type;
            }
            keeps_shape = keeps_shape && (index == 0 || made.inputs[index].empty() || known_rank(given) == 0);
        }
        if (made.is("Cast")) {
            result.type = static_cast<DataType>(made.integer("to"));
        } else if (op != nullptr && op->outputs[0].kind == Formal::Kind::Fixed) {
            result.type = op->outputs[0].fixed;
        }
        if (keeps_shape) {
            result.set_shape_like(info(made.input()));
        }
        return result;
    }

    DocumentRewriter& document_;
    std::string stem_;
};

}  // namespace onnxlite::detail

// GraphBuilder: a network written in C++, at run time or in constant evaluation.
#pragma once

#include <algorithm>
#include <array>

#include "onnxlite/graph/graph.hpp"
#include "onnxlite/model/model_view.hpp"

namespace onnxlite {

class Model;

/// Mistakes are reported by the executor that is made from it. Text is copied; weights are borrowed.
class GraphBuilder {
    constexpr bool check(bool condition, const auto&... parts) {
        if (!condition && !error_) {
            error_ = Error(ErrorCode::InvalidArgument, parts...);
        }
        return condition;
    }

public:
    /// A value of the graph. The default one stands for an optional input that is left out.
    struct Value {
        detail::ValueId id = detail::none;
    };

    /// Operators of the default domain mean what they do in `opset`.
    constexpr explicit GraphBuilder(int opset = detail::latest_opset) : opset_(opset) {}

    /// -1 is a free dimension.
    constexpr Value input(std::string_view name, DataType type, const Shape& shape) {
        const detail::ValueId id = graph_.add_value(graph_.keep_text(name));
        TensorInfo& info = graph_.values[id].info;
        info.type = type;
        info.ranked = true;
        for (const int64_t size : shape) {
            info.dims.push_back(size < 0 ? Dim::unknown() : Dim(size));
        }
        check(!shape.overflowed(), "the input ", Quoted{name}, " has too many dimensions");
        graph_.blocks[detail::Graph::main].inputs.push_back(id);
        return {id};
    }

    /// The user's array, which must outlive the executor. In constant evaluation it must be static.
    template <detail::TensorElements Range>
        requires detail::Borrowed<Range>
    constexpr Value weights(Range&& elements, const Shape& shape) {
        const detail::ValueId id = graph_.add_value();
        graph_.values[id].info.type = data_type_of<detail::ElementOf<Range>>;
        graph_.values[id].info.set_shape(checked_shape(shape, std::size(elements)));
        graph_.make_constant(id, detail::Constant::Origin::Pointer).pointer = std::data(elements);
        return {id};
    }

    /// A temporary `Model` would take its bytes with it.
    void weights(const Model&& model, std::string_view name) = delete;

    /// An initializer of a model, whose bytes must outlive the executor.
    constexpr Value weights(const ModelView& model, std::string_view name) {
        const StoredTensorView stored = model.graph().initializer(name);
        check(stored.is_present(), "the model has no initializer ", Quoted{name});
        const detail::ValueId id = graph_.add_value(stored.name());
        graph_.store(id, detail::Constant::Origin::Stored, message_of(stored));
        return {id};
    }

    /// A small tensor that is copied, and whose elements shapes may depend on. Without a shape it is a list.
    template <class T>
        requires std::is_arithmetic_v<T>
    constexpr Value constant(std::initializer_list<T> elements, const std::optional<Shape>& shape = std::nullopt) {
        detail::Vector<uint64_t> words;
        for (const T element : elements) {
            if constexpr (std::is_integral_v<T>) {
                words.push_back(static_cast<uint64_t>(element));
            } else {
                words.push_back(detail::bits_of_real(data_type_of<T>, static_cast<double>(element)));
            }
        }
        const Shape sizes = checked_shape(shape.value_or(Shape{elements.size()}), elements.size());
        return {graph_.add_literal(data_type_of<T>, sizes, std::move(words))};
    }

    /// A node with several outputs: `auto [a, b] = builder.add<2>("Split", {x}, {{"num_outputs", 2}})`.
    template <size_t Outputs>
    constexpr std::array<Value, Outputs> add(std::string_view op, std::initializer_list<Value> inputs,
                                             Attributes attributes = {}) {
        detail::Node& node = add_node(graph_.keep_text(op), inputs, std::move(attributes));
        std::array<Value, Outputs> outputs;
        for (Value& output : outputs) {
            output.id = graph_.add_value();
            graph_.values[output.id].producer = node.source.node;
            node.outputs.push_back(output.id);
        }
        return outputs;
    }

    /// A node with one output. `op` may start with a domain, as in "ai.onnx.ml.Scaler".
    constexpr Value add(std::string_view op, std::initializer_list<Value> inputs, Attributes attributes = {}) {
        return add<1>(op, inputs, std::move(attributes))[0];
    }

    constexpr void output(std::string_view name, Value value) {
        check(value.id >= 0 && value.id < graph_.values.size(), "the output ", Quoted{name}, " has no value");
        graph_.output_names.push_back(graph_.keep_text(name));
        graph_.blocks[detail::Graph::main].outputs.push_back(value.id);
    }

    friend constexpr detail::Graph& graph_of(GraphBuilder& builder) { return builder.graph_; }
    friend constexpr const std::optional<Error>& error_of(const GraphBuilder& builder) { return builder.error_; }

private:
    constexpr Shape checked_shape(const Shape& shape, size_t count) {
        const bool fits = shape.is_valid() && static_cast<uint64_t>(shape.count()) == count;
        return check(fits, count, " elements do not fill the shape ", shape) ? shape : Shape{count};
    }

    constexpr detail::Node& add_node(std::string_view op, std::initializer_list<Value> inputs, Attributes attributes) {
        const detail::NodeId id = graph_.add_imported({}, graph_.nodes.size());
        const size_t dot = op.rfind('.');
        detail::Node& node = graph_.nodes[id];
        node.op_type = op.substr(dot + 1);
        node.source.op_type = node.op_type;
        node.domain = detail::canonical_domain(op.substr(0, dot == std::string_view::npos ? 0 : dot));
        node.version = node.domain.empty() ? opset_ : std::max(detail::newest_opset(node.domain), 1);
        node.block = detail::Graph::main;
        for (const Value input : inputs) {
            check(input.id < graph_.values.size(), "an input of ", Quoted{op}, " is from another builder");
            node.inputs.push_back(input.id);
        }
        node.attributes = std::move(attributes);
        for (Attribute& attribute : node.attributes) {
            attribute.name = graph_.keep_text(attribute.name);
            attribute.s = graph_.keep_text(attribute.s);
            for (std::string_view& text : attribute.strings) {
                text = graph_.keep_text(text);
            }
        }
        graph_.blocks[detail::Graph::main].nodes.push_back(id);
        return node;
    }

    detail::Graph graph_;
    std::optional<Error> error_;
    int opset_;
};

}  // namespace onnxlite

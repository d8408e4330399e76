// Writes small ONNX models in memory, and runs them.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "onnxlite/graph/attribute.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/toolkit.hpp"
#include "onnxlite/toolkit/io/pb_writer.hpp"
#include "support/tensors.hpp"

namespace onnxlite::test {

using Names = std::vector<std::string>;
class TestGraph;

/// `{"axis", 1}`, `{"alpha", 0.5}`, `{"mode", "linear"}`, `{"pads", {1, 1}}`, `{"scales", std::vector{1.5F}}`,
/// `{"activations", Names{"Tanh"}}`, `{"value", a_tensor}` or `{"body", a_graph}`.
struct TestAttribute {
    using Proto = detail::proto::Attribute;

    detail::Writer encoded;

    template <class Value>
        requires std::constructible_from<Attribute, std::string_view, const Value&>
    TestAttribute(std::string_view name, const Value& value) : TestAttribute(Attribute(name, value)) {}

    TestAttribute(std::string_view name, std::initializer_list<int64_t> items)
        : TestAttribute(Attribute(name, items)) {}

    TestAttribute(std::string_view name, const std::same_as<Names> auto& texts) {
        start(name, AttributeType::Strings);
        for (const std::string& text : texts) {
            encoded.text(Proto::strings, text);
        }
    }

    TestAttribute(std::string_view name, const std::same_as<Tensor> auto& value) {
        start(name, AttributeType::Tensor).message(Proto::t, detail::write_tensor_proto(value, ""));
    }

    TestAttribute(std::string_view name, const std::same_as<TestGraph> auto& graph) {
        start(name, AttributeType::Graph).message(Proto::g, graph.encoded_graph());
    }

private:
    explicit TestAttribute(const Attribute& attribute) {
        start(attribute.name, attribute.type);
        encoded.integer(Proto::i, attribute.i).real(Proto::f, attribute.f).text(Proto::s, attribute.s);
        for (const int64_t item : attribute.ints) {
            encoded.integer(Proto::ints, item);
        }
        for (const float item : attribute.floats) {
            encoded.real(Proto::floats, item);
        }
    }

    detail::Writer& start(std::string_view name, AttributeType type) {
        return encoded.text(Proto::name, name).integer(Proto::type, static_cast<int>(type));
    }
};

using TestAttributes = std::vector<TestAttribute>;

/// The `infer` of a custom operator.
inline bool like_first_input(InferContext& context) {
    context.output().set_type_like(context.input());
    context.output().set_shape_like(context.input());
    return true;
}

/// A graph with the tensors to feed it. Functions that define a value return its name.
class TestGraph {
    using Proto = detail::proto::Graph;
    using Writer = detail::Writer;

public:
    explicit TestGraph(int opset = 29, int ml_opset = 5) : opset_(opset), ml_opset_(ml_opset) {}

    /// An input that nothing feeds yet. -1 is a free dimension, and no shape is any rank.
    std::string declare(const std::string& name, DataType type, const std::optional<Shape>& shape = {}) {
        return declare_encoded(name, tensor_type(type, shape));
    }

    std::string declare_encoded(const std::string& name, const Writer& type) {
        graph_.message(Proto::input, Writer().text(1, name).message(2, type));
        return name;
    }

    std::string feed(const std::string& name, const Tensor& value) {
        feeds_[name] = value;
        return name;
    }

    std::string input(const Tensor& value) { return feed(declare_encoded(fresh_name(), type_of(value)), value); }

    /// The graph knows only its rank.
    std::string free_input(const Tensor& value) {
        Shape free;
        free.resize(value.shape().rank(), -1);
        return feed(declare(fresh_name(), value.type(), free), value);
    }

    std::string constant(const Tensor& value, std::string name = {}) {
        name = name.empty() ? fresh_name() : name;
        graph_.message(Proto::initializer, detail::write_tensor_proto(value, name));
        return name;
    }

    /// `op` may start with a domain, as in "ai.onnx.ml.Scaler". The node is named after its first output.
    void node(std::string_view op, const Names& inputs, const Names& outputs, const TestAttributes& attributes = {}) {
        using Node = detail::proto::Node;
        const size_t dot = op.rfind('.');
        Writer encoded;
        encoded.text(Node::op_type, op.substr(dot + 1)).text(Node::name, outputs.at(0));
        encoded.text(Node::domain, op.substr(0, dot == std::string_view::npos ? 0 : dot));
        for (const std::string& name : inputs) {
            encoded.text(Node::input, name);
        }
        for (const std::string& name : outputs) {
            encoded.text(Node::output, name);
        }
        for (const TestAttribute& attribute : attributes) {
            encoded.message(Node::attribute, attribute.encoded);
        }
        graph_.message(Proto::node, encoded);
    }

    /// A node with one output.
    std::string add(std::string_view op, const Names& inputs, const TestAttributes& attributes = {}) {
        std::string name = fresh_name();
        node(op, inputs, {name}, attributes);
        return name;
    }

    TestGraph& output(const std::string& name) {
        graph_.message(Proto::output, Writer().text(1, name));
        return *this;
    }

    const Writer& encoded_graph() const { return graph_; }

    std::string bytes() const {
        using Root = detail::proto::Model;
        Writer model;
        model.integer(Root::ir_version, 10).message(Root::graph, graph_);
        model.message(Root::opset_import, Writer().integer(2, opset_));
        model.message(Root::opset_import, Writer().text(1, "ai.onnx.ml").integer(2, ml_opset_));
        for (const char* domain : {"com.microsoft", "ai.onnx.preview", "ai.onnx.preview.training", "test"}) {
            model.message(Root::opset_import, Writer().text(1, domain).integer(2, 1));
        }
        return std::string(model.bytes());
    }

    std::vector<NamedTensor> feeds() const {
        std::vector<NamedTensor> list;
        for (const auto& [name, value] : feeds_) {
            list.push_back({name, value});
        }
        return list;
    }

    /// The error is that of loading or of running.
    Result<Outputs> run(const Options& options = {}) const {
        save_as_seed();
        const std::string file = bytes();
        Result<Executor<>> executor = Executor<>::create(Model::parse(file).value(), options);
        return executor ? executor->run(feeds()) : executor.error();
    }

    /// The operators of the steps that a run takes, in order.
    Names steps(Options options = {}) const {
        options.profile = true;
        const std::string file = bytes();
        Executor<> executor(Model::parse(file).value(), options);
        executor.run(feeds()).value();
        Names list;
        for (const StepProfile& step : executor.profile()) {
            list.emplace_back(step.op_type);
        }
        return list;
    }

    /// Empty if the optimised graph agrees with the plain scalar one, on every instruction set and on two threads.
    std::string optimization_mismatch(double rtol = 1e-4, double atol = 1e-5) const {
        const Outputs expected = run({.isa = Isa::Scalar, .optimize = false}).value();
        for (const Isa isa : all_isas) {
            const Outputs actual =
                is_supported(isa) ? run({.threads = isa == best_isa() ? 2 : 1, .isa = isa}).value() : Outputs();
            for (size_t i = 0; i < actual.size(); ++i) {
                if (const std::string fault = mismatch(actual[i], expected[i], rtol, atol); !fault.empty()) {
                    return std::string(name_of(isa)) + ", output " + std::to_string(i) + ": " + fault;
                }
            }
        }
        return "";
    }

    static Writer tensor_type(DataType type, const std::optional<Shape>& shape = {}) {
        Writer dims;
        for (const int64_t size : shape.value_or(Shape())) {
            dims.message(1, size < 0 ? Writer() : Writer().integer(1, size));
        }
        Writer encoded = Writer().integer(1, static_cast<int>(type));
        return Writer().message(detail::proto::Type::tensor_type, shape ? encoded.message(2, dims) : encoded);
    }

    /// An empty container is taken to hold floats.
    static Writer type_of(const TensorView& value, bool with_shape = true) {
        using Type = detail::proto::Type;
        if (!detail::is_container(value.type())) {
            return tensor_type(value.type(), with_shape ? std::optional(value.shape()) : std::nullopt);
        }
        const std::span<const TensorView> items = value.as<TensorView>();
        const Writer item = items.empty() ? tensor_type(DataType::Float) : type_of(items.back(), false);
        if (value.type() == DataType::Map) {
            return Writer().message(Type::map_type,
                                    Writer().integer(1, static_cast<int>(items[0].type())).message(2, item));
        }
        const uint32_t field = value.type() == DataType::Sequence ? Type::sequence_type : Type::optional_type;
        return Writer().message(field, Writer().message(1, item));
    }

private:
    /// For the fuzzers, in the form that fuzz/feeds.hpp reads.
    void save_as_seed() const {
        const char* folder = std::getenv("ONNXLITE_SEED_FOLDER");
        if (folder == nullptr) {
            return;
        }
        TestGraph seed = *this;
        for (const auto& [name, value] : feeds_) {
            if (!detail::is_container(value.type())) {
                seed.constant(value, name + "=");
            }
        }
        const std::string file = seed.bytes();
        write_file(folder + ("/" + std::to_string(std::hash<std::string>()(file))), file).value();
    }

    /// Unique across graphs, so that a subgraph never hides an outer name by chance.
    static std::string fresh_name() {
        static int count = 0;
        return "v" + std::to_string(count++);
    }

    int opset_;
    int ml_opset_;
    Writer graph_;
    std::map<std::string, Tensor> feeds_;
};

/// One node. An input that is a default `Tensor()` is left out.
struct OpCase {
    std::string op;
    std::vector<Tensor> inputs = {};
    TestAttributes attributes = {};
    std::vector<Tensor> expected = {};
    int opset = 29;
    double tolerance = 1e-5;
};

enum class Feeding { FixedInputs, FreeInputs, Constants, ConstantsAfterFirst };

inline TestGraph graph_of(const OpCase& test, Feeding feeding = Feeding::FixedInputs) {
    TestGraph graph(test.op.starts_with("ai.onnx.ml") ? 29 : test.opset, std::min(test.opset, 5));
    Names inputs;
    for (const Tensor& value : test.inputs) {
        const bool is_constant =
            feeding == Feeding::Constants || (feeding == Feeding::ConstantsAfterFirst && !inputs.empty());
        if (value.type() == DataType::Undefined) {
            inputs.emplace_back();
        } else if (detail::is_container(value.type()) || feeding == Feeding::FixedInputs) {
            inputs.push_back(graph.input(value));
        } else {
            inputs.push_back(is_constant ? graph.constant(value) : graph.free_input(value));
        }
    }
    Names outputs;
    for (size_t i = 0; i < std::max<size_t>(test.expected.size(), 1); ++i) {
        outputs.push_back("out" + std::to_string(i));
        graph.output(outputs.back());
    }
    graph.node(test.op, inputs, outputs, test.attributes);
    return graph;
}

/// Empty if the node gives what is expected, however its inputs arrive: that covers folding, symbolic inference,
/// planning during the run, and prepared weights.
inline std::string failure_of(const OpCase& test) {
    for (const Feeding feeding :
         {Feeding::FixedInputs, Feeding::FreeInputs, Feeding::Constants, Feeding::ConstantsAfterFirst}) {
        const Result<Outputs> outputs = graph_of(test, feeding).run();
        std::string fault = outputs ? "" : std::string(outputs.error().message());
        for (size_t i = 0; fault.empty() && i < outputs->size(); ++i) {
            fault = mismatch((*outputs)[i], test.expected.at(i), test.tolerance, test.tolerance / 10);
        }
        if (!fault.empty()) {
            return test.op + " with feeding " + std::to_string(static_cast<int>(feeding)) + ": " + fault;
        }
    }
    return "";
}

/// The message with which the node is refused, at load or in the run.
inline std::string refusal_of(const OpCase& test) {
    const Result<Outputs> outputs = graph_of(test).run();
    return outputs ? "accepted" : std::string(outputs.error().message());
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

}  // namespace onnxlite::test

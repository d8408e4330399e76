// The graphs of a model that is being edited. They are plain data, as in the file: values are joined by their names.
#pragma once

#include "onnxlite/model/graph_views.hpp"
#include "onnxlite/toolkit/edit/values.hpp"

namespace onnxlite::edit {

struct Graph;

/// The member that `type` names holds the value; a single tensor or graph is a list of one.
struct Attribute {
    std::string name;
    AttributeType type = AttributeType::Undefined;
    int64_t i = 0;
    float f = 0;
    std::string s;
    std::vector<int64_t> ints;
    std::vector<float> floats;
    std::vector<std::string> strings;
    std::vector<Initializer> tensors;
    std::vector<Graph> graphs;
    std::string ref_attr_name;  ///< Inside a function: the attribute of the call that supplies the value.
    detail::EditSource source;

    Attribute() = default;
    ONNXLITE_ONCE Attribute(std::string key, AttributeType kind);
    ONNXLITE_ONCE Attribute(std::string key, DataType value);
    ONNXLITE_ONCE Attribute(std::string key, std::string_view value);
    ONNXLITE_ONCE Attribute(std::string key, std::initializer_list<int64_t> values);
    ONNXLITE_ONCE Attribute(std::string key, std::vector<int64_t> values);
    ONNXLITE_ONCE Attribute(std::string key, std::vector<float> values);
    ONNXLITE_ONCE Attribute(std::string key, std::vector<std::string> values);
    ONNXLITE_ONCE Attribute(std::string key, Initializer tensor);
    ONNXLITE_ONCE Attribute(std::string key, Graph graph);

    Attribute(std::string key, std::integral auto value) : Attribute(std::move(key), AttributeType::Int) {
        i = static_cast<int64_t>(value);
    }

    Attribute(std::string key, std::floating_point auto value) : Attribute(std::move(key), AttributeType::Float) {
        f = static_cast<float>(value);
    }

    Attribute(const Attribute& other) = default;
    Attribute(Attribute&& other) noexcept = default;
    Attribute& operator=(const Attribute& other) = default;
    Attribute& operator=(Attribute&& other) noexcept = default;
    ~Attribute();  // Defined where Graph is complete.
};

/// As in `Node{"Softmax", {"x"}, {"y"}, {{"axis", -1}}}`.
struct Node {
    std::string op_type = {};
    std::vector<std::string> inputs = {};  ///< An empty name stands for an optional one that is left out.
    std::vector<std::string> outputs = {};
    std::vector<Attribute> attributes = {};
    std::string name = {};
    std::string domain = {};
    detail::EditSource source = {};

    /// It is that operator of the default domain.
    ONNXLITE_ONCE bool is(std::string_view standard_op_type) const;

    /// Empty if it is left out.
    ONNXLITE_ONCE const std::string& input(size_t index = 0) const;
    ONNXLITE_ONCE const std::string& output(size_t index = 0) const;

    /// Null if there is none.
    ONNXLITE_ONCE const Attribute* attribute(std::string_view attribute_name) const;
    ONNXLITE_ONCE Attribute* attribute(std::string_view attribute_name);

    ONNXLITE_ONCE int64_t integer(std::string_view attribute_name, int64_t fallback = 0) const;
    ONNXLITE_ONCE float real(std::string_view attribute_name, float fallback = 0) const;
    ONNXLITE_ONCE std::string_view text(std::string_view attribute_name, std::string_view fallback = {}) const;

    /// Adds the attribute, or replaces the one of that name.
    ONNXLITE_ONCE void set(Attribute value);
    ONNXLITE_ONCE void unset(std::string_view attribute_name);
};

/// Change the members directly, or through the functions, which also follow a value into the subgraphs that read it.
/// Each function walks the graph once; for many lookups, use an `Index`. Adding or removing items invalidates pointers
/// to them. A function that fails changes nothing.
struct Graph {
    std::string name = {};
    std::vector<Node> nodes = {};
    std::vector<ValueInfo> inputs = {};
    std::vector<ValueInfo> outputs = {};
    std::vector<Initializer> initializers = {};
    std::vector<ValueInfo> value_info = {};  ///< For values that are neither inputs nor outputs.
    detail::EditSource source = {};
    std::vector<detail::Mention> mentions = {};

    /// Each is null if there is none.
    ONNXLITE_ONCE Node* node(std::string_view node_name);
    ONNXLITE_ONCE Node* producer(std::string_view value);
    ONNXLITE_ONCE Initializer* initializer(std::string_view value);
    const Node* node(std::string_view node_name) const { return const_cast<Graph*>(this)->node(node_name); }
    const Node* producer(std::string_view value) const { return const_cast<Graph*>(this)->producer(value); }
    const Initializer* initializer(std::string_view value) const {
        return const_cast<Graph*>(this)->initializer(value);
    }

    /// Takes a node out, and has the readers of its first output read its first input instead.
    ONNXLITE_ONCE Result<void> remove(const Node* target);

    /// Puts nodes in the place of one. They must compute those of its outputs that are read.
    ONNXLITE_ONCE Result<void> replace(const Node* target, std::vector<Node> replacements);

    /// Has the readers of `from` read `to`, apart from the nodes that `to` is computed by. An output of the graph keeps
    /// its name, through an Identity.
    ONNXLITE_ONCE Result<void> rewire(std::string_view from, std::string_view to);

    ONNXLITE_ONCE Result<void> rename(std::string_view from, std::string_view to);

    /// If a node or an initializer has defined the value so far, the input takes its place.
    ONNXLITE_ONCE Result<void> add_input(ValueInfo input);

    /// Its type is the one that the graph declares for the value, as after `infer_shapes`.
    ONNXLITE_ONCE Result<void> add_output(std::string_view value);
    ONNXLITE_ONCE Result<void> remove_output(std::string_view value);

    /// Removes the nodes, initializers and `value_info` that no output needs, in subgraphs too.
    ONNXLITE_ONCE void clean_up();

    /// Puts each node after those that it reads, as ONNX requires, in subgraphs too. Fails on a cycle.
    ONNXLITE_ONCE Result<void> sort();
};

inline Attribute::~Attribute() = default;

}  // namespace onnxlite::edit

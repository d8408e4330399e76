// Outline: a model's nodes and values as the file has them, joined by index.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/model/model.hpp"
#include "onnxlite/ops/api/schema.hpp"

namespace onnxlite {

/// Indices point into `nodes`, `values` and `graphs`; -1 is none. Text is the model's own, and not yet escaped.
struct Outline {
    struct Dimension {
        int64_t size = -1;        ///< -1 if it is free.
        std::string symbol = {};  ///< The name of a free dimension, if it has one.
    };

    struct Value {
        std::string_view name;
        int graph = 0;
        std::string type_name = {};                                  ///< As `name_of` gives it; empty if not known.
        DataType data_type = DataType::Undefined;                    ///< The same as an enumerator.
        std::optional<std::vector<Dimension>> shape = std::nullopt;  ///< None if the rank is not known.
        int producer = -1;
        std::vector<int> consumers = {};  ///< Each once; nodes of subgraphs too.
        StoredTensorView weight = {};     ///< Present for an initializer, and for the tensor of a Constant node.
        SparseTensorView sparse_weight = {};

        bool is_weight() const { return weight.is_present() || sparse_weight.is_present(); }
    };

    struct Node {
        NodeView view;
        int graph = 0;
        std::vector<int> inputs = {};  ///< -1 where an optional one is left out.
        std::vector<int> outputs = {};
        std::vector<std::string_view> roles = {};  ///< What a known operator calls each input, as in "W".
        std::vector<int> subgraphs = {};
        int function = -1;          ///< The graph that is the body of the local function which this node calls.
        int64_t parameters = 0;     ///< The elements of the weights that this node is the first to read.
        bool is_supported = false;  ///< Its operator is in the set, or is a local function.
        OpFamily family = OpFamily::Other;
        int64_t offset = -1;  ///< Where it begins in the model's bytes. That identifies it, as names need not.
    };

    /// The main graph, a subgraph or the body of a local function.
    struct Graph {
        std::string_view name;  ///< For a subgraph, that of the attribute which holds it.
        int owner = -1;         ///< The node that a subgraph belongs to.
        bool is_in_function = false;
        std::vector<int> inputs = {};  ///< Without those that have an initializer.
        std::vector<int> outputs = {};
        std::vector<int> nodes = {};
    };

    Model model;
    std::vector<Graph> graphs = {};  ///< The main graph is the first.
    std::vector<Node> nodes = {};    ///< Those of the main graph come first, in the file's order.
    std::vector<Value> values = {};
};

struct NamedShape {
    std::string_view name;
    Shape shape;
};

struct OutlineOptions {
    std::vector<NamedShape> shapes = {};  ///< For inputs.
    bool free_sizes_are_one = false;      ///< In the other inputs.
};

namespace detail {

ONNXLITE_ONCE Result<Outline> outline_with(AddOperators add_operators, const Model& model,
                                           const OutlineOptions& options);

}  // namespace detail

/// Types and shapes are inferred where they can be, and otherwise those that the file declares. It only fails if
/// `options.shapes` does not fit the inputs.
template <class Ops = detail::DefaultOps>
Result<Outline> outline_of(const Model& model, const OutlineOptions& options = {}) {
    return detail::outline_with(detail::Operators<Ops>::add_definitions, model, options);
}

/// The nodes for which `matches` holds, in subgraphs and functions too.
ONNXLITE_ONCE std::vector<int> search(const Outline& outline, const std::function<bool(const Outline::Node&)>& matches);

/// The elements of a value that `is_weight()`. A sparse one comes back dense.
ONNXLITE_ONCE Result<Tensor> load_weight(const Outline& outline, const Outline::Value& value);

/// As in "float" or "sequence of map from int64 to float".
ONNXLITE_ONCE std::string name_of(const TypeView& type);

/// One short line, as in "float [batch, 10]", and for a small weight "int64 [2] = {1, -1}".
ONNXLITE_ONCE std::string preview_of(const Outline& outline, const Outline::Value& value);

/// An attribute's value as one short line.
ONNXLITE_ONCE std::string preview_of(const Outline& outline, const AttributeView& attribute);

}  // namespace onnxlite

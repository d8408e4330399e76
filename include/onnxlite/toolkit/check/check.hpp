// check_model: everything that is wrong with a model, in one pass.
#pragma once

#include <string>
#include <vector>

#include "onnxlite/exec/executor.hpp"

namespace onnxlite {

/// Where a node stands in the file. The text is the model's own: escape it before showing it.
struct NodePlace {
    std::string name;
    std::string op_type;
    std::string domain;
    int index = 0;     ///< Among the nodes of its graph or function.
    std::string path;  ///< Empty in the main graph; otherwise such as "decoder.body > #3.then_branch".
};

struct Finding {
    std::string_view code;  ///< Stable, such as "shape-mismatch".
    MessageLevel severity = MessageLevel::Error;
    std::string message;
    std::string_view hint;
    std::vector<NodePlace> nodes;  ///< An error has every node with this fault, and a warning the first.
};

/// Nodes of the main graph that have no fault, with the values that enter and leave them.
struct GraphPart {
    int node_count = 0;
    bool follows_fault = false;  ///< Some of its inputs depend on a node that cannot run.
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
};

struct CheckReport {
    bool can_load = false;          ///< No finding is an error.
    std::vector<Finding> findings;  ///< The errors come first.
    int node_count = 0;             ///< The nodes of the main graph that its outputs need.
    int faulty_node_count = 0;      ///< Those of them with an error, in themselves or anywhere inside.
    std::vector<GraphPart> parts;   ///< The others, cut at the faulty ones, in an order in which they can run.
};

namespace detail {

ONNXLITE_ONCE Result<CheckReport> check_model_with(AddOperators add_operators, const Result<Model>& model,
                                                   const Options& options);

}  // namespace detail

/// Finds an error exactly when `Executor<Ops>::create(model, options)` fails. Given what `Model::open` returns, it
/// also makes a finding of a file that is no model. The call itself fails only for lack of memory.
template <class Ops = detail::DefaultOps>
Result<CheckReport> check_model(const Result<Model>& model, const Options& options = {}) {
    return detail::check_model_with(detail::Operators<Ops>::add_runnable, model, options);
}

}  // namespace onnxlite

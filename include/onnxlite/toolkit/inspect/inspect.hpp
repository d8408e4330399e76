// Looks at a model: counts, cost, text and pictures. Nothing here needs its operators or its external data.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/toolkit/inspect/outline.hpp"

namespace onnxlite {

struct OperatorCount {
    std::string_view domain;  ///< Empty for the default one.
    std::string_view op_type;
    int64_t count = 0;
};

/// Covers subgraphs too, and the body of each local function once. Its text points into the model.
struct Summary {
    std::vector<OperatorCount> operators;  ///< The most frequent first.
    int64_t node_count = 0;
    int64_t parameters = 0;       ///< The elements of initializers, and of tensors in attributes.
    int64_t parameter_bytes = 0;  ///< As raw data; strings count for none.
};

/// Reads no weights.
ONNXLITE_ONCE Summary summarize(const ModelView& model);

/// What one run takes.
struct Workload {
    double multiply_adds = 0;  ///< Of the main graph as it is written.

    /// For each node of the outline. A call has the work of its function, and a node in a subgraph that of one pass.
    std::vector<double> node_multiply_adds = {};

    int64_t weight_bytes = 0;   ///< The weights as an executor holds them, once they are prepared.
    int64_t working_bytes = 0;  ///< Inputs, outputs, inner values and scratch memory, for one thread.

    /// False if subgraphs, unknown operators or steps whose shapes depend on data were left out of a total.
    bool is_complete = true;
};

namespace detail {

ONNXLITE_ONCE Result<Workload> count_workload_with(AddOperators add_operators, const Outline& outline);
ONNXLITE_ONCE std::string needed_op_set_with(AddOperators add_operators, const Outline& outline);

}  // namespace detail

/// Plans the graph for the outline's inputs, with 1 for each size that is still free, and runs nothing. Fails where
/// the graph is wrong, or does not fit those shapes.
template <class Ops = detail::DefaultOps>
Result<Workload> count_workload(const Outline& outline) {
    return detail::count_workload_with(detail::Operators<Ops>::add_definitions, outline);
}

/// The C++ type, `onnxlite::OpSet<...>`, of the built-in operators that an executor needs for this model.
template <class Ops = detail::DefaultOps>
std::string needed_op_set(const Outline& outline) {
    return detail::needed_op_set_with(detail::Operators<Ops>::add_definitions, outline);
}

/// The first four cover the finite elements, and are NaN if there are none.
struct Statistics {
    double minimum = 0;
    double maximum = 0;
    double mean = 0;
    double deviation = 0;  ///< The standard deviation of the elements themselves, as numpy gives it.
    int64_t zeros = 0;
    int64_t nans = 0;
    int64_t infinities = 0;
};

/// Fails for strings, complex numbers and containers.
ONNXLITE_ONCE Result<Statistics> statistics_of(const TensorView& tensor);

struct PrintOptions {
    bool weights = false;  ///< Writes the elements of every tensor, and not only of those with at most 16.

    /// Writes control characters and invalid UTF-8 as they are. The syntax has no escapes for them, so only this
    /// reads back exactly, and only the default is safe for a terminal.
    bool raw_text = false;
};

/// ONNX's text syntax, which `onnx.parser` reads. It only fails on a malformed tensor that `weights` asks for.
ONNXLITE_ONCE Result<std::string> to_text(const Model& model, const PrintOptions& options = {});

struct DrawOptions {
    std::string_view title = {};                ///< Of the page; the graph's name unless given.
    std::span<const StepProfile> profile = {};  ///< From `Executor::profile`: colours the nodes by their time.
};

/// A picture for Graphviz to lay out.
ONNXLITE_ONCE std::string to_dot(const Outline& outline, const DrawOptions& options = {});

/// One page that lays itself out and needs no other file, with pan, zoom, search and a panel for the clicked node.
ONNXLITE_ONCE std::string to_html(const Outline& outline, const DrawOptions& options = {});

}  // namespace onnxlite

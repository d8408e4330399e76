// Defines what outline.hpp and inspect.hpp declare.
#pragma once

#include <cmath>

#include "onnxlite/toolkit/inspect/dot_writer.hpp"
#include "onnxlite/toolkit/inspect/model_printer.hpp"
#include "onnxlite/toolkit/inspect/needed_operators.hpp"
#include "onnxlite/toolkit/inspect/outline_shapes.hpp"
#include "onnxlite/toolkit/inspect/page_writer.hpp"
#include "onnxlite/toolkit/inspect/summarizer.hpp"
#include "onnxlite/toolkit/inspect/workload_counter.hpp"

namespace onnxlite {
namespace detail {

ONNXLITE_ONCE Result<Outline> outline_with(AddOperators add_operators, const Model& model,
                                           const OutlineOptions& options) {
    Outline outline{model};
    Outliner(outline).add_model(model);
    Error error;
    if (!pin_outline_inputs(outline, options, error)) {
        return error;
    }
    OpRegistry registry;
    add_operators(registry);
    name_roles(outline, registry);
    infer_outline(outline, add_operators);
    return outline;
}

ONNXLITE_ONCE Result<Workload> count_workload_with(AddOperators add_operators, const Outline& outline) {
    OpRegistry registry;
    add_operators(registry);
    return WorkloadCounter(outline, registry).count();
}

ONNXLITE_ONCE std::string needed_op_set_with(AddOperators add_operators, const Outline& outline) {
    OpRegistry registry;
    add_operators(registry);
    return op_set_text(outline, registry);
}

}  // namespace detail

ONNXLITE_ONCE std::vector<int> search(const Outline& outline,
                                      const std::function<bool(const Outline::Node&)>& matches) {
    std::vector<int> found;
    for (int id = 0; id <= detail::last_index_of(outline.nodes); ++id) {
        if (matches(detail::item_at(outline.nodes, id))) {
            found.push_back(id);
        }
    }
    return found;
}

ONNXLITE_ONCE Result<Tensor> load_weight(const Outline& outline, const Outline::Value& value) {
    if (!value.is_weight()) {
        return Error(ErrorCode::InvalidArgument, "the value ", Quoted{value.name}, " is not a weight");
    }
    detail::StoredWeights weights(outline.model);
    return value.weight.is_present() ? weights.load(value.weight) : weights.load(value.sparse_weight);
}

ONNXLITE_ONCE std::string name_of(const TypeView& type) {
    std::string name(name_of(type.data_type()));
    if (type.data_type() == DataType::Map) {
        return name.append(" from ").append(name_of(type.key_type())) + " to " + name_of(type.item_type());
    }
    return detail::is_container(type.data_type()) ? name + " of " + name_of(type.item_type()) : name;
}

ONNXLITE_ONCE std::string preview_of(const Outline& outline, const Outline::Value& value) {
    return detail::preview_value(outline.model, value);
}

ONNXLITE_ONCE std::string preview_of(const Outline& outline, const AttributeView& attribute) {
    return detail::preview_attribute(outline.model, attribute);
}

ONNXLITE_ONCE Summary summarize(const ModelView& model) {
    Summary summary;
    detail::Summarizer summarizer(summary);
    summarizer.add_graph(model.graph());
    for (const FunctionView function : model.functions()) {
        summarizer.add_nodes(function.nodes());
    }
    std::sort(summary.operators.begin(), summary.operators.end(), [](const OperatorCount& a, const OperatorCount& b) {
        return a.count != b.count ? a.count > b.count : a.op_type < b.op_type;
    });
    return summary;
}

/// Welford's update, which stays accurate where the mean is far larger than the deviation.
ONNXLITE_ONCE Result<Statistics> statistics_of(const TensorView& tensor) {
    if (!detail::is_real(tensor.type()) && !detail::is_integer(tensor.type()) && tensor.type() != DataType::Bool) {
        return Error(ErrorCode::InvalidArgument, "a ", tensor.type(), " element is not a number");
    }
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    Statistics statistics{nan, nan};
    double count = 0;
    double squares = 0;
    for (size_t index = 0; index < tensor.size(); ++index) {
        const double number = number_at(tensor, index);
        if (!std::isfinite(number)) {
            ++(std::isnan(number) ? statistics.nans : statistics.infinities);
            continue;
        }
        statistics.zeros += number == 0 ? 1 : 0;
        statistics.minimum = std::fmin(statistics.minimum, number);
        statistics.maximum = std::fmax(statistics.maximum, number);
        const double step = number - statistics.mean;
        statistics.mean += step / ++count;
        squares += step * (number - statistics.mean);
    }
    statistics.mean = count > 0 ? statistics.mean : nan;
    statistics.deviation = count > 0 ? std::sqrt(squares / count) : nan;
    return statistics;
}

ONNXLITE_ONCE Result<std::string> to_text(const Model& model, const PrintOptions& options) {
    detail::ModelPrinter<> printer(model, options);
    printer.put_model(model);
    return printer.finish();
}

ONNXLITE_ONCE std::string to_dot(const Outline& outline, const DrawOptions& options) {
    return detail::DotWriter(outline, options).write();
}

ONNXLITE_ONCE std::string to_html(const Outline& outline, const DrawOptions& options) {
    return detail::PageWriter(outline, options).write();
}

}  // namespace onnxlite

// The IR version that goes with a model's opsets and contents.
#pragma once

#include <algorithm>

#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

/// How many of `firsts`, the first numbers of each IR version from `base + 1` on, `number` has reached.
ONNXLITE_LAZY int64_t ir_version_at(int64_t number, int64_t base, std::initializer_list<int64_t> firsts) {
    return base + std::ranges::count_if(firsts, [&](int64_t first) { return number >= first; });
}

/// That of the ONNX release that brought the opset. IR version 3 is never chosen: it wants every initializer listed
/// among the inputs.
ONNXLITE_LAZY int64_t ir_version_for_opset(int64_t opset) {
    return ir_version_at(opset, 4, {10, 11, 12, 15, 19, 21, 23, 24, 25, 28});
}

ONNXLITE_LAZY int64_t ir_version_for_type(DataType type) {
    if (is_container(type)) {
        return type == DataType::Optional ? 8 : 4;
    }
    const auto number = static_cast<int64_t>(type);
    return type >= DataType::Float8E4M3FN ? ir_version_at(number, 9, {21, 23, 24, 25, 27}) : 4;
}

/// The lowest that holds the document, so that runtimes of the opset's time load it.
ONNXLITE_LAZY int64_t lowest_ir_version(edit::Document& document) {
    int64_t lowest = ir_version_for_opset(document.opset());
    const auto need = [&](int64_t version) { lowest = std::max(lowest, version); };
    need(document.opset("ai.onnx.ml") >= 3 ? ir_version_at(document.opset("ai.onnx.ml"), 8, {4, 5}) : 4);
    need(document.functions.empty() ? 4 : std::max<int64_t>(document.ir_version, 8));
    for (edit::Graph* graph : graphs_within(document.graph)) {
        for_each_declaration(*graph, [&](const edit::ValueInfo& info) { need(ir_version_for_type(info.type)); });
        for (const edit::Initializer& tensor : graph->initializers) {
            need(std::max<int64_t>(ir_version_for_type(tensor.type()), tensor.stored.is_sparse ? 6 : 4));
        }
    }
    return lowest;
}

}  // namespace onnxlite::detail

// Finds an input by the name that a user gives, or says which names there are.
#pragma once

#include <utility>

#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

/// `role` is "input" or "output", and `purpose` ends the first clause, as in " to pin". Returns false.
ONNXLITE_COLD constexpr bool report_unknown_port(Error& error, const char* role, std::string_view name,
                                                 const char* purpose, std::span<const std::string_view> known) {
    fail(error, ErrorCode::InvalidArgument, "the model has no ", role, " ", Quoted{name}, purpose);
    const char* separator = known.size() == 1 ? "; its only one is " : "; it has ";
    for (const std::string_view other : known) {
        error.append(std::exchange(separator, ", "));
        error.append(Quoted{other});
    }
    return false;
}

/// `none` after a failure.
ONNXLITE_COLD constexpr ValueId find_input(const Graph& graph, std::string_view name, const char* purpose,
                                           Error& error) {
    Vector<std::string_view> names;
    for (const ValueId id : graph.blocks[Graph::main].inputs) {
        if (graph.values[id].name == name) {
            return id;
        }
        names.push_back(graph.values[id].name);
    }
    report_unknown_port(error, "input", name, purpose, {names.data(), names.size()});
    return none;
}

}  // namespace onnxlite::detail

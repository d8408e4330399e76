// Defines what convert.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/convert/converter.hpp"
#include "onnxlite/toolkit/convert/ir_version.hpp"
#include "onnxlite/toolkit/edit/inline_functions.hpp"
#include "onnxlite/toolkit/edit/unlist_initializers.hpp"

namespace onnxlite::detail {

/// A function's body has no types and may take attributes from its call, so it cannot be converted by itself.
ONNXLITE_LAZY bool functions_can_stay(const edit::Document& document, int source, int target) {
    const auto changes = [&](const edit::Node& node) {
        return canonical_domain(node.domain).empty() && changes_on_way_up(node.op_type, source, target);
    };
    for (const edit::Function& function : document.functions) {
        for (const edit::Graph* graph : graphs_within(function.body)) {
            if (target < source || canonical_domain(function.domain).empty() ||
                std::ranges::any_of(graph->nodes, changes)) {
                return false;
            }
        }
    }
    return true;
}

ONNXLITE_LAZY Result<void> convert_functions(edit::Document& document, const OpRegistry& registry, int source,
                                             int target, const Limits& limits) {
    if (!functions_can_stay(document, source, target)) {
        return inline_functions(document, registry, limits);
    }
    for (edit::Function& function : document.functions) {
        for (edit::Opset& imported : function.opsets) {
            imported.version = canonical_domain(imported.domain).empty() ? target : imported.version;
        }
    }
    return {};
}

/// A model whose own nodes use no standard operator may import them through its functions alone.
ONNXLITE_LAZY int64_t source_opset(const edit::Document& document) {
    int64_t found = document.ir_version < 3 ? std::max<int64_t>(document.opset(), 1) : document.opset();
    for (const edit::Function& function : document.functions) {
        for (const edit::Opset& imported : function.opsets) {
            found = found == 0 && canonical_domain(imported.domain).empty() ? imported.version : found;
        }
    }
    return found;
}

ONNXLITE_LAZY Error obstacle_error(const std::vector<edit::Obstacle>& obstacles, int target) {
    const edit::Obstacle& first = obstacles.front();
    return Error(ErrorCode::Unsupported, "opset ", target, " cannot express ", obstacles.size(),
                 " node(s); the first is the ", Quoted{first.op_type}, " that computes ", Quoted{first.output}, ": ",
                 std::string_view(first.reason));
}

ONNXLITE_LAZY Result<void> convert_nodes(edit::Document& document, const OpRegistry& registry, int source, int target,
                                         std::vector<edit::Obstacle>& obstacles, const Limits& limits) {
    if (Result<void> outcome = convert_functions(document, registry, source, target, limits); !outcome) {
        return outcome;
    }
    if (Result<void> sorted = document.sort(); !sorted) {
        return sorted;
    }
    document.graph.clean_up();
    edit::UniqueNames names(document.graph);
    DocumentRewriter rewriter(document, registry, names);
    if (Result<void> inferred = rewriter.infer(limits); !inferred) {
        return inferred;
    }
    OpsetConverter converter(rewriter, registry, source, target);
    converter.convert(document.graph);
    if (rewriter.load_error) {
        return *rewriter.load_error;
    }
    obstacles = std::move(converter.obstacles);
    if (!obstacles.empty()) {
        return obstacle_error(obstacles, target);
    }
    document.graph.clean_up();
    return document.graph.sort();
}

ONNXLITE_LAZY Result<void> convert_document(edit::Document& document, const OpRegistry& registry, int target,
                                            std::vector<edit::Obstacle>& obstacles, const Limits& limits) {
    const int64_t source = source_opset(document);
    if (target < 1 || target > latest_opset) {
        return Error(ErrorCode::InvalidArgument, "there is no opset ", target, " to convert to; expected 1 to ",
                     latest_opset);
    }
    if (source < 0 || source > latest_opset) {
        return Error(ErrorCode::Unsupported, "the model has opset ", source, ", and the newest that is known is ",
                     latest_opset, source > 0 ? way_to_latest_opset : "");
    }
    edit::Document converted = document;
    if (document.ir_version < 4) {
        unlist_initializers(converted.graph);
    }
    const int from = source == 0 ? target : static_cast<int>(source);
    if (Result<void> outcome = convert_nodes(converted, registry, from, target, obstacles, limits); !outcome) {
        return outcome;
    }
    for (edit::Opset& imported : converted.opsets) {
        imported.domain = std::string(canonical_domain(imported.domain));
    }
    converted.set_opset({}, target);
    converted.ir_version = std::max(lowest_ir_version(converted), target < from ? 0 : document.ir_version);
    document = std::move(converted);
    return {};
}

ONNXLITE_ONCE Result<void> convert_opset_with(AddOperators add_operators, edit::Document& document, int opset,
                                              std::vector<edit::Obstacle>* obstacles, const Limits& limits) {
    return guard_allocations<void>([&] {
        OpRegistry registry;
        add_operators(registry);
        std::vector<edit::Obstacle> unwanted;
        return convert_document(document, registry, opset, obstacles != nullptr ? *obstacles : unwanted, limits);
    });
}

}  // namespace onnxlite::detail

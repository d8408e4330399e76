// Infers a document and offers each node to the rules, in rounds, until nothing changes.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/edit/declare_inferred.hpp"
#include "onnxlite/toolkit/edit/uncalled_functions.hpp"
#include "onnxlite/toolkit/edit/unlist_initializers.hpp"
#include "onnxlite/toolkit/simplify/branches.hpp"
#include "onnxlite/toolkit/simplify/folding.hpp"
#include "onnxlite/toolkit/simplify/fusing.hpp"
#include "onnxlite/toolkit/simplify/fusing_weights.hpp"
#include "onnxlite/toolkit/simplify/sharing.hpp"
#include "onnxlite/toolkit/simplify/standardizing.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class RoundWalker {
public:
    explicit RoundWalker(Round& round) : round_(round) {}

    void walk_all() {
        edit::Graph& main = round_.optimization().document.graph;
        for (const edit::Graph* graph : graphs_within(main)) {
            total_ += graph->nodes.size();
        }
        walk(main);
    }

private:
    void walk(edit::Graph& graph) {
        for (const edit::Initializer& tensor : graph.initializers) {
            share_constant(round_, firsts_, round_.define(tensor.name, graph));
        }
        round_.walk(graph, [&](edit::Node& node) {
            for_each_subgraph(node, [&](edit::Graph& subgraph) { walk(subgraph); });
            simplify(node);
            if (const auto& progress = round_.optimization().options.progress) {
                progress(static_cast<double>(++done_), static_cast<double>(total_));
            }
        });
    }

    bool is_understood(const edit::Node& node) { return round_.output(node).schema != nullptr; }

    void simplify(edit::Node& node) {
        round_.resolve_names(node.inputs);
        ValueFacts& result = round_.output(node);
        // A rewritten node is offered again. What this bound cuts off is left for the next round.
        constexpr int most_rewrites = 8;
        for (int i = 0; i < most_rewrites && is_understood(node) && apply_a_rule(node); ++i) {
            round_.resolve_names(node.inputs);
        }
        if (result.constant != nullptr) {
            share_constant(round_, firsts_, result);
        } else if (is_understood(node) && !share_sizes(round_, firsts_, node)) {
            share_node(round_, firsts_, node);
        }
    }

    /// A rule returns true if it changed the node.
    bool apply_a_rule(edit::Node& node) {
        static constexpr bool (*rules[])(Round&, edit::Node&) = {
            store_constant,         fold_known,     remove_copy,       remove_neutral_operand, remove_decided_where,
            remove_double_negation, fold_by_kernel, simplify_cast,     simplify_transpose,     simplify_reshape,
            simplify_concat,        join_slices,    fuse_into_weights, fuse_into_gemm,         fuse_transpose_into_gemm,
            fuse_pad_into_conv,
        };
        return std::ranges::any_of(rules, [&](const auto rule) { return rule(round_, node); });
    }

    Round& round_;
    FirstValues firsts_;
    size_t done_ = 0;
    size_t total_ = 0;
};

/// Returns whether another round is due. The last one brings the declared shapes up to date.
ONNXLITE_LAZY Result<bool> run_round(Optimization& optimization, const OpRegistry& registry, bool is_last) {
    Round round(optimization, registry);
    if (const Result<void> inferred = round.infer(optimization.options.limits); !inferred) {
        return inferred.error();
    }
    if (const Error* mismatch = first_mismatch(round.inference)) {
        return *mismatch;
    }
    if (!is_last) {
        RoundWalker(round).walk_all();
        inline_decided_branches(round, optimization.document.graph);
        if (round.has_changed()) {
            return true;
        }
    }
    declare_inferred(round.inference, optimization.document, false);
    return false;
}

ONNXLITE_LAZY Result<void> optimize_in_place(AddOperators add_operators, AddOperators add_runnable,
                                             edit::Document& document, const edit::OptimizeOptions& options) {
    if (const Result<void> sorted = document.sort(); !sorted) {
        return sorted;
    }
    OpRegistry registry;
    add_operators(registry);
    take_initializers_out_of_inputs(document);
    Optimization optimization{document, options, add_runnable};
    make_names_unique(document.graph, optimization.names);
    document.graph.clean_up();
    if (const Result<void> standard = standardize(document, registry, optimization.names, options.limits); !standard) {
        return standard;
    }
    // Models need two to five rounds. The bound keeps the time linear for one that is built to need more.
    constexpr int most_rounds = 32;
    Result<bool> goes_on = true;
    for (int round = 1; goes_on && *goes_on; ++round) {
        document.graph.clean_up();
        goes_on = run_round(optimization, registry, round == most_rounds);
    }
    remove_uncalled_functions(document);
    return goes_on ? Result<void>() : goes_on.error();
}

ONNXLITE_ONCE Result<void> optimize_document(AddOperators add_operators, AddOperators add_runnable,
                                             edit::Document& document, const edit::OptimizeOptions& options) {
    return guard_allocations<void>([&] {
        edit::Document changed = document;
        const Result<void> outcome = optimize_in_place(add_operators, add_runnable, changed, options);
        if (outcome) {
            document = std::move(changed);
        }
        return outcome;
    });
}

}  // namespace onnxlite::detail

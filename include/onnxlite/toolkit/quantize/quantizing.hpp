// Defines what quantize.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/edit/inline_functions.hpp"
#include "onnxlite/toolkit/edit/unlist_initializers.hpp"
#include "onnxlite/toolkit/quantize/blocks.hpp"
#include "onnxlite/toolkit/quantize/dynamic.hpp"
#include "onnxlite/toolkit/quantize/static.hpp"
#include "onnxlite/toolkit/simplify/branches.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY int64_t stored_bytes_of(const edit::Document& document) {
    int64_t total = 0;
    const auto count = [&](const std::vector<edit::Initializer>& tensors) {
        for (const edit::Initializer& tensor : tensors) {
            total += raw_size_of(tensor);
        }
    };
    for (const edit::Graph* graph : graphs_within(document.graph)) {
        count(graph->initializers);
        for (const edit::Node& node : graph->nodes) {
            for (const edit::Attribute& attribute : node.attributes) {
                count(attribute.tensors);
            }
        }
    }
    return total;
}

ONNXLITE_LAZY Result<void> check_skipped_names(const edit::Document& document, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        Suggestion suggestion(name);
        for (const edit::Graph* graph : graphs_within(document.graph)) {
            for (const edit::Node& node : graph->nodes) {
                suggestion.offer(node.op_type);
                suggestion.offer(node.name);
            }
        }
        if (suggestion.nearest() != name || name.empty()) {
            return Error(ErrorCode::InvalidArgument, "the model has no node or operator ", Quoted{name}, " to skip",
                         suggestion);
        }
    }
    return {};
}

/// Their names, which outlast fusion where their operators do not: a MatMul and an Add become a Gemm.
ONNXLITE_LAZY std::vector<std::string> skipped_nodes(edit::Document& document, const std::vector<std::string>& skip) {
    std::vector<std::string> skipped;
    edit::UniqueNames unique(document.graph);
    for (edit::Graph* graph : graphs_within(document.graph)) {
        for (edit::Node& node : graph->nodes) {
            const auto names_it = [&](const std::string& name) { return name == node.op_type || name == node.name; };
            if (std::ranges::any_of(skip, names_it)) {
                node.name = node.name.empty() ? unique.make(node.op_type) : node.name;
                skipped.push_back(node.name);
            }
        }
    }
    std::ranges::sort(skipped);
    return skipped;
}

ONNXLITE_LAZY Result<void> check_quantize_options(const edit::QuantizeOptions& options) {
    const int block = options.block_size;
    if (options.bits != 4 && options.bits != 8) {
        return Error(ErrorCode::InvalidArgument, "cannot quantise to ", options.bits, " bits; expected 4 or 8");
    }
    if (block < 16 || block > 256 || (block & (block - 1)) != 0) {
        return Error(ErrorCode::InvalidArgument, "the block size is ", block, "; expected 16, 32, 64, 128 or 256");
    }
    if (options.bits == 4 && (!options.calibration.empty() || !options.per_channel || options.signed_weights)) {
        return Error(ErrorCode::InvalidArgument, "calibration, per-tensor scales and signed weights need 8 bits");
    }
    if (options.bits == 8 && (block != edit::QuantizeOptions().block_size || options.float_inputs)) {
        return Error(ErrorCode::InvalidArgument, "a block size and float inputs need 4 bits");
    }
    return {};
}

/// Afterwards `options.skip` is a sorted list of nodes, and every name is unique across subgraphs. For 8 bits, weights
/// are initializers with normalisation folded in.
ONNXLITE_LAZY Result<void> prepare_to_quantize(const QuantizeTools& tools, const OpRegistry& registry,
                                               edit::Document& document, edit::QuantizeOptions& options) {
    const Limits& limits = options.executor.limits;
    // DynamicQuantizeLinear came with opset 11, and a DequantizeLinear along an axis with 13. Add has broadcast
    // since 7.
    const int needed = options.bits == 4 ? 7 : options.calibration.empty() ? 11 : 13;
    Result<void> outcome = check_quantize_options(options);
    outcome = outcome ? inline_functions(document, registry, limits) : outcome;
    if (outcome) {
        outcome = check_skipped_names(document, options.skip);
        options.skip = skipped_nodes(document, options.skip);
    }
    if (outcome && document.opset() < needed) {
        outcome = convert_opset_with(tools.add_operators, document, needed, nullptr, limits);
    }
    if (outcome && options.bits == 4) {
        edit::UniqueNames names(document.graph);
        take_initializers_out_of_inputs(document);
        make_names_unique(document.graph, names);
        return document.sort();
    }
    return outcome ? optimize_document(tools.add_operators, tools.add_runnable, document, {.limits = limits}) : outcome;
}

/// A run cannot return the values of a subgraph, so those are quantised without calibration.
ONNXLITE_LAZY void quantize_graph(Quantization& job, edit::Graph& graph, StaticQuantizer<>* calibrated) {
    DynamicQuantizer dynamic(job);
    job.rewriter.walk(graph, [&](edit::Node& node) {
        for_each_subgraph(node, [&](edit::Graph& subgraph) { quantize_graph(job, subgraph, nullptr); });
        NodeRewriter r(node, 0, job.rewriter);
        if ((calibrated == nullptr || !calibrated->quantize(r)) && may_quantize(node, job.options)) {
            dynamic.quantize(r);
        }
        if (!r.is_replaced) {
            r.added.push_back(std::move(node));
        }
        job.rewriter.splice(std::move(r.added));
    });
}

ONNXLITE_LAZY Result<void> quantize_to_bytes(const QuantizeTools& tools, edit::Document& document, Quantization& job) {
    CalibratedValues activations(document.graph, job.rewriter, job.options);
    const bool is_static = !job.options.calibration.empty();
    const Result<void> ran = is_static ? activations.calibrate(tools, document, job.options) : Result<void>();
    if (ran) {
        StaticQuantizer calibrated(job, activations);
        quantize_graph(job, document.graph, is_static ? &calibrated : nullptr);
    }
    return ran;
}

ONNXLITE_LAZY Result<edit::QuantizeReport> quantize_in_place(const QuantizeTools& tools, edit::Document& document,
                                                             edit::QuantizeOptions options) {
    OpRegistry registry;
    tools.add_operators(registry);
    if (const Result<void> prepared = prepare_to_quantize(tools, registry, document, options); !prepared) {
        return prepared.error();
    }
    edit::UniqueNames names(document.graph);
    DocumentRewriter rewriter(document, registry, names);
    if (const Result<void> inferred = rewriter.infer(options.executor.limits); !inferred) {
        return inferred.error();
    }
    Quantization job{options, rewriter};
    if (options.bits == 4) {
        BlockQuantizer(job).quantize(document.graph);
        document.set_opset(microsoft_domain, 1);
    } else if (const Result<void> done = quantize_to_bytes(tools, document, job); !done) {
        return done.error();
    }
    if (rewriter.load_error) {
        return *rewriter.load_error;
    }
    if (job.report.integer_node_count + job.report.stored_node_count == 0) {
        return Error(ErrorCode::Unsupported, options.bits == 4
                                                 ? "the model has no matrix product whose float weights fill a block"
                                                 : "the model has no float32 weights that can be quantised");
    }
    document.graph.clean_up();
    return job.report;
}

ONNXLITE_ONCE Result<edit::QuantizeReport> quantize_with(const QuantizeTools& tools, edit::Document& document,
                                                         const edit::QuantizeOptions& options) {
    return guard_allocations<edit::QuantizeReport>([&] {
        edit::Document changed = document;
        Result<edit::QuantizeReport> report = quantize_in_place(tools, changed, options);
        if (report) {
            report->bytes_before = stored_bytes_of(document);
            report->bytes_after = stored_bytes_of(changed);
            document = std::move(changed);
        }
        return report;
    });
}

}  // namespace onnxlite::detail

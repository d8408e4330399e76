// Turns nodes into initializers: Constants, what inference knows the elements of, and what reads only constants.
#pragma once

#include "onnxlite/exec/run_once.hpp"
#include "onnxlite/toolkit/simplify/round.hpp"

namespace onnxlite::detail {

/// An output of a graph comes from a Constant node, since not every runtime lets an initializer be one.
ONNXLITE_LAZY bool store_results(Round& round, edit::Node& node, Vector<edit::Initializer>& results) {
    if (round.output(node).is_output && node.outputs.size() == 1) {
        // Before opset 9 a Constant holds only reals.
        if (node.is("Constant") || (round.opset() < 9 && !is_real(results[0].type())) || round.opset() == 0) {
            return false;
        }
        node.domain.clear();
        return round.rewrite(node, "Constant", {}, {edit::Attribute("value", std::move(results[0]))});
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (round.output(node, i).is_output) {
            return false;
        }
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (!node.outputs[i].empty()) {
            round.make_constant(round.output(node, i), std::move(results[i]));
        }
    }
    round.retire(node);
    return true;
}

ONNXLITE_LAZY bool store_constant(Round& round, edit::Node& node) {
    const edit::Attribute* value = node.is("Constant") ? node.attribute("value") : nullptr;
    if (value == nullptr || value->tensors.size() != 1) {
        return false;
    }
    Vector<edit::Initializer> results{value->tensors[0]};
    return store_results(round, node, results);
}

ONNXLITE_LAZY bool fold_known(Round& round, edit::Node& node) {
    if (marks_quantization(node) || has_subgraphs(node)) {
        return false;
    }
    Vector<edit::Initializer> results;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        const TensorInfo& info = round.output(node, i).info;
        if (!node.outputs[i].empty() && (!info.is_known() || !info.is_concrete())) {
            return false;
        }
        results.push_back(node.outputs[i].empty() ? edit::Initializer() : edit::Initializer({}, known_elements(info)));
    }
    return store_results(round, node, results);
}

/// What a tensor takes in a file.
ONNXLITE_LAZY int64_t stored_size_of(const TensorView& tensor) {
    return tensor.type() == DataType::String ? static_cast<int64_t>(deep_size(tensor))
                                             : raw_size_of(tensor.type(), tensor.shape());
}

/// Runs one node whose inputs are constants, as a model of its own.
ONNXLITE_LAZY Result<Outputs> evaluate_node(Round& round, const edit::Node& node) {
    const Optimization& optimization = round.optimization();
    edit::Document single;
    single.ir_version = optimization.document.ir_version;
    single.opsets = optimization.document.opsets;
    single.graph.nodes = {node};
    NameMap added;
    for (const std::string& name : node.inputs) {
        if (!name.empty() && added.insert(name, 0) == NameMap::absent) {
            single.graph.initializers.push_back(*round.value(name).constant);
        }
    }
    for (const std::string& name : node.outputs) {
        if (!name.empty()) {
            single.graph.outputs.emplace_back(name);
        }
    }
    Options options{.optimize = false};
    options.limits = optimization.options.limits;
    options.limits.max_buffer_bytes = std::min(options.limits.max_buffer_bytes, options.limits.max_folded_bytes);
    const Result<Model> model = single.to_model();
    return model ? run_once(optimization.add_runnable, *model, options, {}) : model.error();
}

/// The size of the constants that go away with the node, or nothing if it reads other values too.
ONNXLITE_LAZY std::optional<int64_t> bytes_freed_by(Round& round, const edit::Node& node) {
    int64_t bytes = 0;
    for (const std::string& name : node.inputs) {
        const ValueFacts& facts = round.value(name);
        if (!name.empty() && facts.constant == nullptr) {
            return std::nullopt;
        }
        bytes += !name.empty() && facts.readers == 1 ? raw_size_of(*facts.constant) : 0;
    }
    return bytes;
}

/// Whether the results are worth computing, as far as can be told before.
ONNXLITE_LAZY bool may_fold(Round& round, const edit::Node& node, int64_t freed) {
    const Schema* schema = round.output(node).schema;
    if (schema == nullptr || schema->random || marks_quantization(node) || has_subgraphs(node) ||
        node.attribute("sparse_value") != nullptr || (node.is("Constant") && round.output(node).is_output)) {
        return false;
    }
    int64_t growth = -freed;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        const TensorInfo& info = round.output(node, i).info;
        if (is_container(info.type)) {
            return false;
        }
        growth += info.is_concrete() ? raw_size_of(info.type, info.shape()) : 0;
    }
    return node.is("Constant") || round.may_grow(growth);
}

/// A node that fails stays, and fails when the model runs.
ONNXLITE_LAZY bool fold_by_kernel(Round& round, edit::Node& node) {
    const std::optional<int64_t> freed = bytes_freed_by(round, node);
    if (!freed || !may_fold(round, node, *freed)) {
        return false;
    }
    const Result<Outputs> outputs = evaluate_node(round, node);
    if (!outputs) {
        return false;
    }
    Vector<edit::Initializer> results;
    int64_t growth = -*freed;
    size_t next = 0;
    for (const std::string& name : node.outputs) {
        const Tensor result = name.empty() ? Tensor() : (*outputs)[next++];
        if (is_container(result.type())) {
            return false;
        }
        results.push_back({name, result});
        growth += node.is("Constant") ? 0 : stored_size_of(result);
    }
    if (!round.may_grow(growth) || !store_results(round, node, results)) {
        return false;
    }
    round.grow(growth);
    return true;
}

}  // namespace onnxlite::detail

// The values of a model that a run can be asked for, in the order in which they are computed.
#pragma once

#include <algorithm>

#include "onnxlite/graph/import.hpp"
#include "onnxlite/graph/sort.hpp"

namespace onnxlite::detail {

struct ComputedValue {
    std::string_view name;
    std::string_view node;
    std::string_view op_type;
    int step = 0;       ///< The position of its node in the sorted graph.
    int last_read = 0;  ///< That of its last reader; past the end for an output.
    int listed = 0;     ///< Its place in the file, which orders the values of one step.
};

/// Names point into the model.
ONNXLITE_LAZY
class ModelValues {
public:
    bool read(const ModelView& model, const Limits& limits, Error& error) {
        Graph graph;
        if (!import_model(model, {.limits = limits}, graph, error) || !sort(graph, error)) {
            return false;
        }
        prune(graph);
        for (const ValueId id : graph.blocks[Graph::main].inputs) {
            inputs.push_back(graph.values[id].name);
        }
        for (const ValueInfoView input : model.graph().inputs()) {
            accepted_.insert(input.name(), 0);
        }
        outputs = graph.output_names;
        list_computed(graph);
        return true;
    }

    bool accepts_input(std::string_view name) const { return accepted_.find(name) != NameMap::absent; }
    bool is_output(std::string_view name) const { return std::ranges::find(outputs, name) != outputs.end(); }

    /// Null unless a node computes it.
    const ComputedValue* find(std::string_view name) const {
        const int index = places_.find(name);
        return index != NameMap::absent ? &computed[index] : nullptr;
    }

    Vector<std::string_view> inputs;  ///< Those without an initializer.
    Vector<std::string_view> outputs;
    Vector<ComputedValue> computed;  ///< Those that the outputs depend on.

private:
    /// Of the nodes in the file's main graph, calls of functions included.
    void list_computed(const Graph& graph) {
        const Block& block = graph.blocks[Graph::main];
        Vector<int> steps(static_cast<size_t>(graph.values.size()), none);
        Vector<int> last_reads = steps;
        int step = 0;
        const auto mark = [&](const Vector<ValueId>& ids, Vector<int>& marks) {
            for (const ValueId id : ids) {
                if (id != none) {
                    marks[id] = step;
                }
            }
        };
        for (const NodeId id : block.nodes) {
            mark(graph.nodes[id].outputs, steps);
            mark(graph.nodes[id].inputs, last_reads);
            mark(graph.nodes[id].captures, last_reads);
            ++step;
        }
        mark(block.outputs, last_reads);
        for (NodeId id = 0; graph.is_top_level(id); ++id) {
            const Node& node = graph.nodes[id];
            for (const ValueId output : node.outputs) {
                const ValueId value = graph.resolve(output);
                if (value != none && steps[value] != none && last_reads[value] != none) {
                    computed.push_back({graph.values[output].name, node.name, node.op_type, steps[value],
                                        last_reads[value], static_cast<int>(computed.size())});
                }
            }
        }
        // std::stable_sort of g++ 12's library draws a warning from clang.
        std::sort(computed.begin(), computed.end(), [](const auto& a, const auto& b) {
            return a.step != b.step ? a.step < b.step : a.listed < b.listed;
        });
        for (size_t index = 0; index < computed.size(); ++index) {
            places_.insert(computed[index].name, static_cast<int>(index));
        }
    }

    NameMap accepted_;
    NameMap places_;
};

}  // namespace onnxlite::detail

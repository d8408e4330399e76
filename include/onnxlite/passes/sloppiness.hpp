// Finds what is legal but costly or sloppy. Each kind is reported once, with its count and its first example.
#pragma once

#include "onnxlite/model/model_view.hpp"
#include "onnxlite/passes/bind.hpp"

namespace onnxlite::detail {

/// The newest version of the file format that the reader was written against.
inline constexpr int newest_ir_version = 14;

class Sloppiness {
public:
    /// Call straight after the import, since sorting and pruning hide what it looks for.
    ONNXLITE_COLD Sloppiness(const ModelView& model, const Graph& graph, Faults faults)
        : model_(model), graph_(graph), faults_(faults) {
        NameMap names;
        for (NodeId id = 0; id < graph.nodes.size(); ++id) {
            const Node& node = graph.nodes[id];
            if (reads_ahead(id)) {
                unsorted_.add(id, node.name);
            }
            if (graph.is_top_level(id) && !node.name.empty() && names.insert(node.name, id) != NameMap::absent) {
                repeated_names_.add(id, node.name);
            }
            // A function rightly computes outputs that one of its calls leaves out.
            if (!node.is_dead && graph.file_nodes[id].call == none) {
                written_nodes_.push_back(id);
            }
        }
    }

    void report_file() const {
        const int64_t version = model_.ir_version();
        if (version < 1) {
            warn({FaultKind::IrVersion}, "the model states no IR version");
        } else if (version > newest_ir_version) {
            warn({FaultKind::IrVersion}, "the model has IR version ", version, ", and the newest that is known is ",
                 newest_ir_version, "; fields that came later are ignored");
        }
        report_initializers_as_inputs();
        warn_of(repeated_names_, FaultKind::RepeatedNodeNames, "node", "named like an earlier one");
    }

    /// Not for a graph with a cycle, which no order would mend.
    void report_order() const {
        warn_of(unsorted_, FaultKind::UnsortedNodes, "node", "unsorted, reading a value that a later node computes");
    }

    /// Once the graph is pruned to the model's own outputs.
    ONNXLITE_COLD void report_unused() const {
        Tally initializers;
        for (ValueId id = 0; id < graph_.values.size(); ++id) {
            const Value& value = graph_.values[id];
            if (value.constant != none && value.uses == 0 && !value.name.empty()) {
                initializers.add(none, value.name);
            }
        }
        Tally inputs;
        for (const ValueId id : graph_.blocks[Graph::main].inputs) {
            if (graph_.values[id].uses == 0) {
                inputs.add(none, graph_.values[id].name);
            }
        }
        Tally nodes;
        for (const NodeId id : written_nodes_) {
            if (graph_.nodes[id].is_dead) {
                nodes.add(id, graph_.nodes[id].name);
            }
        }
        warn_of(initializers, FaultKind::UnusedInitializers, "initializer", "unused, which only makes the file larger");
        warn_of(inputs, FaultKind::UnusedInputs, "input", "unused, yet must be given");
        warn_of(nodes, FaultKind::UnusedNodes, "node", "unused by any output, and neither checked nor run");
    }

    /// Once the graph is pruned.
    ONNXLITE_COLD void report_operators(const OpRegistry& registry) const {
        Tally too_new;
        for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
            const Node& node = graph_.nodes[id];
            const RegisteredOp* op = node.is_dead ? nullptr : find_operator(registry, node);
            if (op == nullptr || !op->is_builtin) {
                continue;
            }
            if (node.version > 0 && node.version < op->definition->schema->since) {
                too_new.add(id, node.name);
            }
        }
        warn_of(too_new, FaultKind::OperatorNewerThanOpset, "node",
                "of an operator that the imported opset does not have yet");
    }

private:
    struct Tally {
        int64_t count = 0;
        NodeId node = none;
        std::string_view name;

        void add(NodeId example, std::string_view its_name) {
            if (count++ == 0) {
                node = example;
                name = its_name;
            }
        }
    };

    /// A list's nodes get their ids in the file's order, and before those of anything inside them.
    bool reads_ahead(NodeId id) const {
        for (const ValueId input : graph_.nodes[id].inputs) {
            if (input != none && graph_.values[input].producer > id) {
                return true;
            }
        }
        return false;
    }

    /// The graph's inputs are the file's, in order, without those that have an initializer.
    ONNXLITE_COLD void report_initializers_as_inputs() const {
        const Vector<ValueId>& required = graph_.blocks[Graph::main].inputs;
        size_t next = 0;
        Tally listed;
        for (const ValueInfoView input : model_.graph().inputs()) {
            if (next < required.size() && graph_.values[required[next]].name == input.name()) {
                ++next;
            } else {
                listed.add(none, input.name());
            }
        }
        const bool is_demanded = model_.ir_version() >= 1 && model_.ir_version() <= 3;
        warn_of(listed, is_demanded ? FaultKind::InitializersAsInputsOfOldIr : FaultKind::InitializersAsInputs,
                "initializer", "also listed as input; feeding one prepares the model a second time");
    }

    void warn(const Fault& fault, auto... parts) const { faults_.report(fault, ErrorCode::InvalidModel, parts...); }

    ONNXLITE_COLD void warn_of(const Tally& tally, FaultKind kind, const char* noun, const char* remark) const {
        if (tally.count == 0) {
            return;
        }
        Error& text = faults_.error();
        fail(text, ErrorCode::InvalidModel, tally.count, " ", noun, tally.count == 1 ? " (" : "s (first ");
        if (tally.node == none) {
            text.append(Quoted{tally.name});
        } else {
            text.append(&graph_.nodes[tally.node]);
        }
        text.append(tally.count == 1 ? ") is " : ") are ");
        text.append(remark);
        faults_.pass_on({kind, tally.node});
    }

    const ModelView& model_;
    const Graph& graph_;
    Faults faults_;
    Tally unsorted_;
    Tally repeated_names_;
    Vector<NodeId> written_nodes_;
};

}  // namespace onnxlite::detail

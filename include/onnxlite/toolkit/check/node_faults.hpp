// Finds the nodes that do not fit their inputs. What such a node computes has the type and shape that the file
// declares, or else none, and then nothing that depends on it is judged: one fault gives one finding.
#pragma once

#include "onnxlite/toolkit/check/finding_log.hpp"
#include "onnxlite/toolkit/edit/lenient_inference.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class NodeFaults {
public:
    NodeFaults(const GraphView& view, Graph& graph, FindingLog<>& log) : graph_(graph), log_(log) {
        for (const Repeated<ValueInfoView>& declarations : {view.outputs(), view.value_info()}) {
            for (const ValueInfoView declaration : declarations) {
                declared_names_.insert(declaration.name(), static_cast<int>(declared_.size()));
                declared_.push_back(declaration.type());
            }
        }
    }

    /// The graph is bound, and the log has what was found so far. `fatal` is the node at which a load stopped, if any.
    void find(const OpRegistry& registry, const Limits& limits, NodeId fatal) {
        for (const Fault& fault : log_.errors()) {
            if (fault.node != none && !leaves_node_whole(fault)) {
                graph_.nodes[fault.node].is_faulty = true;
            }
        }
        LenientInference inference(graph_, registry, limits);
        inference.acts_as_load = true;
        inference.on_value = [this](ValueId id, bool is_inferred) {
            if (!is_inferred) {
                graph_.values[id].info = declared(graph_.values[id]);
            }
        };
        inference.on_fault = [this](const Node& node, const Error& error) { note(node, error); };
        inference.run();
        for (const Refusal& refusal : refusals_) {
            const Node* holder = tolerant_holder_of(refusal.node);
            if (holder == nullptr || refusal.node == fatal) {
                log_.on_fault({refusal.kind, refusal.node}, refusal.error);
            } else if (!infos_.read(holder->input(0)).is_known()) {  // Otherwise its branch is never taken.
                log_.on_fault({FaultKind::FailsWhenRun, refusal.node}, refusal.error);
            }
        }
    }

private:
    struct Refusal {
        NodeId node;
        FaultKind kind;
        Error error;
    };

    /// The fault lies in the opset or in an input, so the node itself can still be inferred.
    bool leaves_node_whole(const Fault& fault) const {
        const Attributes& attributes = graph_.nodes[fault.node].attributes;
        const auto holds_it = [&](const Attribute& attribute) { return attribute.tensor == fault.value; };
        return fault.kind == FaultKind::OpsetTooNew ||
               (fault.value != none && std::none_of(attributes.begin(), attributes.end(), holds_it));
    }

    TensorInfo declared(const Value& value) const {
        const bool is_top_level = value.producer != none && graph_.is_top_level(value.producer);
        const int index = is_top_level ? declared_names_.find(value.name) : NameMap::absent;
        const TensorInfo info = index == NameMap::absent ? TensorInfo() : info_from_type(declared_[index]);
        Shape smallest;
        for (const Dim dim : info.dims) {
            smallest.push_back(dim.is_known() ? dim.value() : 1);
        }
        return info.ranked && !info.dims.overflowed() && smallest.is_valid() ? info : TensorInfo();
    }

    /// A node with subgraphs passes on the error of a node inside them, which has mostly been noted by then.
    void note(const Node& node, const Error& error) {
        const NodeId culprit = culprit_of(error) != none ? culprit_of(error) : node.source.node;
        if (!std::exchange(is_noted_[culprit], true)) {
            refusals_.push_back({culprit, kind_of(graph_.nodes[culprit], error), error});
        }
    }

    /// A node that is refused even without its operator's own inference has inputs of the wrong types.
    FaultKind kind_of(Node node, const Error& error) {
        OpDefinition schema_alone = *node.op;
        schema_alone.infer = nullptr;
        node.op = &schema_alone;
        Error ignored;
        return infer_node(node, infos_, ignored) ? fault_kind_of(error.code(), FaultKind::InvalidNode)
                                                 : FaultKind::TypeMismatch;
    }

    /// The innermost node around this one that is sound all the same, as an If with one good branch is; or null.
    const Node* tolerant_holder_of(NodeId id) const {
        while ((id = graph_.file_nodes[id].parent) != none) {
            if (!graph_.nodes[id].subgraphs.empty() && !graph_.nodes[id].is_faulty) {
                return &graph_.nodes[id];
            }
        }
        return nullptr;
    }

    Graph& graph_;
    FindingLog<>& log_;
    InfoStore infos_ = InfoStore::inside(graph_);
    NameMap declared_names_;
    Vector<TypeView> declared_;
    Vector<bool> is_noted_ = Vector<bool>(graph_.file_nodes.size(), false);
    std::vector<Refusal> refusals_;
};

}  // namespace onnxlite::detail

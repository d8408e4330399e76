// Lowers a graph as a load does, one node at a time, and goes on past the nodes that are refused.
// What such a node computes has the type and shape that the file declares, or else none, and then nothing that
// depends on it is judged: one fault gives one finding.
#pragma once

#include <optional>

#include "onnxlite/passes/sweep.hpp"
#include "onnxlite/toolkit/check/finding_log.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class LenientLowering {
public:
    LenientLowering(const GraphView& view, Graph& graph, const OpRegistry& registry, const PassOptions& options,
                    FindingLog<>& log)
        : graph_(graph),
          registry_(registry),
          options_(options),
          log_(log),
          infos_(InfoStore::inside(graph)),
          file_nodes_(graph.nodes.size()),
          main_nodes_(static_cast<NodeId>(view.nodes().size())),
          one_node_(graph.blocks.add()) {
        for (const Repeated<ValueInfoView>& declarations : {view.outputs(), view.value_info()}) {
            for (const ValueInfoView declaration : declarations) {
                declared_names_.insert(declaration.name(), static_cast<int>(declared_.size()));
                declared_.push_back(declaration.type());
            }
        }
    }

    /// Takes a node out of the graph, and leaves what is declared of its outputs.
    void set_aside(NodeId id) {
        graph_.nodes[id].is_dead = true;
        for (const ValueId output : graph_.nodes[id].outputs) {
            if (output != none) {
                const std::string_view name = graph_.values[output].name;
                graph_.values[output] = {.name = name, .info = id < main_nodes_ ? declared(name) : TensorInfo()};
            }
        }
    }

    /// Every node that is not dead must be bound.
    void lower() {
        const Vector<NodeId> nodes = std::move(graph_.blocks[Graph::main].nodes);
        for (const NodeId id : nodes) {
            if (!graph_.nodes[id].is_dead && !lower(id)) {
                set_aside(id);
            }
        }
    }

private:
    /// Each fault inside a node's subgraphs takes another pass over them.
    static constexpr int most_faults_inside = 100;

    TensorInfo declared(std::string_view name) {
        const int index = declared_names_.find(name);
        TensorInfo info = index == NameMap::absent ? TensorInfo() : info_from_type(declared_[index]);
        Shape smallest;
        for (const Dim dim : info.dims) {
            smallest.push_back(dim.is_known() ? dim.value() : 1);
        }
        if (!info.ranked || info.dims.overflowed() || !smallest.is_valid()) {
            return {};
        }
        infos_.seal(info);
        return info;
    }

    bool is_typed(const Node& node) const {
        const auto has_type = [&](ValueId id) { return id == none || infos_.read(id).type != DataType::Undefined; };
        return std::all_of(node.inputs.begin(), node.inputs.end(), has_type);
    }

    bool follows_fault(NodeId id) const { return !log_.errors().empty() && !is_typed(graph_.nodes[id]); }

    bool lower(NodeId id) {
        for (int faults = 0; faults < most_faults_inside && !follows_fault(id); ++faults) {
            if (try_to_lower(id)) {
                return true;
            }
            const Error error = error_;
            const NodeId culprit = culprit_of(id, error);
            if (!follows_fault(culprit)) {
                log_.on_fault({kind_of(culprit, error), culprit}, error);
            }
            if (culprit == id) {
                break;
            }
            set_aside(culprit);
        }
        return false;
    }

    bool try_to_lower(NodeId id) {
        // A lowering that has failed does nothing more.
        if (!sweeper_ || sweeper_->lowering().has_failed()) {
            sweeper_.emplace(graph_, registry_, options_, error_);
        }
        Lowering& lowering = sweeper_->lowering();
        graph_.nodes[id].is_faulty = false;
        graph_.blocks[one_node_].nodes.assign(&id, 1);
        lowering.splice(one_node_, Graph::main);
        if (lowering.has_failed()) {
            return false;
        }
        for (const NodeId kept : lowering.take_kept()) {
            graph_.blocks[Graph::main].nodes.push_back(kept);
            warn_of_faults_inside(kept, id);
        }
        return true;
    }

    /// The live nodes of a node's subgraphs, at any depth.
    Vector<NodeId> nodes_inside(NodeId id) const {
        Vector<NodeId> inside;
        for (const BlockId subgraph : graph_.nodes[id].subgraphs) {
            graph_.for_each_block(subgraph, [&](BlockId block) {
                for (const NodeId inner : graph_.blocks[block].nodes) {
                    if (!graph_.nodes[inner].is_dead) {
                        inside.push_back(inner);
                    }
                }
            });
        }
        return inside;
    }

    /// A load puts up with a faulty branch, since no run may ever take it.
    void warn_of_faults_inside(NodeId id, NodeId origin) {
        for (const NodeId inner : nodes_inside(id)) {
            Error error;
            if (graph_.nodes[inner].is_faulty && is_typed(graph_.nodes[inner]) &&
                !infer_node(graph_.nodes[inner], infos_, error)) {
                const NodeId culprit = culprit_of(inner, error);
                log_.on_fault({FaultKind::FailsWhenRun, culprit < file_nodes_ ? culprit : origin}, error);
            }
        }
    }

    /// An error from inside a subgraph names its node, but nodes in different subgraphs can go by the same words.
    NodeId culprit_of(NodeId id, const Error& error) {
        NodeId culprit = id;
        for (const NodeId inner : nodes_inside(id)) {
            if (inner >= file_nodes_ || !is_about(error, graph_.nodes[inner])) {
                continue;
            }
            Error again;
            if (!infer_node(graph_.nodes[inner], infos_, again) && again.message() == error.message()) {
                return inner;
            }
            culprit = is_about(error, graph_.nodes[id]) ? id : inner;
        }
        return culprit;
    }

    /// A node that is refused even without its operator's own inference has inputs of the wrong types.
    FaultKind kind_of(NodeId id, const Error& error) {
        Node node = graph_.nodes[id];
        OpDefinition schema_alone = *node.op;
        schema_alone.infer = nullptr;
        node.op = &schema_alone;
        Error ignored;
        return infer_node(node, infos_, ignored) ? fault_kind_of(error.code(), FaultKind::InvalidNode)
                                                 : FaultKind::TypeMismatch;
    }

    Graph& graph_;
    const OpRegistry& registry_;
    const PassOptions& options_;
    FindingLog<>& log_;
    InfoStore infos_;
    NodeId file_nodes_;  // Later ones are made by the lowering.
    NodeId main_nodes_;
    BlockId one_node_;
    NameMap declared_names_;
    Vector<TypeView> declared_;
    Error error_;
    std::optional<Sweeper> sweeper_;
};

}  // namespace onnxlite::detail

// Takes each node from its opset to the target, one version at a time.
#pragma once

#include "onnxlite/ops/api/known_attributes.hpp"
#include "onnxlite/toolkit/convert/convert.hpp"
#include "onnxlite/toolkit/convert/rules.hpp"

namespace onnxlite::detail {

/// Whether a rule or a moved attribute concerns the operator on the way up from one opset to another.
ONNXLITE_LAZY bool changes_on_way_up(std::string_view op_type, int from, int to) {
    const auto concerns = [&](const auto& change) {
        return change.version > from && change.version <= to && is_listed(change.operators, op_type);
    };
    const auto acts = [&](const opset_rules::Rule& rule) { return rule.up != nullptr && concerns(rule); };
    return from < 6 || std::ranges::any_of(opset_rules::all(), acts) || std::ranges::any_of(moved_attributes, concerns);
}

ONNXLITE_LAZY
class OpsetConverter {
public:
    OpsetConverter(DocumentRewriter& rewriter, const OpRegistry& registry, int source, int target)
        : rewriter_(rewriter), registry_(registry), source_(source), target_(target) {}

    std::vector<edit::Obstacle> obstacles;

    /// Leaves the nodes unsorted.
    void convert(edit::Graph& graph) {
        rewriter_.walk(graph, [&](edit::Node& node) {
            for_each_subgraph(node, [&](edit::Graph& subgraph) { convert(subgraph); });
            if (canonical_domain(node.domain).empty()) {
                node.domain.clear();  // ONNX's checker does not know the default domain by its name.
                rewriter_.splice(converted(node));
            }
        });
    }

    /// Adds the node, or what takes its place, to `nodes`. Returns why that is impossible, if it is.
    std::string append(edit::Node node, int version, std::vector<edit::Node>& nodes) const {
        NodeRewriter r(node, target_, rewriter_);
        while (version != target_ && !r.is_replaced && r.obstacle.empty()) {
            if (version < target_) {
                step_up(r, ++version);
            } else {
                step_down(r, version--);
            }
        }
        for (size_t index = 0; index < r.added.size() && r.obstacle.empty(); ++index) {
            const std::string op_type = r.added[index].op_type;
            const std::string reason = append(std::move(r.added[index]), latest_opset, nodes);
            r.refuse(reason.empty() || op_type == node.op_type ? reason : "it takes " + op_type + ", where " + reason);
        }
        while (!node.inputs.empty() && node.inputs.back().empty() && !node.is("Loop")) {
            node.inputs.pop_back();
        }
        if (!r.is_replaced) {
            nodes.push_back(std::move(node));
        }
        return r.obstacle;
    }

private:
    /// What takes the node's place. It may be moved there.
    std::vector<edit::Node> converted(edit::Node& node) {
        edit::Obstacle obstacle{node.name, node.op_type, node.output(), "ONNX has no such operator"};
        const bool is_foldable = node.outputs.size() == 1 && !rewriter_.output(node).is_output;
        std::vector<edit::Node> nodes;
        if (std::string unknown = unknown_attribute(node); !unknown.empty()) {
            obstacle.reason = std::move(unknown);
        } else if (const int version = version_of(node); version > 0) {
            obstacle.reason = append(std::move(node), version, nodes);
        }
        if (obstacle.reason.empty()) {
            return nodes;
        }
        // Arithmetic on shapes that are fixed needs no operator.
        if (const std::optional<Tensor> known = is_foldable ? rewriter_.constant(obstacle.output) : std::nullopt) {
            rewriter_.make_constant(rewriter_.value(obstacle.output), {{}, *known});
        } else {
            obstacles.push_back(std::move(obstacle));
        }
        return {};
    }

    /// A rule would drop such an attribute, or the target would give it a meaning. Empty if there is none.
    std::string unknown_attribute(const edit::Node& node) const {
        const RegisteredOp* op = registry_.find(node.op_type, op_kind({}, node.op_type));
        for (size_t index = 0; op != nullptr && op->is_builtin && index < node.attributes.size(); ++index) {
            const AttributeLookup lookup(*op->definition->schema, node.attributes[index].name, source_);
            if (lookup.is_refused()) {
                return std::string(Error(ErrorCode::InvalidModel, lookup).message());
            }
        }
        return {};
    }

    /// Some tools write an operator under an opset that does not have it yet, or no longer does.
    int version_of(const edit::Node& node) const {
        const int first = node.is("MeanVarianceNormalization") ? 1 : first_opset_of(node.op_type);
        const int last = node.is("Upsample") ? 9 : node.is("Scatter") ? 10 : latest_opset;
        return source_ == target_ ? target_ : first == 0 ? 0 : std::clamp(source_, first, last);
    }

    static bool applies(const auto& change, int version, const NodeRewriter& r) {
        return change.version == version && !r.is_replaced && is_listed(change.operators, r.node.op_type);
    }

    static void step_up(NodeRewriter& r, int version) {
        if (version == 5 || version == 6) {
            r.node.unset("consumed_inputs");
        }
        for (const opset_rules::Rule& rule : opset_rules::all()) {
            if (rule.up != nullptr && applies(rule, version, r)) {
                rule.up(r);
            }
        }
        for (const MovedAttribute& moved : moved_attributes) {
            if (applies(moved, version, r)) {
                move_attribute_to_input(r, moved);
            }
        }
    }

    static void step_down(NodeRewriter& r, int version) {
        for (const opset_rules::Rule& rule : opset_rules::all()) {
            if (rule.down != nullptr && applies(rule, version, r)) {
                rule.down(r);
            }
        }
        for (const MovedAttribute& moved : moved_attributes) {
            if (applies(moved, version, r)) {
                move_input_to_attribute(r, moved);
            }
        }
        for (const history::NewOperators& added : history::new_operators) {
            if (applies(added, version, r)) {
                refuse_before(r, "the operator", version);
            }
        }
        if (!r.is_replaced) {
            drop_new_attributes(r, version);
            drop_new_operands(r, version);
            avoid_new_types(r, version);
        }
    }

    DocumentRewriter& rewriter_;
    const OpRegistry& registry_;
    int source_;
    int target_;
};

}  // namespace onnxlite::detail

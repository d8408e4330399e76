// The time of each node of a file, from the steps of a profile.
#pragma once

#include <cmath>

#include "onnxlite/toolkit/inspect/families.hpp"
#include "onnxlite/toolkit/inspect/inspect.hpp"
#include "onnxlite/toolkit/inspect/previews.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class NodeTimes {
public:
    NodeTimes(const Outline& outline, std::span<const StepProfile> steps) : seconds_(outline.nodes.size(), 0.0) {
        NameMap names;
        Vector<bool> is_claimed(outline.nodes.size(), false);
        for (int id = 0; !steps.empty() && id <= last_index_of(outline.nodes); ++id) {
            names.insert(item_at(outline.nodes, id).view.name(), id);
        }
        for (const StepProfile& step : steps) {
            const int named = node_of(outline, step, names);
            const int node = named != none && step.multiply_adds > 0 ? claim_layer(outline, named, is_claimed) : named;
            const double seconds = std::isfinite(step.seconds) ? std::max(step.seconds, 0.0) : 0;
            total_ += seconds;
            if (node != none) {
                item_at(seconds_, node) += seconds;
                most_ = std::max(most_, item_at(seconds_, node));
            }
        }
    }

    bool empty() const { return total_ == 0; }
    double seconds(int node) const { return item_at(seconds_, node); }

    /// The root spreads the many short steps over more of the scale.
    std::string colour(int node) const {
        return seconds(node) > 0 ? heat_colour(std::sqrt(seconds(node) / most_)) : "#eceef1";
    }

    /// As in "0.125 ms, 3.4%". Empty for a node that has no step of its own.
    std::string label(int node) const {
        if (seconds(node) == 0) {
            return {};
        }
        return rounded(1e3 * seconds(node), 4) + " ms, " + rounded(100 * seconds(node) / total_, 1) + "%";
    }

private:
    /// Names may be missing or repeated, so the position decides wherever the name agrees with it.
    static int node_of(const Outline& outline, const StepProfile& step, const NameMap& names) {
        const bool is_in_main = step.node_index >= 0 && step.node_index <= last_index_of(outline.graphs[0].nodes);
        const bool may_be_inlined = step.node.empty() && outline.graphs.back().is_in_function;
        if (is_in_main && !may_be_inlined && item_at(outline.nodes, step.node_index).view.name() == step.node) {
            return step.node_index;
        }
        return step.node.empty() ? none : names.find(step.node);
    }

    /// A fused step is named after its last node, such as a Relu, while the time is that of the layer before it.
    static int claim_layer(const Outline& outline, int last, Vector<bool>& is_claimed) {
        constexpr size_t most_fused = 32;
        std::vector<int> queue = {last};
        for (size_t next = 0; next < queue.size(); ++next) {
            const Outline::Node& node = item_at(outline.nodes, queue[next]);
            if (&drawn_family_of(node.view.op_type()) == &drawn_families[0]) {
                if (!std::exchange(is_claimed[queue[next]], true) || next == 0) {
                    return queue[next];
                }
                continue;
            }
            for (const int input : node.inputs) {
                if (input != none && item_at(outline.values, input).producer != none && queue.size() < most_fused) {
                    queue.push_back(item_at(outline.values, input).producer);
                }
            }
        }
        return last;
    }

    static std::string rounded(double number, int decimals) {
        char text[32];
        return {
            text,
            std::to_chars(text, text + sizeof text, std::min(number, 1e15), std::chars_format::fixed, decimals).ptr};
    }

    std::vector<double> seconds_;
    double total_ = 0;
    double most_ = 0;
};

}  // namespace onnxlite::detail

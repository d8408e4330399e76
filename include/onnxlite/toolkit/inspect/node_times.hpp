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
        const NodeFinder finder(outline);
        for (const StepProfile& step : steps) {
            const int node = finder.at(step.node_offset);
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
    static std::string rounded(double number, int decimals) {
        char text[longest_number_text];
        return {text, write_rounded(text, std::min(number, 1e15), decimals)};
    }

    std::vector<double> seconds_;
    double total_ = 0;
    double most_ = 0;
};

}  // namespace onnxlite::detail

// Keeps the memory of a device's independent steps apart, so that sharing the arena costs them no barrier.
#pragma once

#include "onnxlite/plan/arena.hpp"
#include "onnxlite/plan/plan.hpp"

namespace onnxlite::detail {

/// A wave is steps in a row of which none reads another's results. Until `Lifetimes::finish` has placed them, the
/// `base` of a slot is its region.
ONNXLITE_LAZY
class DeviceWaves {
public:
    /// Marks the regions that several steps read in their last wave, which none may then overwrite.
    ONNXLITE_COLD constexpr DeviceWaves(const Plan& plan, const Graph& graph, Vector<Region>& regions)
        : starts_(plan.steps.size()) {
        Vector<int> last_reader(regions.size(), none);
        int start = 0;
        for (int step = 0; step < static_cast<int>(plan.steps.size()); ++step) {
            Vector<int> read;
            for (int i = 0; i < graph.nodes[plan.steps[step].node].input_count(); ++i) {
                const Slot& slot = plan.slots[plan.operands[plan.steps[step].first_operand + i]];
                if (slot.home == Home::Arena && regions[slot.base].is_on_device()) {
                    read.push_back(slot.base);
                    start = regions[slot.base].first_step >= start ? step : start;
                }
            }
            starts_[step] = start;
            for (const int region : read) {
                if (last_reader[region] != step) {
                    regions[region].is_shared = std::exchange(last_reader[region], step) >= start;
                }
            }
        }
    }

    /// Lets each region on the device live to the end of its last wave.
    ONNXLITE_COLD constexpr void prolong(Vector<Region>& regions) const {
        Vector<int> ends(starts_.size());
        for (int step = 0; step < static_cast<int>(starts_.size()); ++step) {
            ends[starts_[step]] = step;
        }
        for (Region& region : regions) {
            if (region.is_on_device() && region.last_step < static_cast<int>(starts_.size())) {
                region.last_step = ends[starts_[region.last_step]];
            }
        }
    }

private:
    Vector<int> starts_;  // For each step, the first of its wave.
};

}  // namespace onnxlite::detail

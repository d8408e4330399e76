// The branches into which a growing range of steps falls, and the time that running them side by side would save.
#pragma once

#include "onnxlite/plan/step_cost.hpp"

namespace onnxlite::detail {

/// A branch keeps the number that `start` gave it. After `join`, `root` leads from either number to the joint one.
ONNXLITE_LAZY
class BranchSet {
public:
    constexpr void clear() {
        started_ = count_ = 0;
        largest_loss_ = 0;
    }

    constexpr int count() const { return count_; }
    constexpr int started() const { return started_; }
    constexpr bool is_full() const { return started_ == most_branches; }
    constexpr double time_of(int branch) const { return branches_[branch].cost.alone; }

    constexpr int start() {
        branches_[started_] = {started_, {}};
        ++count_;
        return started_++;
    }

    constexpr int root(int branch) const {
        while (branches_[branch].parent != branch) {
            branch = branches_[branch].parent;
        }
        return branch;
    }

    /// Both are roots.
    constexpr int join(int a, int b) {
        const int kept = std::min(a, b);
        const int ended = std::max(a, b);
        branches_[kept].cost.add(branches_[ended].cost);
        branches_[ended] = {kept, {}};
        --count_;
        return kept;
    }

    constexpr void add_step(int branch, const StepCost& cost) {
        branches_[branch].cost.add(cost);
        largest_loss_ = std::max(largest_loss_, cost.alone - cost.shared);
    }

    /// Against running the steps in turn, each shared among the threads. It is 0 unless the gain is clear.
    constexpr double gain(int threads) const {
        constexpr double least_share = 0.05;
        if (count_ < 2) {
            return 0;
        }
        StepCost all;
        StepCost longest;
        double second = 0;
        for (int i = 0; i < started_; ++i) {
            const StepCost& cost = branches_[i].cost;
            all.add(cost);
            second = std::max(second, std::min(cost.alone, longest.alone));
            longest = cost.alone > longest.alone ? cost : longest;
        }
        // Once the others have ended, the longest branch finishes its step, and shares those after it among threads.
        const double others = std::max(second, (all.alone - longest.alone) / (threads - 1));
        const double rest = longest.alone - others;
        const double together =
            rest <= 0 ? std::max(second, all.alone / threads)
                      : std::min(longest.alone, others + rest * longest.shared / longest.alone + largest_loss_ / 2);
        const double saved = all.shared - together - 2 * StepCost::launch;
        return saved > least_share * all.shared ? saved : 0;
    }

private:
    struct Branch {
        int parent = 0;
        StepCost cost = {};
    };

    Branch branches_[most_branches] = {};
    int started_ = 0;
    int count_ = 0;
    double largest_loss_ = 0;  // Of one step, by not being shared.
};

}  // namespace onnxlite::detail

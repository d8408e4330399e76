// Finds the ranges of a plan's steps that fall into independent branches, where running those at once saves time.
#pragma once

#include "onnxlite/plan/arena.hpp"
#include "onnxlite/plan/branch_set.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class ForkFinder {
public:
    /// The `base` of an arena slot is still a region. A revised plan has the same steps with the same dependencies, so
    /// it keeps its forks until its work has changed by a quarter.
    ONNXLITE_COLD constexpr void find(Plan& plan, const Graph& graph, const Vector<Region>& regions, int threads) {
        threads_ = threads;
        const double work = weigh_steps(plan, graph);
        if (work <= 1.25 * plan.work_at_search && plan.work_at_search <= 1.25 * work) {
            return;
        }
        plan.work_at_search = work;
        plan.drop_forks();
        link_steps(plan, graph, regions);
        choose_ranges();
        for (int end = step_count(); end > 0;) {
            const int first = best_[end].first;
            if (first != none) {
                plan.forks.push_back({first, end});
            }
            end = first != none ? first : end - 1;
        }
        std::reverse(plan.forks.begin(), plan.forks.end());
        for (int fork = 0; fork < static_cast<int>(plan.forks.size()); ++fork) {
            write_branches(plan, fork);
        }
    }

    constexpr void leave_room(Plan& plan) {
        leave_room_in(steps_, best_);
        producers_.reserve(std::bit_ceil(2 * plan.operands.size() + 16));
        plan.forks.reserve(std::bit_ceil(steps_.size() + 8));
        plan.branch_starts.reserve(std::bit_ceil(2 * steps_.size() + 16));
    }

private:
    struct Facts {
        StepCost cost = {};
        bool may_fork = false;
        int first_producer = 0;  // In `producers_`.
        int producer_count = 0;
        int readers = 0;
        int last_start = none;  // In a range that begins with this step, the last one that can start a branch.
        int branch = none;      // In the latest scan.
    };

    /// The best choice for the steps before an index.
    struct Choice {
        double gain = 0;
        int first = none;  // Of a fork that ends there.
    };

    // Sharing a longer step wastes next to nothing, and in a branch it would need memory of its own.
    static constexpr double longest_step = 400'000;
    static constexpr int most_steps = 4096;

    constexpr int step_count() const { return static_cast<int>(steps_.size()); }

    constexpr std::span<const int> producers_of(int step) const {
        return {producers_.data() + steps_[step].first_producer, static_cast<size_t>(steps_[step].producer_count)};
    }

    constexpr double weigh_steps(const Plan& plan, const Graph& graph) {
        double work = 0;
        steps_.clear();
        for (const Step& step : plan.steps) {
            const Node& node = graph.nodes[step.node];
            const bool is_free = may_run_in_branch(plan, step, node);
            const StepCost cost = is_free ? cost_of(plan, step, node, threads_) : StepCost();
            steps_.push_back({cost, is_free && (cost.alone < longest_step || step.request.is_serial)});
            work += cost.alone;
        }
        return work;
    }

    constexpr void link_steps(const Plan& plan, const Graph& graph, const Vector<Region>& regions) {
        producers_.clear();
        int earliest = 0;  // At which a range with this step can begin.
        for (int index = 0; index < step_count(); ++index) {
            const Step& step = plan.steps[index];
            const Node& node = graph.nodes[step.node];
            int latest = none;
            steps_[index].first_producer = static_cast<int>(producers_.size());
            for (const int slot : operands_of(plan, step, node).first(node.inputs.size())) {
                const Slot& input = plan.slots[slot];
                if (input.home == Home::Arena && regions[input.base].first_step < index) {
                    producers_.push_back(regions[input.base].first_step);
                    ++steps_[producers_.back()].readers;
                    ++steps_[index].producer_count;
                    latest = std::max(latest, producers_.back());
                }
            }
            if (steps_[index].may_fork) {
                steps_[std::max(latest + 1, earliest)].last_start = index;
            } else {
                earliest = index + 1;
            }
        }
        for (int index = 1; index < step_count(); ++index) {
            steps_[index].last_start = std::max(steps_[index].last_start, steps_[index - 1].last_start);
        }
    }

    /// Picks the ranges with the largest sum of gains. The credit keeps the time linear in the number of steps.
    constexpr void choose_ranges() {
        constexpr int credit_per_step = 32;
        int64_t credit = 1 << 18;
        best_.clear();
        best_.resize(steps_.size() + 1);
        for (int first = 0; first < step_count(); ++first) {
            credit += credit_per_step;
            if (credit > 0 && is_worth_a_scan(first)) {
                credit -= scan(first, std::min(step_count(), first + most_steps));
            }
            if (best_[first].gain >= best_[first + 1].gain) {
                best_[first + 1] = {best_[first].gain, none};
            }
        }
    }

    /// A range that begins in the middle of a chain is no better than one that begins a step earlier.
    constexpr bool is_worth_a_scan(int first) const {
        return steps_[first].last_start > first && (first == 0 || !steps_[first - 1].may_fork ||
                                                    steps_[first - 1].readers != 1 || best_[first].first != none);
    }

    /// Sorts the steps from `first` on into branches, and offers each range that ends before branches meet. Returns the
    /// number of steps and inputs that it looked at.
    constexpr int64_t scan(int first, int end) {
        branches_.clear();
        int64_t effort = 0;
        int index = first;
        for (; index < end && steps_[index].may_fork; ++index) {
            if (branches_.count() == 1 && index > steps_[first].last_start) {
                break;
            }
            const int joined = join_producers(first, index);
            if (joined == none && branches_.is_full()) {
                break;
            }
            steps_[index].branch = joined != none ? joined : branches_.start();
            branches_.add_step(steps_[index].branch, steps_[index].cost);
            effort += 1 + steps_[index].producer_count;
        }
        offer(first, index);
        return effort;
    }

    /// The branch that a step continues, or `none`.
    constexpr int join_producers(int first, int index) {
        int joined = none;
        bool is_offered = false;
        for (const int producer : producers_of(index)) {
            const int branch = producer >= first ? branches_.root(steps_[producer].branch) : joined;
            if (joined != none && branch != joined && !std::exchange(is_offered, true)) {
                offer(first, index);
            }
            joined = joined == none || branch == joined ? branch : branches_.join(joined, branch);
        }
        return joined;
    }

    constexpr void offer(int first, int end) {
        const double gain = branches_.gain(threads_);
        if (gain > 0 && best_[first].gain + gain > best_[end].gain) {
            best_[end] = {best_[first].gain + gain, first};
        }
    }

    constexpr void write_branches(Plan& plan, int index) {
        Fork& fork = plan.forks[index];
        scan(fork.first, fork.end);
        fork.first_branch = static_cast<int>(plan.branch_starts.size());
        fork.branches = branches_.count();
        plan.branch_starts.resize(plan.branch_starts.size() + static_cast<size_t>(fork.branches), fork.end);
        int numbers[most_branches] = {};
        number_branches(numbers);
        for (int at = fork.end - 1; at >= fork.first; --at) {
            Step& step = plan.steps[at];
            step.fork = index;
            step.gains_by_sharing = steps_[at].cost.shared < steps_[at].cost.alone;
            step.branch = numbers[branches_.root(steps_[at].branch)];
            step.next_in_branch = std::exchange(plan.branch_starts[fork.first_branch + step.branch], at);
        }
    }

    /// Each thread starts on a consecutive share of the numbers, so the longest branches go to the starts of the
    /// shares.
    constexpr void number_branches(int (&numbers)[most_branches]) const {
        InlineVector<int, most_branches> longest_first;
        for (int branch = 0; branch < branches_.started(); ++branch) {
            if (branches_.root(branch) != branch) {
                continue;
            }
            longest_first.push_back(branch);
            for (int at = longest_first.size() - 1;
                 at > 0 && branches_.time_of(longest_first[at - 1]) < branches_.time_of(branch); --at) {
                std::swap(longest_first[at - 1], longest_first[at]);
            }
        }
        int number = 0;
        for (int share = 0; share < std::min(threads_, most_branches); ++share) {
            for (int rank = share; rank < longest_first.size(); rank += threads_) {
                numbers[longest_first[rank]] = number++;
            }
        }
    }

    Vector<Facts> steps_;
    Vector<int> producers_;
    Vector<Choice> best_;
    BranchSet<> branches_;
    int threads_ = 1;
};

}  // namespace onnxlite::detail

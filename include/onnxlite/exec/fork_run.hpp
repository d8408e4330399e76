// Runs the branches of a fork at the same time, each on one thread.
#pragma once

#include "onnxlite/exec/live_plan.hpp"

namespace onnxlite::detail {

/// What a step in a branch may ask for. `may_run_in_branch` keeps out the steps that would need more.
class BranchServices final : public RunServices {
public:
    BranchServices(const Workspace& workspace, Error& branch_error) : watch_(workspace.watch) {
        isa = workspace.program.setup()->isa;
        error = &branch_error;
    }

    bool resize_output(const RunContext& /*context*/, int /*index*/, const Shape& /*shape*/) override {
        return refuse();
    }

    std::byte* keep(size_t /*bytes*/) override {
        refuse();
        return nullptr;
    }

    SubgraphRunner& subgraph(const RunContext& /*context*/, int /*index*/) override {
        return AbsentSubgraph::report(error);
    }

    bool is_cancelled() const override { return watch_.is_over(); }

private:
    bool refuse() { return fail(*error, ErrorCode::RunFailed, "its operator's schema does not say that it allocates"); }

    const Watch& watch_;
};

/// The runner still walks a fork's steps in their order. The first one sets the branches going, and each later one runs
/// only if its branch did not get that far. So a run reports the error that one thread would have met first.
ONNXLITE_LAZY
class ForkRun {
public:
    ForkRun(Workspace& workspace, const LivePlan& live, int fork, bool is_timed)
        : workspace_(workspace), live_(live), fork_(live.plan.forks[fork]), is_timed_(is_timed) {}

    /// In place of `LiveStep::call`, for a step of this fork.
    bool call(int index) {
        if (index == fork_.first) {
            run_branches();
        }
        const BranchProgress& progress = workspace_.branches[live_.plan.steps[index].branch];
        if (index < progress.next_step) {
            workspace_.branch_time = is_timed_ ? &workspace_.branch_times[index - fork_.first] : nullptr;
            return true;
        }
        if (progress.has_failed) {
            workspace_.error = progress.error;
            return false;
        }
        return live_.steps[index].call();
    }

private:
    ONNXLITE_NOINLINE void run_branches() {
        if (is_timed_) {
            workspace_.branch_times.resize(static_cast<size_t>(fork_.end - fork_.first));
        }
        alignas(64) std::atomic<int> unfinished = fork_.branches;
        workspace_.workers.for_each(fork_.branches, [&](int64_t branch, int worker) {
            run_branch(static_cast<int>(branch), worker, unfinished);
            unfinished.fetch_sub(1, std::memory_order_relaxed);
        });
    }

    /// The last branch stops early, since the idle threads can share its remaining steps.
    void run_branch(int branch, int worker, const std::atomic<int>& unfinished) const {
        BranchProgress& progress = workspace_.branches[branch];
        BranchServices services(workspace_, progress.error);
        int index = live_.plan.branch_starts[fork_.first_branch + branch];
        bool ok = true;
        while (ok && index < fork_.end && !workspace_.watch.is_over() &&
               !(live_.plan.steps[index].gains_by_sharing && unfinished.load(std::memory_order_relaxed) == 1)) {
            ok = run_step(index, services, worker);
            index = ok ? live_.plan.steps[index].next_in_branch : index;
        }
        progress.next_step = index;
        progress.has_failed = !ok;
    }

    bool run_step(int index, BranchServices& services, int worker) const {
        LiveStep step = live_.steps[index];
        StepFrame frame = frame_of(step.context);
        frame.services = &services;
        step.context = RunContext(frame);
        const double start = is_timed_ ? steady_seconds() : 0;
        const bool ok = step.call();
        if (is_timed_) {
            workspace_.branch_times[index - fork_.first] = {start, steady_seconds(), worker};
        }
        return ok;
    }

    Workspace& workspace_;
    const LivePlan& live_;
    const Fork& fork_;
    bool is_timed_;
};

}  // namespace onnxlite::detail

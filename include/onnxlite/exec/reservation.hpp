// Plans for the shapes of the ranges without running anything, to find the memory that they need and to reserve it.
#pragma once

#include "onnxlite/exec/block_runner.hpp"
#include "onnxlite/exec/shape_ranges.hpp"

namespace onnxlite::detail {

/// The most sizes of a range for which the plans are all kept.
ONNXLITE_LAZY int64_t most_kept_plans(const Graph& graph) {
    constexpr size_t most_nodes = 32768;  // In all the plans, which take about 700 bytes for each.
    size_t nodes = 0;
    graph.for_each_block(Graph::main, [&](BlockId id) { nodes += graph.blocks[id].nodes.size(); });
    return std::clamp<int64_t>(static_cast<int64_t>(most_nodes / std::max<size_t>(nodes, 1)), 1, most_on_diagonal + 1);
}

ONNXLITE_LAZY
class Reservation {
public:
    Reservation(Workspace& workspace, BlockRunner& main)
        : workspace_(workspace),
          graph_(workspace.program.graph()),
          main_(main),
          arena_bytes_(static_cast<size_t>(graph_.blocks.size()), -1),
          device_bytes_(arena_bytes_) {}

    /// `ranges` has one for each input of the main block.
    ONNXLITE_COLD bool measure(const Vector<ShapeRange>& ranges) {
        keeps_plans_ = true;
        const bool has_usual = plan_corner(ranges, &ShapeRange::usual, "usual");
        keeps_plans_ = false;
        if (!has_usual || !plan_corner(ranges, &ShapeRange::max, "max") ||
            !plan_corner(ranges, &ShapeRange::min, "min")) {
            return false;
        }
        const Vector<RangeSample> samples = sample_ranges(ranges);
        has_samples_ = !samples.empty();
        plan_samples(ranges, samples);
        if (is_worth_keeping_all(ranges, samples.size())) {
            keeps_plans_ = true;
            plan_samples(ranges, samples);
        }
        workspace_.planner.infos().reserve_elements();
        return true;
    }

    int64_t arena_bytes(BlockId id = Graph::main) const { return with_margin(arena_bytes_[id]); }

    /// Allocates and touches the arenas, and puts buffers for the outputs into the pool. The caller may hold the
    /// outputs of one run during the next, and the state those of a third.
    ONNXLITE_COLD bool reserve(bool has_state) {
        for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
            if (arena_bytes_[id] < 0) {
                continue;
            }
            BlockRunner& runner = id == Graph::main ? main_ : main_.runner_of(id);
            if (!touch(runner.arena().fit(workspace_, arena_bytes(id)), arena_bytes(id)) ||
                (device_bytes_[id] > 0 && !workspace_.device->reserve(id, with_margin(device_bytes_[id])))) {
                return false;
            }
        }
        Vector<Buffer> held;
        for (int run = 0; run < (has_state ? 3 : 2); ++run) {
            bool ok = hold(held, static_cast<int64_t>(main_.results().size() * sizeof(Tensor)));
            for (const ResultPlace& result : main_.results()) {
                ok = ok && hold(held, result.reserved_bytes);
            }
            if (!ok) {
                return false;
            }
        }
        workspace_.reserve_buffers();
        return true;
    }

private:
    /// A plan can depend on a short list of sizes that is only computed during a run. These stand in for it.
    static constexpr int64_t no_sizes[max_rank] = {};

    /// For the shapes between the samples.
    int64_t with_margin(int64_t bytes) const {
        return std::min(bytes + (has_samples_ ? bytes / 4 : 0), workspace_.planner.limit());
    }

    static bool touch(std::byte* memory, int64_t bytes) {
        if (memory != nullptr) {
            std::memset(memory, 0, static_cast<size_t>(bytes));
        }
        return memory != nullptr;
    }

    bool hold(Vector<Buffer>& held, int64_t bytes) {
        held.push_back(workspace_.allocate(bytes));
        return touch(held.back().data(), bytes);
    }

    void set_shape(size_t index, const Shape& shape) {
        const DataType type = graph_.values[graph_.blocks[Graph::main].inputs[index]].info.type;
        main_.set_input(static_cast<int>(index), {type, nullptr, shape});
    }

    /// Not every point is one that the model accepts, and a run there fails before it needs memory.
    void plan_samples(const Vector<ShapeRange>& ranges, const Vector<RangeSample>& samples) {
        for (const RangeSample& sample : samples) {
            for (size_t i = 0; i < ranges.size(); ++i) {
                set_shape(i, sample.shape_in(ranges[i]));
            }
            plan(main_, Graph::main);
        }
    }

    /// If the samples are every size that one dimension can have, runs then never plan.
    bool is_worth_keeping_all(const Vector<ShapeRange>& ranges, size_t samples) const {
        const Vector<int64_t> spans = spans_of(ranges);
        const auto count = static_cast<int64_t>(samples);
        return spans.size() == 1 && spans[0] < count && count <= most_kept_plans(graph_);
    }

    bool plan_corner(const Vector<ShapeRange>& ranges, Shape ShapeRange::* corner, const char* name) {
        for (size_t i = 0; i < ranges.size(); ++i) {
            set_shape(i, ranges[i].*corner);
        }
        if (plan(main_, Graph::main)) {
            return true;
        }
        const Error cause = workspace_.error;
        return fail(workspace_.error, cause.code(), "with every input at its ", name, " shape: ", cause.message());
    }

    ONNXLITE_COLD bool plan(BlockRunner& runner, BlockId id) {
        if (!runner.select_plan(keeps_plans_)) {
            return false;
        }
        if (!runner.live().is_kept) {
            runner.leave_room();
        }
        const LivePlan& live = runner.live();
        arena_bytes_[id] = std::max(arena_bytes_[id], live.plan.arena_bytes);
        device_bytes_[id] = std::max(device_bytes_[id], live.plan.device_bytes);
        for (size_t i = 0; id == Graph::main && i < live.plan.outputs.size(); ++i) {
            int64_t& reserved = runner.results()[i].reserved_bytes;
            reserved = std::max(reserved, bytes_of(live.plan.layouts[live.plan.outputs[i]]));
        }
        for (const Step& step : live.plan.steps) {
            const Node& node = graph_.nodes[step.node];
            for (const BlockId subgraph : node.subgraphs) {
                plan_branch(subgraph, live, step.first_operand + node.input_count() + node.output_count());
            }
        }
        return true;
    }

    /// Only a subgraph without inputs of its own can be planned ahead: its operator decides their shapes as it runs.
    ONNXLITE_COLD void plan_branch(BlockId id, const LivePlan& outer, int first_capture) {
        const Block& block = graph_.blocks[id];
        if (!block.inputs.empty()) {
            return;
        }
        BlockRunner& runner = main_.runner_of(id);
        for (size_t i = 0; i < block.capture_places.size(); ++i) {
            const int slot = outer.plan.operands[first_capture + block.capture_places[i]];
            const Layout& layout = outer.plan.layouts[slot];
            if (layout.count < 0) {
                return;
            }
            const void* data = no_sizes;
            if (outer.plan.slots[slot].home == Home::Literal) {
                data = outer.data[slot];
            }
            runner.set_input(static_cast<int>(i), {layout.type, data, layout.shape});
        }
        plan(runner, id);
    }

    Workspace& workspace_;
    const Graph& graph_;
    BlockRunner& main_;
    Vector<int64_t> arena_bytes_;  // For each block; -1 if it has not been planned.
    Vector<int64_t> device_bytes_;
    bool has_samples_ = false;
    bool keeps_plans_ = false;
};

}  // namespace onnxlite::detail

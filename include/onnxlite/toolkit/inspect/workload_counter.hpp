// Adds up what the steps of a plan say of their work and their memory.
#pragma once

#include "onnxlite/plan/constant_needs.hpp"
#include "onnxlite/plan/planner.hpp"
#include "onnxlite/toolkit/inspect/countable_graph.hpp"
#include "onnxlite/toolkit/inspect/inspect.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class WorkloadCounter {
public:
    WorkloadCounter(const Outline& outline, const OpRegistry& registry) : outline_(outline), registry_(registry) {}

    /// Arithmetic is that of the file's nodes, and memory that of the optimised graph which an executor runs.
    Result<Workload> count() {
        workload_.node_multiply_adds.resize(outline_.nodes.size());
        return count_arithmetic() && count_memory() ? Result<Workload>(std::move(workload_)) : error_;
    }

private:
    /// Calls `visit(block, plan)` for the main block, and for each subgraph that can be planned before a run.
    bool for_each_plan(const Graph& graph, const auto& visit) {
        Planner planner(graph, 1, {}, error_);
        bool is_planned = true;
        graph.for_each_block(Graph::main, [&](BlockId block) {
            const Vector<NodeId>& nodes = graph.blocks[block].nodes;
            if (!is_planned ||
                std::any_of(nodes.begin(), nodes.end(), [&](NodeId id) { return graph.nodes[id].is_faulty; })) {
                return;
            }
            Plan plan;
            planner.infos().forget();
            if (planner.plan_block(block, plan)) {
                visit(block, plan);
            } else {
                is_planned = block != Graph::main;
            }
        });
        return is_planned;
    }

    bool count_arithmetic() {
        CountableGraph source(outline_, registry_, error_);
        const auto count_steps = [&](BlockId block, const Plan& plan) {
            for (const Step& step : plan.steps) {
                const Node& node = source.graph.nodes[step.node];
                if (node.source.worker != none) {
                    item_at(workload_.node_multiply_adds, source.outlined_node(node.source.worker)) +=
                        step.request.multiply_adds;
                }
                workload_.multiply_adds += block == Graph::main ? step.request.multiply_adds : 0;
                workload_.is_complete = workload_.is_complete && !step.request.is_deferred && node.subgraphs.empty();
            }
        };
        const bool is_loaded = source.load(false);
        workload_.is_complete = source.is_whole;
        return is_loaded && for_each_plan(source.graph, count_steps);
    }

    static void add_bytes(int64_t& total, int64_t bytes) {
        total = std::min(total + std::max<int64_t>(bytes, 0), int64_t{1} << 62);  // A file may claim any size.
    }

    bool count_memory() {
        CountableGraph source(outline_, registry_, error_);
        if (!source.load(true)) {
            return false;
        }
        const Graph& graph = source.graph;
        const auto add_value = [&](int64_t& total, ValueId id) {
            add_bytes(total, id == none ? 0 : bytes_of(layout_of(graph.values[id].info)));
        };
        for (const ConstantNeed& need : constant_needs(graph)) {
            add_value(workload_.weight_bytes, need.after_prologue ? need.value : none);
        }
        for (const ValueId id : graph.blocks[Graph::prologue].outputs) {
            add_value(workload_.weight_bytes, id);
        }
        for (const ValueId id : source.missing_weights) {
            add_value(workload_.weight_bytes, id);
        }
        for (int i = 0; i < source.own_inputs; ++i) {
            add_value(workload_.working_bytes, graph.blocks[Graph::main].inputs[i]);
        }
        return for_each_plan(graph, [&](BlockId block, const Plan& plan) {
            add_bytes(workload_.working_bytes, plan.arena_bytes);
            for (const int slot : plan.outputs) {
                add_bytes(workload_.working_bytes, block == Graph::main ? bytes_of(plan.layouts[slot]) : 0);
            }
        });
    }

    const Outline& outline_;
    const OpRegistry& registry_;
    Workload workload_;
    Error error_;
};

}  // namespace onnxlite::detail

// Session: one program, with the plans and the memory that one thread needs to run it.
#pragma once

#include "onnxlite/exec/block_runner.hpp"
#include "onnxlite/exec/input_check.hpp"
#include "onnxlite/exec/placement.hpp"
#include "onnxlite/exec/shape_ranges.hpp"
#include "onnxlite/platform/clock.hpp"

namespace onnxlite::detail {

/// An input of the main block.
struct SessionInput {
    const Value* value = nullptr;
    const ShapeRange* range = nullptr;
    const TensorView* fed = nullptr;  ///< For the run that is being prepared.
    const History* ring = nullptr;    ///< If it is state that the program keeps as one.
};

class Session {
public:
    ONNXLITE_COLD Session(std::shared_ptr<const Program> shared, const Workers& workers)
        : program(std::move(shared)), workspace(*program, workers), main(workspace, Graph::main) {
        const Graph& graph = program->graph();
        for (const ValueId id : graph.blocks[Graph::main].inputs) {
            input_names_.insert(graph.values[id].name, static_cast<int>(inputs.size()));
            inputs.push_back({&graph.values[id]});
        }
        for (const Tie& tie : graph.ties) {
            if (tie.history.kind == History::Kind::Ring) {
                inputs[tie.input].ring = &tie.history;
                has_transposed_rings = has_transposed_rings || tie.history.is_transposed;
            }
        }
        for (const ShapeRange& range : program->setup()->options.ranges) {
            if (SessionInput* input = find_input(range.input)) {
                input->range = &range;
            }
        }
    }

    /// Null if the program has no such input.
    SessionInput* find_input(std::string_view name) {
        const int index = input_names_.find(name);
        return index != NameMap::absent ? &inputs[index] : nullptr;
    }

    /// With only some outputs asked for, an input that they do not depend on may be left out.
    bool is_needed(const SessionInput& input) const {
        return input.value->uses > 0 || program->setup()->options.outputs.empty();
    }

    bool check(const SessionInput& input, const TensorView& value) {
        return check_input(*input.value, value, workspace.error) &&
               (input.range == nullptr || check_in_range(*input.range, value.shape(), workspace.error));
    }

    /// Runs on what the inputs have been fed. `profile` may be null.
    bool run(Outputs& results, std::vector<StepProfile>* profile) {
        workspace.start_run();
        Buffer storage = workspace.allocate(static_cast<int64_t>(main.results().size() * sizeof(Tensor)));
        if (!storage || !set_inputs() || !(profile != nullptr ? run_profiled(*profile) : main.run()) ||
            !workspace.end_run()) {
            return false;
        }
        if (profile != nullptr && workspace.device != nullptr) {
            take_device_times<>(*workspace.device, *profile);
        }
        results = Outputs(program->output_names(), std::move(storage));
        for (size_t i = 0; i < results.size(); ++i) {
            if (!main.take_output(static_cast<int>(i), items_of(results)[i])) {
                return false;
            }
        }
        return true;
    }

    /// It allocates nothing, so it cannot fail.
    ONNXLITE_COLD void release_memory() {
        main.release_memory();
        workspace.release_memory();
    }

    const std::shared_ptr<const Program> program;
    Workspace workspace;
    BlockRunner main;
    Vector<SessionInput> inputs;
    bool has_transposed_rings = false;

private:
    bool set_inputs() {
        for (size_t i = 0; i < inputs.size(); ++i) {
            const TensorView* fed = inputs[i].fed;
            const Value& input = *inputs[i].value;
            const bool is_optional = input.info.type == DataType::Optional;
            if (fed == nullptr && !is_optional) {
                if (is_needed(inputs[i])) {
                    return fail(workspace.error, ErrorCode::InvalidInput, "the input ", Quoted{input.name},
                                " is missing; expected ", &input.info);
                }
                main.set_input(static_cast<int>(i), {input.info.type, nullptr, {0}});
                continue;
            }
            // An optional input may be given bare, or not at all.
            const bool is_bare = is_optional && (fed == nullptr || fed->type() != DataType::Optional);
            const TensorView value = is_bare ? TensorView(DataType::Optional, fed, {fed != nullptr ? 1 : 0}) : *fed;
            if (!check(inputs[i], value)) {
                return false;
            }
            main.set_input(static_cast<int>(i), value);
        }
        return true;
    }

    ONNXLITE_COLD bool run_profiled(std::vector<StepProfile>& profile) {
        profile.clear();
        workspace.planning_seconds = 0;
        workspace.unplanned_work = 0;
        workspace.branch_time = nullptr;
        const double start = steady_seconds();
        double before = start;
        return main.run([&](int index) {
            const double after = steady_seconds();
            const double planning = std::exchange(workspace.planning_seconds, 0);
            const BranchTime* in_branch = std::exchange(workspace.branch_time, nullptr);
            const BranchTime ran = in_branch != nullptr ? *in_branch : BranchTime{before + planning, after};
            const Plan& plan = main.plan();
            const Step& step = plan.steps[index];
            const Node& node = program->graph().nodes[step.node];
            const Shape& shape = plan.layouts[plan.operands[step.first_operand + node.input_count()]].shape;
            const int64_t offset =
                node.source.worker != none ? program->graph().file_nodes[node.source.worker].offset : -1;
            profile.push_back(
                {node.name, node.op_type, step.request.label, shape, ran.start - start, ran.end - ran.start,
                 step.request.multiply_adds + std::exchange(workspace.unplanned_work, 0), node.source.index,
                 program->source().offset_in_file(offset), planning, ran.thread, place_of(node), reason_of(node)});
            before = steady_seconds();
        });
    }

    NameMap input_names_;
};

}  // namespace onnxlite::detail

// Makes a Program: imports and rewrites the graph, then runs the prologue that prepares its weights.
#pragma once

#include "onnxlite/exec/weight_block.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY ONNXLITE_COLD bool run_prologue(Program& program, const Workers& workers, Error& error) {
    const Graph& graph = program.graph();
    Workspace workspace(program, workers);
    BlockRunner runner(workspace, Graph::prologue);
    bool ok = runner.select_plan();
    if (ok) {
        WeightBlock weights(workspace, runner);
        const auto after_step = [&](int step) {
            weights.after_step();
            program.release_inputs(graph.nodes[runner.plan().steps[step].node]);
        };
        ok = runner.run([&](int step) { weights.before_step(step); }, after_step) && workspace.end_run();
        if (ok) {
            weights.finish();
        }
    }
    const Vector<ValueId>& outputs = graph.blocks[Graph::prologue].outputs;
    for (size_t i = 0; ok && i < outputs.size(); ++i) {
        if (graph.values[outputs[i]].is_on_device) {
            continue;
        }
        Tensor result;
        ok = runner.take_output(static_cast<int>(i), result);
        if (ok) {
            program.set_precomputed(outputs[i], result);
        }
    }
    error = workspace.error;
    return ok;
}

/// `overridden` are the initializers that runs will be given. Null after a failure.
ONNXLITE_LAZY ONNXLITE_COLD std::shared_ptr<const Program> load_program(const ProgramSource& source, Graph built,
                                                                        const std::shared_ptr<const Setup>& setup,
                                                                        std::span<const std::string_view> overridden,
                                                                        const Workers& workers, Error& error) {
    auto program = std::make_shared<Program>(source, std::move(built), setup);
    if (source.check_unchanged() && program->load(overridden, error) && run_prologue(*program, workers, error) &&
        program->finish_loading(error)) {
        return program;
    }
    // A file that has changed can look broken in any way.
    if (const Result<void> unchanged = source.check_unchanged(); !unchanged) {
        error = unchanged.error();
    }
    return nullptr;
}

}  // namespace onnxlite::detail

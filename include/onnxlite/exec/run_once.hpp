// Lets a tool that is compiled once run a model with the caller's operator set.
#pragma once

#include "onnxlite/exec/executor.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY Result<Outputs> run_once(AddOperators add_runnable, const Model& model, const Options& options,
                                       std::span<const NamedTensor> inputs) {
    const Result<std::unique_ptr<EngineInterface>> engine = make_engine({.model = &model}, options, add_runnable);
    return engine ? (*engine)->run(inputs, {}) : engine.error();
}

}  // namespace onnxlite::detail

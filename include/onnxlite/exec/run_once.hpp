// Lets a tool that is compiled once run a model with the caller's operator set.
#pragma once

#include "onnxlite/exec/executor.hpp"

namespace onnxlite::detail {

using RunOnce = Result<Outputs> (*)(const Model& model, const Options& options, std::span<const NamedTensor> inputs);

template <class Ops>
Result<Outputs> run_once(const Model& model, const Options& options, std::span<const NamedTensor> inputs) {
    Result<Executor<Ops>> executor = Executor<Ops>::create(model, options);
    return executor ? executor->run(inputs) : executor.error();
}

}  // namespace onnxlite::detail

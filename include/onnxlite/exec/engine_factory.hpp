// Compiles an operator set into an Executor.
#pragma once

#include "onnxlite/exec/engine.hpp"
#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/closure.hpp"

namespace onnxlite::detail {

template <class Ops>
struct EngineFactory {
    static Result<std::unique_ptr<EngineInterface>> make(EngineSource source, const Options& options) {
        using Set = std::conditional_t<std::is_same_v<Ops, DefaultOps>, AllOps, OpSet<essential_ops, Ops>>;
        OpRegistry registry;
        Closure<AllOps, Set>::add(registry);
        return make_engine(source, options, std::move(registry));
    }
};

}  // namespace onnxlite::detail

// Defines what executor.hpp declares.
#pragma once

#include "onnxlite/exec/engine.hpp"

namespace onnxlite::detail {

ONNXLITE_ONCE Result<std::unique_ptr<EngineInterface>> make_engine(EngineSource source, const Options& options,
                                                                   AddOperators add_operators) {
    using Pointer = std::unique_ptr<EngineInterface>;
    return guard_allocations<Pointer>([&]() -> Result<Pointer> {
        if (source.builder != nullptr && error_of(*source.builder)) {
            return *error_of(*source.builder);
        }
        OpRegistry registry;
        add_operators(registry);
        auto engine = std::make_unique<Engine>(source, options, std::move(registry));
        Error error;
        return engine->start(error) ? Result<Pointer>(std::move(engine)) : error;
    });
}

}  // namespace onnxlite::detail

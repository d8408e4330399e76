// Defines what executor.hpp declares.
#pragma once

#include "onnxlite/exec/engine.hpp"
#include "onnxlite/exec/load_messages.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY Result<std::unique_ptr<EngineInterface>> start_engine(EngineSource source, const Options& options,
                                                                    AddOperators add_operators, Passes passes) {
    using Pointer = std::unique_ptr<EngineInterface>;
    return guard_allocations<Pointer>([&]() -> Result<Pointer> {
        if (source.builder != nullptr && error_of(*source.builder)) {
            return *error_of(*source.builder);
        }
        auto setup = std::make_shared<Setup>(options);
        setup->passes = passes;
        Error error;
        Result<Pointer> engine = setup->start(add_operators, error) ? Engine<>::load(source, setup) : error;
        if (engine && options.on_message && source.model != nullptr) {
            send_load_messages(*source.model, setup->registry, options);
        }
        return engine;
    });
}

ONNXLITE_ONCE Result<std::unique_ptr<EngineInterface>> make_engine(EngineSource source, const Options& options,
                                                                   AddOperators add_operators) {
    return start_engine(source, options, add_operators, run_passes);
}

}  // namespace onnxlite::detail

// Defines what executor.hpp declares.
#pragma once

#include "onnxlite/exec/engine.hpp"
#include "onnxlite/exec/load_messages.hpp"

namespace onnxlite::detail {

/// May throw `std::bad_alloc`.
ONNXLITE_LAZY Result<std::unique_ptr<EngineInterface>> load_engine(EngineSource source,
                                                                   const std::shared_ptr<Setup>& setup,
                                                                   AddOperators add_operators) {
    if (source.builder != nullptr && error_of(*source.builder)) {
        return *error_of(*source.builder);
    }
    Error error;
    Result<std::unique_ptr<EngineInterface>> engine =
        setup->start(add_operators, error) ? Engine<>::load(source, setup) : error;
    if (engine && setup->options.on_message && source.model != nullptr) {
        send_load_messages(*source.model, setup->registry, setup->options);
    }
    if (engine && setup->options.on_message) {
        send_placement_message((*engine)->placement, setup->options);
    }
    return engine;
}

ONNXLITE_LAZY Result<std::unique_ptr<EngineInterface>> start_engine(EngineSource source, const Options& options,
                                                                    AddOperators add_operators,
                                                                    decltype(&run_passes) passes) {
    return guard_allocations<std::unique_ptr<EngineInterface>>([&] {
        auto setup = std::make_shared<Setup>(options);
        setup->passes = passes;
        return load_engine(source, setup, add_operators);
    });
}

ONNXLITE_ONCE Result<std::unique_ptr<EngineInterface>> make_engine(EngineSource source, const Options& options,
                                                                   AddOperators add_operators) {
    return start_engine(source, options, add_operators, run_passes);
}

}  // namespace onnxlite::detail

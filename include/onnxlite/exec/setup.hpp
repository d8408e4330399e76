// Setup: the checked options and the operators that an executor and its clones have in common.
#pragma once

#include <algorithm>

#include "onnxlite/exec/callable_operator.hpp"
#include "onnxlite/exec/observe.hpp"
#include "onnxlite/exec/operators.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/plan/device.hpp"
#include "onnxlite/platform/cpu.hpp"
#include "onnxlite/platform/processors.hpp"
#include "onnxlite/platform/thread_pool.hpp"

namespace onnxlite::detail {

/// `run_passes`, or a function that edits the graph between its parts.
using Passes = std::function<decltype(run_passes)>;

class Setup {
public:
    explicit Setup(Options given) : options(std::move(given)), isa(options.isa.value_or(best_isa())) {}

    ONNXLITE_COLD bool start(AddOperators add_operators, Error& error) {
        if (!is_supported(isa)) {
            return fail(error, ErrorCode::Unsupported, "this processor or build lacks the instruction set ",
                        name_of(isa), isa == Isa::Scalar ? "; define ONNXLITE_HAS_SCALAR as 1 in every file" : "");
        }
        if (options.threads < 0 || options.threads > max_threads) {
            return fail(error, ErrorCode::InvalidArgument, "threads is ", options.threads, "; expected 0 to ",
                        max_threads);
        }
        threads = count_threads();
        // They come first, since the first of the user's operators to take a name keeps it.
        for (const CustomOperator& op : options.operators) {
            if (!add_callable(op, error)) {
                return false;
            }
        }
        if (options.observer && !add_callable(observer_operator(options.observer), error)) {
            return false;
        }
        add_operators(registry);
        if (options.device.is_cpu()) {
            return true;
        }
        device = interface_of(options.device)->join(registry, options.precision);
        return options.optimize || fail(error, ErrorCode::InvalidArgument,
                                        "a device runs only optimised graphs; leave optimize on, or use the CPU");
    }

    /// Empty for the graph's own. State has to be computed even if the caller does not ask for it.
    ONNXLITE_COLD Vector<std::string_view> chosen_outputs() const {
        Vector<std::string_view> names;
        for (const std::string& name : options.outputs) {
            names.push_back(name);
        }
        for (const State& state : options.state) {
            if (!names.empty() && std::find(names.begin(), names.end(), state.output) == names.end()) {
                names.push_back(state.output);
            }
        }
        return names;
    }

    Options options;  ///< The passes of a stream add to its state and its ranges.
    const Isa isa;
    int threads = 1;
    OpRegistry registry;
    Passes passes;
    std::shared_ptr<DeviceTarget> device;  ///< Null for the CPU.

private:
    static constexpr int max_threads = 1024;

    int count_threads() const {
#if ONNXLITE_HAS_OS
        return options.threads == 0 ? available_processors() : options.threads;
#else
        return 1;
#endif
    }

    ONNXLITE_COLD bool add_callable(const CustomOperator& op, Error& error) {
        if (!CallableOperator::check(op, error)) {
            return false;
        }
        callables_.push_back(std::make_unique<CallableOperator>(op));
        return registry.add(callables_.back()->registered()) ||
               fail(error, ErrorCode::InvalidArgument, "the custom operator ", Quoted{op.schema.name},
                    " is given twice");
    }

    Vector<std::unique_ptr<CallableOperator>> callables_;
};

}  // namespace onnxlite::detail

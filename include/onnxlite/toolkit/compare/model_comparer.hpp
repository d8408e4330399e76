// The code behind compare_models and compare_optimization.
//
// A value that is asked for cannot be fused away, so a run that returns every value is not the run that users get.
// The outputs therefore come from a run of their own. If they differ while no inner value does, a fusion is the
// cause, and it is found by cutting the graph in halves: all before a cut is fused as usual.
#pragma once

#include "onnxlite/exec/run_once.hpp"
#include "onnxlite/toolkit/compare/compare.hpp"
#include "onnxlite/toolkit/compare/model_values.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class ModelComparer {
public:
    ModelComparer(AddOperators add_runnable, const Model& first, const Model* second, const CompareOptions& options)
        : add_runnable_(add_runnable),
          options_(options),
          expected_{first, second != nullptr ? "the first model" : "without optimisation", options.executor},
          actual_{second != nullptr ? *second : first, second != nullptr ? "the second model" : "with optimisation",
                  options.executor} {
        expected_.options.precision = Precision::Float;
        if (second == nullptr) {
            expected_.options.optimize = false;
            expected_.options.device = {};
            actual_.options.optimize = true;
        }
    }

    Result<Comparison> compare(std::span<const NamedTensor> inputs) {
        const Limits& limits = options_.executor.limits;
        for (Side* side : {&expected_, &actual_}) {
            if (Error error; !side->values.read(side->model, limits, error)) {
                return side->blamed(error);
            }
        }
        share_inputs(inputs);
        const bool ok = compare_outputs() && (options_.outputs_only || compare_inner_values());
        return ok ? Result<Comparison>(std::move(result_)) : error_;
    }

private:
    struct Side {
        const Model& model;
        const char* label;
        Options options;
        ModelValues<> values = {};
        std::vector<NamedTensor> inputs = {};

        Error blamed(const Error& error) const { return Error(error.code(), label, ": ", error.message()); }
        bool has(std::string_view name) const { return values.find(name) != nullptr || values.is_output(name); }
    };

    /// What one value is called on each side.
    struct Pair {
        std::string_view expected;
        std::string_view actual;
    };

    /// An input that neither model knows goes to the first, whose run then refuses it.
    void share_inputs(std::span<const NamedTensor> inputs) {
        const Vector<std::string_view>& names = expected_.values.inputs;
        const Vector<std::string_view>& others = actual_.values.inputs;
        for (const NamedTensor& input : inputs) {
            const bool is_taken = actual_.values.accepts_input(input.name);
            const auto position = static_cast<size_t>(std::ranges::find(names, input.name) - names.begin());
            if (!is_taken || expected_.values.accepts_input(input.name)) {
                expected_.inputs.push_back(input);
            }
            if (is_taken) {
                actual_.inputs.push_back(input);
            } else if (position < names.size() && names.size() == others.size()) {
                actual_.inputs.push_back({others[position], input.value});
            }
        }
    }

    Vector<Pair> pair_outputs() {
        const Vector<std::string_view>& names = expected_.values.outputs;
        const Vector<std::string_view>& others = actual_.values.outputs;
        const auto is_renamed = [&](size_t index) {
            return names.size() == others.size() && !actual_.has(names[index]) && !expected_.has(others[index]);
        };
        Vector<Pair> pairs;
        const auto add = [&](std::string_view name, const Side& other) {
            if (other.has(name)) {
                pairs.push_back({name, name});
            } else {
                result_.unmatched_outputs.emplace_back(name);
            }
        };
        for (size_t index = 0; index < names.size(); ++index) {
            if (is_renamed(index)) {
                pairs.push_back({names[index], others[index]});
            } else {
                add(names[index], actual_);
            }
        }
        for (size_t index = 0; index < others.size(); ++index) {
            if (!is_renamed(index) && !expected_.values.is_output(others[index])) {
                add(others[index], expected_);
            }
        }
        return pairs;
    }

    bool compare_outputs() {
        const Vector<Pair> pairs = pair_outputs();
        if (pairs.empty()) {
            return fail(error_, ErrorCode::InvalidArgument, "the models have no output in common");
        }
        result_.value_count = pairs.size();
        return run_both(pairs, result_.first_difference, &result_.outputs);
    }

    bool compare_inner_values() {
        Vector<Pair> pairs;
        for (const ComputedValue& value : expected_.values.computed) {
            if (actual_.has(value.name)) {
                shared_.push_back(&value);
                pairs.push_back({value.name, value.name});
                const bool is_counted = expected_.values.is_output(value.name) || actual_.values.is_output(value.name);
                result_.value_count += is_counted ? 0 : 1;
            }
        }
        std::optional<ComparedValue> found;
        if (!run_both(pairs, found)) {
            return false;
        }
        if (found) {
            result_.first_difference = std::move(found);
            return true;
        }
        return !result_.first_difference || find_first_differing_cut();
    }

    bool find_first_differing_cut() {
        size_t low = 0;
        size_t high = shared_.size();
        while (low < high) {
            const size_t cut = (low + high) / 2;
            Vector<Pair> crossing;
            for (size_t index = 0; index <= cut; ++index) {
                if (shared_[index]->last_read > shared_[cut]->step) {
                    crossing.push_back({shared_[index]->name, shared_[index]->name});
                }
            }
            std::optional<ComparedValue> found;
            if (!run_both(crossing, found)) {
                return false;
            }
            if (found) {
                result_.first_difference = std::move(found);
                high = cut;
            } else {
                low = cut + 1;
            }
        }
        return true;
    }

    Result<Outputs> run_side(Side& side, const Vector<Pair>& pairs, std::string_view Pair::* name) const {
        side.options.outputs.clear();
        for (const Pair& pair : pairs) {
            side.options.outputs.emplace_back(pair.*name);
        }
        Result<Outputs> outputs = run_once(add_runnable_, side.model, side.options, side.inputs);
        return outputs ? std::move(outputs) : side.blamed(outputs.error());
    }

    /// Stops at the first difference unless `all` is given.
    bool run_both(const Vector<Pair>& pairs, std::optional<ComparedValue>& first,
                  std::vector<ComparedValue>* all = nullptr) {
        if (pairs.empty()) {
            return true;
        }
        const Result<Outputs> expected = run_side(expected_, pairs, &Pair::expected);
        const Result<Outputs> actual = expected ? run_side(actual_, pairs, &Pair::actual) : expected;
        if (!actual) {
            error_ = actual.error();
            return false;
        }
        for (size_t index = 0; index < pairs.size() && (all != nullptr || !first); ++index) {
            ComparedValue value = compared(pairs[index].expected, (*actual)[index], (*expected)[index]);
            if (value.difference && !first) {
                first = value;
            }
            if (all != nullptr) {
                all->push_back(std::move(value));
            }
        }
        return true;
    }

    ComparedValue compared(std::string_view name, const Tensor& actual, const Tensor& expected) const {
        const ComputedValue* found = expected_.values.find(name);
        const ComputedValue origin = found != nullptr ? *found : ComputedValue();
        return {std::string(name),
                std::string(origin.node),
                std::string(origin.op_type),
                actual,
                expected,
                compare_values(actual, expected, options_.tolerance)};
    }

    AddOperators add_runnable_;
    const CompareOptions& options_;
    Side expected_;
    Side actual_;
    Vector<const ComputedValue*> shared_;
    Comparison result_;
    Error error_;
};

}  // namespace onnxlite::detail

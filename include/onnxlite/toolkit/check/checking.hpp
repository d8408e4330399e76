// Defines what check.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/check/checker.hpp"

namespace onnxlite::detail {

ONNXLITE_ONCE Result<CheckReport> check_model_with(AddOperators add_operators, const Result<Model>& model,
                                                   const Options& options) {
    return guard_allocations<CheckReport>([&] {
        if (model) {
            return ModelChecker(*model, options, add_operators).check();
        }
        CheckReport report;
        report.findings.push_back(make_finding(fault_kind_of(model.error().code()), model.error()));
        return report;
    });
}

}  // namespace onnxlite::detail

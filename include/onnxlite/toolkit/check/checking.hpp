// Defines what check.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/check/checker.hpp"

namespace onnxlite::detail {

ONNXLITE_ONCE Result<CheckReport> check_model_with(AddOperators add_operators, const Result<Model>& model,
                                                   const Options& options) {
    return guard_allocations<CheckReport>([&] {
        const Result<void> opened = model ? ExternalFiles(*model).check_unchanged() : model.error();
        if (opened) {
            return ModelChecker(*model, options, add_operators).check();
        }
        CheckReport report;
        report.findings.push_back(make_finding(fault_kind_of(opened.error().code()), opened.error()));
        return report;
    });
}

}  // namespace onnxlite::detail

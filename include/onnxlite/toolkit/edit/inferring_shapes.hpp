// Defines infer_shapes.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/edit/declare_inferred.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY edit::InferenceReport report_on(const DocumentInference& inference) {
    edit::InferenceReport report{.faults = inference.faults()};
    for (const DocumentInference::Site& site : inference.sites()) {
        const TensorInfo& info = inference.info(site);
        if (site.node != none) {
            ++report.value_count;
            report.typed_count += info.type != DataType::Undefined ? 1 : 0;
            report.ranked_count += info.type != DataType::Undefined && info.ranked ? 1 : 0;
            report.fixed_count += info.is_concrete() ? 1 : 0;
        }
    }
    return report;
}

/// Declarations go stale when someone changes a model's inputs and nothing else. One that is provably wrong gives that
/// away, and then the others count only where nothing else is known.
ONNXLITE_LAZY Result<edit::InferenceReport> infer_and_declare(edit::Document& document, const OpRegistry& registry,
                                                              const Limits& limits, Trust trust) {
    DocumentInference inference(document, registry, trust);
    if (const Result<void> outcome = inference.run(limits); !outcome) {
        return outcome.error();
    }
    if (trust == Trust::Everything && (inference.met_contradiction() || first_mismatch(inference) != nullptr)) {
        return infer_and_declare(document, registry, limits, Trust::WhereNeeded);
    }
    declare_inferred(inference, document, true);
    return report_on(inference);
}

ONNXLITE_ONCE Result<edit::InferenceReport> infer_shapes_with(AddOperators add_operators, edit::Document& document,
                                                              const Limits& limits) {
    return guard_allocations<edit::InferenceReport>([&] {
        OpRegistry registry;
        add_operators(registry);
        return infer_and_declare(document, registry, limits, Trust::Everything);
    });
}

}  // namespace onnxlite::detail

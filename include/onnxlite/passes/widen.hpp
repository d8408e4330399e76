// Computes a type that an operator has no kernel for in a wider one, between casts.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

/// The first type that holds every value of `type` and that the operator has a kernel for.
ONNXLITE_COLD constexpr DataType wider_type(const OpDefinition& op, DataType type) {
    for (const DataType wider :
         {DataType::Int32, DataType::Int64, DataType::UInt64, DataType::Float, DataType::Double}) {
        const bool keeps_sign = wider != DataType::UInt64 || !is_signed_integer(type);
        const bool keeps_fractions = is_real(wider) || !is_real(type);
        if (element_size(wider) > element_size(type) && keeps_sign && keeps_fractions && op.kernel_for(wider) != none) {
            return wider;
        }
    }
    return DataType::Undefined;
}

/// An operator that takes any type follows a widened neighbour, which saves two casts.
constexpr bool follows_widened(const Rewriter& rewriter) {
    const OpDefinition& op = *rewriter.node().op;
    return rewriter.wide_twin(rewriter.in()) != none && rewriter.node().kind != 0 && op.inputs[0].is_main() &&
           op.outputs[0].is_main() && op.schema->types[0].contains(DataType::Float) &&
           op.kernel_for(DataType::Float) != none;
}

ONNXLITE_COLD constexpr bool widen(Rewriter& rewriter, DataType type) {
    const Node& node = rewriter.node();
    if (node.op->plan == nullptr || type == DataType::Undefined || !node.subgraphs.empty()) {
        return false;
    }
    const bool has_kernel = node.op->kernel_for(type) != none;
    const DataType wider = has_kernel ? DataType::Float : wider_type(*node.op, type);
    if (wider == DataType::Undefined || (has_kernel && (element_size(type) > 2 || !follows_widened(rewriter)))) {
        return false;
    }
    Vector<ValueId> inputs = node.inputs;
    for (int i = 0; i < node.input_count(); ++i) {
        inputs[i] = node.op->inputs[i].is_main() ? rewriter.cast(inputs[i], wider) : inputs[i];
    }
    const Vector<ValueId> results = rewriter.add_like(node, std::move(inputs), node.attributes);
    for (int i = 0; i < node.output_count(); ++i) {
        rewriter.replace(node.outputs[i],
                         node.op->outputs[i].is_main() ? rewriter.narrow(results[i], type) : results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail

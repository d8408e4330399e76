// For operators whose operands may be of different floating-point types, and whose kernels take one.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// Casts the inputs to double if one of them is, or else to float, and the results back. Inputs with a bit in `spared`
/// stay as they are. Returns false, and keeps the node, if there is nothing to cast.
ONNXLITE_COLD constexpr bool compute_in_common_float(Rewriter& rewriter, uint32_t spared = 0) {
    const Node& node = rewriter.node();
    const auto takes_part = [&](int index) { return rewriter.has_input(index) && ((spared >> index) & 1) == 0; };
    DataType common = DataType::Float;
    for (int i = 0; i < node.input_count(); ++i) {
        common = takes_part(i) && rewriter.input(i).type == DataType::Double ? DataType::Double : common;
    }
    bool has_cast = false;
    Vector<ValueId> inputs = node.inputs;
    for (int i = 0; i < node.input_count(); ++i) {
        if (takes_part(i) && rewriter.input(i).type != common) {
            inputs[i] = rewriter.cast(rewriter.in(i), common);
            has_cast = true;
        }
    }
    if (!has_cast) {
        return false;
    }
    const Vector<ValueId> results = rewriter.add_like(node, std::move(inputs), node.attributes);
    for (int i = 0; i < node.output_count(); ++i) {
        if (rewriter.has_output(i)) {
            rewriter.replace(rewriter.out(i), rewriter.narrow(results[i], rewriter.info(rewriter.out(i)).type));
        }
    }
    return true;
}

}  // namespace onnxlite::detail

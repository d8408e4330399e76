// DynamicQuantizeLSTM: an LSTM of 8-bit weights, which quantises its whole input once, and the states of the whole
// batch before each step.
#pragma once

#include "onnxlite/ops/quantized/products.hpp"
#include "onnxlite/ops/quantized/quantized_lstm_steps.hpp"

namespace onnxlite::detail::builtin {

struct DynamicQuantizeLSTM {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "DynamicQuantizeLSTM",
        .inputs =
            "X:float W:T R:T B:float? sequence_lens:int32? initial_h:float? initial_c:float? P:float? "
            "W_scale:float W_zero_point:T R_scale:float R_zero_point:T",
        .outputs = QuantizedLstmSteps::schema.outputs,
        .attributes = QuantizedLstmSteps::schema.attributes,
        .types = {types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<QuantizedCompanions, QuantizedLstmSteps, DynamicQuantizeLinear, Gather>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const int ways = r.attributes().text("direction") == "bidirectional" ? 2 : 1;
        for (const int index : {1, 2, 8, 9, 10, 11}) {
            const TensorInfo& info = r.input(index);
            if ((index <= 2 ? info.rank() != 3 : info.rank() < 1 || info.rank() > 2) || differ(info.dims[0], ways)) {
                return r.fail("its input ", formal_name(schema.inputs, index), " cannot have the shape ", info.dims,
                              " with ", ways, " direction(s)");
            }
        }
        const auto x = r.add_with_outputs("DynamicQuantizeLinear", {r.in(0)}, {}, 3);
        const auto project = [&](int way) {
            const auto own = [&](int index) { return r.add("Gather", {r.in(index), r.number(DataType::Int64, way)}); };
            return scale_integer_sums(r, r.add("onnxlite.IntegerMatMul", {x[0], own(1), x[2], own(9)}), x[1], own(8));
        };
        const ValueId first = project(0);
        const auto results = r.add_with_outputs("onnxlite.QuantizedLstmSteps",
                                                {first, ways == 2 ? project(1) : first, r.in(2), r.in(3), r.in(4),
                                                 r.in(5), r.in(6), r.in(7), r.in(10), r.in(11)},
                                                r.attributes(), r.output_count());
        for (int i = 0; i < r.output_count(); ++i) {
            r.replace(r.out(i), results[i]);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin

// Puts float LSTM, GRU and RNN layers on packed weights.
#pragma once

#include "onnxlite/backends/cpu/recurrent/packed_layer.hpp"
#include "onnxlite/ops/recurrent/activation.hpp"

namespace onnxlite::detail {

/// The shapes of W and R are fixed and fit. The node's own inference waits for every type, so it may not have run.
ONNXLITE_COLD constexpr bool has_checked_weights(const Rewriter& rewriter, int gates) {
    const TensorInfo& w = rewriter.input(recurrent_operand::w);
    const TensorInfo& r = rewriter.input(recurrent_operand::r);
    if (!w.is_concrete() || w.count() == 0 || w.rank() != 3 || !r.is_concrete() || r.rank() != 3) {
        return false;
    }
    const Dim ways = rewriter.attributes().text("direction") == "bidirectional" ? 2 : 1;
    const Dim hidden = rewriter.attributes().integer("hidden_size", r.dims[2].value());
    return r.dims == Dims{ways, hidden * gates, hidden} && w.dims[0] == ways && w.dims[1] == r.dims[1];
}

/// Weights that are not constant are packed on every run, which costs about as much as one time step.
ONNXLITE_COLD constexpr bool pack_recurrent(Rewriter& rewriter) {
    namespace operand = recurrent_operand;
    const Node& node = rewriter.node();
    const int gates = node.is("LSTM") ? 4 : node.is("GRU") ? 3 : node.is("RNN") ? 1 : 0;
    RecurrentLayer layer;
    PackedRecurrent::Spec spec{gates};
    if (gates == 0 || rewriter.input().type != DataType::Float || !rewriter.has("onnxlite.PackedRecurrent") ||
        !has_checked_weights(rewriter, gates) || !layer.read_attributes(rewriter) ||
        !spec.cell.read(rewriter, gates, layer.directions())) {
        return false;
    }
    const auto pack = [&](int weights, int half) {
        return rewriter.add<PackRecurrent>({rewriter.in(weights), rewriter.in(operand::bias)}, {gates, half});
    };
    const Attributes& given = rewriter.attributes();
    const Vector<ValueId> results = rewriter.add_with_outputs<PackedRecurrent>(
        {rewriter.in(), pack(operand::w, 0), pack(operand::r, 1), none, rewriter.in(operand::lengths),
         rewriter.in(operand::initial_h), rewriter.in(operand::initial_c), rewriter.in(operand::peepholes)},
        spec,
        {{"direction", given.text("direction", "forward")},
         {"layout", given.integer("layout")},
         {"linear_before_reset", given.integer("linear_before_reset")}},
        node.output_count());
    for (int i = 0; i < node.output_count(); ++i) {
        rewriter.replace(node.outputs[i], results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail

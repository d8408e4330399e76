// Folds a Pad with zeros into the convolution that reads it.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr bool fold_pad_into_conv(Rewriter& rewriter) {
    const Node& conv = rewriter.node();
    const Node* pad = conv.is("Conv") ? rewriter.producer(rewriter.in(), "Pad") : nullptr;
    if (pad == nullptr || pad->input(3) != none || pad->attributes.text("mode", "constant") != "constant" ||
        pad->attributes.real("value") != 0 || (pad->input(2) != none && rewriter.scalar(pad->input(2)) != 0.0) ||
        conv.attributes.text("auto_pad").starts_with("SAME")) {
        return false;
    }
    const int rank = rewriter.input().rank();
    const IntList amounts = rewriter.int_list_of(*pad, 1, "pads");
    if (!amounts.is_known() || rank < 3 || amounts.size() != int64_t{2} * rank) {
        return false;
    }
    const std::span<const int64_t> own = conv.attributes.ints("pads");
    const bool has_own = !own.empty() && conv.attributes.text("auto_pad") != "VALID";
    Vector<int64_t> pads;
    for (int i = 0; i < 2 * rank; ++i) {
        const int64_t amount = amounts[i].value();
        if (amount < 0 || amount > (i % rank < 2 ? 0 : 1 << 20)) {
            return false;
        }
        if (i % rank >= 2) {
            pads.push_back(amount + (has_own ? own[pads.size()] : 0));
        }
    }
    Attributes attributes = conv.attributes;
    attributes.set({"pads", pads});
    attributes.set({"auto_pad", std::string_view("NOTSET")});
    Vector<ValueId> inputs = conv.inputs;
    inputs[0] = pad->input(0);
    return rewriter.replace(rewriter.out(), rewriter.add_like(conv, std::move(inputs), std::move(attributes))[0]);
}

}  // namespace onnxlite::detail

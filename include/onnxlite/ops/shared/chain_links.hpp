// The links of an element-wise chain, and how a node stores them.
#pragma once

#include "onnxlite/backends/cpu/elementwise/combine.hpp"
#include "onnxlite/ops/unary/activation_steps.hpp"

namespace onnxlite::detail {

inline constexpr int most_chain_inputs = 6;
inline constexpr int most_chain_links = 16;

/// Takes the running value, which starts as the first input, to the next.
struct ChainLink {
    int operand = none;  ///< The input that `op` combines it with. Without one, `step` applies.
    BinaryOp op = BinaryOp::Add;
    bool is_swapped = false;  ///< The running value is the second argument.
    EpilogueStep step = {};
};

using ChainLinks = InlineVector<ChainLink, most_chain_links>;

ONNXLITE_COLD constexpr Attributes chain_attributes(const ChainLinks& links) {
    Vector<int64_t> codes;
    Vector<float> numbers;
    for (const ChainLink& link : links) {
        codes.push_back(link.operand);
        codes.push_back(link.operand == none ? static_cast<int64_t>(link.step.op) : static_cast<int64_t>(link.op));
        codes.push_back(link.is_swapped ? 1 : 0);
        numbers.push_back(link.step.a);
        numbers.push_back(link.step.b);
    }
    return {{"links", codes}, {"numbers", numbers}};
}

ONNXLITE_COLD constexpr ChainLinks chain_links_of(const Attributes& attributes) {
    const std::span<const int64_t> codes = attributes.ints("links");
    const std::span<const float> numbers = attributes.reals("numbers");
    ChainLinks links;
    for (size_t i = 0; i < codes.size() / 3; ++i) {
        const int64_t op = codes[3 * i + 1];
        links.push_back({static_cast<int>(codes[3 * i]),
                         static_cast<BinaryOp>(op),
                         codes[3 * i + 2] != 0,
                         {static_cast<EpilogueOp>(op), numbers[2 * i], numbers[2 * i + 1]}});
    }
    return links;
}

}  // namespace onnxlite::detail

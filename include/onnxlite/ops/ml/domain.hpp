// What the operators of ai.onnx.ml share.
#pragma once

#include "onnxlite/ops/shared/attribute_constants.hpp"

namespace onnxlite::detail::builtin {

struct Cast;
struct Flatten;

}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

inline constexpr std::string_view ml_domain = "ai.onnx.ml";
inline constexpr TypeSet ml_features = types::indices | DataType::Float | DataType::Double;
inline constexpr TypeSet ml_labels = DataType::Int64 | DataType::String;

/// The first input as a matrix of `type` with a row for each sample, or `none` after refusing the node.
ONNXLITE_COLD constexpr ValueId feature_rows(Rewriter& rewriter, DataType type) {
    const TensorInfo& input = rewriter.input();
    if (input.ranked && input.rank() != 1 && input.rank() != 2) {
        rewriter.fail("its input is ", &input, "; expected [samples, features] or [features]");
        return none;
    }
    const ValueId rows = rewriter.cast(rewriter.in(), type);
    return input.rank() == 2 ? rows : rewriter.add("Flatten", {rows}, {{"axis", -1}});
}

/// A list of floats as a matrix, or `none` after refusing the node.
ONNXLITE_COLD constexpr ValueId attribute_matrix(Rewriter& rewriter, std::string_view name, int64_t rows) {
    const std::span<const float> items = rewriter.attributes().reals(name);
    const auto count = static_cast<int64_t>(items.size());
    if (rows <= 0 || count == 0 || count % rows != 0) {
        rewriter.invalid("its ", count, " ", name, " do not make ", rows, " rows");
        return none;
    }
    Vector<uint64_t> words(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
        words[i] = std::bit_cast<uint32_t>(items[i]);
    }
    return rewriter.literal(DataType::Float, {rows, count / rows}, std::move(words));
}

}  // namespace onnxlite::detail

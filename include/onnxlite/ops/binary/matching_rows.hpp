// The product of a one-hot encoding with a table, as a look-up.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// For each element of `wanted`, whose last axis has size 1, the sum of the table's rows whose key equals it.
struct MatchingRows {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "MatchingRows",
        .inputs = "wanted:T keys:T table:float",
        .outputs = "rows:float",
        .types = {types::indices},
        .unaligned = 4,
    };

    struct Params {};

    using Kernels = TypeList<int32_t, int64_t>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input(0));
        context.output().dims.back() = context.input(2).dims[1];
        return true;
    }

    template <class T>
    static void run(const Params&, const RunContext& context) {
        const std::span<const T> keys(context.input<T>(1), static_cast<size_t>(context.input_layout(1).count));
        const Unaligned<float> table = context.unaligned_input<float>(2);
        const int64_t width = context.input_layout(2).shape[1];
        const bool are_indices = are_own_indices(keys);
        float* out = context.output<float>();
        for (int64_t i = 0; i < context.input_layout(0).count; ++i, out += width) {
            const T wanted = context.input<T>(0)[i];
            if (are_indices && wanted >= 0 && wanted < std::ssize(keys)) {
                std::memcpy(out, (table + wanted * width).bytes, static_cast<size_t>(width) * sizeof(float));
            } else {
                sum_matches(wanted, keys, table, width, out);
            }
        }
    }

private:
    template <class T>
    static bool are_own_indices(std::span<const T> keys) {
        int64_t index = 0;
        return std::all_of(keys.begin(), keys.end(), [&](T key) { return key == index++; });
    }

    template <class T>
    static void sum_matches(T wanted, std::span<const T> keys, Unaligned<float> row, int64_t width, float* out) {
        std::fill_n(out, width, 0.0F);
        for (const T key : keys) {
            for (int64_t column = 0; key == wanted && column < width; ++column) {
                out[column] += row[column];
            }
            row = row + width;
        }
    }
};

}  // namespace onnxlite::detail

// Range.
#pragma once

#include <algorithm>

#include "onnxlite/ops/loops/wrapping.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail::builtin {

/// Each element is computed from its index, so no error adds up, and `stash_type` makes no difference.
struct Range {
    static constexpr Schema schema{
        .name = "Range",
        .since = 11,
        .inputs = "start:T limit:T delta:T",
        .outputs = "output:T",
        .attributes = "stash_type:int@27-",
        .types = {types::floats | DataType::Int16 | types::indices},
        .any_rank = true,
        .family = OpFamily::Movement,
    };

    struct Params {};
    using Kernels = TypeList<float, double, int32_t, int64_t>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (!check_one_element(context, 0, "start") || !check_one_element(context, 1, "limit") ||
            !check_one_element(context, 2, "delta")) {
            return false;
        }
        context.output().set_rank(1);
        return is_real(context.input().type) ? infer_reals(context) : infer_integers(context);
    }

    template <class T>
    static void run(const Params&, const RunContext& context) {
        // Unsigned, since a product may pass the type's range where the sum does not.
        using Wide = WideWrapping<T>;
        const auto start = static_cast<Wide>(*context.input<T>(0));
        const auto delta = static_cast<Wide>(*context.input<T>(2));
        T* out = context.output<T>();
        const int64_t count = context.output_layout().count;
        for (int64_t i = 0; i < count; ++i) {
            out[i] = static_cast<T>(start + static_cast<Wide>(i) * delta);
        }
    }

private:
    ONNXLITE_COLD static constexpr bool infer_integers(InferContext& context) {
        const Dim start = whole_value(context.input(0));
        const Dim limit = whole_value(context.input(1));
        const Dim delta = whole_value(context.input(2));
        TensorInfo& output = context.output();
        if (delta == 0) {
            return context.fail("delta is 0");
        }
        if (!start.is_known() || !limit.is_known() || !delta.is_known()) {
            output.dims[0] = start == 0 && delta == 1 ? limit : Dim::unknown();
            return true;
        }
        const bool rises = delta.value() > 0;
        const auto first = static_cast<uint64_t>(start.value());
        const auto last = static_cast<uint64_t>(limit.value());
        const auto step = static_cast<uint64_t>(delta.value());
        const bool is_empty = rises ? limit.value() <= start.value() : limit.value() >= start.value();
        const uint64_t count =
            is_empty ? 0 : ((rises ? last - first : first - last) - 1) / (rises ? step : 0 - step) + 1;
        output.dims[0] = std::min<uint64_t>(count, max_elements + 1);
        output.carry_values();
        for (size_t i = 0; i < output.values.size(); ++i) {
            output.values[i] = first + i * step;
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool infer_reals(InferContext& context) {
        for (int i = 0; i < 3; ++i) {
            if (!context.input(i).is_known()) {
                return true;
            }
            if (magnitude_bits(context.input(i).number()) > magnitude_bits(0x1p1000)) {
                return context.fail("start, limit and delta must be finite");
            }
        }
        const double delta = context.input(2).number();
        if (delta == 0) {
            return context.fail("delta is 0");
        }
        const double span = (context.input(1).number() - context.input(0).number()) * (delta < 0 ? -1 : 1);
        const double step = delta < 0 ? -delta : delta;
        if (span / static_cast<double>(max_elements) > step) {
            return context.report(Error(ErrorCode::LimitExceeded, "its output is too large"));
        }
        const double steps = span > 0 ? span / step : 0;
        const auto whole = static_cast<int64_t>(steps);
        context.output().dims[0] = static_cast<double>(whole) < steps ? whole + 1 : whole;
        return true;
    }

    /// Orders NaN above infinity.
    static constexpr uint64_t magnitude_bits(double value) { return std::bit_cast<uint64_t>(value) << 1; }
};

}  // namespace onnxlite::detail::builtin

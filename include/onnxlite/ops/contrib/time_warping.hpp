// DynamicTimeWarping, with which exports of Whisper find the times of words.
#pragma once

#include <limits>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

/// The rows and the columns of the cheapest path through a matrix of costs, from its first element to its last.
struct DynamicTimeWarping {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "DynamicTimeWarping",
        .inputs = "input:float",
        .outputs = "output:int32",
        .dynamic = true,
    };

    struct Params {
        int64_t rows = 0;
        int64_t columns = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& dims = context.input().dims;
        if (dims.size() != 2 && (dims.size() != 3 || differ(dims[0], 1))) {
            return context.fail("its input of shape ", dims, " is not one matrix");
        }
        context.output().set_shape({2, Dim::unknown()});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params = shape.count() > 0 ? Params{shape[shape.rank() - 2], shape.back()} : Params{};
        context.add_scratch<float>(Dim(params.rows + 1) * Dim(params.columns + 1));
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        // The cheapest total up to each element, with a row and a column before the first.
        const int64_t width = params.columns + 1;
        const int64_t last = (params.rows + 1) * width - 1;
        const auto is_inside = [&](int64_t at) { return at >= width && at % width != 0; };
        auto* totals = context.scratch<float>();
        const float* cost = context.input<float>();
        totals[0] = 0;
        for (int64_t at = 1; at <= last; ++at) {
            totals[at] =
                is_inside(at) ? totals[before(totals, at, width)] + *cost++ : std::numeric_limits<float>::infinity();
        }
        int64_t length = 0;
        for (int64_t at = last; is_inside(at); at = before(totals, at, width)) {
            ++length;
        }
        if (!context.resize_output(0, {2, length})) {
            return false;
        }
        for (int64_t at = last, step = length; step-- > 0; at = before(totals, at, width)) {
            context.output<int32_t>()[step] = static_cast<int32_t>(at / width - 1);
            context.output<int32_t>()[length + step] = static_cast<int32_t>(at % width - 1);
        }
        return true;
    }

private:
    /// Where the path to `at` comes from. Any tie goes to the left, as in Whisper.
    static int64_t before(const float* totals, int64_t at, int64_t width) {
        const float diagonal = totals[at - width - 1];
        const float above = totals[at - width];
        const float left = totals[at - 1];
        if (diagonal < above && diagonal < left) {
            return at - width - 1;
        }
        return above < diagonal && above < left ? at - width : at - 1;
    }
};

}  // namespace onnxlite::detail::builtin

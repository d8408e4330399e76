// LayerNormalization and RMSNormalization. Statistics are computed in float or double, whatever `stash_type` says.
#pragma once

#include "onnxlite/ops/norm/moments.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/common_float.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

/// Normalises over the axes from `axis` on.
struct TrailingNormalization {
    using Loops = NormalizationLoops;
    using Kernels = TypeList<float, double>;

    struct Params {
        int64_t rows = 1;
        int64_t size = 1;
        float epsilon = 0;
        bool is_centred = true;
        bool is_per_column = true;  ///< The scale and the bias are one row each. Otherwise the strides apply.
        Shape shape;
        Shape scale_strides;
        Shape bias_strides;
    };

    static constexpr bool read_axis(const NodeContext& context, int& axis) {
        return context.resolve_axis(context.attributes().integer("axis", -1), context.input().rank(), axis);
    }

    ONNXLITE_COLD static constexpr bool infer_result(InferContext& context, int& axis) {
        const Dims& x = context.input().dims;
        context.output().set_shape(x);
        for (int index = 1; index < context.input_count(); ++index) {
            const Dims& given = context.input(index).dims;
            for (int back = 1; back <= given.size(); ++back) {
                const Dim size = given[given.size() - back];
                if (back > x.size() || (size != 1 && differ(size, x[x.size() - back]))) {
                    return context.fail(index == 1 ? "the scale" : "the bias", " of shape ", given,
                                        " cannot be broadcast to ", x);
                }
            }
        }
        return read_axis(context, axis);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        int axis = 0;
        read_axis(context, axis);
        params.shape = context.input_shape();
        params.rows = params.shape.count(0, axis);
        params.size = params.shape.count(axis);
        params.epsilon = context.attributes().real("epsilon", 1e-5F);

        for (int index = 1; index <= 2; ++index) {
            if (!context.has_input(index)) {
                continue;
            }
            const Shape given = context.input_shape(index);
            const int leading = given.rank() - (params.shape.rank() - axis);
            params.is_per_column = params.is_per_column && given.count() == params.size && given.count(0, leading) == 1;
            (index == 1 ? params.scale_strides : params.bias_strides) = broadcast_strides(given, params.shape.rank());
        }
        context.allow_in_place();
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        const int64_t cost = params.size * normalization_cost;
        const int64_t batch = std::clamp<int64_t>(2048 / (params.size + 1), 1, most_rows_together);
        context.workers().for_ranges(params.rows, cost, [&](int64_t first, int64_t last, int /*worker*/) {
            for (int64_t row = first; row < last; row += batch) {
                normalize_rows<T, Loop>(params, context, row, std::min(batch, last - row));
            }
        });
        if (!params.is_per_column && params.size > 0 && context.has_output(0)) {
            scale_by_strides(params, context.input<T>(1), context.input<T>(2), context.output<T>());
        }
    }

private:
    static constexpr int64_t most_rows_together = 16;

    /// Measures all the rows before it scales any. Each is a long chain of dependent steps, and so those overlap.
    template <class T, class Loop>
    static void normalize_rows(const Params& params, const RunContext& context, int64_t first, int64_t count) {
        const T* x = context.input<T>() + first * params.size;
        const T* scales = params.is_per_column ? context.input<T>(1) : nullptr;
        const T* biases = params.is_per_column ? context.input<T>(2) : nullptr;
        auto* y = context.output<T>();
        auto* means = context.output<float>(1);
        auto* factors = context.output<float>(2);
        RowMoments<T> all[most_rows_together];
        Loop::moments_of_rows(context.isa(), x, params.size, count, params.is_centred, all);
        for (int64_t row = first; row < first + count; ++row, x += params.size) {
            const RowMoments<T>& moments = all[row - first];
            const T factor = inverse_deviation(moments.variance, params.epsilon);
            if (y != nullptr) {
                Loop::template scale<T>(context.isa(), {x, y + row * params.size, params.size, moments.centre, factor,
                                                        -moments.offset * factor, scales, biases});
            }
            if (means != nullptr) {
                means[row] = static_cast<float>(moments.centre + moments.offset);
            }
            if (factors != nullptr) {
                factors[row] = static_cast<float>(factor);
            }
        }
    }

    template <class T>
    static void scale_by_strides(const Params& params, const T* scales, const T* biases, T* y) {
        Shape position = origin_of(params.shape);
        do {
            const T bias = biases != nullptr ? biases[offset_of(position, params.bias_strides)] : 0;
            *y = *y * scales[offset_of(position, params.scale_strides)] + bias;
            ++y;
        } while (advance(position, params.shape));
    }
};

/// What the rules make of a normalisation that is spelled out. The scale and the bias are one row each.
struct FusedNormalization : TrailingNormalization {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FusedNormalization",
        .inputs = "X:T scale:T? bias:T?",
        .outputs = "Y:T",
        .attributes = "axis:int epsilon:float",
        .types = {DataType::Float},
    };

    struct Spec {
        bool is_centred = true;
    };

    using Kernels = TypeList<float>;

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.is_centred = context.spec<Spec>().is_centred;
        return TrailingNormalization::plan(context, params);
    }

    static constexpr bool infer(InferContext& context) {
        int axis = 0;
        return infer_result(context, axis);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct LayerNormalization : TrailingNormalization {
    static constexpr Schema schema{
        .name = "LayerNormalization",
        .since = 17,
        .inputs = "X:T Scale:T B:T?",
        .outputs = "Y:T Mean:U? InvStdDev:U?",
        .attributes = "axis:int epsilon:float stash_type:int",
        .types = {types::floats, DataType::Float | DataType::BFloat16},
        .any_rank = true,
        .family = OpFamily::Normalization,
    };

    static constexpr bool stashes_bfloat16(const NodeContext& context) {
        return context.attributes().integer("stash_type", 1) == static_cast<int>(DataType::BFloat16);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output(1).type = stashes_bfloat16(context) ? DataType::BFloat16 : DataType::Float;
        context.output(2).type = context.output(1).type;
        if (!context.input().ranked) {
            return true;
        }
        int axis = 0;
        if (!infer_result(context, axis)) {
            return false;
        }
        Dims statistics = context.input().dims;
        statistics.resize(axis);
        statistics.resize(context.input().rank(), 1);
        context.output(1).set_shape(statistics);
        context.output(2).set_shape(statistics);
        return true;
    }

    /// The kernel writes its statistics as floats.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (!stashes_bfloat16(rewriter)) {
            return false;
        }
        Attributes attributes = rewriter.attributes();
        attributes.set({"stash_type", DataType::Float});
        const auto results = rewriter.add_like(rewriter.node(), rewriter.node().inputs, std::move(attributes));
        for (int i = 0; i < rewriter.output_count(); ++i) {
            rewriter.replace(rewriter.out(i), i == 0 ? results[i] : rewriter.cast(results[i], DataType::BFloat16));
        }
        return true;
    }
};

struct RMSNormalization : TrailingNormalization {
    static constexpr Schema schema{
        .name = "RMSNormalization",
        .since = 23,
        .inputs = "X:T scale:U",
        .outputs = "Y:U",
        .attributes = "axis:int epsilon:float stash_type:int",
        .types = {types::floats, types::floats},
        .family = OpFamily::Normalization,
    };

    static constexpr bool infer(InferContext& context) {
        int axis = 0;
        return infer_result(context, axis);
    }

    static constexpr bool expand(Rewriter& rewriter) { return compute_in_common_float(rewriter); }

    static constexpr bool plan(PlanContext& context, Params& params) {
        TrailingNormalization::plan(context, params);
        params.is_centred = false;
        return true;
    }
};

}  // namespace onnxlite::detail::builtin

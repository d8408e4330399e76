// How ScatterElements and ScatterND combine an update with what is there.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/indexing/scatter_mean.hpp"
#include "onnxlite/ops/loops/copy.hpp"
#include "onnxlite/ops/loops/fold_runs.hpp"

namespace onnxlite::detail {

enum class ScatterReduction : uint8_t { None, Add, Mul, Max, Min, Mean, Unknown };

constexpr ScatterReduction scatter_reduction(const Attributes& attributes) {
    constexpr std::string_view names[] = {"none", "add", "mul", "max", "min", "mean"};
    const std::string_view name = attributes.text("reduction", "none");
    int index = 0;
    while (index < static_cast<int>(ScatterReduction::Unknown) && names[index] != name) {
        ++index;
    }
    return static_cast<ScatterReduction>(index);
}

/// The type in which a reduction is computed, or Undefined if the type has no arithmetic.
constexpr DataType scatter_reduction_type(DataType type) {
    if (is_real(type)) {
        return type == DataType::Double ? type : DataType::Float;
    }
    if (type == DataType::UInt64) {
        return type;
    }
    return is_integer(type) || type == DataType::Bool ? DataType::Int64 : DataType::Undefined;
}

using ScatterReducer = void (*)(std::byte* to, const std::byte* from, int64_t bytes);

/// Integers wrap round, and a NaN wins a comparison.
template <FoldOp Op, class T>
void reduce_scattered(std::byte* to, const std::byte* from, int64_t bytes) {
    fold_into<Op>(reinterpret_cast<T*>(to), reinterpret_cast<const T*>(from), bytes / int64_t{sizeof(T)});
}

template <class T>
ScatterReducer scatter_reducer(ScatterReduction reduction) {
    if (reduction == ScatterReduction::Add || reduction == ScatterReduction::Mul) {
        return reduction == ScatterReduction::Add ? reduce_scattered<FoldOp::Sum, WideWrapping<T>>
                                                  : reduce_scattered<FoldOp::Prod, WideWrapping<T>>;
    }
    return reduction == ScatterReduction::Max ? reduce_scattered<FoldOp::Max, T> : reduce_scattered<FoldOp::Min, T>;
}

/// The base of the operators that write their third input into a copy of their first, at `Addresses`.
template <class Addresses>
struct ScatterInto {
    struct Params {
        Addresses addresses;
        int64_t run_bytes = 0;
        ScatterReduction reduction = ScatterReduction::None;
    };

    struct Assigning {};
    struct Reducing {};
    struct Averaging {};
    using Kernels = TypeList<Assigning, Reducing, Averaging>;

    /// Computes a reduction of a narrow type in a wide one.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const DataType type = rewriter.input().type;
        const DataType wide = scatter_reduction_type(type);
        if (scatter_reduction(rewriter.attributes()) == ScatterReduction::None || wide == type) {
            return false;
        }
        const Vector<ValueId> inputs{rewriter.cast(rewriter.in(0), wide), rewriter.in(1),
                                     rewriter.cast(rewriter.in(2), wide)};
        const ValueId result = rewriter.add_like(rewriter.node(), inputs, rewriter.attributes())[0];
        return rewriter.replace(rewriter.out(), rewriter.cast(result, type));
    }

    template <class Kernel>
    static bool run(const Params& params, const RunContext& context) {
        std::byte* to = context.output();
        if (to != context.input()) {
            copy_bytes(to, context.input(), context.output_view().size_bytes());
        }
        const std::byte* from = context.input(2);
        const int64_t bytes = params.run_bytes;
        if constexpr (std::is_same_v<Kernel, Assigning>) {
            return params.addresses.for_each(
                context, [=](int64_t i, int64_t at) { copy_run(to + at, from + i * bytes, bytes); });
        } else if constexpr (std::is_same_v<Kernel, Averaging>) {
            const ScatterMean<Kernel> mean(context, bytes);
            return params.addresses.for_each(context, [&](int64_t, int64_t at) { mean.count(at); }) &&
                   params.addresses.for_each(context, [&](int64_t i, int64_t at) { mean.add(at, from + i * bytes); });
        } else {
            const ScatterReducer reduce = reducer_for<Kernel>(context.output_layout().type, params.reduction);
            return params.addresses.for_each(context,
                                             [&](int64_t i, int64_t at) { reduce(to + at, from + i * bytes, bytes); });
        }
    }

protected:
    /// `updates` is the shape that the third input must have.
    ONNXLITE_COLD static constexpr bool infer_scatter(InferContext& context, const TensorInfo& updates) {
        const ScatterReduction reduction = scatter_reduction(context.attributes());
        const DataType type = context.input().type;
        if (reduction == ScatterReduction::Unknown || (reduction == ScatterReduction::Mean && type == DataType::Bool) ||
            (reduction != ScatterReduction::None && scatter_reduction_type(type) == DataType::Undefined)) {
            return context.invalid("reduction cannot be ", Quoted{context.attributes().text("reduction")}, " for ",
                                   type);
        }
        const Dims& given = context.input(2).dims;
        bool fits = !updates.ranked || (given.size() == updates.rank() && !updates.dims.overflowed());
        for (int axis = 0; fits && axis < updates.rank(); ++axis) {
            fits = !differ(given[axis], updates.dims[axis]);
        }
        context.output().set_shape(context.input().dims);
        return fits || context.fail("its updates have the shape ", given, "; expected ", updates.dims);
    }

    static constexpr bool plan_scatter(PlanContext& context, Params& params, int64_t run_bytes) {
        params.run_bytes = run_bytes;
        params.reduction = scatter_reduction(context.attributes());
        if (params.reduction == ScatterReduction::Mean) {
            context.add_scratch<MeanOfElement>(context.output().count());
            context.use_kernel<ScatterInto, Averaging>();
        } else if (params.reduction != ScatterReduction::None) {
            context.use_kernel<ScatterInto, Reducing>();
        }
        context.allow_in_place();
        return true;
    }

private:
    template <class Unused>
    static ScatterReducer reducer_for(DataType type, ScatterReduction reduction) {
        if (is_real(type)) {
            return (type == DataType::Float ? scatter_reducer<float> : scatter_reducer<double>)(reduction);
        }
        return (type == DataType::Int64 ? scatter_reducer<int64_t> : scatter_reducer<uint64_t>)(reduction);
    }
};

}  // namespace onnxlite::detail

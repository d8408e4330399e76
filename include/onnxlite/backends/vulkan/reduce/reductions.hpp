// The Reduce operators, ArgMax and ArgMin, and pools over whole images.
#pragma once

#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/reduce/lines.hpp"
#include "onnxlite/backends/vulkan/spirv/reduce.hpp"
#include "onnxlite/backends/vulkan/spirv/reduce_integers.hpp"
#include "onnxlite/ops/reduce/arg_extreme.hpp"
#include "onnxlite/ops/reduce/reduce.hpp"

namespace onnxlite::detail::gpu {

struct Reduction {
    FoldOp op = FoldOp::Sum;
    int64_t divisor = 1;  ///< For a mean.
    bool locates = false;
    bool takes_last = false;
};

/// Folds the first input into the output, in one dispatch for each pass, or in two if its lines are long.
class ReductionPlanner {
public:
    ReductionPlanner(const StepPlanner& step, const Reduction& reduction)
        : step_(step),
          reduction_(reduction),
          type_(step.input().type),
          has_floats_(type_ == DataType::Float && !reduction.locates) {}

    bool plan(std::span<const FoldPass> passes) {
        return std::all_of(passes.begin(), passes.end(),
                           [&](const FoldPass& pass) { return add_pass(pass, &pass == &passes.back()); });
    }

private:
    bool add_pass(const FoldPass& pass, bool is_last) {
        LineSharing sharing(step_.facts(), pass, has_floats_);
        const int64_t parts = sharing.cut();
        const int64_t results = pass.outer * pass.inner;
        return add_stage(sharing, results * parts, is_last && parts == 1) &&
               (parts == 1 ||
                add_stage({step_.facts(), {pass.outer, parts, pass.inner}, has_floats_}, results, is_last));
    }

    bool add_stage(const LineSharing& sharing, int64_t results, bool is_last) {
        const bool is_first = source_.source == Binding::Source::Input;
        const FoldOp op = is_first ? reduction_.op : outer_fold(reduction_.op);
        const Binding target = is_last ? output() : step_.scratch(results * (has_floats_ ? 4 : 16));
        const Binding source = std::exchange(source_, target.for_reading());
        const int64_t divisor = is_last ? reduction_.divisor : 1;
        if (has_floats_) {
            return sharing.dispatch(step_, spirv::reduce, {code_of(op)},
                                    FloatParameters{sharing.lines(), static_cast<float>(divisor)}, {source, target});
        }
        constexpr uint32_t partial = 5;
        return sharing.dispatch(
            step_, spirv::reduce_integers,
            {code_of(op), code_of(storage_of(type_)), code_of(!is_first),
             is_last ? code_of(storage_of(step_.output().type)) : partial, code_of(reduction_.locates)},
            IntegerParameters{sharing.lines(), u32(divisor), two_words(identity()), code_of(reduction_.takes_last)},
            {source, target});
    }

    /// The result for no integers. Floats that are located have keys of 32 bits.
    uint64_t identity() const {
        const DataType type = is_real(type_) ? DataType::Int32 : type_;
        const bool is_signed = is_signed_integer(type);
        const size_t unused = 64 - 8 * element_size(type) + (is_signed ? 1 : 0);
        const uint64_t highest = type == DataType::Bool ? 1 : ~uint64_t{0} >> unused;
        switch (reduction_.op) {
            case FoldOp::Max:
                return is_signed ? ~highest : 0;
            case FoldOp::Min:
                return highest;
            default:
                return reduction_.op == FoldOp::Prod ? 1 : 0;
        }
    }

    struct FloatParameters {
        Lines lines;
        float divisor;
    };

    struct IntegerParameters {
        Lines lines;
        uint32_t divisor;
        alignas(8) std::array<uint32_t, 2> identity;
        uint32_t takes_last;
    };

    const StepPlanner& step_;
    Reduction reduction_;
    DataType type_;
    bool has_floats_;
    Binding source_ = input();
};

template <FoldOp Op, bool IsMean>
bool plan_reduction(const StepPlanner& step, const FoldParams& params) {
    if (!step.int_list(1, "axes").is_known()) {
        return step.defer();
    }
    return ReductionPlanner(step, {Op, IsMean ? params.folded : 1}).plan({params.passes.begin(), params.passes.end()});
}

template <FoldOp Op>
bool plan_arg_extreme(const StepPlanner& step, const ArgExtremeParams& params) {
    return ReductionPlanner(step, {.op = Op, .locates = true, .takes_last = params.takes_last}).plan({&params.pass, 1});
}

inline bool pool_whole_images(const StepPlanner& step, bool is_max, const FoldPass& pass) {
    return ReductionPlanner(step, is_max ? Reduction{FoldOp::Max} : Reduction{FoldOp::Sum, pass.length})
        .plan({&pass, 1});
}

}  // namespace onnxlite::detail::gpu

// onnxlite.ReadHistory: the rows that a layer needs of a stream's past and of its newest part.
#pragma once

#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

/// `axis` is time, and all axes before it have the size 1. The output is the two inputs joined. With `taps`, it has
/// another axis before time, and holds only what each tap of a dilated convolution reads, however long the past is.
struct ReadHistory {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ReadHistory",
        .inputs = "past:T recent:T",
        .outputs = "rows:T",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    static constexpr bool has_fixed_run = true;

    struct Spec {
        int axis = 0;
        int64_t taps = 0;  ///< They lie evenly from the start of the past to the start of the recent rows.
        bool is_timed = false;
    };

    struct Params {
        size_t past_bytes = 0;
        size_t recent_bytes = 0;
        size_t taps = 0;
        bool is_timed = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Spec& spec = context.spec<Spec>();
        const Dims& past = context.input(0).dims;
        const Dims& recent = context.input(1).dims;
        Dims dims;
        for (int axis = 0; axis < past.size(); ++axis) {
            if (recent.size() != past.size() || (axis != spec.axis && differ(past[axis], recent[axis]))) {
                return context.fail("cannot join ", past, " and ", recent);
            }
            if (axis == spec.axis && spec.taps > 0) {
                dims.push_back(spec.taps);
            }
            dims.push_back(axis != spec.axis ? past[axis] : recent[axis] + (spec.taps > 0 ? 0 : past[axis]));
        }
        context.output().set_shape(dims);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const auto bytes = [&](int index) {
            return static_cast<size_t>(context.input(index).count().value()) * element_size(context.input().type);
        };
        params = {bytes(0), bytes(1), static_cast<size_t>(context.spec<Spec>().taps), context.spec<Spec>().is_timed};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        if (params.taps == 0) {
            join(params, context.input(0), context.input(1), context.output(), params.recent_bytes);
        }
        for (size_t tap = 0; tap < params.taps; ++tap) {
            copy_tap(params, tap, context.input(0), context.input(1), context.output(), params.recent_bytes);
        }
    }

    template <Params P>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(auto /*tag*/, const FixedOperands& operands) {
        copy_fixed<P>(operands.input(0), operands.input(1), operands.output(), operands.frames.part_of(P.recent_bytes));
    }

private:
    template <Params P>
    ONNXLITE_NOINLINE static void copy_fixed(const std::byte* past, const std::byte* recent, std::byte* out,
                                             size_t filled) {
        const size_t bytes = P.is_timed ? filled : P.recent_bytes;
        if constexpr (P.taps == 0) {
            join(P, past, recent, out, bytes);
        } else {
            ONNXLITE_UNROLL_BY(4)
            for (size_t tap = 0; tap < P.taps; ++tap) {
                copy_tap(P, tap, past, recent, out, bytes);
            }
        }
    }

    ONNXLITE_ALWAYS_INLINE static void join(const Params& params, const std::byte* past, const std::byte* recent,
                                            std::byte* out, size_t bytes) {
        std::memcpy(out, past, params.past_bytes);
        if (bytes > 0) {
            std::memcpy(out + params.past_bytes, recent, bytes);
        }
    }

    ONNXLITE_ALWAYS_INLINE static void copy_tap(const Params& params, size_t tap, const std::byte* past,
                                                const std::byte* recent, std::byte* out, size_t bytes) {
        const size_t start = params.past_bytes / (params.taps - 1) * tap;
        const size_t old = std::min(bytes, params.past_bytes - start);
        if (old > 0) {
            std::memcpy(out + tap * params.recent_bytes, past + start, old);
        }
        if (old < bytes) {
            std::memcpy(out + tap * params.recent_bytes + old, recent, bytes - old);
        }
    }
};

}  // namespace onnxlite::detail

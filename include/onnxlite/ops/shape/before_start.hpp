// onnxlite.BeforeStart: replaces the frames of a stream that come before the first frame of its signal.
#pragma once

#include "onnxlite/ops/shape/concat.hpp"

namespace onnxlite::detail {

/// Frame `i` along the axis is number `position * frames_per_step + i` of the stream. If that is below `start`, it is
/// taken from `fill`, which is one element or has the shape of X. Without it, the frame is zeros.
/// With `covers_unfilled`, so are the frames that a run of a StaticStream leaves out, which may hold anything.
struct BeforeStart {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "BeforeStart",
        .inputs = "X:T position:int64 fill:T?",
        .outputs = "Y:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    struct Spec {
        int64_t start = 0;
        int64_t frames_per_step = 1;
        bool covers_unfilled = false;
    };

    struct Params {
        Spec spec;
        JoinedRows rows;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape(context.input().dims);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const int axis = accepted_axis(context.attributes(), context.input().rank());
        params = {context.spec<Spec>(), JoinedRows::of(context.input(), axis)};
        context.allow_in_place();
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const JoinedRows& rows = params.rows;
        if (context.output() != context.input()) {
            copy_bytes(context.output(), context.input(), static_cast<size_t>(rows.rows * rows.row_bytes));
        }
        const int64_t early = params.spec.start - *context.input<int64_t>(1) * params.spec.frames_per_step;
        const int64_t bytes = std::clamp<int64_t>(early, 0, rows.row_bytes / rows.step_bytes) * rows.step_bytes;
        for (int64_t row = 0; bytes > 0 && row < rows.rows; ++row) {
            fill(context, row * rows.row_bytes, static_cast<size_t>(bytes));
        }
        const int64_t filled = params.spec.covers_unfilled ? context.filled(rows.row_bytes) : rows.row_bytes;
        for (int64_t row = 0; filled < rows.row_bytes && row < rows.rows; ++row) {
            fill(context, row * rows.row_bytes + filled, static_cast<size_t>(rows.row_bytes - filled));
        }
    }

private:
    static void fill(const RunContext& context, int64_t offset, size_t bytes) {
        std::byte* to = context.output() + offset;
        if (!context.has_input(2)) {
            std::memset(to, 0, bytes);
        } else if (context.input_layout(2).count > 1) {
            std::memcpy(to, context.input(2) + offset, bytes);
        } else {
            const size_t size = element_size(context.input_layout(2).type);
            for (size_t at = 0; at < bytes; at += size) {
                std::memcpy(to + at, context.input(2), size);
            }
        }
    }
};

}  // namespace onnxlite::detail

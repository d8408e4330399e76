// RowMove: copies or rotates the rows of attention heads, with shaders/head_rows.comp.
#pragma once

#include "onnxlite/backends/vulkan/late_dispatch.hpp"
#include "onnxlite/backends/vulkan/spirv/head_rows.hpp"
#include "onnxlite/ops/loops/attention_plan.hpp"

namespace onnxlite::detail::gpu {

/// Elements of [batch, head, row, column] on the device.
struct HeadRows {
    Span span = {};
    HeadStrides strides = {};
    int64_t offset = 0;
    bool is_half = false;

    /// Each row is padded with zeros to whole vectors, and starts at one.
    bool is_padded = false;
};

/// The angles of a rotary embedding. Without pairs, nothing turns.
struct RowAngles {
    HeadRows cos = {};
    HeadRows sin = {};
    HeadRows positions = {};  ///< If it has bytes, its words pick rows of the tables, which then have no strides.
    int64_t pairs = 0;
    int64_t second_angles = 0;  ///< Where the angles for the second of each pair start.
    bool is_interleaved = false;
};

struct RowMove {
    Shape shape;
    HeadRows from = {};  ///< Without bytes, the rows are zeros.
    HeadRows to = {};
    RowAngles angles = {};
    Span starts = {};  ///< If it has bytes, a word for each batch: the row of `to` that its first row becomes.

    bool queue(const StepRunner& step, LateDispatch& dispatch) const {
        struct Parameters {
            std::array<uint32_t, 4> x, y, cos, sin, positions;
            uint32_t heads, rows, depth, width, pairs, second_angles, count;
        };
        const auto place = [](const HeadRows& rows) {
            return std::array{u32(rows.strides.batch), u32(rows.strides.head), u32(rows.strides.row), u32(rows.offset)};
        };
        constexpr uint32_t threads = 64;
        const int64_t width = to.is_padded ? round_up<int64_t>(shape[3], 4) : shape[3];
        const int64_t count = shape.count(0, 3) * divide_up<int64_t>(width, 2);
        const Parameters parameters{.x = place(from),
                                    .y = place(to),
                                    .cos = place(angles.cos),
                                    .sin = place(angles.sin),
                                    .positions = place(angles.positions),
                                    .heads = u32(shape[1]),
                                    .rows = u32(shape[2]),
                                    .depth = from.span.bytes > 0 ? u32(shape[3]) : 0,
                                    .width = u32(width),
                                    .pairs = u32(angles.pairs),
                                    .second_angles = u32(angles.second_angles),
                                    .count = u32(count)};
        Kernel kernel{&spirv::head_rows,
                      {threads, 1, 1},
                      {to.is_half, angles.is_interleaved, angles.positions.span.bytes > 0, starts.bytes > 0}};
        return count == 0 || dispatch.queue(step, std::move(kernel), divide_up<int64_t>(count, threads), parameters,
                                            {{from.span},
                                             {angles.cos.span},
                                             {angles.sin.span},
                                             {angles.positions.span},
                                             {starts},
                                             {to.span, true}});
    }
};

}  // namespace onnxlite::detail::gpu

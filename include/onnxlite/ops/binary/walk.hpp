// Walks the result of broadcasting as blocks of rows and columns, on one thread or several.
#pragma once

#include "onnxlite/ops/binary/elements.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/element_ranges.hpp"

namespace onnxlite::detail {

/// The axes of a result, innermost first. Those of size 1 are dropped, and neighbours that every input treats alike
/// are merged. The first two, which always exist, are the columns and the rows of a block.
template <int Inputs>
struct BroadcastWalk {
    struct Axis {
        int64_t size = 1;
        int64_t strides[static_cast<size_t>(Inputs)] = {};
    };

    int rank = 2;
    Axis axes[max_rank] = {};

    constexpr int64_t columns() const { return axes[0].size; }
    constexpr int64_t rows() const { return axes[1].size; }

    /// `shapes` are those of the inputs.
    constexpr void plan(const Shape& result, const Shape* shapes, int inputs) {
        int64_t counts[static_cast<size_t>(Inputs)] = {};
        for (int64_t& count : counts) {
            count = 1;
        }
        int used = 0;
        for (int back = 1; back <= result.rank(); ++back) {
            Axis axis{.size = result[result.rank() - back]};
            bool merges = used > 0;
            for (int i = 0; i < inputs && axis.size != 1; ++i) {
                const bool repeats = back > shapes[i].rank() || shapes[i][shapes[i].rank() - back] == 1;
                axis.strides[i] = repeats ? 0 : counts[i];
                counts[i] *= repeats ? 1 : axis.size;
                merges = merges && repeats == (axes[used - 1].strides[i] == 0);
            }
            if (merges) {
                axes[used - 1].size *= axis.size;
            } else if (axis.size != 1) {
                axes[used++] = axis;
            }
        }
        rank = used > 2 ? used : 2;
    }

    /// Calls `visit(at, offsets, rows, columns)` for blocks that cover the result from `begin` up to `end`, with at
    /// most `most` elements each. `at` and `offsets` are where the block starts in the result and in each input.
    template <class Visit>
    ONNXLITE_ALWAYS_INLINE void for_blocks(int64_t begin, int64_t end, int64_t most, const Visit& visit) const {
        for (int64_t at = begin; at < end;) {
            int64_t offsets[static_cast<size_t>(Inputs)] = {};
            int64_t position[2] = {};
            locate(at, position, offsets);
            const int64_t room = std::min(end - at, most);
            const int64_t width = std::min(columns() - position[0], room);
            int64_t height = width == columns() ? rows() - position[1] : 1;
            if (height * width > room) {
                height = quotient(room, width);
            }
            visit(at, offsets, height, width);
            at += height * width;
        }
    }

private:
    /// As `size_t`, which spares a 32-bit processor the code for 64-bit division.
    static int64_t quotient(int64_t a, int64_t b) {
        return static_cast<int64_t>(static_cast<size_t>(a) / static_cast<size_t>(b));
    }

    void locate(int64_t at, int64_t* position, int64_t* offsets) const {
        for (int axis = 0; at > 0; ++axis) {
            const int64_t outer = axis + 1 < rank ? quotient(at, axes[axis].size) : 0;
            const int64_t index = at - outer * axes[axis].size;
            for (int i = 0; i < Inputs; ++i) {
                offsets[i] += index * axes[axis].strides[i];
            }
            if (axis < 2) {
                position[axis] = index;
            }
            at = outer;
        }
    }
};

struct CombineParams {
    BroadcastWalk<3> walk;
    uint8_t order[3] = {0, 1, 2};  ///< The input that each operand of a block is.
    uint8_t sizes[3] = {};         ///< The bytes in an element of each.
    uint8_t out_size = 0;
    uint8_t cost = 4;
    bool is_variant = false;  ///< For an operator with two forms.
};

/// `shapes` are in the order of `params.order`.
ONNXLITE_COLD constexpr void plan_combine(PlanContext& context, CombineParams& params, const Shape* shapes) {
    params.walk.plan(context.output_shape(), shapes, context.input_count());
    params.out_size = static_cast<uint8_t>(element_size(context.output().type));
    for (int i = 0; i < context.input_count(); ++i) {
        const TensorInfo& input = context.input(params.order[i]);
        params.sizes[i] = static_cast<uint8_t>(element_size(input.type));
        if (input.type == context.output().type) {
            context.allow_in_place(params.order[i]);
        }
    }
}

ONNXLITE_NOINLINE inline void combine_range(const CombineParams& params, const RunContext& context,
                                            CombineFunction function, int64_t begin, int64_t end) {
    const auto& axes = params.walk.axes;
    params.walk.for_blocks(begin, end, end, [&](int64_t at, const int64_t* offsets, int64_t rows, int64_t columns) {
        const auto operand = [&](int i) {
            return BlockOperand{context.input(params.order[i]) + offsets[i] * params.sizes[i], axes[1].strides[i],
                                axes[0].strides[i]};
        };
        std::byte* out = context.output() + at * params.out_size;
        function(context.isa(), {{operand(0), operand(1), operand(2)}, out, rows, columns});
    });
}

ONNXLITE_NOINLINE inline void run_combine(const CombineParams& params, const RunContext& context,
                                          CombineFunction function) {
    for_element_ranges(context, context.output_layout().count, params.cost,
                       [&](int64_t begin, int64_t end, int) { combine_range(params, context, function, begin, end); });
}

}  // namespace onnxlite::detail

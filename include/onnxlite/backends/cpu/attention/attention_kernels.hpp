// The sizes of an attention's blocks and tiles, and the vector loops that work on them.
#pragma once

#include "onnxlite/backends/cpu/half/half_gemm.hpp"
#include "onnxlite/backends/cpu/product/row_product.hpp"
#include "onnxlite/backends/cpu/reduce/softmax.hpp"
#include "onnxlite/ops/loops/attention_plan.hpp"

namespace onnxlite::detail {

/// The scores of a block and a tile fit a second-level cache beside the tile's keys and values.
inline constexpr int64_t attention_block_queries = ONNXLITE_HAS_OS ? 10 * tile_rows : 1;
inline constexpr int64_t attention_tile_keys = ONNXLITE_HAS_OS ? 512 : 64;

/// With less, rounding the operands costs what the products gain.
constexpr bool suits_half(const AttentionPlan& plan) {
    return ONNXLITE_HAS_OS && plan.queries >= 16 && plan.keys >= 32 && plan.depth >= 16 &&
           plan.depth <= half_pass_depth && plan.value_depth >= 16;
}

/// Where things lie in one worker's scratch memory, in floats. It starts with the numbers of the packed heads.
struct AttentionScratch {
    bool packs;  ///< Otherwise keys and values are streamed from where they lie.
    int64_t stride;
    int64_t scores = max_lanes;
    int64_t keys;
    int64_t values;
    int64_t room;  ///< In 16 bits: for the rounded rows of a block, or for a panel before it is rounded.
    int64_t size;

    constexpr explicit AttentionScratch(const AttentionPlan& plan)
        : packs(ONNXLITE_HAS_OS && plan.queries > most_streamed_rows),
          // The extra line keeps the rows of a tile out of each other's cache sets.
          stride(round_up(std::min(plan.keys, attention_tile_keys), max_lanes) + max_lanes),
          keys(scores + std::min(plan.queries, attention_block_queries) * stride),
          values(keys + size_of(plan, plan.depth, plan.keys)),
          room(values + size_of(plan, plan.keys, plan.value_depth)),
          size(room + (plan.is_half ? room_for(plan) : 0)) {}

private:
    constexpr int64_t size_of(const AttentionPlan& plan, int64_t depth, int64_t columns) const {
        return plan.is_half ? half_packed_size(depth, columns) : (packs ? packed_size(depth, columns) : 0);
    }

    static constexpr int64_t room_for(const AttentionPlan& plan) {
        return std::max(half_room(attention_block_queries), packed_size(plan.keys, panel_columns));
    }
};

/// What a query has gathered from the tiles so far.
struct QueryState {
    float highest = -float_infinity;
    float sum = 0;
};

/// The scores of one query in one tile, with the parts of the masks that go with them.
struct ScoreRow {
    float* scores = nullptr;
    int64_t size = 0;
    const std::byte* masks[most_attention_masks] = {};
    float* out = nullptr;
};

struct AttentionKernels {
    BlockKernel multiply;
    PackKernel pack;
    RowKernel stream[2];  ///< Plain, and transposed.
    void (*weigh)(const AttentionPlan&, const ScoreRow* rows, QueryState* states, int64_t count);
    void (*scale)(float* row, int64_t size, float factor);
    HalfKernels half = {};
};

/// Divides the weighted values of a query by the sum of their weights.
inline void finish_attention_row(const AttentionPlan& plan, decltype(AttentionKernels::scale) scale, float* out,
                                 float sum) {
    if (sum > 0) {
        scale(out, plan.value_depth, 1 / sum);
        return;
    }
    const bool is_zero = plan.zeroed_rows == ZeroedRows::AllUndefined || plan.keys == 0 ||
                         (plan.zeroed_rows == ZeroedRows::FullyMasked && sum == 0);
    std::fill_n(out, plan.value_depth, is_zero ? 0 : std::numeric_limits<float>::quiet_NaN());
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/attention/attention_kernels.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

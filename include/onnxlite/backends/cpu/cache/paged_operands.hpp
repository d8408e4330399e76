// What an attention on paged caches is given: its operands and its scratch memory.
#pragma once

#include "onnxlite/backends/cpu/cache/page_kernels.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

struct PagedOperands {
    const float* q = nullptr;
    const PagedCache* keys = nullptr;
    const PagedCache* values = nullptr;
    const void* masks[most_attention_masks] = {};
    const int32_t* last_positions = nullptr;  ///< Of each sequence, whose last rows the queries then are.
    const float* sinks = nullptr;             ///< For each head, the score of a key whose value is zero.
    float* out = nullptr;
};

/// Scratch memory, in floats. None of it depends on the length of the cache, so neither does a plan.
struct PagedScratch {
    static constexpr int64_t block_rows = 48;
    static constexpr int64_t tile_keys = std::min(4 * PagedCache::page_rows, attention_tile_keys);
    static constexpr int64_t score_stride = tile_keys + max_lanes;
    static constexpr int64_t most_segments = 8;
    static constexpr int64_t enough_tasks = 12;  ///< Even shares for 2, 3, 4 and 6 threads.

    int64_t rows;
    int64_t sum_stride;  ///< The weighted values of a row, and then its QueryState.
    int64_t queries;
    int64_t sums;
    int64_t per_worker;

    constexpr explicit PagedScratch(const AttentionPlan& plan)
        : rows(std::min(block_rows, plan.heads * plan.queries)),
          sum_stride(round_up(plan.value_depth, max_lanes) + max_lanes),
          queries(rows * score_stride),
          sums(queries + round_up(rows * plan.depth, max_lanes)),
          per_worker(sums + rows * sum_stride) {}

    /// Those of the segments come after those of the workers.
    constexpr int64_t reserve(const PlanContext& context) const {
        return context.add_scratch<float>(Dim(per_worker) * context.threads() + 2 * enough_tasks * rows * sum_stride);
    }
};

}  // namespace onnxlite::detail

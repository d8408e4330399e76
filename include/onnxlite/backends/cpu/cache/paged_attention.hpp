// Attention on paged caches. A row is one head of one query, and a block of rows belongs to one head of the cache, so
// each key is read once for its whole group. As in attention.hpp, scores exist for one tile of keys at a time.
//
// A decoding step has too few blocks to share among threads, so its keys are cut into segments, whose results are then
// merged. The cuts depend on the length alone, so the number of threads changes no bit.
#pragma once

#include "onnxlite/backends/cpu/cache/paged_operands.hpp"
#include "onnxlite/backends/cpu/cache/visible_keys.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class PagedAttention {
public:
    /// The caches fit the plan, and have rows for every key that a query sees. The result is not empty.
    PagedAttention(const PageKernels& kernels, const AttentionPlan& plan, const PagedOperands& operands, float* scratch)
        : kernels_(kernels),
          plan_(plan),
          operands_(operands),
          layout_(plan),
          scratch_(scratch),
          group_(plan.heads / operands.keys->heads()),
          blocks_per_head_(divide_up(group_ * plan.queries, PagedScratch::block_rows)) {}

    void run(const Workers& available) const {
        const int64_t blocks = plan_.batch * operands_.keys->heads() * blocks_per_head_;
        const int64_t segments = std::clamp<int64_t>(std::min(plan_.keys, plan_.left_window) / (2 * page_rows), 1,
                                                     std::min(most_segments, divide_up(enough_tasks, blocks)));
        const Workers workers = workers_for(available, plan_.batch * plan_.heads * plan_.queries,
                                            plan_.keys * (plan_.depth + plan_.value_depth));
        const int64_t part_size = layout_.rows * layout_.sum_stride;
        float* parts = scratch_ + available.count * layout_.per_worker;
        workers.for_each(blocks * segments, [&](int64_t task, int worker) {
            float* own = scratch_ + worker * layout_.per_worker;
            float* sums = segments > 1 ? parts + task * part_size : own + layout_.sums;
            const Block block = block_at(task / segments);
            attend(block, task % segments, segments, own, sums);
            if (segments == 1) {
                finish(block, sums, 1);
            }
        });
        for (int64_t index = 0; segments > 1 && index < blocks; ++index) {
            finish(block_at(index), parts + index * segments * part_size, segments);
        }
    }

private:
    static constexpr int64_t page_rows = PagedCache::page_rows;
    static constexpr int64_t most_segments = PagedScratch::most_segments;
    static constexpr int64_t enough_tasks = PagedScratch::enough_tasks;

    struct Block {
        int64_t batch;
        int64_t sequence;  ///< In the caches, which may be broadcast.
        int64_t cache_head;
        int64_t first_row;
        int64_t rows;
    };

    struct Row {
        KeyRange keys;
        const std::byte* masks[most_attention_masks];
        QueryState state;
    };

    Block block_at(int64_t index) const {
        const int64_t head = index / blocks_per_head_;
        const int64_t batch = head / operands_.keys->heads();
        const int64_t first = index % blocks_per_head_ * PagedScratch::block_rows;
        return {batch, operands_.keys->batch() == 1 ? 0 : batch, head % operands_.keys->heads(), first,
                std::min(PagedScratch::block_rows, group_ * plan_.queries - first)};
    }

    int64_t query_of(const Block& block, int64_t row) const { return (block.first_row + row) / group_; }

    int64_t head_of(const Block& block, int64_t row) const {
        return block.cache_head * group_ + (block.first_row + row) % group_;
    }

    int64_t offset_in(const HeadStrides& strides, const Block& block, int64_t row) const {
        return block.batch * strides.batch + head_of(block, row) * strides.head + query_of(block, row) * strides.row;
    }

    float* state_of(float* sums, int64_t row) const { return sums + (row + 1) * layout_.sum_stride - max_lanes; }

    /// Returns the keys that any of the rows sees.
    KeyRange start_rows(const Block& block, Row* rows, float* queries) const {
        AttentionPlan plan = plan_;
        if (operands_.last_positions != nullptr) {
            plan.visible_keys = int64_t{operands_.last_positions[block.batch]} + 1;
            plan.first_position = std::max<int64_t>(plan.visible_keys - plan.queries, 0);
        }
        KeyRange all{plan.keys, 0};
        for (int64_t i = 0; i < block.rows; ++i) {
            Row& row = rows[i];
            for (int m = 0; m < most_attention_masks; ++m) {
                row.masks[m] = static_cast<const std::byte*>(operands_.masks[m]) +
                               offset_in(plan.masks[m].strides, block, i) * plan.masks[m].element_bytes();
            }
            const bool is_as_before =
                i > 0 && query_of(block, i) == query_of(block, i - 1) && row.masks[0] == rows[i - 1].masks[0];
            row.keys = is_as_before ? rows[i - 1].keys
                                    : visible_keys(plan, row.masks[0], plan.keys_of(query_of(block, i), nullptr, 0));
            if (row.keys.first < row.keys.last) {
                all = {std::min(all.first, row.keys.first), std::max(all.last, row.keys.last)};
            }
            std::copy_n(operands_.q + offset_in(plan.q, block, i), plan.depth, queries + i * plan.depth);
        }
        return all;
    }

    void attend(const Block& block, int64_t segment, int64_t segments, float* own, float* sums) const {
        Row rows[PagedScratch::block_rows];
        const KeyRange all = start_rows(block, rows, own + layout_.queries);
        for (int64_t i = 0; segment == 0 && operands_.sinks != nullptr && i < block.rows; ++i) {
            rows[i].state = {operands_.sinks[head_of(block, i)], 1};
        }
        std::fill_n(sums, block.rows * layout_.sum_stride, 0.0F);
        const int64_t first_page = all.first / page_rows;
        const int64_t pages = std::max<int64_t>(divide_up(all.last, page_rows) - first_page, 0);
        const int64_t last = std::min(all.last, (first_page + pages * (segment + 1) / segments) * page_rows);
        for (int64_t key = (first_page + pages * segment / segments) * page_rows; key < last;
             key += PagedScratch::tile_keys) {
            const KeyRange tile{key, std::min(last, key + PagedScratch::tile_keys)};
            compute_scores(block, tile, own);
            for (int64_t i = 0; i < block.rows; ++i) {
                weigh(rows[i], tile, own + i * PagedScratch::score_stride, sums + i * layout_.sum_stride);
            }
            add_values(block, tile, own, sums, following_keys(block, tile.last, all));
        }
        for (int64_t i = 0; i < block.rows; ++i) {
            state_of(sums, i)[0] = rows[i].state.highest;
            state_of(sums, i)[1] = rows[i].state.sum;
        }
    }

    /// What this worker is likely to read after the tile that ends at `key`.
    const std::byte* following_keys(const Block& block, int64_t key, const KeyRange& all) const {
        if (key < all.last) {
            return operands_.keys->block(block.sequence, block.cache_head, key / page_rows);
        }
        const bool has_next = blocks_per_head_ == 1 && block.cache_head + 1 < operands_.keys->heads();
        return has_next ? operands_.keys->block(block.sequence, block.cache_head + 1, all.first / page_rows) : nullptr;
    }

    void compute_scores(const Block& block, const KeyRange& tile, float* own) const {
        const PagedCache& keys = *operands_.keys;
        for (int64_t key = tile.first; key < tile.last; key += page_rows) {
            const bool is_last = key + page_rows >= tile.last;
            kernels_.multiply[keys.format().is_half](
                {.rows = block.rows,
                 .depth = plan_.depth,
                 .columns = std::min(page_rows, tile.last - key),
                 .a = own + layout_.queries,
                 .a_stride = plan_.depth,
                 .b = keys.row(block.sequence, block.cache_head, key),
                 .b_stride = page_rows,
                 .out = own + (key - tile.first),
                 .out_stride = PagedScratch::score_stride,
                 .ahead = is_last ? operands_.values->row(block.sequence, block.cache_head, tile.first)
                                  : keys.row(block.sequence, block.cache_head, key + page_rows)});
        }
    }

    void weigh(Row& row, const KeyRange& tile, float* scores, float* sum) const {
        const int64_t first = std::clamp(row.keys.first, tile.first, tile.last);
        const int64_t last = std::clamp(row.keys.last, first, tile.last);
        std::fill(scores, scores + (first - tile.first), 0.0F);
        std::fill(scores + (last - tile.first), scores + (tile.last - tile.first), 0.0F);
        if (first < last) {
            ScoreRow part{scores + (first - tile.first), last - first, {}, sum};
            for (int m = 0; m < most_attention_masks && plan_.masks[m].kind != MaskKind::None; ++m) {
                part.masks[m] = row.masks[m] + first * plan_.masks[m].strides.column * plan_.masks[m].element_bytes();
            }
            kernels_.weigh(plan_, &part, &row.state, 1);
        }
    }

    void add_values(const Block& block, const KeyRange& tile, const float* weights, float* sums,
                    const std::byte* following) const {
        const PagedCache& values = *operands_.values;
        for (int64_t key = tile.first; key < tile.last; key += page_rows) {
            const bool is_last = key + page_rows >= tile.last;
            kernels_.multiply[values.format().is_half](
                {.rows = block.rows,
                 .depth = std::min(page_rows, tile.last - key),
                 .columns = plan_.value_depth,
                 .a = weights + (key - tile.first),
                 .a_stride = PagedScratch::score_stride,
                 .b = values.row(block.sequence, block.cache_head, key),
                 .b_stride = plan_.value_depth,
                 .out = sums,
                 .out_stride = layout_.sum_stride,
                 .accumulates = true,
                 .ahead = is_last ? following : values.row(block.sequence, block.cache_head, key + page_rows)});
        }
    }

    /// Leaves the weighted values of all segments in the first, and returns the sum of their weights.
    float merge(float* sums, int64_t row, int64_t segments) const {
        const int64_t part_size = layout_.rows * layout_.sum_stride;
        const float* states = state_of(sums, row);
        float highest = std::numeric_limits<float>::lowest();
        for (int64_t i = 0; i < segments; ++i) {
            highest = std::max(highest, states[i * part_size]);
        }
        float factors[most_segments];
        float total = 0;
        for (int64_t i = 0; i < segments; ++i) {
            factors[i] = std::exp(states[i * part_size] - highest);
            total += factors[i] * states[i * part_size + 1];
        }
        float* first = sums + row * layout_.sum_stride;
        kernels_.multiply[0]({.rows = 1,
                              .depth = segments,
                              .columns = plan_.value_depth,
                              .a = factors,
                              .b = reinterpret_cast<const std::byte*>(first),
                              .b_stride = part_size,
                              .out = first});
        return total;
    }

    void finish(const Block& block, float* sums, int64_t segments) const {
        for (int64_t row = 0; row < block.rows; ++row) {
            const float total = segments > 1 ? merge(sums, row, segments) : state_of(sums, row)[1];
            float* out = operands_.out + offset_in(plan_.out, block, row);
            std::copy_n(sums + row * layout_.sum_stride, plan_.value_depth, out);
            finish_attention_row(plan_, kernels_.scale, out, total);
        }
    }

    const PageKernels& kernels_;
    const AttentionPlan& plan_;
    const PagedOperands& operands_;
    PagedScratch layout_;
    float* scratch_;
    int64_t group_;
    int64_t blocks_per_head_;
};

}  // namespace onnxlite::detail

// Attention in one pass. Scores exist for one block of queries and one tile of keys at a time: each query keeps its
// greatest score and its sum so far, and rescales its result when a later tile brings a greater one. So memory is
// linear in the length. Blocks and tiles do not depend on the number of threads, and neither does any bit.
#pragma once

#include "onnxlite/backends/cpu/attention/attention_kernels.hpp"

namespace onnxlite::detail {

/// One block of queries of one head.
class AttentionBlock {
public:
    AttentionBlock(const AttentionKernels& kernels, const AttentionPlan& plan, const AttentionOperands<float>& operands,
                   float* scratch, int64_t head_index, int64_t first_query, int64_t last_query)
        : kernels_(kernels),
          plan_(plan),
          operands_(operands),
          layout_(plan),
          scratch_(scratch),
          batch_(head_index / plan.heads),
          head_(head_index % plan.heads),
          first_(first_query),
          rows_(last_query - first_query),
          out_(operands.out + plan.out.offset(batch_, head_, first_query)) {}

    void run() {
        const int64_t first = keys_of(0).first / panel_columns * panel_columns;
        const int64_t last = keys_of(rows_ - 1).last;
        if (layout_.packs && first < last) {
            pack();
        }
        for (int64_t key = first; key < last; key += attention_tile_keys) {
            const int64_t count = std::min(attention_tile_keys, last - key);
            compute_scores(key, count);
            weigh(key, count);
            add_values(key, count, key > first);
        }
        for (int64_t row = 0; row < rows_; ++row) {
            finish_attention_row(plan_, kernels_.scale, out_ + row * plan_.out.row, states_[row].sum);
        }
    }

private:
    KeyRange keys_of(int64_t row) const { return plan_.keys_of(first_ + row, operands_.lengths, batch_); }

    /// `depth` by `columns`, with these strides, of which one is 1 unless its size is.
    static UnpackedMatrix matrix(const float* data, int64_t depth, int64_t columns, int64_t down, int64_t across) {
        const bool is_transposed = (across != 1 && columns > 1) || (columns == 1 && down == 1);
        return {data, depth, columns, is_transposed ? across : down, is_transposed};
    }

    UnpackedMatrix keys() const {
        return matrix(operands_.k + plan_.k.offset(batch_, head_), plan_.depth, plan_.keys, plan_.k.column,
                      plan_.k.row);
    }

    UnpackedMatrix values() const {
        const float* data = operands_.v + plan_.v.offset(batch_, head_);
        return matrix(data, plan_.keys, plan_.value_depth, plan_.v.row, plan_.v.column);
    }

    /// A worker takes consecutive blocks, so it mostly finds the head packed already.
    void pack() const {
        const int64_t wanted[2] = {plan_.k.offset(batch_, head_), plan_.v.offset(batch_, head_)};
        if (std::memcmp(scratch_, wanted, sizeof wanted) != 0) {  // NOLINT(bugprone-suspicious-memory-*)
            std::memcpy(scratch_, wanted, sizeof wanted);
            pack(keys(), scratch_ + layout_.keys);
            pack(values(), scratch_ + layout_.values);
        }
    }

    void pack(const UnpackedMatrix& source, float* packed) const {
        if (plan_.is_half) {
            pack_half(kernels_.half, kernels_.pack, source, scratch_ + layout_.room, packed);
        } else {
            kernels_.pack(source, packed);
        }
    }

    /// `block` has the weights of a matrix that is `whole_depth` deep, and wants those from `k` and `column` on.
    void multiply(const float* a, int64_t a_stride, ProductBlock block, int64_t whole_depth, int64_t k,
                  int64_t column) const {
        RowPointers rows;
        rows.set_strided(a, a_stride, rows_);
        block.segments = &rows;
        block.rows = rows_;
        block.panel_stride = plan_.is_half ? half_panel_size(whole_depth) : whole_depth * panel_columns;
        block.weights += column / panel_columns * block.panel_stride;
        if (plan_.is_half) {
            kernels_.half.multiply({block, 0, k, k, scratch_ + layout_.room});
        } else {
            block.weights += k * panel_columns;
            kernels_.multiply(block);
        }
    }

    void compute_scores(int64_t key, int64_t count) const {
        const float* q = operands_.q + plan_.q.offset(batch_, head_, first_);
        float* scores = scratch_ + layout_.scores;
        if (!layout_.packs) {
            const UnpackedMatrix k = keys().part(0, plan_.depth, key, count);
            start_row_product(kernels_.stream[k.transposed], {rows_, q, plan_.q.row, k, scores, layout_.stride},
                              nullptr);
            return;
        }
        // The padding of the last panel is cheaper to compute than to leave out.
        multiply(q, plan_.q.row,
                 {.depth = plan_.depth,
                  .columns = round_up(count, 8),
                  .weights = scratch_ + layout_.keys,
                  .out = {scores, layout_.stride}},
                 plan_.depth, 0, key);
    }

    void weigh(int64_t key, int64_t count) {
        const std::byte* masks[most_attention_masks] = {};
        for (int i = 0; i < most_attention_masks; ++i) {
            masks[i] = static_cast<const std::byte*>(operands_.masks[i]) +
                       plan_.masks[i].strides.offset(batch_, head_, first_) * mask_bytes(i);
        }
        // Ranges only move on from one query to the next.
        const bool all_see_all = keys_of(rows_ - 1).first <= key && keys_of(0).last >= key + count;
        ScoreRow parts[attention_block_queries];
        for (int64_t row = 0; row < rows_; ++row) {
            float* scores = scratch_ + layout_.scores + row * layout_.stride;
            const KeyRange seen = all_see_all ? KeyRange{0, count} : clear_unseen(row, key, count, scores);
            parts[row] = {scores + seen.first, seen.last - seen.first, {}, out_ + row * plan_.out.row};
            for (int i = 0; i < most_attention_masks && plan_.masks[i].kind != MaskKind::None; ++i) {
                const HeadStrides& strides = plan_.masks[i].strides;
                parts[row].masks[i] =
                    masks[i] + (row * strides.row + (key + seen.first) * strides.column) * mask_bytes(i);
            }
        }
        if (key == 0 && layout_.packs) {
            prefetch_next_head();
        }
        kernels_.weigh(plan_, parts, states_, rows_);
    }

    /// Returns the part of the tile that the query sees.
    KeyRange clear_unseen(int64_t row, int64_t key, int64_t count, float* scores) const {
        const KeyRange range = keys_of(row);
        const int64_t first = std::clamp<int64_t>(range.first - key, 0, count);
        const int64_t last = std::clamp<int64_t>(range.last - key, 0, count);
        std::fill(scores, scores + first, 0.0F);
        std::fill(scores + last, scores + count, 0.0F);
        return {first, last};
    }

    /// The rows of one head lie far apart, in pieces too short for the processor to foresee. Asking for the same rows
    /// of the next head hides their latency when a batch has outgrown the cache.
    void prefetch_next_head() const {
        const int64_t head = head_ + 1 < plan_.heads ? head_ + 1 : 0;
        const int64_t batch = head == 0 ? batch_ + 1 : batch_;
        if (batch == plan_.batch) {
            return;
        }
        const auto ask = [&](const float* data, const HeadStrides strides, int64_t size) {
            const int64_t start = strides.offset(batch, head, first_);
            for (int64_t row = 0; strides.column == 1 && row < rows_; ++row) {
                for (int64_t at = 0; at < size; at += 16) {
                    prefetch_floats<1>(data, start + row * strides.row + at);
                }
            }
        };
        ask(operands_.q, plan_.q, plan_.depth);
        ask(operands_.k, plan_.k, plan_.depth);
        ask(operands_.v, plan_.v, plan_.value_depth);
        ask(operands_.out, plan_.out, plan_.value_depth);
    }

    int64_t mask_bytes(int index) const { return plan_.masks[index].element_bytes(); }

    void add_values(int64_t key, int64_t count, bool accumulates) const {
        const float* weights = scratch_ + layout_.scores;
        if (layout_.packs) {
            multiply(weights, layout_.stride,
                     {.depth = count,
                      .columns = plan_.value_depth,
                      .weights = scratch_ + layout_.values,
                      .out = {out_, plan_.out.row},
                      .accumulates = accumulates},
                     plan_.keys, key, 0);
            return;
        }
        const UnpackedMatrix v = values().part(key, count, 0, plan_.value_depth);
        const RowProduct product{rows_, weights, layout_.stride, v, out_, plan_.out.row};
        if (accumulates) {
            kernels_.stream[v.transposed](product);
        } else {
            start_row_product(kernels_.stream[v.transposed], product, nullptr);
        }
    }

    const AttentionKernels& kernels_;
    const AttentionPlan& plan_;
    const AttentionOperands<float>& operands_;
    AttentionScratch layout_;
    float* scratch_;
    int64_t batch_;
    int64_t head_;
    int64_t first_;
    int64_t rows_;
    float* out_;
    QueryState states_[attention_block_queries];
};

/// `scratch` has `AttentionScratch::size` floats for each worker. The result is not empty.
inline void run_attention(const AttentionKernels& kernels, const AttentionPlan& plan,
                          const AttentionOperands<float>& operands, float* scratch, const Workers& available) {
    const int64_t size = AttentionScratch(plan).size;
    const int64_t blocks = divide_up(plan.queries, attention_block_queries);
    const Workers workers = workers_for(available, plan.batch * plan.heads * round_up(plan.queries, tile_rows),
                                        plan.keys * (plan.depth + plan.value_depth));
    for (int worker = 0; worker < workers.count; ++worker) {
        std::memset(scratch + worker * size, 0xFF, sizeof(int64_t));  // No head is packed.
    }
    workers.for_each(plan.batch * plan.heads * blocks, [&](int64_t index, int worker) {
        // Equal blocks, since a last one of a few queries would cost nearly as much as the others.
        const auto start_of = [&](int64_t block) {
            return piece_start(block, blocks, plan.queries, ONNXLITE_HAS_OS ? 12 : 1);
        };
        AttentionBlock(kernels, plan, operands, scratch + worker * size, index / blocks, start_of(index % blocks),
                       start_of(index % blocks + 1))
            .run();
    });
}

}  // namespace onnxlite::detail

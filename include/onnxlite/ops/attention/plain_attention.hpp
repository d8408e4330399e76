// Attention one query at a time.
#pragma once

#include <cmath>
#include <limits>

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/loops/attention_plan.hpp"

namespace onnxlite::detail {

/// The values of `qk_matmul_output_mode`.
enum class ScoreStage : uint8_t { Product, Capped, Masked, Weights };

template <class T>
class PlainAttention {
public:
    /// `scores` has room for a score for each key. `shown` may be null; it receives the scores at `stage`.
    PlainAttention(const AttentionPlan& plan, const AttentionOperands<T>& operands, T* scores, T* shown,
                   ScoreStage stage)
        : plan_(plan), operands_(operands), scores_(scores), shown_(shown), stage_(stage) {}

    /// `index` counts the queries of all heads.
    void run(int64_t index) {
        index_ = index;
        query_ = index % plan_.queries;
        head_ = index / plan_.queries % plan_.heads;
        batch_ = index / plan_.queries / plan_.heads;
        multiply();
        show(ScoreStage::Product);
        const auto cap = static_cast<T>(plan_.softcap);
        for (int64_t key = 0; cap > 0 && key < plan_.keys; ++key) {
            scores_[key] = cap * std::tanh(scores_[key] / cap);
        }
        show(ScoreStage::Capped);
        const KeyRange range = plan_.keys_of(query_, operands_.lengths, batch_);
        for (int64_t key = 0; key < plan_.keys; ++key) {
            scores_[key] = key >= range.first && key < range.last ? masked(key) : -infinity;
        }
        show(ScoreStage::Masked);
        soften();
        show(ScoreStage::Weights);
        if (operands_.out != nullptr) {
            add_values(range);
        }
    }

private:
    static constexpr T infinity = std::numeric_limits<T>::infinity();

    void show(ScoreStage stage) const {
        if (shown_ != nullptr && stage == stage_) {
            std::copy_n(scores_, plan_.keys, shown_ + index_ * plan_.keys);
        }
    }

    void multiply() const {
        const T* q = operands_.q + plan_.q.offset(batch_, head_, query_);
        const T* k = operands_.k + plan_.k.offset(batch_, head_);
        const auto scale = static_cast<T>(plan_.scale);
        for (int64_t key = 0; key < plan_.keys; ++key) {
            T sum = 0;
            for (int64_t i = 0; i < plan_.depth; ++i) {
                sum += q[i] * k[key * plan_.k.row + i * plan_.k.column];
            }
            scores_[key] = sum * scale;
        }
    }

    T masked(int64_t key) const {
        T score = scores_[key];
        for (int i = 0; i < most_attention_masks && plan_.masks[i].kind != MaskKind::None; ++i) {
            const AttentionMask& mask = plan_.masks[i];
            const int64_t at = mask.strides.offset(batch_, head_, query_) + key * mask.strides.column;
            if (mask.kind == MaskKind::Add) {
                score += static_cast<const T*>(operands_.masks[i])[at];
            } else if ((static_cast<const uint8_t*>(operands_.masks[i])[at] != 0) ==
                       (mask.kind == MaskKind::FillWhereTrue)) {
                score = static_cast<T>(mask.fill);
            }
        }
        return score;
    }

    void soften() const {
        T highest = std::numeric_limits<T>::lowest();
        for (int64_t key = 0; key < plan_.keys; ++key) {
            highest = std::max(highest, scores_[key]);
        }
        T sum = 0;
        for (int64_t key = 0; key < plan_.keys; ++key) {
            scores_[key] = std::exp(scores_[key] - highest);
            sum += scores_[key];
        }
        const bool is_zeroed = sum == 0 ? plan_.zeroed_rows != ZeroedRows::None
                                        : std::isnan(sum) && plan_.zeroed_rows == ZeroedRows::AllUndefined;
        for (int64_t key = 0; key < plan_.keys; ++key) {
            scores_[key] = is_zeroed ? 0 : scores_[key] / sum;
        }
    }

    void add_values(const KeyRange& range) const {
        const T* v = operands_.v + plan_.v.offset(batch_, head_);
        T* out = operands_.out + plan_.out.offset(batch_, head_, query_);
        std::fill_n(out, plan_.value_depth, T{0});
        for (int64_t key = range.first; key < range.last; ++key) {
            for (int64_t i = 0; i < plan_.value_depth; ++i) {
                out[i] += scores_[key] * v[key * plan_.v.row + i * plan_.v.column];
            }
        }
    }

    const AttentionPlan& plan_;
    const AttentionOperands<T>& operands_;
    T* scores_;
    T* shown_;
    ScoreStage stage_;
    int64_t index_ = 0;
    int64_t batch_ = 0;
    int64_t head_ = 0;
    int64_t query_ = 0;
};

/// `scratch` is the offset of a score for each key and worker. `shown` may be null.
template <class T>
void attend_plainly(const AttentionPlan& plan, const AttentionOperands<T>& operands, int64_t scratch,
                    const RunContext& context, T* shown = nullptr, ScoreStage stage = {}) {
    const int64_t cost = plan.keys * (plan.depth + plan.value_depth);
    context.workers().for_ranges(
        plan.batch * plan.heads * plan.queries, cost, [&](int64_t first, int64_t last, int worker) {
            PlainAttention<T> attention(plan, operands, context.scratch<T>(scratch) + worker * plan.keys, shown, stage);
            for (int64_t index = first; index < last; ++index) {
                attention.run(index);
            }
        });
}

/// For floats, where the scores are no output.
struct AttentionLoops {
    /// Reserves scratch memory, and returns its offset.
    static constexpr int64_t reserve(const PlanContext& context, const AttentionPlan& plan) {
        context.describe_work(
            "plain", Dim(plan.batch) * plan.heads * plan.queries * plan.keys * (plan.depth + plan.value_depth));
        return context.add_scratch<float>(Dim(plan.keys) * context.threads());
    }

    template <class T>
    static void attend(const AttentionPlan& plan, const AttentionOperands<T>& operands, int64_t scratch,
                       const RunContext& context) {
        attend_plainly(plan, operands, scratch, context);
    }
};

}  // namespace onnxlite::detail

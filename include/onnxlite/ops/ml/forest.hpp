// Forest: runs the packed form that every tree ensemble is turned into.
//
// Everything is a list of 64-bit words. A *record* is a 32-bit tag with a number: one word with the tag in its low
// half and a float in its high half, or two words for a double.
// - A node is a record (feature, threshold) and a word with the positions of its two children. The low child is
//   taken unless the feature is above the threshold.
// - Where either is NaN, the branch's *rule* decides. A test for equality or membership has a NaN threshold, so that
//   only those tests and missing values leave the fast path.
// - A leaf is a node with an infinite threshold that is its own low child, so that trees can be walked side by side
//   without branching. Its high child is the position of its votes. Leaves come first, and positions count from the
//   first branch, so a leaf's is negative.
// - A vote is a record (twice the target, plus 1 on the leaf's last vote; weight). A leaf without votes has one for
//   the spare target after the last.
#pragma once

#include <cmath>
#include <limits>

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/platform/float_control.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// Numbered as TreeEnsemble numbers them.
enum class ForestAggregate : uint8_t { Average, Sum, Min, Max };

/// A feature that is not NaN takes the low child if it is one of these members.
struct ForestRule {
    uint32_t first_member = 0;
    uint32_t members = 0;
    bool nan_goes_high = false;

    constexpr uint64_t word() const { return uint64_t{first_member} << 32 | members << 1 | (nan_goes_high ? 1U : 0U); }

    static constexpr ForestRule from_word(uint64_t word) {
        return {static_cast<uint32_t>(word >> 32), static_cast<uint32_t>(word) >> 1, (word & 1) != 0};
    }
};

/// The trees that are walked side by side, which hides the latency of each step.
inline constexpr int forest_lanes = 8;

template <class T>
class ForestWalker {
public:
    ForestWalker(const RunContext& context, ForestAggregate aggregate)
        : nodes_(context.input<uint64_t>(1) + context.input_layout(1).count -
                 context.input_layout(2).count * node_words),
          rules_(context.input<uint64_t>(2)),
          members_(context.input<T>(3)),
          votes_(context.input<uint64_t>(4)),
          aggregate_(aggregate) {}

    template <int Lanes>
    void add_votes(const int32_t* roots, const T* row, double* scores) const {
        ptrdiff_t at[static_cast<size_t>(Lanes)];
        ONNXLITE_UNROLL_BY(8)
        for (int lane = 0; lane < Lanes; ++lane) {
            at[lane] = roots[lane];
        }
        for (ptrdiff_t common_bits = 0; common_bits >= 0;) {
            common_bits = -1;
            ONNXLITE_UNROLL_BY(8)
            for (int lane = 0; lane < Lanes; ++lane) {
                at[lane] = step(at[lane], row);
                common_bits &= at[lane];
            }
        }
        ONNXLITE_UNROLL_BY(8)
        for (int lane = 0; lane < Lanes; ++lane) {
            add_leaf(votes_ + child(at[lane], true), scores);
        }
    }

private:
    static constexpr int record_words = sizeof(T) / 4;
    static constexpr int node_words = record_words + 1;

    /// The `index`-th value of a type in some words.
    template <class Part>
    static Part part(const uint64_t* words, ptrdiff_t index) {
        return Unaligned<Part>{reinterpret_cast<const std::byte*>(words)}[index];
    }

    ptrdiff_t child(ptrdiff_t at, bool is_high) const { return part<int32_t>(nodes_ + at + record_words, is_high); }

    ONNXLITE_ALWAYS_INLINE ptrdiff_t step(ptrdiff_t at, const T* row) const {
        const T feature = row[part<uint32_t>(nodes_ + at, 0)];
        const T threshold = part<T>(nodes_ + at, 1);
        if (std::isunordered(feature, threshold)) [[unlikely]] {
            return step_by_rule(at, feature);
        }
        return child(at, std::isgreater(feature, threshold));
    }

    ONNXLITE_NOINLINE ptrdiff_t step_by_rule(ptrdiff_t at, T feature) const {
        if (at < 0) {
            return at;
        }
        const ForestRule rule = ForestRule::from_word(rules_[at / node_words]);
        bool is_member = false;
        for (uint32_t i = 0; i < rule.members; ++i) {
            is_member = is_member || members_[rule.first_member + i] == feature;
        }
        return child(at, std::isnan(feature) ? rule.nan_goes_high : !is_member);
    }

    ONNXLITE_ALWAYS_INLINE void add_leaf(const uint64_t* vote, double* scores) const {
        if (aggregate_ > ForestAggregate::Sum) [[unlikely]] {
            keep_extremes(vote, scores);
            return;
        }
        for (uint32_t tag = 0; (tag & 1) == 0; vote += record_words) {
            tag = part<uint32_t>(vote, 0);
            scores[tag / 2] += static_cast<double>(part<T>(vote, 1));
        }
    }

    /// These scores start as NaN.
    ONNXLITE_NOINLINE void keep_extremes(const uint64_t* vote, double* scores) const {
        for (uint32_t tag = 0; (tag & 1) == 0; vote += record_words) {
            tag = part<uint32_t>(vote, 0);
            const auto weight = static_cast<double>(part<T>(vote, 1));
            double& score = scores[tag / 2];
            score = (aggregate_ == ForestAggregate::Min ? score < weight : score > weight) ? score : weight;
        }
    }

    const uint64_t* nodes_;
    const uint64_t* rules_;
    const T* members_;
    const uint64_t* votes_;
    ForestAggregate aggregate_;
};

struct Forest {
    /// `roots` may be padded with a leaf without votes, so `trees` counts the real ones.
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Forest",
        .inputs = "X:T nodes:uint64 rules:uint64 members:T votes:uint64 roots:int32 base:T?",
        .outputs = "scores:T",
        .attributes = "features:int targets:int trees:int aggregate:int",
        .types = {DataType::Float | DataType::Double},
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        ForestAggregate aggregate = ForestAggregate::Sum;
        double divisor = 1;
        int64_t block_rows = 1;    ///< Rows that go through a group of trees while it is in the cache.
        int64_t block_scores = 0;  ///< One worker's scratch.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& rows = context.input().dims;
        const int64_t features = context.attributes().integer("features");
        context.output().set_shape({rows[0], context.attributes().integer("targets")});
        return !rows[1].is_known() || rows[1].value() >= features ||
               context.fail("its trees read feature ", features - 1, ", and its input has ", rows[1], " features");
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.output_shape();
        const int64_t trees = context.attributes().integer("trees");
        params.aggregate = static_cast<ForestAggregate>(context.attributes().integer("aggregate"));
        params.divisor = params.aggregate == ForestAggregate::Average && trees > 0 ? static_cast<double>(trees) : 1;
        params.block_rows = shape[0] < 256 ? shape[0] : 256;
        params.block_scores = round_up<int64_t>(params.block_rows * (shape[1] + 1), 8);
        context.add_scratch<double>(Dim(params.block_scores) * context.threads());
        context.describe_work("trees");
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        constexpr int64_t cost_of_a_tree = 256;
        const int64_t row_cost = context.input_layout(5).count * cost_of_a_tree;
        context.workers().for_ranges(
            context.input_layout().shape[0], row_cost, [&](int64_t begin, int64_t end, int worker) {
                const KeepDenormals keep;  // `x < 0` is a comparison with the denormal number next to 0.
                double* scores = context.scratch<double>() + worker * params.block_scores;
                for (int64_t row = begin; row < end; row += params.block_rows) {
                    const int64_t rows = end - row < params.block_rows ? end - row : params.block_rows;
                    collect<T>(params, context, row, rows, scores);
                    write<T>(params, context, row, rows, scores);
                }
            });
    }

private:
    template <class T>
    static void collect(const Params& params, const RunContext& context, int64_t first_row, int64_t rows,
                        double* scores) {
        const int64_t stride = context.output_layout().shape[1] + 1;
        const double start = params.aggregate > ForestAggregate::Sum ? std::numeric_limits<double>::quiet_NaN() : 0;
        for (int64_t i = 0; i < rows * stride; ++i) {
            scores[i] = start;
        }
        const ForestWalker<T> walker(context, params.aggregate);
        const int64_t features = context.input_layout().shape[1];
        const T* x = context.input<T>() + first_row * features;
        const int32_t* roots = context.input<int32_t>(5);
        const int64_t trees = context.input_layout(5).count;
        int64_t tree = 0;
        for (; tree + forest_lanes <= trees; tree += forest_lanes) {
            for (int64_t row = 0; row < rows; ++row) {
                walker.template add_votes<forest_lanes>(roots + tree, x + row * features, scores + row * stride);
            }
        }
        for (; tree < trees; ++tree) {
            for (int64_t row = 0; row < rows; ++row) {
                walker.template add_votes<1>(roots + tree, x + row * features, scores + row * stride);
            }
        }
    }

    template <class T>
    static void write(const Params& params, const RunContext& context, int64_t first_row, int64_t rows,
                      const double* scores) {
        const int64_t targets = context.output_layout().shape[1];
        const T* base = context.input<T>(6);
        T* out = context.output<T>() + first_row * targets;
        for (int64_t row = 0; row < rows; ++row, scores += targets + 1) {
            for (int64_t i = 0; i < targets; ++i) {
                const bool has_no_vote = params.aggregate > ForestAggregate::Sum && std::isnan(scores[i]);
                const double score = has_no_vote ? 0 : scores[i] / params.divisor;
                *out++ = static_cast<T>(base != nullptr ? score + static_cast<double>(base[i]) : score);
            }
        }
    }
};

}  // namespace onnxlite::detail

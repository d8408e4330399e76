// TfIdfVectorizer: counts the n-grams of a pool in each row of tokens.
#pragma once

#include "onnxlite/ops/shared/attribute_constants.hpp"
#include "onnxlite/ops/shared/key_table.hpp"

namespace onnxlite::detail {

/// N-gram `i` is the tokens of the pool from `starts[i]` up to `starts[i + 1]`.
class NgramTable {
public:
    NgramTable(const RunContext& context, const int32_t* buckets)
        : pool_(context.input_view(0)),
          starts_(context.input<int64_t>(1)),
          buckets_(buckets),
          count_(key_bucket_count(context.input_layout(1).count)) {}

    /// For the `length` tokens from `first` on that lie `step` apart.
    ONNXLITE_NOINLINE int64_t bucket_of(const KeyList& tokens, int64_t first, int64_t step, int64_t length) const {
        uint64_t hash = 0;
        for (int64_t i = 0; i < length; ++i) {
            hash = (hash + 1) * 0x9e3779b97f4a7c15 + tokens.code(first + i * step);
        }
        return probe_key_buckets(buckets_, count_, hash, [&](int32_t gram) {
            bool is_same = starts_[gram + 1] - starts_[gram] == length;
            for (int64_t i = 0; is_same && i < length; ++i) {
                is_same = pool_.is_same(starts_[gram] + i, tokens, first + i * step);
            }
            return is_same;
        });
    }

private:
    KeyList pool_;
    const int64_t* starts_;
    const int32_t* buckets_;
    int64_t count_;
};

struct IndexNgrams {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "IndexNgrams",
        .inputs = "pool:T starts:int64",
        .outputs = "buckets:int32",
        .types = {DataType::Int64 | DataType::String},
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape({Dim(key_bucket_count(context.input(1).count().value()))});
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        auto* buckets = context.output<int32_t>();
        for (int64_t i = 0; i < context.output_layout().count; ++i) {
            buckets[i] = empty_key_bucket;
        }
        const NgramTable table(context, buckets);
        const KeyList pool(context.input_view());
        const auto* starts = context.input<int64_t>(1);
        for (int32_t gram = 0; gram + 1 < context.input_layout(1).count; ++gram) {
            buckets[table.bucket_of(pool, starts[gram], 1, starts[gram + 1] - starts[gram])] = gram;
        }
    }
};

struct CountNgrams {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "CountNgrams",
        .inputs = "pool:tensor starts:int64 buckets:int32 X:tensor columns:int64 weights:float?",
        .outputs = "Y:float",
        .attributes = "width:int shortest:int longest:int skips:int saturates:int",
    };

    struct Params {
        int64_t shortest = 1;
        int64_t longest = 1;
        int64_t skips = 0;
        bool saturates = false;  ///< An n-gram counts once at most.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& tokens = context.input(3);
        if (tokens.rank() != 1 && tokens.rank() != 2) {
            return context.fail("its input is ", &tokens, "; expected [tokens] or [rows, tokens]");
        }
        context.output().set_shape_like(tokens);
        context.output().dims.back() = context.attributes().integer("width");
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Attributes& given = context.attributes();
        params = {given.integer("shortest"), given.integer("longest"), given.integer("skips"), given.flag("saturates")};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t width = context.output_layout().shape.back();
        std::memset(context.output(), 0, context.output_view().size_bytes());
        for (int64_t row = 0; row * width < context.output_layout().count; ++row) {
            count_row(params, context, row, context.output<float>() + row * width);
        }
    }

private:
    static void count_row(const Params& params, const RunContext& context, int64_t row, float* counts) {
        const auto* buckets = context.input<int32_t>(2);
        const NgramTable table(context, buckets);
        const KeyList tokens(context.input_view(3));
        const auto* weights = context.input<float>(5);
        const int64_t size = context.input_layout(3).shape.back();
        for (int64_t length = params.shortest; length <= params.longest && length <= size; ++length) {
            const int64_t skips = length == 1 ? 0 : params.skips;
            for (int64_t step = 1; step - 1 <= skips && (length - 1) * step < size; ++step) {
                if (context.is_cancelled()) {
                    return;
                }
                for (int64_t first = 0; first + (length - 1) * step < size; ++first) {
                    const int32_t gram = buckets[table.bucket_of(tokens, row * size + first, step, length)];
                    if (gram != empty_key_bucket) {
                        float& count = counts[context.input<int64_t>(4)[gram]];
                        const float weight = weights != nullptr ? weights[gram] : 1;
                        count = params.saturates ? weight : count + weight;
                    }
                }
            }
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct TfIdfVectorizer {
    static constexpr Schema schema{
        .name = "TfIdfVectorizer",
        .since = 9,
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes =
            "max_gram_length:int! max_skip_count:int! min_gram_length:int! mode:string! ngram_counts:ints! "
            "ngram_indexes:ints! pool_int64s:ints pool_strings:strings weights:floats",
        .types = {types::indices | DataType::String},
    };

    using Companions = OpSet<IndexNgrams, CountNgrams>;

    /// The weights go by n-gram, as the specification says, and not by output column, as ONNX's reference reads them.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const Attributes& given = rewriter.attributes();
        const int mode = attribute_choice(rewriter, "mode", {"TF", "IDF", "TFIDF"});
        const bool has_strings = rewriter.input().type == DataType::String;
        const ValueId pool = first_attribute_constant(rewriter, {has_strings ? "pool_strings" : "pool_int64s"});
        if (pool == none) {
            return rewriter.invalid("it has no pool for an input of type ", rewriter.input().type);
        }
        Vector<int64_t> starts;
        int64_t width = 0;
        if (mode < 0 || !find_starts(rewriter, constant_length(rewriter, pool), starts) ||
            !check_attributes(rewriter, starts.size() - 1, width)) {
            return false;
        }
        const ValueId grams = rewriter.ints(starts);
        const ValueId buckets = rewriter.add("onnxlite.IndexNgrams", {pool, grams});
        const ValueId columns = rewriter.ints(given.ints("ngram_indexes"));
        const ValueId weights = mode == 0 ? none : first_attribute_constant(rewriter, {"weights"});
        const auto pooled = static_cast<int64_t>(given.ints("ngram_counts").size());
        const int64_t longest = given.integer("max_gram_length");
        return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.CountNgrams",
                                                             {pool, grams, buckets, rewriter.in(), columns, weights},
                                                             {{"width", width},
                                                              {"shortest", given.integer("min_gram_length")},
                                                              {"longest", longest < pooled ? longest : pooled},
                                                              {"skips", given.integer("max_skip_count")},
                                                              {"saturates", mode == 1}}));
    }

private:
    ONNXLITE_COLD static constexpr bool find_starts(const NodeContext& context, int64_t pool_size,
                                                    Vector<int64_t>& starts) {
        const std::span<const int64_t> sections = context.attributes().ints("ngram_counts");
        for (size_t i = 0; i < sections.size(); ++i) {
            const auto length = static_cast<int64_t>(i + 1);
            const int64_t end = i + 1 < sections.size() ? sections[i + 1] : pool_size;
            if (sections[i] < 0 || end < sections[i] || end > pool_size || (end - sections[i]) % length != 0) {
                return context.invalid("ngram_counts does not mark whole ", length, "-grams in a pool of ", pool_size);
            }
            for (int64_t start = sections[i]; start < end; start += length) {
                starts.push_back(start);
            }
        }
        starts.push_back(pool_size);
        return true;
    }

    ONNXLITE_COLD static constexpr bool check_attributes(const NodeContext& context, size_t grams, int64_t& width) {
        const Attributes& given = context.attributes();
        const std::span<const int64_t> columns = given.ints("ngram_indexes");
        const size_t weights = given.reals("weights").size();
        if (grams == 0 || columns.size() < grams || (weights != 0 && weights != columns.size())) {
            return context.invalid("it has ", grams, " n-grams, ", columns.size(), " ngram_indexes and ", weights,
                                   " weights");
        }
        for (const int64_t column : columns) {
            if (column < 0 || column >= max_elements) {
                return context.invalid("ngram_indexes holds ", column);
            }
            width = column < width ? width : column + 1;
        }
        const int64_t shortest = given.integer("min_gram_length");
        return (shortest >= 1 && shortest <= given.integer("max_gram_length") &&
                given.integer("max_skip_count") >= 0) ||
               context.invalid("expected 1 <= min_gram_length <= max_gram_length, and max_skip_count >= 0");
    }
};

}  // namespace onnxlite::detail::builtin

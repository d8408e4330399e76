// Defines what generator.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/exec/generation/decoder_feeds.hpp"
#include "onnxlite/exec/generation/sampler.hpp"
#include "onnxlite/exec/make_engine.hpp"

namespace onnxlite::detail {

/// The cache follows the text only when logits are needed. So `next` returns its token without running the model on
/// it, and rewinding costs nothing.
ONNXLITE_LAZY
class TextGenerator final : public GeneratorInterface {
public:
    TextGenerator(const DecoderLayout& layout, const GeneratorOptions& options)
        : feeds_(layout.inputs),
          sampler_(options.seed),
          reading_(layout.reading),
          piece_length_(options.piece_length),
          short_length_(layout.short_length) {
        max_length = options.max_length > 0 ? std::min(options.max_length, layout.max_length) : layout.max_length;
        vocabulary_size = layout.vocabulary_size;
    }

    Result<void> append(std::span<const int64_t> ids, const RunOptions& options) override {
        if (Result<void> fits = check_room(ids.size()); !fits || ids.empty()) {
            return fits;
        }
        for (size_t i = 0; i < ids.size(); ++i) {
            if (static_cast<uint64_t>(ids[i]) >= vocabulary_size) {
                return Error(ErrorCode::InvalidInput, "the token id ", ids[i], " at index ", i,
                             " is not in the vocabulary; expected 0 to ", vocabulary_size - 1);
            }
        }
        const size_t before = tokens_.size();
        Result<void> outcome = guard_allocations<void>([&] {
            add_tokens(ids);
            return catch_up(options);
        });
        if (outcome) {
            after_prompt_ = latest_;
        } else {
            shorten(before);
        }
        return outcome;
    }

    Result<int64_t> next(const Sampling& sampling, const RunOptions& options) override {
        for (const Result<void>& check : {Sampler<>::check(sampling), check_room(1)}) {
            if (!check) {
                return check.error();
            }
        }
        const Result<std::span<const float>> scores = logits(options);
        return !scores ? scores.error() : guard_allocations<int64_t>([&] {
            Result<int64_t> token = sampler_.choose(*scores, sampling);
            if (token) {
                tokens_.push_back(*token);
            }
            return token;
        });
    }

    Result<std::span<const float>> logits(const RunOptions& options) override {
        if (tokens_.empty()) {
            return Error(ErrorCode::InvalidArgument, "the text is empty; append at least one token first");
        }
        if (const Result<void> outcome = guard_allocations<void>([&] { return catch_up(options); }); !outcome) {
            return outcome.error();
        }
        return latest_.scores.template as<float>().last(vocabulary_size);
    }

    Result<void> rewind(size_t length) override {
        if (length > tokens_.size()) {
            return Error(ErrorCode::InvalidArgument, "cannot rewind to ", length, " tokens: the text has ",
                         tokens_.size());
        }
        shorten(length);
        return {};
    }

    void release_memory() override {
        cut_cache();
        engine->release_memory();
    }

    std::span<const int64_t> tokens() const override { return {tokens_.data(), tokens_.size()}; }

private:
    /// For the token that follows the first `length`.
    struct Logits {
        size_t length = 0;
        Tensor scores = {};
    };

    Result<void> check_room(size_t count) const {
        if (count > max_length - tokens_.size()) {
            return Error(ErrorCode::LimitExceeded, "the context is full: it holds ", tokens_.size(), " of at most ",
                         max_length, " tokens, and cannot take ", count, " more");
        }
        return {};
    }

    /// The ids may be part of the text itself, which moves as it grows.
    void add_tokens(std::span<const int64_t> ids) {
        Vector<int64_t> copy;
        copy.assign(ids.data(), ids.size());
        for (const int64_t id : copy) {
            tokens_.push_back(id);
        }
    }

    void shorten(size_t length) {
        tokens_.resize(length);
        const bool becomes_short = valid_ > short_length_ && length <= short_length_;
        valid_ = becomes_short ? 0 : std::min(valid_, length);
        if (after_prompt_.length > length) {
            after_prompt_ = {};
        }
        if (latest_.length > length) {
            latest_ = after_prompt_;
        }
    }

    /// Leaves in the cache only tokens that are still in the text.
    void cut_cache() {
        // Recurrent state cannot be cut, and neither can a cache that the model itself keeps short.
        if (cached_ > valid_ && (engine->cache_length() != cached_ || !engine->rewind(valid_))) {
            engine->reset();
            valid_ = 0;
        }
        cached_ = valid_;
    }

    /// Returns how many tokens the next run reads, and cuts the cache back to where they begin.
    size_t prepare_piece(Reading reading) {
        // A token by itself costs about as much as this many among others.
        constexpr size_t cost_of_one = 8;
        const size_t length = tokens_.size();
        const bool starts_over =
            reading == Reading::WholeOrOne && valid_ + 1 < length && (length - valid_) * cost_of_one > length;
        valid_ = starts_over ? 0 : std::min(valid_, length - 1);
        // The keys of a short text do not fit a long one, whose first run must be long too, to get the right tables.
        const bool becomes_long = length > short_length_ && valid_ <= short_length_;
        valid_ = becomes_long ? 0 : valid_;
        cut_cache();
        if (reading == Reading::Pieces) {
            return becomes_long ? short_length_ + 1 : std::min(length - cached_, piece_length_);
        }
        return reading == Reading::WholeOrOne && cached_ == 0 ? length : 1;
    }

    /// Brings the cache and the logits up to the end of the text.
    Result<void> catch_up(RunOptions options) {
        const std::optional<double> timeout = options.timeout_seconds;
        const double start = timeout ? steady_seconds() : 0;
        Reading reading = reading_;
        while (latest_.length != tokens_.size()) {
            const size_t count = prepare_piece(reading);
            if (Result<void> outcome = read_piece(count, options); !outcome) {
                // Some exporters build a mask that fits several tokens or a past, but not both.
                const ErrorCode code = outcome.error().code();
                const bool may_be_mask = code == ErrorCode::ShapeMismatch || code == ErrorCode::RunFailed;
                if (!may_be_mask || count == 1 || cached_ == 0 || reading != Reading::Pieces) {
                    return outcome;
                }
                reading = Reading::WholeOrOne;
            }
            if (timeout) {
                options.timeout_seconds = std::max(0.0, *timeout - (steady_seconds() - start));
            }
        }
        reading_ = reading;
        return {};
    }

    Result<void> read_piece(size_t count, const RunOptions& options) {
        const bool is_last = cached_ + count == tokens_.size();
        const Result<Outputs> outputs =
            engine->run(feeds_.make(tokens().subspan(cached_, count), cached_, is_last), options);
        if (!outputs) {
            return outputs.error();
        }
        cached_ += count;
        valid_ = cached_;
        if (!is_last) {
            return {};
        }
        const Tensor& scores = (*outputs)[0];
        if (scores.type() != DataType::Float || scores.size() == 0 || scores.shape().empty() ||
            static_cast<size_t>(scores.shape().back()) != vocabulary_size) {
            return Error(ErrorCode::RunFailed, "the output 'logits' is ", scores.type(), " ", scores.shape(),
                         "; expected a number for each of ", vocabulary_size, " tokens");
        }
        latest_ = {cached_, scores};
        return {};
    }

    DecoderFeeds<> feeds_;
    Sampler<> sampler_;
    Reading reading_;
    size_t piece_length_;
    size_t short_length_;

    Vector<int64_t> tokens_;
    size_t cached_ = 0;  // How many tokens the cache holds,
    size_t valid_ = 0;   // and how many of those are still in the text.
    Logits latest_;
    Logits after_prompt_;  // Of the last `append`, so that a second answer starts from the very same numbers.
};

ONNXLITE_LAZY ONNXLITE_COLD bool run_decoder_passes(Graph& graph, const OpRegistry& registry,
                                                    const PassOptions& options, const ExternalReader& external,
                                                    Error& error) {
    keep_whole_cache(graph);
    Sweeper sweeper(graph, registry, options, error);
    return check_and_lower(sweeper, external, error) && RowChooser<>(sweeper.lowering()).choose() &&
           finish_passes(sweeper);
}

ONNXLITE_ONCE Result<std::unique_ptr<GeneratorInterface>> make_generator(const Model& model,
                                                                         const GeneratorOptions& options,
                                                                         AddOperators add_operators) {
    using Pointer = std::unique_ptr<GeneratorInterface>;
    if (options.piece_length == 0) {
        return Error(ErrorCode::InvalidArgument, "piece_length is 0; expected 1 or more");
    }
    return guard_allocations<Pointer>([&]() -> Result<Pointer> {
        Options executor = options.executor;
        executor.threads = options.threads;

        Setup setup(executor);
        DecoderLayout layout;
        Error error;
        if (!setup.start(add_operators, error) || !DecoderSurvey<>(layout, error).read(model, setup)) {
            return error;
        }
        executor.outputs = {"logits"};
        executor.state = layout.cache;
        auto engine = start_engine({.model = &model}, executor, add_operators, run_decoder_passes<>);
        if (!engine) {
            return engine.error();
        }
        Pointer generator = std::make_unique<TextGenerator<>>(layout, options);
        generator->engine = std::move(engine).value();
        return generator;
    });
}

}  // namespace onnxlite::detail

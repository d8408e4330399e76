// Generator: continues a text with a language model, token by token.
#pragma once

#include "onnxlite/exec/executor.hpp"

namespace onnxlite {

struct GeneratorOptions {
    int threads = 1;  ///< 0 for every processor that the process may use.

    /// The most tokens that the text may have, or 0 for no bound but the model's. Memory is taken as the text grows.
    size_t max_length = 0;

    size_t piece_length = 128;  ///< The most tokens of a prompt that one run reads, which bounds its memory.
    uint64_t seed = 0;          ///< For sampling.

    /// Everything else. The generator sets `threads`, `outputs` and `state`.
    Options executor = {};
};

/// How to choose a token. The three apply in this order.
struct Sampling {
    float temperature = 0;  ///< Divides the logits. 0 takes the likeliest token, whatever the other two say.
    int top_k = 0;          ///< Keeps this many of the likeliest tokens, or all if it is 0.
    float top_p = 1;        ///< Keeps the fewest of the likeliest tokens that have this much of the probability.
};

namespace detail {

/// Everything behind a Generator, so that a file that only uses one need not compile it.
class GeneratorInterface {
public:
    virtual ~GeneratorInterface() = default;
    virtual Result<void> append(std::span<const int64_t> ids, const RunOptions& options) = 0;
    virtual Result<int64_t> next(const Sampling& sampling, const RunOptions& options) = 0;
    virtual Result<std::span<const float>> logits(const RunOptions& options) = 0;
    virtual Result<void> rewind(size_t length) = 0;
    virtual void release_memory() = 0;
    virtual std::span<const int64_t> tokens() const = 0;

    std::unique_ptr<EngineInterface> engine;
    size_t max_length = 0;
    size_t vocabulary_size = 0;
};

ONNXLITE_ONCE Result<std::unique_ptr<GeneratorInterface>> make_generator(const Model& model,
                                                                         const GeneratorOptions& options,
                                                                         AddOperators add_operators);

}  // namespace detail

/// Holds one text as token ids, with the model's cache for it. After an error the text is as it was, and the generator
/// stays usable. One thread at a time may use it.
template <class Ops = detail::DefaultOps>
class Generator {
public:
    /// Finds the model's inputs and its cache, and prepares the weights. Throws `Error`.
    explicit Generator(const Model& model, const GeneratorOptions& options = {})
        : Generator(create(model, options).value()) {}

    static Result<Generator> create(const Model& model, const GeneratorOptions& options = {}) {
        return wrap(detail::make_generator(model, options, detail::Operators<Ops>::add_runnable));
    }

    /// Adds tokens to the text, and runs the model on them.
    Result<void> append(std::span<const int64_t> ids, const RunOptions& options = {}) {
        return impl_->append(ids, options);
    }

    Result<void> append(std::initializer_list<int64_t> ids, const RunOptions& options = {}) {
        return impl_->append({ids.begin(), ids.size()}, options);
    }

    /// Chooses the next token, and adds it to the text.
    Result<int64_t> next(const Sampling& sampling = {}, const RunOptions& options = {}) {
        return impl_->next(sampling, options);
    }

    /// The score of each token as the next one. They are valid until the text changes.
    Result<std::span<const float>> logits(const RunOptions& options = {}) { return impl_->logits(options); }

    /// Cuts the text back to its first `length` tokens.
    Result<void> rewind(size_t length) { return impl_->rewind(length); }

    /// They are valid until the text changes.
    std::span<const int64_t> tokens() const { return impl_->tokens(); }
    size_t length() const { return tokens().size(); }

    /// The lesser of `GeneratorOptions::max_length` and the number of positions in the model's tables.
    size_t max_length() const { return impl_->max_length; }
    size_t vocabulary_size() const { return impl_->vocabulary_size; }

    /// Gives back the working memory of runs. After `rewind(0)` that leaves only the weights.
    void release_memory() { impl_->release_memory(); }

    Isa isa() const { return impl_->engine->isa; }
    int threads() const { return impl_->engine->threads; }

    /// The steps of the most recent run, if `Options::profile` is set.
    std::span<const StepProfile> profile() const { return impl_->engine->profile; }

private:
    using Pointer = std::unique_ptr<detail::Lazily<detail::GeneratorInterface, Ops>>;

    explicit Generator(Pointer impl) : impl_(std::move(impl)) {}

    static Result<Generator> wrap(Result<Pointer> impl) {
        return impl ? Result<Generator>(Generator(std::move(impl).value())) : impl.error();
    }

    Pointer impl_;
};

}  // namespace onnxlite

// Stream: runs a causal network on a signal that arrives in blocks of any size.
#pragma once

#include "onnxlite/exec/executor.hpp"
#include "onnxlite/exec/stream/frames.hpp"
#include "onnxlite/passes/stream/facts.hpp"

namespace onnxlite {

struct TimeAxis {
    std::string input = {};
    int axis = -1;  ///< It may count from the back.
};

struct StreamOptions {
    std::vector<TimeAxis> time_axes = {};  ///< One for each input that runs along time.
    int64_t max_frames = 0;  ///< The most that the network computes at once; 0 for 64 steps. Longer blocks are cut.
    int64_t batch = 1;       ///< The size of every free dimension but time.
    Options executor = {};   ///< Its `ranges` are the stream's to set.
};

namespace detail {

/// Everything behind a Stream, so that a file that only uses one need not compile it.
class StreamInterface {
public:
    virtual ~StreamInterface() = default;
    virtual Result<size_t> process(std::span<const InputFrames> inputs, std::span<const OutputFrames> outputs) = 0;
    virtual Result<void> bind_input(std::string_view name, const TensorView& value) = 0;
    virtual void reset() = 0;
    virtual const StreamFacts& facts() const = 0;
};

ONNXLITE_ONCE Result<std::unique_ptr<StreamInterface>> make_stream(EngineSource source, const StreamOptions& options,
                                                                   AddOperators add_operators);

}  // namespace detail

/// `Ops` is as for an `Executor`. One thread at a time may use a stream.
template <class Ops = detail::DefaultOps>
class Stream {
    template <class Item>
    using List = std::span<const detail::Lazily<Item, Ops>>;

public:
    /// Rewrites the network, and plans and reserves all that its runs need. Throws `Error`.
    Stream(const Model& model, const StreamOptions& options) : Stream(create(model, options).value()) {}
    Stream(GraphBuilder&& builder, const StreamOptions& options)
        : Stream(create(std::move(builder), options).value()) {}

    static Result<Stream> create(const Model& model, const StreamOptions& options) {
        return make({.model = &model}, options);
    }

    static Result<Stream> create(GraphBuilder&& builder, const StreamOptions& options) {
        return make({.builder = &builder}, options);
    }

    /// Takes any number of frames, and returns how many it has written to the first output. Frames that do not fill a
    /// step wait for the next call. After an error in the arguments nothing has changed; after any other, `reset`.
    Result<size_t> process(List<InputFrames> inputs, List<OutputFrames> outputs) {
        return stream_->process(inputs, outputs);
    }

    Result<size_t> process(std::initializer_list<InputFrames> inputs, std::initializer_list<OutputFrames> outputs) {
        return stream_->process({inputs.begin(), inputs.size()}, {outputs.begin(), outputs.size()});
    }

    Result<size_t> process(InputFrames input, OutputFrames output) {
        return stream_->process({&input, 1}, {&output, 1});
    }

    /// For an input without time, such as a knob: every later call reads it from there. Until then it is zeros.
    Result<void> bind_input(std::string_view name, const TensorView& value) { return stream_->bind_input(name, value); }

    /// Starts another signal.
    void reset() { stream_->reset(); }

    /// Of the first output, in its frames.
    int64_t delay() const { return outputs()[0].delay; }

    std::span<const StreamPort> inputs() const { return ports(stream_->facts().inputs); }
    std::span<const StreamPort> outputs() const { return ports(stream_->facts().outputs); }

private:
    using Pointer = std::unique_ptr<detail::Lazily<detail::StreamInterface, Ops>>;

    explicit Stream(Pointer stream) : stream_(std::move(stream)) {}

    static Result<Stream> make(detail::EngineSource source, const StreamOptions& options) {
        using Set = typename detail::WithStreamOps<Ops>::type;
        Result<Pointer> stream = detail::make_stream(source, options, detail::Operators<Set>::add_runnable);
        return stream ? Result<Stream>(Stream(std::move(stream).value())) : stream.error();
    }

    static std::span<const StreamPort> ports(const auto& list) { return {list.begin(), list.end()}; }

    Pointer stream_;
};

}  // namespace onnxlite

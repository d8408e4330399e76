// Cuts the blocks that a caller gives into the runs that a streaming graph takes. Both executors' streams use it.
#pragma once

#include <algorithm>
#include <cstring>

#include "onnxlite/core/result.hpp"
#include "onnxlite/exec/stream/frames.hpp"
#include "onnxlite/passes/stream/facts.hpp"

namespace onnxlite::detail {

constexpr size_t frame_bytes(const StreamPort& port) {
    return static_cast<size_t>(port.frame.count()) * element_size(port.type);
}

/// `Network` has the graph's `facts()`, the memory of each `input(i)` and `output(i)`, `run(steps, position)` and
/// `clear_state()`.
template <class Network>
class StreamDriver {
public:
    Result<size_t> process(Network& network, std::span<const InputFrames> inputs,
                           std::span<const OutputFrames> outputs) {
        const StreamFacts& facts = network.facts();
        const auto step = static_cast<size_t>(facts.inputs[0].frames_per_step);
        const size_t frames = inputs.empty() ? 0 : inputs[0].size / static_cast<size_t>(facts.inputs[0].frame.count());
        const size_t steps = (waiting_ + frames) / step;
        if (!fits(facts, inputs, outputs, frames, steps, nullptr)) {
            Error error;
            fits(facts, inputs, outputs, frames, steps, &error);
            return error;
        }
        size_t taken = 0;
        for (size_t done = 0; done < steps;) {
            const size_t count = std::min(steps - done, longest_run(facts));
            taken += gather(network, inputs, taken, count * step - waiting_);
            waiting_ = 0;
            if (const Result<void> ran = network.run(static_cast<int64_t>(count), position_); !ran) {
                return ran.error();
            }
            deliver(network, outputs, done, count);
            position_ += static_cast<int64_t>(count);
            done += count;
        }
        waiting_ += gather(network, inputs, taken, frames - taken);
        return steps * static_cast<size_t>(facts.outputs[0].frames_per_step);
    }

    /// A network that cannot run on silence starts with the history that it has by then, which only its first
    /// `delay` frames see.
    void reset(Network& network) {
        const StreamFacts& facts = network.facts();
        network.clear_state();
        position_ = 0;
        waiting_ = 0;
        for (int i = 0; i < facts.inputs.size(); ++i) {
            const auto frames = static_cast<size_t>(facts.max_steps * facts.inputs[i].frames_per_step);
            std::memset(network.input(i), 0, frames * frame_bytes(facts.inputs[i]));
        }
        for (int64_t left = facts.silent_steps; left > 0 && network.run(std::min(left, facts.max_steps), 0);) {
            left -= facts.max_steps;
        }
    }

private:
    size_t longest_run(const StreamFacts& facts) const {
        const int64_t before_restart = std::max<int64_t>(facts.first_restart - position_, 1);
        return static_cast<size_t>(position_ < facts.last_restart ? std::min(before_restart, facts.max_steps)
                                                                  : facts.max_steps);
    }

    /// Puts frames behind those that wait. Returns `count`.
    size_t gather(Network& network, std::span<const InputFrames> inputs, size_t first, size_t count) const {
        for (int i = 0; count > 0 && i < network.facts().inputs.size(); ++i) {
            const size_t bytes = frame_bytes(network.facts().inputs[i]);
            std::memcpy(network.input(i) + waiting_ * bytes,
                        static_cast<const std::byte*>(inputs[static_cast<size_t>(i)].data) + first * bytes,
                        count * bytes);
        }
        return count;
    }

    static void deliver(Network& network, std::span<const OutputFrames> outputs, size_t first_step, size_t steps) {
        for (int i = 0; i < network.facts().outputs.size(); ++i) {
            const size_t bytes = step_bytes(network.facts().outputs[i]);
            std::memcpy(static_cast<std::byte*>(outputs[static_cast<size_t>(i)].data) + first_step * bytes,
                        network.output(i), steps * bytes);
        }
    }

    static size_t step_bytes(const StreamPort& port) {
        return static_cast<size_t>(port.frames_per_step) * frame_bytes(port);
    }

    /// An error is large, so a call that is in order does without one.
    template <class... Parts>
    static bool refuse(Error* error, Parts... parts) {
        return error != nullptr && fail(*error, ErrorCode::InvalidInput, parts...);
    }

    static bool fits(const StreamFacts& facts, std::span<const InputFrames> inputs,
                     std::span<const OutputFrames> outputs, size_t frames, size_t steps, Error* error) {
        if (std::ssize(inputs) != facts.inputs.size() || std::ssize(outputs) != facts.outputs.size()) {
            return refuse(error, "the stream has ", facts.inputs.size(), " input(s) and ", facts.outputs.size(),
                          " output(s), and was given ", inputs.size(), " and ", outputs.size());
        }
        for (size_t i = 0; i < inputs.size(); ++i) {
            const StreamPort& port = facts.inputs[i];
            if (inputs[i].type != port.type || inputs[i].size != frames * static_cast<size_t>(port.frame.count())) {
                return refuse(error, "the input ", Quoted{port.name}, " has ", inputs[i].size, " elements of ",
                              inputs[i].type, "; expected ", frames, " whole frames of ", port.type, " ", port.frame);
            }
        }
        for (size_t i = 0; i < outputs.size(); ++i) {
            const StreamPort& port = facts.outputs[i];
            const size_t needed = steps * static_cast<size_t>(port.frames_per_step * port.frame.count());
            if (outputs[i].type != port.type || outputs[i].size < needed) {
                return refuse(error, "the output ", Quoted{port.name}, " has room for ", outputs[i].size,
                              " elements of ", outputs[i].type, "; expected ", needed, " of ", port.type);
            }
            for (size_t k = 0; k < inputs.size(); ++k) {
                if (overtakes(outputs[i], port, steps, inputs[k], facts.inputs[k])) {
                    return refuse(error, "the output ", Quoted{port.name}, " would overwrite the input ",
                                  Quoted{facts.inputs[k].name}, " before it is read");
                }
            }
        }
        return true;
    }

    /// Processing in place is safe as long as the output never gets ahead of the input.
    static bool overtakes(const OutputFrames& output, const StreamPort& to, size_t steps, const InputFrames& input,
                          const StreamPort& from) {
        const auto written = reinterpret_cast<uintptr_t>(output.data);
        const auto read = reinterpret_cast<uintptr_t>(input.data);
        const bool overlaps =
            written < read + input.size * element_size(from.type) && read < written + steps * step_bytes(to);
        return overlaps && (written > read || from.frames_per_step > 1 || step_bytes(to) > step_bytes(from));
    }

    int64_t position_ = 0;  // In steps.
    size_t waiting_ = 0;    // The frames of a step that is not yet whole. They lie at the start of the inputs.
};

}  // namespace onnxlite::detail

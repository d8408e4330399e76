// Feeds a signal to a stream in blocks of random sizes, and compares the result with that of the whole signal.
#pragma once

#include <random>

#include "support/models.hpp"

namespace onnxlite::test {

/// The elements of a float tensor, with that axis outermost.
inline std::vector<float> time_first(const Tensor& tensor, int axis) {
    const Shape& shape = tensor.shape();
    const auto inner = static_cast<size_t>(shape.count(axis + 1));
    std::vector<float> frames;
    for (int64_t time = 0; time < shape[axis]; ++time) {
        for (int64_t row = 0; row < shape.count(0, axis); ++row) {
            const auto part = tensor.as<float>().subspan(static_cast<size_t>(row * shape[axis] + time) * inner, inner);
            frames.insert(frames.end(), part.begin(), part.end());
        }
    }
    return frames;
}

/// For a stream with one input and one output. Blocks have from 0 to `longest` frames.
std::vector<float> in_blocks(auto& stream, std::span<const float> signal, size_t longest, unsigned seed) {
    const StreamPort& in = stream.inputs()[0];
    const StreamPort& out = stream.outputs()[0];
    const auto in_size = static_cast<size_t>(in.frame.count());
    const auto out_size = static_cast<size_t>(out.frame.count());
    const size_t steps = signal.size() / in_size / static_cast<size_t>(in.frames_per_step);
    std::vector<float> result(steps * static_cast<size_t>(out.frames_per_step) * out_size);
    std::mt19937 dice(seed);
    std::span<float> room = result;
    while (!signal.empty()) {
        const size_t size = std::min(dice() % (longest + 1) * in_size, signal.size());
        room = room.subspan(stream.process(signal.first(size), room).value() * out_size);
        signal = signal.subspan(size);
    }
    result.resize(result.size() - room.size());
    return result;
}

/// Empty if the stream gives `whole` after its delay. It gets only the first half of `signal`, since the last frames
/// of the whole result may see where the signal ends.
std::string stream_mismatch(auto& stream, const Tensor& signal, const Tensor& whole, size_t longest,
                            unsigned seed = 1) {
    const StreamPort& in = stream.inputs()[0];
    const StreamPort& out = stream.outputs()[0];
    std::vector<float> frames = time_first(signal, in.axis);
    frames.resize(static_cast<size_t>(signal.shape()[in.axis] / 2 * in.frame.count()));
    const std::vector<float> streamed = in_blocks(stream, frames, longest, seed);
    const std::vector<float> expected = time_first(whole, out.axis);
    const auto early = static_cast<size_t>(stream.delay() * out.frame.count());
    if (streamed.size() <= early || streamed.size() - early > expected.size()) {
        return "the delay of " + std::to_string(stream.delay()) + " leaves nothing to compare";
    }
    const Shape count{streamed.size() - early};
    return difference(TensorView(streamed.data() + early, count), TensorView(expected.data(), count), 1e-3, 1e-4);
}

}  // namespace onnxlite::test

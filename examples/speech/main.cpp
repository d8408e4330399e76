// Marks the speech in a WAV, FLAC or MP3 file, frame by frame.
//
//     speech silero_vad.onnx talk.wav
//
// The model is src/silero_vad/data/silero_vad.onnx in https://github.com/snakers4/silero-vad.
#include <onnxlite/run.hpp>

#include <cstdio>

#include "../media/files.hpp"
#include "../media/sound.hpp"

namespace ol = onnxlite;

namespace {

constexpr int64_t rate = 16000;
constexpr size_t frame_size = 512;
constexpr size_t context_size = 64;  // The model also wants this much of the frame before.
constexpr double frame_seconds = static_cast<double>(frame_size) / rate;

// Speech ends below a lower probability than it starts at, so that the mark does not flicker.
constexpr float starts_at = 0.5F;
constexpr float ends_below = 0.35F;
constexpr double shortest_pause = 0.2;  // In seconds. A shorter one is part of the speech around it.

struct Span {
    double start;
    double end;
};

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::fputs("Usage: speech MODEL SOUND\n", stderr);
        return 2;
    }
    // The executor carries the network's memory from each frame to the next.
    const ol::State memory{.output = "stateN", .input = "state", .shape = ol::Shape{2, 1, 128}};
    ol::Executor executor{ol::Model::open(argv[1]).value(), {.state = {memory}}};
    std::array<float, context_size + frame_size> window{};
    executor.bind_input("input", {window, {1, window.size()}}).value();
    executor.bind_input("sr", {&rate, {}}).value();

    const media::Sound sound = media::decode_file(argv[2], media::decode_sound);
    std::vector<float> samples = media::resample(media::to_mono(sound), rate).channels[0];
    const size_t frames = (samples.size() + frame_size - 1) / frame_size;
    samples.resize(frames * frame_size);

    std::vector<Span> spans;
    bool is_speech = false;
    for (size_t frame = 0; frame < frames; ++frame) {
        std::copy_n(window.end() - context_size, context_size, window.begin());
        std::copy_n(&samples[frame * frame_size], frame_size, window.begin() + context_size);
        const ol::Outputs outputs = executor.run().value();
        const float probability = outputs["output"].as<float>()[0];

        const double time = static_cast<double>(frame) * frame_seconds;
        is_speech = probability >= (is_speech ? ends_below : starts_at);
        if (is_speech && (spans.empty() || time - spans.back().end >= shortest_pause)) {
            spans.push_back({time, time});
        }
        if (is_speech) {
            spans.back().end = time + frame_seconds;
        }
        std::printf("%8.3f s  %.4f%s\n", time, probability, is_speech ? "  speech" : "");
    }
    for (const Span& span : spans) {
        std::printf("Speech from %.2f s to %.2f s\n", span.start, span.end);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "speech: %s\n", error.what());
    return 1;
}

// Pictures, sounds and labels as the inputs of `onnxlite run`. tests/examples compares them with other decoders.
#include "../../examples/media/wav.hpp"
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/stored_tensors.hpp"

namespace media_test {

using namespace onnxlite;
using namespace std::string_literals;
using test::floats;
using test::Names;

std::string number(uint64_t value, size_t size) {
    return {reinterpret_cast<const char*>(&value), size};
}

std::string chunk(const std::string& name, const std::string& bytes) {
    return name + number(bytes.size(), 4) + bytes + std::string(bytes.size() % 2, '\0');
}

std::string format(uint64_t tag, uint64_t channels, uint64_t bits, const std::string& more = {}) {
    const uint64_t frame = channels * ((bits + 7) / 8);
    return chunk("fmt ", number(tag, 2) + number(channels, 2) + number(8000, 4) + number(8000 * frame, 4) +
                             number(frame, 2) + number(bits, 2) + more);
}

std::string extension(uint64_t tag) {
    return number(22, 2) + number(24, 2) + number(4, 4) + number(tag, 2) + std::string(14, 'g');
}

std::string wav(const std::string& chunks) {
    return chunk("RIFF", "WAVE" + chunks);
}

const std::string two_samples = "\x00\x40\x00\x80"s;  // 0.5 and -1.

TEST_CASE("a WAV file gives the same samples however it stores them") {
    const std::string pcm = format(1, 1, 16);
    const std::string sizes = chunk("ds64", number(0, 8) + number(4, 8));
    const std::string files[] = {
        wav(format(1, 1, 8) + chunk("data", "\xc0\x00"s)),
        wav(pcm + chunk("data", two_samples)),
        wav(format(1, 1, 12) + chunk("data", two_samples)),
        wav(format(1, 1, 24) + chunk("data", "\0\0\x40\0\0\x80"s)),
        wav(format(1, 1, 32) + chunk("data", "\0\0\0\x40\0\0\0\x80"s)),
        wav(format(3, 1, 32) + chunk("fact", "2222") + chunk("data", "\0\0\0\x3f\0\0\x80\xbf"s)),
        wav(format(3, 1, 64) + chunk("data", "\0\0\0\0\0\0\xe0\x3f\0\0\0\0\0\0\xf0\xbf"s)),
        wav(format(0xfffe, 1, 32, extension(1)) + chunk("data", "\0\0\0\x40\0\0\0\x80"s)),
        wav(format(0xfffe, 1, 32, extension(3)) + chunk("data", "\0\0\0\x3f\0\0\x80\xbf"s)),
        wav(chunk("JUNK", "odd") + pcm + chunk("LIST", "data") + chunk("data", two_samples) + chunk("id3 ", "tags")),
        wav(chunk("data", two_samples) + pcm),
        "RIFF\xff\xff\xff\xffWAVE" + pcm + "data\xff\xff\xff\xff" + two_samples + "x",
        "RIFF\x24\xf0\xff\x7fWAVE" + pcm + "data\x00\xf0\xff\x7f"s + two_samples,
        "RIFF\0\0\0\0WAVE"s + pcm + "data\0\0\0\0"s + two_samples,
        wav(pcm + chunk("data", "")) + two_samples,
        "RF64\xff\xff\xff\xffWAVE" + sizes + pcm + "data\xff\xff\xff\xff" + two_samples + chunk("LIST", "tags"),
    };
    for (const std::string& file : files) {
        CAPTURE(&file - files);
        CHECK(media::decode_wav(file).channels == std::vector<std::vector<float>>{{0.5, -1}});
    }
    CHECK(media::decode_wav(wav(pcm + chunk("data", "") + chunk("LIST", "tags"))).channels[0].empty());
}

TEST_CASE("a WAV file that cannot be read says why") {
    const std::string whole = wav(format(1, 1, 16) + chunk("data", two_samples));
    for (size_t size = 0; size < whole.size(); ++size) {
        CHECK_THROWS_WITH(media::decode_wav(whole.substr(0, size)),
                          ContainsSubstring(size < 12 ? "not a" : "truncated"));
    }
    const std::pair<std::string, std::string> cases[] = {
        {format(7, 1, 8), "compressed (format 7)"},
        {format(1, 0, 16), "0 channel(s)"},
        {format(1, 1, 0), "0 bits"},
        {format(3, 1, 16), "16 bits"},
        {chunk("fmt ", "ab"), "'fmt '"},
        {"", "'fmt '"},
    };
    for (const auto& [start, message] : cases) {
        CHECK_THROWS_WITH(media::decode_wav(wav(start + chunk("data", two_samples))), ContainsSubstring(message));
    }
}

TEST_CASE("resampling keeps a tone that fits, and drops one that does not") {
    const auto tone = [](double hertz, uint32_t rate) {
        media::Sound sound{rate, {std::vector<float>(rate / 20)}};
        for (size_t at = 0; at < sound.channels[0].size(); ++at) {
            sound.channels[0][at] =
                static_cast<float>(std::sin(2 * std::numbers::pi * hertz * static_cast<double>(at) / rate));
        }
        return sound;
    };
    const std::vector<float> expected = tone(1000, 16000).channels[0];
    const std::vector<float> down = media::resample(tone(1000, 44100), 16000).channels[0];
    const std::vector<float> up = media::resample(tone(1000, 8000), 16000).channels[0];
    const std::vector<float> dropped = media::resample(tone(9000, 44100), 16000).channels[0];
    double worst = 0;
    for (size_t at = 100; at < 700; ++at) {
        worst = std::max<double>({worst, std::abs(down.at(at) - expected[at]), std::abs(up.at(at) - expected[at]),
                                  std::abs(dropped.at(at))});
    }
    CHECK(worst < 1e-3);
}

/// Runs a model that returns its input.
struct Echo : TemporaryFolder {
    CommandOutcome run(const Shape& shape, const std::string& file, const Names& options) const {
        test::TestGraph graph;
        graph.node("Identity", {graph.declare("x", DataType::Float, shape)}, {"y"});
        write("model.onnx", graph.output("y").bytes());
        write("input", file);
        Names words{"run", "model.onnx", "--input", "input", "--output-dir", "."};
        words.insert(words.end(), options.begin(), options.end());
        return run_onnxlite(*this, words);
    }

    std::string fault(const Shape& shape, const std::string& file, const Names& options, const Tensor& expected) const {
        const CommandOutcome outcome = run(shape, file, options);
        return outcome.status != 0 ? outcome.err
                                   : test::mismatch(load_npy(path("y.npy")).value(), expected, 1e-5, 1e-6);
    }
};

TEST_CASE_METHOD(Echo, "a sound takes the form of the model's input") {
    const std::string stereo = wav(format(1, 2, 16) + chunk("data", two_samples + "\x00\x20\x00\x20"s));
    CHECK(fault({-1}, stereo, {}, floats({2}, {-0.25, 0.25})) == "");
    CHECK(fault({-1, -1}, stereo, {"--scale", "4"}, floats({1, 2}, {-1, 1})) == "");
    CHECK(fault({1, 3}, stereo, {}, floats({1, 3}, {-0.25, 0.25, 0})) == "");
    CHECK(fault({-1, 2, -1}, stereo, {}, floats({1, 2, 2}, {0.5, 0.25, -1, 0.25})) == "");
    CHECK(fault({-1, -1, 2}, stereo, {}, floats({1, 2, 2}, {0.5, -1, 0.25, 0.25})) == "");
    CHECK(fault({1, -1, 1}, stereo, {}, floats({1, 2, 1}, {-0.25, 0.25})) == "");
    CHECK_THAT(run({1, 3}, stereo, {}).out, ContainsSubstring("8000 Hz, mixed, filled up with silence"));
    CHECK_THAT(run({1, 3, -1}, stereo, {}).err, ContainsSubstring("has 2 channels, but the model takes 3"));
    CHECK_THAT(run({1, 80, 3000}, stereo, {}).err, ContainsSubstring("not that of one sound's samples"));
    CHECK_THAT(run({1, 3}, "GIF89a", {}).err, ContainsSubstring("an input is a .npy, .pb, PNG, JPEG or WAV file"));
}

TEST_CASE_METHOD(Echo, "a picture takes the form of the model's input") {
    const std::string picture = "P6 2 1 255\n\xff\x00\x33\x00\x66\xff"s;
    const CommandOutcome plain = run({1, 3, -1, -1}, picture, {});
    if (test::contains(plain.err, "built without stb")) {
        CHECK(plain.status == 1);
        return;
    }
    CHECK_THAT(plain.out, ContainsSubstring("--layout nchw --channels rgb --scale 1/255 --mean 0 --std 1"));
    CHECK(fault({-1, 3, -1, -1}, picture, {}, floats({1, 3, 1, 2}, {1, 0, 0, 0.4, 0.2, 1})) == "");
    CHECK(fault({-1, -1, 3}, picture, {"--channels", "bgr"}, floats({1, 2, 3}, {0.2, 0, 1, 1, 0.4, 0})) == "");
    CHECK(fault({3, 1, 2}, picture, {"--scale", "1", "--mean", "1,2,3", "--std", "2"},
                floats({3, 1, 2}, {127, -0.5, -1, 50, 24, 126})) == "");
    CHECK(run({1, 3, -1, -1}, picture, {"--mean", "1,2"}).status == 2);
    CHECK(run({1, 3, -1, -1}, picture, {"--size", "0x5"}).status == 2);
    CHECK_THAT(run({1, 3, 8, 8}, picture, {"--size", "9"}).err, ContainsSubstring("the model fixes"));
    CHECK_THAT(run({1, 3, 8, 8}, picture, {"--channels", "gray"}).err, ContainsSubstring("3 channel(s)"));
    CHECK_THAT(run({1, 784}, picture, {}).err, ContainsSubstring("not that of one picture"));
}

TEST_CASE_METHOD(Echo, "the best classes are listed with their labels") {
    const float values[] = {0.25, NAN, 0.5, 0.25};
    const std::string scores = to_npy({values, {1, 4, 1}}).value();
    for (const char* labels : {"a\nb\nsea lion\nd",
                               "\xef\xbb\xbf"
                               "a\r\nb\r\nsea lion \r\nd\r\n\r\n",
                               "a\r\rsea lion\rd\r"}) {
        write("labels.txt", labels);
        CHECK_THAT(run({1, 4, 1}, scores, {"--top", "2", "--labels", "labels.txt"}).out,
                   ContainsSubstring("  top 2 of 4:\n  2   0.5  sea lion\n  0  0.25  a\nwrote"));
    }
    write("labels.txt", "background\na\nb\nc\nd\n");
    CHECK_THAT(run({1, 4, 1}, scores, {"--labels", "labels.txt"}).err,
               ContainsSubstring("has 5 line(s), but no output"));
    CHECK_THAT(run({1, 4, 1}, scores, {"--top", "9"}).out, ContainsSubstring("  3  0.25\n  1   nan\n"));
    CHECK(run({1, 4, 1}, scores, {"--top", "0"}).status == 2);
}

TEST_CASE("every command has the options for opening a model") {
    const TemporaryFolder folder;
    folder.write("inner/model.onnx", test::model_with(test::external("../outer", "0")));
    folder.write("outer", "\x00\x00\xc0\x3f"s);
    CHECK_THAT(run_onnxlite(folder, {"run", "inner/model.onnx"}).err, ContainsSubstring("is refused"));
    CHECK_THAT(run_onnxlite(folder, {"run", "inner/model.onnx", "--allow-external-data-anywhere"}).out,
               ContainsSubstring("1.5"));
    CHECK(run_onnxlite(folder, {"info", "inner/model.onnx"}).status == 0);
    CHECK(run_onnxlite(folder, {"info", "inner/model.onnx", "--read-into-memory"}).status == 1);
}

}  // namespace media_test

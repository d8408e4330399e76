// A stream equals the whole signal's result, for seeded causal networks and blocks of seeded sizes.
#include "support/catch.hpp"
#include "support/streams.hpp"

namespace onnxlite::test {
namespace {

/// Every layer takes and gives [batch, channels, time].
class RandomNetwork {
public:
    static constexpr int64_t channels = 4;
    static constexpr int64_t length = 720;

    explicit RandomNetwork(unsigned seed) : dice_(seed), batch(pick(1, 4) == 1 ? 2 : 1) {
        const bool is_free = pick(0, 1) == 1;
        x_ = graph.declare("x", DataType::Float, Shape{is_free ? -1 : batch, channels, is_free ? -1 : length});
        constexpr std::array layers{
            &RandomNetwork::convolution, &RandomNetwork::convolution, &RandomNetwork::chomped,
            &RandomNetwork::residual,    &RandomNetwork::residual,    &RandomNetwork::pad,
            &RandomNetwork::crop,        &RandomNetwork::pool,        &RandomNetwork::upsampling,
            &RandomNetwork::recurrent,   &RandomNetwork::per_frame};
        for (int64_t count = pick(1, 6); count > 0; --count) {
            (this->*layers[dice_() % layers.size()])();
        }
        graph.output(x_);
    }

    int64_t pick(int64_t least, int64_t most) {
        return least + static_cast<int64_t>(dice_() % 1000) % (most - least + 1);
    }

private:
    std::mt19937 dice_;

public:
    TestGraph graph{17};
    int64_t batch;
    std::string story;  ///< The operators, for a failure's message.

private:
    std::string add(const char* op, const Names& inputs, const TestAttributes& attributes = {}) {
        story += std::string(op) + " ";
        return graph.add(op, inputs, attributes);
    }

    std::string weights(const Shape& shape) {
        return graph.constant(random_tensor(shape, static_cast<unsigned>(dice_()), -0.5, 0.5));
    }

    std::string ints(const std::vector<int64_t>& items) {
        return graph.constant(Tensor::copy_of({items, {items.size()}}).value());
    }

    std::string sliced(const std::string& x, int64_t front, int64_t back, int64_t step = 1) {
        return add("Slice", {x, ints({front}), ints({back > 0 ? -back : INT64_MAX}), ints({2}), ints({step})});
    }

    std::string swapped(const std::string& x, const std::vector<int64_t>& perm) {
        return add("Transpose", {x}, {{"perm", perm}});
    }

    /// Strides multiply, and must leave enough frames to compare.
    int64_t stride() {
        const int64_t chosen = strides_ <= 2 && pick(0, 2) == 0 ? pick(2, 3) : 1;
        strides_ *= chosen;
        return chosen;
    }

    std::string conv(int64_t kernel, int64_t dilation, TestAttributes attributes) {
        const int64_t groups = pick(0, 3) == 0 ? channels : 1;
        attributes.insert(attributes.end(), {{"dilations", {dilation}}, {"group", groups}});
        return add("Conv", {x_, weights({channels, channels / groups, kernel}), weights({channels})}, attributes);
    }

    void convolution() {
        const int64_t step = stride();
        const TestAttribute pads = step == 1 && pick(0, 4) == 0
                                       ? TestAttribute("auto_pad", pick(0, 1) == 0 ? "SAME_UPPER" : "SAME_LOWER")
                                       : TestAttribute("pads", {pick(0, 1) * pick(0, 7), pick(0, 2)});
        const int64_t kernel = pick(1, 4);
        x_ = conv(kernel, pads.encoded.bytes().find("SAME") != std::string_view::npos ? 1 : pick(1, 3),
                  {pads, {"strides", {step}}});
    }

    /// As PyTorch's temporal convolutional networks have it.
    void chomped() {
        const int64_t dilation = pick(1, 20);
        x_ = add(
            "Add",
            {x_, add("Tanh", {sliced(conv(3, dilation, {{"pads", {2 * dilation, 2 * dilation}}}), 0, 2 * dilation)})});
    }

    /// The skip is cropped anywhere, so it may be earlier or later than the other branch.
    void residual() {
        const int64_t dilation = pick(1, 3);
        const int64_t padding = pick(0, 2 * dilation);
        const int64_t front = pick(0, 2 * dilation - padding);
        const std::string branch = conv(3, dilation, {{"pads", {padding, 0}}});
        x_ = add(pick(0, 1) == 0 ? "Add" : "Mul",
                 {sliced(x_, front, 2 * dilation - padding - front), add("Sigmoid", {branch})});
    }

    void pad() {
        const std::string fill = pick(0, 2) == 0 ? weights({}) : "";
        x_ = add("Pad", {x_, ints({0, 0, pick(-2, 6), 0, 0, pick(0, 3)}), fill});
    }

    void crop() {
        const int64_t front = pick(0, 5);
        const int64_t back = pick(0, 2);
        x_ = sliced(x_, front, back, stride());
    }

    void pool() {
        const int64_t kernel = pick(1, 4);
        const bool is_max = pick(0, 1) == 0;
        TestAttributes attributes{{"kernel_shape", {kernel}},
                                  {"strides", {stride()}},
                                  {"pads", {pick(0, kernel - 1), 0}},
                                  {"ceil_mode", pick(0, 1)}};
        attributes.push_back(is_max ? TestAttribute("dilations", {1}) : TestAttribute("count_include_pad", 1));
        x_ = add(is_max ? "MaxPool" : "AveragePool", {x_}, attributes);
    }

    void upsampling() {
        const int64_t factor = std::exchange(has_grown_, true) ? 1 : pick(2, 3);
        if (pick(0, 2) == 0) {
            x_ = add("Resize",
                     {x_, "", graph.constant(tensor_of(DataType::Float, {3}, {1, 1, static_cast<double>(factor)}))},
                     {{"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
        } else {
            x_ = add("ConvTranspose", {x_, weights({channels, channels, pick(1, 6)}), weights({channels})},
                     {{"strides", {factor}}, {"pads", {pick(0, 2), pick(0, 2)}}, {"dilations", {pick(1, 2)}}});
        }
    }

    void recurrent() {
        const int64_t gates = std::array{1, 3, 4}[dice_() % 3];
        const std::string first = pick(0, 1) == 0 ? weights({1, batch, channels}) : "";
        const std::string y =
            add(gates == 1 ? "RNN" : (gates == 3 ? "GRU" : "LSTM"),
                {swapped(x_, {2, 0, 1}), weights({1, gates * channels, channels}),
                 weights({1, gates * channels, channels}), weights({1, 2 * gates * channels}), "", first},
                {{"hidden_size", channels}});
        x_ = swapped(add("Squeeze", {y, ints({1})}), {1, 2, 0});
    }

    void per_frame() {
        const int64_t kind = pick(0, 4);
        if (kind == 0) {
            x_ = add("Sub", {add("Softmax", {x_}, {{"axis", 1}}), add("ReduceMean", {x_}, {{"axes", {1}}})});
        } else if (kind == 1) {
            const std::string normal =
                add("LayerNormalization", {swapped(x_, {0, 2, 1}), weights({channels})}, {{"epsilon", 0.1}});
            x_ = swapped(add("MatMul", {normal, weights({channels, channels})}), {0, 2, 1});
        } else if (kind == 2) {
            const std::string low = add("Slice", {x_, ints({0}), ints({1}), ints({1})});
            x_ =
                add("Concat", {add("Gather", {x_, ints({3, 1, 2})}, {{"axis", 1}}), add("Relu", {low})}, {{"axis", 1}});
        } else if (kind == 3) {
            const std::string frames = add("Shape", {x_}, {{"start", 2}});
            const std::string pairs = add("Reshape", {x_, add("Concat", {ints({batch, 2, 2}), frames}, {{"axis", 0}})});
            x_ = add("Reshape", {swapped(pairs, {0, 2, 1, 3}), add("Shape", {x_})});
        } else {
            x_ = add("MatMul", {weights({channels, channels}), x_});
        }
    }

    std::string x_;
    int64_t strides_ = 1;
    bool has_grown_ = false;
};

TEST_CASE("a stream in blocks of any size equals the whole signal, after its delay") {
    const char* more = std::getenv("ONNXLITE_STREAM_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
    const unsigned long rounds = more != nullptr ? std::stoul(more) : 150;
    for (unsigned seed = 0; seed < rounds; ++seed) {
        RandomNetwork network(seed);
        INFO("seed " << seed << ": " << network.story);
        const Tensor signal = random_tensor({network.batch, RandomNetwork::channels, RandomNetwork::length}, seed);
        network.graph.feed("x", signal);
        const Tensor whole = network.graph.run({.optimize = false}).value()[0];
        const std::string file = network.graph.bytes();
        const StreamOptions options{{{"x", 2}}, network.pick(1, 12), network.batch, {.optimize = seed % 8 != 0}};
        Result<Stream<>> stream = Stream<>::create(Model::parse(file).value(), options);
        REQUIRE((stream ? "" : stream.error().message()) == "");
        CHECK(stream_mismatch(*stream, signal, whole, 7, seed) == "");
        stream->reset();
        CHECK(stream_mismatch(*stream, signal, whole, 40, seed) == "");
    }
}

}  // namespace
}  // namespace onnxlite::test

// Stream: the forms that exporters write, what is refused, and what a caller may pass.
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/streams.hpp"

namespace onnxlite::test {
namespace {

/// `x` is [1, 2, time].
struct CausalNet : TestGraph {
    static constexpr int64_t length = 240;
    unsigned seed = 0;

    explicit CausalNet(bool is_free = true) : TestGraph(18) {
        feed(declare("x", DataType::Float, Shape{1, 2, is_free ? -1 : length}), signal());
    }

    static Tensor signal() { return random_tensor({1, 2, length}, 7); }

    std::string weights(const Shape& shape) { return constant(random_tensor(shape, ++seed)); }
    std::string list(std::initializer_list<int64_t> items) { return constant(ints(items)); }
    std::string frames_of(const std::string& x) { return add("Shape", {x}, {{"start", -1}}); }
    std::string join(const Names& parts, int axis) { return add("Concat", parts, {{"axis", axis}}); }

    std::string conv(const std::string& x, int64_t before, int64_t after = 0, int64_t channels = 2) {
        return add("Conv", {x, weights({2, channels, 3}), weights({2})},
                   {{"pads", {before, after}}, {"dilations", {2}}});
    }

    std::string from(const std::string& x, const std::string& start) {
        return add("Slice", {x, start, list({INT64_MAX}), list({2})});
    }

    /// A GRU's output as [time, 1, 1, 2].
    std::string gru(const std::string& first, const std::string& last, const TestAttributes& attributes = {}) {
        const std::string x = add("Transpose", {"x"}, {{"perm", {2, 0, 1}}});
        node("GRU", {x, weights({1, 6, 2}), weights({1, 6, 2}), "", "", first}, {"gru", last}, attributes);
        return "gru";
    }

    Result<Stream<>> stream(const StreamOptions& options = {{{"x", 2}}, 16}) {
        file_ = bytes();
        return Stream<>::create(Model::parse(file_).value(), options);
    }

private:
    std::string file_;
};

struct CausalForm {
    const char* name;
    int64_t delay;
    std::string (*build)(CausalNet& net);
};

const CausalForm causal_forms[] = {
    {"padded in front", 0, [](CausalNet& n) { return n.conv(n.conv("x", 4), 4); }},
    {"padded on both sides", 4, [](CausalNet& n) { return n.conv(n.conv("x", 2, 2), 2, 2); }},
    {"not padded", 8, [](CausalNet& n) { return n.conv(n.conv("x", 0), 0); }},
    {"a Pad before the convolution", 0,
     [](CausalNet& n) { return n.conv(n.add("Pad", {"x", n.list({4, 0}), "", n.list({-1})}), 0); }},
    {"zeros joined in front", 0,
     [](CausalNet& n) { return n.conv(n.join({n.add("ConstantOfShape", {n.list({1, 2, 4})}), "x"}, 2), 0); }},
    {"a crop to the other branch's length", 4,
     [](CausalNet& n) {
         const std::string y = n.conv("x", 0);
         return n.add("Add", {y, n.from("x", n.add("Neg", {n.frames_of(y)}))});
     }},
    {"a knob joined to each frame", 0,
     [](CausalNet& n) {
         const std::string sizes = n.join({n.list({1, 1}), n.frames_of("x")}, 0);
         return n.conv(n.join({"x", n.add("Expand", {n.weights({1, 1, 1}), sizes})}, 1), 4, 0, 3);
     }},
    {"frames of several samples", 1,
     [](CausalNet& n) {
         const std::string framed = n.add("Reshape", {n.conv(n.conv("x", 2, 2), 3, 1), n.list({1, 2, -1, 8})});
         return n.add("MatMul", {framed, n.weights({8, 3})});
     }},
    {"a Gemm on rows of time", 0,
     [](CausalNet& n) {
         return n.add("Gemm", {n.add("Reshape", {n.gru("", ""), n.list({-1, 2})}), n.weights({2, 3}), n.weights({3})});
     }},
    {"a layer that takes time for its batch", 0,
     [](CausalNet& n) {
         const std::string x = n.add("Transpose", {"x"}, {{"perm", {1, 2, 0}}});
         return n.add("RNN", {x, n.weights({2, 3, 1}), n.weights({2, 3, 3})}, {{"direction", "bidirectional"}});
     }},
    {"spectra, and a convolution over time and frequency", 3,
     [](CausalNet& n) {
         const std::string spectra = n.add("STFT", {n.add("Transpose", {"x"}, {{"perm", {1, 2, 0}}}),
                                                    n.constant(tensor_of(DataType::Int64, {}, {4})), n.weights({16})});
         return n.add("Conv", {n.add("Transpose", {spectra}, {{"perm", {0, 3, 1, 2}}}), n.weights({3, 2, 2, 3})},
                      {{"pads", {1, 1, 0, 1}}});
     }},
    {"bytes with a zero point", 0,
     [](CausalNet& n) {
         const std::string zero = n.constant(tensor_of(DataType::UInt8, {}, {100}));
         const std::string x = n.add("QuantizeLinear", {"x", n.constant(scalar(0.01)), zero});
         const std::string y =
             n.add("ConvInteger", {x, n.constant(tensor_of(DataType::UInt8, {1, 2, 2}, {1, 2, 3, 4})), zero},
                   {{"pads", {1, 0}}});
         return n.add("Cast", {y}, {{"to", DataType::Float}});
     }},
    {"nothing at all", 0, [](CausalNet&) { return std::string("x"); }},
};

TEST_CASE("the forms of causal networks stream, with the least delay") {
    for (const CausalForm& form : causal_forms) {
        for (const bool is_free : {true, false}) {
            INFO(form.name << (is_free ? ", any length" : ", one length"));
            CausalNet net(is_free);
            net.output(form.build(net));
            Result<Stream<>> stream = net.stream();
            REQUIRE((stream ? "" : stream.error().message()) == "");
            CHECK(stream->delay() == form.delay);
            CHECK(stream_mismatch(*stream, net.signal(), net.run().value()[0], 20) == "");
        }
    }
}

const std::pair<const char*, std::string (*)(CausalNet&)> acausal_forms[] = {
    {"'Softmax': it works across the time axis", [](CausalNet& n) { return n.add("Softmax", {"x"}); }},
    {"'ReduceMean': it works across", [](CausalNet& n) { return n.add("ReduceMean", {"x"}); }},
    {"'InstanceNormalization': it works across",
     [](CausalNet& n) { return n.add("InstanceNormalization", {"x", n.weights({2}), n.weights({2})}); }},
    {"'MatMul': it works across",
     [](CausalNet& n) { return n.add("MatMul", {n.add("Transpose", {"x"}, {{"perm", {0, 2, 1}}}), "x"}); }},
    {"'GRU': it runs backwards", [](CausalNet& n) { return n.gru("", "", {{"direction", "reverse"}}); }},
    {"'Tanh': it reads a state that is only known",
     [](CausalNet& n) {
         n.gru("", "h");
         return n.add("Tanh", {"h"});
     }},
    {"'Slice': where it starts depends on the length", [](CausalNet& n) { return n.from("x", n.list({-5})); }},
    {"'Slice': the length of its output does not follow",
     [](CausalNet& n) { return n.add("Slice", {"x", n.list({0}), n.list({9}), n.list({2})}); }},
    {"'Pad': it pads the start with later frames",
     [](CausalNet& n) { return n.add("Pad", {"x", n.list({2, 0}), "", n.list({2})}, {{"mode", "reflect"}}); }},
    {"'AveragePool': it divides its first frames",
     [](CausalNet& n) { return n.add("AveragePool", {"x"}, {{"kernel_shape", {2}}, {"pads", {1, 0}}}); }},
    {"'Concat': it joins signals end to end", [](CausalNet& n) { return n.join({"x", "x"}, 2); }},
    {"'Concat': it puts something in front", [](CausalNet& n) { return n.join({n.weights({1, 2, 3}), "x"}, 2); }},
    {"'Concat': it puts an input in front",
     [](CausalNet& n) { return n.conv(n.join({n.declare("past", DataType::Float, Shape{1, 2, 4}), "x"}, 2), 0); }},
    {"'Div': one of its operands depends on",
     [](CausalNet& n) { return n.add("Div", {"x", n.add("Cast", {n.frames_of("x")}, {{"to", DataType::Float}})}); }},
    {"'Reshape': it merges the time axis", [](CausalNet& n) { return n.add("Reshape", {"x", n.list({-1})}); }},
    {"'Trilu': this operator is not known", [](CausalNet& n) { return n.add("Trilu", {"x"}); }},
    {"'Pad': its window, its padding or the step",
     [](CausalNet& n) { return n.add("Pad", {"x", n.list({1 << 25, 0}), "", n.list({2})}); }},
    {"it is not a tensor of numbers that runs along time", [](CausalNet& n) { return n.frames_of("x"); }},
};

TEST_CASE("a network that cannot stream is refused with the node and the reason") {
    for (const auto& [words, build] : acausal_forms) {
        CausalNet net;
        net.output(build(net));
        const Result<Stream<>> stream = net.stream();
        INFO((stream ? "accepted" : stream.error().message()));
        REQUIRE(!stream);
        CHECK(stream.error().code() == ErrorCode::Unsupported);
        CHECK(contains(stream.error().message(), words));
    }
}

TEST_CASE("a stream's options are checked") {
    const std::pair<StreamOptions, const char*> cases[] = {
        {{}, "names the time axis of 1 to 16 inputs"},
        {{{{"y", 2}}}, "no input 'y' to stream along; it has 'x', 'gain'"},
        {{{{"x", 3}}}, "axis 3 of the input 'x', which is float [1, 2, ?]"},
        {{{{"x", 2}, {"x", 1}}}, "two time axes"},
        {{{{"x", 2}}, -1}, "max_frames is -1"},
        {{{{"x", 2}}, 8, 0}, "batch is 0"},
        {{{{"x", 2}}, 8, 1, {.state = {{"y", "gain"}}}}, "cannot stream the state 'gain'"},
    };
    CausalNet net;
    net.node("Mul", {"x", net.declare("gain", DataType::Float, Shape{1})}, {"y"});
    net.output("y");
    for (const auto& [options, words] : cases) {
        const Result<Stream<>> stream = net.stream(options);
        INFO((stream ? "accepted" : stream.error().message()));
        CHECK((!stream && contains(stream.error().message(), words)));
    }
}

TEST_CASE("a stream takes over the state that a model carries by hand") {
    for (const bool is_free : {true, false}) {
        CausalNet net(is_free);
        const std::string h = net.input(Tensor::zeros(DataType::Float, {1, 1, 2}).value());
        const std::string past = net.input(Tensor::zeros(DataType::Float, {1, 2, 4}).value());
        const std::string rows = net.add("Squeeze", {net.gru(h, "next_h"), net.list({1})});
        const std::string window = net.join({past, net.add("Transpose", {rows}, {{"perm", {1, 2, 0}}})}, 2);
        net.output(net.conv(window, 0)).output("next_h").output(net.from(window, net.list({-4})));
        Stream<> stream = net.stream({{{"x", 2}}, 16, 1, {.state = {{"next_h", h}}}}).value();
        CHECK((stream.outputs().size() == 1 && stream.delay() == 0));
        CHECK(stream_mismatch(stream, net.signal(), net.run().value()[0], 40) == "");
    }
}

TEST_CASE("a network without padding starts as if it had heard silence") {
    CausalNet net;
    net.output(net.conv(net.add("Tanh", {net.conv("x", 0)}), 0));
    Stream<> stream = net.stream({{{"x", 2}}, 3}).value();
    const Tensor silence = Tensor::zeros(DataType::Float, {1, 2, 20}).value();
    net.feed("x", silence);
    const std::vector<float> expected = time_first(net.run().value()[0], 2);
    const std::vector<float> streamed = in_blocks(stream, silence.as<float>().first(expected.size()), 5, 1);
    CHECK(difference({streamed, {streamed.size()}}, {expected, {expected.size()}}, 1e-5, 1e-6) == "");
}

TEST_CASE("a stream has several ports and knobs, checks its buffers, and allocates nothing") {
    TestGraph graph;
    const std::string sum = graph.add(
        "Add", {graph.declare("a", DataType::Float, Shape{-1}), graph.declare("b", DataType::Float, Shape{-1})});
    graph.node("Mul", {sum, graph.declare("gain", DataType::Float, Shape{})}, {"y"});
    graph.node("Slice",
               {"a", graph.constant(ints({0})), graph.constant(ints({INT64_MAX})), "", graph.constant(ints({2}))},
               {"half"});
    const std::string file = graph.output("y").output("half").bytes();
    Stream<> stream{Model::parse(file).value(), {{{"a"}, {"b"}}, 4}};
    std::vector<float> a{1, 2, 3, 4, 5, 6, 7};
    const std::vector<float> b(7, 10);
    std::vector<float> y(8);
    std::vector<float> half(4);
    float gain = 2;
    REQUIRE(stream.bind_input("gain", {&gain, {}}));
    CHECK(allocations_in([&] { return stream.process({a, b}, {y, half}).value() == 6; }) == 0);
    CHECK(y == std::vector<float>{22, 24, 26, 28, 30, 32, 0, 0});

    const auto refuses = [](const auto& result, const char* words) {
        return !result && contains(result.error().message(), words);
    };
    CHECK(refuses(stream.process(a, y), "has 2 input(s) and 2 output(s), and was given 1 and 1"));
    CHECK(refuses(stream.process({a, half}, {y, half}), "the input 'b' has 4 elements of float; expected 7"));
    CHECK(refuses(stream.process({a, std::vector<double>(7)}, {y, half}), "7 elements of double"));
    CHECK(refuses(stream.process({a, b}, {half, y}), "the output 'y' has room for 4 elements of float; expected 8"));
    CHECK(refuses(stream.process({std::span(y).first(7), b}, {y, half}), "would overwrite the input 'a'"));
    CHECK(refuses(stream.bind_input("a", {&gain, {1}}), "no input 'a' without a time axis; its only one is 'gain'"));
    CHECK(refuses(stream.bind_input("gain", {a, {7}}), "'gain'"));

    gain = 1;
    CHECK(allocations_in([&] { return stream.process({a, b}, {y, half}).value() == 8; }) == 0);
    CHECK(y == std::vector<float>{17, 11, 12, 13, 14, 15, 16, 17});
    CHECK(half == std::vector<float>{7, 2, 4, 6});
}

TEST_CASE("no block size makes a stream allocate, and it may work in place") {
    CausalNet net;
    net.output(net.add("Add", {"x", net.conv(net.add("Tanh", {net.conv("x", 2, 2)}), 4)}));
    Stream<> stream = net.stream({{{"x", 2}}}).value();
    std::vector<float> frames = time_first(net.signal(), 2);
    const std::vector<float> expected = in_blocks(stream, frames, 9, 1);
    const auto play_every_size = [&] {
        for (size_t size = 0; size < 70; ++size) {
            float block[140] = {};
            stream.process({block, 2 * size}, {block, 2 * size}).value();
        }
        stream.reset();
        return stream.process(frames, frames).has_value();
    };
    CHECK(allocations_in(play_every_size) == 0);
    CHECK(difference({frames, {frames.size()}}, {expected, {expected.size()}}, 1e-5, 1e-6) == "");
}

}  // namespace
}  // namespace onnxlite::test

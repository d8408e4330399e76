// Models that must not compile. static_refusals_test.py builds each, and looks for the words after "expect:".
#include <onnxlite/static.hpp>

namespace refused {

namespace ol = onnxlite;

constexpr ol::GraphBuilder one_node(std::string_view op, const ol::Shape& shape) {
    ol::GraphBuilder builder;
    builder.output("y", builder.add(op, {builder.input("samples", ol::DataType::Float, shape)}));
    return builder;
}

#if REFUSED == 1  // expect: truncated graph
constexpr std::string_view model = "\x08\x08\x3a\x7f\x12\x01g";
#elif REFUSED == 2   // expect: HTML
constexpr unsigned char model[] = {'<', 'h', 't', 'm', 'l', '>'};
#elif REFUSED == 3   // expect: unsupported Wobble head_wobble
constexpr std::string_view model =
    "\x08\x08\x42\x02\x10\x11\x3a\x1f\x0a\x18\x12\x01y\x1a\x0bhead_wobble\x22\x06Wobble\x62\x03\x0a\x01y";
#elif REFUSED == 4   // expect: unpinned samples PinShape
constexpr auto model = [] { return one_node("Relu", {1, -1}); };
#elif REFUSED == 5   // expect: depends data NonZero
constexpr auto model = [] { return one_node("NonZero", {4}); };
#elif REFUSED == 6   // expect: MatMul multiply 13 11
constexpr auto model = [] {
    ol::GraphBuilder builder;
    const auto a = builder.input("a", ol::DataType::Float, {2, 13});
    builder.output("y", builder.add("MatMul", {a, builder.input("b", ol::DataType::Float, {11, 3})}));
    return builder;
};
#elif REFUSED == 7   // expect: tie samples
constexpr auto model = [] { return one_node("Transpose", {1, 4}); };
#elif REFUSED == 8   // expect: pin level 300
constexpr auto model = [] {
    ol::GraphBuilder builder;
    builder.output("y", builder.add("Abs", {builder.input("level", ol::DataType::UInt8, {1})}));
    return builder;
};
#elif REFUSED == 9   // expect: attribute alphas mean
constexpr auto model = [] {
    ol::GraphBuilder builder;
    builder.output("y", builder.add("Elu", {builder.input("x", ol::DataType::Float, {1})}, {{"alphas", 2.0F}}));
    return builder;
};
#elif REFUSED == 10  // expect: cannot stream Softmax across time
constexpr auto model = [] { return one_node("Softmax", {1, -1}); };
#else
constexpr auto model = [] { return one_node("Relu", {1, 4}); };
#endif

#if REFUSED == 7
using Net = ol::StaticExecutor<model, ol::TieState<"y", "samples">>;
#elif REFUSED == 8
using Net = ol::StaticExecutor<model, ol::PinValue<"level", 300>>;
#elif REFUSED == 10
using Net = ol::StaticStream<model, ol::StreamAlong<"samples", 1>>;
#elif REFUSED == 11  // expect: input smaples pin only samples
using Net = ol::StaticExecutor<model, ol::PinShape<"smaples", 1, 4>>;
#else
using Net = ol::StaticExecutor<model>;
#endif

// What programs do with a model. None of it may add an error.
static_assert(Net::input_names[0] == "samples" && Net::output_shapes[0] == ol::Shape{1, 4});
static_assert(Net::arena_bytes < 1024 && Net::operators.back() != "Conv" && Net::input_shapes[0][1] == 4);

struct Program {
    Net net;
    std::array<float, 4> buffer = {};

    float use() {
#if REFUSED == 12  // expect: input smaples only samples
        const std::span<float, 4> in = net.input<"smaples">();
        net.bind_input<"smaples">(buffer);
#elif REFUSED == 13  // expect: output position only
        const auto in = net.output<3>();
#elif REFUSED == 10
        const std::span<float> in = std::span(buffer).first(net.process(buffer, buffer).value());
        static_assert(Net::delay() == 0);
#else
        const std::span<float, 4> in = net.input<0>();
#endif
        std::ranges::copy(buffer, net.input<"samples">().begin());
        net.bind_output<"y">(buffer);
        net.run();
        net.reset();
        const auto out = net.output<"y">();
        return in[0] + *std::max_element(out.begin(), out.end()) + *std::ranges::min_element(net.output<0>());
    }
};

}  // namespace refused

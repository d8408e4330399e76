#include "onnxlite/static.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

using detail::Writer;

// A model's bytes can be written in constant evaluation too, which reaches what a GraphBuilder cannot: subgraphs.
constexpr Writer value(std::string_view name, DataType type, std::initializer_list<int64_t> sizes) {
    Writer shape;
    for (const int64_t size : sizes) {
        shape.message(1, Writer().integer(1, size));
    }
    const Writer tensor = Writer().integer(1, static_cast<int>(type)).message(2, shape);
    return Writer().text(1, name).message(2, Writer().message(1, tensor));
}

constexpr Writer node(std::string_view op, std::initializer_list<std::string_view> inputs,
                      std::initializer_list<std::string_view> outputs) {
    Writer encoded;
    for (const std::string_view name : inputs) {
        encoded.text(detail::proto::Node::input, name);
    }
    for (const std::string_view name : outputs) {
        encoded.text(detail::proto::Node::output, name);
    }
    return encoded.text(detail::proto::Node::op_type, op);
}

struct WrittenGraph : Writer {
    constexpr WrittenGraph& add(const Writer& encoded) { return with(detail::proto::Graph::node, encoded); }
    constexpr WrittenGraph& input(const Writer& info) { return with(detail::proto::Graph::input, info); }
    constexpr WrittenGraph& output(std::string_view name) {
        return with(detail::proto::Graph::output, Writer().text(1, name));
    }

    constexpr WrittenGraph& with(uint32_t field, const Writer& part) {
        message(field, part);
        return *this;
    }

    constexpr Writer as_attribute(std::string_view name) const {
        return Writer().text(1, name).message(detail::proto::Attribute::g, *this);
    }

    constexpr Writer as_model() const {
        return Writer().integer(1, 10).message(8, Writer().integer(2, 21)).message(7, *this);
    }
};

/// As unsigned bytes, the way `xxd -i` and `#embed` give them.
template <auto Write>
constexpr auto bytes_from = [] {
    std::array<unsigned char, Write().bytes().size()> bytes{};
    const Writer model = Write();
    std::copy(model.bytes().begin(), model.bytes().end(), bytes.begin());
    return bytes;
}();

/// y = flag ? -x : x + x
constexpr Writer write_branches() {
    Writer branch = node("If", {"flag"}, {"y"});
    branch.message(5, WrittenGraph().add(node("Neg", {"x"}, {"a"})).output("a").as_attribute("then_branch"));
    branch.message(5, WrittenGraph().add(node("Add", {"x", "x"}, {"b"})).output("b").as_attribute("else_branch"));
    WrittenGraph graph;
    graph.input(value("x", DataType::Float, {-1, -1})).input(value("flag", DataType::Bool, {}));
    return graph.add(branch).output("y").as_model();
}

/// Adds x to itself `count` times, and returns every partial sum.
constexpr Writer write_loop() {
    WrittenGraph body;
    body.input(value("turn", DataType::Int64, {}))
        .input(value("go", DataType::Bool, {}))
        .input(value("sum", DataType::Float, {2}));
    body.add(node("Add", {"sum", "x"}, {"next"})).output("go").output("next").output("sum");
    WrittenGraph graph;
    graph.input(value("x", DataType::Float, {2})).input(value("count", DataType::Int64, {}));
    graph.add(node("Loop", {"count", "", "x"}, {"total", "partial"}).message(5, body.as_attribute("body")));
    return graph.output("total").output("partial").as_model();
}

/// total = sum + x, and `before` is the sum as it came.
constexpr Writer write_accumulator() {
    WrittenGraph graph;
    graph.input(value("x", DataType::Float, {2})).input(value("sum", DataType::Float, {2}));
    graph.add(node("Add", {"sum", "x"}, {"total"})).add(node("Identity", {"sum"}, {"before"}));
    graph.add(node("Softmax", {"total"}, {"shares"})).add(node("Neg", {"shares"}, {"loss"}));
    return graph.output("total").output("before").output("loss").as_model();
}

constexpr auto accumulator = bytes_from<write_accumulator>;
constexpr auto branches = bytes_from<write_branches>;
constexpr auto loop = bytes_from<write_loop>;

using Undecided = StaticExecutor<branches, PinShape<"x", 1, 2>>;
using Decided = StaticExecutor<branches, PinShape<"x", 1, 2>, PinValue<"flag", true>>;

static_assert(model_view<branches>.opset() == 21 && model_view<branches>.graph().nodes().size() == 1);
static_assert(Undecided::operators[0] == "If" && Undecided::input_names.size() == 2);
static_assert(Decided::operators.size() == 1 && Decided::operators[0] == "FixedChain", "a decided branch vanishes");
static_assert(Decided::input_names == std::array<std::string_view, 1>{"x"} && Decided::arena_bytes == 0);

using Selected = StaticExecutor<accumulator, SelectOutputs<"before">, TieState<"total", "sum">>;

static_assert(Selected::output_names == std::array<std::string_view, 2>{"before", "total"}, "state is computed too");
static_assert(Selected::operators == std::array<std::string_view, 1>{"FixedChain"}, "what no output needs vanishes");
static_assert(StaticExecutor<accumulator, SelectOutputs<"shares">>::operators.back() == "Softmax");

template <size_t Count>
constexpr std::array<float, Count> wave = [] {
    std::array<float, Count> values{};
    for (size_t i = 0; i < Count; ++i) {
        values[i] = static_cast<float>(i * 37 % 19) / 19 - 0.5F;
    }
    return values;
}();

constexpr GraphBuilder convolutional() {
    GraphBuilder graph;
    auto x = graph.input("image", DataType::Float, {-1, 2, 6, 6});
    x = graph.add("Conv", {x, graph.weights(wave<72>, {4, 2, 3, 3}), graph.weights(wave<4>, {4})},
                  {{"pads", {1, 1, 1, 1}}});
    x = graph.add("MaxPool", {graph.add("Relu", {x})}, {{"kernel_shape", {2, 2}}, {"strides", {2, 2}}});
    const auto batch = graph.add("Shape", {x}, {{"end", 1}});
    x = graph.add("Reshape", {x, graph.add("Concat", {batch, graph.constant<int64_t>({-1})}, {{"axis", 0}})});
    const auto dense = graph.add("Transpose", {graph.weights(wave<108>, {3, 36})});
    graph.output("scores", graph.add("MatMul", {x, dense}));
    return graph;
}

static_assert(StaticExecutor<convolutional>::input_shapes[0] == Shape{1, 2, 6, 6}, "a free batch is 1");
static_assert(StaticExecutor<convolutional>::output_shapes[0] == Shape{1, 3});

/// More steps than are called directly. Each turn doubles the second half of the input and adds it to the first.
constexpr GraphBuilder long_chain() {
    GraphBuilder graph;
    const auto [first, second] = graph.add<2>("Split", {graph.input("x", DataType::Int64, {4})}, {{"num_outputs", 2}});
    auto sum = first;
    auto term = second;
    for (int turn = 0; turn < 10; ++turn) {
        term = graph.add("Add", {term, term});
        sum = graph.add("Add", {sum, term});
    }
    graph.output("sum", sum);
    graph.output("second", second);
    return graph;
}

static_assert(StaticExecutor<long_chain>::operators.size() == 20);

/// A user's operator, which can fail.
struct Halve {
    static constexpr Schema schema{.domain = "test", .name = "Halve", .inputs = "X:int32", .outputs = "Y:int32"};

    struct Params {
        int64_t count = 0;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.count = context.input_shape().count();
        return true;
    }

    static bool run(const Params& params, const RunContext& context) {
        for (int64_t i = 0; i < params.count; ++i) {
            const int32_t number = context.input<int32_t>()[i];
            if (number % 2 != 0) {
                return context.fail(number, " is odd");
            }
            context.output<int32_t>()[i] = number / 2;
        }
        return true;
    }
};

constexpr auto halving = [] {
    GraphBuilder graph;
    graph.output("half", graph.add("test.Halve", {graph.input("whole", DataType::Int32, {2})}));
    return graph;
};

/// Its parameters cannot leave the first evaluation, so its model takes the way of those that outgrow the draft.
struct Shift {
    static constexpr Schema schema{.domain = "test", .name = "Shift", .inputs = "X:int32", .outputs = "Y:int32"};

    struct Params {
        int32_t by = 0;

        constexpr Params() = default;
        constexpr Params(const Params& other) : by(other.by) {}
        constexpr Params& operator=(const Params&) = default;
    };

    static constexpr bool infer(InferContext& context) { return Halve::infer(context); }

    static constexpr bool plan(PlanContext& /*context*/, Params& params) {
        params.by = 5;
        return true;
    }

    static void run(const Params& params, const RunContext& context) {
        *context.output<int32_t>() = *context.input<int32_t>() + params.by;
    }
};

constexpr auto shifting = [] {
    GraphBuilder graph;
    graph.output("y", graph.add("test.Shift", {graph.input("x", DataType::Int32, {1})}));
    return graph;
};

template <class Net>
void check_against_executor(Isa isa) {
    const Tensor image = random_tensor({1, 2, 6, 6}, 1);
    const Outputs expected = Executor{convolutional(), {.optimize = false}}.run({{"image", image}}).value();
    const auto net = std::make_unique<Net>(isa);
    std::ranges::copy(image.as<float>(), net->template input<"image">().begin());
    REQUIRE(net->run());
    CHECK(mismatch(Tensor::copy_of({net->template output<0>(), {1, 3}}).value(), expected[0], 1e-4, 1e-5) == "");
}

template <class T, size_t Count>
std::vector<std::remove_const_t<T>> list_of(std::span<T, Count> elements) {
    return {elements.begin(), elements.end()};
}

}  // namespace

TEST_CASE("both weight policies agree with Executor") {
    for (const Isa isa : {Isa::Scalar, best_isa()}) {
        check_against_executor<StaticExecutor<convolutional, WeightsPrepared>>(isa);
        check_against_executor<StaticExecutor<convolutional, WeightsInPlace>>(isa);
    }
}

TEST_CASE("a model that does not fit the draft is compiled a second time") {
    static_assert(!std::is_trivially_copyable_v<Shift::Params>);
    StaticExecutor<shifting, OpSet<Shift>> net;
    net.input<0>()[0] = 2;
    net.run();
    CHECK(net.output<0>()[0] == 7);
}

TEST_CASE("a branch that is not pinned is chosen on each run") {
    Undecided net;
    net.input<"x">()[1] = 3;
    REQUIRE(net.run());
    CHECK(list_of(net.output<"y">()) == std::vector<float>{0, 6});
    net.input<"flag">()[0] = true;
    REQUIRE(net.run());
    CHECK(list_of(net.output<"y">()) == std::vector<float>{0, -3});
}

TEST_CASE("a loop with a pinned count runs without a heap") {
    StaticExecutor<loop, PinValue<"count", 3>> net;
    net.input<0>()[0] = 1;
    net.input<0>()[1] = 10;
    REQUIRE(net.run());
    CHECK(list_of(net.output<"total">()) == std::vector<float>{4, 40});
    CHECK(list_of(net.output<"partial">()) == std::vector<float>{1, 10, 2, 20, 3, 30});
}

TEST_CASE("state is carried from run to run until it is reset") {
    Selected net;
    net.input<"x">()[1] = 2;
    for (const float expected : {0.0F, 2.0F, 4.0F}) {
        REQUIRE(net.run());
        CHECK(list_of(net.output<"before">()) == std::vector<float>{0, expected});
        CHECK(list_of(net.output<"total">()) == std::vector<float>{0, expected + 2});
    }
    net.reset();
    REQUIRE(net.run());
    CHECK(list_of(net.output<"total">()) == std::vector<float>{0, 2});
}

TEST_CASE("a run reads and writes the caller's buffers, also through views") {
    StaticExecutor<long_chain> net;
    std::array<int64_t, 4> x = {1, 2, 3, 4};
    int64_t sum[2] = {};
    std::vector<int64_t> second(2);
    net.bind_input<"x">(x);
    net.bind_output<"sum">(sum);
    net.bind_output<"second">(std::span<int64_t, 2>(second));
    x[3] = 5;
    REQUIRE(net.run());
    CHECK(list_of(std::span(sum)) == std::vector<int64_t>{1 + 3 * 2046, 2 + 5 * 2046});
    CHECK(second == std::vector<int64_t>{3, 5});
    CHECK(net.output<"sum">().data() == sum);
}

constexpr auto mixing = [] {
    GraphBuilder graph;
    const auto x = graph.input("x", DataType::Float, {2, 2});
    graph.output("y", graph.add("Sub", {graph.add("Transpose", {x}), x}));
    graph.output("z", graph.add("Neg", {x}));
    return graph;
};

TEST_CASE("an output may be bound over an input, in either order") {
    for (const bool is_input_first : {false, true}) {
        StaticExecutor<mixing> net;
        std::array<float, 4> frame = {1, 2, 5, 4};
        if (is_input_first) {
            net.bind_input<"x">(frame);
        }
        net.bind_output<"y">(frame);
        if (!is_input_first) {
            net.bind_input<"x">(frame);
        }
        REQUIRE(net.run());
        CHECK(frame == std::array<float, 4>{0, 3, -3, 0});
        CHECK(list_of(net.output<"z">()) == std::vector<float>{-1, -2, -5, -4});
    }
}

TEST_CASE("a user's operator runs, and its fault names the node") {
    StaticExecutor<halving, OpSet<Halve>> net;
    net.input<0>()[1] = 8;
    REQUIRE(net.run());
    CHECK(net.output<0>()[1] == 4);
    net.input<0>()[0] = 7;
    CHECK(net.run().error().message() == "node #0 of type 'Halve': 7 is odd");
}

}  // namespace onnxlite::test

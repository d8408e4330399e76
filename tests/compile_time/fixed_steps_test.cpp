#include "onnxlite/static.hpp"
#include "support/catch.hpp"

namespace onnxlite::test {
namespace {

/// Y = X reversed, through the scratch memory. Its size is a template argument.
struct Mirror {
    static constexpr Schema schema{.domain = "test", .name = "Mirror", .inputs = "X:int32", .outputs = "Y:int32"};
    static constexpr bool has_fixed_run = true;

    struct Params {
        size_t count = 0;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.count = static_cast<size_t>(context.input_shape().count());
        context.add_scratch<int32_t>(params.count);
        context.allow_in_place();
        return true;
    }

    template <Params P, class Tag>
    static void run_fixed(Tag /*tag*/, const detail::FixedOperands& operands) {
        const std::span<int32_t, P.count> copy(operands.scratch<int32_t>(), P.count);
        std::copy_n(operands.input<int32_t>(), P.count, copy.begin());
        std::reverse_copy(copy.begin(), copy.end(), operands.output<int32_t>());
    }
};

/// Each turn adds the mirrored sum to the input.
template <int Turns>
constexpr GraphBuilder mirrors() {
    GraphBuilder graph;
    const auto x = graph.input("x", DataType::Int32, {3});
    auto sum = x;
    for (int turn = 0; turn < Turns; ++turn) {
        sum = graph.add("Add", {graph.add("test.Mirror", {sum}), x});
    }
    graph.output("y", graph.add("test.Mirror", {sum}));
    return graph;
}

template <int Turns>
void check_mirrors(const std::array<int32_t, 3>& expected) {
    StaticExecutor<mirrors<Turns>, OpSet<Mirror>> net;
    const std::array<int32_t, 3> x = {1, 2, 5};
    std::array<int32_t, 3> y = {};
    net.template bind_input<"x">(x);
    net.template bind_output<"y">(y);
    REQUIRE(net.run());
    CHECK(y == expected);
}

}  // namespace

TEST_CASE("steps with constant parameters alternate with few or many others") {
    check_mirrors<2>({11, 6, 7});
    check_mirrors<18>({59, 38, 55});
}

}  // namespace onnxlite::test

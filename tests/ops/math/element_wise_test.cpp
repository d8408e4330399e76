// The binary and the unary operators.
#include "onnxlite/ops/shared/odometer.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

using enum DataType;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t lowest_int = std::numeric_limits<int64_t>::min();

Tensor row_of(DataType type, const std::vector<double>& numbers) {
    return tensor_of(type, {numbers.size()}, numbers);
}

Tensor row_of(const std::vector<double>& numbers) {
    return row_of(Float, numbers);
}

/// The element that broadcasting brings to a position.
double broadcast_element(const Tensor& value, const Shape& position) {
    const Shape& shape = value.shape();
    int64_t index = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        index = index * shape[axis] + position[position.rank() - shape.rank() + axis] % shape[axis];
    }
    return number_at(value.view(), static_cast<size_t>(index));
}

void check_element_cases(std::initializer_list<OpCase> cases) {
    for (const OpCase& test : cases) {
        CAPTURE(&test - cases.begin());
        CHECK(failure_of(test) == "");
    }
}

}  // namespace

TEST_CASE("Binary operators follow the specification at the edges of their types") {
    const Tensor mixed = ints({7, -7, 7, -7});
    const Tensor divisors = ints({3, 3, -3, -3});
    check_element_cases({
        {"Add", {row_of(UInt8, {200}), row_of(UInt8, {100})}, {}, {row_of(UInt8, {44})}},
        {"Sub", {ints({lowest_int}), ints({1})}, {}, {ints({-(lowest_int + 1)})}},
        {"Mul", {row_of(Int32, {65536}), row_of(Int32, {65537})}, {}, {row_of(Int32, {65536})}},
        {"Mul", {floats({0, 2}, {}), row_of({1, 2})}, {}, {floats({0, 2}, {})}},
        {"Div", {mixed, divisors}, {}, {ints({2, -2, -2, 2})}},
        {"Div", {ints({lowest_int}), ints({-1})}, {}, {ints({lowest_int})}},
        {"Div", {row_of({1, 0}), scalar(0)}, {}, {row_of({endless, no_number})}},
        {"Mod", {mixed, divisors}, {}, {ints({1, 2, -2, -1})}},
        {"Mod", {mixed, divisors}, {{"fmod", 1}}, {ints({1, -1, 1, -1})}},
        {"Mod", {ints({lowest_int}), ints({-1})}, {}, {ints({0})}},
        {"Pow", {ints({3, -1, 2, 3}), ints({39, -3, -1, 0})}, {}, {ints({4052555153018976267, -1, 0, 1})}},
        {"Pow", {row_of(Int32, {9}), scalar(0.5)}, {}, {row_of(Int32, {3})}},
        {"Pow", {floats({1}, {-1}), ints({16777217})}, {}, {floats({1}, {-1})}},
        {"Pow", {row_of(Float16, {-1}), ints({2049})}, {}, {row_of(Float16, {-1})}},
        {"Min",
         {row_of({no_number, 1, 5}), row_of({1, no_number, 4}), scalar(3)},
         {},
         {row_of({no_number, no_number, 3})}},
        {"Max", {row_of({no_number, 1}), row_of({1, no_number})}, {}, {row_of({no_number, no_number})}},
        {"Max", {mixed}, {}, {mixed}},
        {"Mean", {row_of({1, 2}), scalar(3), row_of({2, 4})}, {}, {row_of({2, 3})}},
        {"Greater", {row_of({1, no_number, 3}), scalar(1)}, {}, {row_of(Bool, {0, 0, 1})}},
        {"LessOrEqual", {tensor<uint64_t>({1}, {~uint64_t{0}}), row_of(UInt64, {1})}, {}, {row_of(Bool, {0})}},
        {"Equal",
         {tensor<std::string_view>({2}, {"a", "b"}), tensor<std::string_view>({}, {"b"})},
         {},
         {row_of(Bool, {0, 1})}},
        {"Xor", {row_of(Bool, {0, 1}), row_of(Bool, {1})}, {}, {row_of(Bool, {1, 0})}},
        {"BitwiseAnd", {row_of(Int16, {-2}), row_of(Int16, {-3})}, {}, {row_of(Int16, {-4})}},
        {"BitShift",
         {row_of(UInt8, {255}), row_of(UInt8, {1, 8, 200})},
         {{"direction", "LEFT"}},
         {row_of(UInt8, {254, 0, 0})}},
        {"Where",
         {row_of(Bool, {1, 0}), tensor<std::string_view>({}, {"a"}), tensor<std::string_view>({}, {"b"})},
         {},
         {tensor<std::string_view>({2}, {"a", "b"})}},
    });
}

TEST_CASE("Old opsets broadcast along an axis") {
    const Tensor square = floats({2, 2}, {1, 2, 3, 4});
    const TestAttributes first_axis{{"broadcast", 1}, {"axis", 0}};
    check_element_cases({
        {"Add", {square, row_of({10, 20})}, first_axis, {floats({2, 2}, {11, 12, 23, 24})}, 6},
        {"Add", {square, row_of({10, 20})}, {{"broadcast", 1}}, {floats({2, 2}, {11, 22, 13, 24})}, 6},
        {"Greater", {square, row_of({0, 4})}, first_axis, {tensor_of(Bool, {2, 2}, {1, 1, 0, 0})}, 1},
        {"PRelu", {floats({1, 2, 2}, {-1, -1, -1, 1}), row_of({2, 3})}, {}, {floats({1, 2, 2}, {-2, -2, -3, 1})}, 6},
        {"PRelu", {floats({1, 2, 2}, {-1, -1, -1, 1}), row_of({2, 3})}, {}, {floats({1, 2, 2}, {-2, -3, -2, 1})}, 7},
    });
}

TEST_CASE("Broadcasting pairs the right elements for any pattern of axes") {
    std::mt19937 engine(1);
    const Shape results[] = {{5}, {70, 3}, {300, 2}, {3, 17, 7}, {2, 3, 5, 19}, {2, 1, 33, 16}, {3, 101, 131}};
    for (const Shape& result : results) {
        for (unsigned round = 0; round < (result.count() > 10000 ? 3 : 12); ++round) {
            Shape shapes[3] = {result, result, result};
            for (int axis = 0; axis < result.rank(); ++axis) {
                const auto choice = engine() % 3;
                shapes[choice][axis] = 1;
                shapes[2][axis] = engine() % 2 == 0 ? 1 : shapes[2][axis];
            }
            const Tensor a = random_tensor(shapes[0], round);
            const Tensor b = random_tensor(shapes[1], round + 100);
            const Tensor c = random_tensor(shapes[2], round + 200);
            std::vector<double> expected;
            Shape position = detail::origin_of(result);
            do {
                const double x = broadcast_element(a, position);
                const double y = broadcast_element(b, position);
                expected.push_back(x < y ? x - y : broadcast_element(c, position));
            } while (detail::advance(position, result));
            TestGraph graph;
            const Names pair{graph.input(a), graph.input(b)};
            graph.output(graph.add("Where", {graph.add("Less", pair), graph.add("Sub", pair), graph.input(c)}));
            CHECK(mismatch(graph.run().value()[0], floats(result, expected)) == "");
            CHECK(graph.optimization_mismatch(0, 0) == "");
        }
    }
}

TEST_CASE("Shape arithmetic on symbols leaves no steps") {
    TestGraph graph;
    const std::string x = graph.free_input(random_tensor({2, 3}, 1));
    const std::string shape = graph.add("Cast", {graph.add("Shape", {x})}, {{"to", Int32}});
    const std::string ones = graph.constant(row_of(Int32, {1, 1}));
    const std::string is_free = graph.add("Equal", {shape, graph.add("Neg", {ones})});
    const std::string sizes = graph.add("Cast", {graph.add("Where", {is_free, ones, shape})}, {{"to", Float}});
    const std::string count = graph.add("Cast", {graph.add("Ceil", {graph.add("Sqrt", {sizes})})}, {{"to", Int64}});
    graph.output(graph.add("ReduceProd", {count}));
    CHECK(mismatch(graph.run().value()[0], ints({4})) == "");
    CHECK(graph.steps().empty());
}

TEST_CASE("Unary operators follow the specification at the edges of their types") {
    const Tensor halves = row_of({-2.5, -0.5, 0.5, 1.5, 1e20, -endless, no_number});
    check_element_cases({
        {"Floor", {halves}, {}, {row_of({-3, -1, 0, 1, 1e20, -endless, no_number})}},
        {"Ceil", {halves}, {}, {row_of({-2, 0, 1, 2, 1e20, -endless, no_number})}},
        {"Round", {halves}, {}, {row_of({-2, 0, 0, 2, 1e20, -endless, no_number})}},
        {"Sign", {halves}, {}, {row_of({-1, -1, 1, 1, 1, -1, no_number})}},
        {"Relu", {halves}, {}, {row_of({0, 0, 0.5, 1.5, 1e20, 0, no_number})}},
        {"IsInf", {halves}, {{"detect_positive", 0}}, {row_of(Bool, {0, 0, 0, 0, 0, 1, 0})}},
        {"IsNaN", {row_of(Float8E4M3FN, {1, no_number})}, {}, {row_of(Bool, {0, 1})}},
        {"Relu", {row_of(Int8, {-128, 5})}, {}, {row_of(Int8, {0, 5})}},
        {"Abs", {ints({lowest_int, -3, 4})}, {}, {ints({lowest_int, 3, 4})}},
        {"Abs", {row_of(UInt8, {200})}, {}, {row_of(UInt8, {200})}},
        {"Neg", {row_of(Int8, {-128, 5})}, {}, {row_of(Int8, {-128, -5})}},
        {"BitwiseNot", {row_of(UInt16, {1})}, {}, {row_of(UInt16, {65534})}},
        {"Sqrt", {row_of({64, 2, -1})}, {}, {row_of({8, 1.41421356, no_number})}},
        {"Shrink", {ints({-5, 1, 5})}, {{"lambd", 1.5}, {"bias", 2.0}}, {ints({-3, 0, 3})}},
        {"Selu", {row_of({1})}, {}, {row_of({1.0507})}, 1, 1e-7},
        {"Clip", {row_of({-2, 2, no_number})}, {{"max", 1.0}}, {row_of({-2, 1, no_number})}, 6},
        {"Clip", {row_of({-endless, 2}), Tensor(), scalar(1)}, {}, {row_of({-endless, 1})}},
        {"Clip", {ints({0, 9}), ints({5}), ints({3})}, {}, {ints({3, 3})}},
    });
}

TEST_CASE("Float kernels agree with the same operators on doubles") {
    for (const char* op :
         {"Sin",  "Cos",   "Floor", "Ceil",      "Round",       "Softsign",  "Softplus", "Mish", "Elu", "Celu",
          "Selu", "Swish", "Gelu",  "HardSwish", "HardSigmoid", "LeakyRelu", "Sigmoid",  "Tanh", "Erf", "Neg"}) {
        for (const double range : {4.0, 20000.0}) {
            TestGraph graph;
            const std::string x = graph.input(random_tensor({1003}, 3, -range, range));
            const std::string exact = graph.add(op, {graph.add("Cast", {x}, {{"to", Double}})});
            graph.output(graph.add(op, {x})).output(graph.add("Cast", {exact}, {{"to", Float}}));
            const Outputs outputs = graph.run().value();
            CAPTURE(op, range);
            CHECK(mismatch(outputs[0], outputs[1], 1e-6, 3e-7) == "");
            CHECK(graph.optimization_mismatch(1e-6, 3e-7) == "");
        }
    }
}

TEST_CASE("Element-wise operators refuse what has no meaning") {
    CHECK(contains(refusal_of({"Add", {row_of({1, 2}), row_of({1, 2, 3})}}), "cannot be broadcast"));
    CHECK(contains(refusal_of({"Add", {row_of({1, 2}), row_of({1, 2})}, {{"broadcast", 1}, {"axis", 1}}, {}, 6}),
                   "axis 1"));
    CHECK(contains(refusal_of({"Div", {ints({1}), ints({1, 0})}}), "division by zero"));
    CHECK(contains(refusal_of({"Mod", {row_of(UInt8, {1}), row_of(UInt8, {0})}}), "division by zero"));
    CHECK(contains(refusal_of({"Sum"}), "no input"));
    CHECK(contains(refusal_of({"BitShift", {row_of(UInt8, {1}), row_of(UInt8, {1})}, {{"direction", "UP"}}}), "'UP'"));
    CHECK(contains(refusal_of({"Clip", {scalar(1), row_of({1, 2})}}), "must be a scalar"));
    CHECK(contains(refusal_of({"Gelu", {scalar(1)}, {{"approximate", "fast"}}}), "'fast'"));
}

}  // namespace onnxlite::test

#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// Both halves of each word take part, and the ends of the range.
Tensor awkward_integers(DataType type, const Shape& shape) {
    constexpr int64_t lowest = std::numeric_limits<int64_t>::min();
    const Tensor all = ints({1, -1, 2, 7, -7, 33, 63, 64, 300, -129, 65537, 2147483647, -2147483647, 4294967297,
                             -1234567890123, 0x0100'0001'0000'0001, lowest + 1, -(lowest + 1)});
    TestGraph graph;
    const std::string cast = graph.add("Cast", {graph.input(all)}, {{"to", type}});
    graph.output(graph.add("Reshape", {cast, graph.constant(ints({shape[0], shape[1]}))}));
    return graph.run().value()[0];
}

}  // namespace

TEST_CASE("arithmetic and chains on the device broadcast every input") {
    TestGraph graph;
    const std::vector<std::pair<Shape, Shape>> shapes = {{{3, 67}, {3, 67}},     {{2, 5, 12}, {12}},
                                                         {{2, 1, 8}, {2, 9, 1}}, {{4, 1, 3, 1}, {5, 1, 7}},
                                                         {Shape(), Shape()},     {{1, 1}, {301}}};
    for (const auto& [first, second] : shapes) {
        const std::string a = graph.input(random_tensor(first, 1));
        const std::string b = graph.input(random_tensor(second, 2, 0.5, 2));
        graph.output(graph.add("Sub", {a, b}));
        std::string value = graph.add("Tanh", {graph.add("Mul", {a, b})});
        for (const char* op : {"Div", "Sub", "PRelu", "Max", "Add"}) {
            value = graph.add("Neg", {graph.add(op, {value, b})});
        }
        graph.output(graph.add("Sub", {a, graph.add("Min", {a, value})}));
    }
    Names six;
    for (unsigned i = 0; i < 6; ++i) {
        six.push_back(graph.input(random_tensor(i % 2 == 0 ? Shape{5, 8} : Shape{i == 1 ? 5 : 1, i == 3 ? 8 : 1}, i)));
    }
    graph.output(graph.add("Mean", six));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("the device's functions of floats hold for large, small and special arguments") {
    const std::vector<double> special{0,       -0.0,     1,   -1,    0.5,     -0.5,     1.5,        2.5,
                                      -2.5,    2,        -3,  1e-6,  0.99,    1.01,     3.14159274, 88.9,
                                      -100.25, 131071.5, 1e9, -3e30, endless, -endless, no_number};
    const auto count = static_cast<int64_t>(special.size());
    TestGraph graph;
    const std::string x =
        graph.add("Concat",
                  {graph.input(floats({count}, special)), graph.input(random_tensor({200}, 1, -1.2, 1.2)),
                   graph.input(random_tensor({200}, 2, -30, 30))},
                  {{"axis", 0}});
    for (const char* op :
         {"Sin",   "Cos",   "Tan",   "Asin",  "Acos", "Atan",  "Sinh", "Cosh",     "Asinh",  "Acosh",
          "Atanh", "Expm1", "Log1p", "Floor", "Ceil", "Round", "Sign", "Softsign", "Shrink", "ThresholdedRelu",
          "IsNaN", "IsInf", "Exp",   "Log",   "Sqrt"}) {
        graph.output(graph.add(op, {x}));
    }
    graph.output(graph.add("IsInf", {x}, {{"detect_negative", 0}}));
    graph.output(graph.add("Clip", {x, "", graph.input(scalar(0.25))}));
    const std::string column = graph.input(floats({count, 1}, special));
    for (const char* op : {"Equal", "Less", "GreaterOrEqual", "Min", "Max", "Mod"}) {
        graph.output(graph.add(op, {column, x}));
    }
    graph.output(graph.add("Mod", {column, x}, {{"fmod", 1}}));
    CHECK(device_mismatch(graph, {.rtol = 2e-5, .atol = 1e-30}) == "");

    TestGraph powers;
    const std::string bases = powers.input(floats({count, 1}, special));
    const Tensor exponents = floats({14}, {0, 1, 2, 3, -1, -2, 0.5, -0.25, 1.7, 65, 70, endless, -endless, no_number});
    powers.output(powers.add("Pow", {bases, powers.input(exponents)}));
    CHECK(device_mismatch(powers, {.rtol = 2e-5, .atol = 1e-37}) == "");
}

TEST_CASE("integers on the device wrap and divide as on the CPU") {
    const DataType type = GENERATE(DataType::Int32, DataType::Int64, DataType::UInt64);
    TestGraph graph;
    const std::string a = graph.input(awkward_integers(type, {18, 1}));
    const std::string b = graph.input(awkward_integers(type, {1, 18}));
    for (const char* op : {"Div", "Mod", "Max", "Less"}) {
        graph.output(graph.add(op, {a, b}));
    }
    graph.output(graph.add("BitShift", {a, b}, {{"direction", "RIGHT"}}));
    if (type == DataType::Int64) {
        for (const char* op : {"Add", "Sub", "Mul", "Pow", "Min", "PRelu", "Equal", "GreaterOrEqual", "BitwiseXor"}) {
            graph.output(graph.add(op, {a, b}));
        }
        for (const char* op : {"Neg", "Abs", "Relu", "Sign", "BitwiseNot"}) {
            graph.output(graph.add(op, {a}));
        }
        graph.output(graph.add("Mod", {a, b}, {{"fmod", 1}}));
        graph.output(graph.add("BitShift", {a, b}, {{"direction", "LEFT"}}));
        graph.output(graph.add("Clip", {a, graph.input(ints({-5})), graph.input(ints({400}))}));
        const std::string less = graph.add("Greater", {a, b});
        const std::string mask = graph.input(random_tensor({18}, 1, 0, 2, DataType::Bool));
        graph.output(
            graph.add("Where", {graph.add("Or", {graph.add("And", {less, mask}), graph.add("Not", {mask})}), a, b}));
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("the device refuses to divide an integer by zero") {
    TestGraph graph;
    graph.output(graph.add("Div", {graph.input(ints({4, 5})), graph.input(ints({2, 0}))}));
    const Result<Outputs> outputs = graph.run({.device = test_device()});
    REQUIRE(!outputs);
    CHECK(std::string(outputs.error().what()).find("integer division by zero") != std::string::npos);
}

TEST_CASE("casts on the device give the CPU's bits") {
    using enum DataType;
    const Tensor reals = floats(
        {24}, {0,    -0.0, 0.7,        -1.9,       255.5, 300,   -129, 2049,  2051, 65519,   65520,    3e-8,
               9e-8, 6e-5, 1.00390625, 1.01171875, 3e9,   -3e12, 1e19, -1e19, 1e30, endless, -endless, no_number});
    TestGraph graph;
    const auto cast = [&](const Tensor& from, std::initializer_list<DataType> types) {
        const std::string x = graph.input(from);
        for (const DataType type : types) {
            graph.output(graph.add("Cast", {x}, {{"to", type}}));
        }
    };
    cast(reals, {Bool, Int8, UInt8, UInt16, Int32, Int64, UInt64, Float16, BFloat16});
    cast(awkward_integers(Int64, {2, 9}), {Bool, Int16, UInt32, UInt64, Float, Float16});
    cast(tensor<uint64_t>({4}, {3, 1ULL << 63, (1ULL << 63) + (1ULL << 39) + 1, ~0ULL}), {Float});
    cast(awkward_integers(Int8, {2, 9}), {UInt8, UInt32, Int64, Float});
    cast(awkward_integers(UInt32, {2, 9}), {Int64, Float});
    cast(random_tensor({5}, 1, -9, 9, Float16), {Float, Int32});
    CHECK(device_mismatch(graph, {.rtol = 0, .atol = 0}) == "");
}

}  // namespace onnxlite::test

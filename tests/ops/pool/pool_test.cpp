// The pooling operators, with values worked out from the specification.
#include <cmath>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("Pools follow their attributes") {
    const Tensor line = floats({1, 1, 4}, {-1, -4, -3, -2});
    const Tensor planes = floats({1, 2, 2, 2}, {1, 9, 3, 4, 5, 6, 8, 7});
    const auto indices = [](const Shape& shape, const std::vector<double>& items) {
        return tensor_of(DataType::Int64, shape, items);
    };
    const TestAttributes overhanging{{"kernel_shape", {3}}, {"strides", {2}}, {"pads", {1, 1}}, {"ceil_mode", 1}};
    TestAttributes counting_padding = overhanging;
    counting_padding.emplace_back("count_include_pad", 1);
    const OpCase cases[] = {
        {"MaxPool", {line}, overhanging, {floats({1, 1, 3}, {-1, -2, -2})}},
        {"MaxPool",
         {floats({1, 1, 3}, {3, 2, 1})},
         {{"kernel_shape", {3}}, {"pads", {0, 2}}},
         {floats({1, 1, 3}, {3, 2, 1})},
         7},
        {"MaxPool", {line}, {{"kernel_shape", {2}}, {"dilations", {2}}}, {floats({1, 1, 2}, {-1, -2})}},
        {"MaxPool", {floats({1, 1, 3}, {NAN, 1, 2})}, {{"kernel_shape", {2}}}, {floats({1, 1, 2}, {NAN, 2})}, 1},
        {"MaxPool",
         {planes},
         {{"kernel_shape", {2, 2}}},
         {floats({1, 2, 1, 1}, {9, 8}), indices({1, 2, 1, 1}, {1, 6})}},
        {"MaxPool",
         {planes},
         {{"kernel_shape", {2, 2}}, {"storage_order", 1}},
         {floats({1, 2, 1, 1}, {9, 8}), indices({1, 2, 1, 1}, {2, 5})}},
        {"MaxPool",
         {tensor_of(DataType::Int8, {1, 1, 2}, {-128, -5})},
         {{"kernel_shape", {2}}, {"pads", {1, 0}}},
         {tensor_of(DataType::Int8, {1, 1, 2}, {-128, -5})}},
        {"AveragePool", {line}, overhanging, {floats({1, 1, 3}, {-2.5, -3, -2})}},
        {"AveragePool", {line}, counting_padding, {floats({1, 1, 3}, {-5.0 / 3, -3, -1})}},
        {"AveragePool", {floats({0, 1, 4}, {})}, {{"kernel_shape", {2}}}, {floats({0, 1, 3}, {})}},
        {"LpPool", {line}, {{"kernel_shape", {2}}, {"p", 1.0}}, {floats({1, 1, 3}, {5, 7, 5})}, 1},
        {"LpPool", {floats({1, 1, 2}, {3e30, -4e30})}, {{"kernel_shape", {2}}}, {floats({1, 1, 1}, {5e30})}},
        {"GlobalLpPool", {line}, {{"p", 3}}, {floats({1, 1, 1}, {std::cbrt(100.0)})}},
        {"GlobalMaxPool", {planes}, {}, {floats({1, 2, 1, 1}, {9, 8})}},
        {"GlobalAveragePool", {planes}, {}, {floats({1, 2, 1, 1}, {4.25, 6.5})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("MaxUnpool reads its indices as offsets into its output") {
    const TestAttributes window{{"kernel_shape", {2, 2}}, {"strides", {2, 2}}};
    const Tensor x = floats({1, 1, 1, 1}, {5});
    const auto index = [](double value) { return tensor_of(DataType::Int64, {1, 1, 1, 1}, {value}); };
    const OpCase cases[] = {
        {"MaxUnpool", {x, index(2)}, window, {floats({1, 1, 2, 2}, {0, 0, 5, 0})}},
        {"MaxUnpool", {x, index(4), ints({1, 1, 2, 3})}, window, {floats({1, 1, 2, 3}, {0, 0, 0, 0, 5, 0})}},
        {"MaxUnpool", {x, index(2), ints({1, 1, 2, 3})}, window, {floats({1, 1, 2, 3}, {0, 0, 5, 0, 0, 0})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK_THAT(refusal_of({"MaxUnpool", {x, index(4)}, window}), ContainsSubstring("index 4 is out of range"));
    CHECK_THAT(refusal_of({"MaxUnpool", {x, index(0), ints({1, 1, 0, 0})}, window}), ContainsSubstring("is empty"));
}

TEST_CASE("Pools refuse windows that make no sense") {
    const Tensor x = random_tensor({1, 1, 4}, 1);
    CHECK_THAT(refusal_of({"MaxPool", {x}, {{"kernel_shape", {5}}}}), ContainsSubstring("does not fit"));
    CHECK_THAT(refusal_of({"AveragePool", {x}, {{"kernel_shape", {2, 2}}}}), ContainsSubstring("does not match"));
    CHECK_THAT(refusal_of({"LpPool", {x}, {{"kernel_shape", {2}}, {"p", 0}}}), ContainsSubstring("p must be"));
}

}  // namespace onnxlite::test

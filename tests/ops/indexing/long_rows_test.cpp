// The quick ways of TopK, Unique, Resize and Transpose against their general ones, which other types or shapes take.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

Outputs outputs_of(const std::string& op, const std::vector<Tensor>& inputs, const TestAttributes& attributes = {},
                   size_t count = 1) {
    return graph_of({op, inputs, attributes, std::vector<Tensor>(count)}).run().value();
}

Tensor as_type(const Tensor& value, DataType type) {
    return outputs_of("Cast", {value}, {{"to", type}})[0];
}

/// With many equal numbers, both zeros, infinities and NaN.
Tensor tying_floats(const Shape& shape, unsigned seed) {
    std::minstd_rand engine(seed + 1);
    const double rare[] = {0.0, -0.0, HUGE_VAL, -HUGE_VAL, NAN, -NAN};
    std::vector<double> numbers(static_cast<size_t>(shape.count()));
    for (double& number : numbers) {
        const auto drawn = engine() / 16 % 200;
        number = drawn < std::size(rare) ? rare[drawn] : static_cast<double>(drawn) / 8 - 12;
    }
    return floats(shape, numbers);
}

}  // namespace

TEST_CASE("TopK picks the same floats as doubles") {
    for (const auto& [size, k] : {std::pair{8, 2}, {63, 63}, {64, 64}, {100, 1}, {777, 20}, {300, 64}, {300, 65}}) {
        for (const int largest : {0, 1}) {
            const Tensor x = tying_floats({5, size}, static_cast<unsigned>(k));
            const Outputs expected =
                outputs_of("TopK", {as_type(x, DataType::Double), ints({k})}, {{"largest", largest}}, 2);
            const Outputs actual = outputs_of("TopK", {x, ints({k})}, {{"largest", largest}}, 2);
            CAPTURE(size, k, largest);
            CHECK(mismatch(actual[0], as_type(expected[0], DataType::Float), 0, 0) == "");
            CHECK(mismatch(actual[1], expected[1]) == "");
        }
    }
}

TEST_CASE("Unique orders single numbers as it orders pairs of them") {
    for (const Tensor& x : {tying_floats({900, 1}, 1), random_tensor({900, 1}, 2, -400, 400, DataType::Int64)}) {
        const Tensor pairs = outputs_of("Concat", {x, x}, {{"axis", 1}})[0];
        const Outputs expected = outputs_of("Unique", {pairs}, {{"axis", 0}}, 4);
        const Outputs actual = outputs_of("Unique", {x}, {}, 4);
        for (size_t i = 1; i < 4; ++i) {
            CHECK(mismatch(actual[i], expected[i]) == "");
        }
    }
}

TEST_CASE("Bytes are resized as wider integers are") {
    // The weights of these scales are exact in float, so ties are ties in both.
    for (const DataType type : {DataType::UInt8, DataType::Int8}) {
        for (const double scale : {0.5, 2.0}) {
            const Tensor x = random_tensor({1, 12, 20, 3}, 1, type == DataType::Int8 ? -128 : 0,
                                           type == DataType::Int8 ? 128 : 256, type);
            const Tensor scales = floats({4}, {1, scale, scale, 1});
            const Tensor expected =
                outputs_of("Resize", {as_type(x, DataType::Int32), {}, scales}, {{"mode", "linear"}})[0];
            CHECK(mismatch(outputs_of("Resize", {x, {}, scales}, {{"mode", "linear"}})[0], as_type(expected, type)) ==
                  "");
        }
    }
}

TEST_CASE("Bytes are transposed as wider integers are") {
    for (const int64_t channels : {2, 3, 4, 5, 19, 40, 70}) {
        for (const int64_t pixels : {5, 8, 9, 16, 43, 150}) {
            const Tensor x = random_tensor({2, pixels, channels}, 1, 0, 256, DataType::UInt8);
            const Tensor expected = outputs_of("Transpose", {as_type(x, DataType::Int64)}, {{"perm", {0, 2, 1}}})[0];
            CHECK(mismatch(outputs_of("Transpose", {x}, {{"perm", {0, 2, 1}}})[0],
                           as_type(expected, DataType::UInt8)) == "");
        }
    }
}

TEST_CASE("An Einsum whose rows come before its batch gives the product of its matrices") {
    const Tensor a = random_tensor({3, 2, 13, 5}, 1);
    const Tensor b = random_tensor({2, 5, 7}, 2);
    CHECK(mismatch(outputs_of("Einsum", {a, b}, {{"equation", "bhwc,hck->bhwk"}})[0],
                   outputs_of("MatMul", {a, b})[0]) == "");
}

}  // namespace onnxlite::test

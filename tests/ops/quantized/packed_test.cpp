#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("Pack and Unpack undo each other in every radix") {
    for (const auto& [radix, group] :
         {std::pair{2, 1}, {2, 62}, {3, 5}, {3, 39}, {7, 3}, {255, 7}, {256, 1}, {256, 7}}) {
        for (const DataType storage : {DataType::UInt8, DataType::UInt32}) {
            CAPTURE(radix, group, storage);
            const Tensor codes = random_tensor({2, 67, 3}, 1, 0, radix - 1, DataType::UInt8);
            const TestAttributes form{{"radix", radix}, {"group_size", group}, {"axis", 1}};
            TestAttributes stored = form;
            stored.emplace_back("output_type", storage);
            const Tensor packed = graph_of({"Pack", {codes}, stored}).run().value()[0];
            CHECK(failure_of({"Unpack", {packed, tensor<int64_t>({}, {67})}, form, {codes}}) == "");
        }
    }
}

TEST_CASE("packed operands that do not fit their attributes are refused") {
    const Tensor bytes = tensor<uint8_t>({2}, {1, 250});
    const auto count = [](int64_t number) { return tensor<int64_t>({}, {number}); };
    const auto dequantize = [&](std::string_view format, std::initializer_list<int64_t> shape, int type = 1) {
        return OpCase{"DequantizePacked", {bytes}, {{"format", format}, {"shape", shape}, {"output_dtype", type}}};
    };
    const std::pair<OpCase, const char*> cases[] = {
        {{"Pack", {bytes}}, "either bits, or both"},
        {{"Pack", {bytes}, {{"bits", 8}, {"radix", 3}, {"group_size", 5}}}, "either bits, or both"},
        {{"Pack", {bytes}, {{"radix", 3}}}, "either bits, or both"},
        {{"Pack", {bytes}, {{"bits", 64}}}, "bits is 64"},
        {{"Pack", {bytes}, {{"radix", 2}, {"group_size", 63}}}, "fits an int64"},
        {{"Pack", {bytes}, {{"radix", 1}, {"group_size", INT64_MAX}}}, "radix is 1"},
        {{"Pack", {bytes}, {{"radix", 3}, {"group_size", 0}}}, "group_size 0"},
        {{"Pack", {bytes}, {{"bits", 8}, {"output_type", 1}}}, "output_type is 1"},
        {{"Pack", {bytes}, {{"bits", 8}, {"axis", 1}}}, "axis 1 is out of range"},
        {{"Pack", {tensor<uint8_t>({}, {1})}, {{"bits", 8}}}, "out of range for 0 dimensions"},
        {{"Pack", {bytes}, {{"bits", 7}}}, "the code 250 is not below 128"},
        {{"Unpack", {bytes, count(5)}, {{"bits", 4}}}, "its count is 5, which does not fit 2 words"},
        {{"Unpack", {bytes, count(-1)}, {{"bits", 4}}}, "its count is -1"},
        {{"Unpack", {bytes, count(INT64_MAX)}, {{"bits", 4}}}, "too large"},
        {{"Unpack", {bytes, ints({2, 2})}, {{"bits", 4}}}, "must be a scalar"},
        {{"Unpack", {bytes, count(10)}, {{"radix", 3}, {"group_size", 5}}}, "more than 5 digits in base 3"},
        {dequantize("q4_0", {32}), "format cannot be 'q4_0'"},
        {dequantize("gguf:q4_0", {32}), "x has the shape [2]; expected [18]"},
        {dequantize("gguf:q4_0", {32, 16}), "whole blocks of 32"},
        {dequantize("gguf:q4_0", {}), "whole blocks of 32"},
        {dequantize("gguf:q4_0", {-1, 32}), "the size -1"},
        {dequantize("gguf:q4_0", {int64_t{1} << 62, 32}), "too large"},
        {dequantize("gguf:q4_0", {32}, 7), "output_dtype cannot be 7"},
    };
    for (const auto& [test, message] : cases) {
        CAPTURE(message, refusal_of(test));
        CHECK(contains(refusal_of(test), message));
    }
}

TEST_CASE("the 6-bit floats round to even, and saturate") {
    using enum DataType;
    const Tensor x = floats({5}, {0.0625, 0.1875, -1.3, 7.3, INFINITY});
    const OpCase cases[] = {
        {"Cast", {x}, {{"to", Float6E2M3}}, {tensor_of(Float6E2M3, {5}, {0, 0.25, -1.25, 7.5, 7.5})}},
        {"Cast",
         {x},
         {{"to", Float6E3M2}, {"saturate", 0}},
         {tensor_of(Float6E3M2, {5}, {0.0625, 0.1875, -1.25, 7, 28})}},
        {"Cast", {tensor_of(Float6E3M2, {2}, {-28, 0.0625})}, {{"to", Float}}, {floats({2}, {-28, 0.0625})}},
        {"QuantizeLinear",
         {floats({2}, {3, -100}), scalar(2)},
         {{"output_dtype", Float6E2M3}},
         {tensor_of(Float6E2M3, {2}, {1.5, -7.5})}},
        {"DequantizeLinear", {tensor_of(Float6E3M2, {2}, {1.5, -28}), scalar(2)}, {}, {floats({2}, {3, -56})}},
    };
    for (const OpCase& test : cases) {
        CAPTURE(&test - cases);
        CHECK(failure_of(test) == "");
    }
}

}  // namespace onnxlite::test

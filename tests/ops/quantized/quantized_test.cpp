#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

Tensor u8(const Shape& shape, const std::vector<double>& numbers) {
    return tensor_of(DataType::UInt8, shape, numbers);
}

Tensor s8(const Shape& shape, const std::vector<double>& numbers) {
    return tensor_of(DataType::Int8, shape, numbers);
}

void check_quantized_cases(const std::vector<OpCase>& cases) {
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

}  // namespace

TEST_CASE("QuantizeLinear and DequantizeLinear at each granularity") {
    const Tensor x = floats({2, 3}, {1, 3, -5, 700, -700, 6});
    const Tensor half = tensor_of(DataType::Float16, {}, {3});
    check_quantized_cases({
        {"QuantizeLinear", {x, scalar(2)}, {}, {u8({2, 3}, {0, 2, 0, 255, 0, 3})}, 10},
        {"QuantizeLinear", {x, scalar(2), s8({}, {1})}, {}, {s8({2, 3}, {1, 3, -1, 127, -128, 4})}},
        {"QuantizeLinear",
         {x, floats({2}, {1, 4}), s8({2}, {0, 1})},
         {{"axis", 0}},
         {s8({2, 3}, {1, 3, -5, 127, -128, 3})}},
        {"QuantizeLinear",
         {x, floats({3}, {1, 2, 4})},
         {{"output_dtype", DataType::Int16}},
         {tensor_of(DataType::Int16, {2, 3}, {1, 2, -1, 700, -350, 2})}},
        {"QuantizeLinear",
         {x, floats({2, 2}, {1, 5, 100, 1})},
         {{"block_size", 2}, {"output_dtype", DataType::Int4}},
         {tensor_of(DataType::Int4, {2, 3}, {1, 3, -1, 7, -7, 6})}},
        {"QuantizeLinear",
         {floats({2}, {1000, 3}), scalar(1)},
         {{"output_dtype", DataType::Float8E4M3FN}},
         {tensor_of(DataType::Float8E4M3FN, {2}, {448, 3})}},
        // 10000 / 3 is 3334 in float16.
        {"QuantizeLinear",
         {tensor_of(DataType::Float16, {1}, {10000}), half},
         {{"output_dtype", DataType::Int16}},
         {tensor_of(DataType::Int16, {1}, {3334})}},
        {"QuantizeLinear", {floats({0, 3}, {}), scalar(2)}, {}, {u8({0, 3}, {})}},
        {"com.microsoft.QuantizeLinear",
         {floats({1}, {-7}), scalar(1), tensor_of(DataType::UInt16, {}, {999})},
         {},
         {tensor_of(DataType::UInt16, {1}, {992})}},
        {"DequantizeLinear", {s8({3}, {-128, 0, 127}), scalar(2), s8({}, {-1})}, {}, {floats({3}, {-254, 2, 256})}, 10},
        {"DequantizeLinear",
         {s8({2, 2}, {1, 2, -3, 4}), floats({2}, {1, 10}), s8({2}, {0, -1})},
         {},
         {floats({2, 2}, {1, 30, -3, 50})}},
        {"DequantizeLinear",
         {s32({2}, {-70000, 5}), floats({2}, {0.5, 2})},
         {{"axis", 0}},
         {floats({2}, {-35000, 10})}},
        {"DequantizeLinear",
         {u8({3, 2}, {1, 2, 3, 4, 5, 6}), floats({2, 2}, {1, 2, 3, 4})},
         {{"axis", 0}, {"block_size", 2}},
         {floats({3, 2}, {1, 4, 3, 8, 15, 24})}},
        {"DequantizeLinear", {u8({1}, {5}), half}, {}, {tensor_of(DataType::Float16, {1}, {15})}},
        {"DynamicQuantizeLinear", {floats({3}, {-10, 500, 3})}, {}, {u8({3}, {0, 255, 7}), scalar(2), u8({}, {5})}},
        {"DynamicQuantizeLinear", {floats({2}, {0, 0})}, {}, {u8({2}, {0, 0}), scalar(1), u8({}, {0})}},
        {"DynamicQuantizeLinear", {floats({0}, {})}, {}, {u8({0}, {}), scalar(1), u8({}, {0})}},
    });
}

TEST_CASE("Integer products take every form of zero point") {
    const Tensor a = u8({2, 2}, {255, 255, 1, 2});
    const Tensor b = s8({2, 2}, {127, -128, 127, -128});
    const Tensor stack = u8({2, 2, 1}, {1, 2, 3, 4});
    const Tensor none;
    const Tensor one = scalar(1);
    check_quantized_cases({
        {"MatMulInteger", {a, b}, {}, {s32({2, 2}, {64770, -65280, 381, -384})}},
        {"MatMulInteger", {a, b, u8({2}, {254, 0}), s8({2}, {126, -128})}, {}, {s32({2, 2}, {2, 0, 3, 0})}},
        {"MatMulInteger", {a, stack, u8({}, {1}), u8({}, {1})}, {}, {s32({2, 2, 1}, {254, 1, 1270, 3})}},
        {"MatMulInteger", {a, stack, none, u8({2, 1, 1}, {1, 4})}, {}, {s32({2, 2, 1}, {255, 2, -255, -1})}},
        {"MatMulInteger", {u8({2}, {1, 2}), u8({2}, {3, 4})}, {}, {s32({}, {11})}},
        {"MatMulInteger", {u8({2, 0}, {}), u8({0, 1}, {})}, {}, {s32({2, 1}, {0, 0})}},
        {"QLinearMatMul",
         {a, scalar(0.5), u8({}, {0}), b, one, s8({}, {0}), scalar(2), s8({}, {1})},
         {},
         {s8({2, 2}, {127, -128, 96, -95})}},
        {"QLinearMatMul",
         {a, floats({2}, {0.001, 0.25}), u8({2}, {0, 0}), b, one, s8({}, {0}), one, s8({}, {0})},
         {},
         {s8({2, 2}, {65, -65, 95, -96})}},
        {"com.microsoft.QGemm",
         {a, one, u8({}, {1}), s8({1, 2}, {1, 3}), scalar(2), s8({}, {0}), s32({1}, {10})},
         {{"transB", 1}, {"alpha", 0.25}},
         {floats({2, 1}, {513, 6.5})}},
        {"com.microsoft.QGemm",
         {a, one, u8({}, {0}), s8({2, 1}, {0, 1}), one, s8({}, {0}), s32({2, 1}, {7, 8}), scalar(2), u8({}, {1})},
         {{"transA", 1}},
         {u8({2, 1}, {5, 6})}},
        {"com.microsoft.MatMulIntegerToFloat",
         {u8({1, 2}, {1, 2}), b, scalar(2), floats({2}, {1, 0.5}), none, none, floats({2}, {1, 2})},
         {},
         {floats({1, 2}, {763, -382})}},
        {"com.microsoft.MatMulIntegerToFloat",
         {u8({2, 1}, {1, 2}), u8({1, 2}, {3, 4}), floats({2}, {1, 10}), scalar(2)},
         {},
         {floats({2, 2}, {6, 80, 12, 160})}},
        {"com.microsoft.MatMulIntegerToFloat",
         {u8({2, 1}, {1, 2}), u8({1, 2}, {3, 4}), floats({2}, {1, 10}), floats({2, 1}, {1, 2})},
         {},
         {floats({2, 2}, {3, 40, 12, 160})}},
        {"com.microsoft.DynamicQuantizeMatMul",
         {floats({1, 2}, {510, 3}), s8({2, 1}, {1, 10}), one},
         {},
         {floats({1, 1}, {550})}},
    });
}

TEST_CASE("Integer convolutions pad with the zero point") {
    const Tensor x = u8({1, 2, 2}, {11, 12, 13, 14});
    const Tensor w = s8({2, 1, 2}, {1, 2, 3, 4});
    const TestAttributes window{{"group", 2}, {"pads", {1, 0}}};
    check_quantized_cases({
        {"ConvInteger", {x, w, u8({}, {10}), s8({2}, {0, 1})}, window, {s32({1, 2, 2}, {2, 5, 9, 18})}},
        {"ConvInteger",
         {u8({1, 1, 2, 1, 1}, {2, 3}), u8({1, 1, 2, 1, 1}, {10, 100})},
         {},
         {s32({1, 1, 1, 1, 1}, {320})}},
        {"QLinearConv",
         {x, scalar(1), u8({}, {10}), w, floats({2}, {1, 2}), s8({}, {0}), scalar(2), u8({}, {100}),
          s32({2}, {3, -20})},
         window,
         {u8({1, 2, 2}, {102, 104, 92, 105})}},
    });
}

TEST_CASE("ONNX Runtime's QLinear operators compute in float") {
    const Tensor x = s8({1, 2, 2}, {-4, 0, 2, 6});
    const Tensor zero = s8({}, {0});
    const Tensor one = scalar(1);
    const Tensor half = scalar(0.5);
    const Tensor none;
    check_quantized_cases({
        {"com.microsoft.QLinearAdd",
         {x, half, none, s8({2}, {1, 127}), one, zero, one, s8({}, {1})},
         {},
         {s8({1, 2, 2}, {0, 127, 3, 127})}},
        {"com.microsoft.QLinearMul", {x, half, zero, x, one, zero, one}, {}, {s8({1, 2, 2}, {8, 0, 2, 18})}},
        {"com.microsoft.QLinearLeakyRelu", {x, one, zero, one}, {{"alpha", 0.25}}, {s8({1, 2, 2}, {-1, 0, 2, 6})}},
        {"com.microsoft.QLinearSigmoid", {x, one, zero, scalar(0.01)}, {}, {s8({1, 2, 2}, {2, 50, 88, 100})}},
        {"com.microsoft.QLinearGlobalAveragePool",
         {x, one, zero, one, zero},
         {{"channels_last", 1}},
         {s8({1, 1, 2}, {-1, 3})}},
        {"com.microsoft.QLinearAveragePool",
         {x, one, zero, half, zero},
         {{"kernel_shape", std::vector{2}}},
         {s8({1, 2, 1}, {-4, 8})}},
        {"com.microsoft.QLinearReduceMean",
         {x, one, zero, one},
         {{"axes", std::vector{1}}, {"keepdims", 0}},
         {s8({1, 2}, {-1, 3})}},
        {"com.microsoft.QLinearSoftmax",
         {x, one, zero, scalar(0.01), zero},
         {{"opset", 13}, {"axis", 1}},
         {s8({1, 2, 2}, {0, 0, 100, 100})}},
        {"com.microsoft.QLinearSoftmax",
         {x, one, zero, scalar(0.01), zero},
         {{"opset", 12}, {"axis", 1}},
         {s8({1, 2, 2}, {0, 0, 2, 98})}},
        {"com.microsoft.QLinearConcat",
         {one, zero, s8({1}, {5}), one, zero, s8({1}, {5}), half, s8({}, {1})},
         {{"axis", 0}},
         {s8({2}, {5, 2})}},
        {"com.microsoft.QLinearWhere",
         {tensor_of(DataType::Bool, {2}, {1, 0}), x, one, zero, x, half, zero, one, zero},
         {},
         {s8({1, 2, 2}, {-4, 0, 2, 3})}},
    });
}

TEST_CASE("Blocked weights are unpacked and scaled") {
    const Tensor a = floats({1, 3}, {1, 10, 100});
    const Tensor packed = u8({1, 2, 1}, {0xA9, 0x07});
    const Tensor scales = floats({2}, {1, 2});
    const TestAttributes sizes{{"K", 3}, {"N", 1}, {"block_size", 2}};
    check_quantized_cases({
        {"com.microsoft.MatMulNBits", {a, packed, scales}, sizes, {floats({1, 1}, {-179})}},
        {"com.microsoft.MatMulNBits",
         {a, packed, scales, u8({1}, {0x69}), {}, floats({1}, {0.5})},
         sizes,
         {floats({1, 1}, {210.5})}},
        {"com.microsoft.MatMulNBits", {a, packed, scales, floats({2}, {9, 6.5})}, sizes, {floats({1, 1}, {110})}},
        {"com.microsoft.MatMulNBits", {a, packed, scales, {}, s32({3}, {1, 0, 0})}, sizes, {floats({1, 1}, {-78})}},
        {"com.microsoft.MatMulBnb4",
         {a, u8({2}, {0x3D, 0x70}), scales},
         {{"K", 3}, {"N", 1}, {"block_size", 2}, {"quant_type", 0}},
         {floats({1, 1}, {46})}},
        {"com.microsoft.GatherBlockQuantized",
         {u8({2, 2}, {0, 0, 0xA9, 0xF7}), ints({-1}), floats({2, 2}, {0, 0, 1, 2})},
         {{"block_size", 2}},
         {floats({1, 4}, {1, 2, -2, 14})}},
    });
}

TEST_CASE("DynamicQuantizeLSTM quantises its state before each step") {
    // The input and output gates are open and the forget gate is shut, so a state is tanh(tanh(candidate)). Beside 255,
    // the first state 0.4 quantises to 0.
    const Tensor bias = floats({1, 8}, {50, 50, -50, 0, 0, 0, 0, 0});
    const Tensor weights = s8({1, 1, 4}, {0, 0, 0, 1});
    const Tensor scale = floats({1}, {1});
    const Tensor zero = s8({1}, {0});
    const Tensor expected = floats({1, 1, 2, 1}, {std::tanh(1.0), std::tanh(std::tanh(1.0))});
    check_quantized_cases({{"com.microsoft.DynamicQuantizeLSTM",
                            {floats({1, 2, 1}, {0, 1}),
                             weights,
                             weights,
                             bias,
                             {},
                             floats({1, 2, 1}, {255, 0.4}),
                             {},
                             {},
                             scale,
                             zero,
                             scale,
                             zero},
                            {{"hidden_size", 1}},
                            {expected}}});
}

TEST_CASE("Quantised operators refuse parameters that do not fit") {
    const Tensor x = u8({2, 3}, {1, 2, 3, 4, 5, 6});
    const Tensor two = floats({2}, {1, 1});
    const Tensor zero = u8({}, {0});
    const std::pair<OpCase, const char*> cases[] = {
        {{"DequantizeLinear", {x, two}}, "does not fit axis 1"},
        {{"DequantizeLinear", {x, two}, {{"axis", 2}}}, "axis 2 is out of range"},
        {{"DequantizeLinear", {x, two, zero}, {{"axis", 0}}}, "does not match the scale"},
        {{"DequantizeLinear", {x, floats({2, 1}, {1, 1})}, {{"block_size", 2}}}, "with block_size 2"},
        {{"QuantizeLinear", {two, scalar(1), zero}, {{"output_dtype", DataType::Int8}}}, "output_dtype"},
        {{"MatMulInteger", {x, x}}, "cannot multiply [2, 3] by [2, 3]"},
        {{"MatMulInteger", {x, u8({3, 1}, {1, 2, 3}), u8({3}, {1, 2, 3})}}, "x_zero_point has 3 elements"},
        {{"ConvInteger", {u8({1, 2, 1}, {1, 2}), u8({1, 1, 1}, {1})}}, "has 2 channels"},
        {{"com.microsoft.QLinearSigmoid", {x, two, {}, scalar(1)}}, "X_scale must have one element"},
        {{"com.microsoft.QLinearConcat", {scalar(1), zero, x, scalar(1)}, {{"axis", 0}}}, "triples"},
        {{"com.microsoft.MatMulNBits", {two, x, two}, {{"K", 99}, {"N", 2}, {"block_size", 128}}}, "too small"},
    };
    for (const auto& [test, cause] : cases) {
        CAPTURE(refusal_of(test));
        CHECK(contains(refusal_of(test), cause));
    }
}

}  // namespace onnxlite::test

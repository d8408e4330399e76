#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// Scales are powers of two, so that float and integer arithmetic agree exactly.
struct QuantizedGraph : TestGraph {
    DataType type;
    unsigned seed = 0;

    explicit QuantizedGraph(DataType activations = DataType::UInt8) : type(activations) {}

    Tensor random_bytes(const Shape& shape, DataType of) {
        const double low = of == DataType::Int8 ? -128 : 0;
        return random_tensor(shape, ++seed, low, low + 256, of);
    }

    std::string zero(double unsigned_zero) {
        return constant(tensor_of(type, {}, {unsigned_zero - (type == DataType::Int8 ? 128 : 0)}));
    }

    std::string dequantized(const std::string& bytes, double scale, double at = 120) {
        return add("DequantizeLinear", {bytes, constant(scalar(scale)), zero(at)});
    }

    std::string quantized(const std::string& x, double scale, double at = 120) {
        return add("QuantizeLinear", {x, constant(scalar(scale)), zero(at)});
    }

    std::string rounded(const std::string& x, double scale) { return dequantized(quantized(x, scale), scale); }
    std::string activations(const Shape& shape) { return dequantized(input(random_bytes(shape, type)), 0.25); }

    std::string weights(const Shape& shape, int axis, DataType of = DataType::Int8) {
        std::vector<double> scales;
        for (int64_t i = 0; i < shape[axis]; ++i) {
            scales.push_back(1.0 / (256 << (i % 2)));
        }
        const std::string zeros =
            of == DataType::Int8 ? "" : constant(random_tensor({shape[axis]}, ++seed, 120, 136, of));
        return add("DequantizeLinear",
                   {constant(random_bytes(shape, of)), constant(floats({shape[axis]}, scales)), zeros},
                   {{"axis", axis}});
    }

    /// Its scale is not the product of the other two.
    std::string bias(int64_t channels) {
        return add("DequantizeLinear",
                   {constant(random_tensor({channels}, ++seed, -99, 99, DataType::Int32)), constant(scalar(0.125))});
    }

    int64_t count(std::string_view op) const {
        const Names all = steps();
        return std::count(all.begin(), all.end(), op);
    }
};

const char* const packed_product = "PackedIntegerProduct";

}  // namespace

TEST_CASE("A residual network of QDQ pairs runs on bytes throughout") {
    for (const DataType type : {DataType::UInt8, DataType::Int8}) {
        QuantizedGraph g(type);
        const TestAttributes same{{"pads", {1, 1, 1, 1}}};
        std::string x = g.rounded(
            g.add("Conv", {g.activations({2, 3, 21, 18}), g.weights({20, 3, 3, 3}, 0), g.bias(20)}, same), 0.5);
        x = g.rounded(g.add("MaxPool", {x}, {{"kernel_shape", {3, 2}}, {"strides", {2, 2}}, {"pads", {1, 0, 1, 0}}}),
                      0.5);
        std::string y = g.add("Conv", {x, g.weights({20, 1, 3, 3}, 0, type)}, {{"group", 20}, {"pads", {1, 1, 1, 1}}});
        y = g.rounded(g.add("Clip", {y, g.constant(scalar(-3)), g.constant(scalar(30.2))}), 0.25);
        y = g.rounded(g.add("Conv", {y, g.weights({20, 10, 1, 1}, 0, type), g.bias(20)}, {{"group", 2}}), 0.25);
        y = g.rounded(g.add("Relu", {g.add("Add", {x, y})}), 1);
        y = g.rounded(g.add("AveragePool", {y}, {{"kernel_shape", {2, 2}}}), 0.5);
        y = g.rounded(g.add("Flatten", {g.rounded(g.add("GlobalAveragePool", {y}), 0.5)}), 0.5);
        g.output(g.quantized(g.add("Gemm", {y, g.weights({7, 20}, 0), g.bias(7)}, {{"transB", 1}}), 1));
        CHECK(g.optimization_mismatch(0, 0) == "");
        CHECK(g.count(packed_product) == 4);
        CHECK(g.count("BytePool") == 3);
        CHECK(g.count("QuantizeLinear") + g.count("DequantizeLinear") == 0);
    }
}

TEST_CASE("Float nodes between integer convolutions keep the layout") {
    QuantizedGraph g;
    const std::string x = g.rounded(
        g.add("Conv", {g.activations({1, 4, 30}), g.weights({5, 4, 3}, 0)}, {{"dilations", std::vector{2}}}), 0.5);
    const std::string both = g.add("Concat", {g.rounded(g.add("Abs", {x}), 1), x}, {{"axis", 1}});
    g.output(g.add("Relu", {g.add("Conv", {g.rounded(both, 0.5), g.weights({3, 10, 1}, 0)})}));
    CHECK(g.optimization_mismatch(0, 0) == "");
    CHECK(g.count(packed_product) == 2);
    CHECK(g.count("Transpose") == 2);
    CHECK(g.count("Relu") == 0);
}

TEST_CASE("A function from bytes to bytes becomes one table") {
    for (const DataType type : {DataType::UInt8, DataType::Int8}) {
        QuantizedGraph g(type);
        const std::string x = g.activations({2, 3, 7, 50});
        const std::string gate = g.rounded(g.add("HardSigmoid", {x}, {{"alpha", 0.125}}), 1.0 / 128);
        g.output(g.quantized(g.add("Add", {g.add("Mul", {x, gate}), g.constant(floats({1, 1}, {-3}))}), 0.125, 40));
        CHECK(g.optimization_mismatch(0, 0) == "");
        CHECK(g.steps() == Names{"ByteTable"});
    }
}

TEST_CASE("A function of more than one byte is no table") {
    QuantizedGraph g;
    const std::string x = g.activations({6, 6});
    std::string other = g.constant(floats({6}, {1, 2, 3, 4, 5, 6}));
    SECTION("a constant for each column") {}
    SECTION("other bytes") {
        other = g.activations({6, 6});
    }
    SECTION("the same bytes in other places") {
        other = g.add("Transpose", {x});
    }
    SECTION("a scalar that is an input") {
        other = g.input(scalar(3));
    }
    g.output(g.quantized(g.add("Add", {x, other}), 0.5));
    CHECK(g.optimization_mismatch(0, 0) == "");
    CHECK(g.count("ByteTable") == 0);
}

TEST_CASE("Integer convolutions of larger images and of volumes keep their results") {
    for (const DataType weights : {DataType::Int8, DataType::UInt8}) {
        QuantizedGraph g;
        const std::string y = g.add("Conv", {g.activations({1, 32, 23, 27}), g.weights({70, 32, 3, 3}, 0, weights)},
                                    {{"pads", {1, 0, 1, 2}}});
        g.output(g.quantized(y, 4));
        g.output(g.add("Conv", {g.activations({2, 18, 4, 5, 6}), g.weights({18, 1, 3, 3, 2}, 0, weights)},
                       {{"group", 18}, {"pads", {1, 1, 1, 1, 0, 0}}}));
        CHECK(g.optimization_mismatch(0, 0) == "");
        CHECK(g.count(packed_product) == 2);
    }
}

TEST_CASE("Dynamic quantisation takes its scale, bias, activation and residual along") {
    QuantizedGraph g;
    const std::string x = g.input(random_tensor({2, 37, 70}, 1));
    g.node("DynamicQuantizeLinear", {x}, {"bytes", "scale", "zero"});
    const std::string weights = g.constant(g.random_bytes({70, 70}, DataType::UInt8));
    const std::string sums = g.add("MatMulInteger", {"bytes", weights, "zero", g.zero(131)});
    const std::string scale = g.add("Mul", {"scale", g.constant(random_tensor({70}, 2, 0.001, 0.002))});
    const std::string y = g.add("Mul", {g.add("Cast", {sums}, {{"to", DataType::Float}}), scale});
    g.output(g.add("Add", {g.add("Relu", {g.add("Add", {g.constant(random_tensor({70}, 3)), y})}), x}));
    CHECK(g.optimization_mismatch(0, 0) == "");
    CHECK(g.steps() == Names{"DynamicQuantizeLinear", "Mul", packed_product});
}

TEST_CASE("Stacks of integer matrices are packed as they come") {
    QuantizedGraph g(DataType::Int8);
    const std::string a = g.free_input(g.random_bytes({2, 3, 9, 33}, DataType::Int8));
    const std::string b = g.free_input(g.random_bytes({3, 33, 21}, DataType::Int8));
    const std::string scale = g.constant(scalar(0.05));
    g.output(
        g.add("QLinearMatMul", {a, scale, g.zero(100), b, scale, g.zero(140), g.constant(scalar(2)), g.zero(128)}));
    CHECK(g.optimization_mismatch(0, 0) == "");
    CHECK(g.steps() == Names{"BatchedIntegerProduct"});
}

TEST_CASE("What only resembles a quantised pattern keeps its meaning") {
    QuantizedGraph g;
    const std::string x = g.activations({6, 6});
    SECTION("scales along the summed axis") {
        g.output(g.add("MatMul", {x, g.weights({6, 6}, 0)}));
        CHECK(g.count(packed_product) == 0);
    }
    SECTION("a bias for each row") {
        g.output(
            g.add("Add", {g.add("MatMul", {x, g.weights({6, 6}, 1)}), g.constant(floats({6, 1}, {1, 2, 3, 4, 5, 6}))}));
    }
    SECTION("a Gemm with factors") {
        g.output(g.add("Gemm", {x, g.weights({6, 6}, 1), g.bias(6)}, {{"beta", 0.5}}));
    }
    SECTION("a result that is also read as floats") {
        const std::string y = g.add("MatMul", {x, g.weights({6, 6}, 1)});
        g.output(y).output(g.quantized(y, 1));
    }
    SECTION("a sum whose part is dequantised with another zero point") {
        const std::string y = g.dequantized(g.quantized(g.add("MatMul", {x, g.weights({6, 6}, 1)}), 1), 1, 99);
        g.output(g.quantized(g.add("Add", {y, x}), 1));
    }
    SECTION("another coding after a Transpose") {
        g.output(g.quantized(g.add("Transpose", {x}), 0.25, 121)).output(g.quantized(x, 0.5));
    }
    SECTION("a negative scale before MaxPool") {
        const std::string image = g.add("Conv", {g.activations({1, 2, 4, 4}), g.weights({2, 2, 1, 1}, 0)});
        g.output(
            g.quantized(g.add("MaxPool", {g.dequantized(g.quantized(image, 1), -1)}, {{"kernel_shape", {2, 2}}}), 1));
    }
    CHECK(g.optimization_mismatch(0, 0) == "");
}

TEST_CASE("MaxPool of bytes needs no casts") {
    QuantizedGraph g(DataType::Int8);
    const std::string one = g.constant(scalar(1));
    const std::string x = g.input(g.random_bytes({1, 2, 7, 7}, DataType::Int8));
    const std::string w = g.constant(g.random_bytes({3, 2, 2, 2}, DataType::Int8));
    const std::string y =
        g.add("QLinearConv", {x, one, g.zero(9), w, one, g.zero(128), g.constant(scalar(512)), g.zero(99)});
    g.output(g.add("MaxPool", {y}, {{"kernel_shape", {2, 3}}, {"pads", {1, 1, 0, 0}}}));
    CHECK(g.optimization_mismatch(0, 0) == "");
    CHECK(g.count("Cast") == 0);
}

}  // namespace onnxlite::test

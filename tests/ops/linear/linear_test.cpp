#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// The same operator on doubles, whose loops share nothing with the float kernels.
std::string mismatch_with_doubles(const std::string& op, const std::vector<Shape>& shapes,
                                  const TestAttributes& attributes = {}) {
    OpCase single{op, {}, attributes, {}, 27, 1e-3};
    TestGraph wide;
    Names inputs;
    for (const Shape& shape : shapes) {
        single.inputs.push_back(random_tensor(shape, static_cast<unsigned>(inputs.size() + 1)));
        inputs.push_back(wide.add("Cast", {wide.input(single.inputs.back())}, {{"to", DataType::Double}}));
    }
    wide.output(wide.add("Cast", {wide.add(op, inputs, attributes)}, {{"to", DataType::Float}}));
    single.expected = {wide.run({.optimize = false}).value()[0]};
    return failure_of(single) + graph_of(single, Feeding::ConstantsAfterFirst).optimization_mismatch(1e-4, 1e-4);
}

}  // namespace

TEST_CASE("MatMul, Gemm and Det follow the specification") {
    const Tensor a = floats({2, 2}, {1, 2, 3, 4});
    const Tensor b = floats({2, 2}, {5, 6, 7, 8});
    const Tensor whole = tensor<int32_t>({2, 2}, {1, -2, 3, 4});
    const Tensor huge = tensor<int64_t>({1, 1}, {(int64_t{1} << 60) + 1});
    const OpCase cases[] = {
        {"MatMul", {a, b}, {}, {floats({2, 2}, {19, 22, 43, 50})}},
        {"MatMul", {floats({2}, {1, 2}), b}, {}, {floats({2}, {19, 22})}},
        {"MatMul", {a, floats({2}, {1, 1})}, {}, {floats({2}, {3, 7})}},
        {"MatMul", {floats({2}, {1, 2}), floats({2}, {3, 4})}, {}, {scalar(11)}},
        {"MatMul",
         {floats({2, 1, 1, 1}, {1, 2}), floats({2, 1, 1}, {3, 5})},
         {},
         {floats({2, 2, 1, 1}, {3, 5, 6, 10})}},
        {"MatMul", {floats({2, 0}, {}), floats({0, 2}, {})}, {}, {floats({2, 2}, {0, 0, 0, 0})}},
        {"MatMul", {whole, whole}, {}, {tensor<int32_t>({2, 2}, {-5, -10, 15, 10})}},
        {"Gemm",
         {a, b, floats({2, 1}, {10, 20})},
         {{"alpha", 2.0}, {"beta", 0.5}},
         {floats({2, 2}, {43, 49, 96, 110})}},
        {"Gemm", {a, b}, {{"transA", 1}, {"transB", 1}}, {floats({2, 2}, {23, 31, 34, 46})}},
        {"Gemm", {a, b, floats({2}, {1, 2})}, {{"broadcast", 1}}, {floats({2, 2}, {20, 24, 44, 52})}, 6},
        {"Gemm", {a, b, scalar(NAN)}, {{"beta", 0.0}}, {floats({2, 2}, {19, 22, 43, 50})}},
        {"Gemm", {whole, whole}, {{"alpha", 0.5}}, {tensor<int32_t>({2, 2}, {-2, -5, 7, 5})}},
        {"Gemm", {huge, tensor<int64_t>({1, 1}, {2}), huge}, {}, {tensor<int64_t>({1, 1}, {(int64_t{3} << 60) + 3})}},
        {"Det", {floats({3, 2, 2}, {1, 2, 3, 4, 0, 1, 1, 0, 0, 1, 0, 2})}, {}, {floats({3}, {-2, -1, 0})}},
        {"Det", {floats({0, 0}, {})}, {}, {scalar(1)}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Einsum contracts, sums, broadcasts and takes diagonals") {
    const Tensor a = floats({2, 2}, {1, 2, 3, 4});
    const Tensor b = floats({2, 2}, {5, 6, 7, 8});
    const auto einsum = [](std::string_view equation, const std::vector<Tensor>& inputs, const Tensor& expected) {
        return OpCase{"Einsum", inputs, {{"equation", equation}}, {expected}};
    };
    const OpCase cases[] = {
        einsum("ij,jk", {a, b}, floats({2, 2}, {19, 22, 43, 50})),
        einsum(" i j , j k -> k i ", {a, b}, floats({2, 2}, {19, 43, 22, 50})),
        einsum("aB", {a}, floats({2, 2}, {1, 3, 2, 4})),
        einsum("ii", {a}, scalar(5)),
        einsum("ii,ij->j", {a, b}, floats({2}, {33, 38})),
        einsum("ij,kl->ik", {a, b}, floats({2, 2}, {33, 45, 77, 105})),
        einsum("...j,...j->...", {a, floats({2}, {1, 10})}, floats({2}, {21, 43})),
        einsum("ij,ij->ij", {a, floats({1, 2}, {1, 10})}, floats({2, 2}, {1, 20, 3, 40})),
        einsum("ij,jk,kl->il", {a, b, a}, floats({2, 2}, {85, 126, 193, 286})),
        einsum(",i->i", {scalar(2), floats({2}, {1, 2})}, floats({2}, {2, 4})),
        einsum("ij,kj->ik", {floats({1, 0}, {}), floats({2, 0}, {})}, floats({1, 2}, {0, 0})),
        einsum("i,i", {tensor<int8_t>({2}, {3, -4}), tensor<int8_t>({2}, {5, 6})}, tensor<int8_t>({}, {-9})),
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    for (const std::string_view equation : {"i.j,jk", "ij,jk->iz", "ij,jk->ii", "...i...,j", "i1,jk"}) {
        CHECK(contains(refusal_of(einsum(equation, {a, b}, a)), "malformed"));
    }
    CHECK(contains(refusal_of(einsum("ij", {a, b}, a)), "a term for each"));
    CHECK(contains(refusal_of(einsum("ijk", {a}, a)), "does not fit"));
    CHECK(contains(refusal_of(einsum("ij,j", {a, floats({3}, {1, 2, 3})}, a)), "sizes 2 and 3"));
}

TEST_CASE("Products refuse shapes that do not fit") {
    const Tensor wide = random_tensor({2, 3}, 1);
    CHECK(contains(refusal_of({"MatMul", {wide, wide}}), "cannot multiply [2, 3] by [2, 3]"));
    CHECK(contains(refusal_of({"Gemm", {wide, wide, wide}, {{"transB", 1}}}), "C of shape [2, 3]"));
    CHECK(contains(refusal_of({"Gemm", {wide, random_tensor({3}, 1)}}), "B must be a matrix"));
    CHECK(contains(refusal_of({"Det", {wide}}), "square"));
}

TEST_CASE("Streamed, tiled and packed products agree with plain loops") {
    const int64_t sizes[][3] = {{1, 1, 1},   {1, 37, 10},     {3, 131, 77}, {4, 301, 263}, {1, 9, 4200},
                                {40, 19, 1}, {2, 1031, 1031}, {5, 7, 3},    {31, 401, 45}};
    for (const auto& [rows, depth, columns] : sizes) {
        CAPTURE(rows, depth, columns);
        CHECK(mismatch_with_doubles("MatMul", {{rows, depth}, {depth, columns}}) == "");
        CHECK(mismatch_with_doubles("Gemm", {{rows, depth}, {columns, depth}, {columns}}, {{"transB", 1}}) == "");
    }
    CHECK(mismatch_with_doubles("MatMul", {{3, 1, 23, 40}, {5, 40, 33}}) == "");
    CHECK(mismatch_with_doubles("Einsum", {{2, 9, 3, 17}, {2, 11, 3, 17}}, {{"equation", "bqhd,bkhd->bhqk"}}) == "");
}

TEST_CASE("A product has the same bits on any number of threads") {
    for (const Shape& b : {Shape{700, 900}, Shape{100, 5000}}) {
        const TestGraph graph = graph_of({"MatMul", {random_tensor({2, b[0]}, 1), random_tensor(b, 2)}});
        CHECK(mismatch(graph.run({.threads = 5}).value()[0], graph.run({.threads = 1}).value()[0], 0, 0) == "");
    }
}

TEST_CASE("A linear layer absorbs a Transpose, a bias, an activation and a residual") {
    for (const int64_t rows : {1, 13}) {
        for (const bool is_constant : {false, true}) {
            TestGraph graph;
            const Tensor weights = random_tensor({21, 18}, 2);
            const std::string b =
                graph.add("Transpose", {is_constant ? graph.constant(weights) : graph.input(weights)});
            std::string y = graph.add("MatMul", {graph.input(random_tensor({2, rows, 18}, 1)), b});
            y = graph.add("Tanh", {graph.add("Add", {graph.constant(random_tensor({21}, 3)), y})});
            graph.output(graph.add(rows == 1 ? "Mul" : "Add", {graph.input(random_tensor({2, rows, 21}, 4)), y}));
            CHECK(graph.steps() == Names{"Linear"});
            CHECK(graph.optimization_mismatch() == "");
        }
    }
}

TEST_CASE("Layers that share weights, in either orientation, each get the right packing") {
    TestGraph graph;
    const std::string weights = graph.constant(random_tensor({20, 20}, 1, -0.3, 0.3));
    std::string y = graph.input(random_tensor({9, 20}, 2));
    for (const int is_transposed : {0, 0, 1, 1, 0}) {
        y = graph.add("Gemm", {y, weights}, {{"transB", is_transposed}});
    }
    CHECK(graph.output(y).optimization_mismatch() == "");
}

TEST_CASE("A linear layer keeps the meaning of what only resembles a bias or a residual") {
    for (const Shape& a : {Shape{1, 6, 4}, Shape{3, 6, 4}}) {
        for (const Shape& other : {Shape{6, 1}, Shape{1, 1, 1, 6}, Shape{3, 1, 6}, Shape{1, 6, 6}, Shape{1}}) {
            TestGraph graph;
            const std::string y =
                graph.add("MatMul", {graph.free_input(random_tensor(a, 1)), graph.constant(random_tensor({4, 6}, 2))});
            // The last size is known, and the others turn out to broadcast.
            Shape declared = other;
            std::fill(declared.begin(), declared.end() - 1, -1);
            const std::string operand =
                graph.feed(graph.declare("other", DataType::Float, declared), random_tensor(other, 3));
            CHECK(graph.output(graph.add("Add", {y, operand})).optimization_mismatch() == "");
        }
    }
}

}  // namespace onnxlite::test

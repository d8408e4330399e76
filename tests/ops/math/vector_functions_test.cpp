// The vector forms of functions, folds and products, on every instruction set, against the C library and plain loops.
#include <cfloat>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// Numbers of every size that the type has, more of ordinary sizes, and those where functions change their ways.
Tensor awkward_numbers(DataType type) {
    std::vector<double> numbers{0, HUGE_VAL, NAN, 1, 1 - 0x1p-24, 1 + 0x1p-23, 1.5707963705, 88.5, 89.3, 709.5, 740};
    std::minstd_rand engine(1);
    const int reach = type == DataType::Float ? 126 : 1060;
    for (int i = 0; i < 1500; ++i) {
        const int exponent =
            i % 3 == 0 ? static_cast<int>(engine() / 16 % static_cast<unsigned>(2 * reach)) - reach : i % 32 - 4;
        numbers.push_back(std::ldexp(static_cast<double>(engine()) / 0x1p31, i % 3 == 1 ? i % 4 : exponent));
    }
    for (size_t i = numbers.size(); i-- > 1;) {
        numbers.push_back(-numbers[i]);
    }
    return tensor_of(type, {numbers.size()}, numbers);
}

void check_on_every_isa(const TestGraph& graph, const Tensor& expected, double rtol, double atol) {
    for (const Isa isa : all_isas) {
        if (is_supported(isa)) {
            CAPTURE(name_of(isa));
            CHECK(mismatch(graph.run({.isa = isa}).value()[0], expected, rtol, atol) == "");
        }
    }
}

void check_function(const char* op, DataType type, double (*reference)(double), double rtol) {
    const Tensor x = awkward_numbers(type);
    std::vector<double> expected;
    for (size_t i = 0; i < x.size(); ++i) {
        expected.push_back(reference(number_at(x.view(), i)));
    }
    CAPTURE(op);
    check_on_every_isa(graph_of({op, {x}}), tensor_of(type, x.shape(), expected), rtol,
                       type == DataType::Float ? static_cast<double>(FLT_TRUE_MIN) : DBL_TRUE_MIN);
}

Tensor result_of(const OpCase& test) {
    return graph_of(test).run().value()[0];
}

Tensor cast_to(const Tensor& value, DataType type) {
    return result_of({"Cast", {value}, {{"to", type}}});
}

}  // namespace

TEST_CASE("Circular and hyperbolic functions of floats are within a millionth of the C library's") {
    const std::pair<const char*, double (*)(double)> functions[] = {
        {"Tan", ::tan},     {"Asin", ::asin},   {"Acos", ::acos},   {"Atan", ::atan},
        {"Sinh", ::sinh},   {"Cosh", ::cosh},   {"Asinh", ::asinh}, {"Acosh", ::acosh},
        {"Atanh", ::atanh}, {"Expm1", ::expm1}, {"Log1p", ::log1p}};
    for (const auto& [op, reference] : functions) {
        check_function(op, DataType::Float, reference, 1e-6);
    }
}

TEST_CASE("Functions of doubles keep their digits") {
    check_function("Exp", DataType::Double, ::exp, 1e-15);
    check_function("Log", DataType::Double, ::log, 1e-15);
    check_function("Tanh", DataType::Double, ::tanh, 1e-15);
    check_function("Sigmoid", DataType::Double, [](double x) { return 1 / (1 + std::exp(-x)); }, 1e-15);
    check_function("Relu", DataType::Double, [](double x) { return std::max(x, 0.0); }, 0);
}

TEST_CASE("Powers of floats are within one rounding of the C library's") {
    const Tensor bases = awkward_numbers(DataType::Float);
    const Tensor exponents = floats({9, 1}, {2.2, -0.7, 0, 4, -3, 90, HUGE_VAL, -HUGE_VAL, NAN});
    std::vector<double> expected;
    for (size_t i = 0; i < exponents.size() * bases.size(); ++i) {
        expected.push_back(
            std::pow(number_at(bases.view(), i % bases.size()), number_at(exponents.view(), i / bases.size())));
    }
    check_on_every_isa(graph_of({"Pow", {bases, exponents}}), floats({9, bases.size()}, expected), 1.2e-7,
                       static_cast<double>(FLT_TRUE_MIN));
}

TEST_CASE("Products of doubles and of integers match a plain loop") {
    const int64_t sizes[][3] = {{1, 300, 37}, {13, 5, 16},  {7, 520, 1}, {9, 1051, 2},
                                {40, 21, 4},  {295, 3, 70}, {3, 3, 3},   {5, 0, 9}};
    for (const auto& [rows, depth, columns] : sizes) {
        for (const DataType type : {DataType::Double, DataType::Int64}) {
            for (const bool is_transposed : {false, true}) {
                const Tensor a = random_tensor({rows, depth}, 1, -1e5, 1e5, type);
                const Tensor b =
                    random_tensor(is_transposed ? Shape{columns, depth} : Shape{depth, columns}, 2, -1e5, 1e5, type);
                std::vector<double> sums(static_cast<size_t>(rows * columns));
                for (int64_t i = 0; i < rows * columns * depth; ++i) {
                    const int64_t k = i % depth;
                    const int64_t column = i / depth % columns;
                    sums.data()[i / depth] +=
                        number_at(a.view(), static_cast<size_t>(i / depth / columns * depth + k)) *
                        number_at(b.view(),
                                  static_cast<size_t>(is_transposed ? column * depth + k : k * columns + column));
                }
                const TestGraph graph = graph_of({"Gemm", {a, b}, {{"transB", is_transposed ? 1 : 0}}});
                CAPTURE(rows, depth, columns, name_of(type), is_transposed);
                check_on_every_isa(graph, tensor_of(type, {rows, columns}, sums), 0, 1e-3);
                CHECK(mismatch(graph.run({.threads = 2}).value()[0], graph.run().value()[0], 0, 0) == "");
            }
        }
    }
}

TEST_CASE("Reductions of other types agree with those of floats") {
    for (const DataType type : {DataType::Double, DataType::Int32, DataType::Int64, DataType::UInt8, DataType::Bool}) {
        for (const int64_t axis : {0, 1, 2}) {
            const double high = type == DataType::Bool ? 1.02 : 40;
            const Tensor whole = random_tensor(
                {3, 37, 70}, 1, type == DataType::Bool || type == DataType::UInt8 ? 0 : -40, high, DataType::Int64);
            for (const std::string op : {"ReduceMax", "ReduceMin", "ReduceSum", "ReduceSumSquare"}) {
                if (element_size(type) > 1 || op.starts_with("ReduceM")) {
                    const Tensor expected = result_of({op, {cast_to(whole, DataType::Float), ints({axis})}});
                    CAPTURE(op, name_of(type), axis);
                    CHECK(mismatch(result_of({op, {cast_to(whole, type), ints({axis})}}), cast_to(expected, type), 0,
                                   0) == "");
                }
            }
        }
    }
}

TEST_CASE("Running sums of floats down columns agree with those of integers") {
    const Tensor whole = random_tensor({2, 7, 19}, 1, -40, 40, DataType::Int64);
    for (const int form : {0, 1, 2, 3}) {
        const auto sums = [&](DataType type) {
            return result_of(
                {"CumSum", {cast_to(whole, type), ints({1})}, {{"exclusive", form % 2}, {"reverse", form / 2}}});
        };
        for (const DataType type : {DataType::Float, DataType::Double}) {
            CAPTURE(form, name_of(type));
            CHECK(mismatch(sums(type), cast_to(sums(DataType::Int64), type), 0, 0) == "");
        }
    }
}

TEST_CASE("LogSumExp, and Softmax of short rows, agree with those of doubles") {
    const std::vector<double> ends{-HUGE_VAL, -HUGE_VAL, HUGE_VAL, 1, NAN, 2, -HUGE_VAL, 3};
    for (const Tensor& x :
         {random_tensor({70, 37}, 1, -30, 30), random_tensor({150, 3}, 2, -9, 9), floats({4, 2}, ends)}) {
        for (const int64_t axis : {0, 1}) {
            for (OpCase test : {OpCase{"ReduceLogSumExp", {x, ints({axis})}}, OpCase{"Softmax", {x}, {{"axis", axis}}},
                                OpCase{"LogSoftmax", {x}, {{"axis", axis}}}}) {
                const TestGraph graph = graph_of(test);
                test.inputs[0] = cast_to(x, DataType::Double);
                CAPTURE(test.op, axis);
                check_on_every_isa(graph, cast_to(result_of(test), DataType::Float), 1e-5, 1e-6);
            }
        }
    }
}

TEST_CASE("ArgMax down columns finds what it finds along rows") {
    const Tensor x =
        result_of({"Sqrt", {cast_to(random_tensor({9, 70}, 1, -0.2, 4, DataType::Int32), DataType::Float)}});
    for (const int last : {0, 1}) {
        const Tensor along = result_of(
            {"ArgMax", {result_of({"Transpose", {x}})}, {{"axis", 1}, {"keepdims", 0}, {"select_last_index", last}}});
        CHECK(mismatch(result_of({"ArgMax", {x}, {{"keepdims", 0}, {"select_last_index", last}}}), along) == "");
    }
}

TEST_CASE("Long rows of 32-bit integers wrap round as those of 64 bits do when cut") {
    const Tensor a = random_tensor({3, 37}, 1, -2e9, 2e9, DataType::Int32);
    for (const Shape& shape : {Shape{3, 37}, Shape{3, 1}}) {
        const Tensor b = random_tensor(shape, 2, -2e9, 2e9, DataType::Int32);
        for (const char* op : {"Add", "Sub", "Mul"}) {
            const Tensor wide = result_of({op, {cast_to(a, DataType::Int64), cast_to(b, DataType::Int64)}});
            CHECK(mismatch(result_of({op, {a, b}}), cast_to(wide, DataType::Int32)) == "");
        }
    }
}

TEST_CASE("Floats are cast to integers as doubles are") {
    for (const Tensor& x : {awkward_numbers(DataType::Float), random_tensor({99}, 1, -300, 300)}) {
        for (const DataType type : {DataType::UInt8, DataType::Int8, DataType::Int32, DataType::Int64}) {
            CHECK(mismatch(cast_to(x, type), cast_to(cast_to(x, DataType::Double), type)) == "");
        }
    }
}

}  // namespace onnxlite::test

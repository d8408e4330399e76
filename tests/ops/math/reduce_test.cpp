#include "onnxlite/ops/shared/odometer.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

using enum DataType;

constexpr double fold_infinity = std::numeric_limits<double>::infinity();
constexpr double fold_nan = std::numeric_limits<double>::quiet_NaN();

struct PlainFold {
    const char* op;
    double empty;
    double (*take)(double total, double x);
};

/// `axes` has a bit for each one to fold, and they are kept with size 1.
Tensor plainly_folded(const PlainFold& fold, const Tensor& data, unsigned axes) {
    Shape shape = data.shape();
    for (int axis = 0; axis < shape.rank(); ++axis) {
        shape[axis] = (axes >> axis & 1) != 0 ? 1 : shape[axis];
    }
    std::vector<double> totals(static_cast<size_t>(shape.count()), fold.empty);
    Shape position = detail::origin_of(shape);
    for (size_t i = 0; i < data.size(); ++i, detail::advance(position, data.shape())) {
        int64_t at = 0;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            at = at * shape[axis] + position[axis] % shape[axis];
        }
        totals[static_cast<size_t>(at)] = fold.take(totals[static_cast<size_t>(at)], number_at(data.view(), i));
    }
    return floats(shape, totals);
}

}  // namespace

TEST_CASE("Reductions take their axes in every form, and have a result for no elements") {
    const Tensor square = floats({2, 2}, {1, -2, 3, 4});
    const Tensor empty = floats({2, 0}, {});
    const TestAttributes drop{{"keepdims", 0}};
    const TestAttributes noop{{"noop_with_empty_axes", 1}};
    const OpCase cases[] = {
        {"ReduceSum", {square}, {{"axes", {-1}}}, {floats({2, 1}, {-1, 7})}, 11},
        {"ReduceSum", {square, ints({0})}, drop, {floats({2}, {4, 2})}},
        {"ReduceSum", {square, ints({})}, drop, {scalar(6)}},
        {"ReduceSum", {scalar(3)}, {}, {scalar(3)}},
        {"ReduceSumSquare", {square}, noop, {floats({2, 2}, {1, 4, 9, 16})}},
        {"ReduceL1", {square}, drop, {scalar(10)}},
        {"ReduceL2", {ints({3, 4})}, {}, {ints({5})}},
        {"ReduceL2", {tensor_of(Float16, {2}, {300, 400})}, {}, {tensor_of(Float16, {1}, {500})}},
        {"ReduceMean", {ints({-3, -4})}, {}, {ints({-3})}},
        {"ReduceProd", {tensor_of(Int32, {2}, {65536, 65537})}, {}, {tensor_of(Int32, {1}, {65536})}},
        {"ReduceMin", {ints({4, -1, 2})}, {}, {ints({-1})}},
        {"ReduceMax", {tensor_of(Bool, {2}, {0, 1})}, {}, {tensor_of(Bool, {1}, {1})}},
        {"ReduceLogSumExp", {floats({2}, {1000, 1000})}, drop, {scalar(1000.693147)}},
        {"ReduceLogSumExp", {floats({2}, {-fold_infinity, -fold_infinity})}, drop, {scalar(-fold_infinity)}},
        {"ReduceProd", {empty, ints({1})}, drop, {floats({2}, {1, 1})}},
        {"ReduceMax", {empty}, drop, {scalar(-fold_infinity)}},
        {"ReduceMin", {tensor_of(Int8, {0}, {})}, {}, {tensor_of(Int8, {1}, {127})}},
        {"ReduceLogSum", {empty}, drop, {scalar(-fold_infinity)}},
        {"ReduceMean", {empty}, drop, {scalar(fold_nan)}},
        {"ArgMax", {floats({4}, {1, 3, 3, 2})}, {}, {ints({1})}},
        {"ArgMax", {floats({4}, {1, 3, 3, 2})}, {{"select_last_index", 1}}, {ints({2})}},
        {"ArgMin", {floats({3}, {1, fold_nan, 0})}, {}, {ints({1})}},
        {"ArgMin", {square}, drop, {ints({0, 0})}},
        {"ArgMin", {square}, {{"axis", -1}, {"keepdims", 0}}, {ints({1, 0})}},
        {"CumSum", {square, ints({0})}, {}, {floats({2, 2}, {1, -2, 4, 2})}},
        {"CumSum", {ints({1, 2, 3}), ints({-1})}, {{"exclusive", 1}, {"reverse", 1}}, {ints({5, 3, 0})}},
        {"CumProd", {ints({2, 3, 4}), tensor<int32_t>({}, {0})}, {{"exclusive", 1}}, {ints({1, 2, 6})}},
    };
    for (const OpCase& test : cases) {
        CAPTURE(&test - cases);
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("The vector reductions agree with a plain loop for every choice of axes") {
    const PlainFold folds[] = {
        {"ReduceSum", 0, [](double total, double x) { return total + x; }},
        {"ReduceSumSquare", 0, [](double total, double x) { return total + x * x; }},
        {"ReduceMax", -fold_infinity, [](double total, double x) { return std::isnan(x) || x > total ? x : total; }},
        {"ReduceMin", fold_infinity, [](double total, double x) { return std::isnan(x) || x < total ? x : total; }},
    };
    for (const Shape& shape : {Shape{3, 2, 1, 5, 2, 3}, Shape{19, 5, 37}, Shape{521, 131}}) {
        Tensor data = random_tensor(shape, 5, 0.5, 1);
        static_cast<float*>(data.mutable_data())[shape.rank() == 3 ? 700 : 0] = shape.rank() == 3 ? NAN : 2;
        for (unsigned axes = 1; axes < 1U << shape.rank(); axes += shape.rank() > 3 ? 3 : 1) {
            std::vector<double> listed;
            for (int axis = 0; axis < shape.rank(); ++axis) {
                listed.insert(listed.end(), axes >> axis & 1, axis);
            }
            for (const PlainFold& fold : folds) {
                const TestGraph graph = graph_of({fold.op, {data, tensor_of(Int64, {listed.size()}, listed)}},
                                                 Feeding::ConstantsAfterFirst);
                CAPTURE(fold.op, shape.rank(), axes);
                const Tensor result = graph.run().value()[0];
                CHECK(mismatch(result, plainly_folded(fold, data, axes)) == "");
                CHECK(mismatch(graph.run({.threads = 2}).value()[0], result, 0, 0) == "");
                CHECK(graph.optimization_mismatch(1e-5) == "");
            }
        }
    }
}

TEST_CASE("A long sum keeps its digits") {
    const Tensor tenths = floats({1 << 19, 2}, std::vector<double>(1 << 20, 0.1));
    CHECK(mismatch(graph_of({"ReduceMean", {tenths}}).run().value()[0], floats({1, 1}, {0.1}), 1e-5, 0) == "");
    CHECK(mismatch(graph_of({"ReduceMean", {tenths, ints({0})}}).run().value()[0], floats({1, 2}, {0.1, 0.1}), 1e-4,
                   0) == "");
}

TEST_CASE("Reductions refuse axes that do not exist or are empty") {
    CHECK(contains(refusal_of({"ReduceSum", {ints({1}), ints({1})}}), "axis 1 is out of range"));
    CHECK(contains(refusal_of({"CumSum", {ints({1}), ints({-2})}}), "axis -2 is out of range"));
    CHECK(contains(refusal_of({"CumSum", {ints({1}), ints({})}}), "must be a scalar"));
    CHECK(contains(refusal_of({"ArgMax", {floats({0, 2}, {})}}), "no element to choose"));
}

}  // namespace onnxlite::test

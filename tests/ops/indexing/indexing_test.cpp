#include <numeric>

#include "support/catch.hpp"
#include "support/op_cases.hpp"

namespace onnxlite::test {
namespace {

Tensor indices(const Shape& shape, const std::vector<double>& numbers) {
    return tensor_of(DataType::Int64, shape, numbers);
}

Tensor flags(const std::vector<double>& numbers) {
    return tensor_of(DataType::Bool, {numbers.size()}, numbers);
}

Tensor six() {
    return floats({2, 3}, {1, 2, 3, 4, 5, 6});
}

}  // namespace

TEST_CASE("elements and slices are gathered") {
    const Tensor words = tensor<std::string_view>({3}, {"a", "b", "c"});
    check_all({
        {"Gather", {six(), indices({}, {-1})}, {}, {floats({3}, {4, 5, 6})}},
        {"Gather", {six(), ints({-2, -1})}, {{"axis", 1}}, {floats({2, 2}, {2, 3, 5, 6})}},
        {"Gather", {six(), ints({-1, 0})}, {{"axis", 1}}, {floats({2, 2}, {3, 1, 6, 4})}},
        {"Gather", {six(), indices({0, 2}, {})}, {}, {floats({0, 2, 3}, {})}},
        {"Gather", {words, tensor<int32_t>({2}, {2, 0})}, {}, {tensor<std::string_view>({2}, {"c", "a"})}},
        {"GatherElements", {six(), indices({1, 2}, {1, -2})}, {}, {floats({1, 2}, {4, 2})}},
        {"GatherElements", {ints({7, 8}), ints({1, 1, 0})}, {}, {ints({8, 8, 7})}},
        {"GatherND", {six(), indices({2, 2}, {1, -1, 0, 1})}, {}, {floats({2}, {6, 2})}},
        {"GatherND", {six(), indices({2, 1}, {2, 0})}, {{"batch_dims", 1}}, {floats({2}, {3, 4})}},
    });
}

TEST_CASE("updates are scattered") {
    const auto bytes = [](const std::vector<double>& items) { return tensor_of(DataType::UInt8, {2}, items); };
    const double nan = std::nan("");
    check_all({
        {"Scatter", {six(), indices({1, 1}, {-1}), floats({1, 1}, {9})}, {}, {floats({2, 3}, {1, 2, 3, 9, 5, 6})}, 9},
        {"ScatterElements", {bytes({200, 1}), ints({0, 0}), bytes({50, 10})}, {{"reduction", "add"}}, {bytes({4, 1})}},
        {"ScatterElements", {flags({1, 0}), ints({0, 0}), flags({1, 1})}, {{"reduction", "add"}}, {flags({1, 0})}},
        {"ScatterND",
         {six(), ints({1}), floats({3}, {0, nan, 9})},
         {{"reduction", "min"}},
         {floats({2, 3}, {1, 2, 3, 0, nan, 6})}},
        {"ScatterND", {six(), indices({0, 2}, {}), floats({0}, {})}, {}, {six()}},
        {"TensorScatter",
         {six(), floats({2, 2}, {7, 8, 9, 0}), ints({2, 3})},
         {{"axis", 1}, {"mode", "circular"}},
         {floats({2, 3}, {8, 2, 7, 9, 0, 6})}},
        {"OneHot",
         {floats({3}, {-1, 0.9, 2}), scalar(2), ints({5, 6})},
         {{"axis", 0}},
         {indices({2, 3}, {5, 6, 5, 6, 5, 5})}},
        {"OneHot", {ints({-1}), ints({2}), ints({5, 6})}, {}, {indices({1, 2}, {5, 5})}, 9},
    });
}

TEST_CASE("elements are selected and ordered") {
    const double nan = std::nan("");
    const Tensor mixed = floats({5}, {0, nan, -0.0, -2, nan});
    const Tensor words = tensor<std::string_view>({3}, {"b", "", "b"});
    check_all({
        {"NonZero", {mixed}, {}, {indices({1, 3}, {1, 3, 4})}},
        {"NonZero", {floats({2, 2}, {0, 1, 1, 0})}, {}, {indices({2, 2}, {0, 1, 1, 0})}},
        {"NonZero", {scalar(3)}, {}, {indices({0, 1}, {})}},
        {"NonZero", {words}, {}, {indices({1, 2}, {0, 2})}},
        {"Compress", {six(), flags({0, 1})}, {{"axis", -1}}, {floats({2, 1}, {2, 5})}},
        {"Compress", {six(), flags({})}, {}, {floats({0}, {})}},
        {"TopK", {mixed}, {{"k", 4}}, {floats({4}, {nan, nan, 0, 0}), ints({1, 4, 0, 2})}, 1},
        {"TopK", {ints({3, -7, 3}), ints({2})}, {{"largest", 0}}, {ints({-7, 3}), ints({1, 0})}},
        {"TopK", {six(), ints({0})}, {}, {floats({2, 0}, {}), indices({2, 0}, {})}},
        {"Unique", {mixed}, {}, {floats({3}, {-2, 0, nan}), ints({3, 0, 1}), ints({1, 2, 1, 0, 2}), ints({1, 2, 2})}},
        {"Unique", {words}, {{"sorted", 0}}, {tensor<std::string_view>({2}, {"b", ""}), ints({0, 1})}},
        {"Unique", {floats({2, 3}, {1, 1, 1, 5, 4, 5})}, {{"axis", 1}}, {floats({2, 2}, {1, 1, 4, 5})}},
        {"Unique", {floats({0}, {})}, {}, {floats({0}, {}), ints({}), ints({}), ints({})}},
    });
}

TEST_CASE("TopK agrees with a stable sort") {
    for (const DataType type : {DataType::Float, DataType::Float16, DataType::Int8, DataType::Double}) {
        for (const int64_t k : {1, 7, 150, 300}) {
            const Tensor data = random_tensor({300}, static_cast<unsigned>(k), -40, 40, type);
            const auto number = [&](double index) { return number_at(data.view(), static_cast<size_t>(index)); };
            std::vector<double> order(300);
            std::iota(order.begin(), order.end(), 0);
            std::ranges::sort(order, std::greater(), [&](auto index) { return std::pair(number(index), -index); });
            order.resize(static_cast<size_t>(k));
            std::vector<double> values;
            std::ranges::transform(order, std::back_inserter(values), number);
            CHECK(failure_of({"TopK", {data, ints({k})}, {}, {tensor_of(type, {k}, values), indices({k}, order)}}) ==
                  "");
        }
    }
}

TEST_CASE("indices that do not fit are refused with their cause") {
    const std::pair<OpCase, std::string> cases[] = {
        {{"Gather", {six(), ints({0, -3})}}, "index -3 is out of range"},
        {{"Gather", {floats({0}, {}), ints({0})}}, "index 0 is out of range"},
        {{"GatherElements", {six(), indices({3, 1}, {0, 0, 0})}, {{"axis", 1}}}, "do not fit"},
        {{"GatherND", {six(), ints({0, 0, 0})}}, "do not fit"},
        {{"GatherND", {six(), ints({1, 3})}}, "index 3"},
        {{"ScatterElements", {six(), indices({1, 1}, {2}), floats({1, 1}, {0})}}, "index 2"},
        {{"ScatterND", {six(), ints({1}), floats({2}, {0, 0})}}, "expected [3]"},
        {{"ScatterND", {six(), ints({1, 1}), scalar(0)}, {{"reduction", "median"}}}, "'median'"},
        {{"TensorScatter", {six(), six(), ints({0, 1})}, {{"axis", 1}}}, "cannot write 3 positions at 1"},
        {{"OneHot", {ints({0}), ints({-2}), ints({0, 1})}}, "[1, -2]"},
        {{"Compress", {six(), flags({0, 0, 1})}, {{"axis", 0}}}, "index 2"},
        {{"TopK", {six(), ints({4})}}, "k is 4"},
    };
    for (const auto& [test, cause] : cases) {
        CHECK_THAT(refusal_of(test), ContainsSubstring(cause));
    }
}

}  // namespace onnxlite::test

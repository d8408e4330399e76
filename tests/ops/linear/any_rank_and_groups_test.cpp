#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("Gemm takes an A of any rank, and GroupedMatMul selects its matrices") {
    const Tensor a = floats({2, 1, 2}, {1, 2, 3, 4});
    const Tensor b = floats({2, 2}, {5, 6, 7, 8});
    const Tensor rows = floats({2, 2}, {1, 2, 3, 4});
    const Tensor groups = floats({2, 2, 1}, {1, 10, 100, 1000});
    const Tensor picks = tensor<int32_t>({2, 2}, {1, 1, 0, 1});
    const OpCase cases[] = {
        {"Gemm", {a, b, floats({2, 1, 1}, {100, 200})}, {}, {floats({2, 1, 2}, {119, 122, 243, 250})}},
        {"Gemm", {a, b, floats({2}, {1, 2})}, {}, {floats({2, 1, 2}, {20, 24, 44, 52})}},
        {"Gemm", {floats({2}, {1, 2}), b, scalar(1)}, {{"transA", 1}}, {floats({2}, {20, 23})}},
        {"Gemm",
         {floats({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}), floats({2, 1}, {1, 10})},
         {{"transA", 1}},
         {floats({2, 2, 1}, {31, 42, 75, 86})}},
        {"GroupedMatMul", {rows, groups, picks}, {}, {floats({2, 2, 1}, {2100, 2100, 43, 4300})}},
        {"GroupedMatMul",
         {floats({2, 0}, {}), floats({2, 0, 1}, {}), picks, floats({2, 1}, {3, 4})},
         {},
         {floats({2, 2, 1}, {4, 4, 3, 4})}},
    };
    for (const OpCase& test : cases) {
        CAPTURE(&test - cases);
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Gemm and GroupedMatMul refuse operands that do not fit") {
    const Tensor a = random_tensor({2, 3, 2}, 1);
    const Tensor b = random_tensor({2, 2}, 2);
    const auto picks = [](int64_t last) { return tensor<int64_t>({2, 1}, {0, last}); };
    const Tensor groups = random_tensor({3, 2, 4}, 3);
    const std::pair<OpCase, const char*> cases[] = {
        {{"Gemm", {a, b}, {}, {}, 28}, "must be matrices"},
        {{"Gemm", {b, a}}, "B must be a matrix"},
        {{"Gemm", {scalar(1), b}}, "cannot multiply"},
        {{"Gemm", {a, b}, {{"transA", 1}}}, "cannot multiply"},
        {{"Gemm", {floats({2}, {1, 2}), b, b}}, "cannot be broadcast"},
        {{"GroupedMatMul", {b, groups, picks(3)}}, "group index 3 is out of range for 3 groups"},
        {{"GroupedMatMul", {b, groups, picks(-1)}}, "group index -1"},
        {{"GroupedMatMul", {b, floats({0, 2, 4}, {}), picks(0)}}, "for 0 groups"},
        {{"GroupedMatMul", {b, groups, picks(1)}, {{"transB", 1}}}, "expected [M, K]"},
        {{"GroupedMatMul", {b, groups, ints({0, 1})}}, "expected [M, K]"},
        {{"GroupedMatMul", {b, groups, picks(1), b}}, "bias has the shape [2, 2]; expected [3, 4]"},
    };
    for (const auto& [test, message] : cases) {
        CAPTURE(message, refusal_of(test));
        CHECK(contains(refusal_of(test), message));
    }
}

}  // namespace onnxlite::test

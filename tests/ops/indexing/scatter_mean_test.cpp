#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("a scattered mean is exact, and does not overflow") {
    const Tensor places = ints({0, 0, -2});
    const TestAttributes mean{{"reduction", "mean"}};
    const OpCase cases[] = {
        {"ScatterElements",
         {ints({INT64_MAX, -1, 5}), places, ints({INT64_MAX, INT64_MAX - 1, -2})},
         mean,
         {ints({INT64_MAX - 1, -2, 5})}},
        {"ScatterElements",
         {ints({INT64_MIN, 1, 5}), places, ints({INT64_MIN, INT64_MIN, -2})},
         mean,
         {ints({INT64_MIN, -1, 5})}},
        {"ScatterElements",
         {tensor<uint64_t>({1}, {UINT64_MAX}), ints({0}), tensor<uint64_t>({1}, {UINT64_MAX})},
         mean,
         {tensor<uint64_t>({1}, {UINT64_MAX})}},
        {"ScatterElements",
         {floats({3}, {3e38, INFINITY, 5}), places, floats({3}, {3e38, 3e38, 1})},
         mean,
         {floats({3}, {3e38, INFINITY, 5})}},
        {"ScatterND",
         {tensor<int8_t>({1, 2}, {127, -128}), tensor<int32_t>({1, 1}, {0}), tensor<int8_t>({1, 2}, {126, -127})},
         mean,
         {tensor<int8_t>({1, 2}, {126, -128})}},
    };
    for (OpCase test : cases) {
        test.tolerance = 0;
        CHECK(failure_of(test) == "");
    }
    const Tensor truth = tensor<bool>({1}, {true});
    CHECK(contains(refusal_of({"ScatterElements", {truth, ints({0}), truth}, mean}), "'mean' for bool"));
    CHECK(
        contains(refusal_of({"ScatterElements", {ints({1}), ints({1}), ints({1})}, mean}), "index 1 is out of range"));
}

}  // namespace onnxlite::test

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("Reshape copies zeros and solves for -1") {
    const std::vector<double> six{1, 2, 3, 4, 5, 6};
    const OpCase cases[] = {
        {"Reshape", {floats({2, 3}, six), ints({3, -1})}, {}, {floats({3, 2}, six)}},
        {"Reshape", {floats({2, 3}, six), ints({0, 1, 3})}, {}, {floats({2, 1, 3}, six)}},
        {"Reshape", {floats({0, 3}, {}), ints({3, 0})}, {{"allowzero", 1}}, {floats({3, 0}, {})}},
        {"Reshape", {floats({2, 3}, six)}, {{"shape", {1, 6}}}, {floats({1, 6}, six)}, 1},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Reshape refuses another number of elements") {
    CHECK(contains(refusal_of({"Reshape", {random_tensor({2, 3}, 1), ints({4, 2})}}), "cannot reshape [2, 3]"));
    CHECK(contains(refusal_of({"Reshape", {random_tensor({2, 3}, 1), ints({-1, -1})}}), "more than one -1"));
}

}  // namespace onnxlite::test

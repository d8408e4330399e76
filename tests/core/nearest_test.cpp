// The nearest match to a mistyped name.
#include "onnxlite/core/nearest.hpp"

#include <array>
#include <string>

#include "support/catch.hpp"

namespace nearest_test {

using onnxlite::nearest_name;

constexpr std::array<std::string_view, 8> names = {
    "run", "info", "infer", "input_ids", "x", "/layer.1/Conv_output_0", "/layer.12/Conv_output_0", "logits"};

static_assert(nearest_name("rnu", names) == "run");
static_assert(nearest_name("inffer", names) == "infer");
static_assert(nearest_name("inf", names) == "info");
static_assert(nearest_name("LOGITS", names) == "logits");
static_assert(nearest_name("X", names) == "x");
static_assert(nearest_name("input", names) == "input_ids");
static_assert(nearest_name("/layer.12/Conv", names) == "/layer.12/Conv_output_0");
static_assert(nearest_name("layer.1/conv_ouptut_0", names) == "/layer.1/Conv_output_0");
static_assert(nearest_name("y", names).empty());
static_assert(nearest_name("", names).empty());
static_assert(nearest_name("banana", names).empty());

TEST_CASE("a slip in a very long name is found") {
    const std::string half(100'000, 'a');
    const std::array<std::string, 2> long_names = {std::string(200'002, 'b'), half + "xy" + half};
    CHECK(nearest_name(half + "yx" + half, long_names).data() == long_names[1].data());
}

}  // namespace nearest_test

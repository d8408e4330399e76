#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("the layers of recent language models refuse what does not fit") {
    const Tensor x = random_tensor({1, 2, 4}, 1);
    const Tensor taps = random_tensor({2, 1, 3}, 2);
    const auto attention = [&](int query_heads, int value_heads) {
        return OpCase{"LinearAttention",
                      {x, x, x},
                      {{"q_num_heads", query_heads},
                       {"kv_num_heads", 2},
                       {"v_num_heads", value_heads},
                       {"update_rule", "linear"}},
                      {x, x}};
    };
    const std::pair<OpCase, const char*> cases[] = {
        {{"SwiGLU", {x, floats({1}, {1})}}, "B has the shape [1]; expected [1, 2, 4]"},
        {{"SwiGLU", {x, x}, {}, {}, 30}, "onnx.version_converter.convert_version(model, 29)"},
        {{"GeGLU", {x, x}, {{"approximate", "fast"}}}, "'fast'"},
        {{"LogCumSumExp", {scalar(1)}}, "axis 0 is out of range"},
        {{"CausalConvWithState", {x, taps}, {{"dilation", 0}}}, "dilation cannot be 0"},
        {{"CausalConvWithState", {x, taps}, {{"dilation", INT64_MAX}}}, "dilation cannot be"},
        {{"CausalConvWithState", {x, taps, {}, x}, {{"dilation", 3}}}, "expected [1, 2, 6]"},
        {{"CausalConvWithState", {x, taps}, {{"dilation", 2}}, {}, 28}, "dilation"},
        {attention(2, -2), "v_num_heads -2"},
        {attention(2, 3), "v_num_heads 3"},
        {attention(4, 4), "q_num_heads 4"},
        {attention(2, 8), "its value is [1, 2, 4]"},
    };
    for (const auto& [test, message] : cases) {
        CAPTURE(message, refusal_of(test));
        CHECK(contains(refusal_of(test), message));
    }
}

}  // namespace onnxlite::test

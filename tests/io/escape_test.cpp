// Text from a model stays text.
#include "onnxlite/toolkit/io/escape.hpp"

#include "support/catch.hpp"

TEST_CASE("escaping keeps ordinary text and disarms the rest") {
    const struct {
        const char* text;
        const char* terminal;
        const char* json;
    } cases[] = {
        {"conv/1", "conv/1", R"("conv/1")"},
        {"\xe5\xb1\xa4\xf0\x9f\x99\x82", "\xe5\xb1\xa4\xf0\x9f\x99\x82", "\"\xe5\xb1\xa4\xf0\x9f\x99\x82\""},
        {"\x1b[2J\n", R"(\x1b[2J\x0a)", "\"\\u001b[2J\\u000a\""},
        {R"(a"\)", R"(a"\)", R"("a\"\\")"},
        {"</script>", "</script>", "\"\\u003c/script>\""},
        {"\xc2\x9b", "\\u009b", "\"\\u009b\""},
        {"\xe2\x80\xa8", "\\u2028", "\"\\u2028\""},
        {"\x9b\xe5\xb1", R"(\x9b\xe5\xb1)", "\"\\ufffd\\ufffd\\ufffd\""},
        {"\xc0\x80", R"(\xc0\x80)", "\"\\ufffd\\ufffd\""},
        {"\xed\xa0\x80", R"(\xed\xa0\x80)", "\"\\ufffd\\ufffd\\ufffd\""},
    };
    for (const auto& one : cases) {
        CHECK(onnxlite::escape_for_terminal(one.text) == one.terminal);
        CHECK(onnxlite::quote_for_json(one.text) == one.json);
    }
}

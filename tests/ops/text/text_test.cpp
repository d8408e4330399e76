#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/values.hpp"

namespace onnxlite::test {

TEST_CASE("Strings are joined, split and normalised") {
    const OpCase cases[] = {
        {"StringConcat",
         {string_tensor({2, 1}, {"a", ""}), string_list({"é", ""})},
         {},
         {string_tensor({2, 2}, {"aé", "a", "é", ""})}},
        {"StringSplit",
         {string_list({" a\tb  c ", ""})},
         {{"maxsplit", 1}},
         {string_tensor({2, 2}, {"a", "b  c ", "", ""}), ints({2, 0})}},
        {"StringSplit",
         {string_list({"--a--"})},
         {{"delimiter", "--"}},
         {string_tensor({1, 3}, {"", "a", ""}), ints({3})}},
        {"StringSplit", {string_list({})}, {}, {string_tensor({0, 0}, {}), ints({})}},
        {"StringNormalizer",
         {string_list({"Éÿ Łıß", "λόγος", "жёлтый", "ệ\xff字"})},
         {{"case_change_action", "UPPER"}},
         {string_list({"ÉŸ ŁIß", "ΛΌΓΟΣ", "ЖЁЛТЫЙ", "Ệ\xff字"})}},
        {"StringNormalizer",
         {string_tensor({1, 2}, {"ÜBER", "İŞ"})},
         {{"case_change_action", "LOWER"}, {"stopwords", Names{"über"}}},
         {string_tensor({1, 1}, {"iş"})}},
        {"StringNormalizer",
         {string_list({"A", "a"})},
         {{"is_case_sensitive", 1}, {"stopwords", Names{"a"}}},
         {string_list({"A"})}},
        {"StringNormalizer", {string_list({"ɐⰰ𐐨ǆⅷ"})}, {{"case_change_action", "UPPER"}}, {string_list({"ⱯⰀ𐐀ǄⅧ"})}},
        {"StringNormalizer",
         {string_list({"iiı"})},
         {{"case_change_action", "UPPER"}, {"locale", "tr_TR.UTF-8"}},
         {string_list({"İİI"})}},
        {"StringNormalizer",
         {string_list({"Iİ"})},
         {{"case_change_action", "LOWER"}, {"locale", "az"}},
         {string_list({"ıi"})}},
        {"StringNormalizer",
         {string_list({"ié"})},
         {{"case_change_action", "UPPER"}, {"locale", "C"}},
         {string_list({"Ié"})}},
        {"StringNormalizer", {string_list({"A"})}, {{"stopwords", Names{"a"}}}, {string_list({""})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"StringNormalizer", {string_tensor({2, 1}, {"a", "b"})}}), "expected [words]"));
}

TEST_CASE("TfIdfVectorizer counts n-grams with skips") {
    const auto with = [](const char* mode, int64_t skips, int64_t bigrams_start = 1) {
        return TestAttributes{{"mode", mode},
                              {"min_gram_length", 1},
                              {"max_gram_length", 2},
                              {"max_skip_count", skips},
                              {"pool_strings", Names{"a", "a", "b"}},
                              {"ngram_counts", {0, bigrams_start}},
                              {"ngram_indexes", {1, 0}},
                              {"weights", std::vector{10.0F, 0.5F}}};
    };
    const Tensor tokens = string_list({"a", "a", "b"});
    const OpCase cases[] = {
        {"TfIdfVectorizer", {tokens}, with("TF", 0), {floats({2}, {1, 2})}},
        {"TfIdfVectorizer", {tokens}, with("TFIDF", INT64_MAX), {floats({2}, {1, 20})}},
        {"TfIdfVectorizer", {tokens}, with("IDF", 1), {floats({2}, {0.5, 10})}},
        {"TfIdfVectorizer", {string_tensor({2, 1}, {"a", "b"})}, with("TF", 0), {floats({2, 2}, {0, 1, 0, 0})}},
        {"TfIdfVectorizer", {string_list({})}, with("TF", 0), {floats({2}, {0, 0})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"TfIdfVectorizer", {tokens}, with("TF", 0, 2)}), "whole 2-grams"));
}

TEST_CASE("Tokenizer takes the longest matches") {
    const auto with = [](const TestAttribute& how, int mark, int shortest) {
        return TestAttributes{how, {"mark", mark}, {"mincharnum", shortest}, {"pad_value", "#"}};
    };
    const std::string op = "com.microsoft.Tokenizer";
    const Tensor texts = string_list({"é, abc éé", "?"});
    const OpCase cases[] = {
        {op, {texts}, with({"tokenexp", "a|[a-zé]*"}, 0, 2), {string_tensor({2, 2}, {"abc", "éé", "#", "#"})}},
        {op, {string_list({"ab b"})}, with({"tokenexp", R"(\bb|a)"}, 0, 1), {string_tensor({1, 2}, {"a", "b"})}},
        {op,
         {string_list({"é", ""})},
         with({"separators", Names{""}}, 1, 1),
         {string_tensor({2, 3}, {"\2", "é", "\3", "\2", "\3", "#"})}},
        {op,
         {texts},
         with({"separators", Names{" ", "[,b]"}}, 1, 1),
         {string_tensor({2, 6}, {"\2", "é", "a", "c", "éé", "\3", "\2", "?", "\3", "#", "#", "#"})}},
        {op, {texts}, with({"separators", Names{" ", ","}}, 0, 2), {string_tensor({2, 2}, {"abc", "éé", "#", "#"})}},
        {op, {texts}, with({"separators", Names{".", ","}}, 1, 1), {string_tensor({2, 0}, {})}},
        {op, {texts}, with({"tokenexp", "x"}, 1, 1), {string_tensor({2, 0}, {})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({op, {texts}, with({"tokenexp", ""}, 0, 1)}), "separators or a tokenexp"));
}

TEST_CASE("RegexFullMatch follows RE2's syntax, in linear time") {
    const std::string many(20000, 'a');
    const std::string spoilt = many + "!";
    const std::string_view cases[][3] = {
        // A pattern, a text that it matches, and one that it does not.
        {"", "", "a"},
        {"ab|c|", "c", "ac"},
        {"(a|bc)+d?", "abca", "d"},
        {"a{2,3}b{2}c{1,}", "aaabbcc", "aaaabbc"},
        {"x{,2}a{0}", "x{,2}", "x"},
        {".", "字", "\n"},
        {"(?s:.).", "\nx", "\n\n"},
        {"[^]a-c-]", "d", "-"},
        {R"([\D1][[:^alpha:]]\S\w)", "1 é_", "2 é_"},
        {"(?i)é[^k](?-i)a", "Éxa", "ÉKa"},
        {R"(a\b.\B.)", "a  ", "a b"},
        {"(?m)^a$\n^b", "a\nb", "a\n"},
        {"a$\n?", "a", "a\n"},
        {R"(\x41\x{5b57}\101\t\.)", "A字A\t.", "A字A\tx"},
        {R"(\Qa.b\E+?)", "a.bb", "axb"},
        {"(?P<name>a*)*", "aa", "b"},
        {"(a*)*(a|aa)+", many, spoilt},
    };
    for (const auto& [pattern, good, bad] : cases) {
        CAPTURE(pattern);
        CHECK(failure_of({"RegexFullMatch",
                          {string_list({good, bad})},
                          {{"pattern", pattern}},
                          {tensor<bool>({2}, {true, false})}}) == "");
    }
}

TEST_CASE("RegexFullMatch says what is wrong with a pattern") {
    const std::string deep(5000, '(');
    const std::string_view cases[][2] = {
        {"(a", "missing )"},
        {"a)", "unmatched )"},
        {"[a", "missing ]"},
        {"a**", "nothing to repeat"},
        {"[b-a]", "backwards"},
        {R"((a)\1)", "back references"},
        {"(?=a)", "look-ahead"},
        {R"(\pL)", "not supported"},
        {"a\\", "backslash"},
        {"a{1001}", "above 1000"},
        {"((a{1000}){1000}){1000}", "too large"},
        {deep, "nested"},
        {"a(?i)*", "follows flags"},
    };
    for (const auto& [pattern, words] : cases) {
        CAPTURE(words);
        CHECK(contains(refusal_of({"RegexFullMatch", {string_list({"a"})}, {{"pattern", pattern}}}), words));
    }
}

}  // namespace onnxlite::test

// Tokenizer of com.microsoft, as the exports of scikit-learn's text vectorisers use it: tokens are the matches of a
// pattern, or single characters. Other `separators` are refused.
#pragma once

#include "onnxlite/ops/text/regex_matcher.hpp"

namespace onnxlite::detail {

/// A match is sought from each character that is in no token, so a pattern that looks far ahead and then fails takes
/// time quadratic in the length of a text.
struct FindTokens {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FindTokens",
        .inputs = "X:string steps:int32 ranges:int32 padding:string",
        .outputs = "Y:string",
        .attributes = "mark:int mincharnum:int",
        .dynamic = true,
    };

    struct Params {
        int64_t shortest = 1;
        bool is_marked = false;  ///< Each text's tokens stand between STX and ETX.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        context.output().dims.push_back(Dim::unknown());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.attributes().integer("mincharnum"), context.attributes().flag("mark")};
        RegexMatcher::reserve_scratch(context);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        RegexMatcher matcher(context);
        const auto* texts = context.input<std::string_view>();
        int64_t width = 0;
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const int64_t count = find(params, context, matcher, texts[i], nullptr);
            width = count > width ? count : width;
        }
        if (context.is_cancelled()) {
            return true;
        }
        const int64_t marks = params.is_marked ? 1 : 0;
        Shape shape = context.input_layout().shape;
        shape.push_back(width > 0 ? width + 2 * marks : 0);
        if (!context.resize_output(0, shape)) {
            return false;
        }
        for (int64_t i = 0; width > 0 && i < context.input_layout().count; ++i) {
            std::string_view* row = context.output<std::string_view>() + i * shape.back();
            int64_t end = marks + find(params, context, matcher, texts[i], row + marks);
            if (params.is_marked) {
                row[0] = "\x02";
                row[end++] = "\x03";
            }
            while (end < shape.back()) {
                row[end++] = *context.input<std::string_view>(3);
            }
        }
        return true;
    }

private:
    static int64_t characters_in(std::string_view text) {
        int64_t count = 0;
        for (; !text.empty(); ++count) {
            take_code_point(text);
        }
        return count;
    }

    /// Counts the tokens, and writes them if there is somewhere to.
    ONNXLITE_NOINLINE static int64_t find(const Params& params, const RunContext& context, RegexMatcher& matcher,
                                          std::string_view text, std::string_view* tokens) {
        int64_t count = 0;
        for (std::string_view rest = text; !rest.empty() && !context.is_cancelled();) {
            const int64_t bytes = matcher.longest_match(text, text.size() - rest.size());
            const std::string_view token = rest.substr(0, static_cast<size_t>(bytes > 0 ? bytes : 0));
            if (characters_in(token) < params.shortest) {
                take_code_point(rest);
                continue;
            }
            if (tokens != nullptr) {
                tokens[count] = token;
            }
            ++count;
            rest.remove_prefix(token.size());
        }
        return count;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Tokenizer {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "Tokenizer",
        .inputs = "X:string",
        .outputs = "Y:string",
        .attributes = "mark:int! mincharnum:int! pad_value:string! separators:strings tokenexp:string",
        .dynamic = true,
    };

    using Companions = OpSet<FindTokens>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const Attributes& given = rewriter.attributes();
        const std::span<const std::string_view> separators = given.texts("separators");
        const bool takes_characters = separators.size() == 1 && separators[0].empty();
        if (!takes_characters && !separators.empty()) {
            return rewriter.report(Error(ErrorCode::Unsupported, "separators are not supported; expected tokenexp"));
        }
        const std::string_view pattern = takes_characters ? "(?s)." : given.text("tokenexp");
        if (pattern.empty() || given.integer("mincharnum") < 1) {
            return rewriter.invalid("it needs a tokenexp, and a mincharnum of at least 1");
        }
        Vector<ValueId> inputs{rewriter.in()};
        if (!add_regex_inputs(rewriter, pattern, inputs)) {
            return false;
        }
        const std::string_view padding = given.text("pad_value");
        inputs.push_back(rewriter.texts({&padding, 1}, {}));
        return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.FindTokens", inputs, given));
    }
};

}  // namespace onnxlite::detail::builtin

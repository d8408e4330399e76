// Tokenizer of com.microsoft, as the exports of scikit-learn's text vectorisers use it: tokens are the matches of a
// pattern, what lies between separators, or single characters.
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

    struct Spec {
        bool splits = false;     ///< The tokens lie between the matches.
        bool continues = false;  ///< The last axis of the input holds the pieces of one text.
    };

    struct Params {
        bool splits = false;
        bool continues = false;
        int64_t shortest = 1;
        bool is_marked = false;  ///< Each text's tokens stand between STX and ETX.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        Dims& dims = context.output().dims;
        dims.resize(dims.size() - (context.spec<Spec>().continues ? 1 : 0));
        dims.push_back(Dim::unknown());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        params = {spec.splits, spec.continues, context.attributes().integer("mincharnum"),
                  context.attributes().flag("mark")};
        RegexMatcher::reserve_scratch(context);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        RegexMatcher matcher(context);
        Shape shape = context.input_layout().shape;
        const int64_t pieces = params.continues ? shape.back() : 1;
        shape.resize(shape.size() - (params.continues ? 1 : 0));
        const int64_t texts = shape.count();
        const auto find_in_text = [&](int64_t text, std::string_view* tokens) {
            int64_t count = 0;
            for (int64_t i = text * pieces; i < (text + 1) * pieces; ++i) {
                const std::string_view piece = context.input<std::string_view>()[i];
                count += find(params, context, matcher, piece, tokens != nullptr ? tokens + count : nullptr);
            }
            return count;
        };
        int64_t width = 0;
        for (int64_t i = 0; i < texts; ++i) {
            const int64_t count = find_in_text(i, nullptr);
            width = count > width ? count : width;
        }
        if (context.is_cancelled()) {
            return true;
        }
        const int64_t marks = params.is_marked ? 1 : 0;
        shape.push_back(width > 0 ? width + 2 * marks : 0);
        if (!context.resize_output(0, shape)) {
            return false;
        }
        for (int64_t i = 0; width > 0 && i < texts; ++i) {
            std::string_view* row = context.output<std::string_view>() + i * shape.back();
            int64_t end = marks + find_in_text(i, row + marks);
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
        const auto offer = [&](std::string_view token) {
            const bool is_taken = characters_in(token) >= params.shortest;
            if (is_taken && tokens != nullptr) {
                tokens[count] = token;
            }
            count += is_taken ? 1 : 0;
            return is_taken;
        };
        size_t after_separator = 0;
        for (std::string_view rest = text; !rest.empty() && !context.is_cancelled();) {
            const size_t at = text.size() - rest.size();
            const int64_t bytes = matcher.longest_match(text, at);
            if (bytes > 0 && (params.splits || offer(rest.substr(0, static_cast<size_t>(bytes))))) {
                rest.remove_prefix(static_cast<size_t>(bytes));
            } else {
                take_code_point(rest);  // A separator that matches no characters also takes one, in ONNX Runtime.
            }
            if (params.splits && bytes >= 0) {
                offer(text.substr(after_separator, at - after_separator));
                after_separator = text.size() - rest.size();
            }
        }
        if (params.splits && !context.is_cancelled()) {
            offer(text.substr(after_separator));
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

    /// Each separator in turn splits the pieces that those before it have left.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const Attributes& given = rewriter.attributes();
        const std::span<const std::string_view> separators = given.texts("separators");
        const std::string_view expression = given.text("tokenexp");
        if ((separators.empty() && expression.empty()) || given.integer("mincharnum") < 1) {
            return rewriter.invalid("it needs separators or a tokenexp, and a mincharnum of at least 1");
        }
        const bool takes_characters =
            separators.empty() ? expression == "." : separators.size() == 1 && separators[0].empty();
        const bool splits = !takes_characters && !separators.empty();
        const size_t stages = splits ? separators.size() : 1;
        ValueId tokens = rewriter.in();
        for (size_t i = 0; i < stages; ++i) {
            Vector<ValueId> inputs{tokens};
            if (!add_regex_inputs(rewriter, splits ? separators[i] : takes_characters ? "(?s)." : expression, inputs)) {
                return false;
            }
            // Between the stages the padding is empty, and so gives no tokens.
            const bool is_last = i + 1 == stages;
            const std::string_view padding = is_last ? given.text("pad_value") : "";
            inputs.push_back(rewriter.texts({&padding, 1}, {}));
            const Attributes attributes{{"mark", is_last && given.flag("mark")},
                                        {"mincharnum", given.integer("mincharnum")}};
            tokens = rewriter.add<FindTokens>(inputs, {.splits = splits, .continues = i > 0}, attributes);
        }
        return rewriter.replace(rewriter.out(), tokens);
    }
};

}  // namespace onnxlite::detail::builtin

// RegexFullMatch.
#pragma once

#include "onnxlite/ops/text/regex_matcher.hpp"

namespace onnxlite::detail {

struct MatchRegex {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "MatchRegex",
        .inputs = "X:string steps:int32 ranges:int32",
        .outputs = "Y:bool",
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params&) {
        RegexMatcher::reserve_scratch(context);
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        RegexMatcher matcher(context);
        for (int64_t i = 0; i < context.input_layout().count && !context.is_cancelled(); ++i) {
            const std::string_view text = context.input<std::string_view>()[i];
            context.output<bool>()[i] = matcher.longest_match(text, 0) == static_cast<int64_t>(text.size());
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct RegexFullMatch {
    static constexpr Schema schema{
        .name = "RegexFullMatch",
        .since = 20,
        .inputs = "X:string",
        .outputs = "Y:bool",
        .attributes = "pattern:string",
    };

    using Companions = OpSet<MatchRegex>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        Vector<ValueId> inputs{rewriter.in()};
        return add_regex_inputs(rewriter, rewriter.attributes().text("pattern"), inputs) &&
               rewriter.replace(rewriter.out(), rewriter.add("onnxlite.MatchRegex", inputs));
    }
};

}  // namespace onnxlite::detail::builtin

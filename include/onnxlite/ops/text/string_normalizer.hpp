// StringNormalizer. The `locale` picks rules of our own, so that results do not depend on the machine's.
#pragma once

#include "onnxlite/ops/shared/attribute_constants.hpp"
#include "onnxlite/ops/shared/key_table.hpp"
#include "onnxlite/ops/text/letter_case.hpp"

namespace onnxlite::detail {

struct ChangeCase {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ChangeCase",
        .inputs = "X:string",
        .outputs = "Y:string",
        .attributes = "locale:string to_capitals:int",
        .needs_heap = true,
    };

    struct Params {
        bool to_capitals = false;
        CaseRules rules = CaseRules::Unicode;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.to_capitals = context.attributes().flag("to_capitals");
        params.rules = case_rules_of(context.attributes().text("locale"));
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const std::string_view text = context.input<std::string_view>()[i];
            auto* changed = reinterpret_cast<char*>(context.keep(2 * text.size()));
            if (changed == nullptr) {
                return false;
            }
            context.output<std::string_view>()[i] = change_case(text, params.to_capitals, params.rules, changed);
        }
        return true;
    }
};

/// Keeps the words whose `compared` form is no stop word. If none is left, the result is one empty string.
struct DropStopWords {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "DropStopWords",
        .inputs = "words:string compared:string stopwords:string buckets:int32",
        .outputs = "Y:string",
        .dynamic = true,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& words = context.input();
        context.output().set_shape(words.rank() == 2 ? Dims{1, Dim::unknown()} : Dims{Dim::unknown()});
        return words.rank() == 1 || (words.rank() == 2 && !differ(words.dims[0], 1)) ||
               context.fail("its input is ", &words, "; expected [words] or [1, words]");
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        Shape shape = context.input_layout().shape;
        ++shape.back();
        if (!context.resize_output(0, shape)) {
            return false;
        }
        const KeyTable stopwords(context, 2);
        const KeyList compared(context.input_view(1));
        auto* out = context.output<std::string_view>();
        out[0] = {};
        int64_t kept = 0;
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            if (stopwords.find(compared, i) < 0) {
                out[kept++] = context.input<std::string_view>()[i];
            }
        }
        shape.back() = kept > 0 ? kept : 1;
        return context.resize_output(0, shape);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct StringNormalizer {
    static constexpr Schema schema{
        .name = "StringNormalizer",
        .since = 10,
        .inputs = "X:string",
        .outputs = "Y:string",
        .attributes = "case_change_action:string is_case_sensitive:int locale:string stopwords:strings",
        .dynamic = true,
        .needs_heap = true,
    };

    using Companions = OpSet<ChangeCase, DropStopWords, IndexKeys>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const int action = attribute_choice(rewriter, "case_change_action", {"NONE", "LOWER", "UPPER"});
        if (action < 0) {
            return false;
        }
        const std::span<const std::string_view> given = rewriter.attributes().texts("stopwords");
        ValueId stopwords = rewriter.texts(given, {given.size()});
        ValueId compared = rewriter.in();
        if (!given.empty() && !rewriter.attributes().flag("is_case_sensitive")) {
            // Capitals, because the two small sigmas have one.
            stopwords = with_case(rewriter, stopwords, true);
            compared = with_case(rewriter, compared, true);
        }
        const ValueId buckets = rewriter.add("onnxlite.IndexKeys", {stopwords});
        const ValueId kept = rewriter.add("onnxlite.DropStopWords", {rewriter.in(), compared, stopwords, buckets});
        return rewriter.replace(rewriter.out(), action == 0 ? kept : with_case(rewriter, kept, action == 2));
    }

private:
    ONNXLITE_COLD static constexpr ValueId with_case(Rewriter& rewriter, ValueId texts, bool to_capitals) {
        return rewriter.add("onnxlite.ChangeCase", {texts},
                            {{"locale", rewriter.attributes().text("locale")}, {"to_capitals", to_capitals}});
    }
};

}  // namespace onnxlite::detail::builtin

// Runs a compiled pattern. It follows every path through it at once, so a match takes time linear in the text.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/text/letter_case.hpp"
#include "onnxlite/ops/text/regex_compiler.hpp"

namespace onnxlite::detail {

/// Appends the steps and the ranges of a pattern as constants, or refuses the node.
ONNXLITE_COLD constexpr bool add_regex_inputs(Rewriter& rewriter, std::string_view pattern, Vector<ValueId>& inputs) {
    RegexCompiler compiler(pattern);
    if (!compiler.compile()) {
        return rewriter.invalid("at byte ", compiler.offset(), " of the pattern ", Quoted{pattern}, ": ",
                                compiler.fault);
    }
    Vector<uint64_t> steps;
    for (const RegexStep& step : compiler.steps) {
        for (const int32_t word : {step.kind, step.a, step.b}) {
            steps.push_back(static_cast<uint32_t>(word));
        }
    }
    Vector<uint64_t> ranges;
    for (const int32_t point : compiler.ranges) {
        ranges.push_back(static_cast<uint32_t>(point));
    }
    inputs.push_back(rewriter.literal(DataType::Int32, {steps.size()}, steps));
    inputs.push_back(rewriter.literal(DataType::Int32, {ranges.size()}, ranges));
    return true;
}

class RegexMatcher {
public:
    /// Each of three lists has a place for every step, and for the end of the program.
    static constexpr void reserve_scratch(PlanContext& context) {
        context.add_scratch<int32_t>(3 * (context.input_shape(1).count() / 3 + 1));
    }

    /// The node's inputs 1 and 2 come from `add_regex_inputs`.
    explicit RegexMatcher(const RunContext& context)
        : steps_(context.input<int32_t>(1)),
          ranges_(context.input<int32_t>(2)),
          end_(static_cast<int32_t>(context.input_layout(1).count / 3)),
          is_listed_(context.scratch<int32_t>()),
          listed_(is_listed_ + end_ + 1),
          previous_(listed_ + end_ + 1) {
        std::memset(is_listed_, 0, static_cast<size_t>(end_ + 1) * sizeof(int32_t));
    }

    /// The bytes in the longest match that begins at `start`, or -1.
    ONNXLITE_NOINLINE int64_t longest_match(std::string_view whole, size_t start) {
        std::string_view text(whole.data() + start, whole.size() - start);
        start_list();
        add(0);
        follow(start == 0 ? outside : static_cast<unsigned char>(whole[start - 1]), first_byte(text));
        int64_t longest = is_listed_[end_] != 0 ? 0 : -1;
        while (!text.empty() && count_ > 0) {
            const int32_t point = take_code_point(text);
            const int32_t count = start_list();
            for (int32_t i = 0; i < count; ++i) {
                if (previous_[i] != end_ && takes(step(previous_[i]), point)) {
                    add(previous_[i] + 1);
                }
            }
            follow(point, first_byte(text));
            longest = is_listed_[end_] != 0 ? static_cast<int64_t>(whole.size() - start - text.size()) : longest;
        }
        return longest;
    }

private:
    static constexpr int32_t outside = -1;

    static int32_t first_byte(std::string_view text) {
        return text.empty() ? outside : static_cast<unsigned char>(text[0]);
    }

    static bool is_word(int32_t c) {
        return (c >= '0' && c <= '9') || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    }

    RegexStep step(int32_t at) const { return {steps_[3 * at], steps_[3 * at + 1], steps_[3 * at + 2]}; }

    /// Makes the list the previous one, and returns its length.
    int32_t start_list() {
        for (int32_t i = 0; i < count_; ++i) {
            is_listed_[listed_[i]] = 0;
        }
        std::swap(listed_, previous_);
        return std::exchange(count_, 0);
    }

    void add(int32_t at) {
        if (std::exchange(is_listed_[at], 1) == 0) {
            listed_[count_++] = at;
        }
    }

    /// Adds the steps that the listed ones reach without taking a character.
    void follow(int32_t before, int32_t after) {
        for (int32_t i = 0; i < count_; ++i) {
            const int32_t at = listed_[i];
            if (at == end_) {
                continue;
            }
            const RegexStep here = step(at);
            if (here.kind == RegexStep::Fork || here.kind == RegexStep::Jump) {
                add(at + here.a);
            }
            if (passes(here.kind, before, after)) {
                add(at + 1);
            }
        }
    }

    static bool passes(int32_t kind, int32_t before, int32_t after) {
        switch (kind) {
            case RegexStep::TextStart:
                return before == outside;
            case RegexStep::TextEnd:
                return after == outside;
            case RegexStep::LineStart:
                return before == outside || before == '\n';
            case RegexStep::LineEnd:
                return after == outside || after == '\n';
            case RegexStep::WordEdge:
                return is_word(before) != is_word(after);
            case RegexStep::NoWordEdge:
                return is_word(before) == is_word(after);
            default:
                return kind == RegexStep::Fork;
        }
    }

    bool contains(const RegexStep& set, int32_t point) const {
        for (int32_t i = set.a; i < set.b; i += 2) {
            if (point >= ranges_[i] && point <= ranges_[i + 1]) {
                return true;
            }
        }
        return false;
    }

    bool takes(const RegexStep& set, int32_t point) const {
        if (set.kind > RegexStep::NotInSetAnyCase) {
            return false;
        }
        const bool is_inside = contains(set, point) ||
                               (set.kind >= RegexStep::InSetAnyCase &&
                                (contains(set, to_small_letter(point)) || contains(set, to_capital_letter(point))));
        return is_inside == (set.kind == RegexStep::InSet || set.kind == RegexStep::InSetAnyCase);
    }

    const int32_t* steps_;
    const int32_t* ranges_;
    int32_t end_;
    int32_t* is_listed_;
    int32_t* listed_;
    int32_t* previous_;
    int32_t count_ = 0;
};

}  // namespace onnxlite::detail

// Turns a pattern in RE2's syntax into the program of a non-deterministic automaton (Thompson, 1968).
#pragma once

#include "onnxlite/ops/text/regex_syntax.hpp"

namespace onnxlite::detail {

/// Jumps are relative, so that a piece of a program can be moved or repeated. Running off the end is a match.
struct RegexStep {
    enum Kind : int32_t {
        InSet,  ///< Takes a character that lies in the ranges from `a` up to `b`.
        NotInSet,
        InSetAnyCase,
        NotInSetAnyCase,
        Fork,  ///< Goes on both here and `a` steps away.
        Jump,
        TextStart,
        TextEnd,
        LineStart,
        LineEnd,
        WordEdge,
        NoWordEdge,
    };

    int32_t kind = Jump;
    int32_t a = 0;
    int32_t b = 0;
};

class RegexCompiler : public RegexReader {
public:
    using RegexReader::RegexReader;

    Vector<RegexStep> steps;

    ONNXLITE_COLD constexpr bool compile() {
        return read_alternatives({}, 0) && (rest_.empty() || refuse("unmatched )"));
    }

private:
    static constexpr int most_steps = 200'000;
    static constexpr int most_repeats = 1000;  // As in RE2.
    static constexpr int deepest = 200;

    struct Flags {
        bool ignores_case = false;
        bool has_lines = false;
        bool dot_takes_newline = false;
    };

    constexpr int32_t size() const { return static_cast<int32_t>(steps.size()); }

    ONNXLITE_COLD constexpr bool read_alternatives(Flags flags, int depth) {
        if (depth > deepest) {
            return refuse("its groups are nested more than 200 deep");
        }
        Vector<int32_t> exits;
        for (int32_t start = size(); !rest_.empty() && rest_[0] != ')';) {
            if (take("|")) {
                steps.insert(static_cast<size_t>(start), {RegexStep::Fork, size() - start + 2});
                exits.push_back(size());
                steps.push_back({RegexStep::Jump});
                start = size();
            } else if (!read_term(flags, depth)) {
                return false;
            }
            if (size() > most_steps) {
                return refuse("it is too large");
            }
        }
        for (const int32_t exit : exits) {
            steps[exit].a = size() - exit;
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool read_term(Flags& flags, int depth) {
        int32_t least = 0;
        int32_t most = 0;
        if (take_repetition(least, most)) {
            return refuse("a repetition has nothing to repeat");
        }
        int32_t start = size();
        if (!(take("(") ? read_group(flags, depth) : take("\\Q") ? read_quoted(flags, start) : read_atom(flags))) {
            return false;
        }
        return !take_repetition(least, most) || repeat(start, least, most);
    }

    ONNXLITE_COLD constexpr bool read_group(Flags& outer, int depth) {
        Flags flags = outer;
        if (rest_.starts_with("?=") || rest_.starts_with("?!") || rest_.starts_with("?<=") ||
            rest_.starts_with("?<!")) {
            return refuse("RE2 has no look-ahead or look-behind");
        }
        if (take("?P<") || take("?<")) {
            const size_t end = rest_.find('>');
            if (end == std::string_view::npos || end == 0) {
                return refuse("malformed group name");
            }
            rest_.remove_prefix(end + 1);
        } else if (take("?")) {
            read_flags(flags);
            if (take(")")) {
                outer = flags;
                int32_t count = 0;
                return !take_repetition(count, count) || refuse("a repetition follows flags");
            }
            if (!take(":")) {
                return refuse("unknown flag");
            }
        }
        return read_alternatives(flags, depth + 1) && (take(")") || refuse("missing )"));
    }

    /// Greed makes no difference to whether the whole text matches.
    constexpr void read_flags(Flags& flags) {
        for (bool is_on = true;;) {
            if (take("i")) {
                flags.ignores_case = is_on;
            } else if (take("m")) {
                flags.has_lines = is_on;
            } else if (take("s")) {
                flags.dot_takes_newline = is_on;
            } else if (is_on && take("-")) {
                is_on = false;
            } else if (!take("U")) {
                return;
            }
        }
    }

    /// A repetition that follows applies to the last character alone.
    constexpr bool read_quoted(Flags flags, int32_t& last) {
        while (!rest_.empty() && !take("\\E")) {
            last = size();
            const int32_t point = take_code_point(rest_);
            add_range(point, point);
            add_set(ranges.size() - 2, false, flags.ignores_case);
        }
        return true;
    }

    constexpr bool take_assertion(Flags flags) {
        const RegexStep::Kind kind = take("^")     ? (flags.has_lines ? RegexStep::LineStart : RegexStep::TextStart)
                                     : take("$")   ? (flags.has_lines ? RegexStep::LineEnd : RegexStep::TextEnd)
                                     : take("\\A") ? RegexStep::TextStart
                                     : take("\\z") ? RegexStep::TextEnd
                                     : take("\\b") ? RegexStep::WordEdge
                                     : take("\\B") ? RegexStep::NoWordEdge
                                                   : RegexStep::Jump;
        if (kind != RegexStep::Jump) {
            steps.push_back({kind});
        }
        return kind != RegexStep::Jump;
    }

    ONNXLITE_COLD constexpr bool read_atom(Flags flags) {
        if (take_assertion(flags)) {
            return true;
        }
        const size_t first = ranges.size();
        bool is_negated = false;
        bool ok = true;
        if (take(".")) {
            is_negated = true;
            if (!flags.dot_takes_newline) {
                add_range('\n', '\n');
            }
        } else if (take("[")) {
            is_negated = take("^");
            ok = read_bracket(flags.ignores_case);
        } else if (!take_perl_class(flags.ignores_case)) {
            int32_t point = 0;
            ok = read_character(point);
            add_range(point, point);
        }
        add_set(first, is_negated, flags.ignores_case);
        return ok;
    }

    constexpr void add_set(size_t first, bool is_negated, bool ignores_case) {
        const int32_t kind = (ignores_case ? RegexStep::InSetAnyCase : RegexStep::InSet) + (is_negated ? 1 : 0);
        steps.push_back({kind, static_cast<int32_t>(first), static_cast<int32_t>(ranges.size())});
    }

    /// `most` is negative for no bound. A brace that starts no count is an ordinary character.
    ONNXLITE_COLD constexpr bool take_repetition(int32_t& least, int32_t& most) {
        const std::string_view before = rest_;
        if (take("*") || take("+") || take("?")) {
            least = before[0] == '+' ? 1 : 0;
            most = before[0] == '?' ? 1 : -1;
        } else {
            least = take("{") ? take_number(10, 16) : -1;
            most = take(",") ? take_number(10, 16) : least;
            if (least < 0 || !take("}")) {
                rest_ = before;
                return false;
            }
        }
        take("?");
        return true;
    }

    ONNXLITE_COLD constexpr bool repeat(int32_t start, int32_t least, int32_t most) {
        if (least > most_repeats || most > most_repeats || (most >= 0 && most < least)) {
            return refuse("a count is backwards, or above 1000");
        }
        const int32_t length = size() - start;
        const int32_t copies = most >= 0 ? most : least > 0 ? least : 1;
        if (start + int64_t{copies} * (length + 1) > most_steps) {
            return refuse("it is too large");
        }
        Vector<RegexStep> piece;
        piece.assign(steps.data() + start, static_cast<size_t>(length));
        steps.resize(static_cast<size_t>(start));
        for (int32_t copy = 0; copy < copies; ++copy) {
            if (copy >= least) {
                steps.push_back({RegexStep::Fork, length + 1});
            }
            for (const RegexStep& step : piece) {
                steps.push_back(step);
            }
        }
        if (most < 0) {
            steps.push_back({RegexStep::Fork, -length});
        }
        return true;
    }
};

}  // namespace onnxlite::detail

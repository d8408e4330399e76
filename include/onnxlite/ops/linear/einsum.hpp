// Einsum, as a chain of contractions from left to right.
#pragma once

#include "onnxlite/ops/linear/contraction.hpp"

namespace onnxlite::detail {

/// The terms of an equation, with a label for each letter: its place in the order A to Z, a to z.
struct EinsumEquation {
    using Term = Vector<int64_t>;

    Vector<Term> inputs;
    Term output;

    static constexpr LabelSet labels_of(const Term& term) {
        LabelSet set = 0;
        for (const int64_t label : term) {
            set |= label_bit(label);
        }
        return set;
    }

    /// The ellipsis first, then the letters in order.
    static constexpr Term term_of(LabelSet set) {
        Term term;
        for (int64_t i = 0; i <= ellipsis_label; ++i) {
            const int64_t label = i == 0 ? ellipsis_label : i - 1;
            if ((set & label_bit(label)) != 0) {
                term.push_back(label);
            }
        }
        return term;
    }

    ONNXLITE_COLD constexpr bool parse(std::string_view text) {
        const size_t arrow = text.find("->");
        std::string_view rest = text.substr(0, arrow);
        for (size_t comma = 0; comma != std::string_view::npos; rest.remove_prefix(comma + 1)) {
            comma = rest.find(',');
            inputs.push_back({});
            if (!parse_term(rest.substr(0, comma), inputs.back())) {
                return false;
            }
        }
        LabelSet seen = 0;
        LabelSet repeated = 0;
        for (const Term& term : inputs) {
            for (const int64_t label : term) {
                repeated |= seen & label_bit(label) & ~label_bit(ellipsis_label);
                seen |= label_bit(label);
            }
        }
        if (arrow == std::string_view::npos) {
            output = term_of(seen & ~repeated);
            return true;
        }
        return parse_term(text.substr(arrow + 2), output) &&
               (labels_of(output) & ~seen & ~label_bit(ellipsis_label)) == 0 &&
               static_cast<size_t>(std::popcount(labels_of(output))) == output.size();
    }

private:
    ONNXLITE_COLD static constexpr bool parse_term(std::string_view text, Term& term) {
        bool has_ellipsis = false;
        for (size_t i = 0; i < text.size(); ++i) {
            const char c = text[i];
            if (c >= 'A' && c <= 'Z') {
                term.push_back(c - 'A');
            } else if (c >= 'a' && c <= 'z') {
                term.push_back(c - 'a' + 26);
            } else if (text.substr(i, 3) == "..." && !has_ellipsis) {
                has_ellipsis = true;
                term.push_back(ellipsis_label);
                i += 2;
            } else if (c != ' ') {
                return false;
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Einsum {
    static constexpr Schema schema{
        .name = "Einsum",
        .since = 12,
        .inputs = "Inputs:T*",
        .outputs = "Output:T",
        .attributes = "equation:string!",
        .types = {types::numbers},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<Contraction>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const std::string_view text = rewriter.attributes().text("equation");
        EinsumEquation equation;
        if (!equation.parse(text)) {
            return rewriter.invalid("the equation ", Quoted{text}, " is malformed");
        }
        const int count = rewriter.input_count();
        if (equation.inputs.size() != static_cast<size_t>(count)) {
            return rewriter.invalid("the equation ", Quoted{text}, " does not have a term for each of ", count,
                                    " inputs");
        }
        // The labels that are still needed after each input.
        Vector<LabelSet> later(equation.inputs.size());
        LabelSet needed = EinsumEquation::labels_of(equation.output);
        for (int i = count - 1; i >= 0; --i) {
            if (!rewriter.has_input(i)) {
                return rewriter.invalid("one of its inputs is left out");
            }
            later[i] = needed;
            needed |= EinsumEquation::labels_of(equation.inputs[i]);
        }
        ValueId result = rewriter.in();
        EinsumEquation::Term term = equation.inputs[0];
        if (count == 1) {
            result = rewriter.add("onnxlite.Contraction", {result}, {{"a", term}, {"y", equation.output}});
        }
        for (int i = 1; i < count; ++i) {
            const LabelSet present = EinsumEquation::labels_of(term) | EinsumEquation::labels_of(equation.inputs[i]);
            const EinsumEquation::Term kept =
                i == count - 1 ? equation.output : EinsumEquation::term_of(present & later[i]);
            result = rewriter.add("onnxlite.Contraction", {result, rewriter.in(i)},
                                  {{"a", term}, {"b", equation.inputs[i]}, {"y", kept}});
            term = kept;
        }
        return rewriter.replace(rewriter.out(), result);
    }
};

}  // namespace onnxlite::detail::builtin

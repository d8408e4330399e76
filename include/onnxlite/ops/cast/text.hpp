// Cast to and from strings.
#pragma once

#include "onnxlite/ops/cast/cast.hpp"
#include "onnxlite/platform/number_text.hpp"

namespace onnxlite::detail {

/// The fewest digits that read back as the same number, with an exponent only if it is very large or small.
template <class Real>
char* format_real(Real value, char* text) {
    const Real size = value < 0 ? -value : value;
    if (!(size <= std::numeric_limits<Real>::max())) {
        const std::string_view word = value > 0 ? "INF" : value < 0 ? "-INF" : "NaN";
        return text + word.copy(text, word.size());
    }
    const bool is_plain = size == 0 || (size >= static_cast<Real>(1e-4) && size < static_cast<Real>(1e16));
    return write_real(text, value, is_plain ? Notation::Fixed : Notation::Scientific);
}

struct FormatNumbers {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FormatNumbers",
        .inputs = "input:T",
        .outputs = "output:string",
        .types = {castable_types},
        .needs_heap = true,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) { return infer_cast(context, DataType::String); }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const Layout& layout = context.input_layout();
        const std::byte* in = context.input();
        for (int64_t i = 0; i < layout.count; ++i, in += element_size(layout.type)) {
            char text[longest_number_text];
            const auto length = static_cast<size_t>(format(layout.type, in, text) - text);
            std::byte* kept = context.keep(length);
            if (kept == nullptr) {
                return false;
            }
            std::memcpy(kept, text, length);
            context.output<std::string_view>()[i] = {reinterpret_cast<const char*>(kept), length};
        }
        return true;
    }

private:
    template <class = void>
    static char* format(DataType type, const std::byte* element, char* text) {
        int64_t integer = 0;
        if (is_real(type)) {
            double real = 0;
            read_as_reals(type, element, &real, &integer, 1);
            return type == DataType::Double ? format_real(real, text) : format_real(static_cast<float>(real), text);
        }
        read_as_integers(type, element, &integer, 1);
        return type == DataType::UInt64 ? write_number(text, static_cast<uint64_t>(integer))
                                        : write_number(text, integer);
    }
};

/// Blanks around a number are ignored. Text that is no number is an error.
struct ParseNumbers {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ParseNumbers",
        .inputs = "input:string",
        .outputs = "output:U",
        .attributes = "round_mode:string saturate:int to:int!",
        .types = {castable_types, castable_types},
        .any_rank = true,
    };

    using Params = Conversion;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        return infer_cast(context, cast_target(context.attributes()));
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = conversion_of(context);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        std::byte* out = context.output();
        for (int64_t i = 0; i < context.input_layout().count; ++i, out += element_size(params.to)) {
            const std::string_view text = context.input<std::string_view>()[i];
            if (!parse(params, bare(text), out)) {
                return context.fail("element ", i, " is ", Quoted{text}, ", which is not a number");
            }
        }
        return true;
    }

private:
    /// Without blanks and a plus sign.
    static std::string_view bare(std::string_view text) {
        constexpr std::string_view blanks = " \t\r\n";
        text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
        text.remove_suffix(text.size() - (text.find_last_not_of(blanks) + 1));
        text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
        return text;
    }

    /// Whole numbers do not pass through double, which would round the large ones.
    template <class = void>
    static bool parse(const Conversion& conversion, std::string_view text, std::byte* out) {
        int64_t integer = 0;
        uint64_t natural = 0;
        if (!is_real(conversion.to) && (read_number(text, integer) || read_number(text, natural))) {
            integer |= static_cast<int64_t>(natural);
            write_from_integers(conversion.to, &integer, out, 1);
            return true;
        }
        double real = 0;
        if (!read_number(text, real)) {
            return false;
        }
        write_from_reals(conversion, &real, out, &integer, 1);
        return true;
    }
};

}  // namespace onnxlite::detail

// Puts the reason why a model or the name of a port is refused into the first lines of the compiler's error.
#pragma once

#include "onnxlite/exec/static/options.hpp"

namespace onnxlite::detail {

template <Text... Reason>
inline constexpr bool onnxlite_accepts = false;

/// Asking for its type gives the error. A class would be broken from then on, and each use of it another error.
template <Text... Reason>
auto refused() {
    static_assert(onnxlite_accepts<Reason...>, "onnxlite cannot compile this, for the reason shown");
}

/// Clang cuts each string of a diagnostic short, so there the message is broken between words.
#ifdef __clang__
inline constexpr size_t diagnostic_width = 30;
#else
inline constexpr size_t diagnostic_width = 4096;
#endif

constexpr std::string_view diagnostic_piece(std::string_view text, size_t index) {
    while (true) {
        const size_t space = text.size() <= diagnostic_width ? text.size() : text.rfind(' ', diagnostic_width);
        const bool is_long_word = space == std::string_view::npos;
        const std::string_view piece = text.substr(0, is_long_word ? diagnostic_width : space);
        if (index-- == 0) {
            return piece;
        }
        text.remove_prefix(std::min(text.size(), piece.size() + (is_long_word ? 0 : 1)));
    }
}

template <const Error& Reason>
struct Diagnostic {
    static constexpr size_t count_pieces() {
        size_t count = 0;
        while (!diagnostic_piece(Reason.message(), count).empty()) {
            ++count;
        }
        return count;
    }

    template <size_t Index>
    static constexpr auto piece() {
        constexpr std::string_view words = diagnostic_piece(Reason.message(), Index);
        Text<words.size() + 1> text;
        words.copy(text.characters, words.size());
        return text;
    }

    template <size_t... Indices>
    static auto report(std::index_sequence<Indices...>) {
        refused<piece<Indices>()...>();
    }

    using type = decltype(report(std::make_index_sequence<count_pieces()>{}));
};

}  // namespace onnxlite::detail

// Error: a code and a sentence. It never allocates, so it also serves constant evaluation and firmware.
#pragma once

#include <concepts>
#include <cstdlib>
#include <exception>
#include <string_view>

#include "onnxlite/core/config.hpp"
#include "onnxlite/core/utf8.hpp"

#if ONNXLITE_HAS_OS
#include <cstdio>
#endif

namespace onnxlite {

/// The numbers are stable.
enum class ErrorCode : uint8_t {
    Io = 1,                   ///< A file cannot be opened, read or written.
    NotAModel = 2,            ///< The bytes are something else.
    Truncated = 3,            ///< The bytes end too early.
    Malformed = 4,            ///< The encoding of a message or a tensor is broken.
    InvalidModel = 5,         ///< The graph breaks a rule of ONNX.
    UnsupportedOperator = 6,  ///< An operator is not in the operator set.
    Unsupported = 7,          ///< A version, a type or an instruction set is not available.
    ExternalData = 8,         ///< Weights in another file are missing, short or out of reach.
    ShapeMismatch = 9,        ///< The shapes that reach a node do not fit it.
    InvalidInput = 10,        ///< An input has the wrong name, type or shape.
    InvalidArgument = 11,     ///< The caller asked for something that does not exist.
    RunFailed = 12,           ///< A node met a value that it cannot work on.
    LimitExceeded = 13,       ///< The model passes one of the `Limits`.
    OutOfMemory = 14,         ///< An allocation failed, or memory that the caller gave is too small.
    Cancelled = 15,           ///< The run was cancelled, or passed its time limit.
    Device = 16,              ///< There is no driver or no such device, or the device has failed or was lost.
};

/// A name from a model, as a part of a message. It is written in quotes, shortened, and with control characters
/// escaped.
struct Quoted {
    std::string_view text;
};

class Error {
public:
    constexpr Error() = default;

    /// Joins the parts into the message: text, numbers, element types and shapes.
    template <class... Parts>
    ONNXLITE_COLD constexpr explicit Error(ErrorCode code, Parts... parts) : code_(code) {
        (append(parts), ...);
    }

    constexpr ErrorCode code() const { return code_; }
    constexpr std::string_view message() const { return {text_, size_}; }
    constexpr const char* what() const { return text_; }

    /// A message that outgrows the buffer ends in "...".
    ONNXLITE_COLD constexpr void append(std::string_view text) {
        for (const char character : text) {
            put(character);
        }
    }

    ONNXLITE_COLD constexpr void append(const char* text) { append(std::string_view(text)); }

    ONNXLITE_COLD constexpr void append(Quoted name) {
        put('\'');
        std::string_view rest = name.text;
        while (!rest.empty() && name.text.size() - rest.size() < longest_name) {
            const detail::CodePoint first = detail::first_code_point(rest);
            for (size_t i = 0; i < first.length; ++i) {
                if (first.is_valid && !detail::acts_on_display(first.value)) {
                    put(rest[i]);
                } else {
                    put_escaped(static_cast<unsigned char>(rest[i]));
                }
            }
            rest.remove_prefix(first.length);
        }
        append(rest.empty() ? "'" : "...'");
    }

    template <std::integral Integer>
    constexpr void append(Integer number) {
        const bool negative = number < Integer() + 1 && number != Integer();
        const auto bits = static_cast<uint64_t>(+number);
        append_number(negative ? 0 - bits : bits, negative);
    }

    /// Six decimals are enough to recognise a value.
    ONNXLITE_COLD constexpr void append(double number) {
        const double size = number < 0 ? -number : number;
        if (!(size < 1e12)) {
            append(size > 0 ? (number < 0 ? "a huge negative number" : "a huge number") : "NaN");
            return;
        }
        const auto millionths = static_cast<uint64_t>(size * 2e6 + 1) / 2;
        append_number(millionths / 1000000, number < 0);
        uint64_t rest = millionths % 1000000;
        append(rest != 0 ? "." : "");
        for (uint64_t unit = 100000; rest != 0; unit /= 10) {
            put(static_cast<char>('0' + rest / unit));
            rest %= unit;
        }
    }

    /// Any other type takes part through a `describe(Error&, value)` in its own namespace.
    template <class Part>
        requires requires(Error& error, const Part& part) { describe(error, part); }
    constexpr void append(const Part& part) {
        describe(*this, part);
    }

    /// For the library's own tools: the number that import gave to the first node which the message names, or -1.
    friend constexpr int culprit_of(const Error& error) { return error.culprit_; }
    friend constexpr void note_culprit(Error& error, int node) {
        error.culprit_ = error.culprit_ < 0 ? node : error.culprit_;
    }

private:
    static constexpr size_t capacity = ONNXLITE_HAS_OS ? 1020 : 188;
    static constexpr size_t longest_name = capacity / 5;

    constexpr void put(char character) {
        if (size_ + size_t{1} < capacity) {
            text_[size_++] = character;
            return;
        }
        text_[size_ - 1] = '.';
        text_[size_ - 2] = '.';
        text_[size_ - 3] = '.';
    }

    constexpr void put_escaped(unsigned char byte) {
        append("\\x");
        put("0123456789abcdef"[byte >> 4]);
        put("0123456789abcdef"[byte & 15]);
    }

    ONNXLITE_COLD constexpr void append_number(uint64_t magnitude, bool negative) {
        char digits[20] = {};
        size_t count = 0;
        do {
            digits[count++] = static_cast<char>('0' + magnitude % 10);
            magnitude /= 10;
        } while (magnitude != 0);
        append(negative ? "-" : "");
        while (count > 0) {
            put(digits[--count]);
        }
    }

    ErrorCode code_ = ErrorCode::InvalidModel;
    uint16_t size_ = 0;
    int culprit_ = -1;
    char text_[capacity] = {};
};

namespace detail {

#if ONNXLITE_HAS_EXCEPTIONS
/// Caught as `Error` or as `std::exception`. Error itself has to stay a literal type.
struct ThrownError : Error, std::exception {
    explicit ThrownError(const Error& error) : Error(error) {}
    const char* what() const noexcept override { return Error::what(); }
};
#endif

[[noreturn]] ONNXLITE_COLD inline void raise_error([[maybe_unused]] const Error& error) {
#if ONNXLITE_HAS_EXCEPTIONS
    throw ThrownError(error);
#elif ONNXLITE_HAS_OS
    std::fprintf(stderr, "onnxlite: %s\n", error.what());
    std::abort();
#else
    ONNXLITE_TRAP();
#endif
}

/// Stores an error and returns false, so that a failing function ends in `return fail(...)`.
template <class... Parts>
ONNXLITE_COLD constexpr bool fail(Error& error, ErrorCode code, Parts... parts) {
    // A part may point into `error`. Appending here spares a constructor for each list of types.
    Error made(code);
    (made.append(parts), ...);
    error = made;
    return false;
}

}  // namespace detail
}  // namespace onnxlite

// Formula: how a constant follows from others. Passes only write it down. The compiler of a StaticExecutor works it out
// afterwards, once and with a budget of its own, and only the results that steps read reach the program.
#pragma once

#include <array>

#include "onnxlite/graph/attribute.hpp"

namespace onnxlite::detail {

/// The elements of a constant: the bytes of a file, or the words that another formula gave.
struct FormulaInput {
    enum class Form : uint8_t { Absent, Bytes, Words };

    Form form = Form::Absent;
    const char* bytes = nullptr;
    const uint32_t* words = nullptr;
    size_t offset = 0;  ///< Into the words, in bytes.

    constexpr bool is_present() const { return form != Form::Absent; }

    /// An operand that is left out holds zeros.
    constexpr uint8_t byte(int64_t index) const {
        if (form == Form::Words) {
            const size_t at = offset + static_cast<size_t>(index);
            return static_cast<uint8_t>(words[at / 4] >> (at % 4 * 8));
        }
        return form == Form::Bytes ? static_cast<uint8_t>(bytes[index]) : uint8_t{0};
    }

    /// Only for elements of whole words.
    constexpr uint32_t word(int64_t index) const {
        uint32_t result = 0;
        copy_words(index, 1, 1, &result);
        return result;
    }

    /// Every operation on a weight costs the compiler a fraction of a microsecond, so these loops call nothing.
    constexpr void copy_words(int64_t first, int64_t step, int64_t count, uint32_t* out) const {
        if (form == Form::Words) {
            for (int64_t i = 0, at = static_cast<int64_t>(offset / 4) + first; i < count; ++i, at += step) {
                out[i] = words[at];
            }
        } else if (form == Form::Bytes) {
            const char* from = nullptr;
            for (int64_t i = 0; i < count; ++i) {
                from = bytes + 4 * (first + i * step);
                out[i] = static_cast<uint32_t>(from[0] & 255) | static_cast<uint32_t>(from[1] & 255) << 8 |
                         static_cast<uint32_t>(from[2] & 255) << 16 | static_cast<uint32_t>(from[3] & 255) << 24;
            }
        }
    }
};

/// The elements of a constant from some byte on.
struct FormulaOperand {
    ValueId value = none;
    int64_t offset = 0;

    constexpr explicit operator bool() const { return value != none; }
    constexpr bool operator==(const FormulaOperand&) const = default;
};

/// A kind of formula is a struct of 32-bit numbers, with a `name` and a `compute(inputs, out)`. `out` starts as zeros.
struct Formula {
    static constexpr size_t most_operands = 4;

    using Operands = std::array<FormulaOperand, most_operands>;

    std::string_view name = {};
    void (*compute)(const Formula& formula, const FormulaInput* inputs, uint32_t* out) = nullptr;
    uint32_t numbers[28] = {};
    Operands operands = {};
    ValueId result = none;

    template <class Kind>
    static constexpr void compute_as(const Formula& formula, const FormulaInput* inputs, uint32_t* out) {
        std::array<uint32_t, sizeof(Kind) / 4> own = {};
        for (size_t i = 0; i < own.size(); ++i) {
            own[i] = formula.numbers[i];
        }
        std::bit_cast<Kind>(own).compute(inputs, out);
    }

    template <class Kind>
    static constexpr Formula of(const Kind& kind, const Operands& given) {
        static_assert(sizeof(Kind) <= sizeof numbers);
        Formula formula{.name = Kind::name, .compute = compute_as<Kind>, .operands = given};
        size_t next = 0;
        for (const uint32_t number : std::bit_cast<std::array<uint32_t, sizeof(Kind) / 4>>(kind)) {
            formula.numbers[next++] = number;
        }
        return formula;
    }

    constexpr bool is_same_as(const Formula& other) const {
        bool is_same = name == other.name && operands == other.operands;
        for (size_t i = 0; is_same && i < std::size(numbers); ++i) {
            is_same = numbers[i] == other.numbers[i];
        }
        return is_same;
    }
};

/// The same bytes, aligned and apart from the file.
struct CopyFormula {
    static constexpr std::string_view name = "copy";

    int32_t bytes = 0;

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        constexpr int most_turns = 1 << 16;  // g++ limits the turns of one loop.
        for (int first = 0; first < bytes / 4; first += most_turns) {
            inputs[0].copy_words(first, 1, bytes / 4 - first < most_turns ? bytes / 4 - first : most_turns,
                                 out + first);
        }
        for (int at = bytes / 4 * 4; at < bytes; ++at) {
            out[at / 4] |= uint32_t{inputs[0].byte(at)} << (at % 4 * 8);
        }
    }
};

}  // namespace onnxlite::detail

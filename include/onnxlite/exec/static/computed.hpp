// Works out a model's formulas. Each result is a constant of its own: it has the compiler's whole budget, and it is in
// the program only if a step reads it.
#pragma once

#include "onnxlite/exec/static/compile.hpp"

namespace onnxlite::detail {

template <size_t Count>
struct alignas(8) Words {
    uint32_t items[Count == 0 ? 1 : Count] = {};
};

template <class Compiler, size_t Index, size_t... Operands>
constexpr auto work_out(std::index_sequence<Operands...>);

template <class Compiler, size_t Index>
inline constexpr auto computed_words = work_out<Compiler, Index>(std::make_index_sequence<Formula::most_operands>{});

template <class Compiler, bool IsComputed, size_t Index>
constexpr FormulaInput input_from(const StaticSource& source) {
    using Form = FormulaInput::Form;
    if constexpr (IsComputed) {
        return {Form::Words, nullptr, computed_words<Compiler, Index>.items, source.offset};
    } else if (source.kind == StaticSource::Kind::Absent) {
        return {};
    } else {
        const bool is_file = source.kind == StaticSource::Kind::File;
        return {Form::Bytes, (is_file ? source.file : static_image<Compiler>.tables.decoded.data()) + source.offset};
    }
}

template <class Compiler, size_t Index, size_t... Operands>
constexpr auto work_out(std::index_sequence<Operands...>) {
    constexpr const StaticFormula& linked = static_image<Compiler>.tables.formulas[Index];
    const FormulaInput inputs[] = {input_from < Compiler, linked.sources[Operands].kind == StaticSource::Kind::Computed,
                                   linked.sources[Operands].formula > (linked.sources[Operands])...};
    Words<divide_up<size_t>(linked.bytes, 4)> words;
    linked.formula.compute(linked.formula, inputs, words.items);
    return words;
}

template <class Compiler, size_t... Indices>
constexpr std::array<const void*, sizeof...(Indices)> computed_pointers(std::index_sequence<Indices...>) {
    return {computed_words<Compiler, Indices>.items...};
}

/// For a table that the program reads.
template <class Compiler, size_t Count>
constexpr std::array<StaticAddress, Count> point_at_computed(std::array<StaticAddress, Count> addresses) {
    const auto pointers =
        computed_pointers<Compiler>(std::make_index_sequence<static_image<Compiler>.tables.formulas.size()>{});
    for (StaticAddress& address : addresses) {
        if (address.base == StaticAddress::Base::Computed) {
            address = {.pointer = pointers.data()[address.root],
                       .offset = address.offset,
                       .base = StaticAddress::Base::Pointer};
        }
    }
    return addresses;
}

}  // namespace onnxlite::detail

// StaticExecutor: a model that the compiler has read, checked and planned.
#pragma once

#include "onnxlite/exec/static/machine.hpp"
#include "onnxlite/platform/cpu.hpp"

namespace onnxlite {
namespace detail {

/// The C++ type of an element. Types that C++ lacks are the bytes that hold them.
template <DataType Type, class... Candidates>
constexpr size_t find_element_type(TypeList<Candidates...>) {
    constexpr bool matches[] = {can_read_as<Candidates>(Type)...};
    size_t index = 0;
    while (!matches[index]) {
        ++index;
    }
    return index;
}

using ElementTypes = TypeList<float, double, Float16, BFloat16, bool, int8_t, uint8_t, int16_t, uint16_t, int32_t,
                              uint32_t, int64_t, uint64_t>;

template <DataType Type>
using ElementType = TypeAt<find_element_type<Type>(ElementTypes{}), ElementTypes>;

/// A `Result<void>` that is not `[[nodiscard]]`: most models known at compile time have no step that can fail.
struct IgnorableResult : Result<void> {};

}  // namespace detail

/// `Source` is a constant that holds a model's bytes, or a constexpr function that returns a `GraphBuilder`.
/// `Options` are any of `PinShape`, `PinValue`, `TieState`, `SelectOutputs`, `WeightsInPlace`, `WeightsPrepared` and an
/// `OpSet` of the user's operators. All memory is inside the object, so make a large one static.
template <const auto& Source, class... Options>
class StaticExecutor : detail::NeedsExactMath<decltype(Source)>,
                       detail::ModelVerdict<detail::StaticCompiler<Source, Options...>> {
    using Compiler = detail::StaticCompiler<Source, Options...>;

    static constexpr const auto& tables = detail::static_image<Compiler>.tables;
    static constexpr auto text = tables.text;

    template <size_t Count>
    static constexpr auto names_of(const std::array<detail::StaticPort, Count>& ports) {
        std::array<std::string_view, Count> names;
        for (size_t i = 0; i < Count; ++i) {
            names[i] = {text.data() + ports[i].name.begin, ports[i].name.size};
        }
        return names;
    }

    template <size_t Count>
    static constexpr auto shapes_of(const std::array<detail::StaticPort, Count>& ports) {
        std::array<Shape, Count> shapes;
        for (size_t i = 0; i < Count; ++i) {
            shapes[i] = tables.layouts[static_cast<size_t>(ports[i].slot)].shape;
        }
        return shapes;
    }

    static constexpr auto list_operators() {
        constexpr detail::StaticBlock main = tables.blocks.empty() ? detail::StaticBlock() : tables.blocks[0];
        std::array<std::string_view, tables.steps.size() - static_cast<size_t>(main.first_step)> names;
        for (size_t i = 0; i < names.size(); ++i) {
            const int op = tables.steps[static_cast<size_t>(main.first_step) + i].op;
            names[i] = Compiler::Definitions::items[op]->schema->name;
        }
        return names;
    }

    static constexpr size_t position_of(std::string_view name, const auto& names) {
        size_t position = 0;
        while (position < names.size() && names[position] != name) {
            ++position;
        }
        return position;
    }

public:
    /// Inputs with an initializer or a pinned value are not listed.
    [[maybe_unused]] static constexpr auto input_names = names_of(tables.inputs);
    [[maybe_unused]] static constexpr auto output_names = names_of(tables.outputs);
    [[maybe_unused]] static constexpr auto input_shapes = shapes_of(tables.inputs);
    [[maybe_unused]] static constexpr auto output_shapes = shapes_of(tables.outputs);

    /// The operator of each step of a run, after folding and fusion; those of subgraphs come last.
    [[maybe_unused]] static constexpr auto operators = list_operators();

    /// The memory for intermediate values. `sizeof` also counts inputs, outputs and prepared weights.
    static constexpr size_t arena_bytes = tables.arena_bytes;

    /// Inputs start as zeros.
    StaticExecutor() : machine_(best_isa()) {}

    /// Uses the best instruction set if the processor lacks this one.
    explicit StaticExecutor(Isa isa) : machine_(is_supported(isa) ? isa : best_isa()) {}

    /// A run leaves the inputs as they are, apart from state. Asking for state that is a stream's history has every
    /// later run copy all of it; `set_state` and `output` do not.
    template <size_t Index>
    auto input() & {
        static_assert(Index < input_names.size(), "the model has no such input");
        if constexpr (tables.inputs[Index].history != detail::none) {
            machine_.histories.show_always(machine_.memory, tables.inputs[Index].history);
        }
        return elements<tables.inputs[Index].slot, false>();
    }

    /// Valid until the next run.
    template <size_t Index>
    auto output() const& {
        static_assert(Index < output_names.size(), "the model has no such output");
        if constexpr (tables.outputs[Index].history != detail::none) {
            machine_.histories.show(machine_.memory, tables.outputs[Index].history);
        }
        return elements<tables.outputs[Index].slot, true>();
    }

    template <detail::Text Name>
    auto input() & {
        return input<position_of(Name.view(), input_names)>();
    }

    template <detail::Text Name>
    auto output() const& {
        return output<position_of(Name.view(), output_names)>();
    }

    /// Later runs read the input from the caller's memory: an array, or a span of the input's fixed size.
    template <detail::Text Name, detail::Borrowed Memory>
    void bind_input(Memory&& memory) & {
        constexpr size_t index = position_of(Name.view(), input_names);
        static_assert(index < input_names.size(), "the model has no such input");
        static_assert(!tables.inputs[index].is_state, "an input that is tied as state cannot be bound");
        machine_.memory.bind_input(index, checked<tables.inputs[index].slot, true>(memory));
    }

    /// Later runs write the output there. It may overlap an input, but no other output.
    template <detail::Text Name, detail::Borrowed Memory>
    void bind_output(Memory&& memory) & {
        constexpr size_t index = position_of(Name.view(), output_names);
        static_assert(index < output_names.size(), "the model has no such output");
        constexpr detail::StaticPort port = tables.outputs[index];
        if constexpr (port.history != detail::none) {
            machine_.histories.bind_output(port.history, checked<port.slot, false>(memory));
        } else {
            machine_.memory.bind_output(index, checked<port.slot, false>(memory));
        }
    }

    /// Copies an array, or a span of the input's fixed size, into an input that is tied as state.
    template <detail::Text Name>
    void set_state(const auto& values) {
        constexpr size_t index = position_of(Name.view(), input_names);
        static_assert(index < input_names.size(), "the model has no such input");
        constexpr detail::StaticPort port = tables.inputs[index];
        static_assert(port.is_state, "the input is not tied as state");
        const auto state = elements<port.slot, false>();
        std::memmove(state.data(), checked<port.slot, true>(values), state.size_bytes());
        if constexpr (port.history != detail::none) {
            machine_.histories.take(machine_.memory, port.history);
        }
    }

    /// Sets the inputs that are tied as state back to zeros.
    void reset() { machine_.reset(); }

    /// It can only fail on data that an operator refuses, such as an index out of range.
    detail::IgnorableResult run() { return {machine_.run()}; }

    Isa isa() const { return machine_.isa; }

private:
    template <int Slot, bool IsConst>
    auto elements() const {
        constexpr Layout layout = tables.layouts[Slot];
        using Element = detail::ElementType<layout.type>;
        using Viewed = std::conditional_t<IsConst, const Element, Element>;
        constexpr auto count = static_cast<size_t>(layout.count);
        return std::span<Viewed, count>(static_cast<Viewed*>(machine_.memory.template data<Slot>()), count);
    }

    /// Compiles only for memory of the slot's type and size.
    template <int Slot, bool IsConst>
    auto* checked(auto& memory) const {
        const decltype(elements<Slot, IsConst>()) viewed = memory;
        return viewed.data();
    }

    struct Refused {
        Isa isa;

        explicit Refused(Isa chosen) : isa(chosen) {}
        static Result<void> run() { return {}; }
        static void reset() {}
    };

    // The stand-in keeps a refusal to one error.
    std::conditional_t<detail::static_sizes<Compiler>.is_accepted, detail::StaticMachine<Compiler>, Refused> machine_;
};

}  // namespace onnxlite

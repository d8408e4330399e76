// StaticExecutor: a model that the compiler has read, checked and planned.
#pragma once

#include "onnxlite/exec/static/machine.hpp"
#include "onnxlite/exec/static/new_weights.hpp"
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

/// Says that the model lacks a port of that name or position, and lists those that it has.
template <const auto& Names, bool IsInput, auto Wanted>
inline constexpr Error unknown_port = [] {
    Error error;
    const char* role = IsInput ? "input" : "output";
    if constexpr (std::is_integral_v<decltype(Wanted)>) {
        report_unknown_port(error, role, Error(ErrorCode::InvalidArgument, Wanted).message(), " by position", Names);
    } else {
        report_unknown_port(error, role, Wanted.view(), "", Names);
    }
    return error;
}();

}  // namespace detail

template <const auto& Source, class... Options>
class StaticStream;

/// `Source` is a constant that holds a model's bytes, or a constexpr function that returns a `GraphBuilder`.
/// `Options` are any of `PinShape`, `PinValue`, `TieState`, `SelectOutputs`, `WeightsInPlace`, `WeightsPrepared`,
/// `ReplaceableWeights` and an `OpSet` of the user's operators. All memory is inside the object, so make a large one
/// static.
template <const auto& Source, class... Options>
class StaticExecutor : detail::NeedsExactMath<decltype(Source)> {
    template <const auto&, class...>
    friend class StaticStream;

    using Compiler = detail::StaticCompiler<Source, Options...>;

    static constexpr const auto& tables = detail::static_image<Compiler>.tables;
    static constexpr auto text = tables.text;
    static constexpr auto copies = tables.copies;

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

    /// The position of a port, given by that or by its name. If there is none, it is the number of ports, and the
    /// compiler has been given the error.
    template <const auto& Names, bool IsInput, auto Wanted>
    static constexpr auto position_of() {
        constexpr size_t position = [] {
            if constexpr (std::is_integral_v<decltype(Wanted)>) {
                return std::min(Wanted, Names.size());
            } else {
                return static_cast<size_t>(std::find(Names.begin(), Names.end(), Wanted.view()) - Names.begin());
            }
        }();
        if constexpr (position == Names.size()) {
            static_assert(
                std::is_void_v<typename detail::Diagnostic<detail::unknown_port<Names, IsInput, Wanted>>::type>);
        }
        return position;
    }

    template <auto Wanted>
    static constexpr size_t input_index() {
        return position_of<input_names, true, Wanted>();
    }

    template <auto Wanted>
    static constexpr size_t output_index() {
        return position_of<output_names, false, Wanted>();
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
        return input_at<input_index<Index>()>();
    }

    template <detail::Text Name>
    auto input() & {
        return input_at<input_index<Name>()>();
    }

    /// Valid until the next run.
    template <size_t Index>
    auto output() const& {
        return output_at<output_index<Index>()>();
    }

    template <detail::Text Name>
    auto output() const& {
        return output_at<output_index<Name>()>();
    }

    /// Later runs read the input from the caller's memory: an array, or a span of the input's fixed size.
    template <detail::Text Name, detail::Borrowed Memory>
    void bind_input([[maybe_unused]] Memory&& memory) & {
        if constexpr (constexpr size_t index = input_index<Name>(); index < input_names.size()) {
            static_assert(!tables.inputs[index].is_state, "an input that is tied as state cannot be bound");
            machine_.memory.bind_input(index, checked<tables.inputs[index].slot, true>(memory));
        }
    }

    /// Later runs write the output there. It may overlap an input, but no other output.
    template <detail::Text Name, detail::Borrowed Memory>
    void bind_output([[maybe_unused]] Memory&& memory) & {
        if constexpr (constexpr size_t index = output_index<Name>(); index < output_names.size()) {
            constexpr detail::StaticPort port = tables.outputs[index];
            if constexpr (port.history != detail::none) {
                machine_.histories.bind_output(port.history, checked<port.slot, false>(memory));
            } else {
                machine_.memory.bind_output(index, checked<port.slot, false>(memory));
            }
        }
    }

    /// Copies an array, or a span of the input's fixed size, into an input that is tied as state.
    template <detail::Text Name>
    void set_state([[maybe_unused]] const auto& values) {
        if constexpr (constexpr size_t index = input_index<Name>(); index < input_names.size()) {
            constexpr detail::StaticPort port = tables.inputs[index];
            static_assert(port.is_state, "the input is not tied as state");
            const auto state = elements<port.slot, false>();
            std::memmove(state.data(), checked<port.slot, true>(values), state.size_bytes());
            if constexpr (port.history != detail::none) {
                machine_.histories.take(machine_.memory, port.history);
            }
        }
    }

    /// Takes the weights of a `Model` or a `ModelView` that has the same graph. After an error the old ones remain.
    /// It needs the option `ReplaceableWeights`, and allocates.
    template <std::derived_from<ModelView> Other>
    Result<void> load_weights(const Other& model) {
        static_assert(detail::replaces_weights<Options...>, "load_weights needs the option ReplaceableWeights");
        return detail::guard_allocations<void>([&]() -> Result<void> {
            Error error;
            const detail::Vector<std::string_view> outputs = detail::port_request<Options...>().outputs;
            detail::NewWeights<Other> weights(model, {nullptr, detail::read_embedded_file<Source>}, error);
            if (!weights.read(model_view<Source>, {.outputs = {outputs.data(), outputs.size()}})) {
                return error;
            }
            void* storage = machine_.memory.resolve({.base = detail::StaticAddress::Base::Storage});
            weights.exchange(copies, storage);
            const Result<void> prepared = machine_.prepare();
            if (!prepared) {
                weights.exchange(copies, storage);
                machine_.prepare();
            }
            return prepared;
        });
    }

    /// Sets the inputs that are tied as state back to zeros.
    void reset() { machine_.reset(); }

    /// It can only fail on data that an operator refuses, such as an index out of range.
    detail::IgnorableResult run() { return {machine_.run()}; }

    Isa isa() const { return machine_.isa; }

private:
    template <size_t Index>
    auto input_at() {
        if constexpr (Index == input_names.size()) {
            return detail::AnyElements();
        } else {
            if constexpr (tables.inputs[Index].history != detail::none) {
                machine_.histories.show_always(machine_.memory, tables.inputs[Index].history);
            }
            return elements<tables.inputs[Index].slot, false>();
        }
    }

    template <size_t Index>
    auto output_at() const {
        if constexpr (Index == output_names.size()) {
            return detail::AnyElements();
        } else {
            if constexpr (tables.outputs[Index].history != detail::none) {
                machine_.histories.show(machine_.memory, tables.outputs[Index].history);
            }
            return elements<tables.outputs[Index].slot, true>();
        }
    }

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

    detail::StaticMachine<Compiler> machine_;
};

template <const auto& Source, class... Options>
    requires detail::is_refused<Source, Options...>
class StaticExecutor<Source, Options...>
    : public detail::RefusedModel<detail::static_error<detail::StaticCompiler<Source, Options...>>> {
public:
    StaticExecutor() = default;
    explicit StaticExecutor(Isa /*isa*/) {}
};

}  // namespace onnxlite

// The options of a StaticExecutor.
#pragma once

#include <algorithm>
#include <array>

#include "onnxlite/graph/find_port.hpp"
#include "onnxlite/ops/api/schema.hpp"
#include "onnxlite/passes/stream/facts.hpp"

namespace onnxlite {
namespace detail {

/// A string literal as a template argument.
template <size_t Size>
struct Text {
    char characters[Size] = {};

    constexpr Text() = default;

    constexpr Text(const char (&literal)[Size]) {
        for (size_t i = 0; i < Size; ++i) {
            characters[i] = literal[i];
        }
    }

    constexpr std::string_view view() const { return {characters, Size - 1}; }
};

struct StaticTie {
    std::string_view output;
    std::string_view input;
};

/// What the options ask of a model's ports.
struct StaticPortRequest {
    Vector<std::string_view> outputs;  ///< Empty for the model's own.
    Vector<StaticTie> state;
    StreamRequest stream;
};

constexpr Value* input_to_pin(Graph& graph, std::string_view name, Error& error) {
    const ValueId id = find_input(graph, name, " to pin", error);
    return id != none ? &graph.values[id] : nullptr;
}

constexpr bool pin_shape(Graph& graph, std::string_view name, const Shape& shape, Error& error) {
    Value* input = input_to_pin(graph, name, error);
    if (input == nullptr) {
        return false;
    }
    if (!shape.is_valid() || !input->info.admits(shape)) {
        return fail(error, ErrorCode::InvalidArgument, "cannot pin the input ", Quoted{name}, " to the shape ", shape,
                    "; expected ", input->info.dims);
    }
    input->info.set_shape(shape);
    return true;
}

constexpr bool add_ties(Graph& graph, const Vector<StaticTie>& state, Error& error) {
    const Vector<ValueId>& inputs = graph.blocks[Graph::main].inputs;
    const std::span<const std::string_view> outputs(graph.output_names.data(), graph.output_names.size());
    for (const StaticTie& names : state) {
        const auto output = std::find(outputs.begin(), outputs.end(), names.output);
        if (output == outputs.end()) {
            return report_unknown_port(error, "output", names.output, " to tie as state", outputs);
        }
        const ValueId* input =
            std::find(inputs.begin(), inputs.end(), find_input(graph, names.input, " to tie as state", error));
        if (input == inputs.end()) {
            return false;
        }
        graph.ties.push_back({static_cast<int>(output - outputs.begin()), static_cast<int>(input - inputs.begin())});
    }
    return true;
}

/// `word` is sign-extended to 64 bits.
constexpr bool holds_integer(DataType type, uint64_t word) {
    const size_t unused = type == DataType::Bool ? 63 : 64 - 8 * element_size(type);
    const uint64_t high = word << unused;
    return word ==
           (is_signed_integer(type) ? static_cast<uint64_t>(static_cast<int64_t>(high) >> unused) : high >> unused);
}

/// The input becomes a constant. `bits_of(type)` gives its elements.
constexpr bool pin_value(Graph& graph, std::string_view name, const auto& bits_of, Error& error) {
    Value* input = input_to_pin(graph, name, error);
    if (input == nullptr) {
        return false;
    }
    const DataType type = input->info.type;
    Vector<uint64_t> words = bits_of(type);
    const bool is_scalar = !input->info.ranked && words.size() == 1;
    const Shape shape = input->info.is_concrete() ? input->info.shape() : (is_scalar ? Shape() : Shape{words.size()});
    if (max_carried(type) < 0 || !input->info.admits(shape) || static_cast<size_t>(shape.count()) != words.size()) {
        return fail(error, ErrorCode::InvalidArgument, "cannot pin the input ", Quoted{name}, " to ", words.size(),
                    " number(s); it is ", &input->info);
    }
    for (const uint64_t word : words) {
        if (!is_real(type) && !holds_integer(type, word)) {
            return fail(error, ErrorCode::InvalidArgument, "cannot pin the input ", Quoted{name}, " to ",
                        static_cast<int64_t>(word), "; it is ", &input->info);
        }
    }
    input->replaced_by = graph.add_literal(type, shape, std::move(words));
    Vector<ValueId>& inputs = graph.blocks[Graph::main].inputs;
    size_t position = 0;
    while (&graph.values[inputs[position]] != input) {
        ++position;
    }
    inputs.erase(position);
    return true;
}

}  // namespace detail

/// Fixes the shape of an input: `PinShape<"audio", 1, 576>`.
template <detail::Text Name, int64_t... Sizes>
struct PinShape {
    static constexpr bool apply(detail::Graph& graph, Error& error) {
        return detail::pin_shape(graph, Name.view(), Shape{Sizes...}, error);
    }
};

/// Makes an input a constant: `PinValue<"rate", 16000>`. The numbers are converted to the input's type, which
/// must hold them.
template <detail::Text Name, auto... Numbers>
struct PinValue {
    static constexpr bool apply(detail::Graph& graph, Error& error) {
        const auto bits_of = []([[maybe_unused]] DataType type) {
            return detail::Vector<uint64_t>{(detail::is_real(type)
                                                 ? detail::bits_of_real(type, static_cast<double>(Numbers))
                                                 : static_cast<uint64_t>(static_cast<int64_t>(Numbers)))...};
        };
        return detail::pin_value(graph, Name.view(), bits_of, error);
    }
};

/// Carries an output over to an input after each run: `TieState<"stateN", "state">`.
template <detail::Text Output, detail::Text Input>
struct TieState {
    static constexpr void request(detail::StaticPortRequest& ports) {
        ports.state.push_back({Output.view(), Input.view()});
        ports.stream.state_inputs.push_back(Input.view());
    }
};

/// Computes these values, which may be intermediate ones, in place of the model's outputs. What they do not depend on
/// is not compiled.
template <detail::Text First, detail::Text... Others>
struct SelectOutputs {
    static constexpr void request(detail::StaticPortRequest& ports) {
        for (const std::string_view name : {First.view(), Others.view()...}) {
            ports.outputs.push_back(name);
        }
    }
};

/// For a `StaticStream`: the axis of an input that is time. It may count from the back.
template <detail::Text Input, int Axis>
struct StreamAlong {
    static constexpr void request(detail::StaticPortRequest& ports) {
        ports.stream.axes.push_back({Input.view(), Axis});
    }
};

/// For a `StaticStream`: the most frames that the network computes at once. Longer blocks are cut.
template <int64_t Frames>
struct MaxFrames {
    static constexpr void request(detail::StaticPortRequest& ports) { ports.stream.max_frames = Frames; }
};

/// Keeps every weight as data in the object, so that `load_weights` can replace it.
struct ReplaceableWeights {};

/// Weights are read from the model's bytes, which can stay in flash. The default on bare metal.
struct WeightsInPlace {};

/// The constructor packs the weights into the executor, for the fastest kernels. The default elsewhere.
struct WeightsPrepared {};

namespace detail {

template <class Option>
struct OpsOfOption {
    static_assert(
        requires { Option::apply; } || requires { Option::request; } || std::is_same_v<Option, WeightsInPlace> ||
            std::is_same_v<Option, WeightsPrepared> || std::is_same_v<Option, ReplaceableWeights> ||
            requires { typename Option::Ports; },
        "an option is PinShape, PinValue, TieState, SelectOutputs, WeightsInPlace, WeightsPrepared, ReplaceableWeights "
        "or an OpSet, and for a StaticStream also StreamAlong or MaxFrames");
    using type = OpSet<>;
};

template <class... Ops>
struct OpsOfOption<OpSet<Ops...>> {
    using type = OpSet<Ops...>;
};

template <class Option>
constexpr bool apply_option(Graph& graph, Error& error) {
    if constexpr (requires { Option::apply; }) {
        return Option::apply(graph, error);
    } else {
        return true;
    }
}

template <class Option>
constexpr void add_request([[maybe_unused]] StaticPortRequest& ports) {
    if constexpr (requires { Option::request; }) {
        Option::request(ports);
    }
}

/// State is computed even if it is not among the selected outputs; it then comes after them.
template <class... Options>
constexpr StaticPortRequest port_request() {
    StaticPortRequest ports;
    (add_request<Options>(ports), ...);
    for (const StaticTie& tie : ports.state) {
        bool is_computed = ports.outputs.empty();
        for (const std::string_view name : ports.outputs) {
            is_computed = is_computed || name == tie.output;
        }
        if (!is_computed) {
            ports.outputs.push_back(tie.output);
        }
    }
    return ports;
}

template <class... Options>
inline constexpr bool replaces_weights = (std::is_same_v<Options, ReplaceableWeights> || ...);

template <class... Options>
inline constexpr bool prepares_weights = ONNXLITE_HAS_OS ? !(std::is_same_v<Options, WeightsInPlace> || ...)
                                                         : (std::is_same_v<Options, WeightsPrepared> || ...);

}  // namespace detail
}  // namespace onnxlite

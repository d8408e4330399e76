// Runs the import, the passes and the planner in constant evaluation, and keeps the result as constants.
//
// Memory cannot leave an evaluation, so the tables leave it in a draft, and are then copied to arrays of their own
// sizes. If they do not fit the draft, it still tells those sizes, and the pipeline runs a second time.
#pragma once

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/exec/static/diagnostic.hpp"
#include "onnxlite/exec/static/draft.hpp"
#include "onnxlite/graph/replaceable.hpp"
#include "onnxlite/passes/pipeline.hpp"

namespace onnxlite::detail {

template <class... Options>
using StaticBackend = typename BackendChoice<prepares_weights<Options...>>::type;

template <class Backend, class Set>
struct DefinitionList;

template <class Backend, class... Ops>
struct DefinitionList<Backend, OpSet<Ops...>> {
    static constexpr size_t size = sizeof...(Ops);
    static constexpr const OpDefinition* items[size] = {&definition_of<OnBackend<Backend, Ops>>...};
};

/// What becomes of a model's ports, unless an option has `Ports` of its own.
class PlainPorts {
public:
    struct Notes {};

    constexpr explicit PlainPorts(const StaticPortRequest& ports) : ports_(ports) {}

    constexpr bool run_passes(Graph& graph, const OpRegistry& registry, const PassOptions& options,
                              const ExternalReader& external, Error& error) const {
        if (!ports_.stream.axes.empty() || ports_.stream.max_frames != 0) {
            return fail(error, ErrorCode::InvalidArgument, "StreamAlong and MaxFrames are options of a StaticStream");
        }
        return settle_inputs(graph, error) && add_ties(graph, ports_.state, error) &&
               detail::run_passes(graph, registry, options, external, error);
    }

    static constexpr size_t max_frames() { return 1; }
    static constexpr Notes notes() { return {}; }

private:
    const StaticPortRequest& ports_;
};

template <class... Options>
struct PortsOf {
    using type = PlainPorts;
    using Builtins = OpSet<>;
};

template <class First, class... Others>
struct PortsOf<First, Others...> : PortsOf<Others...> {};

template <class First, class... Others>
    requires requires { typename First::Ports; }
struct PortsOf<First, Others...> {
    using type = typename First::Ports;
    using Builtins = typename First::Builtins;  ///< What its edit may add.
};

template <size_t OpCount>
struct StaticExtents {
    size_t lists[GrowingTables::list_count] = {};
    size_t steps_of_op[OpCount] = {};
    size_t used_ops[OpCount] = {};
    size_t used_op_count = 0;
};

template <size_t OpCount, class Notes>
struct StaticSizes : StaticExtents<OpCount> {
    bool is_accepted = false;
    Notes notes = {};
    Error error = {};
};

/// `Builtins::type` is a flat set. It stands in a member so that its names stay out of messages and symbols.
template <class Builtins, const auto& Source, class... Options>
struct StaticPipeline {
    using UserOps = FlatSet<OpSet<typename OpsOfOption<Options>::type...>>;
    using Ops = typename JoinedSets<typename Builtins::type, UserOps>::type;
    using Backend = StaticBackend<Options...>;
    using Definitions = DefinitionList<Backend, Ops>;
    using Ports = typename PortsOf<Options...>::type;
    using Sizes = StaticSizes<Definitions::size, typename Ports::Notes>;

    template <size_t Index>
    using Operator = OnBackend<Backend, TypeAt<Index, Ops>>;

    static constexpr OpRegistry make_registry() {
        OpRegistry registry;

        registry.reserve(Definitions::size);
        for (size_t i = 0; i < Definitions::size; ++i) {
            const bool is_builtin = i < DefinitionList<Backend, typename Builtins::type>::size;
            registry.add({Definitions::items[i], nullptr, is_builtin, static_cast<int>(i)});
        }
        return registry;
    }

    /// Comes first, so that the constants have the numbers that they get in `load_weights`.
    static constexpr bool mark_weights([[maybe_unused]] Graph& graph, [[maybe_unused]] Error& error) {
        if constexpr (replaces_weights<Options...>) {
            ReplaceableMarker<>(graph).mark();
            return (prepares_weights<Options...> && !is_builder_source<Source>) ||
                   fail(error, ErrorCode::InvalidArgument,
                        "ReplaceableWeights needs an embedded model and WeightsPrepared");
        }
        return true;
    }

    /// Returns `use(linker, ports)`, or `refuse(error)`.
    static constexpr auto compile(const auto& use, const auto& refuse) {
        const StaticPortRequest request = port_request<Options...>();
        const auto plan = [&](Graph& graph) {
            OpRegistry registry = make_registry();
            const RuleSelection<Backend> selection(registry);
            registry.target = selection.target();
            // A ring takes three times the memory of its state.
            const PassOptions options{.keeps_rings = registry.target.copies_weights, .shifts_state = true};
            Error error;
            Ports ports(request);
            if (!mark_weights(graph, error) || !(apply_option<Options>(graph, error) && ...) ||
                !ports.run_passes(graph, registry, options, {nullptr, read_embedded_file<Source>}, error)) {
                return refuse(error);
            }
            StaticLinker linker(graph, registry, error);
            return linker.link(ports.max_frames()) ? use(linker, ports) : refuse(error);
        };
        return with_source_graph<Source>(request.outputs, plan, refuse);
    }

    static constexpr Sizes sizes_of(const StaticLinker& linker, const Ports& ports) {
        Sizes sizes;
        sizes.is_accepted = true;
        sizes.notes = ports.notes();
        size_t next = 0;
        GrowingTables().pair_with(linker.tables(), [&](auto&, const auto& list) { sizes.lists[next++] = list.size(); });
        for (size_t op = 0; op < Definitions::size; ++op) {
            if (linker.steps_of(op) > 0) {
                sizes.steps_of_op[op] = static_cast<size_t>(linker.steps_of(op));
                sizes.used_ops[sizes.used_op_count++] = op;
            }
        }
        return sizes;
    }
};

template <class Compiler>
constexpr StaticDraft<Compiler> make_draft() {
    using Draft = StaticDraft<Compiler>;
    const auto use = [](const StaticLinker& linker, const auto& ports) {
        return Draft::from(linker, Compiler::sizes_of(linker, ports));
    };
    const auto refuse = [](const Error& error) {
        Draft draft = {};
        draft.sizes.error = error;
        draft.is_whole = true;
        return draft;
    };
    return Compiler::compile(use, refuse);
}

template <size_t Op, class Params, size_t Count>
struct StaticParams {
    std::array<Params, Count> of_steps = {};

    template <class Operator>
    constexpr void fill(const DraftParams<Op, Operator>& draft) {
        Params* items = of_steps.data();
        for (size_t i = 0; i < Count; ++i) {
            items[i] = draft.list.cells[i].item;
        }
    }

    constexpr void fill(const StaticLinker& linker) {
        size_t index = 0;
        for (const StaticStep& step : linker.tables().steps) {
            const ParamsBox* box = linker.params()[index++];
            if (static_cast<size_t>(step.op) == Op) {
                of_steps[static_cast<size_t>(step.ordinal)] = static_cast<const BoxOf<Params>*>(box)->value;
            }
        }
    }
};

/// Those of each step of an operator, from a StaticImage.
template <size_t Op, class Params, size_t Count>
constexpr const std::array<Params, Count>& params_of(const StaticParams<Op, Params, Count>& image) {
    return image.of_steps;
}

template <class Compiler, size_t Op, size_t Count>
using StaticParamsOf = StaticParams<Op, typename Compiler::template Operator<Op>::Params, Count>;

template <class Compiler, auto Extents, class Used = std::make_index_sequence<Extents.used_op_count>>
struct StaticImage;

template <class Compiler, auto Extents, size_t... Used>
struct StaticImage<Compiler, Extents, std::index_sequence<Used...>>
    : StaticParamsOf<Compiler, Extents.used_ops[Used], Extents.steps_of_op[Extents.used_ops[Used]]>... {
    template <class T, size_t Index>
    using FixedList = std::array<T, Extents.lists[Index]>;

    typename Compiler::Sizes sizes = {};
    StaticTables<FixedList> tables = {};

    /// `source` is a whole draft, or the linker.
    static constexpr StaticImage from(const typename Compiler::Sizes& found, const auto& source, const auto& lists) {
        StaticImage image;
        image.sizes = found;
        image.tables.pair_with(lists, [](auto& fixed, const auto& list) {
            auto* items = fixed.data();
            for (size_t i = 0, count = fixed.size(); i < count; ++i) {
                if constexpr (requires { list.cells; }) {
                    items[i] = list.cells[i].item;
                } else {
                    items[i] = list[i];
                }
            }
        });
        image.tables.take_totals(lists);
        (static_cast<StaticParamsOf<Compiler, Extents.used_ops[Used], Extents.steps_of_op[Extents.used_ops[Used]]>&>(
             image)
             .fill(source),
         ...);
        return image;
    }
};

template <class Compiler>
inline constexpr auto static_draft = make_draft<Compiler>();

template <class Compiler>
constexpr auto make_image() {
    // Clang would evaluate a local constant twice, and g++ might write a global one into the object file.
#ifdef __clang__
    constexpr const auto& draft = static_draft<Compiler>;
#else
    constexpr auto draft = make_draft<Compiler>();
#endif
    using Image = StaticImage<Compiler, StaticExtents<Compiler::Definitions::size>(draft.sizes)>;
    if constexpr (draft.is_whole) {
        return Image::from(draft.sizes, draft, draft.tables);
    } else {
        const auto use = [&](const StaticLinker& linker, const auto&... /*unused*/) {
            return Image::from(draft.sizes, linker, linker.tables());
        };
        return Compiler::compile(use, [](const Error&) { return Image(); });
    }
}

/// Only read by the compiler: the program gets copies of the parts that it needs.
template <class Compiler>
inline constexpr auto static_image = make_image<Compiler>();

template <class Compiler>
inline constexpr auto static_sizes = static_image<Compiler>.sizes;

/// Tries with the operators that the main graph names, and with all if one turns out to be missing.
template <const auto& Source, class... Options>
struct StaticPipelineFor {
    using Backend = StaticBackend<Options...>;
    using Narrow = StaticPipeline<
        NeededBuiltins<Backend, Source,
                       OpSet<typename OpsOfOption<Options>::type..., typename PortsOf<Options...>::Builtins>>,
        Source, Options...>;
    using type = std::conditional_t<static_sizes<Narrow>.error.code() != ErrorCode::UnsupportedOperator, Narrow,
                                    StaticPipeline<EveryBuiltin<Backend>, Source, Options...>>;
};

template <const auto& Source, class... Options>
using StaticCompiler = typename StaticPipelineFor<Source, Options...>::type;

template <class Compiler>
inline constexpr Error static_error = static_sizes<Compiler>.error;

template <const auto& Source, class... Options>
inline constexpr bool is_refused = !static_sizes<StaticCompiler<Source, Options...>>.is_accepted;

}  // namespace onnxlite::detail

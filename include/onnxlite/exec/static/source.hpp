// The forms in which a StaticExecutor takes its model, and what it demands of the model's inputs.
#pragma once

#include "onnxlite/graph/builder.hpp"
#include "onnxlite/graph/import.hpp"

namespace onnxlite {
namespace detail {

/// Constant evaluation cannot read unsigned bytes as chars, so it makes a copy. Only the copy reaches the program.
template <const auto& Bytes>
inline constexpr auto chars_of = [] {
    using Chars = std::array<char, std::size(Bytes)>;
    if constexpr (is_span<std::remove_cvref_t<decltype(Bytes)>>) {
        Chars chars{};
        for (size_t i = 0; i < chars.size(); ++i) {
            chars[i] = static_cast<char>(Bytes[i]);
        }
        return chars;
    } else {
        return __builtin_bit_cast(Chars, Bytes);
    }
}();

template <const auto& Bytes>
constexpr Result<ModelView> parse_constant() {
    static_assert(sizeof(*std::data(Bytes)) == 1, "a model is an array of bytes");
    if constexpr (std::is_same_v<std::remove_cvref_t<decltype(*std::data(Bytes))>, char>) {
        const std::string_view bytes(std::data(Bytes), std::size(Bytes));
        const Result<ModelView> whole = ModelView::parse(bytes);
        // An array made from a string literal ends in a zero that is not the file's.
        const bool may_be_literal = std::is_array_v<std::remove_reference_t<decltype(Bytes)>> && bytes.back() == 0;
        return whole || !may_be_literal ? whole : ModelView::parse(bytes.substr(0, bytes.size() - 1));
    } else {
        return ModelView::parse({chars_of<Bytes>.data(), chars_of<Bytes>.size()});
    }
}

template <const auto& Bytes>
inline constexpr Result<ModelView> parsed_constant = parse_constant<Bytes>();

template <const auto& Source>
inline constexpr bool is_builder_source = std::is_invocable_v<decltype(Source)>;

/// A header from the CMake function holds a model's other files too, as pairs of a location and its bytes.
template <const auto& Source>
constexpr bool read_embedded_file(void*, std::string_view location, std::string_view& bytes, Error& error) {
    if constexpr (requires { Source.external_data; }) {
        for (const auto& file : Source.external_data) {
            if (file[0] == location) {
                bytes = file[1];
                return true;
            }
        }
    }
    return fail(error, ErrorCode::ExternalData, "the external data ", Quoted{location},
                " is not embedded; make the header with onnxlite embed");
}

/// Calls `use(graph)`, or `refuse(error)`. `outputs`, if any, take the place of the model's.
template <const auto& Source>
constexpr auto with_source_graph(const Vector<std::string_view>& outputs, const auto& use, const auto& refuse) {
    if constexpr (is_builder_source<Source>) {
        GraphBuilder builder = Source();
        if (!outputs.empty()) {
            return refuse(
                Error(ErrorCode::InvalidArgument, "the values of a built graph have no names to choose from"));
        }
        return error_of(builder) ? refuse(*error_of(builder)) : use(graph_of(builder));
    } else {
        const Result<ModelView>& model = parsed_constant<Source>;
        if (!model) {
            return refuse(model.error());
        }
        Graph graph;
        Error error;
        const ImportOptions options{.outputs = {outputs.data(), outputs.size()}};
        return import_model(*model, options, graph, error) ? use(graph) : refuse(error);
    }
}

/// A leading dimension that is still free is a batch of one. Any other has to be pinned.
constexpr bool settle_inputs(Graph& graph, Error& error) {
    for (const ValueId id : graph.blocks[Graph::main].inputs) {
        TensorInfo& info = graph.values[id].info;
        const Quoted name{graph.values[id].name};
        if (has_indirect_elements(info.type)) {
            return fail(error, ErrorCode::Unsupported, "strings and containers need a heap: the input ", name);
        }
        if (info.rank() > 0 && !info.dims[0].is_known()) {
            info.dims[0] = 1;
        }
        if (!info.is_concrete()) {
            return fail(error, ErrorCode::InvalidArgument, "unpinned dimension in the input ", name, ", ", &info,
                        "; give its shape with PinShape");
        }
    }
    return true;
}

}  // namespace detail

/// The views of a model whose bytes are a constant: `static_assert(model_view<digits>.opset() == 17)`.
template <const auto& Bytes>
inline constexpr ModelView model_view = detail::parsed_constant<Bytes>.value();

}  // namespace onnxlite

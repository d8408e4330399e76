// Local functions for test models.
#pragma once

#include "support/models.hpp"

namespace onnxlite::test {

/// Bytes to append to a model's. The function "test.NAME" has the nodes of `body`, the input "a" and one output.
inline std::string local_function(const std::string& name, const TestGraph& body, const std::string& output) {
    using Proto = detail::proto::Function;
    detail::Writer function;
    function.text(Proto::name, name).text(Proto::domain, "test").text(Proto::input, "a").text(Proto::output, output);
    const detail::Message graph(body.encoded_graph().bytes());
    for (const std::string_view node : detail::Repeated<std::string_view>(graph, detail::proto::Graph::node)) {
        function.text(Proto::node, node);
    }
    return std::string(detail::Writer().message(detail::proto::Model::functions, function).bytes());
}

}  // namespace onnxlite::test

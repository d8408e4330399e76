// Counts a model's nodes and weights, without reading the weights.
#pragma once

#include <algorithm>
#include <vector>

#include "onnxlite/core/name_map.hpp"
#include "onnxlite/toolkit/inspect/inspect.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class Summarizer {
public:
    explicit Summarizer(Summary& summary) : summary_(summary) {}

    void add_graph(const GraphView& graph) {
        for (const StoredTensorView tensor : graph.initializers()) {
            add_tensor(tensor);
        }
        for (const SparseTensorView tensor : graph.sparse_initializers()) {
            add_tensor(tensor.values());
        }
        add_nodes(graph.nodes());
    }

    void add_nodes(const Repeated<NodeView>& nodes) {
        for (const NodeView node : nodes) {
            add_operator(canonical_domain(node.domain()), node.op_type());
            for (const AttributeView attribute : node.attributes()) {
                add_tensor(attribute.t());
                add_tensor(attribute.sparse_tensor().values());
                add_graph(attribute.g());
                for (const GraphView graph : attribute.graphs()) {
                    add_graph(graph);
                }
            }
        }
    }

private:
    void add_operator(std::string_view domain, std::string_view op_type) {
        std::vector<OperatorCount>& operators = summary_.operators;
        const uint64_t key = hash_text(op_type, hash_text(".", hash_text(domain)));
        const int known = places_.insert(op_type, key, static_cast<int>(operators.size()));
        if (known == NameMap::absent) {
            operators.push_back({domain, op_type});
        }
        ++(known == NameMap::absent ? operators.back() : operators[static_cast<size_t>(known)]).count;
        ++summary_.node_count;
    }

    void add_tensor(const StoredTensorView& tensor) {
        constexpr int64_t most = int64_t{1} << 62;  // A file may claim any size.
        const Shape shape = tensor.shape();
        if (tensor.is_present() && shape.is_valid()) {
            const int64_t bytes = divide_up(shape.count() * facts_of(tensor.data_type()).stored_bits, 8);
            summary_.parameters = std::min(summary_.parameters + shape.count(), most);
            summary_.parameter_bytes = std::min(summary_.parameter_bytes + bytes, most);
        }
    }

    Summary& summary_;
    NameMap places_;
};

}  // namespace onnxlite::detail

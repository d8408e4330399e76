// Lookups that take constant time, for edits that visit every node.
#pragma once

#include "onnxlite/core/name_map.hpp"
#include "onnxlite/core/stable_vector.hpp"
#include "onnxlite/toolkit/edit/graph.hpp"

namespace onnxlite::edit {

/// The values of one graph as they were when the index was made. It points into the graph's lists, so it lasts until
/// one of those grows or shrinks.
class Index {
public:
    /// In a subgraph, `outer` answers for the values that come from outside.
    ONNXLITE_ONCE explicit Index(Graph& graph, const Index* outer = nullptr);

    /// Each is null if there is none.
    Node* producer(std::string_view value) const { return find(value).producer; }
    Initializer* initializer(std::string_view value) const { return find(value).initializer; }

    /// Once for each time that a node, or one of its subgraphs, reads the value.
    std::span<Node* const> readers(std::string_view value) const { return find(value).readers; }

    bool is_input(std::string_view value) const { return find(value).is_input; }
    bool is_output(std::string_view value) const { return find(value).is_output; }

    /// What is declared of the value, or the type and shape of its initializer.
    ONNXLITE_ONCE ValueInfo info(std::string_view value) const;

private:
    struct Entry {
        std::string name;
        Node* producer = nullptr;
        Initializer* initializer = nullptr;
        const ValueInfo* declared = nullptr;
        std::vector<Node*> readers;
        bool is_input = false;
        bool is_output = false;
    };

    ONNXLITE_ONCE Entry& entry(std::string_view value);
    ONNXLITE_ONCE const Entry& find(std::string_view value) const;

    const Index* outer_;
    detail::StableVector<Entry> entries_;  // The first stands for every name that is not there.
    detail::NameMap places_;
};

/// Makes names that no value or node of a graph or its subgraphs has.
class UniqueNames {
public:
    ONNXLITE_ONCE explicit UniqueNames(const Graph& graph);

    /// `wanted`, with a number after it if it is taken. The result is taken from then on.
    ONNXLITE_ONCE std::string make(std::string_view wanted);

private:
    ONNXLITE_ONCE bool take(std::string_view name);
    ONNXLITE_ONCE void take_all(const Graph& graph);

    detail::StableVector<std::string> names_;
    detail::NameMap places_;
    int last_number_ = 0;
};

}  // namespace onnxlite::edit

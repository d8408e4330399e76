// Writes what inference found into a document.
#pragma once

#include "onnxlite/toolkit/edit/document_inference.hpp"

namespace onnxlite::detail {

/// Brings up to date what one graph declares, and with `is_thorough` declares its other values too.
ONNXLITE_LAZY void declare_sites(DocumentInference& inference, edit::Graph& graph,
                                 const Vector<const DocumentInference::Site*>& sites, bool is_main, bool is_thorough) {
    NameMap places;
    for (size_t i = 0; i < sites.size(); ++i) {
        places.insert(sites[i]->name, static_cast<int>(i));
    }
    Vector<char> is_declared(sites.size(), 0);
    for_each_declaration(graph, [&](edit::ValueInfo& declared) {
        const int place = places.find(declared.name);
        if (place == NameMap::absent) {
            return;
        }
        is_declared[place] = 1;
        if (!is_main || sites[place]->node != none) {
            declare(inference.info(*sites[place]), declared, inference.names(), is_thorough);
        }
    });
    for (size_t i = 0; is_thorough && i < sites.size(); ++i) {
        edit::ValueInfo declared{std::string(sites[i]->name)};
        if (is_declared[i] == 0) {
            declare(inference.info(*sites[i]), declared, inference.names(), true);
        }
        if (declared.type != DataType::Undefined) {
            graph.value_info.push_back(std::move(declared));
        }
    }
}

ONNXLITE_LAZY void declare_inferred(DocumentInference& inference, edit::Document& document, bool is_thorough) {
    // The sites of a subgraph lie between those of the graph around it.
    Vector<Vector<const DocumentInference::Site*>> groups;
    NameMap places;
    for (const DocumentInference::Site& site : inference.sites()) {
        const uint64_t key = reinterpret_cast<uintptr_t>(site.graph) / sizeof(edit::Graph);
        if (places.insert({}, key, static_cast<int>(groups.size())) == NameMap::absent) {
            groups.push_back({});
        }
        groups[places.find({}, key)].push_back(&site);
    }
    for (const auto& sites : groups) {
        if (!sites[0]->is_doomed) {
            declare_sites(inference, *sites[0]->graph, sites, sites[0]->graph == &document.graph, is_thorough);
        }
    }
}

ONNXLITE_LAZY const Error* first_mismatch(const DocumentInference& inference) {
    for (const Error& fault : inference.faults()) {
        if (fault.code() == ErrorCode::ShapeMismatch) {
            return &fault;
        }
    }
    return nullptr;
}

}  // namespace onnxlite::detail

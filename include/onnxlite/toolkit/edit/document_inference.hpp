// Imports a document without its weights, infers it, and ties the results to the document's names.
#pragma once

#include "onnxlite/graph/import.hpp"
#include "onnxlite/graph/sort.hpp"
#include "onnxlite/passes/bind.hpp"
#include "onnxlite/toolkit/edit/declarations.hpp"
#include "onnxlite/toolkit/edit/encode.hpp"
#include "onnxlite/toolkit/edit/lenient_inference.hpp"
#include "onnxlite/toolkit/edit/shapes.hpp"

namespace onnxlite::detail {

/// How far inference relies on what a model declares for values other than its inputs.
enum class Trust : uint8_t {
    Everything,
    WhereNeeded,  ///< For the outputs of nodes that cannot be inferred.
    Least,        ///< The same, but for types and ranks alone; and dimensions of one name need not be equal.
};

/// The document must keep its nodes and names while this is in use.
class DocumentInference final : FaultListener {
public:
    /// An input of a graph, or an output of a node.
    struct Site {
        edit::Graph* graph = nullptr;
        std::string_view name = {};
        ValueId id = none;
        NodeId node = none;
        BlockId block = none;

        /// It lies in a subgraph that cannot run on these shapes. A runtime that learnt of them would refuse the whole
        /// model, though the subgraph may never be reached, so such a one is left as it is.
        bool is_doomed = false;
    };

    ONNXLITE_LAZY DocumentInference(edit::Document& document, const OpRegistry& registry, Trust trust)
        : document_(document), registry_(registry), trust_(trust), names_(graph_, trust != Trust::Least) {}

    /// Fails only if names or calls do not resolve, or at a limit.
    ONNXLITE_LAZY Result<void> run(const Limits& limits) {
        constexpr int64_t beyond_carried_bytes = max_carried(DataType::Int64) * 8 + 1;
        outline_ = DocumentEncoder(document_, {TensorPlacement::Mode::Outline, {}, beyond_carried_bytes}).joined();
        const Result<ModelView> view = ModelView::parse(outline_);
        if (!view) {
            return view.error();
        }
        Error error;
        if (!import_model(*view, {.limits = limits}, graph_, error) || !sort(graph_, error)) {
            return error;
        }
        find_sites();
        open_constants();
        start_inputs();
        const ExternalReader no_files;
        Binder(graph_, registry_, no_files, {error, this}, limits).bind();
        LenientInference inference(graph_, registry_, limits);
        inference.on_value = [this](ValueId id, bool is_inferred) { add_declared(id, is_inferred); };
        inference.on_fault = [this](const Node& node, const Error& fault) { note_refusal(node, fault); };
        inference.assumes_no_empty_tensors = trust_ != Trust::Least;
        inference.run();
        mark_doomed_sites();
        return {};
    }

    const Vector<Site>& sites() const { return sites_; }
    ONNXLITE_LAZY const TensorInfo& info(const Site& site) const { return graph_.values[site.id].info; }
    const std::vector<Error>& faults() const { return faults_; }
    DimensionNames<>& names() { return names_; }

    /// A declaration proved wrong, so the others are in doubt.
    bool met_contradiction() const { return met_contradiction_; }

    /// The built-in operator whose node gives the value and fits it, or null.
    ONNXLITE_LAZY const Schema* schema(const Site& site) const {
        const Node* node = site.node != none ? &graph_.nodes[site.node] : nullptr;
        return node != nullptr && node->kind != 0 && !node->is_faulty && !site.is_doomed ? node->op->schema : nullptr;
    }

private:
    void on_fault(const Fault& fault, const Error& error) override {
        if (fault.node == none || (fault.kind == FaultKind::OpsetTooNew && trust_ != Trust::Least)) {
            return;
        }
        Node& node = graph_.nodes[fault.node];
        const bool is_new = refused_.insert(node.op_type, op_kind(node.domain, node.op_type), 0) == NameMap::absent;
        const bool is_about_operator =
            fault.kind == FaultKind::UnsupportedOperator || fault.kind == FaultKind::OpsetTooNew;
        if (is_about_operator ? is_new : node.block == Graph::main) {
            add_fault(error);
        }
        node.is_faulty = true;
    }

    ONNXLITE_LAZY void note_refusal(const Node& node, const Error& error) {
        if (node.block == Graph::main) {
            add_fault(error);
        } else if (error.code() == ErrorCode::ShapeMismatch && is_doomed_[node.block] == 0) {
            graph_.for_each_block(node.block, [&](BlockId block) { is_doomed_[block] = 1; });
        }
    }

    ONNXLITE_LAZY void mark_doomed_sites() {
        for (Site& site : sites_) {
            site.is_doomed = is_doomed_[site.block] != 0;
        }
    }

    ONNXLITE_LAZY void add_fault(const Error& error) {
        constexpr size_t most = 20;
        if (faults_.size() < most) {
            faults_.push_back(error);
        }
    }

    ONNXLITE_LAZY void find_sites() {
        // The nodes of a graph are numbered in a row, before those of the functions that it calls.
        first_nodes_.resize(static_cast<size_t>(graph_.blocks.size()), none);
        for (NodeId id = graph_.nodes.size(); id-- > 0;) {
            first_nodes_[graph_.nodes[id].block] = id;
        }
        is_doomed_.resize(first_nodes_.size(), 0);
        declared_.resize(static_cast<size_t>(graph_.values.size()), nullptr);
        find_sites(document_.graph, Graph::main);
    }

    ONNXLITE_LAZY void find_sites(edit::Graph& graph, BlockId block) {
        NameMap places;
        Vector<const edit::ValueInfo*> declarations;
        for_each_declaration(graph, [&](const edit::ValueInfo& declared) {
            names_.reserve(declared);
            const int place = places.insert(declared.name, static_cast<int>(declarations.size()));
            declarations.push_back(&declared);
            if (place != NameMap::absent && !declarations[place]->has_shape && declared.has_shape) {
                declarations[place] = &declared;
            }
        });
        const auto add_site = [&](ValueId id, NodeId node) {
            sites_.push_back({&graph, graph_.values[id].name, graph_.resolve(id), node, block});
            if (const int place = places.find(sites_.back().name);
                place != NameMap::absent && declared_[sites_.back().id] == nullptr) {
                declared_[sites_.back().id] = declarations[place];
            }
        };
        for (const ValueId input : graph_.blocks[block].inputs) {
            add_site(input, none);
        }
        NodeId id = first_nodes_[block];
        for (edit::Node& node : graph.nodes) {
            for (const ValueId output : graph_.nodes[id].outputs) {
                if (output != none) {
                    add_site(output, id);
                }
            }
            find_sites_inside(node, graph_.nodes[id++]);
        }
    }

    ONNXLITE_LAZY void find_sites_inside(edit::Node& node, const Node& imported) {
        for (size_t i = 0; imported.attributes.size() == node.attributes.size() && i < node.attributes.size(); ++i) {
            if (imported.attributes[i].graph != none && node.attributes[i].graphs.size() == 1) {
                find_sites(node.attributes[i].graphs[0], imported.attributes[i].graph);
            }
        }
    }

    /// A tensor whose elements are not at hand still has a type and a shape.
    ONNXLITE_LAZY void open_constants() {
        for (ValueId id = 0; id < graph_.values.size(); ++id) {
            Value& value = graph_.values[id];
            if (value.constant == none) {
                continue;
            }
            Constant& constant = graph_.constants[value.constant];
            if (Error ignored; !open_constant(constant, value.info, {}, ignored)) {
                const bool is_sparse = constant.origin == Constant::Origin::Sparse;
                const Shape shape =
                    is_sparse ? SparseTensorView(constant.message).shape() : StoredTensorView(constant.message).shape();
                value.info.type = shape.is_valid() ? constant.elements.type() : DataType::Undefined;
                value.info.set_shape(shape.is_valid() ? shape : Shape());
                constant = Constant();
            }
        }
    }

    ONNXLITE_LAZY void start_inputs() {
        for (const ValueId id : graph_.blocks[Graph::main].inputs) {
            graph_.values[id].info.reset();
            learn_from(*declared_[id], graph_.values[id].info, names_);
            graph_.name_unknown_dims(graph_.values[id].info);
        }
    }

    ONNXLITE_LAZY void add_declared(ValueId id, bool is_inferred) {
        const edit::ValueInfo* declared = declared_[id];
        TensorInfo& info = graph_.values[id].info;
        if (declared == nullptr || (is_inferred && trust_ != Trust::Everything)) {
            return;
        }
        if (contradicts(*declared, info)) {
            met_contradiction_ = true;
        } else if (trust_ == Trust::Least) {
            edit::ValueInfo without_sizes = *declared;
            without_sizes.shape.assign(declared->shape.size(), {});
            learn_from(without_sizes, info, names_);
        } else {
            learn_from(*declared, info, names_);
        }
    }

    edit::Document& document_;
    const OpRegistry& registry_;
    Trust trust_;
    std::string outline_;
    Graph graph_;
    DimensionNames<> names_;
    Vector<NodeId> first_nodes_;
    Vector<char> is_doomed_;  // For each block.
    Vector<Site> sites_;
    Vector<const edit::ValueInfo*> declared_;  // For each value that was imported.
    std::vector<Error> faults_;
    NameMap refused_;
    bool met_contradiction_ = false;
};

}  // namespace onnxlite::detail

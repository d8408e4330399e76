// The editable graph. Values are numbered across all subgraphs, so a subgraph reads an outer value by its own id.
#pragma once

#include "onnxlite/core/stable_vector.hpp"
#include "onnxlite/graph/attribute.hpp"
#include "onnxlite/graph/cache_tie.hpp"
#include "onnxlite/graph/constant.hpp"
#include "onnxlite/graph/params_box.hpp"
#include "onnxlite/graph/tie.hpp"

namespace onnxlite::detail {

struct OpDefinition;

/// The newest opset of the default domain, and the one that nodes made by passes follow.
inline constexpr int latest_opset = 29;

/// Ends the message for a model of a later opset.
inline constexpr const char* way_to_latest_opset =
    "; convert it down in Python with onnx.version_converter.convert_version(model, 29)";

/// The newest opset that is known of a domain, or 0 for a domain without such a bound.
constexpr int newest_opset(std::string_view domain) {
    if (domain.empty()) {
        return latest_opset;
    }
    return domain == "ai.onnx.ml" ? 5 : 0;
}

/// The domain of the operators that only passes create.
inline constexpr std::string_view own_domain = "onnxlite";

/// The domain of ONNX Runtime's own operators.
inline constexpr std::string_view microsoft_domain = "com.microsoft";

/// The opset of a domain that a model uses and does not import, or 0. ONNX Runtime takes the newest. The default domain
/// has none, since its operators have changed their meanings, and a file without imports is more likely cut short.
constexpr int assumed_opset(std::string_view domain) {
    return domain.starts_with(microsoft_domain) ? 1 : domain.empty() ? 0 : newest_opset(domain);
}

ONNXLITE_COLD constexpr uint64_t op_kind(std::string_view domain, std::string_view op_type) {
    return domain.empty() ? hash_text(op_type) : hash_text(op_type, hash_text(".", hash_text(domain)));
}

/// An operator's name, hashed by the compiler: "Relu", or with its domain, "com.microsoft.QGemm".
struct OpName {
    std::string_view op_type;
    uint64_t kind;

    consteval OpName(const char* text) : op_type(text), kind(hash_text(text)) {
        op_type.remove_prefix(op_type.rfind('.') + 1);
    }

    constexpr OpName(std::string_view domain, std::string_view name) : op_type(name), kind(op_kind(domain, name)) {}
};

struct Value {
    std::string_view name;
    TensorInfo info;
    NodeId producer = none;
    int constant = none;          ///< Index into `Graph::constants`.
    ValueId replaced_by = none;   ///< Readers are redirected when they are next visited.
    int uses = 0;                 ///< Kept up to date while a pass runs.
    bool is_constant = false;     ///< Stored, or computed from constants alone.
    bool is_precomputed = false;  ///< An output of the prologue.
    bool is_on_device = false;    ///< The host knows its shape, and has no elements.
};

/// Where a node stands in the file. Names and positions repeat, so neither can tell one node from another.
struct FileNode {
    int64_t offset = -1;         ///< Of its message in the model's bytes. The copies of a function's node share it.
    NodeId parent = none;        ///< The node that holds it in a subgraph, or that calls its function.
    NodeId call = none;          ///< For a function's node: the call, outside all functions, that it was inlined for.
    std::string_view list = {};  ///< The name of the parent's attribute, or of the function.
};

/// The imported node that a node is, or stems from. Every pass hands this on to the nodes that it makes.
struct NodeSource {
    NodeId node = none;
    /// The one to which its work is due. A convolution that has absorbed a Relu stems from the Relu, whose output it
    /// computes, but it still does the work of the convolution.
    NodeId worker = none;
    std::string_view op_type = {};  ///< For messages: the operator of `node`,
    int index = 0;                  ///< and its position in its graph or function.
};

template <class Spec>
inline constexpr Spec default_spec = {};

struct Node {
    std::string_view name;
    std::string_view op_type;
    std::string_view domain;
    NodeSource source;
    int version = latest_opset;  ///< The opset imported for the domain, or 0.
    Vector<ValueId> inputs;      ///< `none` where an optional one is left out.
    Vector<ValueId> outputs;
    Attributes attributes;
    const ParamsBox* spec = nullptr;  ///< Of an operator that no file can name: what its rule has decided.
    Vector<BlockId> subgraphs;        ///< Those of the attributes, in their order.
    Vector<ValueId> captures;         ///< The outer values that the subgraphs read.
    BlockId block = none;
    const OpDefinition* op = nullptr;
    uint64_t kind = 0;  ///< 0 for a node that rewrites must leave alone.
    bool is_dead = false;
    bool is_kept = false;              ///< It runs for its effect, though nothing reads its outputs.
    bool is_faulty = false;            ///< In a subgraph: inference refused it, which only matters if it is reached.
    const char* why_on_cpu = nullptr;  ///< Once it has been placed: why the device does not run it.

    /// `Spec` is that of the node's operator. A node that was given none has the default one.
    template <class Spec>
    constexpr const Spec& spec_as() const {
        return spec != nullptr ? static_cast<const BoxOf<Spec>*>(spec)->value : default_spec<Spec>;
    }

    constexpr bool is(OpName op_name) const { return kind == op_name.kind; }
    constexpr int input_count() const { return static_cast<int>(inputs.size()); }
    constexpr int output_count() const { return static_cast<int>(outputs.size()); }
    constexpr ValueId input(int index) const { return index < input_count() ? inputs[index] : none; }
    constexpr ValueId output(int index = 0) const { return index < output_count() ? outputs[index] : none; }

    friend ONNXLITE_COLD constexpr void describe(Error& error, const Node* node) {
        note_culprit(error, node->source.node);
        error.append("node ");
        if (node->name.empty()) {
            error.append("#");
            error.append(node->source.index);
        } else {
            error.append(Quoted{node->name});
        }
        error.append(" of type ");
        error.append(Quoted{node->source.op_type});
    }
};

/// The main graph, a subgraph or the prologue.
struct Block {
    Vector<NodeId> nodes;  ///< In an order that can run, once sorted. `Graph::nodes` keeps the file's order.
    Vector<ValueId> inputs;
    Vector<ValueId> outputs;
    Vector<ValueId> captures;    ///< The outer values that it reads, apart from constants.
    Vector<int> capture_places;  ///< Where each stands in the `captures` of the subgraph's node.
};

struct Graph {
    static constexpr BlockId main = 0;
    static constexpr BlockId prologue = 1;  ///< The nodes that depend on constants alone, and run once.

    StableVector<Value> values;
    StableVector<Node> nodes;
    Vector<FileNode> file_nodes;  ///< For the first `nodes`, which were imported. Passes add the others.
    StableVector<Block> blocks;
    StableVector<Constant> constants;
    Vector<Formula> formulas;
    StableVector<Vector<char>> texts;
    StableVector<OwnedParams> specs;
    Vector<std::string_view> output_names;  ///< Passes may replace the main block's outputs; these stay.
    Vector<Tie> ties;
    Vector<CacheTie> caches;  ///< For each of an Executor's `Options::state`.
    int backend_note = none;  ///< What the rules of a back end have found out about the whole graph.
    int symbol_count = 0;
    bool fills_partly = false;  ///< It is planned for the most steps of a stream, and a run may have fewer.

    ONNXLITE_COLD constexpr Graph() {
        blocks.add();
        blocks.add();
    }

    constexpr bool has_subgraphs() const { return blocks.size() > prologue + 1; }

    constexpr NodeId imported_count() const { return static_cast<NodeId>(file_nodes.size()); }

    /// The file lists it in the main graph itself.
    constexpr bool is_top_level(NodeId id) const { return id < imported_count() && file_nodes[id].parent == none; }

    /// Adds a node of the file, before any pass has added one. `index` is its position in its list.
    constexpr NodeId add_imported(const FileNode& place, int index) {
        const NodeId id = nodes.add();
        nodes[id].source = {id, id, {}, index};
        file_nodes.push_back(place);
        return id;
    }

    constexpr ValueId resolve(ValueId id) const {
        while (id != none && values[id].replaced_by != none) {
            id = values[id].replaced_by;
        }
        return id;
    }

    /// Its elements are there before any run.
    constexpr bool is_ready(ValueId id) const { return values[id].constant != none || values[id].is_precomputed; }

    constexpr const Constant& constant_of(ValueId id) const { return constants[values[id].constant]; }

    ONNXLITE_COLD constexpr ValueId add_value(std::string_view name = {}) {
        const ValueId id = values.add();
        values[id].name = name;
        return id;
    }

    ONNXLITE_COLD constexpr Constant& make_constant(ValueId id, Constant::Origin origin) {
        values[id].constant = constants.add();
        values[id].is_constant = true;
        constants[values[id].constant].origin = origin;
        return constants[values[id].constant];
    }

    /// Makes the value a tensor of a file, which is opened once it is known to be used.
    constexpr void store(ValueId id, Constant::Origin origin, const Message& message) {
        Constant& constant = make_constant(id, origin);
        constant.message = message;
        constant.is_open = false;
    }

    /// A copy that lives as long as the graph.
    ONNXLITE_COLD constexpr std::string_view keep_text(std::string_view text) {
        Vector<char>& copy = texts[texts.add()];
        copy.assign(text.data(), text.size());
        return {copy.data(), copy.size()};
    }

    /// A constant from the bits of its elements.
    ONNXLITE_COLD constexpr ValueId add_literal(DataType type, const Shape& shape, Vector<uint64_t> words) {
        const ValueId id = add_value();
        TensorInfo& info = values[id].info;
        info.type = type;
        info.set_shape(shape);
        if (info.carry_values()) {
            for (size_t i = 0; i < words.size(); ++i) {
                info.values[i] = carried_from_bits(type, words[i]);
            }
        }
        make_constant(id, Constant::Origin::Literal).words = std::move(words);
        return id;
    }

    /// A constant with the elements that `info` knows.
    ONNXLITE_COLD constexpr ValueId add_literal(const TensorInfo& info) {
        Vector<uint64_t> words(info.values.size());
        for (size_t i = 0; i < words.size(); ++i) {
            words[i] = bits_of_carried(info.type, info.values[i]);
        }
        return add_literal(info.type, info.shape(), std::move(words));
    }

    /// A constant as one row, and the same value for all its reshaped views. Elements of 2 or 4 bits that the file has
    /// as raw data stay packed, in a row of uint8, unless they are replaceable: new weights reach only the constants
    /// that the import has made. Any other value is returned as it is.
    ONNXLITE_COLD constexpr ValueId stored_bytes(ValueId id) {
        if (id == none || values[id].constant == none) {
            return id;
        }
        Constant& constant = constants[values[id].constant];
        if (constant.flat_value != none) {
            return constant.flat_value;
        }
        constant.flat_value = add_value(values[id].name);
        Value& flat = values[constant.flat_value];
        flat.is_constant = true;
        flat.constant = values[id].constant;
        flat.info.type = values[id].info.type;
        flat.info.set_shape(Dims{values[id].info.count()});
        const bool is_raw = constant.origin == Constant::Origin::Stored && !constant.elements.raw().empty();
        if (is_raw && !constant.is_replaceable && facts_of(flat.info.type).stored_bits < 8) {
            make_constant(constant.flat_value, Constant::Origin::Stored).elements = constant.elements.as_bytes();
            flat.info.type = DataType::UInt8;
            flat.info.dims[0] = constant.elements.raw().size();
        }
        return constant.flat_value;
    }

    /// A constant that follows from others. Layers that share their weights get the same one.
    constexpr ValueId add_computed(DataType type, const Shape& shape, Formula formula) {
        const ValueId source = formula.operands[0].value;
        if (source != none) {
            const int last = constant_of(source).last_reader;
            if (last != none && formulas[last].is_same_as(formula) &&
                values[formulas[last].result].info.admits(shape)) {
                return formulas[last].result;
            }
            constants[values[source].constant].last_reader = static_cast<int>(formulas.size());
        }
        const ValueId id = add_value();
        values[id].info.type = type;
        values[id].info.set_shape(shape);
        make_constant(id, Constant::Origin::Computed).formula = static_cast<int>(formulas.size());
        formula.result = id;
        formulas.push_back(formula);
        return id;
    }

    /// Gives each unknown dimension a symbol, so that values computed from this one are known to share its sizes.
    constexpr void name_unknown_dims(TensorInfo& info) {
        for (Dim& dim : info.dims) {
            if (dim.is_unknown()) {
                dim = Dim::symbol(symbol_count++);
            }
        }
    }

    /// Calls `visit(block)` for a block and the subgraphs of its nodes, outer ones first.
    ONNXLITE_COLD constexpr void for_each_block(BlockId id, const auto& visit) const {
        visit(id);
        for (const NodeId node : blocks[id].nodes) {
            for (const BlockId subgraph : nodes[node].subgraphs) {
                for_each_block(subgraph, visit);
            }
        }
    }
};

}  // namespace onnxlite::detail

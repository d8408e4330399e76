// Finds out how a language model wants to be run: what its inputs mean, where its cache is, and how long a text may be.
#pragma once

#include "onnxlite/exec/setup.hpp"
#include "onnxlite/graph/import.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/passes/pipeline.hpp"

namespace onnxlite::detail {

enum class InputRole : uint8_t { Ids, Mask, Positions, HasPast, LogitCount };

struct DecoderInput {
    std::string_view name;
    InputRole role = InputRole::Ids;
    DataType type = DataType::Undefined;
    int rank = 0;
};

/// As onnxruntime-genai, Optimum and Transformers.js name them. The rank is for a file that declares none.
inline constexpr DecoderInput known_decoder_inputs[] = {
    {"input_ids", InputRole::Ids, DataType::Int64, 2},
    {"attention_mask", InputRole::Mask, DataType::Int64, 2},
    {"position_ids", InputRole::Positions, DataType::Int64, 2},
    {"cache_position", InputRole::Positions, DataType::Int64, 1},
    {"use_cache_branch", InputRole::HasPast, DataType::Bool, 1},
    {"num_logits_to_keep", InputRole::LogitCount, DataType::Int64, 0},
};

/// How many tokens a run may read.
enum class Reading : uint8_t {
    Pieces,      ///< Any number.
    WholeOrOne,  ///< Any number if the cache is empty, and otherwise one.
    One,
};

struct DecoderLayout {
    Vector<DecoderInput> inputs;
    std::vector<State> cache;
    size_t vocabulary_size = 0;
    size_t max_length = std::numeric_limits<size_t>::max();
    Reading reading = Reading::Pieces;

    /// A text of more tokens gets other rotary tables, for all of its positions (LongRoPE).
    size_t short_length = std::numeric_limits<size_t>::max();
};

/// A window's cache that forgets the oldest tokens could not be rewound. One that keeps them gives the same results.
ONNXLITE_LAZY ONNXLITE_COLD void keep_whole_cache(Graph& graph) {
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
        Node& node = graph.nodes[id];
        if (node.op_type == "GroupQueryAttention" && node.attributes.has("sliding_window_cache")) {
            node.attributes.set({"sliding_window_cache", 0});
        }
    }
}

/// Reads a lowered copy of the graph. The file's nodes are still in it, now with the shapes of their operands.
ONNXLITE_LAZY
class DecoderSurvey {
public:
    DecoderSurvey(DecoderLayout& layout, Error& error) : layout_(layout), error_(error) {}

    ONNXLITE_COLD bool read(const Model& model, const Setup& setup) {
        ExternalFiles files(model);
        if (const Result<void> unchanged = files.check_unchanged(); !unchanged) {
            error_ = unchanged.error();
            return false;
        }
        if (!import_model(model, {.limits = setup.options.limits}, graph_, error_) || !find_logits()) {
            return false;
        }
        keep_whole_cache(graph_);
        const PassOptions options{.optimize = false, .limits = setup.options.limits};
        Sweeper sweeper(graph_, setup.registry, options, error_);
        if (!check_and_lower(sweeper, files.reader(), error_)) {
            return false;
        }
        read_nodes();
        const Vector<ValueId>& inputs = graph_.blocks[Graph::main].inputs;
        return std::all_of(inputs.begin(), inputs.end(), [&](ValueId id) { return read_input(id); }) &&
               read_vocabulary(model) && check_complete();
    }

private:
    const TensorInfo& info(ValueId id) const { return graph_.values[graph_.resolve(id)].info; }

    /// Counts from the back. Unknown for an operand that is left out.
    Dim dim(ValueId id, int axis) const {
        return id != none && info(id).rank() >= -axis ? info(id).dims[info(id).rank() + axis] : Dim::unknown();
    }

    ValueId output(std::string_view name) const {
        const int index = outputs_.find(name);
        return index != NameMap::absent ? graph_.blocks[Graph::main].outputs[index] : none;
    }

    ONNXLITE_COLD bool find_logits() {
        for (size_t i = 0; i < graph_.output_names.size(); ++i) {
            outputs_.insert(graph_.output_names[i], static_cast<int>(i));
        }
        return output("logits") != none ||
               fail(error_, ErrorCode::InvalidArgument, "this is not a language model: it has no output 'logits'");
    }

    ONNXLITE_COLD void read_nodes() {
        head_sizes_.resize(static_cast<size_t>(graph_.values.size()), Dim::unknown());
        for (NodeId id = 0; id < graph_.imported_count(); ++id) {
            const Node& node = graph_.nodes[id];
            if (node.op == nullptr) {
                continue;
            }
            if (node.op_type == "GroupQueryAttention") {
                read_head_size(node);
                read_rotary_table(node.input(7));
            } else if (node.op_type == "RotaryEmbedding") {
                read_rotary_table(node.input(node.domain.empty() ? 1 : 2));
            } else if (node.op_type == "Gather" && node.attributes.integer("axis") == 0 && is_position(node.input(1))) {
                bound_length_by(node.input(0));
            }
        }
    }

    /// onnxruntime-genai leaves the size of a head free in the cache, but the width of the queries gives it away.
    void read_head_size(const Node& node) {
        constexpr int64_t most_heads = 1 << 20;
        const int64_t heads = std::clamp<int64_t>(node.attributes.integer("num_heads"), 1, most_heads);
        const int64_t cache_heads = std::clamp<int64_t>(node.attributes.integer("kv_num_heads"), 1, most_heads);
        const Dim width = dim(node.input(0), -1);
        for (const ValueId past : {node.input(3), node.input(4)}) {
            if (past != none && width.is_known()) {
                head_sizes_[past] = width.value() / (node.input(1) != none ? heads : heads + 2 * cache_heads);
            }
        }
    }

    bool is_position(ValueId id) const {
        const Value* value = &graph_.values[graph_.resolve(id)];
        while (value->producer != none && graph_.nodes[value->producer].op->schema->reshapes) {
            value = &graph_.values[graph_.resolve(graph_.nodes[value->producer].input(0))];
        }
        return value->name == "position_ids";
    }

    const Node* producer(ValueId id, OpName op_name) const {
        const NodeId node = id != none ? graph_.values[graph_.resolve(id)].producer : none;
        return node != none && graph_.nodes[node].is(op_name) ? &graph_.nodes[node] : nullptr;
    }

    /// onnxruntime-genai chooses between two tables with If(Greater(length of the text, a number)).
    ONNXLITE_COLD void read_rotary_table(ValueId table) {
        const Node* choice = producer(table, "If");
        const Node* test = choice != nullptr ? producer(choice->input(0), "Greater") : nullptr;
        if (test == nullptr) {
            return bound_length_by(table);
        }
        const TensorInfo& limit = info(test->input(1));
        if (limit.type != DataType::Int64 || limit.values.size() != 1 || !limit.values[0].is_known() ||
            limit.values[0].value() < 1) {
            return;
        }
        layout_.short_length = static_cast<size_t>(limit.values[0].value());
        const auto slot =
            std::find(choice->outputs.begin(), choice->outputs.end(), graph_.resolve(table)) - choice->outputs.begin();
        const ValueId first = graph_.blocks[choice->subgraphs[0]].outputs[slot];
        const ValueId second = graph_.blocks[choice->subgraphs[1]].outputs[slot];
        if (dim(first, -2).is_known() && dim(second, -2).is_known()) {
            bound_length_by(dim(first, -2).value() > dim(second, -2).value() ? first : second);
        }
    }

    /// The table has a row for each position.
    void bound_length_by(ValueId table) {
        if (table != none && graph_.values[graph_.resolve(table)].is_constant && info(table).rank() == 2 &&
            dim(table, -2).is_known()) {
            layout_.max_length = std::min(layout_.max_length, static_cast<size_t>(dim(table, -2).value()));
        }
    }

    ONNXLITE_COLD bool read_input(ValueId id) {
        const std::string_view name = graph_.values[id].name;
        for (const std::string_view prefix : {"past_key_values", "past"}) {
            const std::string present =
                name.starts_with(prefix) ? "present" + std::string(name.substr(prefix.size())) : "";
            if (name.starts_with(prefix) && output(present) != none) {
                return read_state(id, present);
            }
        }
        for (const DecoderInput& known : known_decoder_inputs) {
            if (known.name == name) {
                return read_known_input(known, id);
            }
        }
        return graph_.values[id].uses == 0 ||
               fail(error_, ErrorCode::Unsupported, "a generator has no value for the input ", Quoted{name},
                    "; run this model with an Executor");
    }

    ONNXLITE_COLD bool read_known_input(const DecoderInput& known, ValueId id) {
        const TensorInfo& declared = info(id);
        const int rank = declared.ranked ? declared.rank() : known.rank;
        const bool is_narrow = known.type == DataType::Int64 && declared.type == DataType::Int32;
        const bool is_flags = known.role == InputRole::Mask && declared.type == DataType::Bool;
        if (rank > 2 || (declared.type != known.type && !is_narrow && !is_flags)) {
            return fail(error_, ErrorCode::Unsupported, "the input ", Quoted{known.name}, " is ", &declared,
                        "; expected ", known.type, " of rank ", known.rank);
        }
        layout_.inputs.push_back({known.name, known.role, declared.type, rank});
        if (known.role == InputRole::Ids && dim(id, -1) == 1) {
            layout_.reading = Reading::One;
            // A longer text would have to start with one run of many tokens.
            layout_.max_length = std::min(layout_.max_length, layout_.short_length);
        }
        // The branch with a past was traced on one token, and may lack the mask that several need.
        if (known.role == InputRole::HasPast && layout_.reading == Reading::Pieces) {
            layout_.reading = Reading::WholeOrOne;
        }
        return true;
    }

    /// The first free dimension is the batch, unless it is the last but one, which is the length.
    ONNXLITE_COLD bool read_state(ValueId id, const std::string& present) {
        const TensorInfo& past = info(id);
        Shape empty;
        bool has_batch = false;
        for (int axis = -past.rank(); axis < 0; ++axis) {
            Dim size = dim(id, axis);
            if (!size.is_known() && axis == -1) {
                size = head_sizes_[id].is_known() ? head_sizes_[id] : dim(output(present), -1);
            } else if (!size.is_known() && axis == -2 && past.rank() > 2) {
                size = 0;
            } else if (!size.is_known() && !std::exchange(has_batch, true)) {
                size = 1;
            }
            empty.push_back(size.is_known() ? size.value() : -1);
        }
        if (!past.ranked || !empty.is_valid()) {
            return fail(error_, ErrorCode::Unsupported, "the cache ", Quoted{graph_.values[id].name}, " is ", &past,
                        ", and the graph does not show its sizes");
        }
        layout_.cache.push_back({present, std::string(graph_.values[id].name), empty});
        return true;
    }

    ONNXLITE_COLD bool read_vocabulary(const Model& model) {
        Dim size = dim(output("logits"), -1);
        for (const ValueInfoView declared : model.graph().outputs()) {
            if (!size.is_known() && declared.name() == "logits") {
                const TensorInfo logits = info_from_type(declared.type());
                size = logits.dims.empty() ? size : logits.dims.back();
            }
        }
        if (!size.is_known() || size.value() < 1 || size.value() > std::numeric_limits<int32_t>::max()) {
            return fail(error_, ErrorCode::Unsupported, "the output 'logits' is ", &info(output("logits")),
                        "; expected the size of the vocabulary as its last dimension");
        }
        layout_.vocabulary_size = static_cast<size_t>(size.value());
        return true;
    }

    ONNXLITE_COLD bool check_complete() const {
        const auto is_ids = [](const DecoderInput& input) { return input.role == InputRole::Ids; };
        if (std::none_of(layout_.inputs.begin(), layout_.inputs.end(), is_ids)) {
            return fail(error_, ErrorCode::InvalidArgument,
                        "this is not a language model: it has no input 'input_ids'");
        }
        return !layout_.cache.empty() ||
               fail(error_, ErrorCode::InvalidArgument,
                    "the model has no cache among its inputs; export it with --task text-generation-with-past");
    }

    DecoderLayout& layout_;
    Error& error_;
    Graph graph_;
    NameMap outputs_;
    Vector<Dim> head_sizes_;  // For each value.
};

}  // namespace onnxlite::detail

// How a graph writes and reads the state that may be an attention's cache.
#pragma once

#include "onnxlite/backends/cpu/cache/cached_attention.hpp"
#include "onnxlite/ops/attention/attention.hpp"
#include "onnxlite/passes/attention_operands.hpp"

namespace onnxlite::detail {

/// What one path through the Ifs makes of a state.
struct CacheWrite {
    enum Kind : uint8_t {
        Keep,     ///< The output is the input.
        Extend,   ///< By a Concat, or by an Attention with a past.
        Restart,  ///< The output is any other value.
    };

    int tie = none;
    Kind kind = Keep;
    BlockId block = none;
    int slot = 0;            ///< Among the outputs of the block.
    ValueId present = none;  ///< That output, before any cast.
    ValueId rows = none;     ///< The new ones.
    ValueId start = none;    ///< The output of its ExtendCache, once there is one,
    Shape perm = {};         ///< and how that permutes what `rows` has then become.
};

/// A value as a cache whose axes are permuted, and whose heads are repeated.
struct CacheView {
    int write = none;
    Shape perm;
    int64_t repeat = 1;
    double scale = 1;
    bool is_merged = false;  ///< That is then brought to [batch, length, heads * depth].
};

/// The writes of the ties, and the means to follow a value back to one.
ONNXLITE_LAZY
class CacheWrites {
public:
    explicit CacheWrites(Lowering& lowering)
        : lowering_(lowering), graph_(lowering.graph()), write_of_(static_cast<size_t>(graph_.values.size()), none) {}

    Vector<CacheWrite> writes;

    /// The outputs of Ifs that only hand a state on, with its tie.
    Vector<std::pair<ValueId, int>> handed_on;

    /// Finds the writes behind an output of a block. False if one cannot be done in place.
    ONNXLITE_COLD bool trace(int tie, BlockId block, int slot) {
        const ValueId output = graph_.blocks[block].outputs[slot];
        const ValueId past = graph_.caches[tie].input;
        const bool is_half = graph_.values[past].info.type == DataType::Float16;
        const ValueId present = is_half ? before_casts(output) : output;
        if (present == past) {
            writes.push_back({tie, CacheWrite::Keep, block, slot, past});
            return true;
        }
        const NodeId producer = graph_.values[present].producer;
        if (producer == none || graph_.nodes[producer].block != block || graph_.nodes[producer].is_faulty ||
            write_at(present) != none) {
            return false;
        }
        const Node& node = graph_.nodes[producer];
        const auto index =
            static_cast<int>(std::find(node.outputs.begin(), node.outputs.end(), present) - node.outputs.begin());
        if (node.is("If")) {
            handed_on.push_back({present, tie});
            return present == output && trace(tie, node.subgraphs[0], index) && trace(tie, node.subgraphs[1], index);
        }
        const auto is_past = [&](ValueId id) { return (is_half ? before_casts(id) : id) == past; };
        const int64_t axis = node.attributes.integer("axis");
        ValueId rows = none;
        if (node.is("Concat") && node.input_count() == 2 && (axis == 2 || axis == -2) && is_past(node.input(0))) {
            rows = node.input(1);
        } else if (node.is("Attention") && (index == 1 || index == 2) &&
                   is_past(node.input(AttentionShapes::PastKey + index - 1))) {
            rows = node.input(index);
        }
        const CacheWrite::Kind kind = rows != none ? CacheWrite::Extend : CacheWrite::Restart;
        write_of_[present] = static_cast<int>(writes.size());
        writes.push_back({tie, kind, block, slot, present, rows != none ? rows : present});
        return graph_.values[present].info.rank() == 4 && graph_.values[writes.back().rows].info.ranked;
    }

    /// The write whose `present` this is, unless it keeps the past.
    int write_at(ValueId id) const {
        return id != none && id < static_cast<int>(write_of_.size()) ? write_of_[id] : none;
    }

    /// Follows an input of the node back. `write` is `none` unless that leads to a cache whose sizes are known.
    ONNXLITE_COLD CacheView view_of(const Node& node, ValueId id, const FusedAttention::Operand* known = nullptr) {
        Rewriter rewriter(lowering_, node);
        const bool is_merged = rewriter.info(id).rank() == 3 && known == nullptr;
        AttentionOperand operand(rewriter, is_merged ? before_merging(rewriter, before_casts(id)) : id);
        if (operand.perm.rank() != 4) {
            return {};
        }
        if (is_merged) {
            operand.perm = {0, 2, 1, 3};
        } else if (known != nullptr) {
            operand.perm = known->perm;
            operand.repeat = known->repeat;
        }
        double scale = 1;
        bool is_cast = is_merged && before_casts(id) != id;
        for (operand.look_back(rewriter, &scale, false); before_casts(operand.value) != operand.value;
             operand.look_back(rewriter, &scale, false)) {
            operand.value = before_casts(operand.value);
            is_cast = true;
        }
        // Looking back may have added a Squeeze, which is no cache.
        for (const NodeId added : lowering_.take_kept()) {
            graph_.nodes[added].is_dead = true;
        }
        const int write = readable_write(operand.value, node.block);
        const Dims& dims = rewriter.info(operand.value).dims;
        if (write == none || !dims[1].is_known() || !dims[3].is_known() ||
            (is_merged && !(operand.perm == Shape{0, 1, 2, 3})) ||
            (is_cast && rewriter.info(graph_.caches[writes[write].tie].input).type != DataType::Float16)) {
            return {};
        }
        return {write, operand.perm, operand.repeat, scale, is_merged};
    }

    /// The keys (0) or the values (1) of an attention, if they are a cache as it is.
    ONNXLITE_COLD CacheView operand_of(const Node& node, int which) {
        if (node.is("Attention") && node.input(AttentionShapes::PastKey) != none) {
            const int write = write_at(node.output(1 + which));
            const bool is_extended = write != none && writes[write].kind == CacheWrite::Extend;
            return is_extended ? view_of(node, node.output(1 + which)) : CacheView();
        }
        const bool is_fused = node.is("onnxlite.FusedAttention");
        const CacheView view = view_of(node, node.input(1 + which),
                                       is_fused ? &node.spec_as<FusedAttention::Spec>().operands[1 + which] : nullptr);
        const bool is_split_alike =
            !view.is_merged || heads_of(view) * view.repeat == node.attributes.integer("kv_num_heads");
        return view.perm == Shape{0, 1, 2, 3} && is_split_alike && (which == 0 || view.scale == 1) ? view : CacheView();
    }

    Dim heads_of(const CacheView& view) const { return graph_.values[writes[view.write].present].info.dims[1]; }

private:
    /// The value of four dimensions whose last two a Reshape merges, or `none`.
    static ValueId before_merging(const Rewriter& rewriter, ValueId id) {
        const Node* node = rewriter.producer(id, "Reshape");
        const Dims& split = rewriter.info(node != nullptr ? node->input(0) : none).dims;
        const Dims& merged = rewriter.info(id).dims;
        const bool fits = split.size() == 4 && split[0] == merged[0] && split[2] * split[3] == merged[2];
        return fits && merged[2].is_known() ? node->input(0) : none;
    }

    /// Between float and float16.
    ValueId before_casts(ValueId id) const {
        const auto is_plain_float = [&](ValueId value) {
            const DataType type = graph_.values[value].info.type;
            return type == DataType::Float || type == DataType::Float16;
        };
        while (id != none && graph_.values[id].producer != none) {
            const Node& node = graph_.nodes[graph_.values[id].producer];
            if (!node.is("Cast") || !is_plain_float(id) || !is_plain_float(node.input(0))) {
                break;
            }
            id = node.input(0);
        }
        return id;
    }

    /// A block may read what it has extended, or what it keeps.
    int readable_write(ValueId id, BlockId block) const {
        for (int i = 0; i < static_cast<int>(writes.size()); ++i) {
            if (writes[i].present == id && writes[i].block == block && writes[i].kind != CacheWrite::Restart) {
                return i;
            }
        }
        return none;
    }

    Lowering& lowering_;
    Graph& graph_;
    Vector<int> write_of_;  // For each value.
};

}  // namespace onnxlite::detail

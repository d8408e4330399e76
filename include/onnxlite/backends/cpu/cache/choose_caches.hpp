// Decides which state can be a PagedCache: that whose elements only attentions read.
#pragma once

#include "onnxlite/backends/cpu/cache/cache_writes.hpp"

namespace onnxlite::detail {

/// A CachedAttention can do its work, given the caches.
ONNXLITE_COLD inline bool can_attend_on_pages(const Graph& graph, const Node& node) {
    const bool is_fused = node.is("onnxlite.FusedAttention");
    if ((!is_fused && !node.is("Attention")) || node.output() == none) {
        return false;
    }
    const TensorInfo& q = graph.values[node.input(0)].info;
    const TensorInfo& y = graph.values[node.output()].info;
    if (q.type != DataType::Float || !q.ranked || y.rank() != q.rank()) {
        return false;
    }
    if (is_fused) {
        // The queries must not be broadcast.
        const auto& spec = node.spec_as<FusedAttention::Spec>();
        bool fits = q.rank() == 4;
        for (int axis = 0; fits && axis < 3; ++axis) {
            const Dim size = q.dims[spec.operands[0].perm[spec.y_perm[axis]]];
            fits = size != 1 || y.dims[axis] == 1 || !y.dims[axis].is_known();
        }
        return fits;
    }
    const auto is_read = [&](int index) {
        return node.output(index) != none && graph.values[node.output(index)].uses > 0;
    };
    const bool has_past = node.input(AttentionShapes::PastKey) != none;
    return node.input(AttentionShapes::Lengths) == none && !is_read(3) && (has_past || !(is_read(1) || is_read(2)));
}

/// A value is hollow if it would have no elements: the past, the present, and whatever merely moves them on the way to
/// an attention. Anything else that reads one refuses its tie, and so the tie that is read together with that.
ONNXLITE_LAZY
class CacheChoice {
public:
    CacheChoice(Graph& graph, CacheWrites<>& found)
        : graph_(graph),
          found_(found),
          owners_(static_cast<size_t>(graph.values.size()), none),
          roles_(graph.caches.size(), CacheRole::None),
          is_refused_(graph.caches.size(), true) {}

    /// Sets the `role` of the ties.
    ONNXLITE_COLD void choose() {
        for (int tie = 0; tie < static_cast<int>(graph_.caches.size()); ++tie) {
            const CacheTie& state = graph_.caches[tie];
            if (state.may_be_paged && state.role == CacheRole::None) {
                owners_[state.input] = tie;
                is_refused_[tie] = !found_.trace(tie, Graph::main, state.output);
            }
        }
        for (const CacheWrite& write : found_.writes) {
            if (write.kind == CacheWrite::Extend) {
                owners_[write.present] = write.tie;
            }
        }
        for (const auto& [value, tie] : found_.handed_on) {
            refuse(owners_[value]);
            is_refused_[tie] = is_refused_[tie] || owners_[value] != none;
            owners_[value] = tie;
        }
        graph_.for_each_block(Graph::main, [&](BlockId block) { check_block(block); });
        refuse_partners();
        for (size_t tie = 0; tie < roles_.size(); ++tie) {
            graph_.caches[tie].role = is_refused_[tie] ? graph_.caches[tie].role : roles_[tie];
        }
    }

private:
    int owner_of(ValueId id) const { return id != none ? owners_[id] : none; }

    void refuse(int tie) {
        if (tie != none) {
            is_refused_[tie] = true;
        }
    }

    ONNXLITE_COLD void check_block(BlockId id) {
        const Block& block = graph_.blocks[id];
        for (const NodeId node : block.nodes) {
            check_node(graph_.nodes[node]);
        }
        for (int slot = 0; slot < static_cast<int>(block.outputs.size()); ++slot) {
            const int tie = owner_of(block.outputs[slot]);
            if (tie != none && !is_state_output(tie, id, slot)) {
                refuse(tie);
            }
        }
    }

    bool is_state_output(int tie, BlockId block, int slot) const {
        if (block == Graph::main) {
            return graph_.caches[tie].output == slot;
        }
        for (const auto& [value, owner] : found_.handed_on) {
            const Node& node = graph_.nodes[graph_.values[value].producer];
            if (owner == tie && node.output(slot) == value &&
                (node.subgraphs[0] == block || node.subgraphs[1] == block)) {
                return true;
            }
        }
        return false;
    }

    ONNXLITE_COLD void check_node(const Node& node) {
        if (std::all_of(node.inputs.begin(), node.inputs.end(), [&](ValueId id) { return owner_of(id) == none; })) {
            return;
        }
        const uint32_t harmless = harmless_inputs(node);
        for (int i = 0; i < node.input_count(); ++i) {
            if (i >= 32 || ((harmless >> i) & 1) == 0) {
                refuse(owner_of(node.inputs[i]));
            }
        }
    }

    /// A bit for each input that may be hollow.
    ONNXLITE_COLD uint32_t harmless_inputs(const Node& node) {
        const int tie = owner_of(node.input(0));
        if (can_attend_on_pages(graph_, node)) {
            const bool has_past = node.is("Attention") && node.input(AttentionShapes::PastKey) != none;
            return pair_up(node) ? 3U << (has_past ? AttentionShapes::PastKey : AttentionShapes::K) : 0;
        }
        if (tie == none || node.kind == 0) {
            return 0;
        }
        if (node.is("Shape")) {
            return node.input(0) == graph_.caches[tie].input || found_.view_of(node, node.input(0)).write != none ? 1
                                                                                                                  : 0;
        }
        const int write = found_.write_at(node.output());
        if (write != none) {
            return found_.writes[write].kind == CacheWrite::Extend ? 1 : 0;
        }
        const bool moves = node.op->schema->reshapes || node.is("Cast") || node.is("Transpose") || node.is("Expand") ||
                           node.is("Tile") || node.is("Mul") || node.is("Div");
        if (moves) {
            owners_[node.output()] = tie;
        }
        return moves ? 1 : 0;
    }

    bool pair_up(const Node& node) {
        const CacheView keys = found_.operand_of(node, 0);
        const CacheView values = found_.operand_of(node, 1);
        if (keys.write == none || values.write == none || keys.repeat != values.repeat ||
            found_.heads_of(keys) != found_.heads_of(values)) {
            return false;
        }
        pairs_.push_back({found_.writes[keys.write].tie, found_.writes[values.write].tie});
        assign(pairs_.back().first, CacheRole::Keys);
        assign(pairs_.back().second, CacheRole::Values);
        return true;
    }

    void assign(int tie, CacheRole role) {
        if (std::exchange(roles_[tie], role) == (role == CacheRole::Keys ? CacheRole::Values : CacheRole::Keys)) {
            refuse(tie);
        }
    }

    void refuse_partners() {
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (const auto& [keys, values] : pairs_) {
                has_changed = has_changed || is_refused_[keys] != is_refused_[values];
                is_refused_[keys] = is_refused_[values] = is_refused_[keys] || is_refused_[values];
            }
        }
    }

    Graph& graph_;
    CacheWrites<>& found_;
    Vector<int> owners_;  // For each value, the tie of a hollow one.
    Vector<CacheRole> roles_;
    Vector<bool> is_refused_;
    Vector<std::pair<int, int>> pairs_;
};

}  // namespace onnxlite::detail

// Rewrites the writers and readers of the state that becomes a PagedCache. What lay between them then goes away.
#pragma once

#include "onnxlite/backends/cpu/attention/rotate_halves.hpp"
#include "onnxlite/backends/cpu/cache/cached_group_attention.hpp"
#include "onnxlite/backends/cpu/cache/choose_caches.hpp"
#include "onnxlite/backends/cpu/cache/plain_masks.hpp"
#include "onnxlite/graph/prune.hpp"
#include "onnxlite/ops/control/if.hpp"
#include "onnxlite/ops/shape/shape_of.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class CachePager {
public:
    explicit CachePager(Lowering& lowering) : lowering_(lowering), graph_(lowering.graph()), found_(lowering) {}

    ONNXLITE_COLD bool run() {
        CacheChoice<>(graph_, found_).choose();
        Vector<BlockId> blocks;
        graph_.for_each_block(Graph::main, [&](BlockId block) { blocks.push_back(block); });
        for (const BlockId block : blocks) {
            rewrite_block(block);
        }
        for (const CacheWrite& write : found_.writes) {
            if (is_paged(write.tie)) {
                CacheTie& tie = graph_.caches[write.tie];
                tie.result = graph_.values[graph_.blocks[Graph::main].outputs[tie.output]].info;
            }
        }
        replace_outputs();
        prune(graph_);
        spare_inference();
        return !lowering_.has_failed();
    }

private:
    bool is_paged(int tie) const { return graph_.caches[tie].role != CacheRole::None; }
    bool is_paged(const CacheView& view) const { return view.write != none && is_paged(found_.writes[view.write].tie); }

    /// Each state output becomes a number, which is enough to keep its writer in the graph.
    ONNXLITE_COLD void replace_outputs() {
        const ValueId zero = graph_.add_literal(DataType::Int64, {}, {0});
        for (const CacheWrite& write : found_.writes) {
            if (is_paged(write.tie)) {
                graph_.blocks[write.block].outputs[write.slot] = write.start != none ? write.start : zero;
            }
        }
        for (const auto& [value, tie] : found_.handed_on) {
            if (is_paged(tie)) {
                graph_.values[value].info = {.type = DataType::Int64, .ranked = true, .dims = {}, .values = {}};
            }
        }
    }

    /// Merged decoders lie under one If. Each token would have both inferred, for shapes that no node needs.
    ONNXLITE_COLD void spare_inference() {
        const Vector<ValueId>& results = graph_.blocks[Graph::main].outputs;
        const auto is_only_result = [&](ValueId id) {
            return id == none || graph_.values[id].uses == std::count(results.begin(), results.end(), id);
        };
        for (const auto& [value, tie] : found_.handed_on) {
            Node& node = graph_.nodes[graph_.values[value].producer];
            if (is_paged(tie) && node.block == Graph::main &&
                std::all_of(node.outputs.begin(), node.outputs.end(), is_only_result)) {
                node.attributes.set({ops::If::unplanned_mark, 1});
            }
        }
    }

    ONNXLITE_COLD void rewrite_block(BlockId id) {
        Vector<NodeId> order;
        const auto take_added = [&] {
            for (const NodeId added : lowering_.take_kept()) {
                order.push_back(added);
            }
        };
        for (const NodeId index : graph_.blocks[id].nodes) {
            const Node& node = graph_.nodes[index];
            Rewriter rewriter(lowering_, node);
            order.push_back(index);
            for (const ValueId output : node.outputs) {
                const int write = found_.write_at(output);
                if (write != none && is_paged(found_.writes[write].tie)) {
                    extend(rewriter, found_.writes[write]);
                }
            }
            take_added();
            if (node.is("Shape")) {
                measure(rewriter);
            } else if (can_attend_on_pages(graph_, node)) {
                attend(rewriter);
            }
            take_added();
        }
        graph_.blocks[id].nodes = std::move(order);
    }

    /// An operand of an Attention may be [batch, length, heads * depth].
    ONNXLITE_COLD static AttentionOperand split_heads(Rewriter& r, ValueId id, std::string_view heads) {
        const bool is_merged = r.info(id).rank() == 3;
        id = r.cast(id, DataType::Float);
        AttentionOperand operand(
            r, is_merged ? r.add("Reshape", {id, r.ints({0, 0, r.attributes().integer(heads), -1})}) : id);
        if (is_merged) {
            operand.perm = {0, 2, 1, 3};
        }
        operand.look_back(r, nullptr, true);
        return operand;
    }

    ONNXLITE_COLD static void extend(Rewriter& r, CacheWrite& write) {
        const AttentionOperand rows = split_heads(r, write.rows, "kv_num_heads");
        write.start = r.add<ExtendCache>({rows.value}, {write.tie, rows.perm, write.kind == CacheWrite::Restart});
        write.rows = rows.value;
        write.perm = rows.perm;
    }

    /// The sizes of a present follow from those of the past and of the new rows.
    ONNXLITE_COLD void measure(Rewriter& r) {
        const CacheView view = found_.view_of(r.node(), r.node().input(0));
        if (!is_paged(view) || r.in() == graph_.caches[found_.writes[view.write].tie].input) {
            return;
        }
        const CacheWrite& write = found_.writes[view.write];
        const ValueId past = graph_.caches[write.tie].input;
        const auto size = [&](ValueId id, int64_t axis) {
            return r.add("Shape", {id}, {{"start", axis}, {"end", axis + 1}});
        };
        const Dims& dims = r.info(write.present).dims;
        lengths_.resize(found_.writes.size(), Dim::unknown());
        lengths_[view.write] = view.perm[2] == 2 && !view.is_merged ? r.input().dims[2] : Dim::unknown();
        const auto part = [&](int64_t axis, int64_t factor) {
            if (axis == 1 || axis == 3) {
                return r.ints({dims[axis].value() * factor});
            }
            ValueId count = size(past, axis);
            if (write.kind == CacheWrite::Extend) {
                const ValueId fresh = size(write.rows, write.perm[axis]);
                count = axis == 0 ? fresh : r.add("Add", {count, fresh});
            }
            return factor != 1 ? r.add("Mul", {count, r.ints({factor})}) : count;
        };
        Vector<ValueId> parts{r.ints(Shape())};
        for (int axis = ShapeOf::bound(r, "start", 0); axis < ShapeOf::bound(r, "end", 4); ++axis) {
            if (view.is_merged) {
                parts.push_back(axis < 2 ? part(axis == 0 ? 0 : 2, 1) : part(3, dims[1].value() * view.repeat));
            } else {
                parts.push_back(part(view.perm[axis], axis == 1 ? view.repeat : 1));
            }
        }
        r.replace(r.out(), r.add("Concat", std::move(parts), {{"axis", 0}}));
    }

    ONNXLITE_COLD void attend(Rewriter& r) {
        const CacheView key_view = found_.operand_of(r.node(), 0);
        const CacheView value_view = found_.operand_of(r.node(), 1);
        if (!is_paged(key_view) || !is_paged(value_view)) {
            return;
        }
        const CacheWrite& keys = found_.writes[key_view.write];
        const CacheWrite& values = found_.writes[value_view.write];
        CachedAttention::Spec spec;
        spec.keys = keys.tie;
        spec.values = values.tie;
        spec.cache_heads = found_.heads_of(key_view).value();
        spec.plan.value_depth = r.info(values.present).dims[3].value();
        const bool is_fused = r.node().is("onnxlite.FusedAttention");
        const ValueId q = is_fused ? describe_fused(r, spec) : describe_standard(r, r.info(keys.present).dims[3], spec);
        spec.plan.scale *= key_view.scale;
        const ValueId first_mask = plain_mask(r, key_view.write, 0, spec);
        const ValueId second_mask = is_fused ? plain_mask(r, key_view.write, 1, spec) : none;
        const ValueId y = r.add<CachedAttention>({q, keys.start, values.start, first_mask, second_mask}, spec);
        const int64_t width = r.attributes().integer("q_num_heads") * spec.plan.value_depth;
        r.replace(r.out(), r.input().rank() == 3 ? r.add("Reshape", {y, r.ints({0, 0, width})}) : y);
    }

    ONNXLITE_COLD ValueId plain_mask(const Rewriter& r, int keys, int index, CachedAttention::Spec& spec) const {
        const ValueId mask = before_terms<>(r, r.in(3 + index), spec.plan.masks[index]);
        const ValueId whole = before_cutting(
            r, mask, [&](Dim size) { return static_cast<size_t>(keys) < lengths_.size() && size == lengths_[keys]; });
        spec.mask_may_be_long[index] = whole != none;
        return whole != none ? whole : mask;
    }

    /// These two return the queries.
    ONNXLITE_COLD static ValueId describe_fused(const Rewriter& r, CachedAttention::Spec& spec) {
        const auto& fused = r.spec<FusedAttention::Spec>();
        spec.q_perm = fused.operands[0].perm;
        spec.y_perm = fused.y_perm;
        FusedAttention::read_options(fused, spec.plan);
        return r.in();
    }

    ONNXLITE_COLD static ValueId describe_standard(Rewriter& r, Dim depth, CachedAttention::Spec& spec) {
        const AttentionOperand q = split_heads(r, r.in(), "q_num_heads");
        spec.q_perm = q.perm;
        spec.y_perm = r.input().rank() == 3 ? Shape{0, 2, 1, 3} : Shape{0, 1, 2, 3};
        spec.plan.depth = depth.value();
        ops::Attention::read_options(r, spec.plan);
        spec.follows_past = r.has_input(AttentionShapes::PastKey);
        spec.mask_may_be_short = true;
        return q.value;
    }

    Lowering& lowering_;
    Graph& graph_;
    CacheWrites<> found_;
    Vector<Dim> lengths_;  // For each write, the symbol that the latest Shape of its present has for the length.
};

ONNXLITE_LAZY bool page_caches(Lowering& lowering) {
    const auto is_open = [](const CacheTie& tie) { return tie.may_be_paged && tie.role == CacheRole::None; };
    const Vector<CacheTie>& ties = lowering.graph().caches;
    return std::none_of(ties.begin(), ties.end(), is_open) || CachePager<>(lowering).run();
}

/// What a decoder becomes. They come with Attention alone, since a Softmax is mostly no part of one.
using DecoderOps = OpSet<CachedAttention, CachedGroupAttention, ExtendCache, HideLength, RotateHalves>;

}  // namespace onnxlite::detail

// Turns products with float weights into MatMulNBits, and embedding tables into GatherBlockQuantized. Every other node
// stays as it is, so a language model keeps its attention operators.
#pragma once

#include <set>

#include "onnxlite/toolkit/quantize/block_coder.hpp"
#include "onnxlite/toolkit/quantize/selection.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class BlockQuantizer {
public:
    explicit BlockQuantizer(Quantization& job) : job_(job), coder_(job.rewriter, job.options.block_size) {}

    void quantize(edit::Graph& graph) {
        job_.rewriter.walk(graph, [&](edit::Node& node) {
            if (&node == graph.nodes.data()) {  // Only now does the rewriter know this graph's names.
                note_depths(graph);
            }
            for_each_subgraph(node, [&](edit::Graph& subgraph) { quantize(subgraph); });
            NodeRewriter r(node, 0, job_.rewriter);
            if (may_quantize(node, job_.options) && (node.is("Gather") ? quantize_table(r) : quantize_product(r))) {
                job_.rewriter.splice(std::move(r.added));
            }
        });
    }

private:
    struct Weight {
        const ValueFacts* facts = nullptr;
        int depth_axis = 0;

        int64_t depth() const { return known_size(facts->info, depth_axis); }
        int64_t columns() const { return known_size(facts->info, 1 - depth_axis); }
    };

    bool is_matrix_of_blocks(const Weight& weight) const {
        const TensorInfo& info = weight.facts->info;
        constexpr int64_t most_size = 1 << 24;  // Of MatMulNBits.
        return weight.facts->elements != nullptr && (info.type == DataType::Float || info.type == DataType::Float16) &&
               known_rank(info) == 2 && weight.depth() >= job_.options.block_size && weight.columns() > 0 &&
               std::max(weight.depth(), weight.columns()) <= most_size;
    }

    /// A head that is tied to the embedding table reads it through a Transpose.
    std::optional<Weight> weight_of_product(const edit::Node& node) const {
        const bool is_plain = node.integer("transA") == 0 && node.real("alpha", 1) == 1 && node.real("beta", 1) == 1;
        if (!node.is("MatMul") && !(node.is("Gemm") && is_plain)) {
            return std::nullopt;
        }
        Weight weight{&job_.rewriter.input(node, 1), node.integer("transB") != 0 ? 1 : 0};
        if (weight.facts->comes_from("Transpose")) {
            const edit::Node& transpose = *weight.facts->producer;
            const edit::Attribute* perm = transpose.attribute("perm");
            const bool turns = perm == nullptr || perm->ints == Int64s{1, 0};
            weight = {&job_.rewriter.input(transpose), turns ? 1 - weight.depth_axis : weight.depth_axis};
        }
        return is_matrix_of_blocks(weight) ? std::optional(weight) : std::nullopt;
    }

    void note_depths(const edit::Graph& graph) {
        for (const edit::Node& node : graph.nodes) {
            if (const std::optional<Weight> weight = weight_of_product(node)) {
                depths_.insert(weight->depth());
            }
        }
    }

    bool quantize_product(NodeRewriter& r) {
        const std::optional<Weight> weight = weight_of_product(r.node);
        const CodedBlocks* coded = weight ? coder_.code(*weight->facts, weight->depth_axis) : nullptr;
        if (coded == nullptr) {
            return false;
        }
        const bool rounds = !job_.options.float_inputs;
        const std::string y = r.add("MatMulNBits", {r.in(), coded->codes, coded->scales},
                                    {{"K", weight->depth()},
                                     {"N", weight->columns()},
                                     {"bits", 4},
                                     {"block_size", job_.options.block_size},
                                     {"accuracy_level", rounds ? 4 : 0}});
        r.added.back().domain = microsoft_domain;
        r.replace_by(r.has_input(2) ? r.add("Add", {y, r.in(2)}) : y);
        ++(rounds ? job_.report.integer_node_count : job_.report.stored_node_count);
        return true;
    }

    /// An embedding is as wide as the input of some product. Other tables, such as the sines of rotary positions, need
    /// their precision.
    bool quantize_table(NodeRewriter& r) {
        const Weight table{&job_.rewriter.input(r.node), 1};
        const int64_t block = job_.options.block_size;
        const bool fits = r.node.integer("axis") == 0 && is_matrix_of_blocks(table) && table.depth() % block == 0 &&
                          depths_.contains(table.depth());
        const CodedBlocks* coded = fits ? coder_.code(*table.facts, 1) : nullptr;
        if (coded == nullptr) {
            return false;
        }
        const std::string rows = r.add("Reshape", {coded->codes, r.ints({table.columns(), table.depth() / 2})});
        r.replace("GatherBlockQuantized", {rows, r.in(1), coded->scales},
                  {{"bits", 4}, {"block_size", block}, {"gather_axis", 0}, {"quantize_axis", 1}});
        r.added.back().domain = microsoft_domain;
        ++job_.report.stored_node_count;
        return true;
    }

    Quantization& job_;
    BlockCoder<> coder_;
    std::set<int64_t> depths_;
};

}  // namespace onnxlite::detail

// What a load may still compute from constants: `Limits::max_folded_bytes`, and more for each weight that it reads.
#pragma once

#include <algorithm>

#include "onnxlite/core/limits.hpp"
#include "onnxlite/ops/api/plan_context.hpp"

namespace onnxlite::detail {

class FoldingBudget {
public:
    constexpr FoldingBudget(Graph& graph, const Limits& limits)
        : graph_(graph),
          largest_buffer_(limits.max_buffer_bytes),
          allowance_(std::min(limits.max_folded_bytes, most_bytes)),
          is_credited_(static_cast<size_t>(graph.constants.size()), 0) {}

    /// For a node with constant inputs and outputs of known shapes. Returns whether it may be computed at load.
    ONNXLITE_COLD constexpr bool admits(const Node& node) {
        int64_t bytes = 0;
        for (const ValueId output : node.outputs) {
            if (output == none) {
                continue;
            }
            const DataType type = graph_.values[output].info.type;
            // No shape tells how long strings are, and each StringConcat can double them.
            if (type == DataType::String && !same_text(node.domain, own_domain)) {
                return false;
            }
            bytes = std::min(bytes + count_of(output) * static_cast<int64_t>(element_size(type)), most_bytes);
        }
        int64_t largest_input = 0;
        for (const ValueId input : node.inputs) {
            if (input != none) {
                credit(input);
                largest_input = std::max(largest_input, count_of(input));
            }
        }
        const bool may_be_slow = static_cast<double>(largest_input) * static_cast<double>(bytes) > small_work;
        cost_ = bytes + (may_be_slow && !same_text(node.domain, own_domain) ? cost_of_work(node) : 0);
        // What no run could hold is admitted too, so that planning the prologue refuses it at load.
        return cost_ <= allowance_ ||
               (bytes > largest_buffer_ && node.output_count() == 1 && node.block == Graph::main);
    }

    /// For the node that was admitted last.
    constexpr void spend() { allowance_ -= std::min(cost_, allowance_); }

private:
    static constexpr int64_t most_bytes = int64_t{1} << 58;  // Sums stay near it, and so never overflow.

    /// An element of a stored weight may be widened to float, scaled, transposed and packed.
    static constexpr int64_t credit_per_element = 32;

    /// Arithmetic counts too. At this rate the default limit is a second or two of matrix products.
    static constexpr double multiply_adds_per_byte = 64;
    static constexpr double small_work = 1 << 24;

    constexpr int64_t count_of(ValueId id) const { return id == none ? 0 : graph_.values[id].info.count().value(); }

    constexpr void credit(ValueId id) {
        const int constant = graph_.values[id].constant;
        if (constant == none || std::exchange(is_credited_[constant], 1) != 0) {
            return;
        }
        const Constant& stored = graph_.constants[constant];
        const bool is_sparse = stored.origin == Constant::Origin::Sparse;
        const int64_t count = is_sparse ? static_cast<int64_t>(stored.words.size()) : count_of(id);
        allowance_ = std::min(allowance_ + count * credit_per_element, most_bytes);
    }

    /// Products say how much work they are when they are planned. A pool visits its window for each result.
    ONNXLITE_COLD constexpr int64_t cost_of_work(const Node& node) {
        constexpr auto most = static_cast<double>(most_bytes);
        double window_work = static_cast<double>(count_of(node.output()));
        for (const int64_t size : node.attributes.ints("kernel_shape")) {
            window_work = std::min(window_work * static_cast<double>(std::max(size, int64_t{1})), most);
        }
        InfoStore infos = InfoStore::inside(graph_);
        Error ignored;
        StepRequest request;
        Vector<ViewRequest> views;
        OwnedParams params;
        PlanContext context({&node, &infos, &ignored}, 1, request, views);
        const bool is_planned =
            node.op->plan != nullptr && count_of(node.output()) > 0 && node.op->plan(context, params);
        const double work = std::max(window_work, is_planned ? request.multiply_adds : 0);
        return static_cast<int64_t>(std::min(work, most) / multiply_adds_per_byte);
    }

    Graph& graph_;
    int64_t largest_buffer_;
    int64_t allowance_;
    int64_t cost_ = 0;
    Vector<int> is_credited_;  // For each constant.
};

}  // namespace onnxlite::detail

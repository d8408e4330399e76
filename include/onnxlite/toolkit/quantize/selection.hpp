// Which nodes have weights worth quantising, and where their channels lie.
#pragma once

#include "onnxlite/toolkit/edit/node_rewriter.hpp"
#include "onnxlite/toolkit/quantize/quantize.hpp"
#include "onnxlite/toolkit/quantize/weights.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY bool is_float_weight(const ValueFacts& facts) {
    const TensorInfo& info = facts.info;
    return facts.is_constant() && info.type == DataType::Float && known_rank(info) >= 2 && known_count(info) > 0;
}

ONNXLITE_LAZY bool may_quantize(const edit::Node& node, const edit::QuantizeOptions& options) {
    return canonical_domain(node.domain).empty() && !std::ranges::binary_search(options.skip, node.name);
}

/// A convolution or a product of matrices whose second input is a weight.
ONNXLITE_LAZY bool is_weighted_product(const edit::Node& node, ValueTable& values) {
    if (!is_listed("Conv Gemm MatMul", node.op_type) || !is_float_weight(values.input(node, 1))) {
        return false;
    }
    if (node.integer("transA") != 0 && known_rank(values.input(node, 0).info) != 2) {
        return false;
    }
    const TensorInfo& weight = values.input(node, 1).info;
    const int64_t channels = known_size(weight, node.is("Conv") || node.integer("transB") != 0 ? 0 : 1);
    // With more terms than this, a sum could leave the 32 bits that hold it.
    const bool fits = known_count(weight) / channels <= INT32_MAX / (255 * 128);
    return fits && (node.is("Conv") ? known_rank(weight) >= 3 : known_rank(weight) == 2);
}

/// Its channels are those of the product's output.
ONNXLITE_LAZY ScaleLayout layout_of_product(const edit::Node& node, const edit::QuantizeOptions& options) {
    const int axis = node.is("Conv") || node.integer("transB") != 0 ? 0 : 1;
    return {axis, options.per_channel ? axis + 1 : axis, options.signed_weights};
}

/// Values that stand for other values, such as the quantised form of each.
class StandIns {
public:
    /// Null if it has none.
    ONNXLITE_LAZY const Vector<std::string>* find(std::string_view name) const {
        return contains(places_, name) ? &entries_[places_.find(name)].others : nullptr;
    }

    ONNXLITE_LAZY const Vector<std::string>* add(const std::string& name, Vector<std::string> others) {
        const int place = entries_.add();
        entries_[place] = {name, std::move(others)};
        places_.insert(entries_[place].name, place);
        return &entries_[place].others;
    }

private:
    struct Entry {
        std::string name;
        Vector<std::string> others;
    };

    StableVector<Entry> entries_;
    NameMap places_;
};

/// What the quantisers of all graphs share.
struct Quantization {
    const edit::QuantizeOptions& options;
    DocumentRewriter& rewriter;
    WeightCoder<> coder{rewriter};
    edit::QuantizeReport report = {};
};

}  // namespace onnxlite::detail

// Quantises without calibration: products measure their input in each run, and other weights are only stored as bytes.
#pragma once

#include "onnxlite/toolkit/quantize/selection.hpp"

namespace onnxlite::detail {

/// For the nodes of one graph, in order.
ONNXLITE_LAZY
class DynamicQuantizer {
public:
    explicit DynamicQuantizer(Quantization& job) : job_(job) {}

    void quantize(NodeRewriter& r) {
        if (has_integer_form(r.node) && quantize_product(r)) {
            ++job_.report.integer_node_count;
        } else if (r.node.is("Gather") ? quantize_table(r) : store_weights(r)) {
            ++job_.report.stored_node_count;
        }
    }

private:
    /// A smaller weight saves less than the nodes that decode it take.
    static constexpr int64_t least_stored_elements = 512;
    static constexpr int64_t least_channel_elements = 8;

    /// A convolution with one input channel in each group does too little to pay for measuring its input.
    bool has_integer_form(const edit::Node& node) const {
        const bool is_depthwise = node.is("Conv") && known_size(job_.rewriter.input(node, 1).info, 1) == 1;
        return is_weighted_product(node, job_.rewriter) && !is_depthwise;
    }

    /// Codes, scale and zero point. Products that read one value share them.
    const Vector<std::string>& measured(NodeRewriter& r, const std::string& value) {
        if (const Vector<std::string>* known = measured_.find(value)) {
            return *known;
        }
        Vector<std::string> outputs;
        for (const char* role : {"quantized", "scale", "zero_point"}) {
            outputs.push_back(job_.rewriter.fresh_name(value, role));
        }
        r.added.push_back({"DynamicQuantizeLinear", {value}, {outputs.begin(), outputs.end()}});
        return *measured_.add(value, std::move(outputs));
    }

    bool quantize_product(NodeRewriter& r) {
        const bool is_conv = r.node.is("Conv");
        ScaleLayout layout = layout_of_product(r.node, job_.options);
        layout.transposes = r.node.integer("transB") != 0;
        const CodedWeight* weight = job_.coder.code(r.in(1), layout);
        if (weight == nullptr) {
            return false;
        }
        const Vector<std::string>& x =
            measured(r, r.node.integer("transA") != 0 ? r.add("Transpose", {r.in()}) : r.in());
        const std::string zero =
            layout.is_signed ? r.number(0, DataType::Int8) : r.number(unsigned_weight_zero, DataType::UInt8);
        const std::string sums = r.add(is_conv ? "ConvInteger" : "MatMulInteger", {x[0], weight->codes, x[2], zero});
        r.added.back().attributes = is_conv ? r.node.attributes : std::vector<edit::Attribute>();
        const std::string scale = r.add("Mul", {x[1], times(r, along_channels(r, weight->scale), "alpha")});
        const std::string y = r.add("Mul", {r.add("Cast", {sums}, {{"to", DataType::Float}}), scale});
        r.replace_by(r.has_input(2) ? r.add("Add", {y, times(r, along_channels(r, r.in(2)), "beta")}) : y);
        return true;
    }

    /// A convolution has its channels before the axes of the image.
    static std::string along_channels(NodeRewriter& r, const std::string& value) {
        if (!r.node.is("Conv")) {
            return value;
        }
        Int64s shape(static_cast<size_t>(r.rank(1) - 1), 1);
        shape[0] = -1;
        return r.add("Reshape", {value, r.ints(shape)});
    }

    static std::string times(NodeRewriter& r, const std::string& value, std::string_view attribute) {
        const auto factor = static_cast<double>(r.node.real(attribute, 1));
        return factor == 1 ? value : r.add("Mul", {value, r.number(factor, DataType::Float)});
    }

    const CodedWeight* code_for_storage(const std::string& name, int first_axis, int end_axis) {
        const ValueFacts& weight = job_.rewriter.value(name);
        if (!is_float_weight(weight) || known_count(weight.info) < least_stored_elements) {
            return nullptr;
        }
        int64_t channel_elements = known_count(weight.info);
        for (int axis = first_axis; axis < end_axis; ++axis) {
            channel_elements /= known_size(weight.info, axis);
        }
        const ScaleLayout layout{first_axis, job_.options.per_channel ? end_axis : first_axis, true, false, true};
        return channel_elements >= least_channel_elements ? job_.coder.code(name, layout) : nullptr;
    }

    /// Only the rows that are looked up are decoded.
    bool quantize_table(NodeRewriter& r) {
        const CodedWeight* table = r.node.integer("axis") == 0 ? code_for_storage(r.in(), 0, 1) : nullptr;
        if (table == nullptr) {
            return false;
        }
        const std::string scales = job_.options.per_channel
                                       ? r.add("Gather", {table->scale, r.in(1)})
                                       : r.number(static_cast<double>(table->scales[0]), DataType::Float);
        const std::string codes = r.add("Gather", {table->codes, r.in(1)});
        r.replace("Mul", {r.add("Cast", {codes}, {{"to", DataType::Float}}), scales});
        return true;
    }

    bool store_weights(NodeRewriter& r) {
        const edit::Node& node = r.node;
        if (is_listed("GRU LSTM RNN", node.op_type)) {
            const bool has_input_weights = store_weight(r, 1, 0, 2);
            return store_weight(r, 2, 0, 2) || has_input_weights;
        }
        if (node.is("Conv") || node.is("ConvTranspose")) {
            return store_weight(r, 1, 0, 1);
        }
        if (node.is("MatMul") || node.is("Gemm")) {
            const auto last = static_cast<int>(r.rank(1)) - 1;
            return store_weight(r, 0, 0, static_cast<int>(r.rank(0)) - 1) || store_weight(r, 1, last, last + 1);
        }
        return false;
    }

    /// Runtimes compute a Cast and a Mul of constants when they load the model, but not always a DequantizeLinear.
    bool store_weight(NodeRewriter& r, size_t index, int first_axis, int end_axis) {
        const std::string name = r.in(index);
        if (decoded_.find(name) == nullptr) {
            const CodedWeight* weight = code_for_storage(name, first_axis, end_axis);
            if (weight == nullptr) {
                return false;
            }
            decoded_.add(name,
                         {r.add("Mul", {r.add("Cast", {weight->codes}, {{"to", DataType::Float}}), weight->scale})});
        }
        r.set_input(index, (*decoded_.find(name))[0]);
        return true;
    }

    Quantization& job_;
    StandIns measured_;
    StandIns decoded_;
};

}  // namespace onnxlite::detail

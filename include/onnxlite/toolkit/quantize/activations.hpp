// Static quantisation: which values of the main graph become bytes, and the range of each.
#pragma once

#include "onnxlite/toolkit/quantize/selection.hpp"

namespace onnxlite::detail {

struct CalibratedValue {
    std::string name;

    /// Its node gives bytes, so every reader gets those. Otherwise only products do, and the rest keep the floats.
    bool is_coded_at_source = false;
    int range_from = none;  ///< The activation whose elements it picks from, and so whose coding it keeps.
    float low = 0;
    float high = 0;
    std::string decoded = {};  ///< The output of its DequantizeLinear, once there is one.

    /// The range includes 0, which so has a code of its own.
    ONNXLITE_LAZY float scale() const { return high > low ? std::max(high / 255 - low / 255, 1e-12F) : 1; }
    ONNXLITE_LAZY long zero_point() const { return std::clamp(std::lrint(-low / scale()), 0L, 255L); }
};

ONNXLITE_LAZY
class CalibratedValues {
public:
    /// Runtimes use an integer convolution only between a DequantizeLinear and a QuantizeLinear, so its result is
    /// coded too, and so are the sums and pools that follow it. A product of matrices may give floats.
    CalibratedValues(edit::Graph& graph, ValueTable& values, const edit::QuantizeOptions& options) : index_(graph) {
        for (const edit::Node& node : graph.nodes) {
            if (!may_quantize(node, options)) {
                continue;
            }
            const bool is_product = is_weighted_product(node, values);
            if (is_product) {
                add(node.input());
            }
            if (is_product ? node.is("Conv") : continues_in_bytes(node)) {
                code_result(node);
            }
        }
    }

    CalibratedValue* find(std::string_view name) {
        return contains(places_, name) ? &all_[places_.find(name)] : nullptr;
    }

    Result<void> calibrate(const QuantizeTools& tools, const edit::Document& document,
                           const edit::QuantizeOptions& options) {
        Options asking = options.executor;
        asking.outputs.clear();
        for (int place = 0; place < all_.size(); ++place) {
            asking.outputs.push_back(all_[place].name);
        }
        const Result<Model> model = document.to_model();
        if (!model) {
            return model.error();
        }
        const Result<std::unique_ptr<EngineInterface>> engine =
            make_engine({.model = &*model}, asking, tools.add_runnable);
        return engine ? run_all(**engine, options) : engine.error();
    }

private:
    Result<void> run_all(EngineInterface& engine, const edit::QuantizeOptions& options) {
        const size_t runs = options.calibration.size();
        for (size_t index = 0; index < runs; ++index) {
            const Result<Outputs> outputs = engine.run(options.calibration[index], {});
            if (!outputs) {
                return Error(outputs.error().code(), "calibration run ", index, ": ", outputs.error().message());
            }
            widen_ranges(*outputs);
            if (options.progress) {
                options.progress(static_cast<double>(index + 1), static_cast<double>(runs));
            }
        }
        return {};
    }

    CalibratedValue& add(const std::string& name) {
        if (find(name) == nullptr) {
            const int place = all_.add();
            all_[place].name = name;
            places_.insert(all_[place].name, place);
        }
        return *find(name);
    }

    bool continues_in_bytes(const edit::Node& node) {
        const auto is_coded = [&](const std::string& input) {
            return find(input) != nullptr && find(input)->is_coded_at_source;
        };
        return is_listed("Add AveragePool GlobalAveragePool MaxPool", node.op_type) && node.outputs.size() == 1 &&
               !node.inputs.empty() && std::ranges::all_of(node.inputs, is_coded);
    }

    /// After a Relu or a Clip if one follows, since their range is narrower. The model's outputs keep all their digits.
    void code_result(const edit::Node& node) {
        const std::span<edit::Node* const> readers = index_.readers(node.output());
        const bool is_clipped =
            readers.size() == 1 && (readers[0]->is("Relu") || readers[0]->is("Clip")) && !node.is("MaxPool");
        const std::string& result = is_clipped ? readers[0]->output() : node.output();
        if (!index_.is_output(node.output()) && !index_.is_output(result)) {
            add(result).is_coded_at_source = true;
            add(result).range_from = node.is("MaxPool") ? places_.find(node.input()) : none;
        }
    }

    void widen_ranges(const Outputs& outputs) {
        for (int place = 0; place < all_.size(); ++place) {
            CalibratedValue& value = all_[place];
            if (value.range_from != none) {
                value.low = all_[value.range_from].low;
                value.high = all_[value.range_from].high;
            } else if (outputs[place].type() == DataType::Float) {
                widen_range(value, outputs[place].as<float>());
            }
        }
    }

    static void widen_range(CalibratedValue& value, std::span<const float> elements) {
        for (const float element : elements) {
            if ((element < value.low || element > value.high) && std::isfinite(element)) {
                (element < 0 ? value.low : value.high) = element;
            }
        }
    }

    edit::Index index_;  // Only while the graph is as it was.
    StableVector<CalibratedValue> all_;
    NameMap places_;
};

}  // namespace onnxlite::detail

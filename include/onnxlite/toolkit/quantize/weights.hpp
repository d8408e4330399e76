// Weights as bytes with a scale for each channel. Each is coded once, however many nodes read it.
#pragma once

#include <cmath>

#include "onnxlite/toolkit/edit/document_rewriter.hpp"

namespace onnxlite::detail {

/// Symmetric, so that 0 is exact and kernels have no zero point to correct for.
inline constexpr float largest_weight_code = 127;
inline constexpr int unsigned_weight_zero = 128;

struct ScaleLayout {
    /// There is a scale for each position along the axes from `first_axis` up to `end_axis`: one in all if they are
    /// equal.
    int first_axis = 0;
    int end_axis = 0;
    bool is_signed = true;
    bool transposes = false;  ///< For a matrix. The axes above are those before that.
    bool keeps_rank = false;  ///< The scales have the weight's rank, so that they broadcast to it.
};

/// The names of initializers in the main graph.
struct CodedWeight {
    std::string key;
    std::string codes;
    std::string scale;
    std::vector<float> scales;
};

ONNXLITE_LAZY
class WeightCoder {
public:
    explicit WeightCoder(DocumentRewriter& rewriter) : rewriter_(rewriter) {}

    /// Null if the weight holds an infinity or a NaN. `least_scales` is empty, or has a bound for each scale.
    const CodedWeight* code(const std::string& name, const ScaleLayout& layout,
                            const std::vector<float>& least_scales = {}) {
        std::string key = name;
        for (const int part :
             {layout.first_axis, layout.end_axis, +layout.is_signed, +layout.transposes, +layout.keeps_rank}) {
            key += static_cast<char>('0' + part);
        }
        if (!contains(places_, key)) {
            const int place = coded_.add();
            coded_[place].key = std::move(key);
            places_.insert(coded_[place].key, place);
            if (const std::optional<Tensor> weight = rewriter_.constant(name)) {
                fill(coded_[place], name, *weight, layout, least_scales);
            }
            return usable(coded_[place]);
        }
        return usable(coded_[places_.find(key)]);
    }

private:
    static const CodedWeight* usable(const CodedWeight& coded) { return coded.codes.empty() ? nullptr : &coded; }

    /// Calls `visit(index, channel)` for each element.
    static void for_each_element(const Shape& shape, const ScaleLayout& layout, const auto& visit) {
        const auto channels = static_cast<size_t>(shape.count(layout.first_axis, layout.end_axis));
        const auto inner = static_cast<size_t>(shape.count(layout.end_axis));
        const auto count = static_cast<size_t>(shape.count());
        for (size_t index = 0, channel = 0; index < count; channel = channel + 1 < channels ? channel + 1 : 0) {
            for (const size_t end = index + inner; index < end; ++index) {
                visit(index, channel);
            }
        }
    }

    static Shape shape_of_scales(const Shape& shape, const ScaleLayout& layout) {
        Shape scales;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            const bool is_channel = axis >= layout.first_axis && axis < layout.end_axis;
            if (is_channel || layout.keeps_rank) {
                scales.push_back(is_channel ? shape[axis] : 1);
            }
        }
        return scales;
    }

    void fill(CodedWeight& coded, const std::string& name, const Tensor& weight, const ScaleLayout& layout,
              const std::vector<float>& least_scales) {
        const Shape& shape = weight.shape();
        const float* elements = weight.as<float>().data();
        coded.scales = least_scales;
        coded.scales.resize(static_cast<size_t>(shape.count(layout.first_axis, layout.end_axis)));
        float* scales = coded.scales.data();
        bool is_finite = true;
        for_each_element(shape, layout, [&](size_t index, size_t channel) {
            const float needed = std::abs(elements[index]) / largest_weight_code;
            is_finite = is_finite && std::isfinite(needed);
            scales[channel] = std::max(scales[channel], needed);
        });
        if (!is_finite) {
            return;
        }
        for (float& scale : coded.scales) {
            scale = std::max(scale, 1e-12F);  // Its product with another scale must not vanish.
        }
        const Shape turned = layout.transposes ? Shape{shape[1], shape[0]} : shape;
        Tensor codes = Tensor::zeros(layout.is_signed ? DataType::Int8 : DataType::UInt8, turned).value();
        auto* bytes = static_cast<uint8_t*>(codes.mutable_data());
        const auto rows = static_cast<size_t>(shape[0]);
        const size_t columns = weight.size() / rows;
        const int zero = layout.is_signed ? 0 : unsigned_weight_zero;
        for_each_element(shape, layout, [&](size_t index, size_t channel) {
            const size_t place = layout.transposes ? index % columns * rows + index / columns : index;
            bytes[place] = static_cast<uint8_t>(std::lrint(elements[index] / scales[channel]) + zero);
        });
        edit::Graph& main = rewriter_.main_graph();
        coded.codes = rewriter_.add_constant(main, name, "quantized", std::move(codes));
        coded.scale =
            rewriter_.add_constant(main, name, "scale", tensor_of(coded.scales, shape_of_scales(shape, layout)));
    }

    DocumentRewriter& rewriter_;
    StableVector<CodedWeight> coded_;
    NameMap places_;
};

}  // namespace onnxlite::detail

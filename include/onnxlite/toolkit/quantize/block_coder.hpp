// Weights as blocks of 4-bit codes with a scale each, laid out as MatMulNBits takes them.
#pragma once

#include <cmath>
#include <map>

#include "onnxlite/toolkit/edit/document_rewriter.hpp"

namespace onnxlite::detail {

/// The names of two initializers.
struct CodedBlocks {
    std::string codes;   ///< [columns, blocks, block / 2]
    std::string scales;  ///< [columns, blocks], of the weight's type.
};

/// Equal weights are stored once, also where a file holds a table and a transposed copy of it.
ONNXLITE_LAZY
class BlockCoder {
public:
    BlockCoder(DocumentRewriter& rewriter, int64_t block) : rewriter_(rewriter), block_(block) {}

    /// The weight is a matrix of float or float16, with its blocks along `depth_axis`. Null if it is not finite.
    const CodedBlocks* code(const ValueFacts& weight, int depth_axis) {
        const auto [place, is_new] = by_source_.try_emplace({weight.elements, depth_axis});
        if (is_new) {
            const std::optional<Tensor> elements = rewriter_.constant(weight.name);
            place->second = elements ? code_anew(weight.name, *elements, depth_axis) : nullptr;
        }
        return place->second;
    }

private:
    static constexpr int centre = 8;

    struct Entry {
        Tensor codes;
        Tensor scales;
        CodedBlocks names = {};
    };

    static std::string_view bytes_of(const Tensor& tensor) {
        return {static_cast<const char*>(tensor.data()), tensor.size() * element_size(tensor.type())};
    }

    /// The weight that is furthest from 0 gets the code 0, on whose side the range is longer. A runtime can keep a
    /// scale that float16 holds in half the bytes, so it is rounded to one unless that is too coarse.
    static float scale_for(std::span<const float> weights, bool must_be_half) {
        float extreme = 0;
        for (const float weight : weights) {
            extreme = std::abs(weight) > std::abs(extreme) || std::isnan(weight) ? weight : extreme;
        }
        const float scale = extreme / -centre;
        const bool fits_half = std::abs(scale) >= 0x1p-18F && std::abs(scale) <= 65504;
        return must_be_half || fits_half ? static_cast<float>(Float16(static_cast<double>(scale))) : scale;
    }

    static void write_codes(std::span<const float> weights, float scale, uint8_t* bytes) {
        const auto code_of = [&](float weight) {
            return static_cast<int>(std::clamp((scale != 0 ? weight / scale : 0) + (centre + 0.5F), 0.0F, 15.0F));
        };
        for (size_t i = 0; i < weights.size(); i += 2) {
            bytes[i / 2] = static_cast<uint8_t>(code_of(weights[i]) | (code_of(weights[i + 1]) << 4));
        }
    }

    /// Returns false if a weight is not finite.
    template <class Element>
    bool fill(Entry& entry, const Tensor& weight, int depth_axis) const {
        const int64_t depth = weight.shape()[depth_axis];
        const int64_t columns = weight.shape()[1 - depth_axis];
        const int64_t blocks = divide_up(depth, block_);
        const auto* elements = static_cast<const Element*>(weight.data());
        std::vector<float> values(static_cast<size_t>(block_));
        // Both orders of the loops read neighbouring blocks in turn.
        for (int64_t turn = 0; turn < columns * blocks; ++turn) {
            const int64_t column = depth_axis == 1 ? turn / blocks : turn % columns;
            const int64_t block = depth_axis == 1 ? turn % blocks : turn / columns;
            for (int64_t k = block * block_; float& value : values) {
                const int64_t at = depth_axis == 1 ? column * depth + k : k * columns + column;
                value = k++ < depth ? static_cast<float>(elements[at]) : 0;
            }
            const float scale = scale_for(values, sizeof(Element) == 2);
            if (!std::isfinite(scale)) {
                return false;
            }
            const int64_t index = column * blocks + block;
            static_cast<Element*>(entry.scales.mutable_data())[index] = Element(static_cast<double>(scale));
            write_codes(values, scale, static_cast<uint8_t*>(entry.codes.mutable_data()) + index * block_ / 2);
        }
        return true;
    }

    const CodedBlocks* code_anew(const std::string& name, const Tensor& weight, int depth_axis) {
        const int64_t columns = weight.shape()[1 - depth_axis];
        const int64_t blocks = divide_up(weight.shape()[depth_axis], block_);
        Entry entry{Tensor::zeros(DataType::UInt8, {columns, blocks, block_ / 2}).value(),
                    Tensor::zeros(weight.type(), {columns, blocks}).value()};
        const bool is_half = weight.type() == DataType::Float16;
        if (!(is_half ? fill<Float16>(entry, weight, depth_axis) : fill<float>(entry, weight, depth_axis))) {
            return nullptr;
        }
        const auto [place, is_new] =
            by_bytes_.try_emplace({columns, bytes_of(entry.scales), bytes_of(entry.codes)}, entry);
        if (is_new) {
            edit::Graph& main = rewriter_.main_graph();
            place->second.names = {rewriter_.add_constant(main, name, "Q4", entry.codes),
                                   rewriter_.add_constant(main, name, "scales", entry.scales)};
        }
        return &place->second.names;
    }

    DocumentRewriter& rewriter_;
    int64_t block_;
    std::map<std::pair<const edit::Initializer*, int>, const CodedBlocks*> by_source_;
    std::map<std::tuple<int64_t, std::string_view, std::string_view>, Entry> by_bytes_;  // Keys point into entries.
};

}  // namespace onnxlite::detail

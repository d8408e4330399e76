// The inputs of one run of a language model, apart from its cache.
#pragma once

#include "onnxlite/exec/generation/chosen_rows.hpp"
#include "onnxlite/exec/generation/survey.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class DecoderFeeds {
public:
    explicit DecoderFeeds(const Vector<DecoderInput>& inputs)
        : inputs_(inputs), storage_(inputs.size()), feeds_(inputs.size() + 1) {}

    /// For the tokens `fresh`, which follow `past` others. The result is valid until the next call.
    std::span<const NamedTensor> make(std::span<const int64_t> fresh, size_t past, bool with_logits) {
        for (size_t i = 0; i < inputs_.size(); ++i) {
            switch (inputs_[i].role) {
                case InputRole::Ids:
                    fill(i, fresh.size(), [&](size_t at) { return fresh[at]; });
                    break;
                case InputRole::Mask:
                    fill(i, past + fresh.size(), [](size_t) { return 1; });
                    break;
                case InputRole::Positions:
                    fill(i, fresh.size(), [&](size_t at) { return past + at; });
                    break;
                case InputRole::HasPast:
                    fill(i, 1, [&](size_t) { return past > 0; });
                    break;
                case InputRole::LogitCount:
                    fill(i, 1, [](size_t) { return 1; });
                    break;
            }
        }
        feeds_.back() = {chosen_rows_input, {DataType::Int64, &last_row, {with_logits ? 1 : 0}}};
        return {std::as_const(feeds_).data(), feeds_.size()};
    }

private:
    static constexpr int64_t last_row = -1;

    void fill(size_t index, size_t count, const auto& number_at) {
        const DecoderInput& input = inputs_[index];
        Vector<int64_t>& words = storage_[index];
        words.resize(count);
        // Numbers are little-endian, so each leaves its low bytes, and the next overwrites the rest.
        auto* bytes = reinterpret_cast<std::byte*>(words.data());
        const size_t size = element_size(input.type);
        for (size_t at = 0; at < count; ++at) {
            const auto number = static_cast<int64_t>(number_at(at));
            std::memcpy(bytes + at * size, &number, sizeof number);
        }
        Shape shape;
        for (int axis = input.rank; axis-- > 0;) {
            shape.push_back(axis == 0 ? static_cast<int64_t>(count) : 1);
        }
        feeds_[index] = {input.name, {input.type, bytes, shape}};
    }

    Vector<DecoderInput> inputs_;
    Vector<Vector<int64_t>> storage_;
    Vector<NamedTensor> feeds_;
};

}  // namespace onnxlite::detail

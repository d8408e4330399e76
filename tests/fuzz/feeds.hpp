// One file holds a model and the values for its inputs: the input "x" is fed the unused initializer "x=".
#pragma once

#include <string>
#include <vector>

#include "onnxlite/exec/options.hpp"
#include "onnxlite/model/model.hpp"

namespace onnxlite::fuzz {

inline constexpr char feed_suffix = '=';

class Feeds {
public:
    /// With `growth`, the free dimensions of every input are that much larger, and its elements are zero.
    explicit Feeds(const Model& model, int growth = 0) : growth_(growth) {
        for (const ValueInfoView input : model.graph().inputs()) {
            const StoredTensorView stored = model.graph().initializer(std::string(input.name()) + feed_suffix);
            const Result<Tensor> given = model.load_tensor(stored);
            if (given || !model.graph().initializer(input.name()).is_present()) {
                values_.push_back(value_for(input.type(), given ? *given : Tensor()));
                list_.push_back({input.name(), values_.back()});
            }
        }
    }

    std::span<const NamedTensor> list() const { return list_; }

private:
    Tensor value_for(const TypeView& type, const Tensor& given) const {
        if (!detail::is_container(type.data_type())) {
            return given.type() != DataType::Undefined && growth_ == 0 ? given : zeros(type, given.shape());
        }
        Tensor first = value_for(type.item_type(), given);
        Tensor second = first;
        if (type.data_type() == DataType::Map) {
            first = zeros(type.key_type(), {2});
            second = zeros(type.item_type().data_type(), {2});
        }
        const TensorView items[] = {first, second};
        return Tensor::copy_of({type.data_type(), items, {type.data_type() == DataType::Optional ? 1 : 2}}).value();
    }

    Tensor zeros(const TypeView& type, const Shape& given) const {
        Shape shape = type.has_shape() ? Shape() : given;
        for (const DimensionView dim : type.shape()) {
            shape.push_back(dim.value().value_or((shape.rank() < given.rank() ? given[shape.rank()] : 1) + growth_));
        }
        return zeros(type.data_type(), shape);
    }

    static Tensor zeros(DataType type, const Shape& shape) {
        constexpr int64_t most_elements = 1 << 14;
        const bool is_usable = shape.is_valid() && shape.count() <= most_elements;
        const bool is_tensor = type != DataType::Undefined && !detail::is_container(type);
        return Tensor::zeros(is_tensor ? type : DataType::Float, is_usable ? shape : Shape()).value();
    }

    int growth_;
    std::vector<Tensor> values_;
    std::vector<NamedTensor> list_;
};

}  // namespace onnxlite::fuzz

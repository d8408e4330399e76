// Changes to stored tensors, which keep type, shape and data consistent.
#pragma once

#include "dice.hpp"
#include "onnxlite/graph/tensor_info.hpp"
#include "onnxlite/model/load_stored.hpp"
#include "onnxlite/toolkit/io/pb_writer.hpp"
#include "tree.hpp"

namespace onnxlite::fuzz {

/// Empty if the message is no valid tensor.
inline Tensor tensor_of(const Tree& tree) {
    const detail::Writer encoded = tree.encode();
    Result<Tensor> tensor = detail::load_stored(StoredTensorView(detail::Message(encoded.bytes())), {});
    return tensor ? *tensor : Tensor();
}

inline Tree tree_of(const Tensor& tensor, std::string_view name) {
    return Tree::parse(detail::write_tensor_proto(tensor, name).bytes(), MessageKind::Tensor);
}

/// Keeps the name.
inline void replace_tensor(Tree& tree, const Tensor& tensor) {
    if (tensor.type() != DataType::Undefined) {
        tree.fields = tree_of(tensor, tree.text(proto::Tensor::name)).fields;
    }
}

inline void set_element(Tensor& tensor, size_t index, int64_t integer, double real, std::string_view text) {
    const size_t size = element_size(tensor.type());
    auto* element = static_cast<unsigned char*>(tensor.mutable_data()) + index * size;
    if (tensor.type() == DataType::String) {
        tensor.as_mutable<std::string_view>()[index] = text;
    } else if (detail::is_real(tensor.type())) {
        detail::store_little_endian(element, detail::bits_of_real(tensor.type(), real), size);
    } else {
        detail::store_little_endian(element, static_cast<uint64_t>(integer), std::min<size_t>(size, 8));
    }
}

/// The elements of `source`, repeated to fill `shape`. Empty if that is too large for a fuzzer's input.
inline Tensor recast(const Tensor& source, DataType type, const Shape& shape) {
    constexpr int64_t most_elements = 8192;
    if (source.type() == DataType::Undefined || !shape.is_valid() || shape.count() > most_elements) {
        return {};
    }
    Tensor result = Tensor::zeros(type, shape).value();
    const size_t size = element_size(type);
    for (size_t i = 0; i < result.size() && source.size() > 0; ++i) {
        if (type == source.type()) {
            std::memcpy(static_cast<char*>(result.mutable_data()) + i * size,
                        static_cast<const char*>(source.data()) + i % source.size() * size, size);
            continue;
        }
        const bool is_number = detail::is_real(source.type()) || detail::is_integer(source.type());
        const double number = is_number ? number_at(source, i % source.size()) : 1;
        set_element(result, i, std::abs(number) < 1e18 ? static_cast<int64_t>(number) : 0, number, "1");
    }
    return result;
}

inline Tensor random_tensor(Dice& dice, DataType type) {
    Tensor tensor = Tensor::zeros(type, dice.shape()).value();
    for (size_t i = 0; i < tensor.size(); ++i) {
        const int number = dice.between(-1, 3);
        set_element(tensor, i, number, number, dice.text());
    }
    return tensor;
}

inline void change_elements(Dice& dice, Tree& tree) {
    Tensor tensor = tensor_of(tree);
    const int64_t integer = dice.integer();
    const double real = tensor.type() == DataType::Double && dice.one_in(8) ? 1e300 : double{dice.real()};
    const std::string_view text = dice.text();
    const size_t first = dice.one_in(4) ? 0 : dice.below(tensor.size());
    const size_t end = dice.one_in(4) ? tensor.size() : std::min(first + 1, tensor.size());
    for (size_t i = first; i < end; ++i) {
        set_element(tensor, i, integer, real, text);
    }
    replace_tensor(tree, tensor);
}

inline void change_shape(Dice& dice, Tree& tree) {
    const Tensor tensor = tensor_of(tree);
    std::vector<int64_t> sizes(tensor.shape().begin(), tensor.shape().end());
    const auto any_axis = [&] { return sizes.begin() + static_cast<std::ptrdiff_t>(dice.below(sizes.size())); };
    if (sizes.empty() || dice.one_in(5)) {
        const size_t added = dice.one_in(4) ? dice.below(max_rank) : 1;
        sizes.insert(dice.one_in(2) ? sizes.end() : any_axis(), added, 1);
    } else if (dice.one_in(5)) {
        sizes.erase(any_axis());
    } else if (dice.one_in(4)) {
        // An empty tensor can claim any size along its other axes.
        *any_axis() = dice.extreme();
        *any_axis() = 0;
    } else {
        *any_axis() = dice.size();
    }
    replace_tensor(tree, recast(tensor, tensor.type(), sizes));
}

inline int64_t any_size(Dice& dice, Tree& model) {
    Tree* tensor = dice.pick(model.descendants(MessageKind::Tensor));
    const Tree* size = tensor != nullptr ? dice.pick(tensor->all(proto::Tensor::dims)) : nullptr;
    return size != nullptr ? size->integer() : 1;
}

/// Sizes that have to agree, such as channels, are most often equal, so all of one size change together.
inline void change_size_everywhere(Dice& dice, Tree& model) {
    const int64_t old_size = any_size(dice, model);
    const int64_t new_size = dice.one_in(6) ? dice.extreme() : (dice.one_in(6) ? 0 : dice.size());
    for (Tree* tree : model.descendants(MessageKind::Tensor)) {
        const Tensor tensor = tensor_of(*tree);
        Shape shape = tensor.shape();
        std::replace(shape.begin(), shape.end(), old_size, new_size);
        replace_tensor(*tree, recast(tensor, tensor.type(), shape));
    }
}

inline void change_type(Dice& dice, Tree& tree) {
    const Tensor tensor = tensor_of(tree);
    replace_tensor(tree, recast(tensor, dice.type(), tensor.shape()));
}

inline void change_type_everywhere(Dice& dice, Tree& model) {
    const std::vector<Tree*> tensors = model.descendants(MessageKind::Tensor);
    const DataType old_type = tensors.empty() ? DataType::Float : tensor_of(*dice.pick(tensors)).type();
    const DataType new_type = dice.type();
    for (Tree* tree : tensors) {
        if (const Tensor tensor = tensor_of(*tree); tensor.type() == old_type) {
            replace_tensor(*tree, recast(tensor, new_type, tensor.shape()));
        }
    }
}

}  // namespace onnxlite::fuzz

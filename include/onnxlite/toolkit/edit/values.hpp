// The values of a model that is being edited: their declared types, and the tensors that it stores.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "onnxlite/core/tensor.hpp"

namespace onnxlite {
namespace detail {

class EditOrigin;

/// The message that something was read from. Saving takes from it whatever has not been changed.
struct EditSource {
    std::string_view bytes = {};
    std::shared_ptr<EditOrigin> origin = {};
};

/// A name that the file uses in a part which a document does not spell out: see mentions.hpp.
struct Mention {
    std::string in_file = {};
    std::string now = {};
};

/// A stored tensor: a message of some file, or elements in memory.
struct EditTensor {
    EditSource source = {};
    Tensor values = {};
    bool is_sparse = false;
};

}  // namespace detail

namespace edit {

/// A size, a name such as "batch", or neither.
struct Dimension {
    int64_t size = -1;  ///< -1 unless it is a number.
    std::string symbol;

    Dimension() = default;
    Dimension(std::integral auto number) : size(static_cast<int64_t>(number)) {}
    Dimension(const char* name) : symbol(name) {}
    Dimension(std::string name) : symbol(std::move(name)) {}

    bool operator==(const Dimension&) const = default;
};

/// The name of a value, and what is declared of its type.
struct ValueInfo {
    std::string name;
    DataType type = DataType::Undefined;
    std::vector<DataType> items;   ///< What a container holds, from the outside in.
    bool has_shape = false;        ///< False for any rank.
    std::vector<Dimension> shape;  ///< For a container, that of the tensors in it.
    detail::EditSource source;

    ValueInfo() = default;
    ONNXLITE_ONCE ValueInfo(std::string value_name, DataType data_type = DataType::Undefined);
    ONNXLITE_ONCE ValueInfo(std::string value_name, DataType data_type, std::vector<Dimension> dimensions);
};

/// A tensor that the model stores, as an initializer or in an attribute. One from a file stays there until it is
/// loaded or saved. To change the elements, assign a new `Initializer`.
struct Initializer {
    std::string name;
    detail::EditTensor stored;

    Initializer() = default;

    /// Shares the elements.
    ONNXLITE_ONCE Initializer(std::string value_name, Tensor values);

    /// Copies the elements. Throws unless they fill the shape.
    template <class T>
    Initializer(std::string value_name, const std::vector<T>& elements, const Shape& sizes)
        : Initializer(std::move(value_name), Tensor::copy_of({elements, sizes}).value()) {}

    ONNXLITE_ONCE DataType type() const;
    ONNXLITE_ONCE Shape shape() const;

    /// The elements, however they are stored; those of a sparse tensor with their zeros.
    ONNXLITE_ONCE Result<Tensor> load() const;
};

}  // namespace edit
}  // namespace onnxlite

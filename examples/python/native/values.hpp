// Between Python's values and tensors. Only the common cases are here, and onnxlite/_values.py brings others to them.
#pragma once

#include <optional>
#include <vector>

#include "bindings.hpp"

namespace python {

/// A view, and whatever keeps its elements alive.
struct Value {
    ol::TensorView view;
    nb::object owner = {};
    ol::Tensor copy = {};
};

/// The inputs of one run. It holds all that they point to, so other threads may drop their references meanwhile.
class Feed {
public:
    /// None unless it is a dict from str to None, a `Value`, or an array that is already laid out as a tensor.
    static std::optional<Feed> of(nb::handle dictionary);

    std::vector<ol::NamedTensor> tensors;

private:
    std::vector<Value> held_;
};

/// An array on the tensor's own memory, or a list, a dict or None. For an element type that NumPy lacks it is a pair:
/// the type's number, and an array of integers with its bits.
nb::object to_python(const ol::Tensor& tensor);

}  // namespace python

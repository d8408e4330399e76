// Describes values of any type, and finds where two of them differ.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <optional>
#include <string>

namespace cli {

namespace ol = onnxlite;

using ol::Tolerance;

/// As in "float [1, 10]" or "sequence of 3".
std::string type_and_shape(const ol::TensorView& value);

/// The first elements, and for many numbers their range and mean. Not yet escaped.
std::string preview(const ol::TensorView& value);

/// Says where two values of `type` differ. Not yet escaped.
std::string difference_text(ol::DataType type, const ol::Difference& found);

/// Says how `actual` differs from `expected`, if it does. Only floating-point elements get the tolerance.
std::optional<std::string> difference(const ol::TensorView& actual, const ol::TensorView& expected,
                                      Tolerance tolerance);

}  // namespace cli

// Describes values of any type, and finds where two of them differ.
#include "values.hpp"

#include <cmath>

#include "text.hpp"

namespace cli {
namespace {

bool holds_values(ol::DataType type) {
    return type == ol::DataType::Sequence || type == ol::DataType::Optional || type == ol::DataType::Map;
}

/// A complex tensor as pairs of real numbers, and any other as it is.
ol::TensorView without_complex(const ol::TensorView& value) {
    if (value.type() != ol::DataType::Complex64 && value.type() != ol::DataType::Complex128) {
        return value;
    }
    const ol::DataType part = value.type() == ol::DataType::Complex64 ? ol::DataType::Float : ol::DataType::Double;
    return {part, value.data(), {value.size(), 2}};
}

std::string position_text(const ol::Shape& shape, size_t index) {
    ol::Shape position = shape.strides();
    for (int axis = 0; axis < shape.rank(); ++axis) {
        position[axis] = static_cast<int64_t>(index) / position[axis] % shape[axis];
    }
    return list_text(position);
}

std::string element_text(const ol::TensorView& tensor, size_t index, int digits) {
    constexpr size_t longest_string = 100;
    switch (tensor.type()) {
        case ol::DataType::String:
            return '"' + shortened(tensor.as<std::string_view>()[index], longest_string) + '"';
        case ol::DataType::Bool:
            return tensor.as<bool>()[index] ? "true" : "false";
        case ol::DataType::Int64:
            return std::to_string(tensor.as<int64_t>()[index]);
        case ol::DataType::UInt64:
            return std::to_string(tensor.as<uint64_t>()[index]);
        default:
            return with_digits(ol::number_at(tensor, index), ol::is_floating_point(tensor.type()) ? digits : 10);
    }
}

std::string statistics_text(const ol::TensorView& tensor) {
    size_t lowest = 0;
    size_t highest = 0;
    size_t counted = 0;
    double sum = 0;
    for (size_t index = 0; index < tensor.size(); ++index) {
        const double number = ol::number_at(tensor, index);
        if (std::isnan(number)) {
            continue;
        }
        lowest = counted == 0 || number < ol::number_at(tensor, lowest) ? index : lowest;
        highest = counted == 0 || number > ol::number_at(tensor, highest) ? index : highest;
        sum += number;
        ++counted;
    }
    if (counted == 0) {
        return "all NaN";
    }
    return "min " + element_text(tensor, lowest, 6) + ", max " + element_text(tensor, highest, 6) + " at " +
           position_text(tensor.shape(), highest) + ", mean " + with_digits(sum / static_cast<double>(counted), 6) +
           (counted < tensor.size() ? ", " + std::to_string(tensor.size() - counted) + " NaN" : "");
}

}  // namespace

std::string type_and_shape(const ol::TensorView& value) {
    if (!holds_values(value.type())) {
        return join({ol::name_of(value.type()), list_text(value.shape())}, " ");
    }
    const bool is_map = value.type() == ol::DataType::Map && value.size() > 0;
    const size_t count = is_map ? value.as<ol::TensorView>()[0].size() : value.size();
    return join({ol::name_of(value.type()), "of", std::to_string(count)}, " ");
}

std::string preview(const ol::TensorView& value) {
    const ol::TensorView elements = without_complex(value);
    const bool nested = holds_values(value.type());
    const size_t shown = std::min<size_t>(elements.size(), nested ? 3 : 10);
    std::vector<std::string> parts;
    for (size_t index = 0; index < shown; ++index) {
        if (nested) {
            const ol::TensorView& item = value.as<ol::TensorView>()[index];
            parts.push_back(type_and_shape(item) + " (" + preview(item) + ")");
        } else {
            parts.push_back(element_text(elements, index, 6));
        }
    }
    if (shown < elements.size()) {
        parts.emplace_back("...");
    }
    const bool has_statistics = !nested && value.type() != ol::DataType::String && elements.size() >= 10;
    return (has_statistics ? statistics_text(elements) + ": " : "") + join(parts, ", ");
}

std::string difference_text(ol::DataType type, const ol::Difference& found) {
    std::string within;
    for (const size_t item : found.items) {
        const bool is_map = within.empty() && type == ol::DataType::Map;
        within += is_map ? (item == 0 ? "keys: " : "values: ") : "item " + std::to_string(item) + ": ";
    }
    const ol::TensorView& actual = found.actual;
    const ol::TensorView& expected = found.expected;
    if (actual.type() != expected.type() || !std::ranges::equal(actual.shape(), expected.shape())) {
        return within + "it is " + type_and_shape(actual) + ", expected " + type_and_shape(expected);
    }
    const auto place = [&](size_t index) {
        return position_text(actual.shape(), index) + " is " + element_text(actual, index, 9) + ", expected " +
               element_text(expected, index, 9);
    };
    return within + std::to_string(found.count) + " of " + std::to_string(actual.size()) +
           " elements differ; the first at " + place(found.first) +
           (found.worst != found.first ? "; the worst at " + place(found.worst) : "");
}

std::optional<std::string> difference(const ol::TensorView& actual, const ol::TensorView& expected,
                                      Tolerance tolerance) {
    const ol::Difference found = ol::compare_values(actual, expected, tolerance);
    return found ? std::optional(difference_text(expected.type(), found)) : std::nullopt;
}

}  // namespace cli

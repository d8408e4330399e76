// Describes values of any type, and finds where two of them differ.
#include "values.hpp"

#include <cmath>
#include <cstring>
#include <limits>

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
        case ol::DataType::String: {
            const std::string_view text = tensor.as<std::string_view>()[index];
            return join({"\"", text.substr(0, longest_string), text.size() > longest_string ? "...\"" : "\""}, "");
        }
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

/// How far an element lies outside what is allowed; 0 if it matches.
double excess_at(const ol::TensorView& actual, const ol::TensorView& expected, size_t index, Tolerance tolerance) {
    if (actual.type() == ol::DataType::String) {
        return actual.as<std::string_view>()[index] == expected.as<std::string_view>()[index] ? 0 : 1;
    }
    if (!ol::is_floating_point(actual.type())) {
        const size_t size = ol::element_size(actual.type());
        const auto element = [&](const ol::TensorView& of) {
            return static_cast<const char*>(of.data()) + index * size;
        };
        return std::memcmp(element(actual), element(expected), size) == 0 ? 0 : 1;
    }
    const double got = ol::number_at(actual, index);
    const double want = ol::number_at(expected, index);
    if (got == want || (std::isnan(got) && std::isnan(want))) {
        return 0;
    }
    if (!std::isfinite(got) || !std::isfinite(want)) {
        return std::numeric_limits<double>::infinity();
    }
    return std::max(0.0, std::abs(got - want) - (tolerance.absolute + tolerance.relative * std::abs(want)));
}

std::optional<std::string> element_difference(const ol::TensorView& actual, const ol::TensorView& expected,
                                              Tolerance tolerance) {
    size_t wrong = 0;
    size_t first = 0;
    size_t worst = 0;
    double worst_excess = 0;
    for (size_t index = 0; index < actual.size(); ++index) {
        const double excess = excess_at(actual, expected, index, tolerance);
        if (excess > 0 && wrong++ == 0) {
            first = index;
        }
        if (excess > worst_excess) {
            worst_excess = excess;
            worst = index;
        }
    }
    if (wrong == 0) {
        return std::nullopt;
    }
    const auto place = [&](size_t index) {
        return position_text(actual.shape(), index) + " is " + element_text(actual, index, 9) + ", expected " +
               element_text(expected, index, 9);
    };
    return std::to_string(wrong) + " of " + std::to_string(actual.size()) + " elements differ; the first at " +
           place(first) + (worst != first ? "; the worst at " + place(worst) : "");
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

std::optional<std::string> difference(const ol::TensorView& actual, const ol::TensorView& expected,
                                      Tolerance tolerance) {
    if (actual.type() != expected.type() || !std::ranges::equal(actual.shape(), expected.shape())) {
        return "it is " + type_and_shape(actual) + ", expected " + type_and_shape(expected);
    }
    if (!holds_values(actual.type())) {
        return element_difference(without_complex(actual), without_complex(expected), tolerance);
    }
    for (size_t index = 0; index < actual.size(); ++index) {
        const auto found =
            difference(actual.as<ol::TensorView>()[index], expected.as<ol::TensorView>()[index], tolerance);
        if (found && actual.type() == ol::DataType::Map) {
            return (index == 0 ? "keys: " : "values: ") + *found;
        }
        if (found) {
            return "item " + std::to_string(index) + ": " + *found;
        }
    }
    return std::nullopt;
}

}  // namespace cli

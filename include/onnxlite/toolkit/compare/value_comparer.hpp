// The code behind compare_values.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/toolkit/compare/compare.hpp"
#include "onnxlite/toolkit/io/elements.hpp"

namespace onnxlite::detail {

/// Walks two values side by side. Errors are gathered over all items of a container.
ONNXLITE_LAZY
class ValueComparer {
public:
    explicit ValueComparer(Tolerance tolerance) : tolerance_(tolerance) {}

    Difference compare(const TensorView& actual, const TensorView& expected) {
        result_.actual = actual;
        result_.expected = expected;
        visit(actual, expected);
        result_.relative_error = squared_errors_ == 0 ? 0 : std::sqrt(squared_errors_ / squared_values_);
        return result_;
    }

private:
    static constexpr double infinity = std::numeric_limits<double>::infinity();

    static TensorView without_complex(const TensorView& value) {
        if (value.type() != DataType::Complex64 && value.type() != DataType::Complex128) {
            return value;
        }
        const DataType part = value.type() == DataType::Complex64 ? DataType::Float : DataType::Double;
        return {part, value.data(), {value.size(), 2}};
    }

    static double mean_magnitude(const TensorView& tensor) {
        double mean = 0;
        for (size_t index = 0; index < tensor.size(); ++index) {
            const double magnitude = std::abs(number_at(tensor, index));
            // Attention masks hold the lowest float, which stands for minus infinity.
            mean += magnitude < 1e30 ? magnitude / static_cast<double>(tensor.size()) : 0;
        }
        return mean;
    }

    Tolerance tolerance_for(const TensorView& expected) const {
        const DataType type = expected.type();
        if (tolerance_.absolute || !is_real(type)) {
            return tolerance_;
        }
        const double step = type == DataType::Float16 ? 0x1p-10 : type == DataType::BFloat16 ? 0x1p-7 : 0;
        const double relative = std::max(tolerance_.relative, 8 * step);
        return {relative, relative * mean_magnitude(expected)};
    }

    void visit(const TensorView& actual, const TensorView& expected) {
        if (actual.type() != expected.type() || !std::ranges::equal(actual.shape(), expected.shape())) {
            add_error(infinity);
            keep_if_first(actual, expected, 1);
        } else if (is_container(actual.type())) {
            for (size_t index = 0; index < actual.size(); ++index) {
                path_.push_back(index);
                visit(actual.as<TensorView>()[index], expected.as<TensorView>()[index]);
                path_.pop_back();
            }
        } else {
            visit_elements(without_complex(actual), without_complex(expected));
        }
    }

    void visit_elements(const TensorView& actual, const TensorView& expected) {
        if (actual.type() != DataType::String && path_.empty() && bytes_of(actual) == bytes_of(expected)) {
            return;
        }
        const Tolerance tolerance = tolerance_for(expected);
        size_t count = 0;
        size_t first = 0;
        size_t worst = 0;
        double worst_excess = 0;
        for (size_t index = 0; index < actual.size(); ++index) {
            const double excess = excess_at(actual, expected, index, tolerance);
            first = excess > 0 && count++ == 0 ? index : first;
            worst = excess > worst_excess ? index : worst;
            worst_excess = std::max(worst_excess, excess);
        }
        if (keep_if_first(actual, expected, count)) {
            result_.first = first;
            result_.worst = worst;
        }
    }

    /// How far an element lies outside what is allowed; no more than 0 if it matches.
    double excess_at(const TensorView& actual, const TensorView& expected, size_t index, const Tolerance& tolerance) {
        if (actual.type() == DataType::String) {
            return actual.as<std::string_view>()[index] == expected.as<std::string_view>()[index] ? 0 : 1;
        }
        const double got = number_at(actual, index);
        const double want = number_at(expected, index);
        const bool is_finite = std::isfinite(got) && std::isfinite(want);
        if (!is_finite) {
            return got == want || (std::isnan(got) && std::isnan(want)) ? 0 : add_error(infinity);
        }
        squared_values_ += want * want;
        if (is_real(actual.type())) {
            return add_error(std::abs(got - want)) - (*tolerance.absolute + tolerance.relative * std::abs(want));
        }
        // Doubles cannot tell large 64-bit integers apart.
        const size_t size = element_size(actual.type());
        const bool is_equal =
            bytes_of(actual).substr(index * size, size) == bytes_of(expected).substr(index * size, size);
        return is_equal ? 0 : add_error(std::max(1.0, std::abs(got - want)));
    }

    double add_error(double error) {
        result_.absolute_error = std::max(result_.absolute_error, error);
        squared_errors_ += error * error;
        return error;
    }

    bool keep_if_first(const TensorView& actual, const TensorView& expected, size_t count) {
        if (count == 0 || result_) {
            return false;
        }
        result_.count = count;
        result_.actual = actual;
        result_.expected = expected;
        result_.items = path_;
        return true;
    }

    Tolerance tolerance_;
    Difference result_;
    std::vector<size_t> path_;
    double squared_errors_ = 0;
    double squared_values_ = 0;
};

}  // namespace onnxlite::detail

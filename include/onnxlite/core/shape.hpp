// Shape: the sizes of a tensor's dimensions.
#pragma once

#include <concepts>
#include <limits>

#include "onnxlite/core/error.hpp"
#include "onnxlite/core/vector.hpp"

namespace onnxlite {

inline constexpr int max_rank = ONNXLITE_MAX_RANK;

namespace detail {

/// No tensor has more elements, so a count times an element size, or a sum of counts, cannot overflow.
inline constexpr int64_t max_elements = int64_t{1} << 48;

/// Lets one braced list mix integer types.
struct Extent {
    int64_t value;

    constexpr Extent(std::integral auto size) : value(static_cast<int64_t>(size)) {}
};

template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
    return divide_up(value, multiple) * multiple;
}

}  // namespace detail

class Shape : public detail::InlineVector<int64_t, max_rank> {
public:
    /// A scalar.
    constexpr Shape() = default;

    constexpr Shape(std::initializer_list<detail::Extent> sizes) {
        for (const detail::Extent size : sizes) {
            push_back(size.value);
        }
    }

    /// From a container of integers.
    template <class Sizes>
        requires std::integral<typename Sizes::value_type>
    constexpr Shape(const Sizes& sizes) {
        for (const auto size : sizes) {
            push_back(static_cast<int64_t>(size));
        }
    }

    constexpr int rank() const { return size(); }

    /// The number of elements in the dimensions from `begin` up to `end`, for a shape that `is_valid()`.
    constexpr int64_t count(int begin = 0, int end = max_rank) const {
        int64_t product = 1;
        for (int i = begin; i < end && i < size(); ++i) {
            product *= (*this)[i];
        }
        return product;
    }

    /// No size is negative, and the rank and the product of the non-zero sizes are within bounds.
    constexpr bool is_valid() const {
        int64_t product = 1;
        for (const int64_t size : *this) {
            // Two factors below 2^31 cannot overflow, which spares the division.
            const bool small = (size | product) < (int64_t{1} << 31);
            if (size < 0 || (!small && size > detail::max_elements / product)) {
                return false;
            }
            product *= size > 0 ? size : 1;
        }
        return !overflowed() && product <= detail::max_elements;
    }

    /// Elements between neighbours along each dimension, in row-major order.
    constexpr Shape strides() const {
        Shape result = *this;
        int64_t stride = 1;
        for (int i = size() - 1; i >= 0; --i) {
            result[i] = stride;
            stride *= (*this)[i];
        }
        return result;
    }
};

namespace detail {

ONNXLITE_COLD constexpr void describe_list(Error& error, const auto& items) {
    const char* separator = "";
    error.append("[");
    for (const auto& item : items) {
        error.append(separator);
        error.append(item);
        separator = ", ";
    }
    error.append("]");
}

template <class T, int Capacity>
constexpr void describe(Error& error, const InlineVector<T, Capacity>& items) {
    describe_list(error, items);
}

}  // namespace detail
}  // namespace onnxlite

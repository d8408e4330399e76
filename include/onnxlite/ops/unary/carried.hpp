// Functions of one element that inference carries, without <cmath>, which is not constexpr. A real is known.
#pragma once

#include "onnxlite/graph/tensor_info.hpp"

namespace onnxlite::detail {

constexpr Dim carried_neg(DataType type, Dim x) {
    return is_real(type) ? Dim(x.value() ^ std::numeric_limits<int64_t>::min()) : Dim(0) - x;
}

constexpr Dim carried_abs(DataType type, Dim x) {
    return x.is_known() && x.value() < 0 ? carried_neg(type, x) : x;
}

constexpr Dim carried_sign(DataType type, Dim x) {
    if (is_real(type)) {
        return x.real() == x.real() ? Dim::from_real((x.real() > 0) - (x.real() < 0)) : x;
    }
    return x.is_known() ? Dim((x.value() > 0) - (x.value() < 0)) : Dim::unknown();
}

constexpr Dim carried_not(DataType, Dim x) {
    return x.is_known() ? Dim(x.value() == 0) : Dim::unknown();
}

/// Not zero, and not so large that it has to be whole.
constexpr bool may_have_fraction(double x) {
    return x != 0 && x > -0x1p52 && x < 0x1p52;
}

constexpr Dim carried_floor(DataType, Dim x) {
    if (!may_have_fraction(x.real())) {
        return x;
    }
    const auto whole = static_cast<double>(static_cast<int64_t>(x.real()));
    return Dim::from_real(whole > x.real() ? whole - 1 : whole);
}

constexpr Dim carried_ceil(DataType type, Dim x) {
    return may_have_fraction(x.real()) ? Dim::from_real(-carried_floor(type, Dim::from_real(-x.real())).real()) : x;
}

ONNXLITE_COLD constexpr Dim carried_round(DataType type, Dim x) {
    if (!may_have_fraction(x.real())) {
        return x;
    }
    const double size = (carried_abs(type, x).real() + 0x1p52) - 0x1p52;
    return Dim::from_real(x.real() < 0 ? -size : size);
}

constexpr Dim carried_reciprocal(DataType type, Dim x) {
    const double size = carried_abs(type, x).real();
    return size > 1e-30 && size < 1e30 ? Dim::from_real(1 / x.real()) : Dim::unknown();
}

/// Newton's method may miss the last bit of a double, which only shows in a tensor of doubles.
constexpr Dim carried_sqrt(DataType type, Dim x) {
    if (type == DataType::Double || !(x.real() > 0 && x.real() < 1e39)) {
        return x.real() == 0 ? x : Dim::unknown();
    }
    double root = std::bit_cast<double>(x.value() / 2 + (int64_t{1023} << 51));
    for (int i = 0; i < 6; ++i) {
        root = (root + x.real() / root) / 2;
    }
    return Dim::from_real(root);
}

}  // namespace onnxlite::detail

// Reads and edits the sizes and axes that a node is given as inputs or attributes.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// An element of any numeric type as an integer, rounded towards zero. A real beyond any size becomes -1.
constexpr Dim whole_value(const TensorInfo& info, int64_t index = 0) {
    if (!info.has_values || index >= static_cast<int64_t>(info.values.size())) {
        return Dim::unknown();
    }
    const Dim value = info.values[index];
    if (!is_real(info.type) || !value.is_known()) {
        return value;
    }
    // By its bits, since constant evaluation may not compare a NaN.
    const bool fits = (value.value() & std::numeric_limits<int64_t>::max()) < std::bit_cast<int64_t>(0x1p62);
    return fits ? static_cast<int64_t>(value.real()) : -1;
}

/// Refuses an input that is there and has other than one element.
constexpr bool check_one_element(const NodeContext& context, int index, const char* name) {
    return !context.has_input(index) || !differ(context.input(index).count(), 1) ||
           context.fail(name, " has the shape ", context.input(index).dims, "; expected one element");
}

/// Makes a known list of axes non-negative, and refuses one that is out of range or given twice.
ONNXLITE_COLD constexpr bool resolve_axis_list(const NodeContext& context, const IntList& given, int rank,
                                               Shape& axes) {
    uint32_t seen = 0;
    for (int64_t i = 0; i < given.size(); ++i) {
        int axis = 0;
        if (!context.resolve_axis(given[i].value(), rank, axis)) {
            return false;
        }
        if (((seen >> axis) & 1) != 0) {
            return context.fail("axis ", axis, " is given twice");
        }
        seen |= uint32_t{1} << axis;
        axes.push_back(axis);
    }
    return true;
}

/// The same, or the first `count` axes if the list is absent.
constexpr bool resolve_axes_or_first(const NodeContext& context, const IntList& given, int rank, int64_t count,
                                     Shape& axes) {
    if (given.is_present()) {
        return resolve_axis_list(context, given, rank, axes);
    }
    for (int axis = 0; axis < count && axis < rank; ++axis) {
        axes.push_back(axis);
    }
    return true;
}

/// The `axis` attribute of a node that `infer` has accepted.
constexpr int accepted_axis(const Attributes& attributes, int rank, int64_t fallback = 0) {
    const int64_t axis = attributes.integer("axis", fallback);
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// `sizes` with one more at `axis`.
template <class Sizes>
constexpr Sizes with_axis_inserted(const Sizes& sizes, int axis, typename Sizes::value_type size) {
    Sizes result;
    for (int i = 0; i <= sizes.size(); ++i) {
        result.push_back(i == axis ? size : sizes[i < axis ? i : i - 1]);
    }
    return result;
}

template <class Sizes>
constexpr Sizes with_axis_removed(const Sizes& sizes, int axis) {
    Sizes result;
    for (int i = 0; i < sizes.size(); ++i) {
        if (i != axis) {
            result.push_back(sizes[i]);
        }
    }
    return result;
}

/// Of two sizes that have to be equal, the one that says more.
constexpr Dim better_known(Dim a, Dim b) {
    return a.is_known() || b.is_unknown() || (a.is_symbol() && b.is_symbol()) ? a : b;
}

}  // namespace onnxlite::detail

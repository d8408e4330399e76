// TensorInfo: what is known about a value before it is computed.
#pragma once

#include "onnxlite/core/dim.hpp"
#include "onnxlite/core/tensor_view.hpp"
#include "onnxlite/model/type_views.hpp"

namespace onnxlite {
namespace detail {

/// The most elements that a tensor carries through inference: enough for shapes, split sizes and Resize scales.
constexpr int64_t max_carried(DataType type) {
    if (type == DataType::Int64) {
        return 256;
    }
    const bool is_byte_sized = type < DataType::Float8E4M3FN;
    return is_byte_sized && (is_integer(type) || is_real(type) || type == DataType::Bool) ? 2 * max_rank : -1;
}

/// From the bits that an element has in memory.
ONNXLITE_COLD constexpr Dim carried_from_bits(DataType type, uint64_t bits) {
    if (type == DataType::Float) {
        return Dim::from_real(static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(bits))));
    }
    if (const FloatFormat* format = small_float_format(type)) {
        return Dim::from_real(decode_float(static_cast<uint32_t>(bits), *format));
    }
    if (type == DataType::UInt64 && static_cast<int64_t>(bits) < 0) {
        return Dim::unknown();
    }
    const int unused = is_signed_integer(type) ? 64 - 8 * static_cast<int>(element_size(type)) : 0;
    return static_cast<int64_t>(bits << unused) >> unused;
}

/// Rounds to the type without the overflow that constant evaluation refuses.
ONNXLITE_COLD constexpr uint64_t bits_of_real(DataType type, double value) {
    if (type == DataType::Double) {
        return std::bit_cast<uint64_t>(value);
    }
    const FloatFormat* format = small_float_format(type);
    return encode_float(value, format != nullptr ? *format : FloatFormat{8, 23, 127, Specials::Ieee});
}

/// Rounds a real and wraps an integer, as storing it does.
constexpr uint64_t bits_of_carried(DataType type, Dim value) {
    if (is_real(type)) {
        return bits_of_real(type, value.real());
    }
    const auto bits = static_cast<uint64_t>(value.value());
    return element_size(type) == 8 ? bits : bits & ((uint64_t{1} << (8 * element_size(type))) - 1);
}

}  // namespace detail

struct TensorInfo {
    DataType type = DataType::Undefined;
    DataType item = DataType::Undefined;  ///< What a sequence or an optional holds, or the values of a map.
    DataType leaf = DataType::Undefined;  ///< What `item` holds, if that is a container too.
    bool ranked = false;
    bool has_values = false;
    Dims dims;
    detail::Vector<Dim> values;  ///< The elements of a small tensor; a real type's come from `Dim::from_real`.

    constexpr int rank() const { return dims.size(); }

    constexpr void set_shape(const Dims& sizes) {
        dims = sizes;
        ranked = true;
    }

    constexpr void set_shape(std::same_as<Shape> auto const& shape) {
        dims.clear();
        dims.append(shape);
        ranked = true;
    }

    /// A known rank with unknown sizes.
    ONNXLITE_NOINLINE constexpr void set_rank(int64_t count) {
        dims.clear();
        dims.resize(count, Dim::unknown());
        ranked = true;
    }

    constexpr void set_type_like(const TensorInfo& other) {
        type = other.type;
        item = other.item;
        leaf = other.leaf;
    }

    /// Also takes over an unknown rank.
    constexpr void set_shape_like(const TensorInfo& other) {
        dims = other.dims;
        ranked = other.ranked;
    }

    /// The number of elements in the dimensions from `begin` up to `end`.
    ONNXLITE_NOINLINE constexpr Dim count(int begin = 0, int end = max_rank) const {
        Dim product = ranked ? Dim(1) : Dim::unknown();
        for (int i = begin; i < end && i < rank(); ++i) {
            product = product * dims[i];
        }
        return product;
    }

    /// The type and every size are known.
    ONNXLITE_NOINLINE constexpr bool is_concrete() const {
        for (const Dim dim : dims) {
            if (!dim.is_known()) {
                return false;
            }
        }
        return ranked && type != DataType::Undefined;
    }

    /// Only if `is_concrete()`.
    ONNXLITE_NOINLINE constexpr Shape shape() const {
        Shape sizes;
        for (const Dim dim : dims) {
            sizes.push_back(dim.value());
        }
        return sizes;
    }

    /// Nothing that is known contradicts the shape.
    constexpr bool admits(const Shape& sizes) const {
        for (int axis = 0; axis < rank() && axis < sizes.rank(); ++axis) {
            if (differ(dims[axis], sizes[axis])) {
                return false;
            }
        }
        return !ranked || rank() == sizes.rank();
    }

    /// Every element is known.
    ONNXLITE_NOINLINE constexpr bool is_known() const {
        if (!has_values) {
            return false;
        }
        for (const Dim value : values) {
            if (!value.is_known()) {
                return false;
            }
        }
        return true;
    }

    /// A known element of any type as a number.
    constexpr double number(int64_t index = 0) const {
        return detail::is_real(type) ? values[index].real() : static_cast<double>(values[index].value());
    }

    /// Call once the type and shape are set. If the tensor is small enough to carry its elements, returns true,
    /// and `values` has that many, all unknown.
    ONNXLITE_COLD constexpr bool carry_values() {
        const Dim size = count();
        // One size of 0 makes the count known while the shape may not be. Dimensions that were dropped make it wrong.
        has_values = !dims.overflowed() && size.is_known() && size.value() >= 0 &&
                     size.value() <= detail::max_carried(type) && (size != 0 || is_concrete());
        values.clear();
        values.resize(has_values ? static_cast<size_t>(size.value()) : 0, Dim::unknown());
        return has_values;
    }

    /// Forgets everything, and keeps the memory.
    constexpr void reset() {
        type = DataType::Undefined;
        item = DataType::Undefined;
        leaf = DataType::Undefined;
        ranked = false;
        has_values = false;
        dims.clear();
        values.clear();
    }

    friend constexpr void describe(Error& error, const TensorInfo* info) {
        error.append(info->type);
        if (info->ranked && !detail::is_container(info->type)) {
            error.append(" ");
            error.append(info->dims);
        }
    }
};

namespace detail {

/// A run of a stream fills only the start of such a tensor.
constexpr bool starts_with_time(const TensorInfo& info) {
    for (const Dim dim : info.dims) {
        if (dim != 1) {
            return dim.is_whole_steps();
        }
    }
    return false;
}

/// Reads `count` elements of a numeric or bool type into `info.values`.
ONNXLITE_COLD constexpr void load_values(TensorInfo& info, const unsigned char* bytes, size_t count) {
    const size_t size = element_size(info.type);
    info.values.clear();
    info.values.reserve(count);
    for (size_t i = 0; i < count; ++i) {
        info.values.push_back(carried_from_bits(info.type, load_little_endian(bytes + i * size, size)));
    }
    info.has_values = true;
}

/// Free dimensions become unknown: files use one name for different sizes, so names prove nothing.
ONNXLITE_COLD constexpr TensorInfo info_from_type(const TypeView& type) {
    TensorInfo info;
    info.type = type.data_type();
    if (is_container(info.type)) {
        info.item = type.item_type().data_type();
        info.leaf = is_container(info.item) ? type.item_type().item_type().data_type() : DataType::Undefined;
        info.set_rank(1);
        return info;
    }
    info.ranked = type.has_shape();
    for (const DimensionView dimension : type.shape()) {
        const std::optional<int64_t> size = dimension.value();
        info.dims.push_back(size ? Dim(*size) : Dim::unknown());
    }
    return info;
}

}  // namespace detail
}  // namespace onnxlite

// TensorView: a type, a shape and a pointer to someone else's elements.
#pragma once

#include <span>

#include "onnxlite/core/data_type.hpp"
#include "onnxlite/core/shape.hpp"

namespace onnxlite {

class TensorView;

constexpr size_t element_size(DataType type);

namespace detail {

template <class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

template <class Range>
concept TensorElements = data_type_of<ElementOf<Range>> != DataType::Undefined;

template <class T>
inline constexpr bool is_span = false;

template <class T, size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

/// The elements outlive the expression that names the range.
template <class Range>
concept Borrowed = std::is_lvalue_reference_v<Range> || is_span<std::remove_cv_t<Range>>;

/// Types that C++ lacks are read as the bytes that hold them.
template <class T>
constexpr bool can_read_as(DataType type) {
    if (is_container(type)) {
        return std::is_same_v<T, TensorView>;
    }
    if (type >= DataType::Float8E4M3FN) {
        return data_type_of<T> == (is_signed_integer(type) ? DataType::Int8 : DataType::UInt8);
    }
    return data_type_of<T> == type;
}

}  // namespace detail

/// Elements are contiguous, in row-major order.
class TensorView {
public:
    constexpr TensorView() = default;

    constexpr TensorView(DataType type, const void* data, const Shape& shape)
        : data_(data), shape_(shape), size_(shape.is_valid() ? static_cast<size_t>(shape.count()) : 0), type_(type) {}

    template <class T>
        requires(data_type_of<T> != DataType::Undefined)
    constexpr TensorView(T* const& data, const Shape& shape) : TensorView(data_type_of<T>, data, shape) {}

    /// From a vector, an array or a span. A run refuses a view whose shape does not match the number of elements.
    template <detail::TensorElements Range>
        requires detail::Borrowed<Range>
    constexpr TensorView(Range&& elements, const Shape& shape)
        : data_(std::data(elements)),
          shape_(shape),
          size_(std::size(elements)),
          type_(data_type_of<detail::ElementOf<Range>>) {}

    /// The view would outlive the temporary container.
    template <detail::TensorElements Range>
        requires(!detail::Borrowed<Range>)
    TensorView(Range&& elements, const Shape& shape) = delete;

    constexpr DataType type() const { return type_; }
    constexpr const Shape& shape() const { return shape_; }
    constexpr const void* data() const { return data_; }

    /// The number of elements.
    constexpr size_t size() const { return size_; }
    constexpr size_t size_bytes() const { return size_ * element_size(type_); }

    /// Throws unless `T` is the element type. The items of a sequence, an optional or a map are `TensorView`s.
    template <class T>
    std::span<const T> as() const {
        if (!detail::can_read_as<T>(type_)) {
            detail::raise_error(
                Error(ErrorCode::InvalidArgument, "the tensor holds ", type_, " elements, not ", data_type_of<T>));
        }
        return {static_cast<const T*>(data_), size_};
    }

private:
    const void* data_ = nullptr;
    Shape shape_;
    size_t size_ = 0;
    DataType type_ = DataType::Undefined;
};

/// Bytes per element in memory.
constexpr size_t element_size(DataType type) {
    return detail::is_container(type) ? sizeof(TensorView) : detail::facts_of(type).size;
}

}  // namespace onnxlite

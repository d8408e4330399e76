// Tensor: a value that owns its elements.
#pragma once

#include "onnxlite/core/buffer.hpp"
#include "onnxlite/core/deep_copy.hpp"
#include "onnxlite/core/result.hpp"

namespace onnxlite {
namespace detail {

/// A view made from a container may claim a shape that its elements do not fill.
inline Result<void> check_filled(const TensorView& value) {
    if (!value.shape().is_valid() || value.size() != static_cast<size_t>(value.shape().count())) {
        return Error(ErrorCode::InvalidArgument, value.size(), " elements do not fill the shape ", value.shape());
    }
    return {};
}

}  // namespace detail

/// Copies are cheap and share the elements, which live until the last copy is dropped.
class Tensor {
public:
    Tensor() = default;

    /// `owner` holds everything that `view` points to.
    Tensor(const TensorView& view, detail::Buffer owner) : view_(view), owner_(std::move(owner)) {}

    /// Zeros, or empty strings.
    ONNXLITE_COLD static Result<Tensor> zeros(DataType type, const Shape& shape) {
        if (!shape.is_valid() || element_size(type) == 0) {
            return Error(ErrorCode::InvalidArgument, "there is no ", type, " tensor of shape ", shape);
        }
        const uint64_t bytes = static_cast<uint64_t>(shape.count()) * element_size(type);
        detail::Buffer buffer = detail::Buffer::allocate(bytes);
        if (!buffer) {
            return out_of_memory(bytes);
        }
        std::memset(buffer.data(), 0, static_cast<size_t>(bytes));
        const TensorView view(type, buffer.data(), shape);
        return Tensor(view, std::move(buffer));
    }

    /// Also copies the characters of strings and the items of containers.
    static Result<Tensor> copy_of(const TensorView& value) {
        if (const Result<void> filled = detail::check_filled(value); !filled) {
            return filled.error();
        }
        const size_t bytes = detail::deep_size(value);
        detail::Buffer buffer = detail::Buffer::allocate(bytes);
        if (!buffer) {
            return out_of_memory(bytes);
        }
        const TensorView view = detail::deep_copy(value, buffer.data());
        return Tensor(view, std::move(buffer));
    }

    DataType type() const { return view_.type(); }
    const Shape& shape() const { return view_.shape(); }
    size_t size() const { return view_.size(); }
    size_t size_bytes() const { return view_.size_bytes(); }
    const void* data() const { return view_.data(); }
    void* mutable_data() { return const_cast<void*>(view_.data()); }

    /// Throws unless `T` is the element type.
    template <class T>
    std::span<const T> as() const& {
        return view_.as<T>();
    }

    template <class T>
    std::span<T> as_mutable() & {
        return {const_cast<T*>(view_.as<T>().data()), size()};
    }

    const TensorView& view() const& { return view_; }
    operator TensorView() const& { return view_; }

    // These would point into a tensor that is about to be dropped: keep it in a variable.
    template <class T>
    void as() const&& = delete;
    void view() const&& = delete;
    operator TensorView() const&& = delete;

    /// What `->` gives on a `Result` that is about to be dropped.
    class Temporary;

private:
    static Error out_of_memory(uint64_t bytes) {
        return Error(ErrorCode::OutOfMemory, "cannot allocate ", bytes, " bytes of memory for a tensor");
    }

    TensorView view_;
    detail::Buffer owner_;
};

class Tensor::Temporary : public Tensor {
public:
    explicit Temporary(const Tensor& tensor) : Tensor(tensor) {}
    Temporary* operator->() { return this; }

    template <class T>
    void as() const = delete;
    template <class T>
    void as_mutable() const = delete;
    void view() const = delete;
};

}  // namespace onnxlite

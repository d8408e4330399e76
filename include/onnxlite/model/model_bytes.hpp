// ModelBytes: a model or a file of its external data in memory, borrowed or owned.
#pragma once

#include <concepts>
#include <memory>
#include <string_view>

#include "onnxlite/core/tensor_view.hpp"

namespace onnxlite {
namespace detail {

template <class Range>
concept ByteRange = sizeof(ElementOf<Range>) == 1;

template <class Range>
concept BorrowedBytes =
    ByteRange<Range> && (Borrowed<Range> || std::same_as<std::remove_cv_t<Range>, std::string_view>);

template <ByteRange Range>
std::string_view view_of_bytes(Range& bytes) {
    return {reinterpret_cast<const char*>(std::data(bytes)), std::size(bytes)};
}

}  // namespace detail

/// Copies share the bytes.
class ModelBytes {
public:
    ModelBytes() = default;

    /// The bytes must outlive the model and its executors.
    template <detail::BorrowedBytes Range>
    static ModelBytes borrow(Range&& bytes) {
        return {detail::view_of_bytes(bytes), nullptr};
    }

    /// Takes a string, a vector or any other container of bytes, and destroys it after the model and its executors.
    template <detail::ByteRange Container>
        requires(!detail::BorrowedBytes<Container>)
    ONNXLITE_COLD static ModelBytes own(Container&& bytes) {
        const auto owner = std::make_shared<const Container>(std::forward<Container>(bytes));
        return {detail::view_of_bytes(*owner), owner};
    }

    /// For memory with a deleter of its own: `owner` keeps `bytes` alive.
    ModelBytes(std::string_view bytes, std::shared_ptr<const void> owner) : bytes_(bytes), owner_(std::move(owner)) {}

    std::string_view view() const { return bytes_; }

private:
    std::string_view bytes_;
    std::shared_ptr<const void> owner_;
};

}  // namespace onnxlite

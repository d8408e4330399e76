// Arithmetic that wraps around for integers, where C++ leaves signed overflow undefined.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace onnxlite::detail {

template <class T>
struct WrappingType : std::type_identity<T> {};

template <std::signed_integral T>
struct WrappingType<T> : std::make_unsigned<T> {};

/// Compute with the result, and cast back. For types at least as wide as `int`.
template <class T>
constexpr auto wrapping(T value) {
    return static_cast<typename WrappingType<T>::type>(value);
}

/// The same for any element type, however narrow.
template <class T>
using WideWrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

}  // namespace onnxlite::detail

// Result<T>: a value or an Error, shaped like std::expected.
#pragma once

#include <optional>
#include <utility>

#include "onnxlite/core/error.hpp"

namespace onnxlite {

template <class T>
class [[nodiscard]] Result {
    static constexpr auto& checked(auto& self) {
        if (!self.value_) {
            detail::raise_error(self.error());
        }
        return *self.value_;
    }

public:
    using value_type = T;
    using error_type = Error;

    constexpr Result(T&& value) : value_(std::move(value)) {}
    constexpr Result(const T& value) : value_(value) {}
    constexpr Result(const Error& error) : error_(error) {}

    constexpr bool has_value() const { return value_.has_value(); }
    constexpr explicit operator bool() const { return has_value(); }

    /// Throws the error if there is one; without exceptions, reports it and aborts.
    constexpr T& value() & { return checked(*this); }
    constexpr const T& value() const& { return checked(*this); }
    constexpr T value() && { return std::move(checked(*this)); }

    constexpr T value_or(T fallback) const& { return has_value() ? *value_ : std::move(fallback); }
    constexpr T value_or(T fallback) && { return has_value() ? std::move(*value_) : std::move(fallback); }

    constexpr T& operator*() & { return value(); }
    constexpr const T& operator*() const& { return value(); }
    constexpr T operator*() && { return std::move(value()); }
    constexpr T* operator->() { return &value(); }
    constexpr const T* operator->() const { return &value(); }

    constexpr const Error& error() const {
        if (!error_) {
            detail::raise_error(Error(ErrorCode::InvalidArgument, "error() was called on a result that succeeded"));
        }
        return *error_;
    }

private:
    std::optional<T> value_;
    std::optional<Error> error_;
};

/// Not `[[nodiscard]]`: most models known at compile time have no step that can fail.
template <>
class Result<void> {
public:
    using value_type = void;
    using error_type = Error;

    constexpr Result() : outcome_(true) {}
    constexpr Result(const Error& error) : outcome_(error) {}

    constexpr bool has_value() const { return outcome_.has_value(); }
    constexpr explicit operator bool() const { return has_value(); }
    constexpr void value() const { static_cast<void>(outcome_.value()); }
    constexpr const Error& error() const { return outcome_.error(); }

private:
    Result<bool> outcome_;
};

}  // namespace onnxlite

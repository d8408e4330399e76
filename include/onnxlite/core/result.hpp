// Result<T>: a value or an Error, shaped like std::expected.
#pragma once

#include <optional>  // The lightest header that has std::construct_at.
#include <utility>

#include "onnxlite/core/error.hpp"

namespace onnxlite {
namespace detail {

[[noreturn]] ONNXLITE_COLD inline void raise_missing_error() {
    raise_error(Error(ErrorCode::InvalidArgument, "error() was called on a result that succeeded"));
}

}  // namespace detail

/// Written on a union, since each instantiation of std::optional or std::variant is slow to compile.
template <class T>
class [[nodiscard]] Result {
    static constexpr auto& checked(auto& self) {
        if (!self.has_value_) {
            detail::raise_error(self.error_);
        }
        return self.value_;
    }

    /// `Value` is the kind of reference that the value is made from.
    template <class Value>
    constexpr void become(auto& other) {
        has_value_ = other.has_value_;
        if (has_value_) {
            std::construct_at(&value_, static_cast<Value>(other.value_));
        } else {
            std::construct_at(&error_, other.error_);
        }
    }

    static constexpr auto arrow_of_temporary(auto& value) {
        if constexpr (requires { typename T::Temporary; }) {
            return typename T::Temporary(value);
        } else {
            return &value;
        }
    }

    constexpr void drop() {
        if (has_value_) {
            value_.~T();
        }
    }

public:
    using value_type = T;
    using error_type = Error;

    constexpr Result(T&& value) : value_(static_cast<T&&>(value)), has_value_(true) {}
    constexpr Result(const T& value) : value_(value), has_value_(true) {}
    constexpr Result(const Error& error) : error_(error) {}
    constexpr Result(Result&& other) noexcept { become<T&&>(other); }

    constexpr Result(const Result& other)
        requires std::is_copy_constructible_v<T>
    {
        become<const T&>(other);
    }

    constexpr Result& operator=(Result other) noexcept {
        drop();
        become<T&&>(other);
        return *this;
    }

    constexpr ~Result() { drop(); }

    constexpr bool has_value() const { return has_value_; }
    constexpr explicit operator bool() const { return has_value_; }

    /// Throws the error if there is one; without exceptions, reports it and aborts.
    constexpr T& value() & { return checked(*this); }
    constexpr const T& value() const& { return checked(*this); }
    constexpr T value() && { return std::move(checked(*this)); }

    constexpr T value_or(T fallback) const& { return has_value_ ? value_ : std::move(fallback); }
    constexpr T value_or(T fallback) && { return has_value_ ? std::move(value_) : std::move(fallback); }

    constexpr T& operator*() & { return value(); }
    constexpr const T& operator*() const& { return value(); }
    constexpr T operator*() && { return std::move(value()); }
    constexpr T* operator->() & { return &value(); }
    constexpr const T* operator->() const& { return &value(); }

    /// A pointer forgets that its object is a temporary. So a type whose members return views of itself has a
    /// `Temporary`, which stands in for the pointer and lacks those members.
    constexpr auto operator->() && { return arrow_of_temporary(value()); }
    constexpr auto operator->() const&& { return arrow_of_temporary(value()); }

    constexpr const Error& error() const {
        if (has_value_) {
            detail::raise_missing_error();
        }
        return error_;
    }

private:
    union {
        T value_;
        Error error_;
    };

    bool has_value_ = false;
};

template <>
class [[nodiscard]] Result<void> {
public:
    using value_type = void;
    using error_type = Error;

    constexpr Result() : nothing_(), has_value_(true) {}
    constexpr Result(const Error& error) : error_(error) {}

    constexpr bool has_value() const { return has_value_; }
    constexpr explicit operator bool() const { return has_value_; }

    constexpr void value() const {
        if (!has_value_) {
            detail::raise_error(error_);
        }
    }

    constexpr const Error& error() const {
        if (has_value_) {
            detail::raise_missing_error();
        }
        return error_;
    }

private:
    union {
        char nothing_;
        Error error_;
    };

    bool has_value_ = false;
};

}  // namespace onnxlite

// What stands in for a refused model, and for a port that does not exist. It accepts whatever a program does with the
// real thing, so that the reason is the compiler's only error.
#pragma once

#include "onnxlite/core/result.hpp"
#include "onnxlite/exec/static/diagnostic.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

/// For a name, a shape, a size or a list of them. Every assertion about it holds.
struct AnyFact {
    template <class T>
    constexpr operator T() const {
        if constexpr (std::is_arithmetic_v<T>) {
            return 1;
        } else {
            return {};
        }
    }

    constexpr AnyFact operator[](int /*index*/) const { return {}; }
    constexpr const AnyFact* operator->() const { return this; }
    constexpr const AnyFact* begin() const { return this; }
    constexpr const AnyFact* end() const { return this; }
    static constexpr AnyFact front() { return {}; }
    static constexpr AnyFact back() { return {}; }
    static constexpr AnyFact size() { return {}; }
    static constexpr AnyFact rank() { return {}; }
    static constexpr AnyFact count(int /*begin*/ = 0, int /*end*/ = 0) { return {}; }

    constexpr bool operator==(const auto& /*other*/) const { return true; }
    constexpr bool operator!=(const auto& /*other*/) const { return true; }
    constexpr bool operator<(const auto& /*other*/) const { return true; }
    constexpr bool operator<=(const auto& /*other*/) const { return true; }
    constexpr bool operator>(const auto& /*other*/) const { return true; }
    constexpr bool operator>=(const auto& /*other*/) const { return true; }
};

/// For the span of a port. Nothing that uses it is ever linked.
struct AnyElements {
    template <class T, size_t Extent>
    operator std::span<T, Extent>() const;

    float& operator[](size_t index) const;
    float& front() const;
    float& back() const;
    float* data() const;
    std::span<float>::iterator begin() const;
    std::span<float>::iterator end() const;
    std::span<float> first(size_t count) const;
    std::span<float> last(size_t count) const;
    std::span<float> subspan(size_t offset, size_t count = 0) const;
    static constexpr size_t size() { return 1; }
    static constexpr size_t size_bytes() { return 1; }
};

/// A `Result<void>` that is not `[[nodiscard]]`: most models known at compile time have no step that can fail.
struct IgnorableResult : Result<void> {};

template <const Error& Reason>
class RefusedModel {
    using Reported = typename Diagnostic<Reason>::type;

public:
    static constexpr AnyFact input_names = {};
    static constexpr AnyFact output_names = {};
    static constexpr AnyFact input_shapes = {};
    static constexpr AnyFact output_shapes = {};
    static constexpr AnyFact operators = {};
    static constexpr AnyFact arena_bytes = {};

    template <size_t Index>
    AnyElements input() const;
    template <Text Name>
    AnyElements input() const;
    template <size_t Index>
    AnyElements output() const;
    template <Text Name>
    AnyElements output() const;
    template <Text Name>
    void bind_input(const auto& /*memory*/) {}
    template <Text Name>
    void bind_output(const auto& /*memory*/) {}
    template <Text Name>
    void set_state(const auto& /*values*/) {}

    static Result<void> load_weights(const auto& /*model*/) { return {}; }
    static IgnorableResult run() { return {}; }
    static void reset() {}
    static Isa isa() { return Isa::Scalar; }
};

}  // namespace onnxlite::detail

template <>
inline constexpr bool std::ranges::enable_borrowed_range<onnxlite::detail::AnyElements> = true;

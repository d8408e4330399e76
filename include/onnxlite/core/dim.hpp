// Dim: an integer as inference knows it: a number, a symbol or unknown.
#pragma once

#include "onnxlite/core/shape.hpp"

namespace onnxlite {

/// Serves for dimensions and for the elements of small tensors. Arithmetic never overflows or divides by zero:
/// what cannot be computed is unknown. `==` means provably equal, and `differ` provably different.
class Dim {
public:
    Dim() = default;
    constexpr Dim(std::integral auto number) : bits_(static_cast<int64_t>(number)) {
        if (bits_ >= unknown_bits && bits_ <= last_symbol_bits) {
            bits_ = unknown_bits;
        }
    }

    static constexpr Dim unknown() { return from_bits(unknown_bits); }

    /// A size that is not known yet, but is the same wherever the symbol appears. Never negative.
    static constexpr Dim symbol(int id) { return from_bits(unknown_bits + 1 + id); }

    /// The symbol for the steps in one run of a stream, times `per_step`, plus `extra` frames. Unlike other symbols it
    /// survives arithmetic with numbers, so a layer that reads its history and the frames is known to give the frames.
    static constexpr Dim frames(int64_t extra = 0, int64_t per_step = 1) {
        const bool fits = extra >= 0 && extra < frames_bound && per_step > 0 && per_step < frames_bound;
        return fits ? from_bits(frames_bits + per_step * frames_bound + extra) : unknown();
    }

    /// An element of a floating-point tensor. Read it with `real()`; the integer arithmetic does not apply.
    static constexpr Dim from_real(double number) { return {std::bit_cast<int64_t>(number)}; }

    constexpr bool is_known() const { return bits_ < unknown_bits || bits_ > last_symbol_bits; }
    constexpr bool is_symbol() const { return bits_ > unknown_bits && bits_ <= last_symbol_bits; }
    constexpr bool is_frames() const { return bits_ >= frames_bits && bits_ <= last_symbol_bits; }
    constexpr bool is_whole_steps() const { return is_frames() && extra_frames() == 0; }
    constexpr bool is_unknown() const { return bits_ == unknown_bits; }

    /// Only meaningful if `is_known()`.
    constexpr int64_t value() const { return bits_; }
    constexpr double real() const { return std::bit_cast<double>(bits_); }

    friend constexpr bool operator==(Dim a, Dim b) { return a.bits_ == b.bits_ && a.bits_ != unknown_bits; }
    friend constexpr bool differ(Dim a, Dim b) { return a.bits_ != b.bits_ && a.is_known() && b.is_known(); }

    friend ONNXLITE_NOINLINE constexpr Dim operator+(Dim a, Dim b) {
        if (a.bits_ == 0 || b.bits_ == 0) {
            return a.bits_ == 0 ? b : a;
        }
        const bool fits = b.bits_ > 0 ? a.bits_ <= highest - b.bits_ : a.bits_ >= lowest - b.bits_;
        if (a.is_known() && b.is_known()) {
            return fits ? Dim(a.bits_ + b.bits_) : unknown();
        }
        return a.is_frames() ? a.frames_plus(b) : b.frames_plus(a);
    }

    friend constexpr Dim operator-(Dim a, Dim b) {
        if (a == b) {
            return 0;
        }
        return b.is_known() && b.bits_ != lowest ? a + Dim(-b.bits_) : unknown();
    }

    friend ONNXLITE_NOINLINE constexpr Dim operator*(Dim a, Dim b) {
        if (a.bits_ == 0 || b.bits_ == 1) {
            return a;
        }
        if (b.bits_ == 0 || a.bits_ == 1) {
            return b;
        }
        const bool fits = std::bit_width(a.magnitude()) + std::bit_width(b.magnitude()) <= 63;
        if (a.is_known() && b.is_known()) {
            return fits ? Dim(a.bits_ * b.bits_) : unknown();
        }
        return a.is_frames() ? a.frames_times(b) : b.frames_times(a);
    }

    /// Rounds towards zero.
    friend ONNXLITE_NOINLINE constexpr Dim operator/(Dim a, Dim b) {
        if (b.bits_ == 1) {
            return a;
        }
        return can_divide(a, b) ? Dim(a.bits_ / b.bits_) : a.frames_over(b);
    }

    friend constexpr Dim operator%(Dim a, Dim b) { return can_divide(a, b) ? Dim(a.bits_ % b.bits_) : unknown(); }

    friend constexpr void describe(Error& error, std::same_as<Dim> auto dim) {
        if (dim.is_known()) {
            error.append(dim.value());
        } else {
            error.append("?");
        }
    }

private:
    static constexpr int64_t highest = std::numeric_limits<int64_t>::max();
    static constexpr int64_t lowest = std::numeric_limits<int64_t>::min();

    // A range of numbers that models have no use for. A real element that falls in it is merely not carried.
    static constexpr int64_t unknown_bits = lowest + (int64_t{0x1357} << 32);
    static constexpr int64_t frames_bits = unknown_bits + (int64_t{1} << 31) + 1;
    static constexpr int64_t frames_bound = int64_t{1} << 25;
    static constexpr int64_t last_symbol_bits = frames_bits + frames_bound * frames_bound;

    static constexpr Dim from_bits(int64_t bits) {
        Dim dim{};
        dim.bits_ = bits;
        return dim;
    }

    static constexpr bool can_divide(Dim a, Dim b) {
        return a.is_known() && b.is_known() && b.bits_ != 0 && !(a.bits_ == lowest && b.bits_ == -1);
    }

    // These are for the symbol of frames.
    constexpr int64_t extra_frames() const { return (bits_ - frames_bits) % frames_bound; }
    constexpr int64_t frames_per_step() const { return (bits_ - frames_bits) / frames_bound; }

    static constexpr bool is_small(Dim number) { return number.bits_ > -frames_bound && number.bits_ < frames_bound; }

    constexpr Dim frames_plus(Dim number) const {
        return is_frames() && is_small(number) ? frames(extra_frames() + number.bits_, frames_per_step()) : unknown();
    }

    constexpr Dim frames_times(Dim number) const {
        return is_frames() && is_small(number) ? frames(extra_frames() * number.bits_, frames_per_step() * number.bits_)
                                               : unknown();
    }

    constexpr Dim frames_over(Dim number) const {
        const bool divides =
            is_frames() && is_small(number) && number.bits_ > 0 && frames_per_step() % number.bits_ == 0;
        return divides ? frames(extra_frames() / number.bits_, frames_per_step() / number.bits_) : unknown();
    }

    constexpr uint64_t magnitude() const {
        return bits_ < 0 ? 0 - static_cast<uint64_t>(bits_) : static_cast<uint64_t>(bits_);
    }

    int64_t bits_;
};

using Dims = detail::InlineVector<Dim, max_rank>;

}  // namespace onnxlite

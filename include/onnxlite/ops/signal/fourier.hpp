// The discrete Fourier transform of any length, in O(n log n) and in double.
//
// Lengths with small factors take Stockham's passes, which need no reordering. Any other becomes a convolution of a
// power-of-two length, by Bluestein's identity jk = (j^2 + k^2 - (k - j)^2) / 2.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

inline constexpr double full_turn = 6.283185307179586476925;

struct Phasor {
    double re;
    double im;

    Phasor conjugate() const { return {re, -im}; }
    Phasor operator+(Phasor b) const { return {re + b.re, im + b.im}; }
    Phasor operator-(Phasor b) const { return {re - b.re, im - b.im}; }
    Phasor operator*(Phasor b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
    Phasor operator*(double factor) const { return {re * factor, im * factor}; }

    /// e^(-2 pi i part / whole).
    static Phasor root(int64_t part, int64_t whole) {
        const double angle = full_turn * static_cast<double>(part) / static_cast<double>(whole);
        return {std::cos(angle), -std::sin(angle)};
    }
};

struct FourierSize {
    static constexpr int64_t largest_radix = 31;

    int64_t length = 1;
    int64_t padded = 1;  ///< The length that the passes work on.

    static constexpr FourierSize of(int64_t length) {
        int64_t rest = length;
        for (int64_t radix = 2; radix <= largest_radix; ++radix) {
            while (rest % radix == 0) {
                rest /= radix;
            }
        }
        return {length,
                rest == 1 ? length : static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)))};
    }

    constexpr bool convolves() const { return padded != length; }

    // In phasors: what all transforms share, and what each needs for itself.
    constexpr int64_t table_size() const { return convolves() ? 2 * padded + length : padded; }
    constexpr int64_t work_size() const { return 2 * padded; }
};

class FourierTransform {
public:
    /// Fills the tables, for which it borrows `work`.
    FourierTransform(const FourierSize& size, Phasor* tables, Phasor* work) : size_(size), roots_(tables) {
        // Each root is the product of two exact ones, which takes far fewer sines than there are roots.
        const int64_t fine = int64_t{1} << (std::bit_width(static_cast<uint64_t>(size.padded)) / 2);
        for (int64_t i = 0; i < size.padded; ++i) {
            const int64_t low = i & (fine - 1);
            roots_[i] = i < fine || low == 0 ? Phasor::root(i, size.padded) : roots_[i - low] * roots_[low];
        }
        if (size.convolves()) {
            fill_chirp(work);
        }
    }

    /// Transforms the first `length` phasors of `work`, and returns where in `work` the result is.
    const Phasor* operator()(Phasor* work) const {
        if (!size_.convolves()) {
            return run_passes(work);
        }
        for (int64_t i = 0; i < size_.padded; ++i) {
            work[i] = i < size_.length ? work[i] * chirp()[i] : Phasor{0, 0};
        }
        // Conjugating before and after turns the transform into its inverse.
        const Phasor* spectrum = run_passes(work);
        for (int64_t i = 0; i < size_.padded; ++i) {
            work[i] = (spectrum[i] * filter()[i]).conjugate();
        }
        const Phasor* convolved = run_passes(work);
        for (int64_t i = 0; i < size_.length; ++i) {
            work[i] = convolved[i].conjugate() * chirp()[i];
        }
        return work;
    }

private:
    Phasor* filter() const { return roots_ + size_.padded; }
    Phasor* chirp() const { return roots_ + 2 * size_.padded; }

    void fill_chirp(Phasor* work) const {
        std::fill_n(work, size_.padded, Phasor{0, 0});
        int64_t square = 0;  // i^2, modulo the chirp's period.
        for (int64_t i = 0; i < size_.length; ++i) {
            chirp()[i] = Phasor::root(square, 2 * size_.length);
            work[i] = chirp()[i].conjugate();
            work[i == 0 ? 0 : size_.padded - i] = work[i];
            square = (square + 2 * i + 1) % (2 * size_.length);
        }
        const Phasor* spectrum = run_passes(work);
        for (int64_t i = 0; i < size_.padded; ++i) {
            filter()[i] = spectrum[i] * (1 / static_cast<double>(size_.padded));
        }
    }

    /// Each pass splits `stride` interleaved transforms into `radix` times as many shorter ones.
    const Phasor* run_passes(Phasor* from) const {
        Phasor* to = from + size_.padded;
        for (int64_t stride = 1; stride < size_.padded;) {
            const int64_t rest = size_.padded / stride;
            int64_t radix = rest % 4 == 0 ? 4 : 2;
            while (rest % radix != 0) {
                ++radix;
            }
            const int64_t apart = size_.padded / radix;
            for (int64_t start = 0; start < apart; start += stride) {
                if (radix == 4) {
                    split_in_four(from + start, apart, to + start * 4, stride, start);
                } else {
                    split(radix, from + start, apart, to + start * radix, stride, start);
                }
            }
            std::swap(from, to);
            stride *= radix;
        }
        return from;
    }

    void split_in_four(const Phasor* in, int64_t apart, Phasor* out, int64_t stride, int64_t start) const {
        const Phasor turns[] = {roots_[start], roots_[2 * start], roots_[3 * start]};
        for (int64_t i = 0; i < stride; ++i) {
            const Phasor even_sum = in[i] + in[i + 2 * apart];
            const Phasor even_difference = in[i] - in[i + 2 * apart];
            const Phasor odd_sum = in[i + apart] + in[i + 3 * apart];
            const Phasor odd_difference = in[i + apart] - in[i + 3 * apart];
            const Phasor turned{odd_difference.im, -odd_difference.re};
            out[i] = even_sum + odd_sum;
            out[i + stride] = (even_difference + turned) * turns[0];
            out[i + 2 * stride] = (even_sum - odd_sum) * turns[1];
            out[i + 3 * stride] = (even_difference - turned) * turns[2];
        }
    }

    void split(int64_t radix, const Phasor* in, int64_t apart, Phasor* out, int64_t stride, int64_t start) const {
        for (int64_t part = 0; part < radix; ++part) {
            for (int64_t i = 0; i < stride; ++i) {
                Phasor sum = in[i];
                int64_t phase = 0;
                for (int64_t k = 1; k < radix; ++k) {
                    phase += phase + part < radix ? part : part - radix;
                    sum = sum + in[i + k * apart] * roots_[phase * apart];
                }
                out[i + part * stride] = sum * roots_[part * start];
            }
        }
    }

    FourierSize size_;
    Phasor* roots_;
};

}  // namespace onnxlite::detail

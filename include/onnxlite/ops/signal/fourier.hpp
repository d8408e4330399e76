// The discrete Fourier transform of any length, in O(n log n).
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

template <class Real>
struct Phasor {
    Real re;
    Real im;

    Phasor conjugate() const { return {re, -im}; }
    Phasor turned_back() const { return {im, -re}; }  ///< Times -i.
    Phasor operator+(Phasor b) const { return {re + b.re, im + b.im}; }
    Phasor operator-(Phasor b) const { return {re - b.re, im - b.im}; }
    Phasor operator*(Phasor b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
    Phasor operator*(Real factor) const { return {re * factor, im * factor}; }

    /// e^(-2 pi i part / whole).
    static Phasor root(int64_t part, int64_t whole) {
        const double angle = full_turn * static_cast<double>(part) / static_cast<double>(whole);
        return {static_cast<Real>(std::cos(angle)), static_cast<Real>(-std::sin(angle))};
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

template <class Real>
class FourierTransform {
public:
    using Complex = Phasor<Real>;

    /// Fills the tables, for which it borrows `work`.
    FourierTransform(const FourierSize& size, Complex* tables, Complex* work) : size_(size), roots_(tables) {
        // Turning a root on is far cheaper than a sine. Starting afresh now and then keeps the error near an ulp.
        const auto step = Phasor<double>::root(1, size.padded);
        Phasor<double> root{1, 0};
        for (int64_t i = 0; i < size.padded; ++i) {
            root = i % 16 == 0 ? Phasor<double>::root(i, size.padded) : root * step;
            roots_[i] = {static_cast<Real>(root.re), static_cast<Real>(root.im)};
        }
        if (size.convolves()) {
            fill_chirp(work);
        }
    }

    /// Transforms the first `length` phasors of `work`, and returns where in `work` the result is.
    const Complex* operator()(Complex* work) const {
        if (!size_.convolves()) {
            return run_passes(work);
        }
        for (int64_t i = 0; i < size_.padded; ++i) {
            work[i] = i < size_.length ? work[i] * chirp()[i] : Complex{0, 0};
        }
        // Conjugating before and after turns the transform into its inverse.
        const Complex* spectrum = run_passes(work);
        for (int64_t i = 0; i < size_.padded; ++i) {
            work[i] = (spectrum[i] * filter()[i]).conjugate();
        }
        const Complex* convolved = run_passes(work);
        for (int64_t i = 0; i < size_.length; ++i) {
            work[i] = convolved[i].conjugate() * chirp()[i];
        }
        return work;
    }

private:
    Complex* filter() const { return roots_ + size_.padded; }
    Complex* chirp() const { return roots_ + 2 * size_.padded; }

    void fill_chirp(Complex* work) const {
        std::fill_n(work, size_.padded, Complex{0, 0});
        int64_t square = 0;  // i^2, modulo the chirp's period.
        for (int64_t i = 0; i < size_.length; ++i) {
            chirp()[i] = Complex::root(square, 2 * size_.length);
            work[i] = chirp()[i].conjugate();
            work[i == 0 ? 0 : size_.padded - i] = work[i];
            square = (square + 2 * i + 1) % (2 * size_.length);
        }
        const Complex* spectrum = run_passes(work);
        for (int64_t i = 0; i < size_.padded; ++i) {
            filter()[i] = spectrum[i] * (1 / static_cast<Real>(size_.padded));
        }
    }

    /// Each pass splits `stride` interleaved transforms into `radix` times as many shorter ones.
    const Complex* run_passes(Complex* from) const {
        Complex* to = from + size_.padded;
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
                } else if (radix == 2) {
                    split_in_two(from + start, apart, to + start * 2, stride, start);
                } else {
                    split_oddly(radix, from + start, apart, to + start * radix, stride, start);
                }
            }
            std::swap(from, to);
            stride *= radix;
        }
        return from;
    }

    void split_in_four(const Complex* in, int64_t apart, Complex* out, int64_t stride, int64_t start) const {
        const Complex turns[] = {roots_[start], roots_[2 * start], roots_[3 * start]};
        for (int64_t i = 0; i < stride; ++i) {
            const Complex even_sum = in[i] + in[i + 2 * apart];
            const Complex even_difference = in[i] - in[i + 2 * apart];
            const Complex odd_sum = in[i + apart] + in[i + 3 * apart];
            const Complex odd_difference = in[i + apart] - in[i + 3 * apart];
            const Complex turned = odd_difference.turned_back();
            out[i] = even_sum + odd_sum;
            out[i + stride] = (even_difference + turned) * turns[0];
            out[i + 2 * stride] = (even_sum - odd_sum) * turns[1];
            out[i + 3 * stride] = (even_difference - turned) * turns[2];
        }
    }

    void split_in_two(const Complex* in, int64_t apart, Complex* out, int64_t stride, int64_t start) const {
        for (int64_t i = 0; i < stride; ++i) {
            out[i] = in[i] + in[i + apart];
            out[i + stride] = (in[i] - in[i + apart]) * roots_[start];
        }
    }

    /// Opposite parts have conjugate roots, so they share their products.
    void split_oddly(int64_t radix, const Complex* in, int64_t apart, Complex* out, int64_t stride,
                     int64_t start) const {
        for (int64_t part = 0; 2 * part < radix; ++part) {
            for (int64_t i = 0; i < stride; ++i) {
                Complex cosines = in[i];
                Complex sines{0, 0};
                int64_t phase = 0;
                for (int64_t k = 1; 2 * k < radix; ++k) {
                    phase += phase + part < radix ? part : part - radix;
                    const Complex early = in[i + k * apart];
                    const Complex late = in[i + (radix - k) * apart];
                    cosines = cosines + (early + late) * roots_[phase * apart].re;
                    sines = sines + (early - late) * roots_[phase * apart].im;
                }
                out[i + part * stride] = (cosines - sines.turned_back()) * roots_[part * start];
                if (part > 0) {
                    out[i + (radix - part) * stride] = (cosines + sines.turned_back()) * roots_[(radix - part) * start];
                }
            }
        }
    }

    FourierSize size_;
    Complex* roots_;
};

}  // namespace onnxlite::detail

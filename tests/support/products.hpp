// Checks any kernel that writes a ProductOutput: strides, bias, epilogue and threads vary with a seed.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "onnxlite/backends/cpu/product/product_block.hpp"
#include "onnxlite/ops/loops/slide.hpp"
#include "onnxlite/platform/workers.hpp"
#include "support/catch.hpp"
#include "support/epilogue_reference.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {

inline double at(const std::vector<float>& values, int64_t index) {
    return values[static_cast<size_t>(index)];
}

/// With nothing after the last row, so that a sanitizer sees a read past it.
inline int64_t strided_size(int64_t rows, int64_t columns, int64_t stride) {
    return rows == 0 ? 0 : (rows - 1) * stride + columns;
}

/// A copy of some floats at an odd address.
class Misaligned {
public:
    explicit Misaligned(const std::vector<float>& values) : bytes_(values.size() * sizeof(float) + 1) {
        if (!values.empty()) {
            std::memcpy(&bytes_[1], values.data(), bytes_.size() - 1);
        }
    }

    const std::byte* data() const { return bytes_.data() + 1; }

private:
    std::vector<std::byte> bytes_;
};

inline detail::SlideAxis slide_axis(int64_t in, int64_t kernel, int64_t stride = 1, int64_t pad = 0,
                                    int64_t pad_after = 0, int64_t dilation = 1) {
    const int64_t out = (in + pad + pad_after - (kernel - 1) * dilation - 1) / stride + 1;
    return {in, out, kernel, stride, dilation, pad, pad_after};
}

inline int64_t pick(std::minstd_rand& engine, std::initializer_list<int64_t> choices) {
    return std::data(choices)[engine() / 16 % choices.size()];
}

inline detail::SlideAxis random_axis(std::minstd_rand& engine, int64_t most_extra) {
    const int64_t kernel = pick(engine, {1, 2, 3, 3, 3, 5, 5, 7});
    const int64_t dilation = pick(engine, {1, 1, 1, 2, 3});
    const int64_t stride = pick(engine, {1, 1, 2, 2, 3});
    const int64_t pad = pick(engine, {0, 1, 2, 4});
    const int64_t pad_after = pick(engine, {0, 1, 3});
    const int64_t least = std::max<int64_t>((kernel - 1) * dilation + 1 - pad - pad_after, 1);
    return slide_axis(least + static_cast<int64_t>(engine()) % most_extra, kernel, stride, pad, pad_after, dilation);
}

/// Calls `body(input pixel, tap)` for each tap of an output pixel that lies inside the input.
inline void for_each_tap(const detail::Slide& slide, int64_t pixel, const std::function<void(int64_t, int64_t)>& body) {
    const int64_t image = pixel / slide.x.out / slide.y.out;
    for (int64_t tap = 0; tap < slide.y.kernel * slide.x.kernel; ++tap) {
        const int64_t out_y = pixel / slide.x.out % slide.y.out;
        const int64_t y = out_y * slide.y.stride + tap / slide.x.kernel * slide.y.dilation - slide.y.pad;
        const int64_t x = pixel % slide.x.out * slide.x.stride + tap % slide.x.kernel * slide.x.dilation - slide.x.pad;
        if (y >= 0 && y < slide.y.in && x >= 0 && x < slide.x.in) {
            body((image * slide.y.in + y) * slide.x.in + x, tap);
        }
    }
}

class ProductCheck {
public:
    double tolerance = 5e-5;
    std::vector<Isa> isas = supported_isas();

    ProductCheck(int64_t rows, int64_t columns, uint32_t seed, const std::function<double(int64_t, int64_t)>& sum_of)
        : stride_(columns + seed % 3),
          residual_stride_(columns + seed % 2),
          epilogue_(sample_epilogue(seed)),
          bias_(uniform_floats(seed % 4 == 0 ? 0 : columns, seed + 2)),
          residual_(uniform_floats(strided_size(rows, columns, residual_stride_), seed + 3)),
          expected_(nan_floats(strided_size(rows, columns, stride_))) {
        for (int64_t row = 0; row < rows; ++row) {
            for (int64_t column = 0; column < columns; ++column) {
                const double sum = sum_of(row, column) + (bias_.empty() ? 0 : at(bias_, column));
                const double value = reference_epilogue(epilogue_, sum, at(residual_, row * residual_stride_ + column));
                expected_[static_cast<size_t>(row * stride_ + column)] = static_cast<float>(value);
            }
        }
    }

    /// `kernel(tag, out, workers)` must fill the rows and leave the gaps between them alone.
    template <class Kernel>
    void on_every_isa(const detail::Workers& two_threads, const Kernel& kernel) const {
        for (const Isa isa : isas) {
            const auto run = [&](const detail::Workers& workers) {
                std::vector<float> result = nan_floats(std::ssize(expected_));
                const float* bias = bias_.empty() ? nullptr : bias_.data();
                detail::ProductOutput out{result.data(), stride_, bias, &epilogue_, residual_.data(), residual_stride_};
                detail::dispatch(isa, [&](auto tag) {
                    out.apply_steps = only_clamps(epilogue_) ? epilogue_kernel<true>(tag) : epilogue_kernel<false>(tag);
                    kernel(tag, out, workers);
                });
                return result;
            };
            CAPTURE(name_of(isa));
            const std::vector<float> alone = run({});
            REQUIRE(worst_error(alone, expected_) < tolerance);
            REQUIRE(same_bits(run(two_threads), alone));
        }
    }

private:
    int64_t stride_;
    int64_t residual_stride_;
    detail::Epilogue epilogue_;
    std::vector<float> bias_;
    std::vector<float> residual_;
    std::vector<float> expected_;
};

}  // namespace onnxlite::testing

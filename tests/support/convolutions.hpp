// A convolution with seeded data, and its plain result.
#pragma once

#include <vector>

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "support/kernels.hpp"
#include "support/products.hpp"

namespace onnxlite::testing {

struct ConvProblem {
    detail::Slide slide;
    detail::FilterShape filter;
    uint32_t seed;
    int64_t in_stride;
    std::vector<float> in;
    std::vector<float> weights;

    /// `outputs` and `inputs` are per group.
    ConvProblem(const detail::Slide& window, int64_t groups, int64_t outputs, int64_t inputs, uint32_t data_seed)
        : slide(window),
          filter{groups, outputs, inputs, window.y.kernel, window.x.kernel},
          seed(data_seed),
          in_stride(groups * inputs + (seed % 7 == 6 ? 3 : 0)),
          in(uniform_floats(strided_size(slide.in_pixels(), groups * inputs, in_stride), seed)),
          weights(uniform_floats(groups * outputs * filter.depth(), seed + 1)) {}

    double sum(int64_t pixel, int64_t output) const {
        const int64_t first_input = output / filter.outputs * filter.inputs;
        double total = 0;
        for_each_tap(slide, pixel, [&](int64_t source, int64_t tap) {
            for (int64_t input = 0; input < filter.inputs; ++input) {
                const double weight = at(weights, (output * filter.inputs + input) * slide.taps() + tap);
                total += at(in, source * in_stride + first_input + input) * weight;
            }
        });
        return total;
    }

    ProductCheck check() const {
        return {slide.out_pixels(), filter.groups * filter.outputs, seed,
                [this](int64_t pixel, int64_t output) { return sum(pixel, output); }};
    }
};

}  // namespace onnxlite::testing

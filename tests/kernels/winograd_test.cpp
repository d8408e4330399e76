// Winograd convolution against a plain one.
#include "onnxlite/kernels/winograd.hpp"

#include <cmath>
#include <vector>

#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/convolutions.hpp"

namespace onnxlite::testing {
namespace {

using detail::Slide;

void check_winograd(const ConvProblem& p, const detail::Workers& two_threads) {
    std::vector<float> packed = nan_floats(p.filter.packed_floats());
    ProductCheck check = p.check();
    check.tolerance = 2e-5 * std::sqrt(p.filter.inputs);  // The sums grow like this, and the rounding with them.
    check.on_every_isa(two_threads, [&](auto tag, const detail::ProductOutput& out, const detail::Workers& workers) {
        std::vector<float> scratch = nan_floats(detail::winograd_scratch(p.slide, p.filter, workers.count));
        pack_filter(tag, p.filter, p.weights.data(), packed.data());
        winograd_conv(tag, {p.slide, p.filter, p.in.data(), p.in_stride, packed.data(), out, scratch.data(), workers});
    });
}

Slide padded_slide(int64_t batch, int64_t height, int64_t width, int64_t pad = 1) {
    return {batch, slide_axis(height, 3, 1, pad, pad), slide_axis(width, 3, 1, pad, 1)};
}

TEST_CASE("Winograd convolutions match a plain one") {
    struct Case {
        Slide slide;
        int64_t outputs;
        int64_t inputs;
    };
    std::vector<Case> cases = {
        {padded_slide(1, 7, 7), 40, 150},    {padded_slide(1, 14, 14), 32, 64},  {padded_slide(1, 41, 38), 35, 18},
        {padded_slide(3, 19, 21, 0), 16, 8}, {padded_slide(1, 9, 30, 3), 9, 13}, {padded_slide(1, 3, 250), 900, 29},
        {padded_slide(2, 30, 33), 48, 16},
    };
    for (int64_t tiles = 1; tiles <= 15; ++tiles) {
        cases.push_back({padded_slide(1, 1 + tiles % 4, tiles * 4 - tiles % 3), 17, 8 + tiles});
    }
    detail::ThreadPool pool(2);
    uint32_t seed = 0;
    for (const Case& c : cases) {
        CAPTURE(seed);
        check_winograd(ConvProblem(c.slide, 1, c.outputs, c.inputs, seed++), pool.workers());
    }
}

TEST_CASE("An infinite or NaN input reaches only the outputs whose windows hold it") {
    detail::ThreadPool pool(2);
    for (size_t pixel = 0; pixel < 42; ++pixel) {
        ConvProblem problem(padded_slide(1, 7, 6), 1, 16, 8, 1);
        problem.in[pixel * 8] = pixel % 2 == 0 ? detail::float_infinity : std::nanf("");
        CAPTURE(pixel);
        check_winograd(problem, pool.workers());
    }
}

constexpr detail::SlideAxis same_56{.in = 56, .out = 56, .kernel = 3, .pad = 1};
constexpr detail::SlideAxis halving_56{.in = 56, .out = 28, .kernel = 3, .stride = 2, .pad = 1};
static_assert(detail::suits_winograd({1, same_56, same_56}, {1, 64, 64, 3, 3}));
static_assert(!detail::suits_winograd({1, same_56, same_56}, {1, 64, 3, 3, 3}));
static_assert(!detail::suits_winograd({1, same_56, halving_56}, {1, 64, 64, 3, 3}));

}  // namespace
}  // namespace onnxlite::testing

// Winograd convolution against a plain one.
#include "onnxlite/backends/cpu/conv/fast_conv.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/conv_methods.hpp"
#include "support/convolutions.hpp"

namespace onnxlite::testing {
namespace {

using detail::ConvMethod;
using detail::Slide;

void check_winograd(ConvMethod method, const ConvProblem& p, const detail::Workers& two_threads) {
    std::vector<float> packed = nan_floats(p.filter.packed_floats());
    ProductCheck check = p.check();
    check.tolerance = 7e-6 * std::sqrt(p.filter.depth());  // The sums grow like this, and the rounding with them.
    check.on_every_isa(two_threads, [&](auto tag, const detail::ProductOutput& out, const detail::Workers& workers) {
        std::vector<float> scratch = nan_floats(detail::conv_scratch(method, p.slide, p.filter, workers.count));
        pack_filter(tag, p.filter, p.weights.data(), packed.data());
        convolve_by(tag, method,
                    {p.slide, p.filter, p.in.data(), p.in_stride, packed.data(), out, scratch.data(), workers});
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
        check_winograd(ConvMethod::Winograd, ConvProblem(c.slide, 1, c.outputs, c.inputs, seed++), pool.workers());
    }
}

TEST_CASE("Winograd convolutions along one axis match a plain one") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 80; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const detail::SlideAxis line =
            slide_axis(pick(engine, {7, 8, 13, 50}), 3 + seed % 5, 1, pick(engine, {0, 1, 9}), pick(engine, {0, 2}));
        const int64_t batch = pick(engine, {1, 2});
        const bool is_1d = seed % 4 == 3;
        const Slide slide = is_1d ? Slide{batch, slide_axis(3, 1), line} : Slide{batch, line, random_axis(engine, 14)};
        const int64_t outputs = is_1d ? 19 : pick(engine, {1, 3, 8, 35});
        CAPTURE(seed);
        check_winograd(ConvMethod::LineWinograd, ConvProblem(slide, 1, outputs, pick(engine, {1, 8, 37}), seed),
                       pool.workers());
    }
}

TEST_CASE("An infinite or NaN input reaches only the outputs whose windows hold it") {
    detail::ThreadPool pool(2);
    for (size_t pixel = 0; pixel < 42; ++pixel) {
        ConvProblem problem(padded_slide(1, 7, 6), 1, 16, 8, 1);
        problem.in[pixel * 8] = pixel % 2 == 0 ? detail::float_infinity : std::nanf("");
        CAPTURE(pixel);
        check_winograd(ConvMethod::Winograd, problem, pool.workers());
        check_winograd(ConvMethod::LineWinograd, problem, pool.workers());
    }
}

/// Checks the outputs that the ordinary inputs alone decide as strictly as ever. The others may cancel, so they are
/// measured by the size of the outliers.
void check_outliers(ConvMethod method, ConvProblem p, const std::vector<int64_t>& pixels, float outlier,
                    const detail::Workers& two_threads) {
    for (const int64_t pixel : pixels) {
        p.in[static_cast<size_t>(pixel * p.in_stride + pixel % p.filter.inputs)] = outlier;
    }
    std::vector<float> packed = nan_floats(p.filter.packed_floats());
    for (const Isa isa : supported_isas()) {
        const auto run = [&](const detail::Workers& workers) {
            std::vector<float> out = nan_floats(p.slide.out_pixels() * p.filter.outputs);
            std::vector<float> scratch = nan_floats(detail::conv_scratch(method, p.slide, p.filter, workers.count));
            detail::dispatch(isa, [&](auto tag) {
                pack_filter(tag, p.filter, p.weights.data(), packed.data());
                convolve_by(tag, method,
                            {p.slide,
                             p.filter,
                             p.in.data(),
                             p.in_stride,
                             packed.data(),
                             {out.data(), p.filter.outputs},
                             scratch.data(),
                             workers});
            });
            return out;
        };
        const std::vector<float> out = run({});
        double worst = 0;
        for (int64_t pixel = 0; pixel < p.slide.out_pixels(); ++pixel) {
            double scale = 1;
            for_each_tap(p.slide, pixel, [&](int64_t source, int64_t /*tap*/) {
                scale = std::ranges::count(pixels, source) > 0 ? std::abs(outlier) : scale;
            });
            for (int64_t output = 0; output < p.filter.outputs; ++output) {
                const double error =
                    std::abs(at(out, pixel * p.filter.outputs + output) - p.sum(pixel, output)) / scale;
                worst = error <= worst ? worst : std::isnan(error) ? HUGE_VAL : error;
            }
        }
        CAPTURE(name_of(isa));
        REQUIRE(worst < 1e-4);
        REQUIRE(same_bits(run(two_threads), out));
    }
}

TEST_CASE("A huge input spoils no output whose window does not hold it") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 90; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const detail::SlideAxis line = slide_axis(13, 3 + seed % 5, 1, pick(engine, {0, 1, 3}), 1);
        const Slide slides[] = {padded_slide(2, 9, 10, pick(engine, {0, 1, 3})),
                                {2, line, random_axis(engine, 5)},
                                {2, slide_axis(2, 1), line}};
        const int64_t outputs = seed % 3 == 1 ? pick(engine, {2, 9}) : 18;
        ConvProblem problem(slides[seed % 3], 1, outputs, pick(engine, {8, 19}), seed);
        if (seed % 7 == 0) {
            std::ranges::fill(problem.in, 0.0F);
        }
        std::vector<int64_t> pixels(static_cast<size_t>(pick(engine, {1, 1, 2, 20})));
        std::ranges::generate(pixels, [&] { return static_cast<int64_t>(engine()) % problem.slide.in_pixels(); });
        const float outliers[] = {1e9F, -99999, 1e30F, -1e6F};
        CAPTURE(seed);
        check_outliers(seed % 3 == 0 ? ConvMethod::Winograd : ConvMethod::LineWinograd, problem, pixels,
                       outliers[seed % 4], pool.workers());
    }
}

TEST_CASE("Tiles that are computed directly get the bias and the epilogue once, in every block", "[neon]") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 6; ++seed) {
        ConvProblem problem(padded_slide(1, 33, 35), 1, 20, 8, seed);
        for (int64_t pixel = seed; pixel < problem.slide.in_pixels(); pixel += 97) {
            problem.in[static_cast<size_t>(pixel * problem.in_stride)] = std::nanf("");
        }
        CAPTURE(seed);
        check_winograd(seed % 2 == 0 ? ConvMethod::Winograd : ConvMethod::LineWinograd, problem, pool.workers());
    }
}

constexpr detail::SlideAxis same_56{.in = 56, .out = 56, .kernel = 3, .pad = 1};
constexpr detail::SlideAxis halving_56{.in = 56, .out = 28, .kernel = 3, .stride = 2, .pad = 1};
static_assert(detail::suits_line_winograd({1, {}, {.in = 500, .out = 496, .kernel = 5}}, {1, 256, 256, 1, 5}));
static_assert(detail::suits_winograd({1, same_56, same_56}, {1, 64, 64, 3, 3}));
static_assert(!detail::suits_winograd({1, same_56, same_56}, {1, 64, 3, 3, 3}));
static_assert(!detail::suits_winograd({1, same_56, halving_56}, {1, 64, 64, 3, 3}));

}  // namespace
}  // namespace onnxlite::testing

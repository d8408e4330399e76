// Dense, grouped and depthwise convolution against a plain one.
#include "onnxlite/backends/cpu/conv/conv.hpp"

#include <random>
#include <vector>

#include "onnxlite/backends/cpu/conv/banded_conv.hpp"
#include "onnxlite/backends/cpu/conv/depthwise.hpp"
#include "onnxlite/backends/cpu/conv/square_groups.hpp"
#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/convolutions.hpp"

namespace onnxlite::testing {
namespace {

using detail::ProductOutput;
using detail::Slide;
using detail::Workers;

void check_conv(const ConvProblem& p, const Workers& two_threads) {
    std::vector<float> packed = nan_floats(p.filter.packed_floats());
    p.check().on_every_isa(two_threads, [&](auto tag, const ProductOutput& out, const Workers& workers) {
        std::vector<float> scratch = nan_floats(detail::conv_scratch(p.filter, workers.count));
        pack_filter(tag, p.filter, Misaligned(p.weights).data(), packed.data());
        conv(tag, {p.slide, p.filter, p.in.data(), p.in_stride, packed.data(), out, scratch.data(), workers});
    });
    if (!detail::fits_bands(p.filter)) {
        return;
    }
    p.check().on_every_isa(two_threads, [&](auto tag, const ProductOutput& out, const Workers& workers) {
        std::vector<float> scratch = nan_floats(workers.count * detail::BandLayout(p.slide, p.filter).size());
        banded_conv(tag, {p.slide, p.filter, p.in.data(), p.in_stride, packed.data(), out, scratch.data(), workers});
    });
}

void check_depthwise(const ConvProblem& p, const Workers& two_threads) {
    const int64_t channels = p.filter.groups;
    std::vector<float> packed = nan_floats(detail::packed_depthwise_size(channels, p.slide.taps()));
    p.check().on_every_isa(two_threads, [&](auto tag, const ProductOutput& out, const Workers& workers) {
        pack_depthwise(tag, Misaligned(p.weights).data(), channels, p.slide.taps(), packed.data());
        depthwise(tag, {{p.slide, channels, p.in.data(), p.in_stride}, packed.data(), out, workers});
    });
}

TEST_CASE("Convolutions of common and extreme shapes match a plain one", "[neon]") {
    struct Case {
        Slide slide;
        int64_t groups;
        int64_t outputs;
        int64_t inputs;
    };
    const Case cases[] = {
        {{1, slide_axis(30, 7, 2, 3, 3), slide_axis(31, 7, 2, 3, 3)}, 1, 24, 3},
        {{2, slide_axis(70, 3, 2, 1, 1), slide_axis(90, 3, 1, 1, 1)}, 1, 8, 2},
        {{2, slide_axis(9, 1), slide_axis(9, 1)}, 1, 70, 40},
        {{1, slide_axis(9, 1, 2), slide_axis(9, 1, 2)}, 1, 130, 64},
        {{1, slide_axis(5, 3, 1, 1, 1), slide_axis(5, 3, 1, 1, 1)}, 1, 17, 300},
        {{1, slide_axis(12, 5, 1, 2, 2), slide_axis(13, 5, 1, 2, 2)}, 1, 1, 8},
        {{1, {}, slide_axis(900, 256, 64, 100, 100)}, 1, 20, 1},
        {{1, slide_axis(20, 13, 1, 6, 6), slide_axis(4, 2)}, 2, 2, 5},
        {{1, slide_axis(4, 2), slide_axis(30, 17, 1, 8, 8)}, 1, 7, 8},
        {{1, slide_axis(3, 1), slide_axis(7, 1)}, 1, 8, 131},
        {{1, slide_axis(3, 1), slide_axis(7, 1)}, 2, 3, 70},
        {{1, slide_axis(4, 1), slide_axis(5, 1)}, 1, 141, 9},
        {{1, {}, {}}, 1, 100, 50},
        {{0, slide_axis(3, 3), slide_axis(3, 3)}, 1, 8, 8},
        {{1, slide_axis(4, 3), slide_axis(4, 3)}, 1, 8, 0},
    };
    detail::ThreadPool pool(2);
    uint32_t seed = 0;
    for (const Case& c : cases) {
        CAPTURE(seed);
        check_conv(ConvProblem(c.slide, c.groups, c.outputs, c.inputs, seed++), pool.workers());
    }
}

TEST_CASE("Random convolutions match a plain one") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 150; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const Slide slide{pick(engine, {1, 1, 2}), random_axis(engine, 6), random_axis(engine, 14)};
        const int64_t groups = pick(engine, {1, 1, 1, 2, 3});
        const int64_t outputs = pick(engine, {1, 2, 4, 5, 8, 16, 19, 40});
        CAPTURE(seed);
        check_conv(ConvProblem(slide, groups, outputs, pick(engine, {1, 3, 6, 16, 33}), seed), pool.workers());
    }
}

TEST_CASE("Random convolutions whose pixels share vectors match a plain one") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 150; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const Slide slide{pick(engine, {1, 1, 2}), random_axis(engine, 8), random_axis(engine, 40)};
        const int64_t outputs = pick(engine, {1, 2, 3, 4, 5, 7, 8});
        CAPTURE(seed);
        check_conv(ConvProblem(slide, 1, outputs, pick(engine, {1, 1, 2, 3, 4, 7}), seed), pool.workers());
    }
}

TEST_CASE("Random depthwise convolutions match a plain one") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 200; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const Slide slide{pick(engine, {1, 1, 2}), random_axis(engine, 6), random_axis(engine, 40)};
        CAPTURE(seed);
        check_depthwise(ConvProblem(slide, pick(engine, {1, 3, 8, 16, 21, 48, 270}), 1, 1, seed), pool.workers());
    }
}

TEST_CASE("Depthwise convolutions with square and with wide windows match a plain one") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 120; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const int64_t width = pick(engine, {3, 3, 5, 7, 9, 14, 24});
        const int64_t stride = width <= 7 ? pick(engine, {1, 1, 2}) : 1;
        const auto axis = [&](int64_t kernel, int64_t extra) {
            const int64_t pad = pick(engine, {0, kernel / 2, kernel / 2, kernel + 1});
            return slide_axis(std::max<int64_t>(kernel - pad, 1) + extra, kernel, stride, pad, pick(engine, {0, 2}));
        };
        const Slide slide{pick(engine, {1, 2}), axis(width <= 7 ? width : 2, pick(engine, {0, 2, 5, 8})),
                          axis(width, pick(engine, {0, 3, 12, 37}))};
        CAPTURE(seed);
        check_depthwise(ConvProblem(slide, pick(engine, {4, 16, 24, 35, 136}), 1, 1, seed), pool.workers());
    }
}

TEST_CASE("Random convolutions in square groups match a plain one") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 0; seed < 80; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const int64_t size = pick(engine, {2, 4, 8, 16});
        const Slide slide{
            pick(engine, {1, 2}),
            slide_axis(pick(engine, {5, 6}), pick(engine, {1, 2, 3, 3}), pick(engine, {1, 2, 3}),
                       pick(engine, {0, 1, 4}), 1, pick(engine, {1, 2})),
            slide_axis(pick(engine, {3, 7, 16, 61}), 3, pick(engine, {1, 2}), pick(engine, {0, 1, 4}), 1)};
        const ConvProblem p(slide, pick(engine, {2, 3, 5}), size, size, seed);
        CAPTURE(seed);
        REQUIRE(has_square_groups(p.filter, slide.x.stride, slide.x.dilation));
        detail::FilterShape filter = p.filter;
        filter.is_lanewise = true;
        std::vector<float> packed = nan_floats(filter.packed_floats());
        pack_square_groups(filter, Misaligned(p.weights).data(), packed.data());
        p.check().on_every_isa(pool.workers(), [&](auto tag, const ProductOutput& out, const Workers& workers) {
            square_groups_conv(tag, {slide, filter, p.in.data(), p.in_stride, packed.data(), out, nullptr, workers});
        });
    }
}

}  // namespace
}  // namespace onnxlite::testing

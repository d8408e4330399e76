// Channels-last pooling against a plain loop.
#include "onnxlite/backends/cpu/pool/pool.hpp"

#include <cmath>
#include <random>
#include <vector>

#include "onnxlite/backends/cpu/pool/narrow_pool.hpp"
#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"
#include "support/products.hpp"

namespace onnxlite::testing {
namespace {

using detail::Pooling;

std::vector<double> plain_pool(Pooling kind, const detail::SlidingInput& in) {
    std::vector<double> out;
    for (int64_t index = 0; index < in.slide.out_pixels() * in.channels; ++index) {
        double largest = -HUGE_VAL;
        double sum = 0;
        int64_t count = 0;
        for_each_tap(in.slide, index / in.channels, [&](int64_t source, int64_t /*tap*/) {
            const double value = in.data[source * in.stride + index % in.channels];
            largest = value > largest || std::isnan(value) ? value : largest;
            sum += value;
            ++count;
        });
        count = kind == Pooling::AverageWithPadding ? in.slide.taps() : std::max<int64_t>(count, 1);
        out.push_back(kind == Pooling::Max ? largest : sum / static_cast<double>(count));
    }
    return out;
}

template <bool IsMax>
void pool_by_any_kernel(auto tag, const detail::PoolingArgs& args) {
    const bool is_narrow = args.in.stride == args.in.channels && suits_narrow_pool(args.in.slide, args.in.channels);
    if (!is_narrow || !pool_narrow<IsMax>(tag, args)) {
        pool_windows<IsMax>(tag, args);
    }
}

template <class Args>
void check_pool(Args args, const std::vector<double>& expected, const detail::Workers& two_threads) {
    for (const Isa isa : supported_isas()) {
        const auto run = [&](const detail::Workers& workers) {
            std::vector<float> out(expected.size(), 7.0F);
            args.out = out.data();
            args.workers = workers;
            detail::dispatch(isa, [&](auto tag) {
                if constexpr (std::is_same_v<Args, detail::GlobalPoolingArgs>) {
                    pool(tag, args);
                } else if (args.kind == detail::Pooling::Max) {
                    pool_by_any_kernel<true>(tag, args);
                } else {
                    pool_by_any_kernel<false>(tag, args);
                }
            });
            return out;
        };
        CAPTURE(name_of(isa));
        REQUIRE(worst_error(run({}), expected) < 1e-6);
        REQUIRE(same_bits(run(two_threads), run({})));
    }
}

TEST_CASE("Random pooling windows match a plain loop, and keep NaN") {
    detail::ThreadPool threads(2);
    for (uint32_t seed = 0; seed < 120; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const detail::Slide slide{pick(engine, {1, 2}), random_axis(engine, 6), random_axis(engine, 30)};
        const int64_t channels = pick(engine, {1, 3, 8, 21, 70});
        const int64_t stride = channels + seed % 2;
        std::vector<float> data = uniform_floats(strided_size(slide.in_pixels(), channels, stride), seed);
        data[engine() % data.size()] = std::nanf("");
        const detail::PoolingArgs args{
            static_cast<Pooling>(seed % 3), {slide, channels, data.data(), stride}, nullptr, channels};
        CAPTURE(seed);
        check_pool(args, plain_pool(args.kind, args.in), threads.workers());
    }
}

TEST_CASE("Pools that shrink images of few channels match a plain loop, and keep NaN") {
    detail::ThreadPool threads(2);
    for (uint32_t seed = 0; seed < 120; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const auto axis = [&](int64_t kernel, int64_t stride) {
            return slide_axis(pick(engine, {3, 4, 9, 28, 61}), kernel, stride);
        };
        const detail::Slide slide{pick(engine, {1, 3}), axis(pick(engine, {1, 2}), pick(engine, {1, 2})),
                                  axis(2, pick(engine, {2, 3, 4}))};
        const int64_t channels = pick(engine, {1, 2, 3, 4, 7, 8});
        std::vector<float> data = uniform_floats(slide.in_pixels() * channels, seed);
        data[engine() % data.size()] = std::nanf("");
        const detail::PoolingArgs args{
            static_cast<Pooling>(seed % 3), {slide, channels, data.data(), channels}, nullptr, channels};
        CAPTURE(seed);
        REQUIRE(suits_narrow_pool(slide, channels));
        check_pool(args, plain_pool(args.kind, args.in), threads.workers());
    }
}

TEST_CASE("An average does not count what a last window reaches beyond the padding") {
    const std::vector<float> data = {1, 2, 3, 4};
    const detail::Slide slide{.x = {.in = 4, .out = 3, .kernel = 3, .stride = 2, .pad = 1, .pad_after = 1}};
    check_pool(detail::PoolingArgs{Pooling::AverageWithPadding, {slide, 1, data.data(), 1}, nullptr, 1}, {1, 3, 2}, {});
}

TEST_CASE("Global pooling matches a window as large as the image") {
    detail::ThreadPool threads(2);
    for (const Pooling kind : {Pooling::Max, Pooling::Average}) {
        for (const auto& [pixels, channels] : {std::pair{1, 5}, {49, 300}, {33, 16}, {4200, 35}}) {
            const std::vector<float> data = uniform_floats(strided_size(2L * pixels, channels, channels + 1), 1);
            const detail::SlidingInput in{{2, {}, slide_axis(pixels, pixels)}, channels, data.data(), channels + 1};
            CAPTURE(pixels, channels);
            check_pool(detail::GlobalPoolingArgs{kind, 2, pixels, channels, in.data, in.stride}, plain_pool(kind, in),
                       threads.workers());
        }
    }
}

}  // namespace
}  // namespace onnxlite::testing

// The product and convolution kernels on one thread, each as a share of the measured multiply-add peak.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <vector>

#include "multiply_add_loop.hpp"
#include "onnxlite/backends/cpu/conv/depthwise.hpp"
#include "onnxlite/backends/cpu/conv/fast_conv.hpp"
#include "onnxlite/backends/cpu/half/half_gemm.hpp"
#include "onnxlite/platform/cpu.hpp"
#include "support/conv_methods.hpp"

namespace onnxlite::detail {
namespace {

/// Floats on a cache-line boundary, as an executor's are.
class Floats {
public:
    explicit Floats(int64_t count) : storage_(static_cast<size_t>(count + max_lanes)) {
        for (size_t i = 0; i < storage_.size(); ++i) {
            storage_[i] = static_cast<float>(i % 37) / 300 - 0.06F;
        }
    }

    float* data() {
        void* start = storage_.data();
        size_t space = storage_.size() * sizeof(float);
        return static_cast<float*>(std::align(64, 0, start, space));
    }

private:
    std::vector<float> storage_;
};

template <class Body>
double seconds_of(const Body& body) {
    const auto start = std::chrono::steady_clock::now();
    dispatch(best_isa(), body);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double peak_multiply_adds_per_second() {
    double count = 0;
    const double seconds = seconds_of([&](auto tag) { count = multiply_add_loop(tag, 20000); });
    return count / seconds;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// The peak is measured beside every run, because a shared machine's speed drifts. Reports medians.
template <class Kernel>
void measure(benchmark::State& state, int64_t multiply_adds, const Kernel& kernel) {
    std::vector<double> rates;
    std::vector<double> shares;
    while (state.KeepRunning()) {
        const double seconds = seconds_of(kernel);
        state.SetIterationTime(seconds);
        rates.push_back(static_cast<double>(multiply_adds) / seconds);
        shares.push_back(rates.back() / peak_multiply_adds_per_second());
    }
    state.counters["GFLOP/s"] = 2e-9 * median(rates);
    state.counters["percent_of_peak"] = 100 * median(shares);
}

void peak(benchmark::State& state) {
    const auto count = dispatch(best_isa(), [](auto tag) { return multiply_add_loop(tag, 100000); });
    measure(state, static_cast<int64_t>(count), [](auto tag) { multiply_add_loop(tag, 100000); });
}

/// Arguments: rows, columns, depth, and whether B is packed in advance.
void product(benchmark::State& state) {
    const int64_t rows = state.range(0);
    const int64_t columns = state.range(1);
    const int64_t depth = state.range(2);
    Floats a(rows * depth);
    Floats b(packed_size(depth, columns));
    Floats c(rows * columns);
    Floats scratch(unpacked_gemm_scratch(depth, columns, 1));
    const ProductOutput out{c.data(), columns};
    const GemmArgs packed{rows, columns, depth, a.data(), depth, b.data(), out};
    const UnpackedGemmArgs unpacked{rows, a.data(), depth, {b.data(), depth, columns, columns}, out, scratch.data()};
    measure(state, rows * columns * depth,
            [&](auto tag) { state.range(3) != 0 ? gemm(tag, packed) : gemm(tag, unpacked); });
}

/// Arguments: rows, columns and depth. The peak is still that of floats, so this can reach 200%.
void half_product(benchmark::State& state) {
    if (half_gain(best_isa()) == HalfGain::None) {
        state.SkipWithError("this processor has no 16-bit products");
        return;
    }
    const int64_t rows = state.range(0);
    const int64_t columns = state.range(1);
    const int64_t depth = state.range(2);
    Floats a(rows * depth);
    Floats b(depth * columns);
    Floats packed(half_packed_size(depth, columns));
    Floats c(rows * columns);
    Floats scratch(std::max(half_room(rows), depth * panel_columns));
    const HalfKernels kernels = half_kernels(best_isa());
    const PackKernel pack = dispatch(best_isa(), [](auto tag) { return pack_kernel_of(tag); });
    pack_half(kernels, pack, {b.data(), depth, columns, columns}, scratch.data(), packed.data());
    const GemmArgs args{rows, columns, depth, a.data(), depth, packed.data(), {c.data(), columns}};
    measure(state, rows * columns * depth, [&](auto /*tag*/) { run_half_gemm(kernels, args, scratch.data()); });
}

/// Arguments: image size, input and output channels, window size and stride. No output channels means depthwise.
/// The work is counted as for the direct form, so Winograd's can pass 100%.
void convolution(benchmark::State& state) {
    const int64_t size = state.range(0);
    const int64_t channels = state.range(1);
    const bool is_depthwise = state.range(2) == 0;
    const int64_t outputs = is_depthwise ? channels : state.range(2);
    const int64_t window = state.range(3);
    const SlideAxis axis{size, divide_up(size, state.range(4)), window, state.range(4), 1, window / 2};
    const Slide slide{1, axis, axis};
    const FilterShape filter{1, outputs, is_depthwise ? 1 : channels, window, window};
    const ConvMethod method = is_depthwise ? ConvMethod::Direct : quickest_method(slide, filter);
    Floats in(slide.in_pixels() * channels);
    Floats weights(filter.packed_floats());
    Floats bias(outputs);
    Floats result(slide.out_pixels() * outputs);
    Floats scratch(conv_scratch(method, slide, filter, 1));
    const Epilogue relu{{relu_step}, 1};
    const EpilogueKernel clamp = epilogue_kernel_for<Clamping<void>>(best_isa());
    const ProductOutput out{result.data(), outputs, bias.data(), &relu, nullptr, 0, clamp};
    const ConvArgs args{slide, filter, in.data(), channels, weights.data(), out, scratch.data()};
    measure(state, slide.out_pixels() * outputs * filter.depth(), [&](auto tag) {
        if (is_depthwise) {
            depthwise(tag, {{slide, channels, args.in, channels}, args.weights, out});
        } else {
            testing::convolve_by(tag, method, args);
        }
    });
}

void product_shapes(benchmark::internal::Benchmark* cases) {
    const std::vector<std::vector<int64_t>> shapes = {{512, 512, 512, 1},  {512, 512, 512, 0},  {128, 1536, 384, 1},
                                                      {128, 1536, 384, 0}, {128, 384, 1536, 1}, {49, 512, 2048, 1},
                                                      {3136, 256, 64, 1},  {12544, 96, 16, 1},  {3136, 24, 144, 1},
                                                      {197, 197, 64, 0},   {1, 1000, 1280, 1}};
    for (const std::vector<int64_t>& shape : shapes) {
        cases->Args(shape);
    }
}

void convolution_shapes(benchmark::internal::Benchmark* cases) {
    const std::vector<std::vector<int64_t>> shapes = {
        {224, 3, 64, 7, 2}, {224, 3, 32, 3, 2}, {160, 16, 32, 3, 2},  {28, 256, 256, 3, 2}, {160, 16, 16, 3, 1},
        {80, 32, 32, 3, 1}, {56, 64, 64, 3, 1}, {28, 128, 128, 3, 1}, {14, 256, 256, 3, 1}, {7, 512, 512, 3, 1},
        {100, 8, 8, 5, 1},  {28, 64, 64, 5, 1}, {100, 8, 1, 5, 1},    {112, 32, 0, 3, 1},   {112, 96, 0, 3, 2},
        {14, 384, 0, 3, 1}, {28, 240, 0, 5, 1}, {7, 1152, 0, 5, 1},   {28, 192, 0, 7, 1}};
    for (const std::vector<int64_t>& shape : shapes) {
        cases->Args(shape);
    }
}

BENCHMARK(peak)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(product)->Apply(product_shapes)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(half_product)
    ->Args({512, 512, 512})
    ->Args({128, 384, 1536})
    ->Args({3136, 24, 144})
    ->UseManualTime()
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(convolution)->Apply(convolution_shapes)->UseManualTime()->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace onnxlite::detail

// The products on quantised blocks, on one thread. One row is measured against a loop that only reads the same memory,
// and many rows against a loop that only multiplies.
#include <benchmark/benchmark.h>

#include <chrono>

#include "multiply_add_loop.hpp"
#include "onnxlite/platform/huge_pages.hpp"
#include "support/blocks.hpp"

#define ONNXLITE_KERNEL_FILE "../bench/read_loop.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

namespace onnxlite::detail::block_bench {

constexpr int64_t columns = 2048;
constexpr int64_t depth = 2048;

double seconds_for(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Measures `work` and `limit` in turns, because a shared machine's speed drifts. Each returns how much it has done.
void compare(benchmark::State& state, const char* unit, const auto& work, const auto& limit) {
    std::vector<double> rates;
    std::vector<double> shares;
    while (state.KeepRunning()) {
        double done = 0;
        double most = 0;
        const double seconds = seconds_for([&] { done = work(); });
        const double limit_seconds = seconds_for([&] { most = limit(); });
        state.SetIterationTime(seconds);
        rates.push_back(done / seconds);
        shares.push_back(rates.back() * limit_seconds / most);
    }
    std::ranges::sort(rates);
    std::ranges::sort(shares);
    state.counters[unit] = 1e-9 * rates[rates.size() / 2];
    state.counters["percent_of_limit"] = 100 * shares[shares.size() / 2];
}

/// Copies of one matrix, as many as fill `bytes`, and all else that products with them need.
class Layers {
public:
    Layers(int bits, int64_t rows, int64_t bytes) : rows_(rows) {
        const testing::RandomBlocks blocks({.columns = columns, .depth = depth, .block = 32, .bits = bits}, {}, 1);
        const std::vector<uint32_t> packed = blocks.pack(best_isa());
        const std::vector<float> inputs = testing::uniform_floats(rows * depth, 2);
        matrix_bytes_ = std::ssize(packed) * 4;
        count_ = divide_up(bytes, matrix_bytes_);
        weights_ = allocate_in_huge_pages(static_cast<uint64_t>(count_ * matrix_bytes_));
        for (int64_t i = 0; i < count_; ++i) {
            std::memcpy(weights_.data() + i * matrix_bytes_, packed.data(), packed.size() * 4);
        }
        x_ = Buffer::allocate(inputs.size() * 4);
        std::memcpy(x_.data(), inputs.data(), inputs.size() * 4);
        y_ = Buffer::allocate(static_cast<uint64_t>(rows * columns * 4));
        scratch_ = Buffer::allocate(static_cast<uint64_t>(BlockScratch(blocks.format, rows, false).bytes(1)));
    }

    void multiply(Isa isa, BlockMethod method) const {
        for (int64_t i = 0; i < count_; ++i) {
            const BlockProductArgs args{rows_, reinterpret_cast<const float*>(x_.data()),
                                        reinterpret_cast<const uint8_t*>(weights_.data() + i * matrix_bytes_),
                                        reinterpret_cast<float*>(y_.data()), scratch_.data()};
            BlockMultiplier<>(isa, method, args).run();
        }
    }

    void read() const {
        benchmark::DoNotOptimize(dispatch(best_isa(), [&](auto tag) {
            return read_loop(tag, reinterpret_cast<const uint32_t*>(weights_.data()), count_ * matrix_bytes_ / 4);
        }));
    }

    double bytes() const { return static_cast<double>(count_ * matrix_bytes_); }
    double multiply_adds() const { return static_cast<double>(count_ * rows_ * columns * depth); }

private:
    int64_t rows_;
    int64_t matrix_bytes_ = 0;
    int64_t count_ = 0;
    Buffer weights_;
    Buffer x_;
    Buffer y_;
    Buffer scratch_;
};

void one_row(benchmark::State& state, Isa isa, BlockMethod method) {
    const Layers layers(static_cast<int>(state.range(0)), 1, 256 << 20);
    compare(
        state, "GB/s", [&] { return layers.multiply(isa, method), layers.bytes(); },
        [&] { return layers.read(), layers.bytes(); });
}

/// For bytes, the limit is four times the peak for floats. VNNI and NEON's dot product run on the same units.
double multiply_only_with(Isa isa, BlockMethod method) {
    const double count = dispatch(isa, [&](auto tag) { return multiply_add_loop(tag, 100000); });
    return method == BlockMethod::Floats ? count : 4 * count;
}

void many_rows(benchmark::State& state, Isa isa, BlockMethod method) {
    const Layers layers(static_cast<int>(state.range(0)), state.range(1), 1);
    compare(
        state, "GMAC/s", [&] { return layers.multiply(isa, method), layers.multiply_adds(); },
        [&] { return multiply_only_with(isa, method); });
}

void packing(benchmark::State& state) {
    const BlockFormat format{.columns = columns, .depth = depth, .block = 32};
    const testing::RandomBlocks blocks(format, {.is_across = state.range(0) != 0}, 1);
    const std::vector<uint32_t> packed = blocks.pack(best_isa());
    const auto bytes = static_cast<double>(4 * packed.size());
    compare(
        state, "GB/s", [&] { return benchmark::DoNotOptimize(blocks.pack(best_isa())), bytes; },
        [&] { return benchmark::DoNotOptimize(std::vector(packed)), bytes; });
}

BENCHMARK(packing)->ArgName("across")->Arg(0)->Arg(1)->UseManualTime()->Unit(benchmark::kMillisecond);

[[maybe_unused]] const bool are_registered = [] {
    testing::for_each_block_method([](Isa isa, BlockMethod method) {
        const char* const methods[] = {"floats", "bytes", "dot_product", "matrix"};
        const std::string name = std::string(name_of(isa)) + "/" + methods[static_cast<int>(method)];
        auto* one = benchmark::RegisterBenchmark(("one_row/" + name).c_str(), one_row, isa, method);
        auto* many = benchmark::RegisterBenchmark(("many_rows/" + name).c_str(), many_rows, isa, method);
        one->ArgName("bits")->Arg(2)->Arg(4)->Arg(8);
        many->ArgNames({"bits", "rows"})->Args({4, 32})->Args({4, 192})->Args({8, 192});
        for (auto* cases : {one, many}) {
            cases->UseManualTime()->Unit(benchmark::kMillisecond);
        }
    });
    return true;
}();

}  // namespace onnxlite::detail::block_bench

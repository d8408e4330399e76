// A user of onnxlite::compiled whose own file is built, and whose program is linked, with -ffast-math.
// Numbers are given and printed as bits, because this file may not rely on NaN.
#include <onnxlite.hpp>

#include <cmath>
#include <cstdio>

#if defined(__clang__) && __FINITE_MATH_ONLY__
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"  // For std::isnan below. The headers draw no such warning.
#endif

namespace {

namespace ol = onnxlite;

// NaN, infinity, minus infinity, and the denormal 2^-140.
constexpr std::array<uint32_t, 4> special = {0x7FC00000, 0x7F800000, 0xFF800000, 0x00000200};

void print_bits(const char* label, std::span<const float> numbers) {
    std::printf("%s", label);
    for (const float& number : numbers) {
        const auto bits = std::bit_cast<uint32_t>(number);
        std::printf((bits & 0x7FFFFFFF) > 0x7F800000 ? " nan" : " %x", bits);
    }
    std::printf("\n");
}

void run_special(const char* label, const ol::Options& options) {
    ol::GraphBuilder graph;
    const auto x = graph.input("x", ol::DataType::Float, {4});
    graph.output("twice", graph.add("Add", {x, x}));
    graph.output("is_nan", graph.add("Cast", {graph.add("IsNaN", {x})}, {{"to", 1}}));
    ol::Executor<> executor(std::move(graph), options);
    const auto numbers = std::bit_cast<std::array<float, 4>>(special);
    const ol::Outputs outputs = executor.run({{"x", ol::TensorView{numbers, {4}}}}).value();
    print_bits(label, outputs["twice"].as<float>());
    print_bits("is_nan", outputs["is_nan"].as<float>());
}

}  // namespace

int main(int count, char** /*arguments*/) {
    run_special("twice", {});
    run_special("flushed", {.flush_denormals = true});

    // Without optimisation, this puts a copy of std::isnan in the program that always says no.
    const volatile float tiny = std::isnan(static_cast<float>(count)) ? 0 : std::bit_cast<float>(special[3]);
    const float own[] = {tiny + tiny};
    print_bits("own", own);

    const volatile uint64_t nan = 0x7FF8000000000000;
    std::printf("half %x\n", ol::Float16(std::bit_cast<double>(uint64_t{nan})).bits);
    const volatile uint16_t halves[] = {0x7E00, 0xFC00, 0x8000};
    const auto widen = [&](int i) { return static_cast<float>(std::bit_cast<ol::Float16>(uint16_t{halves[i]})); };
    print_bits("widened", std::array{widen(0), widen(1), widen(2)});
}

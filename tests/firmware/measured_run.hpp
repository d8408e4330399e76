// Runs a network once, and prints the time that it took and the bits of its output.
#pragma once

#include <onnxlite/static.hpp>

#include "board.hpp"

extern "C" const unsigned char input_bytes[];

/// In ticks of a Cortex-M's system timer, which counts down through 24 bits.
inline std::uint32_t ticks_of(const auto& work) {
#ifdef __arm__
    constexpr std::uint32_t most_ticks = 0xFFFFFF;
    constexpr std::uint32_t run_on_processor_clock = 5;
    auto* timer = reinterpret_cast<volatile std::uint32_t*>(0xE000E010);
    timer[1] = most_ticks;
    timer[2] = 0;
    timer[0] = run_on_processor_clock;
    work();
    return (0 - timer[2]) & most_ticks;
#else
    work();
    return 0;
#endif
}

template <const auto& Model>
int measured_run() {
    static onnxlite::StaticExecutor<Model, onnxlite::WeightsInPlace> net;
    const auto input = net.template input<0>();
    std::memcpy(input.data(), input_bytes, input.size_bytes());
    const std::uint32_t ticks = ticks_of([] { net.run(); });
    board::print("ticks: ");
    board::print(ticks);
    board::print("\noutput:");
    for (const float value : net.template output<0>()) {
        board::print(" ");
        board::print(std::bit_cast<std::uint32_t>(value));
    }
    board::print("\n");
    return 0;
}

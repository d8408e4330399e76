// Firmware that checks the byte kernels of its processor on random layers, against their definition.
#include <cmath>

#include "../../examples/cortex_m/board.hpp"
#include "onnxlite/backends/mcu/constants/packing.hpp"

namespace {

using namespace onnxlite::detail;
using namespace onnxlite::detail::mcu;

constexpr int most_outputs = 72;
constexpr int most_bytes = 24 * 1024;

char weights[most_bytes];
char weight_zeros[most_outputs];
char image[most_bytes + 4];
double scales[most_outputs];
int32_t biases[most_outputs];
Rescale rescales[most_outputs];
uint32_t packed[most_bytes];
alignas(8) std::byte scratch[most_bytes];
uint8_t results[most_bytes];

int pick(int low, int high) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return low + static_cast<int>((state >> 8) % static_cast<uint32_t>(high - low + 1));
}

Axis random_axis(bool is_pointwise) {
    Axis axis{.kernel = is_pointwise ? 1 : pick(1, 3), .stride = pick(1, 2), .dilation = pick(1, 2)};
    axis.pad = is_pointwise ? 0 : pick(0, 2);
    axis.in = pick(1, 6);
    axis.out = is_pointwise ? divide_up(axis.in, axis.stride) : pick(1, 4);
    return axis;
}

Coding random_coding() {
    return {static_cast<int8_t>(pick(-128, 127)), static_cast<uint8_t>(pick(0, 2) == 0 ? 128 : 0)};
}

/// In turn a row, a pointwise layer, a depthwise one, one in groups and any other.
Layer random_layer(int kind) {
    Layer layer{.from = random_coding(), .to = random_coding()};
    if (kind != 0) {
        layer.y = random_axis(kind == 1);
        layer.x = random_axis(kind == 1);
    }
    layer.groups = kind == 2 ? pick(2, most_outputs) : kind == 3 ? 2 : 1;
    layer.channels = layer.groups * (kind == 2 ? 1 : pick(0, 1) == 0 ? 8 * pick(1, 3) : pick(1, 20));
    layer.outputs = layer.groups * pick(1, kind == 2 ? 1 : most_outputs / layer.groups);
    layer.weight_flip = pick(0, 3) == 0 ? 128 : 0;
    layer.weight_zero_step = 1;
    layer.to.low = static_cast<int8_t>(pick(0, 3) == 0 ? -20 : -128);
    choose_byte_kernel<int8_t>(layer);
    return layer;
}

void fill(char* bytes, int count) {
    const bool is_extreme = pick(0, 9) == 0;
    for (int i = 0; i < count; ++i) {
        bytes[i] = static_cast<char>(is_extreme ? pick(127, 128) : pick(0, 255));
    }
}

/// Scales have few digits, so that doubles are exact. Some layers have powers of two, and some scales over a half.
void choose_rescales(const Layer& layer) {
    const int kind = pick(0, 5);
    for (int channel = 0; channel < layer.outputs; ++channel) {
        const double digits = kind == 0 ? 1 << 20 : pick(-(1 << 20), 1 << 21);
        scales[channel] = digits * power_of_two(kind == 1 ? pick(-36, -18) : pick(-31, -28));
        biases[channel] = pick(-9000, 9000);
        rescales[channel] = rescale_for(scales[channel], 0, biases[channel], layer.to.zero);
    }
}

void pack(const Layer& layer) {
    const FormulaInput inputs[] = {{FormulaInput::Form::Bytes, weights}, {FormulaInput::Form::Bytes, weight_zeros}};
    const PackDepthwiseFormula depthwise{layer.channels, layer.taps(), 1, layer.weight_flip};
    const PackFormula other{layer.groups,
                            layer.outputs / layer.groups,
                            layer.channels / layer.groups,
                            layer.taps(),
                            layer.depth(),
                            layer.taps(),
                            layer.weight_flip};
    std::fill_n(packed, (layer.is_depthwise() ? depthwise.bytes() : other.bytes()) / 4, 0);
    layer.is_depthwise() ? depthwise.compute(inputs, packed) : other.compute(inputs, packed);
}

uint8_t expected(const Layer& layer, const char* x, Position at, int output) {
    const Coding weight{static_cast<int8_t>(weight_zeros[output] ^ layer.weight_flip), layer.weight_flip};
    const int inputs = layer.channels / layer.groups;
    const int first = output / (layer.outputs / layer.groups) * inputs;
    int32_t sum = biases[output];
    for (int tap = 0; tap < layer.taps(); ++tap) {
        const int row = at.row * layer.y.stride + tap / layer.x.kernel * layer.y.dilation - layer.y.pad;
        const int column = at.column * layer.x.stride + tap % layer.x.kernel * layer.x.dilation - layer.x.pad;
        for (int i = 0; row >= 0 && row < layer.y.in && column >= 0 && column < layer.x.in && i < inputs; ++i) {
            sum += layer.from.centred(x[(row * layer.x.in + column) * layer.channels + first + i]) *
                   weight.centred(weights[(output * inputs + i) * layer.taps() + tap]);
        }
    }
    return layer.to.byte_of(static_cast<int32_t>(std::nearbyint(sum * scales[output])) + layer.to.zero);
}

bool check(const Layer& layer) {
    constexpr uint8_t untouched = 0xA5;
    const bool has_zeros = pick(0, 2) == 0;
    char* x = image + pick(0, 3);
    fill(x, layer.in_bytes());
    fill(weights, layer.outputs * layer.depth());
    std::fill_n(weight_zeros, layer.outputs, layer.weight_flip);
    fill(weight_zeros, has_zeros ? layer.outputs : 0);
    choose_rescales(layer);
    pack(layer);
    results[layer.out_bytes()] = untouched;
    scratch[layer.scratch_bytes] = std::byte{untouched};
    compute(layer,
            {{x, packed, rescales, has_zeros && !layer.is_depthwise() ? weight_zeros : nullptr}, results, scratch});
    const uint8_t* y = results;
    for (Position at; at.row < layer.y.out; at.advance(layer)) {
        for (int output = 0; output < layer.outputs; ++output) {
            if (*y++ != expected(layer, x, at, output)) {
                return false;
            }
        }
    }
    return *y == untouched && scratch[layer.scratch_bytes] == std::byte{untouched};
}

}  // namespace

int firmware_main() {
    constexpr int rounds = 400;
    board::print(ONNXLITE_HAS_HELIUM ? "Helium" : ONNXLITE_HAS_ARM_DSP ? "DSP" : "plain");
    for (int round = 0; round < rounds; ++round) {
        if (!check(random_layer(round % 5))) {
            board::print(" is wrong in round ");
            board::print(static_cast<size_t>(round));
            return 1;
        }
    }
    board::print(" is right\n");
    return 0;
}

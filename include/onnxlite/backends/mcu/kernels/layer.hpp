// A layer slides a window over channels-last images: a convolution, a matrix product or a pool. It works by rows, so
// its output can overwrite its input, and a pool can follow it with only a few rows in between.
#pragma once

#include "onnxlite/backends/mcu/kernels/operands.hpp"
#include "onnxlite/core/small_float.hpp"

namespace onnxlite::detail::mcu {

/// A `SlideAxis` in the processor's own word size.
struct Axis {
    int in = 1;
    int out = 1;
    int kernel = 1;
    int stride = 1;
    int dilation = 1;
    int pad = 0;

    /// The taps `[first, last)` of a window lie inside the input, and the first of them reads `source`.
    struct Taps {
        int first;
        int last;
        int source;
    };

    ONNXLITE_ALWAYS_INLINE constexpr Taps taps(int at) const {
        const int start = at * stride - pad;
        Taps inside{0, kernel, start};
        for (; inside.source < 0 && inside.first < kernel; inside.source += dilation) {
            ++inside.first;
        }
        while (inside.last > inside.first && start + (inside.last - 1) * dilation >= in) {
            --inside.last;
        }
        return inside;
    }

    constexpr bool is_identity() const { return kernel == 1 && stride == 1 && pad == 0 && in == out; }
};

/// The positions of a layer's inputs.
struct In {
    static constexpr int X = 0;
    static constexpr int Weights = 1;
    static constexpr int Terms = 2;         ///< For each channel a `Rescale`, or a float bias.
    static constexpr int Factors = 3;       ///< Of floats.
    static constexpr int WeightZeros = 3;   ///< Of bytes, unless they all stand for 0.
    static constexpr int InputZero = 4;     ///< If only a run shows it.
    static constexpr int PoolRescales = 5;  ///< Of a pool of bytes.
    static constexpr int Count = 6;
};

using LayerOperands = Operands<In::Count>;

/// Output rows `[first, last)` of the image at `x`, of which the first goes to `y`.
struct Rows {
    const std::byte* x;
    std::byte* y;
    int first;
    int last;
};

struct Layer {
    /// Only the kernels that some layer names reach the program.
    void (*kernel)(const Layer& layer, const LayerOperands& operands, const Rows& rows) = nullptr;

    Axis y = {};  ///< A signal, or the rows of a matrix, lie along this one.
    Axis x = {};
    int images = 1;
    int channels = 1;
    int outputs = 1;
    int groups = 1;
    int scratch_bytes = 0;

    /// An input that starts this far after the output is read before it is overwritten.
    int lead = 0;

    uint8_t in_size = 1;  ///< Of an element.
    uint8_t out_size = 1;

    // Of bytes.
    uint8_t weight_flip = 0;
    uint8_t weight_zero_step = 0;
    Coding from = {};
    Coding to = {};

    // Of floats.
    bool has_weights_by_column = false;  ///< They are `[depth, outputs]`, and not `[outputs, depth]`.
    float low = -float_infinity;
    float high = float_infinity;

    // Of a pool.
    bool is_maximum = false;
    bool counts_padding = false;
    bool has_one_divisor = true;
    uint16_t y_pad_after = 0;
    uint16_t x_pad_after = 0;

    constexpr int taps() const { return y.kernel * x.kernel; }
    constexpr int depth() const { return taps() * (channels / groups); }
    constexpr int in_row_bytes() const { return x.in * channels * in_size; }
    constexpr int out_row_bytes() const { return x.out * outputs * out_size; }
    constexpr int in_bytes() const { return images * y.in * in_row_bytes(); }
    constexpr int out_bytes() const { return images * y.out * out_row_bytes(); }
    constexpr bool is_depthwise() const { return groups > 1 && groups == channels && groups == outputs; }
    constexpr bool is_one_row() const { return groups == 1 && y.is_identity() && x.is_identity() && y.in * x.in == 1; }
};

/// The pool sees each band of the layer's rows as an image, and makes one row of it.
struct PooledLayer {
    Layer layer;
    Layer pool;
    int rows = 1;

    constexpr int band_bytes() const { return pool.y.kernel * layer.out_row_bytes(); }
    constexpr int scratch_bytes() const { return layer.scratch_bytes + band_bytes(); }
    constexpr int out_bytes() const { return layer.images * rows * pool.out_row_bytes(); }
};

/// The planner may put the output and the scratch memory anywhere over an input that dies. There is then room for the
/// input `lead` bytes after the start of the output. Returns where the input is to be read.
ONNXLITE_NOINLINE inline const std::byte* move_input_aside(const Layer& layer, const LayerOperands& operands,
                                                           int out_bytes, int scratch_bytes) {
    const auto* x = operands.input<std::byte>(In::X);
    const int bytes = layer.in_bytes();
    const auto address = [](const void* memory) { return reinterpret_cast<uintptr_t>(memory); };
    const auto overlaps = [&](const void* memory, int size) {
        return address(x) < address(memory) + static_cast<uintptr_t>(size) && address(memory) < address(x + bytes);
    };
    if (!overlaps(operands.y, out_bytes) && (scratch_bytes == 0 || !overlaps(operands.scratch, scratch_bytes))) {
        return x;
    }
    std::byte* aside = static_cast<std::byte*>(operands.y) + layer.lead;
    if (address(aside) < address(x)) {
        copy_up(aside, x, bytes);
    } else {
        copy_down(aside, x, bytes);
    }
    return aside;
}

ONNXLITE_NOINLINE inline void compute(const Layer& layer, const LayerOperands& operands) {
    Rows rows{move_input_aside(layer, operands, layer.out_bytes(), layer.scratch_bytes),
              static_cast<std::byte*>(operands.y), 0, layer.y.out};
    for (int image = 0; image < layer.images; ++image) {
        layer.kernel(layer, operands, rows);
        rows.x += layer.y.in * layer.in_row_bytes();
        rows.y += layer.y.out * layer.out_row_bytes();
    }
}

ONNXLITE_NOINLINE inline void compute(const PooledLayer& both, const LayerOperands& operands) {
    const auto& [layer, pool, rows] = both;
    const std::byte* x = move_input_aside(layer, operands, both.out_bytes(), both.scratch_bytes());
    std::byte* band = operands.scratch + layer.scratch_bytes;
    auto* y = static_cast<std::byte*>(operands.y);
    for (int image = 0; image < layer.images; ++image, x += layer.y.in * layer.in_row_bytes()) {
        for (int row = 0; row < rows; ++row, y += pool.out_row_bytes()) {
            layer.kernel(layer, operands, {x, band, row * pool.y.stride, row * pool.y.stride + pool.y.kernel});
            pool.kernel(pool, operands, {band, y, 0, 1});
        }
    }
}

/// Walks the output pixels of some rows.
struct Position {
    int row = 0;
    int column = 0;

    constexpr void advance(const Layer& layer) {
        if (++column == layer.x.out) {
            column = 0;
            ++row;
        }
    }
};

/// Lists the taps of a window that lie inside the image, whose weights are `weight_bytes` apart. Returns the end.
ONNXLITE_NOINLINE inline Tap* list_taps(const Layer& layer, Position at, int weight_bytes, Tap* list) {
    const Axis::Taps rows = layer.y.taps(at.row);
    const Axis::Taps columns = layer.x.taps(at.column);
    const int pixel_bytes = layer.channels * layer.in_size;
    const int step = layer.x.dilation * pixel_bytes;
    for (int row = rows.first, source = rows.source; row < rows.last; ++row, source += layer.y.dilation) {
        Tap tap{(source * layer.x.in + columns.source) * pixel_bytes,
                (row * layer.x.kernel + columns.first) * weight_bytes};
        for (int column = columns.first; column < columns.last; ++column) {
            *list++ = tap;
            tap = {tap.input + step, tap.weights + weight_bytes};
        }
    }
    return list;
}

}  // namespace onnxlite::detail::mcu

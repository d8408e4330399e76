// Random quantised weights, and a MatMulNBits that reads them.
#pragma once

#include "support/models.hpp"

namespace onnxlite::test {

inline Tensor codes_of(DataType type, const Shape& shape, unsigned seed) {
    const int count = 1 << detail::facts_of(type).stored_bits;
    const int low = detail::is_signed_integer(type) ? -count / 2 : 0;
    return random_tensor(shape, seed, low, low + count - 1, type);
}

inline Tensor scales_of(const Shape& shape, DataType type = DataType::Float) {
    return random_tensor(shape, 9, -0.02, 0.02, type);
}

struct NBits {
    int depth = 64;
    int columns = 24;
    int bits = 4;
    int block = 32;
    DataType zeros = DataType::Undefined;
    int level = 0;

    int blocks() const { return (depth + block - 1) / block; }

    Names weights(TestGraph& graph, DataType real = DataType::Float) const {
        Names names{graph.constant(codes_of(DataType::UInt8, {columns, blocks(), block * bits / 8}, 1)),
                    graph.constant(scales_of({columns * blocks()}, real)), ""};
        if (zeros != DataType::Undefined) {
            names[2] = graph.constant(zeros == DataType::UInt8
                                          ? codes_of(DataType::UInt8, {columns, (blocks() * bits + 7) / 8}, 2)
                                          : random_tensor({columns, blocks()}, 2, 0, 3, zeros));
        }
        return names;
    }

    std::string multiply(TestGraph& graph, const std::string& x, const Names& w, const std::string& bias = "") const {
        return graph.add(
            "com.microsoft.MatMulNBits", {x, w[0], w[1], w[2], "", bias},
            {{"K", depth}, {"N", columns}, {"bits", bits}, {"block_size", block}, {"accuracy_level", level}});
    }
};

}  // namespace onnxlite::test

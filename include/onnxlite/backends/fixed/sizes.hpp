// What the kernels of this back end share: the sizes up to which they serve, and how they fit vectors to a layer.
#pragma once

#include "onnxlite/backends/cpu/isa/vector_math.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// Beyond these many weights, the general kernels are as fast or faster; docs/performance.md has the measurements. They
/// cost more to start, which counts most where a layer has one row or time step.
constexpr int64_t most_fixed_weights(Dim rows) {
    return rows == 1 ? 65536 : 8192;
}

/// Each new size of layer is one more kernel for each instruction set. A larger graph has too many to compile quickly.
inline constexpr size_t most_fixed_nodes = 512;

constexpr bool is_small_graph(const Rewriter& rewriter) {
    return rewriter.graph().blocks[Graph::main].nodes.size() <= most_fixed_nodes;
}

/// The floats that packed weights take for a row of `count`, so that no vector straddles two cache lines.
constexpr int64_t padded_width(int64_t count) {
    return round_up(count, count <= max_lanes / 2 ? max_lanes / 2 : max_lanes);
}

/// The tag for rows of `Width` floats. Vectors that they would leave half empty are no faster than narrower ones, need
/// masks, and are one more kernel to compile.
template <int64_t Width, class Tag>
constexpr auto tag_for_width(Tag tag) {
#if ONNXLITE_HAS_AVX2 && ONNXLITE_HAS_AVX512
    if constexpr (Tag::isa == Isa::Avx512 && Width > 0 && Width <= isa_avx2::lanes) {
        return isa_avx2::Tag{};
    } else
#endif
    {
        return tag;
    }
}

/// A run of a stream fills only the start of such a tensor.
constexpr bool starts_with_time(const TensorInfo& info) {
    for (const Dim dim : info.dims) {
        if (dim != 1) {
            return dim == Dim::frames();
        }
    }
    return false;
}

}  // namespace onnxlite::detail

// The ways in which tiles of floats walk along their depth on NEON. The weights are a panel.
#pragma once

#include "onnxlite/backends/cpu/isa/neon_lanes.hpp"
#include "onnxlite/backends/cpu/isa/vector.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

/// Rows that are dense. Returns how many of the `depth` are done, which leaves up to three to a tile of one vector.
template <int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE int64_t add_dense_depths(Vec (&sums)[Rows][Vectors], const float* const* rows,
                                                const float* weights, int64_t depth, bool splits_loads,
                                                uintptr_t& prefetch_at, uintptr_t prefetch_step) {
    const uintptr_t step = std::min<uintptr_t>(4 * prefetch_step, 64);
    add_by_lane<FloatLanes<4>>(sums, rows, {weights, depth >> 2, splits_loads}, [&](int64_t at) {
        prefetch(std::bit_cast<const void*>(prefetch_at += step));
        return at + 16;
    });
    if constexpr (Vectors > 1) {
        const int64_t done = depth & ~int64_t{3};
        add_by_lane<FloatLanes<1>, false>(sums, rows, {weights + 16 * done, depth - done, false, 4 * done},
                                          [&](int64_t at) { return at + 4; });
        return depth;
    } else {
        return depth & ~int64_t{3};
    }
}

/// Depth k of a row is at `offsets[k]`.
template <int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void add_depths_at(Vec (&sums)[Rows][Vectors], const float* const* rows, const float* weights,
                                          int64_t depth, bool splits_loads, const std::ptrdiff_t* offsets) {
    add_by_lane<FloatLanes<1>>(sums, rows, {weights, depth, splits_loads, depth > 0 ? 4 * *offsets : 0},
                               [&](int64_t /*at*/) { return 4 * *++offsets; });
}

/// Rows are 16 floats apart, and each 16 of their depth are `input_step` floats after the last. The depth is a
/// multiple of four.
template <int Rows>
ONNXLITE_ALWAYS_INLINE void add_blocked_depths(Vec (&sums)[Rows][4], const float* inputs, int64_t input_step,
                                               const float* weights, int64_t depth, bool splits_loads,
                                               uintptr_t& prefetch_at, uintptr_t prefetch_step) {
    const float* rows[Rows];
    ONNXLITE_UNROLL
    for (int64_t r = 0; r < Rows; ++r) {
        rows[r] = inputs + r * 16;
    }
    const int64_t jump = 4 * (input_step - 12);
    uintptr_t ahead = prefetch_at;
    add_by_lane<FloatLanes<4>>(sums, rows, {weights, depth >> 2, splits_loads}, [&](int64_t at) {
        prefetch(std::bit_cast<const void*>(ahead += prefetch_step));
        return at + ((at & 48) == 48 ? jump : 16);
    });
    prefetch_at = ahead;
}

/// The same number of floats lies between all rows, and between the weights of all depths. Returns how many of the
/// `depth` are done, which leaves fewer than four.
template <int Rows>
ONNXLITE_ALWAYS_INLINE int64_t add_strided_depths(Vec (&sums)[Rows][4], const float* inputs, int64_t input_stride,
                                                  const void* weights, int64_t weight_stride, int64_t depth,
                                                  bool splits_loads) {
    const float* rows[Rows];
    ONNXLITE_UNROLL
    for (int64_t r = 0; r < Rows; ++r) {
        rows[r] = inputs + r * input_stride;
    }
    add_by_lane<FloatLanes<4>, true, true>(sums, rows, {weights, depth >> 2, splits_loads, 0, 4 * weight_stride},
                                           [&](int64_t at) { return at + 16; });
    return depth & ~int64_t{3};
}

}  // namespace onnxlite::detail::isa_neon

#endif

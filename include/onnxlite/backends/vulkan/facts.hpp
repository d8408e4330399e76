// Facts: what kernels may assume about a device when they choose their sizes.
#pragma once

#include <algorithm>
#include <array>

#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail::gpu {

using Triple = std::array<uint32_t, 3>;

/// The most storage buffers of a shader. The specification guarantees 4, and a device with fewer than this is refused.
inline constexpr uint32_t max_bindings = 8;

/// The defaults are what the specification guarantees.
struct Facts {
    uint32_t max_threads = 128;  ///< In one workgroup.
    Triple max_thread_counts = {128, 128, 64};
    Triple max_groups = {65535, 65535, 65535};
    uint32_t shared_bytes = 16384;

    int64_t max_binding_bytes = int64_t{1} << 27;
    int64_t max_allocation_bytes = int64_t{1} << 30;

    bool has_float16 = false;  ///< Arithmetic. Memory holds pairs of float16 in words, which needs nothing.

    /// Compute shaders have the basic, arithmetic and shuffle operations of subgroups. A shader must ask for
    /// `gl_SubgroupSize` itself, since it can differ from one pipeline to the next.
    bool has_subgroups = false;

    /// The driver computes on the CPU, where shared memory gains nothing and a barrier is slow.
    bool is_software = false;
    bool is_discrete = false;

    /// At least `count` workgroups, for a shader that numbers them with `group_number()` and lets the surplus idle.
    constexpr Triple groups(int64_t count) const {
        const int64_t rows = divide_up<int64_t>(std::max<int64_t>(count, 1), max_groups[0]);
        return {static_cast<uint32_t>(divide_up(count, rows)),
                static_cast<uint32_t>(std::min<int64_t>(rows, UINT32_MAX)), 1};
    }
};

}  // namespace onnxlite::detail::gpu

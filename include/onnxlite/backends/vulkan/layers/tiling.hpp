// How a product is shared among threads and workgroups.
#pragma once

#include "onnxlite/backends/vulkan/layers/layer.hpp"

namespace onnxlite::detail::gpu {

struct Tiling {
    /// With tiles in shared memory, the threads of a workgroup are a grid over the result. Without, those along y share
    /// the depth of the same sums.
    bool is_shared = false;
    uint32_t threads_x = 64;
    uint32_t threads_y = 1;

    /// What each thread sums. A vector has four columns.
    int64_t rows = 1;
    int64_t vectors = 1;

    /// So many workgroups share the depth, and a second dispatch adds their sums.
    int64_t splits = 1;

    static constexpr int64_t tile_quads = 4;

    int64_t tile_rows() const { return rows * (is_shared ? threads_y : 1); }
    int64_t tile_vectors() const { return vectors * (is_shared ? threads_x : 1); }

    int64_t tiles(const Layer& layer) const {
        return divide_up<int64_t>(layer.rows, tile_rows()) * divide_up(layer.vectors(), tile_vectors()) * layer.batches;
    }

    int64_t groups(const Layer& layer) const {
        return divide_up<int64_t>(tiles(layer) * splits, is_shared ? 1 : threads_x);
    }

    /// Of the sums that are computed, those that the result has.
    double useful_share(const Layer& layer) const {
        return static_cast<double>(layer.rows * layer.vectors() * layer.batches) /
               static_cast<double>(tiles(layer) * tile_rows() * tile_vectors());
    }

    bool fits(const Facts& facts) const {
        const int64_t shared_vectors = tile_quads * (tile_rows() + 2 + 4 * tile_vectors());
        return threads_x * threads_y <= facts.max_threads && 16 * shared_vectors <= facts.shared_bytes;
    }
};

/// Vulkan does not say how many cores a device has. This gives two workgroups to each core of the largest of its kind.
inline int64_t groups_to_fill(const Facts& facts) {
    return facts.is_discrete ? 256 : 32;
}

/// A second dispatch costs about as much as 16 rounds of a loop that waits for memory, and each split should do a few.
inline int64_t splits_to_fill(int64_t groups, int64_t rounds, const Facts& facts) {
    return rounds < 16 ? 1 : std::clamp<int64_t>(groups_to_fill(facts) / groups, 1, rounds / 4);
}

/// The largest tile that fills the device and wastes little, since it reads the least memory for each sum.
inline Tiling shared_tiling(const Layer& layer, const Facts& facts) {
    // In rows by columns: 128 by 128, 128 by 64, and 64 by 64.
    for (const Tiling& large : {Tiling{true, 16, 16, 8, 2}, Tiling{true, 8, 16, 8, 2}, Tiling{true, 16, 8, 8, 1}}) {
        // The GPUs of phones and laptops have too few registers for 64 sums.
        const bool has_registers = facts.is_discrete || large.vectors == 1;
        if (has_registers && large.fits(facts) && large.groups(layer) >= groups_to_fill(facts) &&
            large.useful_share(layer) > 0.8) {
            return large;
        }
    }
    const Tiling tall{true, 8, 16, 4, 1};
    const Tiling wide{true, 16, 8, 4, 1};
    Tiling small = wide.tiles(layer) < tall.tiles(layer) ? wide : tall;
    small.splits = splits_to_fill(small.groups(layer), divide_up<int64_t>(layer.quads, Tiling::tile_quads), facts);
    return small;
}

/// Memory sets the pace here, so it needs many loads under way. Eight threads along x read a line of the cache.
inline Tiling direct_tiling(const Layer& layer, const Facts& facts) {
    Tiling tiling{.rows = layer.rows == 1 ? 1 : 4};
    if (tiling.groups(layer) < 4 * groups_to_fill(facts) && layer.quads >= 16) {
        const bool is_deep = layer.quads >= 128 && facts.max_threads >= 256;
        tiling.threads_x = 8;
        tiling.threads_y = is_deep ? 32 : 8;
        tiling.splits = splits_to_fill(tiling.groups(layer), divide_up<int64_t>(layer.quads, tiling.threads_y), facts);
    }
    return tiling;
}

/// A driver on the CPU reads memory one thread at a time, but computes for many at once. So each thread sums as much
/// as the driver compiles in good time, though that overflows the registers.
inline Tiling software_tiling(const Layer& layer) {
    const int64_t threads = divide_up<int64_t>(layer.vectors(), layer.columns % 4 == 0 ? 4 : 1);
    return {.threads_x = 8, .rows = layer.rows < 4 ? 1 : 8, .vectors = divide_up(layer.vectors(), threads)};
}

inline Tiling choose_tiling(const Layer& layer, const Facts& facts) {
    const bool is_thin = layer.rows <= 8 || layer.columns <= 16;
    Tiling tiling = facts.is_software ? software_tiling(layer)
                    : is_thin         ? direct_tiling(layer, facts)
                                      : shared_tiling(layer, facts);
    // Some drivers end a shader's loops after 65,535 rounds.
    constexpr int64_t most_quads = 1 << 14;
    tiling.splits = std::max(tiling.splits, divide_up<int64_t>(layer.quads, most_quads));
    return tiling;
}

}  // namespace onnxlite::detail::gpu

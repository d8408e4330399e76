// AttentionTiling: how the rows, the keys and the columns of an attention are shared among workgroups.
#pragma once

#include <bit>
#include <numeric>

#include "onnxlite/backends/vulkan/spirv/attention_rows.hpp"
#include "onnxlite/backends/vulkan/spirv/attention_tiles.hpp"
#include "onnxlite/backends/vulkan/step_planner.hpp"
#include "onnxlite/ops/loops/attention_plan.hpp"

namespace onnxlite::detail::gpu {

/// Nothing in it depends on the number of keys, so a cache can grow under one plan.
class AttentionTiling {
public:
    AttentionTiling() = default;

    AttentionTiling(const Facts& facts, const AttentionPlan& plan)
        : group(std::gcd(std::gcd(plan.k.repeat, plan.v.repeat), plan.heads)), is_software_(facts.is_software) {
        // Enough for each multiprocessor of a large card, or of a chip that shares its die, to have two.
        const int64_t enough = facts.is_discrete ? 256 : 32;
        constexpr int64_t deepest_row = 128;
        if (is_software_ && facts.has_subgroups && plan.depth > 0 &&
            std::max(plan.depth, plan.value_depth) <= deepest_row) {
            choose_rows(plan);
        } else {
            choose_tiles(facts, plan, enough);
        }
        row_tiles = divide_up(group * plan.queries, tile_rows_);
        groups = plan.batch * (plan.heads / group) * row_tiles * slices;
        most_splits =
            is_software_ ? software_splits : std::clamp<int64_t>(enough / std::max<int64_t>(groups, 1), 1, 64);
    }

    /// The constants that both shaders have come first.
    Kernel kernel(std::vector<uint32_t> constants) const {
        constants.insert(constants.end(), sizes_.begin(), sizes_.end());
        return {shader_, threads_, std::move(constants)};
    }

    /// Among how many workgroups the keys of a row are split. It seldom changes as they grow, and so neither does a
    /// recording. It is more than `most_splits` only if the device cannot take so many keys.
    int64_t splits(int64_t keys) const {
        const int64_t tiles = divide_up(keys, tile_keys_);
        if (is_software_) {
            return std::max<int64_t>(divide_up(tiles * turns_per_tile_, software_turns), 1);
        }
        // Merging takes about as long as one more tile.
        return tiles <= 2 ? 1
                          : std::min(most_splits, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(tiles))));
    }

    int64_t group = 1;  ///< So many consecutive heads have the same keys and values.
    int64_t row_tiles = 1;
    int64_t slices = 1;  ///< Of the values' columns. Each computes the scores again.
    int64_t groups = 1;  ///< For one split.
    int64_t most_splits = 1;

private:
    /// Mesa's lavapipe silently ends a shader's loops after 65,535 turns in all.
    static constexpr int64_t software_turns = 60'000;
    static constexpr int64_t software_splits = 4;

    void choose_rows(const AttentionPlan& plan) {
        shader_ = &spirv::attention_rows;
        tile_rows_ = 8;
        threads_ = {u32(tile_rows_), 1, 1};
        sizes_ = {u32(divide_up<int64_t>(plan.value_depth, 4))};
    }

    void choose_tiles(const Facts& facts, const AttentionPlan& plan, int64_t enough) {
        constexpr int64_t threads = 128;
        constexpr int64_t most_rows = 4;
        constexpr int64_t most_chunks = 4;
        // With four rows in a thread, 8 lanes take 15,872 bytes of shared memory, and 16 take 28,160.
        const bool is_wide = std::max(plan.depth, plan.value_depth) > 32 && facts.shared_bytes >= 32768;
        const int64_t lanes = is_wide ? 16 : 8;
        const int64_t teams = threads / lanes;
        const int64_t rows = group * plan.queries;
        const int64_t tall_tiles = plan.batch * (plan.heads / group) * divide_up(rows, most_rows * teams);
        const int64_t thread_rows = rows > 2 * teams && 2 * tall_tiles >= enough ? most_rows : 1;
        shader_ = &spirv::attention_tiles;
        threads_ = {u32(lanes), u32(teams), 1};
        tile_rows_ = thread_rows * teams;
        tile_keys_ = 4 * lanes;
        const int64_t chunks = std::max<int64_t>(divide_up(plan.value_depth, tile_keys_), 1);
        slices = divide_up(chunks, most_chunks);
        sizes_ = {u32(divide_up(chunks, slices)), u32(thread_rows)};
        turns_per_tile_ = (lanes + 2) * (divide_up(plan.depth, tile_keys_) + most_chunks + most_rows);
    }

    bool is_software_ = false;
    const Shader* shader_ = nullptr;
    Triple threads_ = {};
    std::vector<uint32_t> sizes_;
    int64_t tile_rows_ = 1;
    int64_t tile_keys_ = 1;
    int64_t turns_per_tile_ = 1;
};

}  // namespace onnxlite::detail::gpu

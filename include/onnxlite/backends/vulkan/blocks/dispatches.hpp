// The plans of a product with quantised blocks and of a look-up in them.
#pragma once

#include "onnxlite/backends/vulkan/blocks/layout.hpp"
#include "onnxlite/backends/vulkan/spirv/block_product.hpp"
#include "onnxlite/backends/vulkan/spirv/gather_blocks.hpp"
#include "onnxlite/backends/vulkan/step_planner.hpp"

namespace onnxlite::detail::gpu {

/// The first constants of a shader that includes shaders/blocks.glsl.
inline std::vector<uint32_t> block_constants(const BlockLayout& layout) {
    const BlockFormat& format = layout.format;
    constexpr uint32_t endless = 1 << 30;
    return {u32(format.bits), format.blocks() > 1 ? u32(format.block) : endless, u32(8 * format.scale_bytes),
            u32(8 * layout.zero_bytes())};
}

inline std::array<uint32_t, 4> panel_numbers(const BlockLayout& layout) {
    return {u32(layout.panel_bytes() / 4), u32(layout.scales_start() / 4), u32(layout.zeros_start() / 4),
            u32(layout.format.blocks() - 1)};
}

/// Calls `visit(binding, first column, columns)` for each run of panels that the device can bind at once.
bool for_each_block_part(const StepPlanner& step, const BlockLayout& layout, const Binding& blocks, const auto& visit) {
    const int64_t most = std::max<int64_t>(step.facts().max_binding_bytes / layout.panel_bytes(), 1);
    for (int64_t first = 0; first < layout.panels(); first += most) {
        const int64_t panels = std::min(most, layout.panels() - first);
        const int64_t column = first * BlockLayout::panel_columns;
        visit(blocks.part(first * layout.panel_bytes(), panels * layout.panel_bytes()), column,
              std::min(panels * BlockLayout::panel_columns, layout.format.columns - column));
    }
    return true;
}

/// The rows and the columns of a thread, and the lanes and the lines of a workgroup.
struct BlockTile {
    int64_t rows;
    int64_t columns;
    int64_t lanes;
    int64_t lines;

    int64_t groups(int64_t all_rows, int64_t all_columns) const {
        return divide_up(all_rows, rows) * divide_up(all_columns, columns * lanes);
    }
};

/// The largest tile that still fills the device. None takes more than 16 kB of shared memory.
inline BlockTile block_tile(const Facts& facts, int64_t rows, int64_t columns) {
    const int64_t few_rows = rows == 1 ? 1 : 4;
    if (facts.is_software) {
        return {rows == 1 ? 1 : 8, 4, 8, 1};
    }
    const int64_t enough = facts.is_discrete ? 256 : 32;
    const int64_t threads = facts.max_threads >= 256 ? 256 : 128;
    const BlockTile tall{8, 4, 32, 4};
    const BlockTile wide{few_rows, 1, 32, threads / 32};
    if (rows > few_rows && 2 * tall.groups(rows, columns) >= enough) {
        return tall;
    }
    // Eight lanes still read a whole line of the cache.
    return wide.groups(rows, columns) >= enough ? wide : BlockTile{few_rows, 1, 8, threads / 8};
}

/// It always computes in float. An `accuracy_level` only allows a runtime to be less exact than that.
inline bool plan_block_product(const StepPlanner& step) {
    struct Parameters {
        EpilogueNumbers epilogue;
        std::array<uint32_t, 4> panel;
        uint32_t rows, depth, width, first_column, columns, row_tiles, count, has_bias;
    };
    const auto& spec = step.spec<BlockProduct::Spec>();
    const BlockLayout layout{spec.format};
    const int64_t depth = spec.format.depth;
    const int64_t width = spec.format.columns;
    const int64_t rows = step.output_shape().count() / width;
    const BlockTile tile = block_tile(step.facts(), rows, width);
    Kernel kernel{&spirv::block_product, {u32(tile.lanes), u32(tile.lines), 1}, block_constants(layout), spec.epilogue};
    kernel.constants.insert(kernel.constants.end(),
                            {u32(tile.rows), u32(tile.columns), depth % layout.piece_codes() == 0});
    step.describe_work("blocks", Dim(rows) * width * depth);
    return for_each_block_part(step, layout, input(1), [&](const Binding& part, int64_t first, int64_t columns) {
        const int64_t groups = tile.groups(rows, columns);
        const Parameters parameters{
            spec.epilogue, panel_numbers(layout),           u32(rows),   u32(depth),       u32(width), u32(first),
            u32(columns),  u32(divide_up(rows, tile.rows)), u32(groups), step.has_input(2)};
        step.dispatch(kernel, step.groups(groups), parameters, {part, input(0), input(2), input(3), output()});
    });
}

inline bool plan_gather_blocks(const StepPlanner& step) {
    struct Parameters {
        std::array<uint32_t, 4> panel;
        uint32_t depth, width, first_column, columns, count, has_long_indices;
    };
    const BlockLayout layout{step.spec<BlockFormat>()};
    const Kernel kernel{.shader = &spirv::gather_blocks, .constants = block_constants(layout)};
    const int64_t count = step.input_shape(1).count() * divide_up<int64_t>(layout.format.depth, 4);
    step.describe_work("blocks");
    return for_each_block_part(step, layout, input(0), [&](const Binding& part, int64_t first, int64_t columns) {
        const Parameters parameters{panel_numbers(layout),
                                    u32(layout.format.depth),
                                    u32(layout.format.columns),
                                    u32(first),
                                    u32(columns),
                                    u32(count),
                                    step.input(1).type == DataType::Int64};
        step.dispatch(kernel, step.groups(divide_up<int64_t>(count, kernel.threads[0])), parameters,
                      {part, input(1), output(), fault("an index is out of range")});
    });
}

}  // namespace onnxlite::detail::gpu

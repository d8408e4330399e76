// Dispatches the product that a matrix multiplication or a convolution comes down to.
#pragma once

#include "onnxlite/backends/vulkan/layers/tiling.hpp"
#include "onnxlite/backends/vulkan/layers/weight_layout.hpp"
#include "onnxlite/backends/vulkan/spirv/add_splits.hpp"
#include "onnxlite/backends/vulkan/spirv/direct_product.hpp"
#include "onnxlite/backends/vulkan/spirv/tiled_product.hpp"

namespace onnxlite::detail::gpu {

inline void set_weights(Layer& layer, const WeightLayout& layout, const Binding& arranged) {
    layer.weights = arranged;
    layer.has_half_weights = layout.is_half;
    layer.run = u32(layout.run);
    layer.quads = u32(layout.quads());
    layer.weight_line = u32(layout.line_stride());
    layer.weight_panel = u32(layout.panel_stride());
}

inline bool dispatch_tiles(const StepPlanner& step, Layer layer, const Tiling& tiling) {
    const bool has_factors = layer.rows_per_factor > 0;
    const size_t further_parts = has_factors ? 0 : layer.more.size();
    const bool computes_in_half = layer.has_half_weights && step.facts().has_float16;
    const Shader& tiled = computes_in_half ? spirv::tiled_product_half : spirv::tiled_product;
    const Kernel kernel{tiling.is_shared ? &tiled : &spirv::direct_product,
                        {tiling.threads_x, tiling.threads_y, 1},
                        {u32(layer.has_window), u32(layer.has_half_weights), u32(tiling.rows), u32(tiling.vectors),
                         static_cast<uint32_t>(further_parts), u32(has_factors)}};
    layer.more.resize(Layer::most_parts - 1, layer.x.for_reading());  // The shader names them all.
    return layer.dispatch(step, kernel, tiling.groups(layer));
}

/// Returns the name of the method, for a profile.
inline const char* dispatch_product(const StepPlanner& step, Layer layer) {
    Tiling tiling = choose_tiling(layer, step.facts());
    layer.quads_per_split = u32(round_up(divide_up<int64_t>(layer.quads, tiling.splits), Tiling::tile_quads));
    if (tiling.splits == 1) {
        dispatch_tiles(step, layer, tiling);
        return tiling.is_shared ? "tiled" : "direct";
    }
    tiling.splits = layer.splits = divide_up(layer.quads, layer.quads_per_split);
    layer.y_split = layer.batches * layer.rows * layer.columns;
    Layer sums = layer;
    sums.steps = {};
    sums.has_bias = 0;
    sums.y = step.scratch(4 * tiling.splits * layer.y_split);
    dispatch_tiles(step, sums, tiling);

    layer.x = sums.y;
    layer.more.clear();
    layer.reads_vectors = true;  // The shader does not ask, so one pipeline serves.
    layer.dispatch_threads(step, spirv::add_splits, {}, layer.vectors() * layer.rows * layer.batches);
    return tiling.is_shared ? "tiled, split" : "direct, split";
}

}  // namespace onnxlite::detail::gpu

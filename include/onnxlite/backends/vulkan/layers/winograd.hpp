// Winograd's F(2x2, 3x3), which needs 16 products where a window of 3 by 3 needs 36. Larger tiles would need fewer, but
// let an outlier spoil results whose windows do not hold it.
#pragma once

#include "onnxlite/backends/vulkan/layers/product.hpp"
#include "onnxlite/backends/vulkan/spirv/winograd.hpp"

namespace onnxlite::detail::gpu {

inline constexpr int64_t winograd_products = 16;

/// From `[outputs, inputs, 3, 3]` to `[16, outputs, inputs]`. It runs on the host, once.
struct TransformFilter {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "TransformFilter",
        .inputs = "W:float",
        .outputs = "transformed:float",
        .unaligned = 1,
    };

    struct Params {
        int64_t windows = 0;
    };

    static bool infer(InferContext& context) {
        context.output().set_shape(Dims{winograd_products, context.input().dims[0], context.input().dims[1]});
        return true;
    }

    static bool plan(PlanContext& context, Params& params) {
        params.windows = context.input_shape().count(0, 2);
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const auto spread = [](float a, float b, float c) {
            return std::array{a, (a + b + c) / 2, (a - b + c) / 2, c};
        };
        for (int64_t window = 0; window < params.windows; ++window) {
            const Unaligned<float> g = context.unaligned_input<float>(0) + 9 * window;
            const std::array lines{spread(g[0], g[1], g[2]), spread(g[3], g[4], g[5]), spread(g[6], g[7], g[8])};
            for (size_t across = 0; across < 4; ++across) {
                auto product = static_cast<int64_t>(across);
                for (const float weight : spread(lines[0][across], lines[1][across], lines[2][across])) {
                    context.output<float>()[product * params.windows + window] = weight;
                    product += 4;
                }
            }
        }
    }
};

/// The transforms write and read four times the image, so it takes many channels to repay them, and many pixels to
/// repay the larger weights. The figures for a GPU assume ten multiply-adds in the time of a byte.
inline bool repays_winograd(int64_t inputs, int64_t outputs, Dim pixels, const Facts& facts) {
    const int64_t least_channels = facts.is_software ? 32 : 256;
    const int64_t least_pixels = facts.is_software ? 36 : 144;
    return inputs % 4 == 0 && outputs % 4 == 0 && 2 * inputs * outputs >= least_channels * (inputs + outputs) &&
           (!pixels.is_known() || pixels.value() >= least_pixels) &&
           4 * winograd_products * inputs * round_up<int64_t>(outputs, 32) <= facts.max_binding_bytes;
}

/// `image` has the operands and what follows the sums. Large images go in parts, which bounds the scratch memory.
inline const char* dispatch_winograd(const StepPlanner& step, Layer image, const Slide& slide,
                                     const WeightLayout& layout) {
    const int64_t most_bytes = std::min<int64_t>(1 << 25, step.facts().max_binding_bytes);
    const int64_t tile_bytes = 4 * winograd_products * std::max(layout.channels, layout.columns);
    const int64_t tiles = slide.batch * divide_up<int64_t>(slide.y.out, 2) * divide_up<int64_t>(slide.x.out, 2);
    const int64_t part = divide_up(tiles, divide_up(tiles, std::max<int64_t>(most_bytes / tile_bytes, 1)));

    Layer before;
    before.set_window(slide);
    before.x_row = image.x_row;
    before.x_start = image.x_start;
    before.columns = u32(layout.channels);
    before.y = step.scratch(4 * winograd_products * part * layout.channels);
    image.set_window(slide);
    image.set_image(0, 1, layout.columns);
    image.x = step.scratch(4 * winograd_products * part * layout.columns);
    for (int64_t first = 0; first < tiles; first += part) {
        before.first_tile = image.first_tile = u32(first);
        before.rows = image.rows = u32(std::min(part, tiles - first));
        Layer products;
        set_weights(products, layout, image.weights);
        products.x = before.y;
        products.y = image.x;
        products.rows = image.rows;
        products.columns = products.y_row = image.columns;
        products.x_row = before.columns;
        products.y_batch = products.rows * products.columns;
        products.add_axis({u32(winograd_products), products.rows * products.x_row, products.quads});

        before.dispatch_threads(step, spirv::winograd, {0}, before.rows * before.vectors());
        dispatch_product(step, products);
        image.dispatch_threads(step, spirv::winograd, {1}, image.rows * image.vectors());
    }
    return "winograd";
}

}  // namespace onnxlite::detail::gpu

// The order in which products and convolutions read their weights, and the two ways to get them into it.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"
#include "onnxlite/backends/vulkan/spirv/arrange_weights.hpp"

namespace onnxlite::detail::gpu {

/// The weights come as `[matrix][column][channel][tap]`, or as `[matrix][channel][column]`. They are read as
/// `[matrix][tap][channel][column]`, with zeros that fill the columns and each run to a multiple of four. In float16,
/// a vector of four words has four columns of two rows.
struct WeightLayout {
    int64_t matrices = 1;
    int64_t columns = 0;
    int64_t channels = 0;
    int64_t taps = 1;
    int64_t run = 0;  ///< So many elements of the depth lie side by side in the layer's input.
    bool has_columns_last = false;
    bool is_half = false;

    constexpr bool operator==(const WeightLayout&) const = default;

    int64_t depth() const { return taps * channels; }
    int64_t quads() const { return run == 0 ? 0 : depth() / run * divide_up<int64_t>(run, 4); }
    int64_t vectors() const { return divide_up<int64_t>(columns, 4); }
    int64_t words() const { return matrices * quads() * vectors() * (is_half ? 8 : 16); }

    int64_t column_stride() const { return has_columns_last ? 1 : depth(); }
    int64_t channel_stride() const { return has_columns_last ? columns : taps; }
};

/// For constant weights. It runs on the host, once.
struct ArrangeWeights {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ArrangeWeights",
        .inputs = "given:float",
        .outputs = "arranged:uint32",
        .unaligned = 1,
    };

    using Spec = WeightLayout;
    using Params = WeightLayout;

    static bool infer(InferContext& context) {
        context.output().set_shape(Dims{context.spec<Spec>().words()});
        return true;
    }

    static bool plan(PlanContext& context, Params& layout) {
        layout = context.spec<Spec>();
        return true;
    }

    template <class = void>
    static void run(const Params& layout, const RunContext& context) {
        const int64_t words = layout.words() / layout.matrices;
        const int64_t bands = divide_up(layout.columns, band_columns);
        std::fill_n(context.output<uint32_t>(), layout.words(), 0);
        const auto arrange = [&](int64_t first, int64_t last, int /*worker*/) {
            for (int64_t band = first; band < last; ++band) {
                arrange_band(layout, context.unaligned_input<float>(0) + band / bands * layout.columns * layout.depth(),
                             band % bands * band_columns, context.output<uint32_t>() + band / bands * words);
            }
        };
        context.workers().for_ranges(layout.matrices * bands, band_columns * layout.depth(), arrange);
    }

private:
    /// A line of the cache on the side that is written, and few enough lines on the side that is read.
    static constexpr int64_t band_columns = 16;

    static void arrange_band(const WeightLayout& layout, Unaligned<float> given, int64_t first, uint32_t* words) {
        const int64_t last = std::min(first + band_columns, layout.columns);
        const int64_t line_words = 4 * layout.vectors();
        const int64_t stride = layout.column_stride();
        for (int64_t depth = 0; depth < layout.depth(); ++depth) {
            const int64_t row = depth / layout.run * round_up<int64_t>(layout.run, 4) + depth % layout.run;
            const int64_t start = depth % layout.channels * layout.channel_stride() + depth / layout.channels;
            for (int64_t column = first; column < last; ++column) {
                const float weight = given[start + column * stride];
                if (layout.is_half) {
                    const int64_t word = row / 2 * line_words + column / 4 * 4 + row % 2 * 2 + column % 4 / 2;
                    words[word] |= uint32_t{Float16(weight).bits} << (column % 2 * 16);
                } else {
                    words[row * line_words + column] = std::bit_cast<uint32_t>(weight);
                }
            }
        }
    }
};

/// For weights that a run computes. It returns where they are then, in float.
inline Binding arrange_on_device(const StepPlanner& step, const WeightLayout& layout, const Binding& given) {
    if (layout.words() == 0 || (layout.has_columns_last && layout.columns % 4 == 0 && layout.run % 4 == 0)) {
        return given;
    }
    const std::array parameters{
        u32(layout.matrices), u32(layout.columns),     u32(layout.channels),        u32(layout.taps),
        u32(layout.run),      u32(4 * layout.quads()), u32(layout.column_stride()), u32(layout.channel_stride())};
    const Kernel kernel{.shader = &spirv::arrange_weights};
    const Binding arranged = step.scratch(4 * layout.words());
    step.dispatch(kernel, step.groups(divide_up<int64_t>(layout.words() / 4, kernel.threads[0])), parameters,
                  {given, arranged});
    return arranged;
}

/// What the CPU's rules made `packed` from.
inline ValueId before_packing(const Rewriter& rewriter, ValueId packed) {
    return rewriter.graph().resolve(rewriter.producer(packed)->input(0));
}

}  // namespace onnxlite::detail::gpu

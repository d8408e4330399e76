// The order in which products and convolutions read their weights, and the two ways to get them into it.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"
#include "onnxlite/backends/vulkan/spirv/arrange_weights.hpp"

namespace onnxlite::detail::gpu {

/// The weights come as `[matrix][column][channel][tap]`, or as `[matrix][channel][column]`. They are read as
/// `[matrix][tap][channel][column]`, with zeros that fill the columns and each run to a multiple of four. A line is
/// one row of that, or in float16 two, and a vector of four words has four columns of a line.
struct WeightLayout {
    int64_t matrices = 1;
    int64_t columns = 0;
    int64_t channels = 0;
    int64_t taps = 1;
    int64_t run = 0;  ///< So many elements of the depth lie side by side in the layer's input.
    bool has_columns_last = false;
    bool is_half = false;
    bool has_panels = false;  ///< Each `panel_vectors` of all lines lie together, so that a workgroup reads one stream.

    static constexpr int64_t panel_vectors = 8;

    constexpr bool operator==(const WeightLayout&) const = default;

    int64_t depth() const { return taps * channels; }
    int64_t quads() const { return run == 0 ? 0 : depth() / run * divide_up<int64_t>(run, 4); }
    int64_t vectors() const { return divide_up<int64_t>(columns, 4); }
    int64_t lines() const { return quads() * (is_half ? 2 : 4); }
    int64_t words() const { return 4 * matrices * lines() * round_up(vectors(), has_panels ? panel_vectors : 1); }

    /// In vectors.
    int64_t line_stride() const { return has_panels ? panel_vectors : vectors(); }
    int64_t panel_stride() const { return (has_panels ? matrices * lines() : 1) * panel_vectors; }

    int64_t column_stride() const { return has_columns_last ? 1 : depth(); }
    int64_t channel_stride() const { return has_columns_last ? columns : taps; }

    /// Only ArrangeWeights writes float16 or panels.
    WeightLayout for_constants(Precision precision) const {
        WeightLayout layout = *this;
        layout.is_half = precision == Precision::Half;
        layout.has_panels = columns >= 128;
        return layout;
    }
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
        const int64_t panels = divide_up(layout.columns, panel_width);
        auto* words = context.output<uint32_t>();
        std::fill_n(words, layout.words(), 0);
        const auto arrange = [&](int64_t first, int64_t last, int /*worker*/) {
            for (int64_t index = first; index < last; ++index) {
                const int64_t matrix = index / panels;
                const int64_t panel = index % panels;
                const int64_t from =
                    matrix * layout.columns * layout.depth() + panel * panel_width * layout.column_stride();
                const int64_t to = matrix * layout.lines() * layout.line_stride() + panel * layout.panel_stride();
                arrange_panel(layout, context.unaligned_input<float>(0) + from,
                              std::min(panel_width, layout.columns - panel * panel_width), words + 4 * to);
            }
        };
        context.workers().for_ranges(layout.matrices * panels, panel_width * layout.depth(), arrange);
    }

private:
    static constexpr int64_t panel_width = 4 * WeightLayout::panel_vectors;

    static void arrange_panel(const WeightLayout& layout, Unaligned<float> given, int64_t columns, uint32_t* words) {
        const int64_t stride = layout.column_stride();
        for (int64_t depth = 0; depth < layout.depth(); ++depth) {
            const int64_t row = depth / layout.run * round_up<int64_t>(layout.run, 4) + depth % layout.run;
            const int64_t start = depth % layout.channels * layout.channel_stride() + depth / layout.channels;
            uint32_t* line = words + 4 * (layout.is_half ? row / 2 : row) * layout.line_stride();
            for (int64_t column = 0; column < columns; ++column) {
                const float weight = given[start + column * stride];
                if (layout.is_half) {
                    const uint32_t bits = Float16(weight).bits;
                    line[column / 4 * 4 + row % 2 * 2 + column % 4 / 2] |= bits << (column % 2 * 16);
                } else {
                    line[column] = std::bit_cast<uint32_t>(weight);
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

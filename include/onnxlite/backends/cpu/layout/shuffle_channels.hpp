// Picks and reorders the channels of channels-last images, with a few permutations for each vector of the result.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// The channels that one image gives to the result.
struct ShuffleArgs {
    const float* in = nullptr;
    int64_t in_channels = 0;
    int64_t first_source = 0;          ///< The number that `sources` has for its first channel.
    const int64_t* sources = nullptr;  ///< One for each channel of the result.
    float* out = nullptr;
    int64_t out_channels = 0;
    int64_t pixels = 0;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/layout/shuffle_channels.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

namespace onnxlite::detail {

/// `sources` counts through the channels of all the images, as if they had been concatenated. The rule that makes it
/// has checked those numbers, and every shape.
struct ShuffleChannels {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ShuffleChannels",
        .inputs = "sources:int64 images:T*",
        .outputs = "Y:T",
        .types = {DataType::Float},
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape(context.input(1).dims);
        context.output().dims.back() = context.input(0).dims[0];
        return true;
    }

    template <class = void>
    static void run(const Params& /*params*/, const RunContext& context) {
        constexpr int64_t block = 256;  // Pixels that stay in the cache, and that repay working out the permutations.
        const int64_t channels = context.output_layout().shape.back();
        const auto shuffle = [&](int64_t first, int64_t pixels) {
            ShuffleArgs args{.sources = context.input<int64_t>(0),
                             .out = context.output<float>() + first * channels,
                             .out_channels = channels,
                             .pixels = pixels};
            for (int index = 1; index < context.input_count(); ++index, args.first_source += args.in_channels) {
                args.in_channels = context.input_layout(index).shape.back();
                args.in = context.input<float>(index) + first * args.in_channels;
                dispatch(context.isa(), [&](auto tag) { shuffle_channels(tag, args); });
            }
        };
        const int64_t pixels = context.output_layout().count / channels;
        context.workers().for_ranges(pixels, 4 * channels, [&](int64_t begin, int64_t end, int /*worker*/) {
            for (int64_t first = begin; first < end; first += block) {
                shuffle(first, std::min(block, end - first));
            }
        });
    }
};

}  // namespace onnxlite::detail

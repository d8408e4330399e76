// One loop serves all three transforms: beside the convolutions between them, they cost little.

template <class Tag>
float mix_lines(const LineMix& original) {
    LineMix mix = original;
    if (mix.in_stride == mix.channels && mix.out_stride == mix.channels) {
        mix.channels *= std::exchange(mix.pixels, 1);
    }
    Vec peak = zeros();
    Vec total = zeros();
    for (int64_t pixel = 0; pixel < mix.pixels; ++pixel) {
        for (int64_t channel = 0; channel < mix.channels; channel += lanes) {
            const int64_t left = mix.channels - channel;
            Tile<line_points, 1> tile;
            tile.for_each([&](Vec& sum, int /*j*/, int /*column*/) { sum = zeros(); });
            for (int i = 0; i < line_points; ++i) {
                if (mix.in[i] != nullptr) {
                    const Vec x = load_up_to(mix.in[i] + pixel * mix.in_stride + channel, left);
                    tile.for_each([&](Vec& sum, int j, int) { add_product(sum, splat(mix.matrix->factors[i][j]), x); });
                }
            }
            total = total + tile.sums[0][0];  // Every input reaches every output, if only times zero.
            if (mix.finds_peak) {
                // Between them, the ends depend on all eight inputs. The second point shows what cancels there.
                peak = maximum(peak, absolute(tile.sums[0][0]) + absolute(tile.sums[1][0]) + absolute(tile.sums[7][0]));
            }
            tile.for_each([&](const Vec& sum, int j, int /*column*/) {
                if (mix.out[j] != nullptr) {
                    store_up_to(mix.out[j] + pixel * mix.out_stride + channel, sum, left);
                }
            });
        }
    }
    return peak_or_infinity(peak, total);
}

/// For a convolution that `suits_line_winograd`, with `line_winograd_scratch` floats of scratch memory.
template <class Tag>
void line_winograd_conv([[maybe_unused]] Tag tag, const ConvArgs& args) {
    if constexpr (Tag::isa != Isa::Scalar) {
        const BlockKernel multiply = args.filter.is_narrow() ? multiply_narrow_block<Tag> : multiply_block<Tag>;
        LineWinograd({multiply, mix_lines<Tag>, has_outlier<Tag>}, args).run();
    } else {
        conv(tag, args);
    }
}

// The products of a block of at most four tiles, as a map of 8x8 has. Each transformed weight would be stored only to
// be used four times, so here it never leaves the registers.

inline constexpr int few_winograd_tiles = 4;

/// One row of points, for the `depth` channels of a panel from `first` on.
template <bool IsOuterRow>
ONNXLITE_ALWAYS_INLINE void multiply_few_tiles(const WinogradBlock& block, const float* weights, int64_t first,
                                               int64_t depth, int64_t y, int64_t upcoming) {
    const int64_t tap_stride = block.args.filter.inputs * panel_columns;
    const int64_t input_stride = block.layout.input_stride();
    const int64_t sum_stride = block.layout.sum_stride();
    const Vec point = splat((y < 3 ? winograd_a : winograd_b) * (y % 2 == 1 ? 1.0F : -1.0F));
    const Vec square = splat(y < 3 ? 0.5F : 2.0F);
    const float* first_inputs = block.inputs + y * winograd_inputs * input_stride;
    float* sums = block.sums + y * winograd_inputs * sum_stride;
    Tile<winograd_inputs, few_winograd_tiles> tile;
    tile.for_each(
        [&](Vec& sum, int x, int column) { sum = first > 0 ? load(sums + x * sum_stride + column) : zeros(); });
    for (int64_t k = first; k < first + depth; ++k) {
        const float* top = weights + k * panel_columns + (IsOuterRow && y > 0 ? 6 * tap_stride : 0);
        prefetch_far(weights, (upcoming + k * panel_columns) * int64_t{sizeof(float)});
        if (y % 2 == 1) {
            prefetch_far(weights, (upcoming + k * panel_columns + tap_stride) * int64_t{sizeof(float)});
        }
        Vec g[3];
        ONNXLITE_UNROLL
        for (int x = 0; x < 3; ++x) {
            const float* tap = top + x * tap_stride;
            g[x] = IsOuterRow ? load(tap)
                              : mul_add(load(tap + 3 * tap_stride), point,
                                        mul_add(load(tap + 6 * tap_stride), square, load(tap)));
        }
        const float* inputs = first_inputs + (k & ~15) * few_winograd_tiles + (k & 15);
        ONNXLITE_UNROLL
        for (int x = 0; x < winograd_inputs; ++x) {
            // Otherwise g++ keeps all 24 offsets in memory.
            const float* row = opaque(inputs + x * input_stride);
            const Vec even = mul_add(g[2], splat(x < 3 ? 0.5F : 2.0F), g[0]);
            const Vec inner = mul_add(x % 2 == 1 ? g[1] : -g[1], splat(x < 3 ? winograd_a : winograd_b), even);
            const Vec weight = x == 0 ? g[0] : x == 5 ? g[2] : inner;
            ONNXLITE_UNROLL
            for (int i = 0; i < few_winograd_tiles; ++i) {
                add_product(tile.sums[x][i], splat(row[i * 16]), weight);
            }
        }
    }
    tile.store_rows(sums, sum_stride);
}

/// Leaves one panel's sums in the block. A vector must be a whole panel.
template <class Tag>
ONNXLITE_FLAT void multiply_panel_by_few_tiles(Tag /*tag*/, const WinogradBlock& block, int64_t panel) {
    constexpr int64_t pass_depth = 64;  // The weights of a pass stay in the first-level cache for all six rows.
    const int64_t channels = block.args.filter.inputs;
    const float* weights = block.args.weights + panel * 9 * channels * panel_columns;
    for (int64_t k = 0; k < channels; k += pass_depth) {
        const int64_t depth = std::min(pass_depth, channels - k);
        const int64_t next_piece = k + depth < channels ? depth : 9 * channels - k;
        for (int64_t y = 0; y < winograd_inputs; ++y) {
            // The six rows fetch the nine taps of the next piece between them.
            const int64_t upcoming = (next_piece + y * 3 / 2 * channels) * panel_columns;
            if (y == 0 || y == winograd_inputs - 1) {
                multiply_few_tiles<true>(block, weights, k, depth, y, upcoming);
            } else {
                multiply_few_tiles<false>(block, weights, k, depth, y, upcoming);
            }
        }
    }
}

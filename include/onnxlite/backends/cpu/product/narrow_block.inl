// The kernel for products of very few columns.

/// One tile of multiply_narrow_block. Columns beyond the block's repeat its last.
template <int Rows, int Columns>
ONNXLITE_ALWAYS_INLINE void multiply_along_depth(const ProductBlock& block, int64_t row, int64_t first_column) {
    const int64_t columns = std::min<int64_t>(Columns, block.columns - first_column);
    Tile<Rows, Columns> tile;
    tile.for_each([&](Vec& sum, int /*r*/, int /*lane*/) { sum = zeros(); });
    for (int64_t segment = 0; segment < block.segment_count; ++segment) {
        const float* const* rows = block.segments[segment].row + row;
        const float* weights = block.weights + first_column * block.panel_stride + segment * block.depth;
        const auto add = [&](int64_t k, int64_t count) {
            Vec b[Columns];
            ONNXLITE_UNROLL
            for (int c = 0; c < Columns; ++c) {
                b[c] = load_up_to(weights + std::min<int64_t>(c, columns - 1) * block.panel_stride + k, count);
            }
            ONNXLITE_UNROLL
            for (int r = 0; r < Rows; ++r) {
                const Vec a = load_up_to(rows[r] + k, count);
                ONNXLITE_UNROLL
                for (int c = 0; c < Columns; ++c) {
                    add_product(tile.sums[r][c], a, b[c]);
                }
            }
        };
        int64_t k = 0;
        for (; k + lanes <= block.depth; k += lanes) {
            add(k, lanes);
        }
        if (k < block.depth) {
            add(k, (block.depth - k) % lanes);
        }
    }
    float sums[Rows * Columns];
    tile.store_sums_of_lanes(sums);
    for (int64_t c = 0; c < columns; ++c) {
        const float bias = block.out.bias != nullptr ? block.out.bias[first_column + c] : 0.0F;
        for (int64_t r = 0; r < std::min<int64_t>(Rows, block.rows - row); ++r) {
            float& out = block.out.data[(row + r) * block.out.stride + first_column + c];
            out = sums[r * Columns + c] + (block.accumulates ? out : bias);
        }
    }
}

/// The same as multiply_block for so few columns that most lanes would idle: vectors run along the depth instead. The
/// weights are not in panels but column after column, `panel_stride` apart.
template <class Tag>
ONNXLITE_FLAT void multiply_narrow_block(const ProductBlock& block) {
    if (has_leftover_tiles && block.columns > tile_vectors / 2) {
        for (int64_t row = 0; row < block.rows; row += 4) {
            for (int64_t column = 0; column < block.columns; column += tile_vectors) {
                multiply_along_depth<4, tile_vectors>(block, row, column);
            }
        }
    } else {
        for (int64_t row = 0; row < block.rows; row += tile_rows) {
            for (int64_t column = 0; column < block.columns; ++column) {
                multiply_along_depth<tile_rows, 1>(block, row, column);
            }
        }
    }
    block.out.finish(block.rows, block.columns);
}

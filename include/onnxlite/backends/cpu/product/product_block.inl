// Register tiles, and the choice among them.

inline constexpr int tile_vectors = vector_registers >= 32 || lanes == 1 ? 4 : 2;

/// One row alone needs this many sums in flight to hide the latency of a multiply-add.
inline constexpr int single_row_vectors = lanes == 8 ? 8 : 4;

/// Tiles for leftover rows and columns cost compile time, which the fallback instruction sets do not repay.
inline constexpr bool has_leftover_tiles = Tag::isa != Isa::Scalar && Tag::isa != Isa::Sse2;

inline constexpr bool spans_panels = tile_vectors * lanes > panel_columns;

/// Narrower vectors fill their tiles with one panel, and seldom leave three over.
inline constexpr bool has_tiles_of_three = lanes == panel_columns;

inline constexpr int64_t floats_per_line = 16;

/// The columns that one tile is wide, over all the rows of a block.
struct Strip {
    const float* weights;
    int64_t columns;
    ProductOutput out;
    EpilogueHead head;
    uintptr_t prefetch_at;  ///< Walks over the next strip's weights while this one is computed.
    uintptr_t prefetch_step;
    uintptr_t prefetch_end;  ///< Where a pass takes only a part of each panel: the end of the part that it is in.
    uintptr_t prefetch_part;
    int64_t upcoming_begin;  ///< The part of each upcoming row that this strip prefetches.
    int64_t upcoming_end;
    bool splits_loads;  ///< From CpuFeatures, on NEON.
};

template <int Rows, int Vectors>
struct Tile {
    Vec sums[Rows][Vectors];

    /// Calls `body(sum, row, column)`. Not a loop: g++ unrolls a long one too late to keep the sums in registers.
    template <class Body>
    ONNXLITE_ALWAYS_INLINE void for_each(const Body& body) {
        for_each(body, std::make_integer_sequence<int, Rows * Vectors>{});
    }

    template <class Body, int... Index>
    ONNXLITE_ALWAYS_INLINE void for_each(const Body& body, std::integer_sequence<int, Index...> /*all*/) {
        (body(sums[Index / Vectors][Index % Vectors], Index / Vectors, Index % Vectors * lanes), ...);
    }

    ONNXLITE_ALWAYS_INLINE void add_depth(const float* const* rows, int64_t k, const float* weights, int64_t stride) {
        for_each([&](Vec& sum, int r, int column) {
            add_product(sum, splat(rows[r][k]),
                        load(weights + column / panel_columns * stride + column % panel_columns));
        });
    }

    ONNXLITE_ALWAYS_INLINE void add_products(const ProductBlock& block, Strip& strip, int64_t first_row) {
        const float* weights = strip.weights;
        uintptr_t prefetch_at = strip.prefetch_at;
        for (int64_t segment = 0; segment < block.segment_count; ++segment) {
            const float* const* rows = block.segments[segment].row + first_row;
            if (ONNXLITE_HAS_OS && block.padding != nullptr && all_point_at(block.padding, rows, Rows)) {
                weights += block.depth * panel_columns;
                continue;
            }
            int64_t k = 0;
            if constexpr (Tag::isa == Isa::Neon) {
                k = add_dense_depths(sums, rows, weights, block.depth, strip.splits_loads, prefetch_at,
                                     strip.prefetch_step);
                weights += k * panel_columns;
            }
            for (; (Tag::isa != Isa::Neon || Vectors == 1) && k < block.depth; ++k, weights += panel_columns) {
                prefetch(std::bit_cast<const void*>(prefetch_at));
                prefetch_at += strip.prefetch_step;
                add_depth(rows, k, weights, block.panel_stride);
            }
        }
        strip.prefetch_at = prefetch_at;
    }

    ONNXLITE_ALWAYS_INLINE void add_products_at_offsets(const ProductBlock& block, const Strip& strip, int64_t row) {
        if constexpr (Tag::isa == Isa::Neon && Vectors > 1) {
            return add_depths_at(sums, block.segments->row + row, strip.weights, block.depth, strip.splits_loads,
                                 block.offsets);
        }
        for (int64_t k = 0; k < block.depth; ++k) {
            add_depth(block.segments->row + row, block.offsets[k], strip.weights + k * panel_columns,
                      block.panel_stride);
        }
    }

    /// Asks for the lines that `finish` will need: the processor cannot foresee rows so far apart.
    static ONNXLITE_ALWAYS_INLINE void prefetch_rows(const float* first, int64_t stride) {
        ONNXLITE_UNROLL
        for (int r = 0; r < Rows; ++r) {
            prefetch(first + r * stride);
        }
    }

    /// Whether the last vector may have fewer columns than it has lanes.
    static constexpr bool can_end_early = Vectors == 1 || has_quick_masks;

    /// Of the vector that starts at `column`.
    static ONNXLITE_ALWAYS_INLINE int64_t lanes_at(int column, int64_t columns) {
        return can_end_early && column == (Vectors - 1) * lanes ? columns - column : lanes;
    }

    ONNXLITE_ALWAYS_INLINE void add_rows(const float* from, int64_t stride, int64_t columns) {
        for_each([&](Vec& sum, int r, int column) {
            sum = sum + load_up_to(from + r * stride + column, lanes_at(column, columns));
        });
    }

    ONNXLITE_ALWAYS_INLINE void store_rows(float* to, int64_t stride, int64_t columns = int64_t{Vectors} * lanes) {
        for_each([&](const Vec& sum, int r, int column) {
            store_up_to(to + r * stride + column, sum, lanes_at(column, columns));
        });
    }

    /// One float for each vector, row by row.
    ONNXLITE_ALWAYS_INLINE void store_sums_of_lanes(float* to) {
        if constexpr (Rows * Vectors == lanes) {
            Vec square[lanes];
            for_each([&](const Vec& sum, int r, int column) { square[r * Vectors + column / lanes] = sum; });
            transpose_lanes(square);
            ONNXLITE_UNROLL
            for (int i = lanes - 1; i > 0; --i) {
                square[i / 2] = square[i / 2] + square[i];
            }
            store(to, square[0]);
        } else {
            for_each([&](const Vec& sum, int r, int column) { to[r * Vectors + column / lanes] = sum_of_lanes(sum); });
        }
    }

    ONNXLITE_ALWAYS_INLINE void finish(const Strip& strip, bool accumulates, int64_t row) {
        float* out = strip.out.data + row * strip.out.stride;
        if (accumulates) {
            add_rows(out, strip.out.stride, strip.columns);
        }
        if (strip.head.adds_residual) {
            add_rows(strip.out.residual + row * strip.out.residual_stride, strip.out.residual_stride, strip.columns);
        }
        if (strip.head.clamps) {
            const Vec low = splat(strip.head.low);
            for_each([&](Vec& sum, int /*r*/, int /*column*/) { sum = maximum(low, sum); });
        }
        if (strip.head.high < float_infinity) {
            const Vec high = splat(strip.head.high);
            for_each([&](Vec& sum, int /*r*/, int /*column*/) { sum = minimum(high, sum); });
        }
        store_rows(out, strip.out.stride, strip.columns);
    }
};

/// Tile::finish for a tile that overhangs the block. `sums` has rows of `width` floats.
template <class Tag>
ONNXLITE_NOINLINE void finish_overhanging(Tag /*tag*/, const Strip& strip, bool accumulates, int64_t first_row,
                                          int64_t rows, const float* sums, int64_t width) {
    for (int64_t column = 0; column < strip.columns; column += lanes) {
        const int64_t left = strip.columns - column;
        for (int64_t row = first_row; row < first_row + rows; ++row) {
            float* out = strip.out.data + row * strip.out.stride + column;
            Vec sum = load(sums + (row - first_row) * width + column);
            if (accumulates) {
                sum = sum + load_up_to(out, left);
            }
            if (strip.head.adds_residual) {
                sum = sum + load_up_to(strip.out.residual + row * strip.out.residual_stride + column, left);
            }
            store_up_to(out, clamp(sum, splat(strip.head.low), splat(strip.head.high)), left);
        }
    }
}

template <int Rows, int Vectors, bool AtOffsets, class Tag>
ONNXLITE_FLAT void multiply_tiles(Tag tag, const ProductBlock& block, Strip& strip, int64_t first, int64_t last) {
    constexpr int64_t width = int64_t{Vectors} * lanes;
    alignas(Vec) float bias[width];
    for (int64_t column = 0; column < width; column += lanes) {
        const bool has_bias = strip.out.bias != nullptr && column < strip.columns;
        store(bias + column, has_bias ? load_up_to(strip.out.bias + column, strip.columns - column) : zeros());
    }
    for (int64_t row = first; row < last; row += Rows) {
        Tile<Rows, Vectors> tile;
        tile.for_each([&](Vec& sum, int /*r*/, int column) { sum = load(bias + column); });
        const bool has_all_rows = row + Rows <= last;
        if (ONNXLITE_HAS_OS && has_all_rows) {
            tile.prefetch_rows(strip.out.data + row * strip.out.stride, strip.out.stride);
            if (strip.out.residual != nullptr) {
                tile.prefetch_rows(strip.out.residual + row * strip.out.residual_stride, strip.out.residual_stride);
            }
        }
        if constexpr (ONNXLITE_HAS_OS && !AtOffsets && Vectors == tile_vectors) {
            for (int64_t k = strip.upcoming_begin; k < strip.upcoming_end; k += floats_per_line) {
                ONNXLITE_UNROLL
                for (int r = 0; r < Rows; ++r) {
                    prefetch_floats<1>(block.upcoming.first, (row + r) * block.upcoming.stride + k);
                }
            }
        }
        if constexpr (AtOffsets) {
            tile.add_products_at_offsets(block, strip, row);
        } else {
            tile.add_products(block, strip, row);
            if (spans_panels && strip.prefetch_at >= strip.prefetch_end) {
                strip.prefetch_end += static_cast<uintptr_t>(block.panel_stride) * sizeof(float);
                strip.prefetch_at = strip.prefetch_end - strip.prefetch_part;
            }
        }
        if ((tile.can_end_early || strip.columns == width) && has_all_rows) [[likely]] {
            tile.finish(strip, block.accumulates, row);
        } else {
            alignas(Vec) float sums[Rows * width];
            tile.store_rows(sums, width);
            finish_overhanging(tag, strip, block.accumulates, row, std::min<int64_t>(Rows, last - row), sums, width);
        }
    }
}

template <class Tag>
void multiply_wide_strip(Tag tag, const ProductBlock& block, Strip& strip) {
    if constexpr (has_leftover_tiles) {
        const int64_t in_sixes = rows_in_sixes(block.rows);
        multiply_tiles<tile_rows, tile_vectors, false>(tag, block, strip, 0, in_sixes);
        if (in_sixes < block.rows) {
            multiply_tiles<4, tile_vectors, false>(tag, block, strip, in_sixes, block.rows);
        }
    } else {
        multiply_tiles<tile_rows, tile_vectors, false>(tag, block, strip, 0, block.rows);
    }
}

/// The vectors in the widest tile that has work for all of them.
inline int64_t strip_vectors(int64_t rows, int64_t columns_left) {
    const int64_t needed = divide_up(columns_left, lanes);
    if (rows == 1 && needed >= single_row_vectors) {
        return single_row_vectors;
    }
    // A tile of one vector loads more than it multiplies, so three and two beat four and one.
    if (has_tiles_of_three && (needed == 3 || needed == 5)) {
        return 3;
    }
    if (!has_leftover_tiles || needed >= tile_vectors) {
        return tile_vectors;
    }
    return std::min<int64_t>(needed, 2);
}

/// Where the weights that follow those up to `column` start.
inline const float* weights_after(const ProductBlock& block, int64_t column) {
    const int64_t panel = divide_up(column, panel_columns);
    if (panel * panel_columns < block.columns) {
        return block.weights + panel * block.panel_stride;
    }
    return block.next_weights != nullptr ? block.next_weights : block.weights;
}

/// Computes the strip that starts at `column`, and returns its width.
template <bool AtOffsets, class Tag>
int64_t multiply_strip(Tag tag, const ProductBlock& block, Strip& strip, int64_t column) {
    const int64_t vectors = strip_vectors(AtOffsets ? tile_rows : block.rows, block.columns - column);
    // Without depth there are no weights, and their pointer may be null.
    const int64_t start = block.depth > 0 ? column / panel_columns * block.panel_stride + column % panel_columns : 0;
    strip.weights = block.weights + start;
    strip.columns = std::min(vectors * lanes, block.columns - column);
    strip.out = block.out.from(0, column);
    if (block.next_rows == nullptr) {
        strip.prefetch_at = std::bit_cast<uintptr_t>(weights_after(block, column + strip.columns));
    }
    strip.prefetch_end = strip.prefetch_part > 0 ? strip.prefetch_at + strip.prefetch_part : UINTPTR_MAX;

    if constexpr (!AtOffsets) {
        if (block.rows == 1 && vectors == single_row_vectors) {
            multiply_tiles<1, single_row_vectors, false>(tag, block, strip, 0, 1);
            return strip.columns;
        }
    }
    if (vectors == tile_vectors) {
        if constexpr (AtOffsets) {
            multiply_tiles<tile_rows, tile_vectors, true>(tag, block, strip, 0, block.rows);
        } else {
            multiply_wide_strip(tag, block, strip);
        }
    } else if constexpr (has_leftover_tiles) {
        if (vectors == 1) {
            multiply_tiles<tallest_tile, 1, AtOffsets>(tag, block, strip, 0, block.rows);
        } else if (vectors == 2) {
            multiply_tiles<tile_rows, 2, AtOffsets>(tag, block, strip, 0, block.rows);
        } else if constexpr (has_tiles_of_three) {
            multiply_tiles<tile_rows, 3, AtOffsets>(tag, block, strip, 0, block.rows);
        }
    }
    return strip.columns;
}

/// The bytes of each panel that the block reads, if there are gaps between those that the prefetch must jump.
inline uintptr_t prefetch_part_for(const ProductBlock& block) {
    const int64_t floats = block.segment_count * block.depth * panel_columns;
    const bool has_gaps = spans_panels && block.next_rows == nullptr && floats < block.panel_stride;
    return has_gaps ? static_cast<uintptr_t>(floats) * sizeof(float) : 0;
}

/// The bytes that each step along the depth moves the prefetch on, so that it covers what comes next in time.
inline uintptr_t prefetch_step_for(const ProductBlock& block, bool jumps) {
    constexpr int64_t strip_width = int64_t{tile_vectors} * lanes;
    const bool fetches_rows = block.next_rows != nullptr;
    const auto bytes = static_cast<uint32_t>(4 * (fetches_rows ? tile_rows : std::max(strip_width, panel_columns)));
    const int64_t tiles = divide_up(block.rows, tile_rows);
    // It jumps between tiles, so each panel takes a whole number of them.
    const int64_t fetching_tiles = jumps && tiles > tile_vectors ? tiles - tiles % tile_vectors : tiles;
    const auto shares = fetches_rows ? divide_up(block.columns, strip_width) : fetching_tiles;
    return std::min<uint32_t>((bytes - 1) / static_cast<uint32_t>(std::min<int64_t>(shares, 256)) + 1, 64);
}

/// The floats of each upcoming row that one strip prefetches, so that all strips together cover them.
inline int64_t upcoming_share(const ProductBlock& block) {
    if (!ONNXLITE_HAS_OS || block.upcoming.floats == 0) {
        return 0;
    }
    const int64_t strips = divide_up(block.columns, int64_t{tile_vectors} * lanes);
    return round_up(divide_up(block.upcoming.floats, strips), floats_per_line);
}

template <bool AtOffsets, class Tag>
ONNXLITE_ALWAYS_INLINE void multiply_strips(Tag tag, const ProductBlock& block) {
    constexpr int64_t epilogue_columns = 128;  // With `block_rows`, about a first-level cache.
    Strip strip;
    strip.head = block.out.head(true);
    strip.prefetch_at = std::bit_cast<uintptr_t>(block.next_rows);
    strip.prefetch_part = prefetch_part_for(block);
    strip.prefetch_step = prefetch_step_for(block, strip.prefetch_part > 0);
    const int64_t share = upcoming_share(block);
    strip.upcoming_end = 0;
    strip.splits_loads = Tag::isa == Isa::Neon && cpu_features().splits_loads;
    for (int64_t column = 0; column < block.columns;) {
        const int64_t first = column;
        while (column < std::min(first + epilogue_columns, block.columns)) {
            strip.upcoming_begin = strip.upcoming_end;
            strip.upcoming_end = std::min(strip.upcoming_begin + share, block.upcoming.floats);
            column += multiply_strip<AtOffsets>(tag, block, strip, column);
        }
        if (block.out.epilogue != nullptr && strip.head.count < block.out.epilogue->count) {
            block.out.from(0, first).finish(block.rows, column - first, strip.head.count);
        }
    }
}

template <class Tag>
ONNXLITE_NOINLINE void multiply_block(const ProductBlock& block) {
    multiply_strips<false>(Tag{}, block);
}

template <class Tag>
ONNXLITE_NOINLINE void multiply_offset_block(const ProductBlock& block) {
    multiply_strips<true>(Tag{}, block);
}

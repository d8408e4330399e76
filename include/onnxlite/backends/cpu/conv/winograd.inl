// A block of tiles at a time: transform its inputs, then for each panel make 36 small products and transform back.

/// Gives one row of points for `count` input channels of one panel, from `first` on.
template <class Tag>
ONNXLITE_FLAT void transform_weights(Tag /*tag*/, const ConvArgs& args, int64_t panel, int64_t first, int64_t count,
                                     int64_t y, float* to, int64_t stride) {
    const int64_t tap_stride = args.filter.inputs * panel_columns;
    const int64_t real = std::min(count, args.filter.inputs - first) * panel_columns;
    transform_weight_row(y, args.weights + panel * 9 * tap_stride + first * panel_columns, tap_stride, real, to,
                         stride);
    for (int64_t x = 0; real < count * panel_columns && x < winograd_inputs; ++x) {
        std::fill(to + x * stride + real, to + x * stride + count * panel_columns, 0.0F);
    }
}

/// Asks for one cache line of each of `Rows` by four pixels, spread over the vectors of `channel` that share the line.
template <int Rows>
ONNXLITE_ALWAYS_INLINE void prefetch_pixels(const float* base, int64_t offset, int64_t row_stride, int64_t stride,
                                            int64_t channel) {
    constexpr int pixels = winograd_outputs * lanes / 16;
    offset += (channel & 15) / lanes * pixels * stride;
    for (int y = 0; y < Rows; ++y) {
        ONNXLITE_UNROLL
        for (int x = 0; x < pixels; ++x) {
            prefetch_floats<1>(base, offset + y * row_stride + x * stride);
        }
    }
}

/// Copies one vector of a tile's input pixels, with zeros for padding.
ONNXLITE_ALWAYS_INLINE void gather_input_tile(const ConvArgs& args, const WinogradTile tile, int64_t channel,
                                              float* to) {
    const Slide& slide = args.slide;
    const float* in = args.in + channel;
    const int64_t stride = args.in_stride;
    const int64_t count = args.filter.inputs - channel;
    const int64_t top = tile.y - slide.y.pad;
    const int64_t left = tile.x - slide.x.pad;
    const uint32_t columns = inputs_inside(slide.x, left, winograd_inputs);
    for (int64_t y = top; y < top + winograd_inputs; ++y, to += winograd_inputs * lanes) {
        const uint32_t inside = slide.y.contains(y) ? columns : 0;
        const int64_t first = ((tile.image * slide.y.in + y) * slide.x.in + left) * stride;
        ONNXLITE_UNROLL
        for (int x = 0; x < winograd_inputs; ++x) {
            store(to + x * lanes, (inside >> x & 1) != 0 ? load_up_to(in + (first + x * stride), count) : zeros());
        }
    }
}

/// Between them, the four corners of the points depend on every input of a tile. The other five show outliers of
/// opposite signs that cancel there.
ONNXLITE_ALWAYS_INLINE void measure_points(const float* points, int64_t stride, Vec& peak, Vec& total) {
    const auto size_at = [&](int y, int x) { return absolute(load(points + (y * winograd_inputs + x) * stride)); };
    const Vec corners = (size_at(0, 0) + size_at(0, 5)) + (size_at(5, 0) + size_at(5, 5));
    const Vec edges = (size_at(0, 1) + size_at(1, 0)) + (size_at(1, 5) + size_at(5, 1));
    peak = maximum(peak, maximum(maximum(corners, edges), size_at(1, 1)));
    total = total + corners;
}

/// A short cut for `has_outlier`: each window of a tile holds one of the four pixels from `(y, x)` on.
ONNXLITE_ALWAYS_INLINE bool centre_reaches(const ConvArgs& args, int64_t image, int64_t y, int64_t x, float peak) {
    if (y < 0 || x < 0 || y + 2 > args.slide.y.in || x + 2 > args.slide.x.in) {
        return false;
    }
    const float* centre = input_pixel(args, args.slide, image, y, x);
    const int64_t row = args.slide.x.in * args.in_stride;
    const auto is_small = [&](int64_t offset) {
        const Vec first = load_up_to(centre + offset, args.filter.inputs);
        return all_true(is_less(absolute(first), splat(peak / most_winograd_ratio)));
    };
    return peak < float_infinity && !is_small(0) && !is_small(args.in_stride) && !is_small(row) &&
           !is_small(row + args.in_stride);
}

ONNXLITE_ALWAYS_INLINE void clear_points(const WinogradBlock& block, int64_t tile) {
    for (int64_t point = 0; point < winograd_points; ++point) {
        float* first = block.inputs + point * block.layout.input_stride() + tile * 16;
        for (int64_t channel = 0; channel < block.layout.depth; channel += 16) {
            std::fill_n(first + channel * block.layout.block_tiles, 16, 0.0F);
        }
    }
}

/// Returns a bit for each tile that has an outlier. Those become zeros, so that the results stay finite.
template <class Tag>
ONNXLITE_NOINLINE uint64_t transform_inputs(Tag /*tag*/, const WinogradBlock& block) {
    const ConvArgs& args = block.args;
    const Slide& slide = args.slide;
    const int64_t stride = block.layout.input_stride();
    uint64_t outliers = 0;
    WinogradTile tile = block.first;
    for (int64_t index = 0; index < round_up(block.tiles, 4); ++index) {
        const int64_t y = tile.y - slide.y.pad;
        const int64_t x = tile.x - slide.x.pad;
        const bool inside = y >= 0 && x >= 0 && y + winograd_inputs <= slide.y.in && x + winograd_inputs <= slide.x.in;
        const int64_t next = ((tile.image * slide.y.in + y) * slide.x.in + x + winograd_inputs) * args.in_stride;
        Vec peak = zeros();
        Vec total = zeros();
        for (int64_t channel = 0; channel < args.filter.inputs; channel += lanes) {
            alignas(Vec) float gathered[winograd_points * lanes];
            const float* from = gathered;
            int64_t pixel_stride = lanes;
            int64_t row_stride = int64_t{winograd_inputs} * lanes;
            if (inside && channel + lanes <= args.filter.inputs) {
                pixel_stride = args.in_stride;
                row_stride = slide.x.in * pixel_stride;
                from = args.in + (tile.image * slide.y.in + y) * row_stride + x * pixel_stride + channel;
            } else {
                gather_input_tile(args, tile, channel, gathered);
            }
            prefetch_pixels<winograd_inputs>(args.in, next + channel, slide.x.in * args.in_stride, args.in_stride,
                                             channel);
            float* to = block.inputs + (channel & ~15) * block.layout.block_tiles + index * 16 + (channel & 15);
            transform_input_tile(from, row_stride, pixel_stride, to, stride);
            measure_points(to, stride, peak, total);
        }
        const float size = peak_or_infinity(peak, total);
        if (!centre_reaches(args, tile.image, y + 2, x + 2, size) && index < block.tiles &&
            has_outlier<Tag>(args, slide, tile.area(slide), size)) {
            outliers |= uint64_t{1} << index;
            clear_points(block, index);
        }
        if (index + 1 < block.tiles) {  // The rows that fill up the last register tile repeat the last real one.
            tile.advance(slide);
        }
    }
    return outliers;
}

/// One point's product, for a piece of the depth.
struct PointProduct {
    const float* inputs;
    int64_t input_step;  ///< From 16 channels to the next 16.
    const float* weights;
    int64_t depth;
    float* sums;
    bool accumulates;
    uintptr_t prefetch_at = 0;
    uintptr_t prefetch_step = 0;
    bool splits_loads = Tag::isa == Isa::Neon && cpu_features().splits_loads;
};

template <int Rows>
ONNXLITE_ALWAYS_INLINE void multiply_point_rows(PointProduct& product, int64_t row) {
    Tile<Rows, panel_columns / lanes> tile;
    float* sums = product.sums + row * panel_columns;
    if (product.accumulates) {
        tile.for_each([&](Vec& sum, int r, int column) { sum = load(sums + r * panel_columns + column); });
    } else {
        tile.for_each([&](Vec& sum, int /*r*/, int /*column*/) { sum = zeros(); });
    }
    const float* inputs = product.inputs + row * 16;
    const float* weights = product.weights;
    if constexpr (Tag::isa == Isa::Neon) {
        add_blocked_depths(tile.sums, inputs, product.input_step, weights, product.depth, product.splits_loads,
                           product.prefetch_at, product.prefetch_step);
        return tile.store_rows(sums, panel_columns);
    }
    for (int64_t k = 0; k < product.depth; k += 4, weights += 4 * panel_columns) {
        prefetch(std::bit_cast<const void*>(product.prefetch_at));
        product.prefetch_at += product.prefetch_step;
        const float* rows[Rows];
        ONNXLITE_UNROLL
        for (int64_t r = 0; r < Rows; ++r) {
            rows[r] = inputs + r * 16;
        }
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            tile.add_depth(rows, i, weights + i * panel_columns, 0);
        }
        inputs += (k & 12) == 12 ? product.input_step - 12 : 4;
    }
    tile.store_rows(sums, panel_columns);
}

/// The six products of one row of points, which `product` starts on. The prefetch makes the `jumps` in turn.
template <class Tag>
ONNXLITE_FLAT void multiply_row_of_points(Tag /*tag*/, PointProduct product, const WinogradBlock& block,
                                          const uintptr_t (&jumps)[2]) {
    constexpr int tall = conv_tuning_of(Tag::isa).winograd_rows;
    const int64_t rows = std::max<int64_t>(round_up(block.tiles, lanes == 16 ? 4 : 2), 4);
    const WinogradLayout layout = block.layout;
    for (int x = 0; x < winograd_inputs; ++x) {
        const uintptr_t next_prefetch = product.prefetch_at + jumps[x % 2];
        int64_t row = 0;
        for (; rows - row >= tall && rows - row != tall + 2; row += tall) {
            multiply_point_rows<tall>(product, row);
        }
        for (; row < rows; row += 4) {
            multiply_point_rows<4>(product, row);
        }
        product.inputs += layout.input_stride();
        product.weights += layout.weight_stride();
        product.sums += layout.sum_stride();
        product.prefetch_at = next_prefetch;
    }
}

/// Leaves one panel's sums in the block.
template <class Tag>
void multiply_panel(Tag tag, const WinogradBlock& block, int64_t panel) {
    if constexpr (conv_tuning_of(Tag::isa).has_few_tiles_kernel) {
        if (block.layout.tiles <= few_winograd_tiles) {
            return multiply_panel_by_few_tiles(tag, block, panel);
        }
    }
    constexpr uintptr_t line_bytes = panel_columns * sizeof(float);
    const WinogradLayout& layout = block.layout;
    const int64_t channels = block.args.filter.inputs;
    const int64_t weight_stride = layout.weight_stride();
    const auto row_tiles = static_cast<uintptr_t>(divide_up(block.tiles, tile_rows));
    for (int64_t k = 0; k < layout.depth; k += layout.pass_depth) {
        const int64_t depth = std::min(layout.pass_depth, layout.depth - k);
        const int64_t next_piece = panel * 9 * channels + (k + depth < layout.depth ? k + depth : 9 * channels);
        for (int64_t y = 0; y < winograd_inputs; ++y) {
            const int64_t point = y * winograd_inputs;
            PointProduct product{.inputs = block.inputs + point * layout.input_stride() + k * layout.block_tiles,
                                 .input_step = 16 * layout.block_tiles,
                                 .weights = block.weights,
                                 .depth = depth,
                                 .sums = block.sums + point * layout.sum_stride(),
                                 .accumulates = k > 0};
            if (layout.shares_weights) {
                product.weights = block.args.scratch + panel * layout.panel_size() + point * weight_stride;
                product.prefetch_at = std::bit_cast<uintptr_t>(product.weights + weight_stride);
                product.prefetch_step = std::min(4 * line_bytes / row_tiles, line_bytes);
                const uintptr_t jump = static_cast<uintptr_t>(weight_stride) * sizeof(float);
                multiply_row_of_points(tag, product, block, {jump, jump});
                continue;
            }
            transform_weights(tag, block.args, panel, k, depth, y, block.weights, weight_stride);
            // Each row fetches half of three taps of the next piece, a quarter of a tap with each point.
            const int64_t line = next_piece + y / 2 * 3 * channels + y % 2 * layout.pass_depth / 2;
            product.prefetch_at =
                std::bit_cast<uintptr_t>(block.args.weights) + static_cast<uintptr_t>(line) * line_bytes;
            product.prefetch_step = line_bytes / row_tiles + 1;
            const auto quarter = static_cast<uintptr_t>(layout.pass_depth / 4) * line_bytes;
            multiply_row_of_points(tag, product, block,
                                   {quarter, static_cast<uintptr_t>(channels) * line_bytes - quarter});
        }
    }
}

/// Writes one panel's outputs. Returns whether all of them are finite.
template <class Tag>
ONNXLITE_NOINLINE bool transform_outputs(Tag /*tag*/, const WinogradBlock& block, int64_t panel) {
    const Slide slide = block.args.slide;
    const ProductOutput out = block.args.out.from(0, panel * panel_columns);
    const EpilogueHead head = out.head(false);
    const int64_t columns = std::min(panel_columns, block.args.filter.outputs - panel * panel_columns);
    const int64_t sum_stride = block.layout.sum_stride();
    Vec total = zeros();
    WinogradTile tile = block.first;
    for (int64_t index = 0; index < block.tiles; ++index, tile.advance(slide)) {
        const int64_t rows = std::min<int64_t>(winograd_outputs, slide.y.out - tile.y);
        const int64_t width = slide.x.out - tile.x;
        for (int64_t column = 0; column < columns; column += lanes) {
            const Vec bias = out.bias != nullptr ? load_up_to(out.bias + column, columns - column) : zeros();
            float* first = out.data + tile.pixel(slide) * out.stride + column;
            prefetch_pixels<winograd_outputs>(first, 2 * winograd_outputs * out.stride, slide.x.out * out.stride,
                                              out.stride, column);
            const float* sums = block.sums + index * panel_columns + column;
            transform_output_tile(sums, sum_stride, rows, [&](int64_t y, const Vec* line) {
                total = total + (line[0] + line[3]);  // Between them, these two depend on every point of the row.
                ONNXLITE_UNROLL
                for (int x = 0; x < winograd_outputs; ++x) {
                    const Vec value = line[x] + bias;
                    if (x < width) [[likely]] {
                        store_up_to(first + (y * slide.x.out + x) * out.stride,
                                    head.clamps ? clamp(value, splat(head.low), splat(head.high)) : value,
                                    columns - column);
                    }
                }
            });
        }
    }
    return all_true(is_less(absolute(total), splat(float_infinity)));
}

/// The steps that transform_outputs left, on the columns `[first, last)` of a block.
template <class Tag>
void finish_winograd_block(Tag /*tag*/, const WinogradBlock& block, int64_t first, int64_t last) {
    const Slide& slide = block.args.slide;
    const ProductOutput& out = block.args.out;
    const int first_step = out.head(false).count;
    if (out.epilogue == nullptr || first_step == out.epilogue->count) {
        return;
    }
    WinogradTile tile = block.first;
    for (int64_t left = block.tiles; left > 0;) {
        const int64_t pixels = std::min(left * winograd_outputs, slide.x.out - tile.x);
        for (int64_t y = 0; y < std::min<int64_t>(winograd_outputs, slide.y.out - tile.y); ++y) {
            const ProductOutput part = out.from(tile.pixel(slide) + y * slide.x.out, first);
            part.finish(pixels, last - first, first_step);
        }
        left -= divide_up(pixels, winograd_outputs);
        tile.advance(slide, divide_up(pixels, winograd_outputs));
    }
}

template <class Tag>
void winograd_task(const ConvArgs& args, const WinogradLayout& layout, const WinogradTask& task) {
    const Tag tag;
    const WinogradBlock block = task.block_of(args, layout);
    WinogradProgress progress = WinogradProgress::read(task.scratch);
    if (progress.transformed_block != task.block) {
        progress.outliers = transform_inputs(tag, block);
        progress.transformed_block = task.block;
    }
    for (int64_t panel = task.first_panel; panel < task.last_panel; ++panel) {
        multiply_panel(tag, block, panel);
        progress.all_finite &= transform_outputs(tag, block, panel);
    }
    progress.write(task.scratch);
    const int64_t last_column = std::min(task.last_panel * panel_columns, args.filter.outputs);
    finish_winograd_block(tag, block, task.first_panel * panel_columns, last_column);
    redo_winograd_tiles(multiply_block<Tag>, block, progress.outliers, task.first_panel * panel_columns, last_column);
}

/// For a convolution that `suits_winograd`, with `winograd_scratch` floats of scratch memory.
template <class Tag>
void winograd_conv(Tag tag, const ConvArgs& args) {
    if constexpr (Tag::isa != Isa::Scalar && Tag::isa != Isa::Sse2) {
        const WinogradLayout layout(args.slide, args.filter);
        args.workers.for_each(layout.shares_weights ? layout.panels : 0, [&](int64_t panel, int /*worker*/) {
            for (int64_t y = 0; y < winograd_inputs; ++y) {
                float* to = args.scratch + panel * layout.panel_size() + y * winograd_inputs * layout.weight_stride();
                transform_weights(tag, args, panel, 0, layout.depth, y, to, layout.weight_stride());
            }
        });
        if (run_winograd_tasks(args, layout, winograd_task<Tag>)) {
            return;
        }
    }
    // Also where the transforms overflowed, or made NaN of an infinite weight.
    conv(tag, args);
}

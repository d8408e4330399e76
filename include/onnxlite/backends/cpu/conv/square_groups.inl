// The loops of square_groups.hpp.

/// The sources with which `permute` gives lane i that of i ^ `bits`.
ONNXLITE_ALWAYS_INLINE IVec exchanging(int64_t bits) {
    const IVec own = to_int(load(lane_numbers));
    const IVec flipped = splat_int(static_cast<int32_t>(bits));
    return sub_int(or_int(own, flipped), and_int(own, flipped));
}

/// With two sets of sums, the second takes the later half of the turns, and both share each load of an input.
template <int Stride>
struct SquareGroupsTile {
    static constexpr int sets = conv_tuning_of(Tag::isa).group_sum_sets;
    static constexpr int span = (square_groups_tile - 1) * Stride + 3;

    Tile<sets, square_groups_tile> tile;

    /// Every turn reads this copy, which has its padding, and whose pixels cannot all fall into one set of the cache.
    static ONNXLITE_ALWAYS_INLINE void copy_inputs(const SlidingInput& in, const WindowRun& run, int64_t x,
                                                   int64_t channel, int64_t rows, float* copy) {
        const uint32_t inside = inputs_inside(in.slide.x, in.slide.x.source(x), span);
        const int64_t left = in.channels - channel;
        const int64_t stride = in.stride;
        const float* image = in.data;
        for (int64_t y = 0; y < rows; ++y, copy += span * lanes) {
            int64_t offset = run.offset + y * run.row_step + in.slide.x.source(x) * stride + channel;
            ONNXLITE_UNROLL
            for (int j = 0; j < span; ++j, offset += stride) {
                store(copy + j * lanes, (inside >> j & 1) != 0 ? load_up_to(image + offset, left) : zeros());
            }
        }
    }

    ONNXLITE_ALWAYS_INLINE void add_row(const float* inputs, const float* weights, int64_t set_step) {
        ONNXLITE_UNROLL
        for (int tap = 0; tap < 3; ++tap) {
            Vec weight[sets];
            ONNXLITE_UNROLL
            for (int set = 0; set < sets; ++set) {
                weight[set] = load(weights + set * set_step + tap * panel_columns);
            }
            ONNXLITE_UNROLL
            for (int i = 0; i < square_groups_tile; ++i) {
                const Vec input = load(inputs + (i * Stride + tap) * lanes);
                ONNXLITE_UNROLL
                for (int set = 0; set < sets; ++set) {
                    add_product(tile.sums[set][i], input, weight[set]);
                }
            }
        }
    }

    /// Takes the sums round the lanes of their groups, and back to where they were.
    ONNXLITE_ALWAYS_INLINE void add_turns(const float* inputs, int64_t rows, const float* weights, int64_t turn_step,
                                          int64_t turns) {
        for (int64_t turn = 0; turn < turns; ++turn, weights += turn_step) {
            for (int64_t y = 0; y < rows; ++y) {
                add_row(inputs + y * span * lanes, weights + y * 3 * panel_columns, turns * turn_step);
            }
            const IVec sources = exchanging(turn ^ ((turn + 1) & (turns - 1)));
            tile.for_each([&](Vec& sum, int /*set*/, int /*column*/) { sum = permute(sum, sources); });
        }
    }
};

template <int Stride, class Tag>
ONNXLITE_FLAT void square_groups_run(const void* erased_args, const WindowRun& run) {
    using Sums = SquareGroupsTile<Stride>;
    const auto& args = *static_cast<const SquareGroupsArgs*>(erased_args);
    const FilterShape& filter = args.conv.filter;
    const ProductOutput out = args.conv.out.from(run.first_pixel, 0);
    const EpilogueHead head = out.head(false);
    const int64_t rows = run.tap_planes.count() * run.tap_rows.count();
    const int64_t turns = std::min<int64_t>(filter.inputs, lanes) / Sums::sets;
    const int64_t turn_step = filter.taps() * panel_columns;
    for (int64_t channel = 0; channel < args.in.channels; channel += lanes) {
        const int64_t left = args.in.channels - channel;
        const Vec bias = out.bias != nullptr ? load_up_to(out.bias + channel, left) : zeros();
        for (int64_t done = 0; done < run.width; done += square_groups_tile) {
            Sums sums;
            sums.tile.for_each([&](Vec& sum, int set, int /*column*/) { sum = set == 0 ? bias : zeros(); });
            // A group that is wider than a vector also has inputs in the neighbouring ones.
            for (int64_t first_turn = 0; rows > 0 && first_turn < filter.inputs; first_turn += lanes) {
                alignas(Vec) float inputs[3 * Sums::span * lanes];
                Sums::copy_inputs(args.in, run, run.x + done, channel ^ first_turn, rows, inputs);
                const float* weights = depthwise_weights(args.conv.weights, filter.depth(), channel ^ first_turn);
                sums.add_turns(inputs, rows, weights + first_turn * turn_step + run.tap_rows.first * 3 * panel_columns,
                               turn_step, turns);
            }
            ONNXLITE_UNROLL
            for (int i = 0; i < square_groups_tile; ++i) {
                Vec sum = sums.tile.sums[0][i];
                if constexpr (Sums::sets == 2) {
                    sum = sum + permute(sums.tile.sums[1][i], exchanging(turns));
                }
                if (done + i < run.width) [[likely]] {
                    store_up_to(out.data + (done + i) * out.stride + channel,
                                clamp(sum, splat(head.low), splat(head.high)), left);
                }
            }
        }
    }
    out.finish(run.width, args.in.channels, head.count);
}

/// The filter `has_square_groups`, and its weights come from pack_square_groups.
template <class Tag>
void square_groups_conv(Tag /*tag*/, const ConvArgs& conv) {
    if constexpr (ONNXLITE_HAS_OS) {
        const SquareGroupsArgs args{conv,
                                    {conv.slide, conv.filter.groups * conv.filter.inputs, conv.in, conv.in_stride}};
        for_each_run(args.in, std::min<int64_t>(8 * square_groups_tile, conv.slide.x.out), conv.workers, &args,
                     conv.slide.x.stride == 1 ? square_groups_run<1, Tag> : square_groups_run<2, Tag>);
    }
}

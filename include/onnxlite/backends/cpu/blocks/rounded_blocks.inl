// The kernels for inputs that are rounded to bytes. They are compiled once for each way of multiplying bytes, which the
// namespace around them names `CodeDot`, and `TileDot` for tiles. code_dots.hpp says what those offer.
//
// Both kernels scale exact sums in the same order, so a row's results do not depend on how many rows there are.

/// Takes the next four codes of each lane off a word.
template <int Bits, class Dot>
ONNXLITE_ALWAYS_INLINE IVec take_quad(IVec& word) {
    if constexpr (Bits == 8) {
        return Dot::recode(word);
    } else {
        const IVec quad = and_int(word, splat_int(((1 << Bits) - 1) * 0x01010101));
        word = shift_right<Bits>(word);
        return quad;
    }
}

template <int Bits, class Dot>
ONNXLITE_ALWAYS_INLINE void add_rounded_run(const uint8_t* lines, int column, const int8_t* inputs, IVec* dots) {
    constexpr int line_quads = 8 / Bits;
    prefetch_lines<run_depth * Bits / 32>(lines);
    IVec words[panel_vectors];
    ONNXLITE_UNROLL
    for (int quad = 0; quad < run_depth / 4; ++quad) {
        const typename Dot::Inputs four = Dot::inputs(inputs + 4 * quad);
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            if (quad % line_quads == 0) {
                words[v] = load_codes(lines, quad / line_quads, column + v * lanes);
            }
            Dot::add(dots[v], four, Dot::codes(take_quad<Bits, Dot>(words[v])));
        }
    }
}

template <int Bits>
ONNXLITE_FLAT void stream_rounded(const BlockStream& job) {
    using Dot = CodeDot<Bits == 8>;
    const bool has_zeros = job.format.zeros != ZeroPoints::Centre;
    stream_records<Bits, RoundedGroup>(job, [&](const BlockFactors& factors, const uint8_t* lines, int depth,
                                                int column, const RoundedGroup& inputs, Vec* sums) {
        IVec dots[panel_vectors];
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            dots[v] = Dot::start(inputs.centred);
        }
        add_rounded_run<Bits, Dot>(lines, column, inputs.codes, dots);
        if (depth > run_depth) {
            add_rounded_run<Bits, Dot>(lines + Bits * block_line_bytes / 2, column, inputs.codes + run_depth, dots);
        }
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            const Vec dot = to_float(Dot::finish(dots[v], inputs.centred));
            sums[v] = mul_add(dot, factors.scales[v] * splat(inputs.scale), sums[v]);
            if (has_zeros) {
                sums[v] = mul_add(offset_of_zero<Bits>(factors, v), splat(inputs.sum), sums[v]);
            }
        }
    });
}

/// A byte for each code, so that the tiles are the same for 2 and 4 bits.
template <int Bits, int Strip>
ONNXLITE_FLAT void unpack_rounded(const BlockChunk& job) {
    using Dot = TileDot<Bits == 8>;
    constexpr int quads = run_depth / 4;
    const int runs = job.format.group_depth() / run_depth;
    float* const chunk = job.to;
    for_each_group<Bits>(job, [&](const BlockFactors& factors, const uint8_t* lines, int column, int64_t group) {
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            float* const to = chunk + group * rounded_group_lines * Strip + column + v * lanes;
            store(to, factors.scales[v]);
            store(to + Strip, offset_of_zero<Bits>(factors, v));
            for (int run = 0; run < runs; ++run) {
                IVec word = splat_int(0);
                IVec codes[quads];
                ONNXLITE_UNROLL
                for (int quad = 0; quad < quads; ++quad) {
                    if (quad % (8 / Bits) == 0) {
                        word = load_codes(lines, run * Bits / 2 + quad * Bits / 8, column + v * lanes);
                    }
                    codes[quad] = take_quad<Bits, Dot>(word);
                }
                if constexpr (Dot::pairs_rows) {
                    Dot::pair_quads(codes[0], codes[1]);
                    Dot::pair_quads(codes[2], codes[3]);
                }
                ONNXLITE_UNROLL
                for (int quad = 0; quad < quads; ++quad) {
                    store_int(reinterpret_cast<uint32_t*>(to) + (2 + run * quads + quad) * Strip, codes[quad]);
                }
            }
        }
    });
}

/// Adds the products of one line of codes, which meets the inputs from `k` on. If rows are paired, two lines hold eight
/// codes of half the columns each, and each line has its own sums for both rows of a pair.
template <class Dot, int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void add_tile_line(const uint32_t* line, const RoundedGroup* inputs, int k, int parity,
                                          IVec (&dots)[Rows][Vectors]) {
    typename Dot::Codes codes[Vectors];
    ONNXLITE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
        codes[v] = Dot::codes(load_int(line + v * lanes));
    }
    ONNXLITE_UNROLL
    for (int row = 0; row < Rows; row += Dot::pairs_rows ? 2 : 1) {
        typename Dot::Inputs x;
        if constexpr (Dot::pairs_rows) {
            x = Dot::pair_inputs(inputs[row].codes + k, inputs[row + 1].codes + k);
        } else {
            x = Dot::inputs(inputs[row].codes + k + 4 * parity);
        }
        ONNXLITE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            Dot::add(dots[Dot::pairs_rows ? row + parity : row][v], x, codes[v]);
        }
    }
}

template <class Dot, int Rows, int Vectors, int Strip>
ONNXLITE_ALWAYS_INLINE void add_tile_group(const float* weights, const RoundedGroup* inputs, int depth, float* sums) {
    IVec dots[Rows][Vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
        dots[i / Vectors][i % Vectors] = Dot::start(Dot::pairs_rows ? 0 : inputs[i / Vectors].centred);
    }
    const uint32_t* line = reinterpret_cast<const uint32_t*>(weights) + 2 * Strip;
    if constexpr (requires { Dot::add_group(dots, inputs, line, depth); }) {
        Dot::add_group(dots, inputs, line, depth);
    } else {
        for (int k = 0; k < depth; k += 8, line += 2 * Strip) {
            add_tile_line<Dot>(line, inputs, k, 0, dots);
            add_tile_line<Dot>(line + Strip, inputs, k, 1, dots);
        }
    }
    ONNXLITE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
        const Vec scales = load(weights + v * lanes);
        ONNXLITE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            IVec dot = dots[row][v];
            if constexpr (Dot::pairs_rows) {
                dot =
                    add_int(Dot::row_of(dots[row & ~1][v], dots[row | 1][v], row % 2), Dot::start(inputs[row].centred));
            }
            float* const out = sums + row * Strip + v * lanes;
            const Vec factor = scales * splat(inputs[row].scale);
            store(out, mul_add(to_float(Dot::finish(dot, inputs[row].centred)), factor, load(out)));
        }
    }
}

template <bool IsWide, int Rows, int Vectors, int Strip>
ONNXLITE_FLAT void multiply_rounded_tile(const BlockTileJob& given) {
    const BlockTileJob job = given;
    for (int64_t group = 0; group < job.groups; ++group) {
        const RoundedGroup* const inputs = static_cast<const RoundedGroup*>(job.rows) + group * Rows;
        const float* const weights = job.weights + group * rounded_group_lines * Strip;
        job.prefetch_share(group);
        for (int column = 0; column < Strip; column += Vectors * lanes) {
            add_tile_group<TileDot<IsWide>, Rows, Vectors, Strip>(weights + column, inputs, job.group_depth,
                                                                  job.sums + column);
        }
        for (int row = 0; job.has_zeros && row < Rows; ++row) {
            ONNXLITE_UNROLL_BY(4)
            for (int column = 0; column < Strip; column += lanes) {
                float* const out = job.sums + row * Strip + column;
                store(out, mul_add(load(weights + Strip + column), splat(inputs[row].sum), load(out)));
            }
        }
    }
}

template <int Bits, class Tag>
BlockKernels rounded_block_kernels(Tag /*tag*/) {
    constexpr BlockTile tile = block_tiles_of(Tag::isa).rounded;
    constexpr int strip = tile.strip(lanes);
    return {round_groups<Tag>,
            stream_rounded<Bits>,
            unpack_rounded<Bits, strip>,
            multiply_rounded_tile < Bits == 8,
            tile.rows,
            tile.vectors,
            strip >
            , tile, strip, sizeof(RoundedGroup), rounded_group_lines};
}

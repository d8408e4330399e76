// The kernels that keep their inputs as floats.

template <class Tag>
ONNXLITE_NOINLINE void copy_groups(const BlockFormat& format, const float* row, void* groups, int64_t stride) {
    cut_into_groups<FloatGroup>(format, row, groups, stride, [&](const float* values, int64_t count, FloatGroup& to) {
        for (int at = 0; at < most_group_depth; at += lanes) {
            store(to.values + at, load_padded(values, at, count));
        }
    });
}

/// In a float of this size, the lowest bit of a code at bit `shift` of the significand is worth 1.
constexpr float code_carrier(int shift) {
    return static_cast<float>(1 << (23 - shift));
}

/// Adds a line's codes, less their zero points, times the inputs. A code is not converted: it is put into a carrier,
/// and one exact subtraction takes off both that and the zero point.
template <int Bits, int Chains>
ONNXLITE_ALWAYS_INLINE void add_float_line(const BlockFactors& factors, const uint8_t* line, int column,
                                           const float* inputs, Vec (&sums)[Chains][panel_vectors]) {
    IVec words[panel_vectors];
    ONNXLITE_UNROLL
    for (int byte = 0; byte < 4; ++byte) {
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            words[v] = byte == 0 ? load_codes(line, 0, column + v * lanes) : shift_right<8>(words[v]);
            ONNXLITE_UNROLL
            for (int quad = 0; quad < 8 / Bits; ++quad) {
                const Vec carrier = splat(code_carrier(quad * Bits));
                const IVec code = and_int(words[v], splat_int(((1 << Bits) - 1) << (quad * Bits)));
                const Vec weight = from_bits(or_int(code, bits_of(carrier))) - (carrier + factors.zeros[v]);
                add_product(sums[(byte * (8 / Bits) + quad) % Chains][v], weight, splat(inputs[4 * quad + byte]));
            }
        }
    }
}

/// The zero points must be whole numbers.
template <int Bits>
ONNXLITE_FLAT void stream_floats(const BlockStream& job) {
    constexpr int chains = 4 / panel_vectors;  // So that a multiply-add need not wait for the one before.
    stream_records<Bits, FloatGroup>(job, [&](const BlockFactors& factors, const uint8_t* line, int depth, int column,
                                              const FloatGroup& inputs, Vec* sums) {
        Vec parts[chains][panel_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < chains * panel_vectors; ++i) {
            parts[i / panel_vectors][i % panel_vectors] = zeros();
        }
        for (int k = 0; k < depth; k += 32 / Bits, line += block_line_bytes) {
            prefetch_lines<1>(line);
            add_float_line<Bits>(factors, line, column, inputs.values + k, parts);
        }
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            ONNXLITE_UNROLL
            for (int chain = 1; chain < chains; ++chain) {
                parts[0][v] += parts[chain][v];
            }
            sums[v] = mul_add(parts[0][v], factors.scales[v], sums[v]);
        }
    });
}

/// A line of weights for each input.
template <int Bits, int Strip>
ONNXLITE_FLAT void unpack_floats(const BlockChunk& job) {
    const int depth = job.format.group_depth();
    float* const chunk = job.to;
    for_each_group<Bits>(job, [&](const BlockFactors& factors, const uint8_t* line, int column, int64_t group) {
        float* to = chunk + group * most_group_depth * Strip + column;
        for (int k = 0; k < depth; k += 32 / Bits, line += block_line_bytes, to += 32 / Bits * Strip) {
            ONNXLITE_UNROLL
            for (int v = 0; v < panel_vectors; ++v) {
                IVec word = load_codes(line, 0, column + v * lanes);
                for (int byte = 0; byte < 4; ++byte) {
                    ONNXLITE_UNROLL
                    for (int quad = 0; quad < 8 / Bits; ++quad, word = shift_right<Bits>(word)) {
                        const Vec code = to_float(and_int(word, splat_int((1 << Bits) - 1)));
                        store(to + (4 * quad + byte) * Strip + v * lanes,
                              (code - factors.zeros[v]) * factors.scales[v]);
                    }
                }
            }
        }
    });
}

template <int Rows, int Vectors, int Strip>
ONNXLITE_FLAT void multiply_float_tile(const BlockTileJob& job) {
    [[maybe_unused]] const bool splits_loads = Tag::isa == Isa::Neon && cpu_features().splits_loads;
    for (int column = 0; column < Strip; column += Vectors * lanes) {
        float* const out = job.sums + column;
        Vec sums[Rows][Vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < Rows * Vectors; ++i) {
            sums[i / Vectors][i % Vectors] = load(out + i / Vectors * Strip + i % Vectors * lanes);
        }
        for (int64_t group = 0; group < job.groups; ++group) {
            const FloatGroup* const inputs = static_cast<const FloatGroup*>(job.rows) + group * Rows;
            const float* line = job.weights + group * most_group_depth * Strip + column;
            job.prefetch_share(group);
            if constexpr (Tag::isa == Isa::Neon) {
                add_strided_depths(sums, inputs->values, sizeof(FloatGroup) / sizeof(float), line, Strip,
                                   job.group_depth, splits_loads);
                continue;
            }
            for (int64_t k = 0; k < job.group_depth; ++k, line += Strip) {
                Vec weights[Vectors];
                ONNXLITE_UNROLL
                for (int v = 0; v < Vectors; ++v) {
                    weights[v] = load(line + v * lanes);
                }
                ONNXLITE_UNROLL
                for (int i = 0; i < Rows * Vectors; ++i) {
                    add_product(sums[i / Vectors][i % Vectors], splat(inputs[i / Vectors].values[k]),
                                weights[i % Vectors]);
                }
            }
        }
        ONNXLITE_UNROLL
        for (int i = 0; i < Rows * Vectors; ++i) {
            store(out + i / Vectors * Strip + i % Vectors * lanes, sums[i / Vectors][i % Vectors]);
        }
    }
}

template <int Bits, class Tag>
BlockKernels float_block_kernels(Tag /*tag*/, ZeroPoints zero_points) {
    constexpr BlockTile tile = block_tiles_of(Tag::isa).floats;
    constexpr int strip = tile.strip(lanes);
    return {copy_groups<Tag>,
            zero_points == ZeroPoints::Floats ? nullptr : &stream_floats<Bits>,
            unpack_floats<Bits, strip>,
            multiply_float_tile<tile.rows, tile.vectors, strip>,
            tile,
            strip,
            sizeof(FloatGroup),
            most_group_depth};
}

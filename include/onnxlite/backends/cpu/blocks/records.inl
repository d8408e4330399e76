// Reads the records of a panel, for the kernels of both sets.

/// The vectors of a panel that go down the depth together.
inline constexpr int panel_vectors = block_columns / lanes < 4 ? block_columns / lanes : 4;

/// The scales and zero points of `panel_vectors` from `column` on.
struct BlockFactors {
    Vec scales[panel_vectors];
    Vec zeros[panel_vectors];
};

template <int Bits>
ONNXLITE_ALWAYS_INLINE void read_factors(const BlockFormat& format, const uint8_t* record, int column,
                                         BlockFactors& factors) {
    const uint8_t* const zeros = record + block_columns * format.scale_bytes;
    ONNXLITE_UNROLL
    for (int v = 0; v < panel_vectors; ++v) {
        const int at = column + v * lanes;
        factors.scales[v] = format.scale_bytes == 2 ? load_half(record + 2 * at) : load_bytes(record + 4 * at);
        factors.zeros[v] = format.zeros == ZeroPoints::Floats ? load_bytes(zeros + 4 * at) : splat(1 << (Bits - 1));
    }
    if (format.zeros == ZeroPoints::Codes) {
        IVec codes[panel_vectors];
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; v += byte_vectors) {
            widen_bytes(zeros + column + v * lanes, 0, codes + v);
        }
        ONNXLITE_UNROLL
        for (int v = 0; v < panel_vectors; ++v) {
            factors.zeros[v] = to_float(codes[v]);
        }
    }
}

/// What a column's zero point adds for each unit of input, beyond what the centre does.
template <int Bits>
ONNXLITE_ALWAYS_INLINE Vec offset_of_zero(const BlockFactors& factors, int v) {
    return (splat(1 << (Bits - 1)) - factors.zeros[v]) * factors.scales[v];
}

/// The words of one vector of columns in a line.
ONNXLITE_ALWAYS_INLINE IVec load_codes(const void* lines, int line, int column) {
    return load_int(static_cast<const uint32_t*>(lines) + line * block_columns + column);
}

/// Asks for what the stream will read in place of these lines, a little later.
template <int Lines>
ONNXLITE_ALWAYS_INLINE void prefetch_lines(const uint8_t* lines) {
    ONNXLITE_UNROLL
    for (int line = 0; line < Lines; ++line) {
        prefetch_far(lines, block_prefetch_bytes + line * block_line_bytes);
    }
}

/// Calls `visit(factors, lines, column, group)` for the groups of a chunk, which are counted from its first.
template <int Bits, class Visit>
ONNXLITE_ALWAYS_INLINE void for_each_group(const BlockChunk& job, const Visit& visit) {
    const BlockFormat format = job.format;
    const int64_t block_groups = format.block_groups();
    const int64_t group_bytes = format.group_depth() * Bits / 32 * block_line_bytes;
    const int64_t record_bytes = format.record_bytes();
    const int factor_bytes = format.factor_bytes();
    const uint8_t* record = job.panel + job.first_group / block_groups * record_bytes;
    int64_t within = job.first_group % block_groups;
    for (int64_t group = 0; group < job.groups; ++group) {
        for (int column = 0; column < block_columns; column += panel_vectors * lanes) {
            BlockFactors factors;
            read_factors<Bits>(format, record, column, factors);
            visit(factors, record + factor_bytes + within * group_bytes, column, group);
        }
        if (++within == block_groups) {
            within = 0;
            record += record_bytes;
        }
    }
}

/// Streams each panel past each row. `add_group(factors, lines, group_depth, column, inputs, sums)` does the
/// arithmetic.
template <int Bits, class Group, class AddGroup>
ONNXLITE_ALWAYS_INLINE void stream_records(const BlockStream& job, const AddGroup& add_group) {
    constexpr int passes = block_columns / (panel_vectors * lanes);
    const BlockFormat format = job.format;
    const int64_t block_groups = format.block_groups();
    const int64_t groups = format.groups();
    const int64_t panel_bytes = format.panel_bytes();
    const int group_depth = format.group_depth();
    const int factor_bytes = format.factor_bytes();
    for (int64_t panel = 0; panel < job.panel_count; ++panel) {
        for (int64_t turn = 0; turn < job.row_count * passes; ++turn) {
            const int column = static_cast<int>(turn % passes) * panel_vectors * lanes;
            const Group* inputs = static_cast<const Group*>(job.rows) + turn / passes * groups;
            float* const out = job.sums + turn / passes * job.sums_stride + panel * block_columns + column;
            Vec sums[panel_vectors];
            ONNXLITE_UNROLL
            for (int v = 0; v < panel_vectors; ++v) {
                sums[v] = load(out + v * lanes);
            }
            const uint8_t* at = job.panels + panel * panel_bytes;
            for (const uint8_t* const end = at + panel_bytes; at != end;) {
                BlockFactors factors;
                prefetch_lines<1>(at);
                read_factors<Bits>(format, at, column, factors);
                at += factor_bytes;
                for (int64_t left = block_groups; left > 0; --left) {
                    add_group(factors, at, group_depth, column, *inputs++, sums);
                    at += group_depth * Bits * (block_line_bytes / 32);
                }
            }
            ONNXLITE_UNROLL
            for (int v = 0; v < panel_vectors; ++v) {
                store(out + v * lanes, sums[v]);
            }
        }
    }
}

/// Calls `write(values, count, group)` for each group of a row, of which `count` inputs exist.
template <class Group, class Write>
ONNXLITE_ALWAYS_INLINE void cut_into_groups(const BlockFormat& given, const float* row, void* groups, int64_t stride,
                                            const Write& write) {
    const BlockFormat format = given;
    const int group_depth = format.group_depth();
    int64_t index = 0;
    for (int64_t start = 0; start < format.depth; start += format.block) {
        const int64_t end = std::min(start + format.block, format.depth);
        for (int64_t k = start; k < start + format.padded_block(); k += group_depth, index += stride) {
            write(row + std::min(k, end), std::min<int64_t>(end - k, group_depth), static_cast<Group*>(groups)[index]);
        }
    }
}

ONNXLITE_ALWAYS_INLINE Vec load_padded(const float* values, int at, int64_t count) {
    return at < count ? load_up_to(values + at, count - at) : zeros();
}

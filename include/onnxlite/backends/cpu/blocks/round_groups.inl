// Rounds a row to bytes, with a scale for each group.

/// A group with an infinity or a NaN gets the scale NaN, which reaches every result of its row.
ONNXLITE_ALWAYS_INLINE void round_group(const float* values, int64_t count, int centre, RoundedGroup& to) {
    constexpr int vectors = most_group_depth / lanes;
    constexpr float least = 1e-36F;  // Below it, the factor would overflow.
    Vec inputs[vectors];
    Vec sizes = zeros();
    ONNXLITE_UNROLL_BY(4)
    for (int v = 0; v < vectors; ++v) {
        inputs[v] = load_padded(values, v * lanes, count);
        sizes = maximum(sizes, absolute(inputs[v]));
    }
    const float largest = max_of_lanes(sizes);
    const Vec factor = splat(largest > least ? 127 / largest : 0);
    IVec codes[vectors];
    Vec totals = zeros();
    ONNXLITE_UNROLL_BY(4)
    for (int v = 0; v < vectors; ++v) {
        const Vec rounded = round_even(inputs[v] * factor);
        totals += rounded;
        codes[v] = to_int(rounded + splat(128));
    }
    ONNXLITE_UNROLL_BY(4)
    for (int v = 0; v < vectors; v += byte_vectors) {
        narrow_bytes(codes + v, 128, reinterpret_cast<uint8_t*>(to.codes) + v * lanes);
    }
    const float total = sum_of_lanes(totals);
    const bool is_finite = total == total;
    to.scale = is_finite ? largest / 127 : total;
    to.sum = to.scale * total;
    to.centred = is_finite ? -centre * static_cast<int32_t>(total) : 0;
}

template <class Tag>
ONNXLITE_FLAT void round_groups(const BlockFormat& format, const float* row, void* groups, int64_t stride) {
    const int centre = format.centre();
    cut_into_groups<RoundedGroup>(
        format, row, groups, stride,
        [&](const float* values, int64_t count, RoundedGroup& to) { round_group(values, count, centre, to); });
}

// A panel's product on x86 without dot-product instructions. A bundle's weights stay in registers while it passes
// over all rows, whose sums are in the first-level cache. integer_weights.hpp says why nothing saturates.

/// Minus the products of the weights with inputs of 128. Sums that start here wrap round to those of centred inputs.
template <int Size, int Vectors>
ONNXLITE_ALWAYS_INLINE IVec centring_sum(const IVec (&weights)[Size][Vectors], int v) {
    IVec sum = splat_int(0);
    ONNXLITE_UNROLL
    for (int quad = 0; quad < Size; ++quad) {
        sum = sub_short(sum, byte_pair_products(splat_int(~0x7F7F7F7F), weights[quad][v]));
    }
    settle(sum);
    return sum;
}

template <int Size, bool IsCentred>
ONNXLITE_ALWAYS_INLINE void multiply_bundle(const PanelJob& job) {
    constexpr int vectors = panel_channels / lanes;
    constexpr int prefetch_distance = 16 * quad_bytes;
    IVec weights[Size][vectors];
    int64_t offsets[Size];
    ONNXLITE_UNROLL
    for (int quad = 0; quad < Size; ++quad) {
        offsets[quad] = job.offsets[job.sources[quad]] + job.shift;
        prefetch(job.weights + quad * quad_bytes + prefetch_distance);
        ONNXLITE_UNROLL
        for (int v = 0; v < vectors; ++v) {
            weights[quad][v] = load_int(job.weights + quad * quad_bytes + 4 * v * lanes);
        }
    }
    IVec start[vectors];
    ONNXLITE_UNROLL
    for (int v = 0; v < vectors; ++v) {
        start[v] = IsCentred ? centring_sum(weights, v) : splat_int(0);
    }
    const IVec ones = splat_int(0x00010001);
    uint32_t* sums = job.sums;
    for (const uint8_t* const* row = job.rows; row != job.rows + job.row_count; ++row, sums += integer_sums_stride) {
        const uint8_t* const inputs = *row;
        IVec shorts[vectors];
        ONNXLITE_UNROLL
        for (int quad = 0; quad < Size; ++quad) {
            const IVec x = splat_quad(inputs + offsets[quad]);
            ONNXLITE_UNROLL
            for (int v = 0; v < vectors; ++v) {
                const IVec products = byte_pair_products(x, weights[quad][v]);
                shorts[v] = add_short(quad == 0 ? start[v] : shorts[v], products);
                settle(shorts[v]);
            }
        }
        ONNXLITE_UNROLL
        for (int v = 0; v < vectors; ++v) {
            store_int(sums + v * lanes, add_int(load_int(sums + v * lanes), short_pair_products(shorts[v], ones)));
        }
    }
}

/// Takes the job by value, since stores of vectors may alias anything else.
template <int Kind = 0>
ONNXLITE_NOINLINE void multiply_bundles(PanelJob job) {
    constexpr int size = bundle_kinds[Kind].size;
    for (int32_t left = job.bundles[Kind]; left > 0; --left) {
        multiply_bundle<size, bundle_kinds[Kind].is_centred>(job);
        job.sources += size;
        job.weights += size * quad_bytes;
    }
    if constexpr (Kind + 1 < bundle_kind_count) {
        multiply_bundles<Kind + 1>(job);
    }
}

template <int FirstKind = 0>
void multiply_in_bundles(const PanelJob job) {
    for (int v = 0; v < panel_channels / lanes; ++v) {
        const IVec start = load_int(job.start + v * lanes);
        for (int64_t row = 0; row < job.row_count; ++row) {
            store_int(job.sums + row * integer_sums_stride + v * lanes, start);
        }
    }
    multiply_bundles<FirstKind>(job);
}

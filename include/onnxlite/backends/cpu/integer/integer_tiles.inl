// A panel's product with its sums in registers, for any way `Quads` of multiplying one quad.

template <class Quads, int Rows>
ONNXLITE_ALWAYS_INLINE void multiply_quad_tile(const PanelJob& job, int64_t first_row) {
    constexpr int vectors = panel_channels / lanes;
    uint32_t* const out = job.sums + first_row * integer_sums_stride;
    const uint8_t* rows[Rows];
    IVec sums[Rows][vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * vectors; ++i) {
        rows[i / vectors] = job.rows[first_row + i / vectors] + job.shift;
        sums[i / vectors][i % vectors] = load_int(out + i / vectors * integer_sums_stride + i % vectors * lanes);
    }
    for (int64_t quad = 0; quad < job.quads; ++quad) {
        const int64_t offset = job.offsets[quad];  // Only bundles change the order.
        const int8_t* weights = job.weights + quad * quad_bytes;
        ONNXLITE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const typename Quads::Inputs x = Quads::inputs(rows[row] + offset);
            ONNXLITE_UNROLL
            for (int v = 0; v < vectors; ++v) {
                Quads::add(sums[row][v], x, Quads::weights(weights + 4 * v * lanes));
            }
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * vectors; ++i) {
        store_int(out + i / vectors * integer_sums_stride + i % vectors * lanes, sums[i / vectors][i % vectors]);
    }
}

template <class Quads>
ONNXLITE_NOINLINE void multiply_in_tiles(const PanelJob& job) {
    // Half of the vector registers hold sums, and each row takes a general register.
    constexpr int tile = std::min(vector_registers / 2 * lanes / panel_channels, 8);
    int64_t row = 0;
    if constexpr (tile > 1) {
        for (; row + tile <= job.row_count; row += tile) {
            multiply_quad_tile<Quads, tile>(job, row);
        }
    }
    for (; row < job.row_count; ++row) {
        multiply_quad_tile<Quads, 1>(job, row);
    }
}

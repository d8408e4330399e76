// The product of a few panels with its sums in registers, for any way `Quads` of multiplying one quad.

/// Walks over the weights that follow a job's own, a little with each quad.
struct UpcomingQuads {
    uintptr_t at;
    uintptr_t step;
};

template <class Quads, int Rows, int Panels>
ONNXLITE_ALWAYS_INLINE void multiply_quad_tile(const PanelJob& job, int64_t first_row, UpcomingQuads& upcoming) {
    constexpr int per_panel = panel_channels / lanes;
    constexpr int vectors = Panels * per_panel;
    uint32_t* const out = job.sums + first_row * job.stride;
    const uint8_t* rows[Rows];
    IVec sums[Rows][vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * vectors; ++i) {
        rows[i / vectors] = job.rows[first_row + i / vectors] + job.shift;
        sums[i / vectors][i % vectors] = load_int(job.start + i % vectors * lanes);
    }
    if (Panels > 1 && job.stride != integer_sums_stride) {  // The sums are the results, which are in no cache.
        for (int row = 0; row < Rows; ++row) {
            prefetch_floats<vectors * lanes>(out, row * job.stride + int64_t{vectors} * lanes);
        }
    }
    const int64_t panel_bytes = job.quads * quad_bytes;
    const int8_t* weights = job.weights;
    // Only bundles change the order of the quads.
    for (const int64_t* next = job.offsets; next != job.offsets + job.quads; ++next, weights += quad_bytes) {
        const int64_t offset = *next;
        if constexpr (Panels > 2) {
            prefetch(std::bit_cast<const void*>(upcoming.at += upcoming.step));
        }
        ONNXLITE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const typename Quads::Inputs x = Quads::inputs(rows[row] + offset);
            ONNXLITE_UNROLL
            for (int v = 0; v < vectors; ++v) {
                const int8_t* own = weights + v / per_panel * panel_bytes + 4 * (v % per_panel) * lanes;
                Quads::add(sums[row][v], x, Quads::weights(own));
            }
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * vectors; ++i) {
        store_int(out + i / vectors * job.stride + i % vectors * lanes, sums[i / vectors][i % vectors]);
    }
}

/// All rows of the first `Panels` panels.
template <class Quads, int Panels>
ONNXLITE_NOINLINE void multiply_quad_strip(const PanelJob job) {
    // A dot product needs few registers besides its sums, and widening needs half. Each row takes a general register.
    constexpr int registers = lanes >= 8 ? vector_registers * 3 / 4 : vector_registers / 2;
    constexpr int tall = std::min(registers * lanes / (Panels * panel_channels), 8);
    UpcomingQuads upcoming{};
    if constexpr (Panels > 2) {
        const auto tiles = static_cast<uint32_t>(divide_up(job.row_count, tall));
        upcoming = {std::bit_cast<uintptr_t>(job.weights + Panels * job.quads * quad_bytes),
                    std::min<uint32_t>(Panels * quad_bytes / tiles, 64)};
    }
    int64_t row = 0;
    // Eight rows make two tiles of four, rather than one of six and a rest.
    for (; tall > 1 && row + tall <= job.row_count && (tall != 6 || row + 8 != job.row_count); row += tall) {
        multiply_quad_tile<Quads, std::max(tall, 1), Panels>(job, row, upcoming);
    }
    if constexpr (tall == 6) {
        for (; row + 4 <= job.row_count; row += 4) {
            multiply_quad_tile<Quads, 4, Panels>(job, row, upcoming);
        }
    }
    for (; row < job.row_count; ++row) {
        multiply_quad_tile<Quads, 1, Panels>(job, row, upcoming);
    }
}

/// Where a panel is one vector, several share each load of an input: otherwise the loads set the pace.
template <class Quads>
void multiply_in_tiles(PanelJob job) {
    while (job.panels > 0) {
        const int64_t panels = lanes < panel_channels || job.panels == 1 ? 1 : job.panels >= 4 ? 4 : 2;
        if (panels == 1) {
            multiply_quad_strip<Quads, 1>(job);
        } else if constexpr (lanes == panel_channels) {
            (panels == 4 ? multiply_quad_strip<Quads, 4> : multiply_quad_strip<Quads, 2>)(job);
        }
        job.panels -= panels;
        job.weights += panels * job.quads * quad_bytes;
        job.start += panels * panel_channels;
        job.sums += panels * panel_channels;
    }
}

// The product of a few panels with its sums in registers, for any way `Quads` of multiplying one quad.

/// Walks over the weights that follow a job's own, a little with each quad.
struct UpcomingQuads {
    uintptr_t at;
    uintptr_t step;

    template <int Panels>
    ONNXLITE_ALWAYS_INLINE static UpcomingQuads after(const PanelJob& job, int tile_rows) {
        const auto tiles = static_cast<uint32_t>(Panels > 2 ? divide_up(job.row_count, tile_rows) : 1);
        return {std::bit_cast<uintptr_t>(job.weights + Panels * job.quads * quad_bytes),
                std::min<uint32_t>(Panels * quad_bytes / tiles, 64)};
    }
};

template <class Quads, int Panels, size_t Rows, size_t Vectors>
ONNXLITE_ALWAYS_INLINE void sum_quad_tile(const PanelJob& job, const uint8_t* const* rows, UpcomingQuads& upcoming,
                                          IVec (&sums)[Rows][Vectors]) {
    constexpr int per_panel = panel_channels / lanes;
    const uint8_t* inputs[Rows];
    ONNXLITE_UNROLL
    for (size_t i = 0; i < Rows * Vectors; ++i) {
        inputs[i / Vectors] = rows[i / Vectors] + job.shift;
        sums[i / Vectors][i % Vectors] = load_int(job.start + i % Vectors * lanes);
    }
    const int64_t panel_bytes = job.quads * quad_bytes;
    const int8_t* weights = job.weights;
    uintptr_t ahead = upcoming.at;
    // Only bundles change the order of the quads.
    const int64_t* next = job.offsets;
    const int64_t* const end = next + job.quads;
    for (; next != end; ++next) {
        const int64_t offset = *next;
        if constexpr (Panels > 2) {
            prefetch(std::bit_cast<const void*>(ahead += upcoming.step));
        }
        ONNXLITE_UNROLL
        for (size_t row = 0; row < Rows; ++row) {
            const typename Quads::Inputs x = Quads::inputs(inputs[row] + offset);
            ONNXLITE_UNROLL
            for (int v = 0; v < int{Vectors}; ++v) {
                const int8_t* own = weights + v / per_panel * panel_bytes + 4 * (v % per_panel) * lanes;
                Quads::add(sums[row][v], x, Quads::weights(own));
            }
        }
        weights += quad_bytes;
    }
    upcoming.at = ahead;
}

/// Inlined, it would compete with its caller for the general registers.
template <class Quads, int Rows, int Panels>
ONNXLITE_NOINLINE void multiply_quad_tile(const PanelJob& job, int64_t first_row, UpcomingQuads& upcoming) {
    constexpr int vectors = Panels * panel_channels / lanes;
    const int64_t stride = job.stride;
    uint32_t* out = job.sums + first_row * stride;
    if (Panels > 1 && stride != integer_sums_stride) {  // The sums are the results, which are in no cache.
        for (int row = 0; row < Rows; ++row) {
            prefetch_floats<vectors * lanes>(out, row * stride + int64_t{vectors} * lanes);
        }
    }
    IVec sums[Rows][vectors];
    sum_quad_tile<Quads, Panels>(job, job.rows + first_row, upcoming, sums);
    ONNXLITE_UNROLL
    for (int row = 0; row < Rows; ++row, out += stride) {
        ONNXLITE_UNROLL
        for (int v = 0; v < vectors; ++v) {
            store_int(out + v * lanes, sums[row][v]);
        }
    }
}

/// All rows of the first `Panels` panels.
template <class Quads, int Panels>
ONNXLITE_NOINLINE void multiply_quad_strip(const PanelJob& job) {
    // A dot product needs few registers besides its sums, and widening needs half. Each row takes a general register.
    constexpr int registers = lanes >= 8 ? vector_registers * 3 / 4 : vector_registers / 2;
    constexpr int tall = std::min(registers * lanes / (Panels * panel_channels), 8);
    UpcomingQuads upcoming = UpcomingQuads::after<Panels>(job, std::max(tall, 1));
    int64_t row = 0;
    // One row alone has too few sums to hide the latency of a product. So eight make two tiles of four, and so on.
    const auto suits = [&](int64_t rest) { return rest >= 0 && (tall != 6 || (rest != 1 && rest != 2 && rest != 5)); };
    for (; tall > 1 && suits(job.row_count - row - tall); row += tall) {
        multiply_quad_tile<Quads, std::max(tall, 1), Panels>(job, row, upcoming);
    }
    if constexpr (tall == 6) {
        for (; row + 4 <= job.row_count; row += 4) {
            multiply_quad_tile<Quads, 4, Panels>(job, row, upcoming);
        }
        for (; row + 3 <= job.row_count; row += 3) {
            multiply_quad_tile<Quads, 3, Panels>(job, row, upcoming);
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

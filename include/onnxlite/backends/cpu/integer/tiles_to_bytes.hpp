// With AVX-512 VNNI, turns a tile's sums into bytes while they are in registers. That work then overlaps the next
// tile's products, which counts where the depth is short.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_finish.hpp"

#if ONNXLITE_HAS_AVX512

ONNXLITE_TARGET_VNNI
namespace onnxlite::detail::isa_avx512::with_dot {

/// `steps` are four vectors, which are `4 / Panels` rows. `at` has the place of each row.
template <int Panels>
ONNXLITE_ALWAYS_INLINE void store_code_rows(const Vec* steps, const ByteCoding& coding, uint8_t* out,
                                            const int64_t* at) {
    uint8_t bytes[4 * lanes];
    store_codes(Tag{}, steps, coding, Panels == 4 ? out + *at : bytes);
    ONNXLITE_UNROLL
    for (int row = 0; row < (Panels == 4 ? 0 : 4 / Panels); ++row) {
        std::memcpy(out + at[row], bytes + row * Panels * lanes, size_t{Panels} * lanes);
    }
}

/// Writes the rows from `First` on, eight vectors at a time. With fewer, the chains of dependent instructions would be
/// longer than a processor looks ahead; with more, each stage would keep only some of its units busy.
template <bool HasResidual, int First = 0, size_t Rows, size_t Panels>
ONNXLITE_ALWAYS_INLINE void write_tile(const IntegerFinish& finish, const IVec (&sums)[Rows][Panels], const int64_t* at,
                                       int64_t rows_left) {
    constexpr int across = Panels;
    const ByteCoding coding = HasResidual ? finish.addition.sum : finish.coding;
    Vec steps[8];
    ONNXLITE_UNROLL
    for (int i = 0; i < 8; ++i) {
        const int column = i % across * lanes;
        steps[i] = rounded_product(to_float(sums[First + i / across][i % across]), load(finish.scales + column)) +
                   load(finish.offsets + column);
    }
    if constexpr (HasResidual) {
        ByteCoding own_coding = finish.coding;
        own_coding.scale = finish.addition.own_scale;
        const ByteCoder own(own_coding);
        const ByteCoder other(finish.addition.other);
        ONNXLITE_UNROLL
        for (Vec& step : steps) {
            step = own.value_of(step);
        }
        ONNXLITE_UNROLL
        for (int i = 0; i < 8; ++i) {
            IVec codes;
            widen_bytes(finish.residual + at[First + i / across] + i % across * lanes, finish.addition.other.flip,
                        &codes);
            steps[i] = (steps[i] + other.dequantize(codes)) / splat(coding.scale);
        }
    }
    store_code_rows<across>(steps, coding, static_cast<uint8_t*>(finish.out), at + First);
    store_code_rows<across>(steps + 4, coding, static_cast<uint8_t*>(finish.out), at + First + 4 / across);
    if constexpr (First + 8 / across < int{Rows}) {
        if (First + 8 / across < rows_left) {  // A row's result may have taken the place of its residual by now.
            write_tile<HasResidual, First + 8 / across>(finish, sums, at, rows_left);
        }
    }
}

/// All rows of the first `Panels` panels. A tile that overhangs repeats the last row.
template <int Panels, bool HasResidual>
ONNXLITE_NOINLINE void multiply_strip_to_bytes(const PanelJob& job, const IntegerFinish finish) {
    constexpr int tall = Panels == 4 ? 6 : 8;
    UpcomingQuads upcoming = UpcomingQuads::after<Panels>(job, tall);
    for (int64_t first = 0; first < job.row_count; first += tall) {
        const uint8_t* rows[tall];
        ONNXLITE_UNROLL
        for (int row = 0; row < tall; ++row) {
            rows[row] = job.rows[std::min(first + row, job.row_count - 1)];
        }
        IVec sums[tall][Panels];
        sum_quad_tile<DotQuads, Panels>(job, rows, upcoming, sums);

        int64_t at[tall];
        ONNXLITE_UNROLL
        for (int row = 0; row < tall; ++row) {
            at[row] = std::min(first + row, job.row_count - 1) * finish.stride;
        }
        write_tile<HasResidual>(finish, sums, at, job.row_count - first);
    }
}

/// The columns are whole panels.
template <bool HasResidual, class Unused>
void multiply_to_bytes(PanelJob job, IntegerFinish finish) {
    while (job.panels > 0) {
        const int64_t panels = job.panels >= 4 ? 4 : job.panels >= 2 ? 2 : 1;
        (panels == 4   ? multiply_strip_to_bytes<4, HasResidual>
         : panels == 2 ? multiply_strip_to_bytes<2, HasResidual>
                       : multiply_strip_to_bytes<1, HasResidual>)(job, finish);
        const int64_t columns = panels * panel_channels;
        job.panels -= panels;
        job.weights += panels * job.quads * quad_bytes;
        job.start += columns;
        finish.scales += columns;
        finish.offsets += columns;
        finish.out = static_cast<uint8_t*>(finish.out) + columns;
        finish.residual += HasResidual ? columns : 0;
    }
}

}  // namespace onnxlite::detail::isa_avx512::with_dot
ONNXLITE_TARGET_POP

#endif

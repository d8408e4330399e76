// Multiplies one panel of bytes with the kernel that the processor is found to have, checks the sums, and says which
// kernel it was. That is the code with instructions beyond the flags, and it compiles in a second or two.
#include <cstdio>

#include "onnxlite/backends/cpu/integer/integer_panel.hpp"

using namespace onnxlite;
using namespace onnxlite::detail;

namespace {

/// Only the tile of four rows, since all of them would take three times as long to compile.
void multiply_four_rows([[maybe_unused]] IntegerMethod method, [[maybe_unused]] const PanelJob& job) {
#if ONNXLITE_HAS_NEON
    using namespace isa_neon;
    if (method == IntegerMethod::Matrix) {
        multiply_gathered_tile<MatrixLanes, 4>(job, 0, 0, false);
    } else if (method == IntegerMethod::DotProduct) {
        multiply_gathered_tile<DotLanes, 4>(job, 0, 0, true);
    } else {
        multiply_in_tiles<WideningQuads>(job);
    }
#endif
}

}  // namespace

int main() {
    constexpr int row_count = 4;
    constexpr int quads = 7;
    uint8_t inputs[row_count][4 * quads];
    int8_t weights[quads * quad_bytes];
    const uint8_t* rows[row_count];
    for (int row = 0; row < row_count; ++row) {
        rows[row] = inputs[row];
        for (int i = 0; i < 4 * quads; ++i) {
            inputs[row][i] = static_cast<uint8_t>(row * 101 + i * 37);
        }
    }
    for (int i = 0; i < quads * quad_bytes; ++i) {
        weights[i] = static_cast<int8_t>(i * 59);
    }

    const int64_t offsets[quads] = {0, 4, 8, 12, 16, 20, 24};
    uint32_t sums[row_count * integer_sums_stride] = {};
    const uint32_t start[panel_channels] = {};
    const Isa isa = best_isa();
    const IntegerMethod method = integer_method(isa);
    multiply_four_rows(method, PanelJob{.rows = rows,
                                        .row_count = row_count,
                                        .offsets = offsets,
                                        .weights = weights,
                                        .quads = quads,
                                        .start = start,
                                        .sums = sums});

    int wrong = 0;
    for (int row = 0; row < row_count; ++row) {
        for (int channel = 0; channel < panel_channels; ++channel) {
            int sum = 0;
            for (int i = 0; i < 4 * quads; ++i) {
                const int run = method == IntegerMethod::Matrix && i < quads / 2 * 8 ? 8 : 4;
                sum += (inputs[row][i] - (centres_inputs(isa) ? 128 : 0)) *
                       weights[i / run * run * panel_channels + run * channel + i % run];
            }
            wrong += sums[row * integer_sums_stride + channel] != static_cast<uint32_t>(sum) ? 1 : 0;
        }
    }
    const char* const other = method == IntegerMethod::DotProduct ? "dot product" : "widening";
    std::puts(method == IntegerMethod::Matrix ? "matrix" : other);
    return wrong;
}

// The variance comes from a second pass around the mean of the first.

/// The sums of x - centre and, if `WithSquares`, of its squares. Blocks keep the rounding errors of long rows small.
template <bool WithSquares>
ONNXLITE_ALWAYS_INLINE void sum_deviations(const float* row, int64_t size, float centre, float& sum, float& squares) {
    constexpr int64_t block = 256 * lanes;
    for (int64_t first = 0; first < size; first += block) {
        const int64_t last = std::min(first + block, size);
        Vec sums[4] = {zeros(), zeros(), zeros(), zeros()};
        Vec powers[4] = {zeros(), zeros(), zeros(), zeros()};
        int64_t i = first;
        for (; i + 4 * lanes <= last; i += 4 * lanes) {
            ONNXLITE_UNROLL
            for (int v = 0; v < 4; ++v) {
                const Vec x = WithSquares ? load(row + i + v * lanes) - splat(centre) : load(row + i + v * lanes);
                sums[v] = sums[v] + x;
                powers[v] = mul_add(x, x, powers[v]);
            }
        }
        for (; i < last; i += lanes) {
            const Vec x = first_lanes_or(load_up_to(row + i, last - i) - splat(centre), last - i, 0);
            sums[0] = sums[0] + x;
            powers[0] = mul_add(x, x, powers[0]);
        }
        sum += sum_of_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
        if constexpr (WithSquares) {
            squares += sum_of_lanes((powers[0] + powers[1]) + (powers[2] + powers[3]));
        }
    }
}

/// Of `count` rows that follow one another. Without `is_centred`, the mean is taken to be zero. Each pass over a row
/// ends in a long chain of dependent steps, so all rows take the first pass before any takes the second.
template <class Tag>
ONNXLITE_NOINLINE void row_moments(Tag /*tag*/, const float* rows, int64_t size, int64_t count, bool is_centred,
                                   RowMoments<float>* moments) {
    const float share = 1 / static_cast<float>(size);
    for (int64_t i = 0; i < count; ++i) {
        float total = 0;
        float unused = 0;
        if (is_centred) {
            sum_deviations<false>(rows + i * size, size, 0, total, unused);
        }
        moments[i].centre = total * share;
    }
    for (int64_t i = 0; i < count; ++i) {
        float sum = 0;
        float squares = 0;
        sum_deviations<true>(rows + i * size, size, moments[i].centre, sum, squares);
        const float offset = is_centred ? sum * share : 0;
        moments[i].offset = offset;
        moments[i].variance = std::max(squares * share - offset * offset, 0.0F);
    }
}

template <class Tag>
ONNXLITE_NOINLINE void scale_row(Tag /*tag*/, const RowScaling<float>& args) {
    const RowScaling<float> row = args;
    const auto scale = [&](int64_t i, int64_t count) {
        Vec y = mul_add(load_up_to(row.in + i, count) - splat(row.centre), splat(row.factor), splat(row.shift));
        if (row.scales != nullptr) {
            y = y * load_up_to(row.scales + i, count);
        }
        if (row.biases != nullptr) {
            y = y + load_up_to(row.biases + i, count);
        }
        store_up_to(row.out + i, y, count);
    };
    int64_t i = 0;
    for (; i + lanes <= row.size; i += lanes) {
        scale(i, lanes);
    }
    if (i < row.size) {
        scale(i, (row.size - i) % lanes);
    }
}

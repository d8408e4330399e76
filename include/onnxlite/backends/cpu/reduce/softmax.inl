// A NaN may be lost from a maximum, but its exponential is NaN, and so then is the sum and the whole line.

/// The first `count` lanes of `v`, and `filler` in the others.
ONNXLITE_ALWAYS_INLINE Vec first_lanes_or(Vec v, int64_t count, float filler) {
    return select(is_less(load(lane_numbers), splat(static_cast<float>(count))), v, splat(filler));
}

/// The greatest of `value(index, count)` over a row, where `count` floats from `index` on fill a vector or end the row.
template <class Value>
ONNXLITE_ALWAYS_INLINE float greatest_over_row(int64_t size, const Value& value) {
    Vec even = splat(-float_infinity);
    Vec odd = even;
    int64_t i = 0;
    for (; i + 2 * lanes <= size; i += 2 * lanes) {
        even = maximum(even, value(i, lanes));
        odd = maximum(odd, value(i + lanes, lanes));
    }
    for (; i < size; i += lanes) {
        even = maximum(even, first_lanes_or(value(i, size - i), size - i, -float_infinity));
    }
    return max_of_lanes(maximum(even, odd));
}

/// The sum of e^(x - highest) over a row. The terms go to `out`.
ONNXLITE_ALWAYS_INLINE float sum_of_exponentials(const float* in, float* out, int64_t size, float highest) {
    const Vec shift = splat(highest);
    Vec sum = zeros();
    int64_t i = 0;
    for (; i + lanes <= size; i += lanes) {
        const Vec term = exp_bounded_above(load(in + i) - shift);
        sum = sum + term;
        store(out + i, term);
    }
    if (lanes > 1 && i < size) {
        const Vec term = exp_bounded_above(load_first(in + i, static_cast<int>(size - i)) - shift);
        sum = sum + first_lanes_or(term, size - i, 0);
        store_first(out + i, term, static_cast<int>(size - i));
    }
    return sum_of_lanes(sum);
}

ONNXLITE_ALWAYS_INLINE void multiply_row(float* row, int64_t size, float factor) {
    for (int64_t i = 0; i < size; i += lanes) {
        store_up_to(row + i, load_up_to(row + i, size - i) * splat(factor), size - i);
    }
}

/// Adds e^shifted to `ones` where it is the greatest term, and elsewhere to `rest`. Summed with 1, small terms would be
/// rounded away, and they are all that the logarithm of a probability near 1 consists of.
ONNXLITE_ALWAYS_INLINE void add_exponential(Vec shifted, Vec& ones, Vec& rest) {
    const Mask is_greatest = is_equal(shifted, zeros());
    ones = ones + select(is_greatest, splat(1.0F), zeros());
    rest = rest + select(is_greatest, zeros(), exp_bounded_above(shifted));
}

template <class Tag>
void softmax_row(Tag /*tag*/, const float* in, float* out, int64_t size) {
    const float highest = greatest_over_row(size, [&](int64_t i, int64_t count) { return load_up_to(in + i, count); });
    multiply_row(out, size, 1 / sum_of_exponentials(in, out, size, highest));
}

/// The logarithm of the sum of e^(x - highest) over a row, in every lane.
ONNXLITE_ALWAYS_INLINE Vec log_sum_over_row(const float* in, int64_t size, float highest) {
    Vec ones = zeros();
    Vec rest = zeros();
    int64_t at = 0;
    for (; at + lanes <= size; at += lanes) {
        add_exponential(load(in + at) - splat(highest), ones, rest);
    }
    if (at < size) {
        const Vec shifted = load_up_to(in + at, size - at) - splat(highest);
        add_exponential(first_lanes_or(shifted, size - at, -float_infinity), ones, rest);
    }
    return log_one_plus(splat(sum_of_lanes(ones) - 1 + sum_of_lanes(rest)));
}

template <class Tag>
void log_softmax_row(Tag /*tag*/, const float* in, float* out, int64_t size) {
    const float highest = greatest_over_row(size, [&](int64_t i, int64_t count) { return load_up_to(in + i, count); });
    const Vec log_sum = log_sum_over_row(in, size, highest);
    for (int64_t i = 0; i < size; i += lanes) {
        store_up_to(out + i, load_up_to(in + i, size - i) - splat(highest) - log_sum, size - i);
    }
}

/// The first vector of lines, a lane each.
template <bool IsLogarithm, class Tag>
void softmax_columns(Tag /*tag*/, const SoftmaxLines block) {
    const int64_t count = block.lines;
    const int64_t end = block.size * block.stride;
    Vec highest = splat(-float_infinity);
    for (int64_t i = 0; i < end; i += block.stride) {
        highest = maximum(highest, load_up_to(block.in + i, count));
    }
    Vec ones = zeros();
    Vec sum = zeros();
    for (int64_t i = 0; i < end; i += block.stride) {
        const Vec shifted = load_up_to(block.in + i, count) - highest;
        if constexpr (IsLogarithm) {
            add_exponential(shifted, ones, sum);
            store_up_to(block.out + i, shifted, count);
        } else {
            const Vec term = exp_bounded_above(shifted);
            sum = sum + term;
            store_up_to(block.out + i, term, count);
        }
    }
    const Vec factor = IsLogarithm ? splat(1.0F) : splat(1.0F) / sum;
    const Vec shift = IsLogarithm ? -log_one_plus(ones - splat(1.0F) + sum) : zeros();
    for (int64_t i = 0; i < end; i += block.stride) {
        store_up_to(block.out + i, mul_add(load_up_to(block.out + i, count), factor, shift), count);
    }
}

/// Rows that would leave most of a vector empty are turned into columns, a vector of them at a time.
inline constexpr int64_t longest_turned_row = lanes / 4;

template <bool IsLogarithm, class Tag>
void softmax_short_rows(Tag tag, const SoftmaxLines block) {
    constexpr int64_t batch = 4 * lanes;  // A load soon after several stores to its place would have to wait.
    float turned[std::max<int64_t>(longest_turned_row, 1) * batch];
    for (int64_t first = 0; first < block.lines; first += batch) {
        const int64_t count = std::min(batch, block.lines - first);
        for (int64_t i = 0; i < block.size; ++i) {
            for (int64_t line = 0; line < count; ++line) {
                turned[i * batch + line] = block.in[(first + line) * block.size + i];
            }
        }
        for (int64_t line = 0; line < count; line += lanes) {
            softmax_columns<IsLogarithm>(tag, {turned + line, turned + line, count - line, block.size, batch});
        }
        for (int64_t i = 0; i < block.size; ++i) {
            for (int64_t line = 0; line < count; ++line) {
                block.out[(first + line) * block.size + i] = turned[i * batch + line];
            }
        }
    }
}

template <bool IsLogarithm, class Tag>
ONNXLITE_NOINLINE void softmax(Tag tag, const SoftmaxLines& block) {
    if constexpr (longest_turned_row > 1) {
        if (block.stride == 1 && block.size <= longest_turned_row) {
            return softmax_short_rows<IsLogarithm>(tag, block);
        }
    }
    // With one lane, a row is a column like any other, and firmware is spared the code.
    if (lanes > 1 && block.stride == 1) {
        for (int64_t at = 0; at < block.lines * block.size; at += block.size) {
            if constexpr (IsLogarithm) {
                log_softmax_row(tag, block.in + at, block.out + at, block.size);
            } else {
                softmax_row(tag, block.in + at, block.out + at, block.size);
            }
        }
        return;
    }
    for (int64_t line = 0; line < block.lines; line += lanes) {
        const int64_t at = block.stride == 1 ? line * block.size : line;
        softmax_columns<IsLogarithm>(tag,
                                     {block.in + at, block.out + at, block.lines - line, block.size, block.stride});
    }
}

/// LogSumExp, from the maxima that `block.out` holds. One that is not finite is the result.
template <class Tag>
ONNXLITE_NOINLINE void add_log_sums(Tag /*tag*/, const FoldBlock block) {
    const auto* in = static_cast<const float*>(block.in);
    auto* out = static_cast<float*>(block.out);
    for (int64_t row = 0; block.stride == 1 && row < block.results; ++row) {
        if (std::isfinite(out[row])) {
            out[row] += max_of_lanes(log_sum_over_row(in + row * block.length, block.length, out[row]));
        }
    }
    for (int64_t at = 0; block.stride != 1 && at < block.results; at += lanes) {
        const Vec highest = load_up_to(out + at, block.results - at);
        Vec ones = zeros();
        Vec rest = zeros();
        for (int64_t i = 0; i < block.length; ++i) {
            add_exponential(load_up_to(in + i * block.stride + at, block.results - at) - highest, ones, rest);
        }
        const Vec total = highest + log_one_plus(ones - splat(1.0F) + rest);
        store_up_to(out + at, select(is_less(absolute(highest), splat(float_infinity)), total, highest),
                    block.results - at);
    }
}

// One loop serves every kind of broadcasting: an element that repeats is read from a vector's worth of copies.

template <BinaryOp Op>
ONNXLITE_ALWAYS_INLINE Vec combine_lanes(Vec a, Vec b) {
    if constexpr (Op == BinaryOp::Add) {
        return a + b;
    } else if constexpr (Op == BinaryOp::Sub) {
        return a - b;
    } else if constexpr (Op == BinaryOp::Mul) {
        return a * b;
    } else if constexpr (Op == BinaryOp::Div) {
        return a / b;
    } else if constexpr (Op == BinaryOp::Min) {
        return select(is_equal(a, a), minimum(a, b), a);
    } else if constexpr (Op == BinaryOp::Max) {
        return select(is_equal(a, a), maximum(a, b), a);
    } else {
        static_assert(Op == BinaryOp::PRelu);
        return select(is_less(a, zeros()), a * b, a);
    }
}

ONNXLITE_ALWAYS_INLINE const float* start_of_row(const BlockOperand& operand, int64_t row, float* copies) {
    const float* start = static_cast<const float*>(operand.data) + row * operand.row_stride;
    if (lanes == 1 || operand.step != 0) {
        return start;
    }
    store(copies, splat(*start));
    return copies;
}

template <BinaryOp Op, class Tag>
ONNXLITE_NOINLINE void combine_rows(Tag /*tag*/, const CombineBlock& block) {
    const int64_t a_step = block.in[0].step * lanes;
    const int64_t b_step = block.in[1].step * lanes;
    const int64_t columns = block.columns;
    auto* out = static_cast<float*>(block.out);
    alignas(sizeof(Vec)) float copies[2][lanes];
    for (int64_t row = 0; row < block.rows; ++row) {
        const float* a = start_of_row(block.in[0], row, copies[0]);
        const float* b = start_of_row(block.in[1], row, copies[1]);
        int64_t left = columns;
        if constexpr (lanes > 1 && Op <= BinaryOp::Mul) {
            for (; left >= 4 * lanes; left -= 4 * lanes, a += 4 * a_step, b += 4 * b_step, out += 4 * lanes) {
                ONNXLITE_UNROLL
                for (int i = 0; i < 4; ++i) {
                    store(out + i * lanes, combine_lanes<Op>(load(a + i * a_step), load(b + i * b_step)));
                }
            }
        }
        for (; left >= lanes; left -= lanes, a += a_step, b += b_step, out += lanes) {
            store(out, combine_lanes<Op>(load(a), load(b)));
        }
        if (lanes > 1 && left > 0) {
            const int count = static_cast<int>(left);
            store_first(out, combine_lanes<Op>(load_first(a, count), load_first(b, count)), count);
            out += left;
        }
    }
}

/// Writes out `rows` rows that are shorter than a vector, and up to a vector more.
ONNXLITE_ALWAYS_INLINE void spell_out_rows(const BlockOperand& operand, int64_t first_row, int64_t rows, int columns,
                                           float* out) {
    const int64_t stride = operand.row_stride;
    const bool repeats = operand.step == 0;
    const float* in = static_cast<const float*>(operand.data) + first_row * stride;
    for (int64_t row = 0; row < rows; ++row) {
        store(out + row * columns, repeats ? splat(in[row * stride]) : load_first(in + row * stride, columns));
    }
}

/// Rows shorter than a vector become one long row, once the inputs that repeat are written out.
template <class Tag>
ONNXLITE_NOINLINE void combine_short_rows(Tag tag, const CombineBlock& block, void (*loop)(Tag, const CombineBlock&)) {
    constexpr int capacity = 256;
    const int columns = static_cast<int>(block.columns);
    const int64_t rows_at_once = capacity / columns;
    alignas(sizeof(Vec)) float spelled[2][capacity + lanes];
    for (int64_t row = 0; row < block.rows; row += rows_at_once) {
        const int64_t rows = std::min(rows_at_once, block.rows - row);
        CombineBlock flat{{}, static_cast<float*>(block.out) + row * columns, 1, rows * columns};
        for (int side = 0; side < 2; ++side) {
            const BlockOperand& operand = block.in[side];
            const bool is_dense = operand.step != 0 && operand.row_stride == columns;
            if (!is_dense && (row == 0 || operand.row_stride != 0)) {
                spell_out_rows(operand, row, rows, columns, spelled[side]);
            }
            flat.in[side] = {is_dense ? static_cast<const float*>(operand.data) + row * columns : spelled[side], 0, 1};
        }
        loop(tag, flat);
    }
}

template <BinaryOp Op, class Tag>
void combine_floats(Tag tag, const CombineBlock& block) {
    if constexpr (lanes > 1) {
        if (block.columns < lanes && block.rows >= 16) {
            return combine_short_rows(tag, block, &combine_rows<Op, Tag>);
        }
    }
    combine_rows<Op>(tag, block);
}

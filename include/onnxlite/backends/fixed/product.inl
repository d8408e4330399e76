// The register tiles of product.hpp.

/// Two multiply-adds start in each cycle, and take four.
inline constexpr int sums_in_flight = 8;

/// Adds `Count` inputs of each row, times their weights, each to a set of sums of its own.
template <ProductForm Form, int Count, int Sets, int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void add_inputs(Vec (&sums)[Sets][Rows][Vectors], const float* x, const float* weights) {
    ONNXLITE_UNROLL
    for (int k = 0; k < Count; ++k) {
        ONNXLITE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const Vec input = splat(x[row * Form.row_stride + k]);
            ONNXLITE_UNROLL
            for (int v = 0; v < Vectors; ++v) {
                sums[k][row][v] = mul_add(input, load(weights + k * Form.weight_stride() + v * lanes), sums[k][row][v]);
            }
        }
    }
}

template <int Count>
ONNXLITE_ALWAYS_INLINE Vec sum_in_pairs(const Vec* parts) {
    if constexpr (Count == 1) {
        return parts[0];
    } else {
        return sum_in_pairs<Count / 2>(parts) + sum_in_pairs<Count - Count / 2>(parts + Count / 2);
    }
}

template <ProductForm Form>
ONNXLITE_ALWAYS_INLINE void finish_product(const ProductLine& line, int64_t at, Vec sum, int64_t count) {
    if constexpr (Form.has_residual) {
        sum = sum + load_up_to(line.residual + at, count);
    }
    if constexpr (Form.activates) {
        sum = activate<Form.activation.op>(sum, splat(Form.activation.a), splat(Form.activation.b));
    }
    store_up_to(line.y + at, sum, count);
}

/// A tile with too few sums to keep the processor busy splits its depth among several sets of them.
template <ProductForm Form, int Rows, int Columns>
ONNXLITE_ALWAYS_INLINE void multiply_fixed_tile(const ProductLine& line, int64_t first_row, int64_t column) {
    constexpr int vectors = divide_up(Columns, lanes);
    constexpr int sets = std::clamp(sums_in_flight / (Rows * vectors), 1, static_cast<int>(Form.depth + 1) / 2);
    Vec sums[sets][Rows][vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < sets * Rows * vectors; ++i) {
        const int v = i % vectors;
        const bool starts_with_bias = Form.has_bias && i < Rows * vectors;
        sums[i / (Rows * vectors)][i / vectors % Rows][v] =
            starts_with_bias ? load_up_to(line.bias + column + v * lanes, Columns - v * lanes) : zeros();
    }
    const float* weights = line.weights + column;
    for (int64_t down = 0; down < Form.taps_down; ++down) {
        for (int64_t across = 0; across < Form.taps_across; ++across) {
            const float* x =
                line.x + first_row * Form.row_stride + down * line.down_stride + across * line.across_stride;
            constexpr int64_t whole = Form.depth / sets * sets;
            ONNXLITE_UNROLL_BY(1)
            for (int64_t k = 0; k < whole; k += sets) {
                add_inputs<Form, sets>(sums, x + k, weights + k * Form.weight_stride());
            }
            add_inputs<Form, Form.depth % sets>(sums, x + whole, weights + whole * Form.weight_stride());
            weights += Form.depth * Form.weight_stride();
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * vectors; ++i) {
        const int row = i / vectors;
        const int v = i % vectors;
        Vec parts[sets];
        ONNXLITE_UNROLL
        for (int set = 0; set < sets; ++set) {
            parts[set] = sums[set][row][v];
        }
        finish_product<Form>(line, (first_row + row) * Form.columns + column + v * lanes, sum_in_pairs<sets>(parts),
                             Columns - v * lanes);
    }
}

template <ProductForm Form, int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void multiply_fixed_rows(const ProductLine& line, int64_t row) {
    constexpr int64_t width = int64_t{Vectors} * lanes;
    constexpr int64_t whole = Form.columns / width * width;
    if constexpr (whole > 0) {
        ONNXLITE_UNROLL_BY(1)
        for (int64_t column = 0; column < whole; column += width) {
            multiply_fixed_tile<Form, Rows, width>(line, row, column);
        }
    }
    if constexpr (whole < Form.columns) {
        multiply_fixed_tile<Form, Rows, Form.columns - whole>(line, row, whole);
    }
}

/// As even a share of the columns' vectors as `most` to a tile allows.
constexpr int vectors_in_tile(int64_t columns, int most) {
    const int64_t vectors = divide_up(columns, lanes);
    return static_cast<int>(divide_up(vectors, divide_up(vectors, most)));
}

template <ProductForm Form>
ONNXLITE_ALWAYS_INLINE void multiply_fixed_dot(const ProductLine& line, int64_t row) {
    Vec sum = zeros();
    const float* weights = line.weights;
    for (int64_t down = 0; down < Form.taps_down; ++down) {
        for (int64_t across = 0; across < Form.taps_across; ++across) {
            const float* x = line.x + row * Form.row_stride + down * line.down_stride + across * line.across_stride;
            ONNXLITE_UNROLL_BY(4)
            for (int64_t k = 0; k < Form.depth; k += lanes) {
                sum = mul_add(load_up_to(x + k, Form.depth - k), load_up_to(weights + k, Form.depth - k), sum);
            }
            weights += Form.depth;
        }
    }
    float total = sum_of_lanes(sum);
    if constexpr (Form.has_bias) {
        total += line.bias[0];
    }
    finish_product<Form>(line, row, splat(total), 1);
}

template <ProductForm Form, class Tag>
ONNXLITE_NOINLINE void multiply_fixed(Tag /*tag*/, const ProductLine& given) {
    const ProductLine line = given;  // Vector stores may alias anything, and would force reloads of the original.
    const int64_t rows = Form.most_rows == 1 && !Form.is_timed ? 1 : line.rows;
    int64_t row = 0;
    if constexpr (!Form.is_dot() && Form.most_rows > 1) {
        constexpr int vectors = vectors_in_tile(Form.columns, vector_registers / 8);
        constexpr int tile_rows = static_cast<int>(std::min<int64_t>(Form.most_rows, vectors == 1 ? 8 : 4));
        // The last tile overlaps the one before it, which spares a tile for each remainder.
        for (; rows - row > (Form.is_timed ? tile_rows / 4 : 0); row += tile_rows) {
            multiply_fixed_rows<Form, tile_rows, vectors>(line, std::min(row, line.planned_rows - tile_rows));
        }
    }
    if constexpr (Form.is_dot()) {
        for (; row < rows; ++row) {
            multiply_fixed_dot<Form>(line, row);
        }
    } else if constexpr (Form.most_rows == 1 || Form.is_timed) {
        for (; row < rows; ++row) {
            multiply_fixed_rows<Form, 1, vectors_in_tile(Form.columns, sums_in_flight)>(line, row);
        }
    }
}

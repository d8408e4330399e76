// Integer products with the dot product or I8MM. A few rows of inputs are first *gathered*: centred, and put in the
// order in which the loop loads them. All panels share that work, and the loop does nothing but load and multiply.

/// A panel's weights for so many quads fill 8 KB, so those of a job stay in the first-level cache for all its rows.
inline constexpr int64_t gathered_quads = 128;

/// Exchanges the high half of the first for the low half of the second.
ONNXLITE_ALWAYS_INLINE void cross_halves(IVec& first, IVec& second) {
    const int64x2_t a = vreinterpretq_s64_s32(first);
    const int64x2_t b = vreinterpretq_s64_s32(second);
    first = vreinterpretq_s32_s64(vzip1q_s64(a, b));
    second = vreinterpretq_s32_s64(vzip2q_s64(a, b));
}

/// `Rows` rows of a job, over at most `gathered_quads` of its depth. A tile that overhangs repeats the last row.
template <class Multiply, int Rows>
class GatheredTile {
public:
    ONNXLITE_ALWAYS_INLINE GatheredTile(const PanelJob& job, int64_t first_row, int64_t first_quad)
        : job_(job),
          first_row_(first_row),
          first_quad_(first_quad),
          quads_(std::min(job.quads - first_quad, gathered_quads)) {}

    ONNXLITE_ALWAYS_INLINE void gather(uint8_t* to) const {
        const uint8_t* rows[Rows];
        ONNXLITE_UNROLL
        for (int r = 0; r < Rows; ++r) {
            rows[r] = job_.rows[row_at(r)] + job_.shift;
        }
        for (int64_t quad = 0; quad < quads_; quad += 4, to += 16 * Rows) {
            IVec x[Rows];
            load_four_quads(rows, job_.offsets + first_quad_ + quad, quads_ - quad, x);
            ONNXLITE_UNROLL
            for (int r = 0; r < Rows; ++r) {
                if (paired == 2 && r % 2 == 0) {
                    cross_halves(x[r], x[(r + 1) % Rows]);
                }
                vst1q_u8(to + 16 * (r % paired * operands + r / paired),
                         veorq_u8(vreinterpretq_u8_s32(x[r]), vdupq_n_u8(128)));
            }
        }
    }

    ONNXLITE_ALWAYS_INLINE void multiply(const uint8_t* gathered, int64_t panel, bool splits_loads) const {
        const int8_t* weights = job_.weights + (panel * job_.quads + first_quad_) * quad_bytes;
        uint32_t* const out = job_.sums + panel * panel_channels;
        const uint32_t* const start = first_quad_ == 0 ? job_.start + panel * panel_channels : out;
        const int64_t start_stride = first_quad_ == 0 ? 0 : job_.stride;
        Sums sums;
        load_sums(sums, start, start_stride, each_sum);

        const uint8_t* rows[operands];
        ONNXLITE_UNROLL
        for (int i = 0; i < operands; ++i) {
            rows[i] = gathered + 16 * i;
        }
        const int64_t turns = quads_ * paired >> 2;
        add_by_lane<Multiply, paired == 1>(sums, rows, {weights, turns, splits_loads},
                                           [&](int64_t at) { return at + 16 * operands; });
        const uint8_t* rest = gathered + turns * 16 * operands;
        for (int64_t quad = turns * (4 / paired); quad < quads_; ++quad, rest += 4) {
            add_quad(sums, weights + quad * quad_bytes, rest, each_sum);
        }
        store_sums(sums, out, each_sum);
    }

private:
    static constexpr int paired = Multiply::rows_per_operand;
    static constexpr int operands = Rows / paired;
    static constexpr int vectors = 4 * paired;
    static constexpr auto each_sum = std::make_integer_sequence<int, 4 * Rows>{};

    // Compilers keep the sums in registers only if every index is a constant from the start.
    using Sums = IVec[operands][vectors];
    template <int... I>
    using Each = std::integer_sequence<int, I...>;

    /// Only the last row of a tile can be missing.
    ONNXLITE_ALWAYS_INLINE int64_t row_at(int r) const {
        return r + 1 < Rows ? first_row_ + r : std::min(first_row_ + r, job_.row_count - 1);
    }

    /// Sum `I` is vector `I % 4` of row `I / 4`, while the sums are not crossed.
    template <int I>
    ONNXLITE_ALWAYS_INLINE static IVec& sum_at(Sums& sums) {
        return sums[I / 4 / paired][I % 4 * paired + I / 4 % paired];
    }

    /// Between four channels of each of two rows and two channels of both, either way.
    template <int I>
    ONNXLITE_ALWAYS_INLINE static void cross(Sums& sums) {
        if constexpr (paired == 2 && I / 4 % 2 == 0) {
            cross_halves(sum_at<I>(sums), sum_at<I + 4>(sums));
        }
    }

    template <int... I>
    ONNXLITE_ALWAYS_INLINE void load_sums(Sums& sums, const uint32_t* from, int64_t stride, Each<I...> /*all*/) const {
        ((sum_at<I>(sums) = load_int(from + row_at(I / 4) * stride + I % 4 * lanes)), ...);
        (cross<I>(sums), ...);
    }

    template <int... I>
    ONNXLITE_ALWAYS_INLINE void store_sums(Sums& sums, uint32_t* to, Each<I...> /*all*/) const {
        (cross<I>(sums), ...);
        (store_int(to + row_at(I / 4) * job_.stride + I % 4 * lanes, sum_at<I>(sums)), ...);
    }

    ONNXLITE_ALWAYS_INLINE static int32_t word_at(const uint8_t* from) {
        int32_t word = 0;
        std::memcpy(&word, from, sizeof word);
        return word;
    }

    /// Where fewer than four are `left`, the last stands in for the others.
    ONNXLITE_ALWAYS_INLINE static void load_four_quads(const uint8_t* const* rows, const int64_t* offsets, int64_t left,
                                                       IVec* to) {
        const int64_t first = offsets[0];
        if (left >= 4 && offsets[1] == first + 4 && offsets[2] == first + 8 && offsets[3] == first + 12) [[likely]] {
            ONNXLITE_UNROLL
            for (int r = 0; r < Rows; ++r) {
                to[r] = vreinterpretq_s32_u8(load_operand(rows[r] + first));
            }
            return;
        }
        const auto offset = [&](int64_t i) { return offsets[std::min(i, left - 1)]; };
        ONNXLITE_UNROLL
        for (int r = 0; r < Rows; ++r) {
            to[r] = IVec{word_at(rows[r] + first), word_at(rows[r] + offset(1)), word_at(rows[r] + offset(2)),
                         word_at(rows[r] + offset(3))};
        }
    }

    /// A quad that no turn takes. For I8MM it has no partner, and gets one of zeros.
    template <int... I>
    ONNXLITE_ALWAYS_INLINE static void add_quad(Sums& sums, const int8_t* weights, const uint8_t* inputs,
                                                Each<I...> /*all*/) {
        Operand x[operands];
        Operand w;
        (add_to_sum<I % operands, I / operands>(sums, x[I % operands], w, weights, inputs), ...);
    }

    template <int Row, int Vector>
    ONNXLITE_ALWAYS_INLINE static void add_to_sum(Sums& sums, Operand& x, Operand& w, const int8_t* weights,
                                                  const uint8_t* inputs) {
        if constexpr (Vector == 0) {
            x = load_operand(inputs + 16 * Row);
        }
        if constexpr (Row == 0 && paired == 2) {
            w = vreinterpretq_u8_u64(vmovl_u32(vreinterpret_u32_s8(vld1_s8(weights + 8 * Vector))));
        } else if constexpr (Row == 0) {
            w = load_operand(weights + 16 * Vector);
        }
        Multiply::template add<0>(sums[Row][Vector], w, x);
    }

    const PanelJob job_;  // A copy, which stores cannot change.
    int64_t first_row_;
    int64_t first_quad_;
    int64_t quads_;
};

/// Returns the rows that it has covered.
template <class Multiply, int Rows>
ONNXLITE_FLAT int64_t multiply_gathered_tile(const PanelJob& job, int64_t first_row, int64_t first_quad,
                                             bool splits_loads) {
    alignas(64) uint8_t gathered[4 * gathered_quads * Rows + 16];  // The last quads are loaded with what follows.
    const GatheredTile<Multiply, Rows> tile(job, first_row, first_quad);
    tile.gather(gathered);
    for (int64_t panel = 0, panels = job.panels; panel < panels; ++panel) {
        tile.multiply(gathered, panel, splits_loads);
    }
    return Rows;
}

template <class Multiply>
void multiply_gathered(const PanelJob& job) {
    const bool splits_loads = cpu_features().splits_loads;
    for (int64_t quad = 0; quad == 0 || quad < job.quads; quad += gathered_quads) {
        for (int64_t row = 0; row < job.row_count;) {
            // Seven or eight rows make two tiles of four, rather than one of six and a rest.
            const int64_t left = job.row_count - row;
            if (left >= 5 && left != 7 && left != 8) {
                row += multiply_gathered_tile<Multiply, 6>(job, row, quad, splits_loads);
            } else if (left >= 3) {
                row += multiply_gathered_tile<Multiply, 4>(job, row, quad, splits_loads);
            } else {
                row += multiply_gathered_tile<Multiply, Multiply::rows_per_operand>(job, row, quad, splits_loads);
            }
        }
    }
}

template <class Job>
void multiply_by_method(IntegerMethod method, const Job& job) {
    if (method == IntegerMethod::Matrix) {
        multiply_gathered<MatrixLanes>(job);
    } else if (method == IntegerMethod::DotProduct) {
        multiply_gathered<DotLanes>(job);
    } else {
        multiply_in_tiles<WideningQuads>(job);
    }
}

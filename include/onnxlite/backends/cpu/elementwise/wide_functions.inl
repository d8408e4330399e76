// The loops of wide_functions.hpp. They return false, having done nothing, where the plain loop is as good.

/// `count` fills whole vectors.
template <class Tag>
ONNXLITE_NOINLINE bool map_double_vectors(Tag /*tag*/, const EpilogueStep& step, const double* in, double* out,
                                          int64_t count) {
    const auto map = [&](const auto& function) {
        for (int64_t at = 0; at < count; at += wide_lanes) {
            const Doubles y = function(load_wide<Doubles>(in + at));
            std::memcpy(out + at, &y, sizeof y);
        }
        return true;
    };
    const Doubles low = splat_double(static_cast<double>(step.a));
    const Doubles high = splat_double(static_cast<double>(step.b));
    switch (step.op) {
        case EpilogueOp::Clamp:
            return map([&](Doubles x) { return clamp_doubles(x, low, high); });
        case EpilogueOp::Exp:
            return map([&](Doubles x) { return exp_of_doubles(x); });
        case EpilogueOp::Log:
            return map([&](Doubles x) { return log_of_doubles(x); });
        case EpilogueOp::Sigmoid:
            return map([&](Doubles x) { return 1.0 / (1.0 + exp_of_doubles(-x)); });
        case EpilogueOp::Tanh:
            return map([&](Doubles x) { return tanh_of_doubles(x); });
        default:
            return false;
    }
}

template <class Tag>
bool map_doubles(Tag tag, const EpilogueStep& step, const double* in, double* out, int64_t count) {
    if constexpr (wide_lanes > 1) {
        const int64_t whole = count / wide_lanes * wide_lanes;
        double rest[wide_lanes] = {};
        std::copy(in + whole, in + count, rest);
        if (map_double_vectors(tag, step, in, out, whole)) {
            map_double_vectors(tag, step, rest, rest, whole < count ? wide_lanes : 0);
            std::copy_n(rest, count - whole, out + whole);
            return true;
        }
    }
    return false;
}

/// `lanes` powers. Those that are no e^(b ln a) of finite numbers come from the plain function.
ONNXLITE_ALWAYS_INLINE Vec raise_lanes(Vec a, Vec b) {
    float bases[lanes];
    float exponents[lanes];
    float powers[lanes];
    double wide[2][lanes];
    store(bases, a);
    store(exponents, b);
    for (int i = 0; i < lanes; ++i) {
        wide[0][i] = static_cast<double>(bases[i]);
        wide[1][i] = static_cast<double>(exponents[i]);
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < lanes; i += wide_lanes) {
        const Doubles logarithm = log_of_normal(load_wide<Doubles>(wide[0] + i), Doubles{});
        const Doubles y = exp_of_doubles(logarithm * load_wide<Doubles>(wide[1] + i));
        std::memcpy(wide[0] + i, &y, sizeof y);
    }
    for (int i = 0; i < lanes; ++i) {
        powers[i] = static_cast<float>(wide[0][i]);
    }
    // The product with zero is NaN unless both are finite.
    if (!all_true(is_less(zeros(), mul_add(a + absolute(b), zeros(), a)))) [[unlikely]] {
        for (int i = 0; i < lanes; ++i) {
            const bool is_usual = bases[i] > 0 && std::isfinite(bases[i]) && std::isfinite(exponents[i]);
            powers[i] = is_usual ? powers[i] : combine_elements<BinaryOp::Pow>(bases[i], exponents[i]);
        }
    }
    return load(powers);
}

template <class Tag>
bool raise_floats(Tag /*tag*/, [[maybe_unused]] const CombineBlock& block) {
    if constexpr (wide_lanes > 2) {
        for (int64_t row = 0; row < block.rows; ++row) {
            const auto operand = [&](const BlockOperand& in, int64_t at) {
                const float* start = static_cast<const float*>(in.data) + row * in.row_stride;
                if (in.step == 0 || at + lanes <= block.columns) {
                    return in.step == 0 ? splat(*start) : load(start + at);
                }
                float rest[lanes];
                store(rest, splat(1.0F));
                std::copy(start + at, start + block.columns, rest);
                return load(rest);
            };
            float* out = static_cast<float*>(block.out) + row * block.columns;
            for (int64_t at = 0; at < block.columns; at += lanes) {
                store_up_to(out + at, raise_lanes(operand(block.in[0], at), operand(block.in[1], at)),
                            block.columns - at);
            }
        }
    }
    return wide_lanes > 2;
}

// The loops of unary.hpp.

template <UnaryOp Op>
ONNXLITE_ALWAYS_INLINE Vec map_lanes(Vec x, [[maybe_unused]] Vec low, [[maybe_unused]] Vec high) {
    if constexpr (Op == UnaryOp::Clamp) {
        return clamp(x, low, high);
    } else if constexpr (Op == UnaryOp::Floor) {
        const Vec nearest = round_even(x);
        return select(is_less(x, nearest), nearest - splat(1.0F), nearest);
    } else if constexpr (Op == UnaryOp::Ceil) {
        return -map_lanes<UnaryOp::Floor>(-x, low, high);
    } else if constexpr (Op == UnaryOp::Round) {
        return round_even(x);
    } else if constexpr (Op == UnaryOp::Softsign) {
        return x / (splat(1.0F) + absolute(x));
    } else if constexpr (Op == UnaryOp::Sin || Op == UnaryOp::Cos) {
        return sine_of_any<(Op == UnaryOp::Cos)>(x);
    } else if constexpr (Op == UnaryOp::Tan) {
        return tangent(x);
    } else if constexpr (Op == UnaryOp::Asin) {
        return arc_sine(x);
    } else if constexpr (Op == UnaryOp::Acos) {
        return arc_cosine(x);
    } else if constexpr (Op == UnaryOp::Atan) {
        return arc_tangent(x);
    } else if constexpr (Op == UnaryOp::Sinh) {
        return hyperbolic_sine(x);
    } else if constexpr (Op == UnaryOp::Cosh) {
        return hyperbolic_cosine(x);
    } else if constexpr (Op == UnaryOp::Asinh) {
        return area_sine(x);
    } else if constexpr (Op == UnaryOp::Acosh) {
        return area_cosine(x);
    } else if constexpr (Op == UnaryOp::Atanh) {
        return area_tangent(x);
    } else if constexpr (Op == UnaryOp::Expm1) {
        return exp_minus_one_of_any(x);
    } else {
        return log_one_plus_of_any(x);
    }
}

/// Only Clamp reads `low` and `high`.
template <UnaryOp Op, class Tag>
ONNXLITE_NOINLINE void map_floats(Tag /*tag*/, const float* in, float* out, int64_t count, float low, float high) {
    for (int64_t at = 0; at < count; at += lanes) {
        store_up_to(out + at, map_lanes<Op>(load_up_to(in + at, count - at), splat(low), splat(high)), count - at);
    }
}

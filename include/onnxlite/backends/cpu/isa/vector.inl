// The words of the vector vocabulary that are the same for every instruction set.

ONNXLITE_ALWAYS_INLINE Vec zeros() {
    return splat(0.0F);
}

/// A whole vector, or the `count` floats that are left of a row. `count` is not negative.
ONNXLITE_ALWAYS_INLINE Vec load_up_to(const float* from, int64_t count) {
    if (count >= lanes) [[likely]] {
        return load(from);
    }
    return load_first(from, static_cast<int>(count));
}

ONNXLITE_ALWAYS_INLINE void store_up_to(float* to, Vec v, int64_t count) {
    if (count >= lanes) [[likely]] {
        store(to, v);
    } else {
        store_first(to, v, static_cast<int>(count));
    }
}

/// Part of a vector loads nearly as quickly as a whole one, so one loop can take both with no branch. Elsewhere
/// `load_lanes` takes whole vectors only, and a kernel leaves the rest of a row to `load_up_to`. Stores always branch:
/// a masked one is slower where it misses the cache.
inline constexpr bool has_quick_masks = Tag::isa == Isa::Avx512;

/// So many of a row's `count` floats are within the reach of `load_lanes`.
ONNXLITE_ALWAYS_INLINE int64_t loadable_lanes(int64_t count) {
    return has_quick_masks ? count : count / lanes * lanes;
}

/// The lanes in the next vector of those, if `left` are left.
ONNXLITE_ALWAYS_INLINE int lanes_of(int64_t left) {
    return has_quick_masks && left < lanes ? static_cast<int>(left) : lanes;
}

ONNXLITE_ALWAYS_INLINE Vec load_lanes(const float* from, int count) {
    return has_quick_masks ? load_first(from, count) : load(from);
}

ONNXLITE_ALWAYS_INLINE Vec absolute(Vec v) {
    return from_bits(and_int(bits_of(v), splat_int(0x7FFFFFFF)));
}

/// `magnitude`, which must not be negative, with the sign of `sign`.
ONNXLITE_ALWAYS_INLINE Vec with_sign_of(Vec magnitude, Vec sign) {
    return from_bits(or_int(bits_of(magnitude), and_int(bits_of(sign), bits_of(splat(-0.0F)))));
}

/// Keeps NaN. Where `low` is above `high`, the result is `high`.
ONNXLITE_ALWAYS_INLINE Vec clamp(Vec v, Vec low, Vec high) {
    return minimum(high, maximum(low, v));
}

/// c0 + c1 x + c2 x^2 + ...
template <class... Floats>
ONNXLITE_ALWAYS_INLINE Vec polynomial([[maybe_unused]] Vec x, float c0, Floats... higher) {
    if constexpr (sizeof...(higher) == 0) {
        return splat(c0);
    } else {
        return mul_add(polynomial(x, higher...), x, splat(c0));
    }
}

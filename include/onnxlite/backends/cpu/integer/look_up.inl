// The loop of look_up.hpp.

/// `y` may be `x`.
template <class Tag>
ONNXLITE_NOINLINE void look_up_bytes(Tag tag, const uint8_t* table, const uint8_t* x, uint8_t* y, int64_t count) {
    int64_t at = 0;
    if constexpr (requires { look_up_vectors(tag, table, x, y, count); }) {
        at = look_up_vectors(tag, table, x, y, count);
    }
    for (; at < count; ++at) {
        y[at] = table[x[at]];
    }
}

// The words of the vocabulary that no other test reaches, as functions on arrays of `max_lanes` floats.

template <class Tag>
void round_floats(Tag /*tag*/, const float* in, float* rounded, float* through_int) {
    for (int64_t i = 0; i < max_lanes; i += lanes) {
        store(rounded + i, round_even(load(in + i)));
        store(through_int + i, to_float(to_int(clamp(load(in + i), splat(-1000.0F), splat(1000.0F)))));
    }
}

template <class Tag>
void widen_halves(Tag /*tag*/, const uint16_t* in, float* out) {
    for (int64_t i = 0; i < max_lanes; i += lanes) {
        store(out + i, load_half(in + i));
    }
}

template <class Tag>
float largest_float(Tag /*tag*/, const float* in) {
    float largest = -float_infinity;
    for (int64_t i = 0; i < max_lanes; i += lanes) {
        largest = std::max(largest, max_of_lanes(load(in + i)));
    }
    return largest;
}

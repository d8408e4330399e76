template <class Tag>
void rotate_head(const Rotation& rotation, const float* from, float* to, int64_t depth) {
    const auto [cos, sin, pairs, is_interleaved, second_angles] = rotation;
    for (int64_t i = 0; is_interleaved && i < pairs; ++i) {
        to[2 * i] = cos[i] * from[2 * i] - sin[i] * from[2 * i + 1];
        to[2 * i + 1] = sin[i] * from[2 * i] + cos[i] * from[2 * i + 1];
    }
    for (int64_t i = 0; !is_interleaved && i < pairs; i += lanes) {
        const int64_t count = pairs - i;
        const int64_t j = i + second_angles;
        const Vec first = load_up_to(from + i, count);
        const Vec second = load_up_to(from + pairs + i, count);
        store_up_to(to + i, load_up_to(cos + i, count) * first - load_up_to(sin + i, count) * second, count);
        store_up_to(to + pairs + i, load_up_to(sin + j, count) * first + load_up_to(cos + j, count) * second, count);
    }
    for (int64_t i = 2 * pairs; i < depth; ++i) {
        to[i] = from[i];
    }
}

template <class Tag>
RotationKernel rotation_kernel(Tag /*tag*/) {
    return rotate_head<Tag>;
}

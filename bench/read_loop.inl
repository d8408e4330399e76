// The bandwidth of memory: one stream of loads, and nothing else.

template <class Tag>
ONNXLITE_NOINLINE float read_loop(Tag /*tag*/, const uint32_t* words, int64_t count) {
    IVec seen = splat_int(0);
    for (int64_t line = 0; line < count; line += 16) {
        prefetch_far(words + line, block_prefetch_bytes);
        ONNXLITE_UNROLL
        for (int i = 0; i < 16; i += lanes) {
            seen = or_int(seen, load_int(words + line + i));
        }
    }
    return sum_of_lanes(to_float(seen));
}

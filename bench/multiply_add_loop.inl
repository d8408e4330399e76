// The processor's peak: independent multiply-adds on registers, and nothing else.

/// Returns how many multiply-adds of single floats it did.
template <class Tag>
ONNXLITE_NOINLINE double multiply_add_loop(Tag /*tag*/, int64_t turns) {
    constexpr int rows = vector_registers * 3 / 4;
    float values[rows][lanes] = {};
    benchmark::DoNotOptimize(&values[0][0]);
    benchmark::ClobberMemory();
    Tile<rows, 1> tile;
    tile.for_each([&](Vec& sum, int r, int /*column*/) { sum = load(values[r]); });
    for (int64_t turn = 0; turn < turns; ++turn) {
        tile.for_each([&](Vec& sum, int /*r*/, int /*column*/) { sum = mul_add(sum, splat(0.75F), splat(1.0F)); });
    }
    tile.for_each([&](const Vec& sum, int r, int /*column*/) { store(values[r], sum); });
    benchmark::ClobberMemory();
    return static_cast<double>(turns) * rows * lanes;
}

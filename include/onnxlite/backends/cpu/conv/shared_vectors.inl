// The loops of shared_vectors.hpp.

/// A tile has a register of sums and one of inputs for each of these.
inline constexpr int shared_tile_vectors = vector_registers >= 32 ? 7 : 5;

/// Vectors of pixels that lie `in_step` and `out_step` floats apart.
template <class Tag>
ONNXLITE_NOINLINE void convolve_shared_tile(Tag /*tag*/, const SharedVectors& job, const float* in, int64_t in_step,
                                            float* out, int64_t out_step) {
    const IVec channels = to_int(load(job.channels.sources));
    const IVec first_sources = to_int(load(job.inputs.sources));
    Vec sums[shared_tile_vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < shared_tile_vectors; ++i) {
        sums[i] = permute(load(job.bias), channels);
    }
    for (const SharedLoad& part : job) {
        Vec inputs[shared_tile_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < shared_tile_vectors; ++i) {
            inputs[i] = load(in + part.offset + i * in_step);
        }
        IVec sources = first_sources;
        const float* weights = part.weights;
        do {
            const Vec weight = permute(load(weights), channels);
            ONNXLITE_UNROLL
            for (int i = 0; i < shared_tile_vectors; ++i) {
                sums[i] = mul_add(permute(inputs[i], sources), weight, sums[i]);
            }
            sources = add_int(sources, splat_int(1));
            weights += job.weight_step;
        } while (weights != part.weights_end);
    }
    const Vec low = splat(job.head.low);
    const Vec high = splat(job.head.high);
    const int64_t count = job.results;
    ONNXLITE_UNROLL
    for (int i = 0; i < shared_tile_vectors; ++i) {
        store_up_to(out + i * out_step, clamp(sums[i], low, high), count);
    }
}

template <class Tag>
void convolve_in_shared_vectors(const ConvArgs& args, const PaddedBand& band) {
    const SharedVectors job(args, band, lanes);
    job.for_each_tile(shared_tile_vectors, [&](const float* in, int64_t in_step, float* out, int64_t out_step) {
        convolve_shared_tile(Tag{}, job, in, in_step, out, out_step);
    });
}

/// Null unless that is quicker than a vector for each pixel. With few lanes, permuting costs what it saves.
template <class Tag>
BandKernel shared_vector_kernel(Tag /*tag*/, [[maybe_unused]] const ConvArgs& args,
                                [[maybe_unused]] int64_t pixel_step) {
    if constexpr (lanes >= 8) {
        const int64_t pixels = pixels_per_vector(args, pixel_step, lanes);
        // Planes are summed in another order than a pixel's channels, so there the choice must not depend on how many
        // rows a caller takes at once.
        const int64_t rows = pixel_step == args.filter.inputs ? args.slide.y.out : 0;
        const bool fills_tiles = std::max(rows, args.slide.x.out / pixels) >= shared_tile_vectors;
        return pixels > 1 && fills_tiles ? convolve_in_shared_vectors<Tag> : nullptr;
    } else {
        return nullptr;
    }
}

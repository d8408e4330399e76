// The loops of shuffle_channels.hpp.

/// Fills those of the `count` channels from `channel` on whose sources lie in the vector that starts at `start`.
ONNXLITE_ALWAYS_INLINE void shuffle_window(const ShuffleArgs& given, int64_t channel, int64_t count, int64_t start) {
    const ShuffleArgs args = given;  // Stores of vectors may alias anything else.
    const int64_t available = std::min<int64_t>(args.in_channels - start, lanes);
    float places[lanes];
    bool is_first = true;  // The lanes of other windows hold nothing yet.
    for (int lane = 0; lane < lanes; ++lane) {
        const int64_t place = lane < count ? args.sources[channel + lane] - args.first_source - start : lanes;
        places[lane] = place >= 0 && place < available ? static_cast<float>(place) : -1.0F;
        is_first = is_first && place >= 0;
    }
    const Mask is_elsewhere = is_less(load(places), zeros());
    const IVec sources = to_int(load(places));
    for (int64_t pixel = 0; pixel < args.pixels; ++pixel) {
        float* out = args.out + pixel * args.out_channels + channel;
        const Vec moved = permute(load_up_to(args.in + pixel * args.in_channels + start, available), sources);
        store_up_to(out, is_first ? moved : select(is_elsewhere, load_up_to(out, count), moved), count);
    }
}

/// The images must come in the order of their sources.
template <class Tag>
void shuffle_channels(Tag /*tag*/, const ShuffleArgs& args) {
    for (int64_t channel = 0; channel < args.out_channels; channel += lanes) {
        const int64_t count = std::min<int64_t>(args.out_channels - channel, lanes);
        for (int64_t done = 0; done < args.in_channels;) {
            int64_t start = args.in_channels;
            for (int64_t lane = 0; lane < count; ++lane) {
                const int64_t source = args.sources[channel + lane] - args.first_source;
                start = source >= done ? std::min(start, source) : start;
            }
            if (start < args.in_channels) {
                shuffle_window(args, channel, count, start);
            }
            done = start + lanes;
        }
    }
}

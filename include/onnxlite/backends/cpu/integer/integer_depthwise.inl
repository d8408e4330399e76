// The loops of integer_depthwise.hpp, for any kind of `Words`.

struct FloatWords {
    static constexpr int lines = 1;              ///< In a word.
    static constexpr int channels = byte_lanes;  ///< That `spread` reads from each line.

    ONNXLITE_ALWAYS_INLINE static IVec padding(int32_t zero) { return bits_of(splat(static_cast<float>(zero))); }

    ONNXLITE_ALWAYS_INLINE static void spread(const uint8_t* const* from, uint8_t flip, uint32_t* to) {
        IVec codes[byte_vectors];
        widen_bytes(*from, flip, codes);
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            store_int(to + i * lanes, bits_of(to_float(codes[i])));
        }
    }

    // A sum begins as `first`, and `last` makes it `start` plus its products.
    ONNXLITE_ALWAYS_INLINE static Vec first(IVec /*start*/) { return zeros(); }
    ONNXLITE_ALWAYS_INLINE static IVec last(Vec sum, IVec start) { return add_int(start, to_int(sum)); }

    ONNXLITE_ALWAYS_INLINE static void add(Vec& sum, IVec x, IVec w) { sum = mul_add(from_bits(x), from_bits(w), sum); }
};

template <class Words>
class DepthwiseRuns {
public:
    ONNXLITE_ALWAYS_INLINE explicit DepthwiseRuns(const IntegerDepthwiseJob& job)
        : job_(job),
          slide_(*job.slide),
          end_(job.x + slide_.in_pixels() * job.pitch),
          line_count_(slide_.z.kernel * slide_.y.kernel),
          groups_(divide_up(line_count_, Words::lines)),
          slot_words_(std::min<int64_t>(job.pitch, Words::channels)) {
        std::memset(zeros_, job.coding.zero ^ job.coding.flip, sizeof zeros_);
    }

    ONNXLITE_ALWAYS_INLINE void compute() {
        int64_t left = job_.pixel % slide_.x.out;
        LinePlace place = slide_.place_of(job_.pixel / slide_.x.out);
        for (int64_t row = 0; row < job_.pixels;) {
            const int64_t run = std::min({job_.pixels - row, slide_.x.out - left, IntegerConvLayout::depthwise_run});
            const DepthwiseSlots slots = DepthwiseSlots::of(slide_.x, run);
            locate_lines(place);
            for (int64_t first = 0; first < job_.channels; first += Words::channels) {
                spread_lines(slots, left, job_.channel + first);
                for (int64_t at = first; at < std::min(job_.channels, first + Words::channels); at += across * lanes) {
                    multiply(slots, job_.buffer + (at - first), at, job_.sums + row * integer_sums_stride + at);
                }
            }
            row += run;
            left += run;
            if (left == slide_.x.out) {
                left = 0;
                place = slide_.next_line(place);
            }
        }
    }

private:
    /// The vectors of channels in a tile. NEON takes a whole panel, since each pixel's address costs it an instruction.
    static constexpr int across = Tag::isa == Isa::Neon ? panel_channels / lanes : 1;

    ONNXLITE_ALWAYS_INLINE void locate_lines(const LinePlace& place) {
        const uint8_t** line = lines_;
        for (int64_t z = 0; z < slide_.z.kernel; ++z) {
            for (int64_t y = 0; y < slide_.y.kernel; ++y) {
                const bool is_inside =
                    slide_.z.contains(slide_.z.source(place.z, z)) && slide_.y.contains(slide_.y.source(place.y, y));
                *line++ = is_inside ? job_.x + slide_.source_line(place, z, y) * slide_.x.in * job_.pitch : nullptr;
            }
        }
    }

    /// Whatever is written beyond a slot is either written again or never counts.
    ONNXLITE_ALWAYS_INLINE void spread_lines(const DepthwiseSlots& slots, int64_t left, int64_t channel) const {
        uint32_t* to = job_.buffer;
        for (int64_t line = 0; line < line_count_; line += Words::lines) {
            for (int64_t segment = 0; segment < slots.segments; ++segment, to += slots.count * slot_words_) {
                const int64_t position = slide_.x.source(left, segment);
                const TapRange inside = slots.inside(position, slide_.x.in);
                pad(to, inside.first);
                if (inside.count() > 0) {
                    // Whole pixels that lie side by side are one run of bytes.
                    const bool is_flat = slots.step == 1 && slot_words_ == job_.pitch;
                    spread(line, (position + inside.first * slots.step) * job_.pitch + channel,
                           is_flat ? Words::channels : slots.step * job_.pitch, to + inside.first * slot_words_,
                           is_flat ? Words::channels : slot_words_, inside.count() * slot_words_);
                }
                pad(to + inside.last * slot_words_, slots.count - inside.last);
            }
        }
    }

    ONNXLITE_ALWAYS_INLINE void pad(uint32_t* to, int64_t slots) const {
        const IVec words = Words::padding(job_.coding.zero);
        for (int64_t at = 0; at < slots * slot_words_; at += lanes) {
            store_int(to + at, words);
        }
    }

    /// Fills `count` words, from byte `first` of the lines from `line` on.
    ONNXLITE_ALWAYS_INLINE void spread(int64_t line, int64_t first, int64_t in_step, uint32_t* to, int64_t out_step,
                                       int64_t count) const {
        const uint8_t* starts[Words::lines];
        int64_t masks[Words::lines];  // A line of padding stays where it is.
        int64_t room = std::numeric_limits<int64_t>::max();
        ONNXLITE_UNROLL
        for (int i = 0; i < Words::lines; ++i) {
            const bool is_inside = line + i < line_count_ && lines_[line + i] != nullptr;
            starts[i] = is_inside ? lines_[line + i] + first : zeros_;
            masks[i] = is_inside ? -1 : 0;
            room = is_inside ? end_ - starts[i] : room;
        }
        const uint8_t flip = job_.coding.flip;
        const uint8_t* from[Words::lines];
        int64_t in = 0;
        int64_t out = 0;
        for (; out < count && in <= room - Words::channels; in += in_step, out += out_step) {
            ONNXLITE_UNROLL
            for (int i = 0; i < Words::lines; ++i) {
                from[i] = starts[i] + (in & masks[i]);
            }
            Words::spread(from, flip, to + out);
        }
        for (; out < count; in += in_step, out += out_step) {  // A whole vector would reach past the end of the input.
            uint8_t copies[Words::lines][Words::channels] = {};
            const uint8_t* copied[Words::lines];
            for (int i = 0; i < Words::lines; ++i) {
                copy_few_bytes<Words::channels>(copies[i], starts[i] + (in & masks[i]), room - in);
                copied[i] = copies[i];
            }
            Words::spread(copied, flip, to + out);
        }
    }

    /// `across` vectors of channels, for all pixels of a run.
    ONNXLITE_ALWAYS_INLINE void multiply(const DepthwiseSlots& slots, const uint32_t* words, int64_t channel,
                                         uint32_t* out) const {
        constexpr int tile = IntegerConvLayout::depthwise_tile / (across > 1 ? 2 : 1);
        const int64_t taps = slide_.x.kernel;
        const int64_t pixel_step = slots.per_pixel * slot_words_;
        const int64_t tap_step = slots.per_tap * slot_words_;
        const int64_t group_step = slots.segments * slots.count * slot_words_;
        const int64_t groups = groups_;
        const int8_t* const panel =
            job_.weights + channel / panel_channels * groups * taps * quad_bytes + channel % panel_channels * 4;
        IVec start[across];
        ONNXLITE_UNROLL
        for (int v = 0; v < across; ++v) {
            start[v] = load_int(job_.start + channel + v * lanes);
        }
        for (int64_t pixel = 0; pixel < slots.pixels; pixel += tile) {
            decltype(Words::first(*start)) sums[tile * across];
            ONNXLITE_UNROLL
            for (int i = 0; i < tile * across; ++i) {
                sums[i] = Words::first(start[i % across]);
            }
            const int8_t* weights = panel;
            for (int64_t group = 0; group < groups; ++group) {
                const uint32_t* x = words + group * group_step + pixel * pixel_step;
                for (int64_t tap = 0; tap < taps; ++tap, x += tap_step, weights += quad_bytes) {
                    ONNXLITE_UNROLL
                    for (int i = 0; i < tile * across; ++i) {
                        const int at = i % across * lanes;
                        Words::add(sums[i], load_int(x + i / across * pixel_step + at),
                                   bits_of(load_bytes(weights + 4 * at)));
                    }
                }
            }
            ONNXLITE_UNROLL
            for (int i = 0; i < tile * across; ++i) {
                store_int(out + (pixel + i / across) * integer_sums_stride + i % across * lanes,
                          Words::last(sums[i], start[i % across]));
            }
        }
    }

    // Copies, since stores of vectors may alias anything else.
    const IntegerDepthwiseJob job_;
    const Slide slide_;
    const uint8_t* end_;
    int64_t line_count_;
    int64_t groups_;
    int64_t slot_words_;
    uint8_t zeros_[Words::channels];
    const uint8_t* lines_[IntegerWeightShape::most_depthwise_taps];  ///< Under the window. Padding is null.
};

template <class Words>
ONNXLITE_NOINLINE void multiply_depthwise(const IntegerDepthwiseJob& job) {
    DepthwiseRuns<Words>(job).compute();
}

template <class Tag>
void multiply_depthwise_floats(Tag /*tag*/, [[maybe_unused]] const IntegerDepthwiseJob& job) {
    if constexpr (Tag::isa != Isa::Avx2 && Tag::isa != Isa::Avx512) {
        multiply_depthwise<FloatWords>(job);
    }
}

// Packs 8-bit weights into the form that integer_weights.hpp describes.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_bundler.hpp"
#include "onnxlite/backends/cpu/integer/winograd_weights.hpp"

namespace onnxlite::detail {

/// A panel's quads and their split-off parts, then two rounds of bundles, then the quad that each part comes from.
constexpr int64_t integer_packing_scratch(const IntegerWeightShape& shape) {
    return shape.quads() * (2 * quad_bytes + 4 * int64_t{sizeof(QuadBundle)} + 2);
}

template <class = void>
class IntegerPacker {
public:
    IntegerPacker(const IntegerWeightShape& shape, IntegerMethod method, std::byte* packed, std::byte* scratch)
        : shape_(shape),
          method_(method),
          quad_count_(static_cast<int32_t>(shape.quads())),
          panels_(reinterpret_cast<IntegerPanel*>(packed)),
          sources_(reinterpret_cast<uint16_t*>(packed + shape.sources_at())),
          winograd_(packed + shape.winograd_at()),
          weights_(packed + shape.weights_at()),
          quads_(reinterpret_cast<int8_t*>(scratch)),
          bundles_(reinterpret_cast<QuadBundle*>(quads_ + 2 * shape.quads() * quad_bytes)),
          split_from_(reinterpret_cast<uint16_t*>(bundles_ + 4 * shape.quads())) {}

    void pack(const IntegerWeightSource& source) {
        const uint8_t lines_per_word = shape_.is_depthwise ? depthwise_lines_per_word(source) : 0;
        bool has_zeros = false;
        for (int64_t index = 0; index < shape_.panels(); ++index) {
            const int64_t in_group = index % shape_.panels_per_group() * panel_channels;
            const int64_t column = index / shape_.panels_per_group() * shape_.columns + in_group;
            const auto count = static_cast<int>(std::min<int64_t>(shape_.columns - in_group, panel_channels));
            if (shape_.is_depthwise) {
                pack_depthwise(panels_[index], source, column, count, lines_per_word);
            } else {
                pack_panel(panels_[index], source, column, count);
            }
            has_zeros = has_zeros || panels_[index].has_zeros;
        }
        if (has_zeros) {
            pack_ones(panels_[shape_.panels()]);
        } else if (shape_.suits_winograd && is_of_wide_x86(method_)) {
            pack_winograd_weights(shape_, source, winograd_);
            panels_->has_winograd_form = true;
        }
    }

    /// The room for split quads that was not needed comes after these.
    int64_t bytes_used() const {
        return panels_->has_winograd_form ? shape_.bytes() : shape_.weights_at() + next_ * quad_bytes;
    }

private:
    static constexpr int64_t most_word_taps = 49;

    int8_t* quad(int64_t index) const { return quads_ + index * quad_bytes; }

    uint8_t depthwise_lines_per_word(const IntegerWeightSource& source) const {
        bool fits_bytes = method_ == IntegerMethod::DotProduct || method_ == IntegerMethod::Matrix;
        for (int64_t column = 0; column < shape_.columns && fits_bytes; ++column) {
            fits_bytes = source.zero(column) == 0;
        }
        return fits_bytes ? 4 : is_of_wide_x86(method_) ? 2 : 1;
    }

    void pack_depthwise(IntegerPanel& panel, const IntegerWeightSource& source, int64_t column, int count,
                        uint8_t lines_per_word) {
        panel = {};
        panel.first = next_;
        panel.lines_per_word = lines_per_word;
        std::memset(quads_, 0, static_cast<size_t>(quad_count_) * quad_bytes);
        const int64_t across = shape_.kernel_x;
        const int size = 4 / lines_per_word;
        for (int64_t tap = 0; tap < quad_count_; ++tap) {
            const int64_t line = tap / across;
            int8_t* to = quad(line / lines_per_word * across + tap % across) + line % lines_per_word * size;
            for (int i = 0; i < count; ++i, to += 4) {
                const int32_t weight = source.signed_byte(source.bytes[(column + i) * source.column_stride + tap]) -
                                       source.zero(column + i);
                if (const auto real = static_cast<float>(weight); size == 4) {
                    std::memcpy(to, &real, sizeof real);
                } else {  // The low byte comes first.
                    to[size - 1] = static_cast<int8_t>(weight >> 8);
                    to[0] = static_cast<int8_t>(weight);
                }
                panel.sums[i] += static_cast<uint32_t>(weight);
            }
        }
        for (int32_t index = 0; index < divide_up(quad_count_ / across, lines_per_word) * across; ++index) {
            append(quad(index), index);
        }
    }

    void pack_panel(IntegerPanel& panel, const IntegerWeightSource& source, int64_t column, int count) {
        panel = {};
        std::memset(quads_, 0, static_cast<size_t>(quad_count_) * quad_bytes);
        const bool has_rows =
            source.column_stride == 1 && count == panel_channels && shape_.taps() == 1 && shape_.channels % 4 == 0;
        const bool has_columns = source.channel_stride == shape_.taps() && count == panel_channels &&
                                 shape_.channels % 4 == 0 && !shape_.joins_taps && shape_.taps() <= most_word_taps;
        if (has_rows) {
            interleave_rows(source, source.bytes + column);
        } else if (has_columns) {
            interleave_columns(source, source.bytes + column * source.column_stride);
        }
        for (int i = 0; i < count; ++i) {
            if (!has_rows && !has_columns) {
                gather_column(source, source.bytes + (column + i) * source.column_stride, quads_ + 4 * i);
            }
            panel.zeros[i] = static_cast<uint32_t>(source.zero(column + i));
            panel.has_zeros = panel.has_zeros || panel.zeros[i] != 0;
        }
        finish_panel(panel);
    }

    /// Zeros stay where a run is padded.
    void pack_ones(IntegerPanel& panel) {
        static constexpr uint8_t ones[4] = {1, 1, 1, 1};
        panel = {};
        std::memset(quads_, 0, static_cast<size_t>(quad_count_) * quad_bytes);
        const int64_t run = shape_.taps_per_run() * shape_.channels;
        for (int64_t index = 0; index < quad_count_; ++index) {
            const int64_t left = run - index % shape_.quads_per_run() * 4;
            std::memcpy(quad(index), ones, static_cast<size_t>(std::min<int64_t>(left, 4)));
        }
        finish_panel(panel);
    }

    /// For a matrix whose columns lie side by side. Compilers turn the loop of a fixed length into vector code.
    void interleave_rows(const IntegerWeightSource& source, const uint8_t* from) const {
        const uint8_t flip = source.flip;
        for (int64_t index = 0; index < quad_count_; ++index) {
            uint8_t rows[4][panel_channels];
            uint8_t weights[quad_bytes];
            for (int row = 0; row < 4; ++row) {
                std::memcpy(rows[row], from + (4 * index + row) * source.channel_stride, panel_channels);
                prefetch_far(from, (4 * index + row) * source.channel_stride + 4 * panel_channels);
            }
            for (int i = 0; i < panel_channels; ++i) {
                ONNXLITE_UNROLL
                for (int row = 0; row < 4; ++row) {
                    weights[4 * i + row] = rows[row][i] ^ flip;
                }
            }
            std::memcpy(quad(index), weights, sizeof weights);
        }
    }

    /// For a filter whose columns each hold their channels and taps together. Four channels of a column are as many
    /// words as there are taps, and the bytes are picked from those for all columns at once.
    void interleave_columns(const IntegerWeightSource& source, const uint8_t* from) const {
        const int64_t taps = shape_.taps();
        const int64_t groups = shape_.quads_per_run();
        const int64_t stride = source.column_stride;
        const uint32_t flips = source.flip * 0x01010101U;
        uint32_t words[most_word_taps][panel_channels];
        for (int64_t group = 0; group < groups; ++group) {
            for (int64_t word = 0; word < taps; ++word) {
                prefetch_far(from, panel_channels * stride + (group * taps + word) * quad_bytes);
                ONNXLITE_UNROLL
                for (int i = 0; i < panel_channels; ++i) {
                    words[word][i] = gather_word(from + i * stride + 4 * (group * taps + word), 1) ^ flips;
                }
            }
            for (int64_t tap = 0; tap < taps; ++tap) {
                uint32_t weights[panel_channels];
                for (int i = 0; taps == 1 && i < panel_channels; ++i) {
                    weights[i] = words[0][i];
                }
                for (int i = 0; taps > 1 && i < panel_channels; ++i) {
                    const auto byte = [&](int64_t at) {
                        return words[at >> 2][i] >> (static_cast<int>(at & 3) * 8) & 0xFFU;
                    };
                    weights[i] =
                        byte(tap) | byte(taps + tap) << 8 | byte(2 * taps + tap) << 16 | byte(3 * taps + tap) << 24;
                }
                std::memcpy(quad(tap * groups + group), weights, sizeof weights);
            }
        }
    }

    void gather_column(const IntegerWeightSource& source, const uint8_t* from, int8_t* to) const {
        const int64_t stride = source.channel_stride;
        const int64_t channels = shape_.channels;
        const uint32_t flips = source.flip * 0x01010101U;
        for (int64_t tap = 0; tap < shape_.taps(); ++tap) {
            int8_t* run = to + tap / shape_.taps_per_run() * shape_.quads_per_run() * quad_bytes;
            const int64_t start = tap % shape_.taps_per_run() * channels;
            int64_t channel = 0;
            for (; start == 0 && channel + 4 <= channels; channel += 4) {
                const uint32_t word = gather_word(from + channel * stride + tap, stride) ^ flips;
                std::memcpy(run + channel * panel_channels, &word, sizeof word);
            }
            for (; channel < channels; ++channel) {
                const int64_t at = start + channel;
                run[at / 4 * quad_bytes + at % 4] = source.signed_byte(from[channel * stride + tap]);
            }
        }
    }

    static uint32_t gather_word(const uint8_t* from, int64_t stride) {
        uint32_t word = 0;
        if (stride == 1) {
            std::memcpy(&word, from, sizeof word);
            return word;
        }
        return from[0] | uint32_t{from[stride]} << 8 | uint32_t{from[2 * stride]} << 16 |
               uint32_t{from[3 * stride]} << 24;
    }

    /// Adds the packed quads from `first` on to the sums of their channels.
    void sum_weights(int64_t first, uint32_t (&totals)[panel_channels]) const {
        constexpr int64_t quads_per_pass = 128;  // As many as 16 bits can add up.
        constexpr int pairs = quad_bytes / 2;
        for (; first < next_; first += quads_per_pass) {
            const int64_t count = std::min(quads_per_pass, next_ - first);
            uint16_t sums[pairs] = {};
            for (int64_t index = first; index < first + count; ++index) {
                uint16_t weights[pairs];
                std::memcpy(weights, weights_ + index * quad_bytes, sizeof weights);
                ONNXLITE_UNROLL_BY(4)
                for (int i = 0; i < pairs; ++i) {
                    const auto raised = static_cast<uint16_t>(weights[i] ^ 0x8080U);  // Each by 128.
                    sums[i] = static_cast<uint16_t>(sums[i] + (raised & 0xFFU) + (raised >> 8));
                }
            }
            for (int i = 0; i < pairs; ++i) {
                totals[i / 2] += static_cast<uint32_t>(sums[i] - 256 * count);
            }
        }
    }

    void finish_panel(IntegerPanel& panel) {
        panel.first = next_;
        if (method_ == IntegerMethod::Bundles) {
            append_bundles(panel, bundle_leftovers(form_bundles()));
        } else {
            for (int32_t index = 0; index < quad_count_; ++index) {
                append(quad(index), index);
            }
        }
        sum_weights(panel.first, panel.sums);
        if (ONNXLITE_HAS_NEON && method_ == IntegerMethod::Matrix) {
            pair_quads(weights_ + panel.first * quad_bytes);
        }
    }

    /// Each two quads become the eight weights of one channel after those of another. An odd one stays as it is.
    void pair_quads(std::byte* to) const {
        for (int64_t index = 0; index + 1 < quad_count_; index += 2) {
            for (int i = 0; i < quad_bytes; i += 4, to += 8) {
                std::memcpy(to, quad(index) + i, 4);
                std::memcpy(to + 4, quad(index + 1) + i, 4);
            }
        }
    }

    void append_bundles(IntegerPanel& panel, int32_t count) {
        for (int number = 0; number < bundle_kind_count; ++number) {
            const BundleKind kind = bundle_kinds[number];
            const int64_t first = next_;
            for (const QuadBundle* bundle = bundles_; bundle != bundles_ + count; ++bundle) {
                for (int i = 0; bundle->size == kind.size && bundle->is_centred == kind.is_centred && i < kind.size;
                     ++i) {
                    const int32_t index = bundle->quads[i];
                    append(quad(index), index < quad_count_ ? index : split_from_[index - quad_count_]);
                }
            }
            panel.bundles[number] = static_cast<int32_t>(next_ - first) / kind.size;
            if (kind.is_centred) {
                sum_weights(first, panel.centred_sums);
            }
        }
    }

    int32_t form_bundles() {
        QuadBundler bundler(bundles_, false);
        int32_t end = quad_count_;
        for (int32_t index = 0; index < end; ++index) {
            QuadLoad load;
            if (!load.measure(quad(index))) {
                split_from_[end - quad_count_] = static_cast<uint16_t>(index);
                split(quad(index), quad(end++));
                load.measure(quad(index));
            }
            bundler.add(index, load);
        }
        return bundler.count();
    }

    /// Empties the bundles of one or two quads into centred ones, and returns the new count.
    int32_t bundle_leftovers(int32_t count) {
        QuadBundler bundler(bundles_ + count, true);
        for (QuadBundle* bundle = bundles_; bundle != bundles_ + count; ++bundle) {
            while (bundle->size > 0 && bundle->size <= 2) {
                const int32_t index = bundle->quads[--bundle->size];
                QuadLoad load;
                load.measure(quad(index));
                load.centre();
                bundler.add(index, load);
            }
        }
        return count + bundler.count();
    }

    /// Moves the excess of each pair into a new quad, which is safe and mostly zeros.
    static void split(int8_t* weights, int8_t* rest) {
        for (int i = 0; i < quad_bytes; i += 2) {
            const int sum = weights[i] + weights[i + 1];
            const int excess = sum - std::clamp(sum, -128, 128);
            rest[i] = 0;
            rest[i + 1] = static_cast<int8_t>(excess);
            weights[i + 1] = static_cast<int8_t>(weights[i + 1] - excess);
        }
    }

    void append(const void* weights, int32_t source) {
        std::memcpy(weights_ + next_ * quad_bytes, weights, quad_bytes);
        sources_[next_++] = static_cast<uint16_t>(source);
    }

    IntegerWeightShape shape_;
    IntegerMethod method_;
    int32_t quad_count_;
    IntegerPanel* panels_;
    uint16_t* sources_;
    std::byte* winograd_;
    std::byte* weights_;
    int8_t* quads_;
    QuadBundle* bundles_;
    uint16_t* split_from_;
    int64_t next_ = 0;
};

}  // namespace onnxlite::detail

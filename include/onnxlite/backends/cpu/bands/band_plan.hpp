// Cuts a chain of layers into bands of rows, so that what one layer gives the next stays in the second-level cache.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"

namespace onnxlite::detail {

inline constexpr int most_band_layers = 6;

/// A smaller image between two layers, in floats, stays in the cache anyway. Bands pay sooner with several threads than
/// with one, since they also keep an image from moving between cores.
inline constexpr int64_t least_banded_floats = 1 << 15;

/// Each gives an output the same bits whichever band it falls in. Winograd's methods would not.
enum class BandMethod : uint8_t { Direct, FewChannels, Half, Depthwise, MaxPool };

struct BandLayer {
    BandMethod method = BandMethod::Direct;
    Slide slide = {};
    FilterShape filter = {};
    ConvFinish finish = {};
    int64_t channels = 0;  ///< Of its output.
    int64_t buffer = 0;    ///< Where that lies in the scratch memory, in floats. The last layer has none.

    constexpr int64_t row_floats() const { return slide.x.out * channels; }

    /// The rows of its input that some rows of its output read.
    constexpr TapRange rows_under(const TapRange& rows) const {
        const SlideAxis& y = slide.y;
        return {std::max<int64_t>(y.source(rows.first), 0), std::min(y.source(rows.last - 1, y.kernel - 1) + 1, y.in)};
    }

    /// The most of those for `count` rows.
    constexpr int64_t most_rows_under(int64_t count) const {
        return std::min(slide.y.source(count - 1, slide.y.kernel - 1) + slide.y.pad + 1, slide.y.in);
    }

    constexpr int64_t kernel_scratch(int threads) const {
        if (method == BandMethod::Half) {
            return threads * half_conv_scratch(slide, filter);
        }
        const ConvMethod dense = method == BandMethod::Direct ? ConvMethod::Direct : ConvMethod::Banded;
        return method <= BandMethod::FewChannels ? conv_scratch(dense, slide, filter, threads) : 0;
    }
};

/// What a worker remembers between bands, at the start of its scratch memory.
struct BandProgress {
    int64_t next_band = -1;
    TapRange held[most_band_layers] = {};  ///< The rows that each layer's buffer has.
};

struct BandPlan {
    InlineVector<BandLayer, most_band_layers> layers;
    int64_t rows = 0;           ///< Of the last layer, in a band. With none, the layers run whole, one by one.
    int64_t kernel_buffer = 0;  ///< The scratch memory of the layers' own kernels.
    int64_t floats = 0;         ///< Of all scratch memory, for each worker if there are bands.

    /// Works out all else from the layers' sizes.
    ONNXLITE_COLD constexpr void lay_out(int threads) {
        rows = repays_bands(threads) ? fitting_rows(threads) : 0;
        kernel_buffer = rows > 0 ? place_bands() : place_whole_images();
        floats = kernel_buffer;
        for (const BandLayer& layer : layers) {
            floats = std::max(floats, kernel_buffer + layer.kernel_scratch(rows > 0 ? 1 : threads));
        }
    }

private:
    constexpr bool repays_bands(int threads) const {
        int64_t largest = 0;
        int64_t reach = 1;  // The rows of the first layer that one of the last depends on,
        int64_t step = 1;   // and the further ones for each more.
        for (int i = layers.size() - 1; i >= 0; --i) {
            const BandLayer& layer = layers[i];
            const int64_t last = layer.slide.y.out - 1;
            if (last < 0 || layer.rows_under({0, 1}).count() <= 0 || layer.rows_under({last, last + 1}).count() <= 0) {
                return false;
            }
            if (i > 0) {
                largest = std::max(largest, layers[i - 1].slide.out_lines() * layers[i - 1].row_floats());
                reach = layer.most_rows_under(reach);
                step = std::min(step * layer.slide.y.stride, layer.slide.y.in);
            }
        }
        // Where one thread's rows end and the next one's begin, both compute what they share.
        const bool shares_well = layers.back().slide.out_lines() >= int64_t{4} * threads &&
                                 4 * (reach - step) * (threads - 1) <= layers[0].slide.out_lines();
        return largest >= least_banded_floats && (threads == 1 || shares_well);
    }

    constexpr int64_t fitting_rows(int threads) const {
        constexpr int64_t floats_per_band = 1 << 16;  // Half of a second-level cache of 512 KB.
        const Slide& last = layers.back().slide;
        int64_t floats_per_image = 1;
        for (int i = 0; i + 1 < layers.size(); ++i) {
            floats_per_image += layers[i].slide.y.out * layers[i].row_floats();
        }
        const int64_t for_threads = threads == 1 ? 1 : divide_up(int64_t{4} * threads, last.batch);
        const int64_t bands = std::max(divide_up(floats_per_image, floats_per_band), for_threads);
        // Depthwise layers compute several lines together.
        return round_up(divide_up(last.y.out, bands), std::max<int64_t>(most_column_lines / last.y.stride, 1));
    }

    /// Returns the end of the buffers.
    constexpr int64_t place_bands() {
        int64_t end = round_up(int64_t{sizeof(BandProgress) / sizeof(float)}, max_lanes);
        int64_t count = rows;
        for (int i = layers.size() - 2; i >= 0; --i) {
            count = layers[i + 1].most_rows_under(count);
            layers[i].buffer = end;
            end += round_up(count * layers[i].row_floats(), max_lanes);
        }
        return end;
    }

    /// Two places take turns.
    constexpr int64_t place_whole_images() {
        int64_t sizes[2] = {};
        for (int i = 0; i + 1 < layers.size(); ++i) {
            const int64_t size = layers[i].slide.out_pixels() * layers[i].channels;
            sizes[i % 2] = std::max(sizes[i % 2], round_up(size, max_lanes));
        }
        for (int i = 0; i + 1 < layers.size(); ++i) {
            layers[i].buffer = i % 2 * sizes[0];
        }
        return sizes[0] + sizes[1];
    }
};

}  // namespace onnxlite::detail

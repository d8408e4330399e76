// Runs a BandPlan. Each layer goes to the kernel that it would have alone, as an image of a few rows.
#pragma once

#include "onnxlite/backends/cpu/bands/band_plan.hpp"
#include "onnxlite/backends/cpu/pool/pool.hpp"

namespace onnxlite::detail {

struct BandArgs {
    const float* in = nullptr;
    int64_t in_stride = 0;
    bool is_channels_first = false;  ///< As in ChannelsLastConv.
    const float* weights[most_band_layers] = {};
    ProductOutput outs[most_band_layers] = {};  ///< Only the last has its `data`.
    float* scratch = nullptr;
    Isa isa = Isa::Scalar;
    Workers workers = {};
};

ONNXLITE_LAZY
class BandRunner {
public:
    BandRunner(const BandPlan& plan, const BandArgs& args) : plan_(plan), args_(args), last_(plan.layers.size() - 1) {}

    void run() const {
        if (plan_.rows == 0) {
            return run_whole_images();
        }
        for (int worker = 0; worker < args_.workers.count; ++worker) {
            const BandProgress fresh;
            std::memcpy(args_.scratch + worker * plan_.floats, &fresh, sizeof fresh);
        }
        const Slide& slide = plan_.layers.back().slide;
        const int64_t bands = divide_up(slide.y.out, plan_.rows);
        args_.workers.for_each(slide.batch * bands, [&](int64_t band, int worker) {
            float* scratch = args_.scratch + worker * plan_.floats;
            BandProgress progress;
            if (band % bands != 0) {
                std::memcpy(static_cast<void*>(&progress), scratch, sizeof progress);
            }
            progress = progress.next_band == band ? progress : BandProgress{};
            const int64_t first = band % bands * plan_.rows;
            run_band(band / bands, {first, std::min(first + plan_.rows, slide.y.out)}, progress.held, scratch);
            progress.next_band = band + 1;
            std::memcpy(scratch, &progress, sizeof progress);
        });
    }

private:
    void run_whole_images() const {
        for (int i = 0; i <= last_; ++i) {
            ConvArgs conv = whole_layer(i, args_.scratch);
            conv.workers = args_.workers;
            run_layer(i, conv);
        }
    }

    /// Goes back through the layers to find the rows that each must add, and then forward to compute them.
    void run_band(int64_t image, const TapRange& rows, TapRange* held, float* scratch) const {
        TapRange fresh[most_band_layers];
        fresh[last_] = rows;
        int first = last_;
        for (; first > 0 && fresh[first].count() > 0; --first) {
            const BandLayer& source = plan_.layers[first - 1];
            const TapRange needed = plan_.layers[first].rows_under(fresh[first]);
            const int64_t kept = std::max<int64_t>(held[first - 1].last - needed.first, 0);
            if (kept > 0) {
                float* buffer = scratch + source.buffer;
                std::memmove(buffer, buffer + (needed.first - held[first - 1].first) * source.row_floats(),
                             static_cast<size_t>(kept * source.row_floats()) * sizeof(float));
            }
            fresh[first - 1] = {needed.first + kept, needed.last};
            held[first - 1] = needed;
        }
        for (int i = fresh[first].count() > 0 ? first : first + 1; i <= last_; ++i) {
            run_layer(i, part_of_layer(i, image, fresh[i], i < last_ ? held[i].first : 0, scratch));
        }
    }

    ConvArgs whole_layer(int i, float* scratch) const {
        const BandLayer& layer = plan_.layers[i];
        ConvArgs conv{layer.slide, layer.filter, args_.in, args_.in_stride, args_.weights[i], args_.outs[i]};
        conv.scratch = scratch + plan_.kernel_buffer;
        if (i > 0) {
            conv.in = scratch + plan_.layers[i - 1].buffer;
            conv.in_stride = plan_.layers[i - 1].channels;
        }
        if (i < last_) {
            conv.out.data = scratch + layer.buffer;
        }
        return conv;
    }

    /// The buffer before the layer starts with the first row that it reads, and its own with row `first_held`.
    ConvArgs part_of_layer(int i, int64_t image, const TapRange& rows, int64_t first_held, float* scratch) const {
        const BandLayer& layer = plan_.layers[i];
        const Slide& whole = layer.slide;
        ConvArgs conv = whole_layer(i, scratch);
        TapRange under = layer.rows_under(rows);
        if (i == 0 && args_.is_channels_first) {  // Its planes must keep their height.
            under = {0, whole.y.in};
            conv.in += image * layer.filter.inputs * whole.y.in * whole.x.in;
        } else if (i == 0) {
            conv.in += (image * whole.y.in + under.first) * whole.x.in * conv.in_stride;
        }
        conv.slide.batch = 1;
        conv.slide.y.in = under.count();
        conv.slide.y.out = rows.count();
        conv.slide.y.pad = under.first - whole.y.source(rows.first);

        const int64_t line = image * whole.y.out + rows.first;
        conv.out.data += (i < last_ ? rows.first - first_held : line) * layer.row_floats();
        if (conv.out.residual != nullptr) {
            conv.out.residual += line * whole.x.out * conv.out.residual_stride;
        }
        return conv;
    }

    void run_layer(int i, const ConvArgs& args) const {
        const BandLayer& layer = plan_.layers[i];
        const SlidingInput in{args.slide, layer.channels, args.in, args.in_stride};
        const BandTraits band{layer.slide.y.out, plan_.rows > 0 && i > 0, plan_.rows > 0 && i < last_};
        dispatch(args_.isa, [&](auto tag) {
            switch (layer.method) {
                case BandMethod::Direct:
                    return conv(tag, args);
                case BandMethod::FewChannels:
                    return banded_conv(tag, args, i == 0 && args_.is_channels_first);
                case BandMethod::Half:
                    return run_half_conv(half_kernels(tag.isa), args);
                case BandMethod::Depthwise:
                    return depthwise(tag, {in, args.weights, args.out, args.workers, band});
                case BandMethod::MaxPool:
                    return pool_windows<true>(tag, {Pooling::Max, in, args.out.data, args.out.stride, args.workers});
            }
        });
    }

    const BandPlan& plan_;
    const BandArgs& args_;
    int last_;
};

}  // namespace onnxlite::detail

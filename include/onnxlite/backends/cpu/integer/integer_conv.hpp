// Convolutions and matrix products of bytes with packed weights. Results are exact, and so the same on every
// instruction set and for any number of threads.
#pragma once

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/backends/cpu/integer/integer_layout.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// A value for each output channel, or one for all. Without any, it is 0.
template <class T>
struct PerChannel {
    const T* values = nullptr;
    bool is_shared = false;

    /// Fills `to` with `count` of them, and then with zeros.
    template <size_t Size>
    void copy(int64_t first, int64_t count, T (&to)[Size]) const {
        std::fill_n(to, Size, values != nullptr && is_shared ? *values : T{});
        if (values != nullptr && !is_shared) {
            std::memcpy(to, values + first, static_cast<size_t>(count) * sizeof(T));
        }
    }
};

enum class IntegerResult : uint8_t { Sums, Floats, Bytes };

struct IntegerConvArgs {
    const uint8_t* x = nullptr;
    ByteCoding x_coding;
    const std::byte* packed = nullptr;
    IntegerMethod method = IntegerMethod::Widening;
    PerChannel<uint32_t> bias;
    PerChannel<float> scale;
    PerChannel<float> offset;

    IntegerResult result = IntegerResult::Sums;
    void* y = nullptr;
    const void* residual = nullptr;  ///< Floats for `epilogue`, or bytes for `addition`. May be null.
    Epilogue epilogue;
    ByteCoding y_coding;
    ByteResidual addition;

    // Scratch memory.
    uint8_t* staged = nullptr;
    int64_t* offsets = nullptr;             ///< One for each quad.
    IntegerBlockScratch* blocks = nullptr;  ///< One for each worker.
};

template <class = void>
class IntegerConvolution {
public:
    IntegerConvolution(Isa isa, const IntegerConvLayout& layout, const IntegerConvArgs& args)
        : isa_(isa), layout_(layout), shape_(layout.weights), slide_(layout.slide), args_(args) {}

    void run(const Workers& workers) const {
        if (layout_.is_staged) {
            const int64_t lines = slide_.batch * layout_.planes * layout_.height;
            workers.for_ranges(lines, layout_.width * layout_.pitch, [&](int64_t line, int64_t end, int /*worker*/) {
                for (; line < end; ++line) {
                    stage_line(line);
                }
            });
        }
        locate_quads();
        // Bytes multiply about four times as fast as floats.
        const int64_t cost =
            layout_.block_rows * std::min<int64_t>(shape_.columns, integer_block_columns) * shape_.quads();
        workers.for_ranges(
            layout_.row_blocks() * layout_.column_blocks(), cost,
            [&](int64_t begin, int64_t end, int worker) { compute_blocks(begin, end, args_.blocks[worker]); });
    }

private:
    struct Block {
        int64_t row;
        int64_t rows;
        int64_t group;
        int64_t column;  ///< Within the group.
        int64_t columns;
    };

    /// As in a PanelJob.
    struct Rows {
        const uint8_t* const* inputs;
        int64_t count;
        int64_t shift;
        uint32_t* sums;
        int64_t stride = integer_sums_stride;
    };

    static void copy_flipped(uint8_t* to, const uint8_t* from, int64_t count, uint8_t flip) {
        if (flip == 0) {
            std::copy_n(from, count, to);
            return;
        }
        int64_t at = 0;
        for (uint64_t word = 0; at + 8 <= count; at += 8) {
            std::memcpy(&word, from + at, sizeof word);
            word ^= 0x8080808080808080;
            std::memcpy(to + at, &word, sizeof word);
        }
        for (; at < count; ++at) {
            to[at] = from[at] ^ flip;
        }
    }

    void stage_line(int64_t line) const {
        const int64_t plane = line / layout_.height;
        const int64_t z = plane % layout_.planes - slide_.z.pad;
        const int64_t y = line % layout_.height - slide_.y.pad;
        const int64_t channels = shape_.in_channels();
        const int64_t pitch = layout_.pitch;
        const auto zero = static_cast<uint8_t>(args_.x_coding.zero);
        uint8_t* to = args_.staged + line * layout_.width * pitch;
        if (!slide_.z.contains(z) || !slide_.y.contains(y)) {
            std::fill_n(to, layout_.width * pitch, zero);
            return;
        }
        const uint8_t* from =
            args_.x + ((plane / layout_.planes * slide_.z.in + z) * slide_.y.in + y) * slide_.x.in * channels;
        to = std::fill_n(to, slide_.x.pad * pitch, zero);
        const int64_t pixels_per_copy = pitch == channels ? slide_.x.in : 1;
        for (int64_t x = 0; x < slide_.x.in; x += pixels_per_copy) {
            copy_flipped(to + x * pitch, from + x * channels, pixels_per_copy * channels, args_.x_coding.flip);
        }
        std::fill_n(to + slide_.x.in * pitch, (layout_.width - slide_.x.pad - slide_.x.in) * pitch, zero);
    }

    void locate_quads() const {
        const int64_t quads = shape_.quads_per_run();
        int64_t* offset = args_.offsets;
        for (int64_t row = 0; row < shape_.kernel_z * shape_.kernel_y; ++row) {
            const int64_t line =
                row / shape_.kernel_y * slide_.z.dilation * layout_.height + row % shape_.kernel_y * slide_.y.dilation;
            for (int64_t x = 0; x < shape_.kernel_x; x += shape_.taps_per_run()) {
                const int64_t run = (line * layout_.width + x * slide_.x.dilation) * layout_.pitch;
                for (int64_t quad = 0; quad < quads; ++quad) {
                    *offset++ = run + 4 * quad;
                }
            }
        }
    }

    void locate_rows(const Block& block, const uint8_t** rows) const {
        const uint8_t* const images = layout_.is_staged ? args_.staged : args_.x;
        const int64_t step = slide_.x.stride * layout_.pitch;
        int64_t x = block.row % slide_.x.out;
        LinePlace place = slide_.place_of(block.row / slide_.x.out);
        for (int64_t row = 0; row < block.rows; x = 0) {
            const int64_t plane = place.image * layout_.planes + place.z * slide_.z.stride;
            const uint8_t* line =
                images + (plane * layout_.height + place.y * slide_.y.stride) * layout_.width * layout_.pitch;
            for (const int64_t end = std::min(slide_.x.out, x + block.rows - row); x < end; ++x) {
                rows[row++] = line + x * step;
            }
            if (++place.y == slide_.y.out) {
                place = place.z + 1 < slide_.z.out ? LinePlace{place.image, place.z + 1} : LinePlace{place.image + 1};
            }
        }
    }

    /// Neighbouring blocks share the larger operand, which then passes through the caches once.
    void compute_blocks(int64_t begin, int64_t end, IntegerBlockScratch& scratch) const {
        const int64_t pixels = slide_.out_pixels();
        const bool shares_rows = pixels >= shape_.columns * shape_.taps();
        int64_t located = -1;
        for (int64_t index = begin; index < end; ++index) {
            const int64_t down = shares_rows ? index / layout_.column_blocks() : index % layout_.row_blocks();
            const int64_t across = shares_rows ? index % layout_.column_blocks() : index / layout_.row_blocks();
            const int64_t row = down * layout_.block_rows;
            const int64_t column = across % layout_.blocks_per_group() * integer_block_columns;
            const Block block{row, std::min(layout_.block_rows, pixels - row), across / layout_.blocks_per_group(),
                              column, std::min<int64_t>(integer_block_columns, shape_.columns - column)};
            if (located != row) {
                locate_rows(block, scratch.rows);
                located = row;
            }
            prefetch_bytes(block);
            if (!multiply(block, scratch)) {
                finish(block, scratch);
            }
        }
    }

    /// A block has one cache line in each row of a result of bytes, and no processor foresees that.
    void prefetch_bytes(const Block& block) const {
        const int64_t stride = shape_.groups * shape_.columns;
        const auto* bytes = static_cast<const uint8_t*>(args_.residual != nullptr ? args_.residual : args_.y);
        for (int64_t row = 0; args_.result == IntegerResult::Bytes && row < block.rows; ++row) {
            prefetch(bytes + (block.row + row) * stride + block.group * shape_.columns + block.column);
        }
    }

    const IntegerPanel& panel_at(int64_t index) const {
        return reinterpret_cast<const IntegerPanel*>(args_.packed)[index];
    }

    /// Returns true if the sums were the results, and have gone straight to their place.
    bool multiply(const Block& block, IntegerBlockScratch& scratch) const {
        const IntegerPanel* panels = &panel_at(block.group * shape_.panels_per_group() + block.column / panel_channels);
        const int64_t count = divide_up(block.columns, panel_channels);
        const int64_t shift = shape_.is_depthwise ? block.column : block.group * shape_.channels;
        uint32_t start[integer_block_columns];
        args_.bias.copy(block.group * shape_.columns + block.column, block.columns, start);
        const bool has_zeros =
            std::any_of(panels, panels + count, [](const IntegerPanel& panel) { return panel.has_zeros; });
        if (args_.result == IntegerResult::Sums && !is_by_panels() && !has_zeros &&
            block.columns % panel_channels == 0) {
            const int64_t stride = shape_.groups * shape_.columns;
            uint32_t* y = static_cast<uint32_t*>(args_.y) + block.row * stride + block.group * shape_.columns;
            multiply(panels, count, start, {scratch.rows, block.rows, shift, y + block.column, stride});
            return true;
        }
        multiply(panels, count, start, {scratch.rows, block.rows, shift, scratch.sums});
        if (has_zeros) {
            uint32_t no_bias[panel_channels] = {};
            multiply(&panel_at(shape_.panels()), 1, no_bias,
                     {scratch.rows, block.rows, shift, scratch.sums + integer_block_columns});
            for (int64_t index = 0; index < count; ++index) {
                remove_weight_zeros(panels[index], block.rows, scratch, index * panel_channels);
            }
        }
        return false;
    }

    /// Whether the kernel takes one panel at a time.
    bool is_by_panels() const { return shape_.is_depthwise || args_.method == IntegerMethod::Bundles; }

    /// The sums become `start` plus those of (x - x_zero) w.
    void multiply(const IntegerPanel* panels, int64_t count, uint32_t* start, const Rows& rows) const {
        const bool is_alone = is_by_panels();
        for (int64_t index = 0; index < count; ++index) {
            remove_input_zero(panels[index], start + index * panel_channels);
        }
        for (int64_t index = 0; index < (is_alone ? count : 1); ++index) {
            const IntegerPanel& panel = panels[index];
            const int64_t column = index * panel_channels;
            const PanelJob job{
                .rows = rows.inputs,
                .row_count = rows.count,
                .offsets = args_.offsets,
                .shift = shape_.is_depthwise ? rows.shift + column : rows.shift,
                .sources = reinterpret_cast<const uint16_t*>(args_.packed + sources_at_) + panel.first,
                .weights = reinterpret_cast<const int8_t*>(args_.packed + weights_at_) + panel.first * quad_bytes,
                .quads = quads_,
                .panels = is_alone ? 1 : count,
                .bundles = panel.bundles,
                .start = start + column,
                .sums = rows.sums + column,
                .stride = rows.stride,
            };
            if (shape_.is_depthwise) {
                dispatch(isa_, [&](auto tag) { multiply_depthwise_panel(tag, job); });
            } else {
                multiply_panel(isa_, args_.method, job);
            }
        }
    }

    void remove_input_zero(const IntegerPanel& panel, uint32_t* start) const {
        const int32_t removed = centres_inputs(isa_) && !shape_.is_depthwise ? 128 : 0;
        const auto excess = static_cast<uint32_t>(args_.x_coding.zero - removed);
        uint32_t sums[panel_channels];  // A local aliases nothing, so the loop becomes vector code.
        for (int i = 0; i < panel_channels; ++i) {
            sums[i] = start[i] + 128 * panel.centred_sums[i] - excess * panel.sums[i];
        }
        std::memcpy(start, sums, sizeof sums);
    }

    static void remove_weight_zeros(IntegerPanel panel, int64_t rows, IntegerBlockScratch& scratch, int64_t at) {
        for (int64_t row = 0; row < rows; ++row) {
            uint32_t* sums = scratch.sums + row * integer_sums_stride;
            const uint32_t input_sum = sums[integer_block_columns];
            for (int i = 0; i < panel_channels; ++i) {
                sums[at + i] -= panel.zeros[i] * input_sum;
            }
        }
    }

    void finish(const Block& block, IntegerBlockScratch& scratch) const {
        const int64_t stride = shape_.groups * shape_.columns;
        const int64_t column = block.group * shape_.columns + block.column;
        const int64_t at = block.row * stride + column;
        if (args_.result == IntegerResult::Sums) {
            for (int64_t row = 0; row < block.rows; ++row) {
                std::copy_n(scratch.sums + row * integer_sums_stride, block.columns,
                            static_cast<uint32_t*>(args_.y) + at + row * stride);
            }
            return;
        }
        args_.scale.copy(column, block.columns, scratch.scales);
        args_.offset.copy(column, block.columns, scratch.offsets);
        IntegerFinish job{scratch.sums, block.rows, block.columns, scratch.scales, scratch.offsets,
                          nullptr,      nullptr,    stride,        args_.y_coding, args_.addition};
        if (args_.result == IntegerResult::Floats) {
            return finish_floats(job, at);
        }
        job.out = static_cast<uint8_t*>(args_.y) + at;
        if (args_.residual == nullptr) {
            return dispatch(isa_, [&](auto tag) { finish_as_bytes(tag, job); });
        }
        job.residual = static_cast<const uint8_t*>(args_.residual) + at;
        dispatch(isa_, [&](auto tag) {
            add_byte_residual(tag, job);
            quantize_totals(tag, job);
        });
    }

    void finish_floats(IntegerFinish& job, int64_t at) const {
        float* out = static_cast<float*>(args_.y) + at;
        const float* residual = args_.residual != nullptr ? static_cast<const float*>(args_.residual) + at : nullptr;
        job.out = out;
        dispatch(isa_, [&](auto tag) {
            finish_as_floats(tag, job);
            epilogue_kernel<false>(tag)(
                args_.epilogue,
                EpilogueBlock{out, out, residual, job.columns, job.rows, job.stride, job.stride, job.stride}, 0);
        });
    }

    Isa isa_;
    const IntegerConvLayout& layout_;
    const IntegerWeightShape& shape_;
    const Slide& slide_;
    const IntegerConvArgs& args_;
    int64_t quads_ = shape_.quads();
    int64_t sources_at_ = shape_.sources_at();
    int64_t weights_at_ = shape_.weights_at();
};

}  // namespace onnxlite::detail

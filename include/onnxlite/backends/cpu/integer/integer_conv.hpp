// Convolutions and matrix products of bytes with packed weights. Results are exact, and so the same on every
// instruction set and for any number of threads.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_depthwise.hpp"
#include "onnxlite/backends/cpu/integer/integer_winograd.hpp"
#include "onnxlite/backends/cpu/integer/tiles_to_bytes.hpp"

namespace onnxlite::detail {

template <class Unused = void>
class IntegerConvolution {
public:
    IntegerConvolution(Isa isa, const IntegerConvLayout& layout, const IntegerConvArgs& args)
        : isa_(isa),
          layout_(layout.for_method(args.method)),
          shape_(layout.weights),
          slide_(layout.slide),
          args_(args) {}

    void run(const Workers& workers) const {
        if (layout_.is_staged) {
            stage_image<Unused>(layout_, args_, workers);
        }
        if (layout_.block_tiles > 0 && args_.panels()->has_winograd_form) {
            return IntegerWinograd<Unused>(isa_, layout_, args_).run(workers);
        }
        if (!shape_.is_depthwise) {
            locate_quads();
        }
        // Bytes multiply about four times as fast as floats.
        const int64_t cost =
            layout_.block_rows * std::min<int64_t>(shape_.columns, integer_block_columns) * shape_.quads();
        workers.for_ranges(row_blocks_ * column_blocks_, cost,
                           [&](int64_t begin, int64_t end, int worker) { compute_blocks(begin, end, worker); });
    }

private:
    struct Block {
        int64_t row = 0;
        int64_t rows = 0;
        int64_t column = 0;  ///< Counts through all groups.
        int64_t columns = 0;
        int64_t channel = 0;  ///< The first input that it reads.
        const IntegerPanel* panels = nullptr;

        int64_t panel_count() const { return divide_up(columns, panel_channels); }

        bool has_zeros() const {
            return std::any_of(panels, panels + panel_count(), [](const IntegerPanel& own) { return own.has_zeros; });
        }
    };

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
            place = slide_.next_line(place);
        }
    }

    void place_columns(int64_t across, Block& block) const {
        const int64_t group = shape_.groups > 1 ? across / layout_.blocks_per_group() : 0;
        const int64_t in_group = (across - group * layout_.blocks_per_group()) * integer_block_columns;
        block.column = group * shape_.columns + in_group;
        block.columns = std::min<int64_t>(integer_block_columns, shape_.columns - in_group);
        block.channel = shape_.is_depthwise ? in_group : group * shape_.channels;
        block.panels = args_.panels() + group * shape_.panels_per_group() + in_group / panel_channels;
    }

    /// Neighbouring blocks share the larger operand, which then passes through the caches once.
    void compute_blocks(int64_t begin, int64_t end, int worker) const {
        IntegerBlockScratch& scratch = args_.blocks[worker];
        IntegerResults<Unused> results(isa_, args_, shape_.groups * shape_.columns, scratch);
        const int64_t pixels = slide_.out_pixels();
        const bool shares_rows = pixels >= shape_.columns * shape_.taps();
        const int64_t inner_count = shares_rows ? column_blocks_ : row_blocks_;
        int64_t outer = begin / inner_count;
        int64_t inner = begin % inner_count;
        uint32_t start[integer_block_columns] = {};
        Block block{.row = -1};
        for (int64_t left = end - begin; left > 0; --left) {
            if (const int64_t row = (shares_rows ? outer : inner) * layout_.block_rows; row != block.row) {
                block.row = row;
                block.rows = std::min(layout_.block_rows, pixels - row);
                if (!shape_.is_depthwise) {
                    locate_rows(block, scratch.rows);
                }
            }
            place_columns(shares_rows ? inner : outer, block);
            if (results.choose_columns(block.column, block.columns)) {
                args_.bias.copy(block.column, block.columns, start);
                remove_input_zero(block.panels, block.panel_count(), start);
            }
            results.prefetch_rows(block.row, block.rows);
            if (shape_.is_depthwise) {
                multiply_depthwise(block, start, worker);
                results.write(block.row, block.rows);
            } else {
                compute_block(block, start, scratch, results);
            }
            if (++inner == inner_count) {
                inner = 0;
                ++outer;
            }
        }
    }

    void compute_block(const Block& block, const uint32_t* start, IntegerBlockScratch& scratch,
                       IntegerResults<Unused>& results) const {
        PanelJob job{
            .rows = scratch.rows,
            .row_count = block.rows,
            .offsets = args_.offsets,
            .shift = block.channel,
            .weights = weights_of(*block.panels),
            .quads = quads_,
            .panels = block.panel_count(),
            .start = start,
            .sums = scratch.sums,
        };
        const bool has_zeros = block.has_zeros();
        if (!has_zeros && args_.method != IntegerMethod::Bundles && block.columns % panel_channels == 0) {
            if (args_.result == IntegerResult::Sums) {  // They go straight to their place.
                job.stride = shape_.groups * shape_.columns;
                job.sums = static_cast<uint32_t*>(args_.y) + block.row * job.stride + block.column;
                return multiply_panel(isa_, args_.method, job);
            }
#if ONNXLITE_HAS_AVX512
            // The rows that the last tile repeats must cost less than storing and loading the sums.
            const int64_t repeated = round_up(block.rows, job.panels == 4 ? 6 : 8) - block.rows;
            if (isa_ == Isa::Avx512 && args_.result == IntegerResult::Bytes && repeated * quads_ < 4 * block.rows) {
                using isa_avx512::with_dot::multiply_to_bytes;
                return args_.residual != nullptr ? multiply_to_bytes<true, Unused>(job, results.bytes_at(block.row))
                                                 : multiply_to_bytes<false, Unused>(job, results.bytes_at(block.row));
            }
#endif
        }
        multiply(block.panels, job);
        if (has_zeros) {
            remove_weight_zeros(block, job);
        }
        results.write(block.row, block.rows);
    }

    const int8_t* weights_of(const IntegerPanel& panel) const {
        return reinterpret_cast<const int8_t*>(args_.packed + weights_at_) + panel.first * quad_bytes;
    }

    void multiply_depthwise(const Block& block, const uint32_t* start, int worker) const {
        const IntegerDepthwiseJob job{
            .slide = &slide_,
            .x = args_.x,
            .coding = args_.x_coding,
            .pitch = shape_.columns,
            .pixel = block.row,
            .pixels = block.rows,
            .channel = block.channel,
            .channels = block.columns,
            .weights = weights_of(*block.panels),
            .start = start,
            .sums = args_.blocks[worker].sums,
            .buffer = reinterpret_cast<uint32_t*>(args_.buffers + worker * layout_.buffer_bytes),
        };
        multiply_depthwise_block(isa_, block.panels->lines_per_word, job);
    }

    void multiply(const IntegerPanel* panels, PanelJob job) const {
        if (args_.method != IntegerMethod::Bundles) {
            return multiply_panel(isa_, args_.method, job);
        }
        for (const IntegerPanel* const end = panels + std::exchange(job.panels, 1); panels != end; ++panels) {
            job.sources = reinterpret_cast<const uint16_t*>(args_.packed + sources_at_) + panels->first;
            job.weights = weights_of(*panels);
            job.bundles = panels->bundles;
            multiply_panel(isa_, args_.method, job);
            job.start += panel_channels;
            job.sums += panel_channels;
        }
    }

    void remove_input_zero(const IntegerPanel* panels, int64_t count, uint32_t* start) const {
        const int32_t removed = centres_inputs(isa_) && (!shape_.is_depthwise || panels->lines_per_word == 4) ? 128 : 0;
        const auto excess = static_cast<uint32_t>(args_.x_coding.zero - removed);
        for (const IntegerPanel* panel = panels; panel != panels + count; ++panel, start += panel_channels) {
            uint32_t sums[panel_channels];  // A local aliases nothing, so the loop becomes vector code.
            for (int i = 0; i < panel_channels; ++i) {
                sums[i] = start[i] + 128 * panel->centred_sums[i] - excess * panel->sums[i];
            }
            std::memcpy(start, sums, sizeof sums);
        }
    }

    /// Sums the inputs with the panel of ones, and takes each column's zero point times that off the job's sums.
    void remove_weight_zeros(const Block& block, PanelJob job) const {
        const IntegerPanel* ones = args_.panels() + shape_.panels();
        uint32_t start[panel_channels] = {};
        remove_input_zero(ones, 1, start);
        uint32_t* const first_row = job.sums;
        job.weights = weights_of(*ones);
        job.panels = 1;
        job.start = start;
        job.sums += integer_block_columns;
        multiply(ones, job);
        for (int64_t index = 0; index < block.panel_count(); ++index) {
            const IntegerPanel panel = block.panels[index];
            for (int64_t row = 0; row < block.rows; ++row) {
                uint32_t* sums = first_row + row * integer_sums_stride;
                const uint32_t input_sum = sums[integer_block_columns];
                for (int i = 0; i < panel_channels; ++i) {
                    sums[index * panel_channels + i] -= panel.zeros[i] * input_sum;
                }
            }
        }
    }

    Isa isa_;
    const IntegerConvLayout layout_;
    const IntegerWeightShape& shape_;
    const Slide& slide_;
    const IntegerConvArgs& args_;
    int64_t row_blocks_ = layout_.row_blocks();
    int64_t column_blocks_ = layout_.column_blocks();
    int64_t quads_ = shape_.quads();
    int64_t sources_at_ = shape_.sources_at();
    int64_t weights_at_ = shape_.weights_at();
};

}  // namespace onnxlite::detail

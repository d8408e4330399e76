// Y = epilogue(X W + bias) for packed blocks W: cuts the work up for the kernels, the caches and the threads. No sum is
// ever split, so the number of threads changes no bit.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_kernels.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

struct BlockProductArgs {
    int64_t rows = 0;
    const float* x = nullptr;
    const uint8_t* packed = nullptr;
    float* y = nullptr;
    std::byte* scratch = nullptr;
    const float* bias = nullptr;
    const float* residual = nullptr;
    const Epilogue* epilogue = nullptr;  ///< Null if it has no steps.
    EpilogueKernel apply_steps = nullptr;
    Workers workers = {};
};

/// The scratch memory holds the inputs of a batch of rows, and then each worker's chunk and sums.
struct BlockScratch {
    /// That a stream sums up before the epilogue is applied.
    static constexpr int64_t streamed_columns = 128;

    int64_t input_bytes;
    int64_t worker_bytes;

    constexpr BlockScratch(const BlockFormat& format, int64_t rows, bool rounds) {
        const int64_t padded_rows = std::min(rows, block_batch_rows) + most_tile_rows - 1;
        const auto group_bytes = static_cast<int64_t>(rounds ? sizeof(RoundedGroup) : sizeof(FloatGroup));
        input_bytes = round_up(padded_rows * format.groups() * group_bytes, 64);
        worker_bytes = block_chunk_bytes + padded_rows * most_strip_columns * 4;
    }

    constexpr int64_t bytes(int threads) const { return input_bytes + threads * worker_bytes; }
};

ONNXLITE_LAZY
class BlockMultiplier {
public:
    BlockMultiplier(Isa isa, BlockMethod method, const BlockProductArgs& args)
        : args_(args),
          weights_(args.packed),
          format_(weights_.format),
          kernels_(block_kernels(isa, method, format_)),
          scratch_(format_, args.rows, method != BlockMethod::Floats),
          groups_(format_.groups()) {}

    void run() const {
        if (args_.rows <= kernels_.tile.streamed_rows && kernels_.stream != nullptr) {
            return stream();
        }
        const int64_t batches = divide_up(args_.rows, block_batch_rows);
        const int64_t batch_rows = round_up(divide_up(args_.rows, batches), kernels_.tile.rows);
        for (int64_t row = 0; row < args_.rows; row += batch_rows) {
            multiply_batch(row, std::min(batch_rows, args_.rows - row));
        }
    }

private:
    struct Part {
        int64_t row;
        int64_t rows;
        int64_t column;
        int64_t stride;  ///< Between its rows of sums, which is also the most columns that it has.
        float* sums;
    };

    std::byte* inputs_at(int64_t group) const { return args_.scratch + group * kernels_.group_bytes; }

    float* memory_of(int worker) const {
        return reinterpret_cast<float*>(args_.scratch + scratch_.input_bytes + worker * scratch_.worker_bytes);
    }

    int64_t columns_of(const Part& part) const { return std::min(part.stride, format_.columns - part.column); }

    /// `rows` may be more than the part has.
    void start(const Part& part, int64_t rows) const {
        std::fill_n(part.sums, rows * part.stride, 0.0F);
        for (int64_t row = 0; args_.bias != nullptr && row < part.rows; ++row) {
            std::copy_n(args_.bias + part.column, columns_of(part), part.sums + row * part.stride);
        }
    }

    void finish(const Part& part, int64_t columns) const {
        const int64_t width = format_.columns;
        const int64_t at = part.row * width + part.column;
        if (args_.epilogue != nullptr) {
            const float* residual = args_.residual != nullptr ? args_.residual + at : nullptr;
            return args_.apply_steps(
                *args_.epilogue, {part.sums, args_.y + at, residual, columns, part.rows, part.stride, width, width}, 0);
        }
        for (int64_t row = 0; row < part.rows; ++row) {
            std::copy_n(part.sums + row * part.stride, columns, args_.y + at + row * width);
        }
    }

    void stream() const {
        constexpr int64_t width = BlockScratch::streamed_columns;
        constexpr int64_t memory_slowdown = 2;  // Of a multiply-add that waits for its weight.
        for (int64_t row = 0; row < args_.rows; ++row) {
            kernels_.prepare(format_, args_.x + row * format_.depth, inputs_at(row * groups_), 1);
        }
        const int64_t panel_cost = format_.depth * block_columns * memory_slowdown;
        args_.workers.for_ranges(format_.panels(), panel_cost, [&](int64_t first, int64_t end, int worker) {
            for (; first < end; first += width / block_columns) {
                const int64_t panels = std::min(width / block_columns, end - first);
                const Part part{0, args_.rows, first * block_columns, width, memory_of(worker)};
                start(part, part.rows);
                kernels_.stream({format_, weights_.panel(first), panels, inputs_at(0), part.rows, part.sums, width});
                finish(part, std::min(columns_of(part), panels * block_columns));
            }
        });
    }

    /// The last row is repeated to fill its tile.
    void prepare_tiles(int64_t first_row, int64_t rows) const {
        constexpr int64_t cost_per_input = 8;
        const int64_t height = kernels_.tile.rows;
        const int64_t tile_cost = height * format_.depth * cost_per_input;
        args_.workers.for_ranges(divide_up(rows, height), tile_cost, [&](int64_t first, int64_t end, int /*worker*/) {
            for (int64_t row = first * height; row < end * height; ++row) {
                kernels_.prepare(format_, args_.x + (first_row + std::min(row, rows - 1)) * format_.depth,
                                 inputs_at(row / height * height * groups_ + row % height), height);
            }
        });
    }

    /// Threads take strips, and share a strip's rows only where there are too few strips to go round evenly.
    void multiply_batch(int64_t first_row, int64_t rows) const {
        constexpr int64_t tasks_per_thread = 8;
        constexpr int64_t least_shared_rows = 16;
        prepare_tiles(first_row, rows);
        const int64_t height = kernels_.tile.rows;
        const int64_t tiles = divide_up(rows, height);
        const int64_t strips = divide_up(format_.columns, kernels_.strip);
        const int64_t wanted = args_.workers.count == 1 ? 1 : divide_up(args_.workers.count * tasks_per_thread, strips);
        const int64_t pieces = std::min(wanted, divide_up(rows, least_shared_rows));
        args_.workers.for_each(strips * pieces, [&](int64_t task, int worker) {
            const int64_t row = task % pieces * tiles / pieces * height;
            const int64_t end = std::min((task % pieces + 1) * tiles / pieces * height, rows);
            float* const chunk = memory_of(worker);
            const Part part{first_row + row, end - row, task / pieces * kernels_.strip, kernels_.strip,
                            chunk + block_chunk_bytes / 4};
            start(part, round_up(part.rows, height));
            multiply_strip(part, row * groups_, chunk);
            finish(part, columns_of(part));
        });
    }

    /// The last panel stands in for those beyond it.
    void unpack(const Part& part, int64_t first_group, int64_t groups, float* chunk) const {
        for (int64_t column = 0; column < part.stride; column += block_columns) {
            const int64_t panel = std::min((part.column + column) / block_columns, format_.panels() - 1);
            kernels_.unpack({format_, weights_.panel(panel), first_group, groups, chunk + column});
        }
    }

    /// Meanwhile the tiles ask for the next strip, so memory and arithmetic work at the same time.
    void multiply_strip(const Part& part, int64_t first_input, float* chunk) const {
        const int64_t height = kernels_.tile.rows;
        const int64_t chunk_groups = block_chunk_bytes / (4 * kernels_.group_lines * part.stride);
        const int64_t chunks = divide_up(groups_, chunk_groups);
        const int64_t strip_bytes = part.stride / block_columns * format_.panel_bytes();
        BlockTileJob job{.weights = chunk,
                         .group_depth = format_.group_depth(),
                         .has_zeros = format_.zeros != ZeroPoints::Centre,
                         .later = weights_.panel(part.column / block_columns),
                         .later_offset = strip_bytes,
                         .later_bytes = divide_up(strip_bytes, groups_ * divide_up(part.rows, height))};
        for (int64_t index = 0, group = 0; index < chunks; ++index, group += job.groups) {
            job.groups = (groups_ - group) / (chunks - index);
            unpack(part, group, job.groups, chunk);
            for (int64_t row = 0; row < part.rows; row += height) {
                job.rows = inputs_at(first_input + row * groups_ + group * height);
                job.sums = part.sums + row * part.stride;
                kernels_.multiply(job);
                job.later_offset += job.groups * job.later_bytes;
            }
        }
    }

    const BlockProductArgs& args_;
    PackedBlocks weights_;
    const BlockFormat& format_;
    BlockKernels kernels_;
    BlockScratch scratch_;
    int64_t groups_;
};

}  // namespace onnxlite::detail

// Writes the results of an integer convolution from the sums in a worker's scratch memory.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_args.hpp"

namespace onnxlite::detail {

/// Serves one block of columns at a time.
template <class = void>
class IntegerResults {
public:
    /// Each output pixel has `stride` columns.
    IntegerResults(Isa isa, const IntegerConvArgs& args, int64_t stride, IntegerBlockScratch& scratch)
        : isa_(isa), args_(args), scratch_(scratch), job_{nullptr, 0,       0,      scratch.scales, scratch.offsets,
                                                          nullptr, nullptr, stride, args.y_coding,  args.addition} {}

    /// Returns false if these were the columns already.
    bool choose_columns(int64_t first, int64_t count) {
        if (first == column_) {
            return false;
        }
        column_ = first;
        job_.columns = count;
        args_.scale.copy(first, count, scratch_.scales);
        args_.offset.copy(first, count, scratch_.offsets);
        return true;
    }

    /// A block has one cache line in each row of a result of bytes, and no processor foresees that.
    void prefetch_rows(int64_t pixel, int64_t count) const {
        if (args_.result != IntegerResult::Bytes || job_.stride == job_.columns) {
            return;
        }
        const auto* bytes = static_cast<const uint8_t*>(args_.residual != nullptr ? args_.residual : args_.y);
        for (int64_t row = pixel; row < pixel + count; ++row) {
            prefetch(bytes + row * job_.stride + column_);
        }
    }

    /// For `count` pixels from `pixel` on, whose sums start in row `first_sum` of the scratch memory.
    void write(int64_t pixel, int64_t count, int64_t first_sum = 0) {
        const int64_t at = pixel * job_.stride + column_;
        job_.sums = scratch_.sums + first_sum * integer_sums_stride;
        job_.rows = count;
        if (args_.result == IntegerResult::Bytes) {
            write_bytes(bytes_at(pixel));
        } else if (args_.result == IntegerResult::Floats) {
            write_floats(at);
        } else {
            for (int64_t row = 0; row < count; ++row) {
                std::copy_n(job_.sums + row * integer_sums_stride, job_.columns,
                            static_cast<uint32_t*>(args_.y) + at + row * job_.stride);
            }
        }
    }

    /// Where and how to write bytes from `pixel` on.
    const IntegerFinish& bytes_at(int64_t pixel) {
        const int64_t at = pixel * job_.stride + column_;
        job_.out = static_cast<uint8_t*>(args_.y) + at;
        job_.residual = args_.residual != nullptr ? static_cast<const uint8_t*>(args_.residual) + at : nullptr;
        return job_;
    }

private:
    void write_bytes(const IntegerFinish& job) const {
        if (args_.residual == nullptr) {
            return dispatch(isa_, [&](auto tag) { finish_as_bytes<false>(tag, job); });
        }
        dispatch(isa_, [&](auto tag) {
            add_byte_residual(tag, job);
            finish_as_bytes<true>(tag, job);
        });
    }

    void write_floats(int64_t at) {
        float* out = static_cast<float*>(args_.y) + at;
        const float* residual = args_.residual != nullptr ? static_cast<const float*>(args_.residual) + at : nullptr;
        job_.out = out;
        dispatch(isa_, [&](auto tag) {
            finish_as_floats(tag, job_);
            epilogue_kernel<false>(tag)(
                args_.epilogue,
                EpilogueBlock{out, out, residual, job_.columns, job_.rows, job_.stride, job_.stride, job_.stride}, 0);
        });
    }

    Isa isa_;
    const IntegerConvArgs& args_;
    IntegerBlockScratch& scratch_;
    IntegerFinish job_;
    int64_t column_ = -1;
};

}  // namespace onnxlite::detail

// Resize to the nearest element, for any type. It copies rows: runs along the last axis that changes, whose items are
// all the axes behind it. So it is as fast with channels last as with channels first.
#pragma once

#include "onnxlite/ops/image/resize_axis.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

class NearestResizer {
public:
    /// At least one axis changes, and they are in ascending order.
    NearestResizer(const ResizeParams& params, const RunContext& context)
        : params_(params),
          context_(context),
          last_(params.axes.back()),
          element_(static_cast<int64_t>(element_size(context.input_layout().type))),
          item_(element_ * context.input_layout().shape.count(last_.axis + 1)) {}

    void run() {
        for (const ResizeAxis& axis : params_.axes) {
            const ResizeSampler sampler(params_.modes, axis, context_);
            int64_t* table = context_.scratch<int64_t>(axis.table);
            for (int64_t i = 0; i < axis.to; ++i) {
                table[i] = sampler.nearest(i);
            }
            tables_[axis.axis] = table;
        }
        const int64_t rows = context_.output_layout().shape.count(0, last_.axis);
        context_.workers().for_ranges(rows, last_.to * item_,
                                      [&](int64_t begin, int64_t end, int /*worker*/) { copy_rows(begin, end); });
    }

private:
    /// The input row that an output row reads, or -1 outside a crop.
    int64_t source_row(const Shape& position) const {
        const Shape& from = context_.input_layout().shape;
        int64_t row = 0;
        for (int axis = 0; axis < last_.axis; ++axis) {
            const int64_t at = tables_[axis] != nullptr ? tables_[axis][position[axis]] : position[axis];
            if (at < 0) {
                return -1;
            }
            row = row * from[axis] + at;
        }
        return row;
    }

    void copy_rows(int64_t begin, int64_t end) const {
        Shape to = context_.output_layout().shape;
        to.resize(last_.axis);
        const int64_t row_bytes = last_.to * item_;
        Shape position;
        position.resize(last_.axis, 0);
        for (int64_t axis = last_.axis - 1, rest = begin; axis >= 0; rest /= to[axis--]) {
            position[axis] = rest % to[axis];
        }
        int64_t previous = -1;
        for (int64_t row = begin; row < end; ++row) {
            std::byte* out = context_.output() + row * row_bytes;
            const int64_t source = source_row(position);
            if (source < 0) {
                fill(out, row_bytes);
            } else if (source == previous) {
                std::memcpy(out, out - row_bytes, static_cast<size_t>(row_bytes));
            } else {
                gather_row(context_.input() + source * last_.from * item_, out);
            }
            previous = source;
            advance(position, to);
        }
    }

    void gather_row(const std::byte* in, std::byte* out) const {
        const int64_t* table = tables_[last_.axis];
        const bool crops = params_.modes.coordinates == ResizeModes::Coordinates::Crop;
        if (item_ == 4 && !crops) {
            gather<4>(in, table, last_.to, out);
            return;
        }
        if (item_ == 1 && !crops) {
            gather<1>(in, table, last_.to, out);
            return;
        }
        for (int64_t i = 0; i < last_.to; ++i) {
            if (table[i] < 0) {
                fill(out + i * item_, item_);
            } else {
                std::memcpy(out + i * item_, in + table[i] * item_, static_cast<size_t>(item_));
            }
        }
    }

    template <int Size>
    static void gather(const std::byte* in, const int64_t* table, int64_t count, std::byte* out) {
        for (int64_t i = 0; i < count; ++i) {
            std::memcpy(out + i * Size, in + table[i] * Size, Size);
        }
    }

    /// Strings and complex numbers have no extrapolation value, and get their zero.
    void fill(std::byte* out, int64_t bytes) const {
        const DataType type = context_.input_layout().type;
        std::memset(out, 0, static_cast<size_t>(bytes));
        for (int64_t i = 0; (types::numbers | DataType::Bool).contains(type) && i < bytes / element_; ++i) {
            store_any_number(type, out, i, static_cast<double>(params_.modes.extrapolation));
        }
    }

    const ResizeParams& params_;
    const RunContext& context_;
    const ResizeAxis& last_;
    int64_t element_;
    int64_t item_;
    const int64_t* tables_[max_rank] = {};
};

}  // namespace onnxlite::detail

// The plain integer matrix product, with weights read where they lie. Zero points may also differ between the rows
// of X, and between matrices.  A transposed W is one matrix.
#pragma once

#include "onnxlite/ops/quantized/integer_product.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

struct IntegerMatMul : IntegerProduct {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "IntegerMatMul",
        .inputs = inputs,
        .outputs = "y:tensor",

        .types = {types::bytes, types::bytes, types::bytes},
        .unaligned = 0b11111110,
        .family = OpFamily::Layer,
    };

    struct Params {
        int64_t rows = 1;
        int64_t depth = 1;
        int64_t columns = 1;
        bool is_transposed = false;
        Shape batch;
        Shape x_strides;  ///< In matrices.
        Shape w_strides;
        ByteCoding coding;
    };

    template <class Sizes>
    static constexpr Sizes batch_of(Sizes sizes) {
        sizes.resize(std::max(sizes.size() - 2, 0));
        return sizes;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(X);
        const TensorInfo& w = context.input(W);
        const bool is_transposed = context.spec<Spec>().is_transposed;
        infer_type(context);
        if (!x.ranked || !w.ranked) {
            return true;
        }
        if (x.rank() == 0 || w.rank() == 0 || (is_transposed && w.rank() != 2) ||
            differ(x.dims.back(), w.dims[is_transposed ? 1 : std::max(w.rank() - 2, 0)])) {
            return context.fail("cannot multiply ", x.dims, " by ", w.dims, is_transposed ? " transposed" : "");
        }
        const Dim rows = x.rank() > 1 ? x.dims[x.rank() - 2] : Dim(1);
        const Dim columns = is_transposed ? w.dims[0] : w.rank() > 1 ? w.dims.back() : Dim(1);
        Dims dims = batch_of(x.dims);
        if (!broadcast_into(context, dims, batch_of(w.dims))) {
            return false;
        }
        if (x.rank() > 1) {
            dims.push_back(rows);
        }
        if (w.rank() > 1) {
            dims.push_back(columns);
        }
        context.output().set_shape(dims);
        return check_zero(context, X, rows) && check_zero(context, W, columns) && check_finish(context, columns);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape x = context.input_shape(X);
        const Shape w = context.input_shape(W);
        params.is_transposed = context.spec<Spec>().is_transposed;
        params.rows = x.rank() > 1 ? x[x.rank() - 2] : 1;
        params.depth = x.back();
        params.columns = w.rank() > 1 ? context.output_shape().back() : 1;
        params.batch = context.output_shape();
        params.batch.resize(std::max({x.rank(), w.rank(), 2}) - 2);
        params.x_strides = broadcast_strides(batch_of(x), params.batch.rank());
        params.w_strides = broadcast_strides(batch_of(w), params.batch.rank());
        params.coding = plan_coding(context, context.spec<Spec>());
        pick_kernel<IntegerMatMul>(context);
        context.describe_work("plain int8", context.output().count() * params.depth);
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        Shape position = origin_of(params.batch);
        int64_t y_row = 0;
        do {
            const int64_t x_row = offset_of(position, params.x_strides) * params.rows;
            const int64_t w_matrix = offset_of(position, params.w_strides);
            context.workers().for_ranges(
                params.rows, params.depth * params.columns, [&](int64_t row, int64_t end, int) {
                    for (; row < end; ++row) {
                        multiply_row<Kernel>(params, context, x_row + row, w_matrix, y_row + row);
                    }
                });
            y_row += params.rows;
        } while (advance(position, params.batch));
    }

private:
    static constexpr bool check_zero(const NodeContext& context, int operand, Dim lines) {
        const Dim all_lines = context.input(operand).count(0, context.input(operand).rank() - 2) * lines;
        return context.input(operand + XZero).count() == all_lines || !all_lines.is_known() ||
               check_count(context, operand + XZero, lines);
    }

    /// The rows of X count through all matrices.
    template <class Kernel>
    static void multiply_row(const Params& params, const RunContext& context, int64_t x_row, int64_t w_matrix,
                             int64_t y_row) {
        const int64_t x_zero = context.input_layout(XZero).count > params.rows ? x_row : x_row % params.rows;
        const int64_t w_zero = context.input_layout(WZero).count > params.columns ? w_matrix * params.columns : 0;
        const ByteCoding input{1, zero_of(context, X, x_zero), sign_flip(context.input_layout(X).type)};
        const int64_t column_stride = params.is_transposed ? params.depth : 1;
        const int64_t depth_stride = params.is_transposed ? 1 : params.columns;
        const uint8_t* x = context.input<uint8_t>(X) + x_row * params.depth;
        for (int64_t column = 0; column < params.columns; column += ChannelSums::capacity) {
            const int64_t first = w_matrix * params.depth * params.columns + column * column_stride;
            const uint8_t* w = context.input<uint8_t>(W);
            ChannelSums sums(context, params.columns - column, column_stride, w_zero + column);
            for (int64_t k = 0; k < params.depth; ++k) {
                sums.add(input.centred(x[k]), w + first + k * depth_stride);
            }
            for (int i = 0; i < sums.count(); ++i) {
                finish<Kernel>(context, params.coding, sums[i], column + i, y_row * params.columns + column + i);
            }
        }
    }
};

}  // namespace onnxlite::detail

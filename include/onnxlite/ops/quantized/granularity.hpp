// Which scale and zero point belong to each element: one for the tensor, one along an axis, or one for each block.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"
#include "onnxlite/ops/shared/any_number.hpp"

namespace onnxlite::detail {

constexpr uint8_t sign_flip(DataType type) {
    return is_signed_integer(type) ? 128 : 0;
}

/// The coding of an integer type of at most 8 bits. `zero_points` may be null.
constexpr ByteCoding byte_coding(DataType type, float scale, const uint8_t* zero_points, int64_t index = 0) {
    const uint8_t flip = sign_flip(type);
    const int32_t codes = int32_t{1} << facts_of(type).stored_bits;
    const int32_t low = flip != 0 ? 128 - codes / 2 : 0;
    return {scale, (zero_points != nullptr ? zero_points[index] : 0) ^ flip, flip, low, low + codes - 1};
}

constexpr DataType type_of_coding(const ByteCoding& coding) {
    return coding.flip != 0 ? DataType::Int8 : DataType::UInt8;
}

constexpr bool is_byte_integer(DataType type) {
    return is_integer(type) && element_size(type) == 1;
}

/// Neighbouring elements, whose parameters are at `first`, `first + step` and so on.
struct QuantizedRun {
    int64_t offset;
    int64_t count;
    int64_t first;
    int64_t step;
};

struct Granularity {
    int64_t outer = 1;
    int64_t size = 1;  ///< Of the axis.
    int64_t inner = 1;
    int64_t block = 0;  ///< 0 unless blocked.

    /// The inputs are the tensor, the scale and the zero point.
    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& scale = context.input(1);
        context.output().set_shape_like(x);
        if (context.has_input(2) && differ(context.input(2).count(), scale.count())) {
            return context.fail("the zero point ", context.input(2).dims, " does not match the scale ", scale.dims);
        }
        if (!x.ranked || !differ(scale.count(), 1)) {
            return true;
        }
        int axis = 0;
        const int64_t block_size = context.attributes().integer("block_size");
        if (block_size < 0 || block_size > max_elements) {
            return context.invalid("block_size cannot be ", block_size);
        }
        return read_axis(context, axis) &&
               (fits(x, scale, axis, block_size) || context.fail("the scale ", scale.dims, " does not fit axis ", axis,
                                                                 " of ", x.dims, " with block_size ", block_size));
    }

    ONNXLITE_COLD constexpr bool plan(const PlanContext& context) {
        const Shape shape = context.input_shape(0);
        int axis = 0;
        inner = shape.count();
        if (context.input(1).count() != 1 && read_axis(context, axis)) {
            *this = {shape.count(0, axis), shape[axis], shape.count(axis + 1),
                     context.attributes().integer("block_size")};
        }
        return true;
    }

    template <class Visit>
    void for_each_run(const Visit& visit) const {
        const int64_t blocks = block > 0 ? divide_up(size, block) : 0;
        const int64_t stride = inner > 1 ? 1 : block > 0 ? block : size;
        for (int64_t row = 0; row < outer; ++row) {
            for (int64_t at = 0; at < size; at += stride) {
                const int64_t first = block > 0 ? (row * blocks + at / block) * inner : at;
                const int64_t step = (block > 0) == (inner > 1) ? 1 : 0;
                visit(QuantizedRun{(row * size + at) * inner, std::min(stride, size - at) * inner, first, step});
            }
        }
    }

private:
    static constexpr bool read_axis(const NodeContext& context, int& axis) {
        const int rank = context.input(0).rank();
        return context.resolve_axis(context.attributes().integer("axis", rank == 1 ? 0 : 1), rank, axis);
    }

    static constexpr bool fits(const TensorInfo& x, const TensorInfo& scale, int axis, int64_t block_size) {
        if (block_size == 0) {
            return scale.rank() == 1 && !differ(scale.dims[0], x.dims[axis]);
        }
        bool is_alike = scale.rank() == x.rank();
        for (int i = 0; is_alike && i < x.rank(); ++i) {
            is_alike = !differ(scale.dims[i], i == axis ? (x.dims[i] + (block_size - 1)) / block_size : x.dims[i]);
        }
        return is_alike;
    }
};

// Kernel tags: one scale for a tensor of bytes, which is by far the commonest, and everything else.
struct WholeByteTensor {};
struct AnyQuantization {};

inline constexpr TypeSet quantized_types = types::bytes | types::tiny_integers | DataType::Int16 | DataType::UInt16 |
                                           DataType::Int32 | DataType::Float8E4M3FN | DataType::Float8E4M3FNUZ |
                                           DataType::Float8E5M2 | DataType::Float8E5M2FNUZ | DataType::Float4E2M1 |
                                           DataType::Float6E2M3 | DataType::Float6E3M2;

/// About as long as this many multiply-adds, for the split over threads.
inline constexpr int64_t byte_conversion_cost = 4;

}  // namespace onnxlite::detail

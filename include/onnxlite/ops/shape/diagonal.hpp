// Trilu and EyeLike: operators that go by the diagonals of a matrix.
#pragma once

#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail::builtin {

struct Trilu {
    static constexpr Schema schema{
        .name = "Trilu",
        .since = 14,
        .inputs = "input:T k:int64?",
        .outputs = "output:T",
        .attributes = "upper:int",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    struct Params {
        int64_t matrices = 0;
        int64_t rows = 0;
        int64_t columns = 0;
        int64_t element_bytes = 0;
        bool is_upper = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        context.output().set_shape(data.dims);
        return check_one_element(context, 1, "k") &&
               (data.rank() >= 2 || context.fail("its input of shape ", data.dims, " holds no matrix"));
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params = {shape.count(0, shape.rank() - 2), shape[shape.rank() - 2], shape.back(),
                  bytes_per_element(context.input().type), context.attributes().flag("upper", true)};
        context.allow_in_place();
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t given = context.has_input(1) ? *context.input<int64_t>(1) : 0;
        const int64_t k = std::clamp(given, -params.rows, params.columns) + (params.is_upper ? 0 : 1);
        const int64_t row_bytes = params.columns * params.element_bytes;
        std::byte* to = context.output();
        if (to != context.input()) {
            copy_bytes(to, context.input(), params.matrices * params.rows * row_bytes);
        }
        for (int64_t matrix = 0; matrix < params.matrices; ++matrix) {
            for (int64_t row = 0; row < params.rows; ++row, to += row_bytes) {
                const int64_t edge = std::clamp<int64_t>(row + k, 0, params.columns) * params.element_bytes;
                std::memset(params.is_upper ? to : to + edge, 0,
                            static_cast<size_t>(params.is_upper ? edge : row_bytes - edge));
            }
        }
    }
};

struct EyeLike {
    static constexpr Schema schema{
        .name = "EyeLike",
        .since = 9,
        .inputs = "input:U",
        .outputs = "output:T",
        .attributes = "dtype:int k:int",
        .types = {types::numbers | DataType::Bool, types::numbers | DataType::Bool},
        .unaligned = 1,
    };

    struct Params {
        int64_t k = 0;
        uint64_t one = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const int64_t dtype = context.attributes().integer("dtype", static_cast<int>(data.type));
        TensorInfo& output = context.output();
        output.type = type_from_number(dtype);
        output.set_shape_like(data);
        if (!schema.types[0].contains(output.type)) {
            return context.invalid("dtype cannot be ", dtype);
        }
        return !data.ranked || data.rank() == 2 || context.fail("its input of shape ", data.dims, " is no matrix");
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const DataType type = context.output().type;
        params.k = std::clamp(context.attributes().integer("k"), -max_elements, max_elements);
        params.one = is_real(type) ? bits_of_real(type, 1) : 1;
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const Layout& layout = context.output_layout();
        const int64_t size = bytes_per_element(layout.type);
        const int64_t columns = layout.shape[1];
        std::memset(context.output(), 0, static_cast<size_t>(layout.count * size));
        for (int64_t row = std::max<int64_t>(-params.k, 0); row < layout.shape[0] && row + params.k < columns; ++row) {
            copy_bytes(context.output() + (row * columns + row + params.k) * size, &params.one, size);
        }
    }
};

}  // namespace onnxlite::detail::builtin

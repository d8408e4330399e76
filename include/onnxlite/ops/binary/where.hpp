// Where.
#pragma once

#include "onnxlite/ops/binary/carried.hpp"
#include "onnxlite/ops/binary/walk.hpp"

namespace onnxlite::detail::builtin {

struct Where {
    static constexpr Schema schema{
        .name = "Where",
        .since = 9,
        .inputs = "condition:bool X:T Y:T",
        .outputs = "output:T",
        .types = {types::tensors},
        .elementwise = true,
        .family = OpFamily::Arithmetic,
    };

    template <size_t Bytes>
    struct Size : std::integral_constant<size_t, Bytes> {};

    using Params = CombineParams;
    using Kernels = TypeList<Size<1>, Size<2>, Size<4>, Size<8>, Size<16>>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        TensorInfo& output = context.output();
        output.set_shape_like(context.input(0));
        if (!broadcast_into(context, output.dims, context.input(1).dims) ||
            !broadcast_into(context, output.dims, context.input(2).dims)) {
            return false;
        }
        if (context.input(0).has_values && output.carry_values()) {
            for (size_t i = 0; i < output.values.size(); ++i) {
                const Dim condition = carried_at(context.input(0), output, i);
                const Dim chosen = carried_at(context.input(condition == 0 ? 2 : 1), output, i);
                const bool is_sure = condition.is_known() || chosen == carried_at(context.input(2), output, i);
                output.values[i] = is_sure ? chosen : Dim::unknown();
            }
        }
        return true;
    }

    /// Clang evaluates a member template at compile time only if it stands before its caller.
    template <size_t Bytes>
    static constexpr void use_size(PlanContext& context, size_t size) {
        if (size == Bytes) {
            context.use_kernel<Where, Size<Bytes>>();
        } else if constexpr (Bytes < 16) {
            use_size<2 * Bytes>(context, size);
        }
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shapes[3] = {context.input_shape(0), context.input_shape(1), context.input_shape(2)};
        plan_combine(context, params, shapes);
        use_size<1>(context, params.out_size);
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        run_combine(params, context, choose_block<Kernel::value>);
    }

private:
    /// Returns the number of columns that it has done.
    static int64_t choose_runs(const CombineBlock& block, int64_t row) {
        RowReader<uint8_t> conditions(block.in[0], row);
        RowReader<float> firsts(block.in[1], row);
        RowReader<float> seconds(block.in[2], row);
        conditions.prepare_runs();
        firsts.prepare_runs();
        seconds.prepare_runs();
        float* out = static_cast<float*>(block.out) + row * block.columns;
        const int64_t end = block.columns - block.columns % vector_run;
        for (int64_t at = 0; at < end; at += vector_run) {
            uint32_t first[vector_run];
            uint32_t second[vector_run];
            std::memcpy(first, firsts.run_at(at), sizeof first);
            std::memcpy(second, seconds.run_at(at), sizeof second);
            const uint8_t* condition = conditions.run_at(at);
            for (int i = 0; i < vector_run; ++i) {
                const uint32_t mask = condition[i] != 0 ? ~uint32_t{0} : 0;
                first[i] = (first[i] & mask) | (second[i] & ~mask);
            }
            std::memcpy(out + at, first, sizeof first);
        }
        return end;
    }

    template <size_t Bytes>
    static void choose_block(Isa, const CombineBlock& block) {
        constexpr auto size = static_cast<int64_t>(Bytes);
        const CombineBlock local = block;  // Stores of bytes may alias anything.
        for (int64_t row = 0; row < local.rows; ++row) {
            const RowReader<uint8_t> conditions(local.in[0], row);
            auto* out = static_cast<std::byte*>(local.out) + row * local.columns * size;
            const BlockOperand& first_chosen = local.in[conditions[0] != 0 ? 1 : 2];
            if (ONNXLITE_HAS_OS && local.in[0].step == 0 && first_chosen.step == 1) {
                // One condition for the row. In place, a row that is kept costs nothing.
                const std::byte* from =
                    static_cast<const std::byte*>(first_chosen.data) + row * first_chosen.row_stride * size;
                if (from != out) {
                    std::memmove(out, from, static_cast<size_t>(local.columns * size));
                }
                continue;
            }
            const bool has_runs = ONNXLITE_HAS_OS && Bytes == 4 && local.columns >= vector_run;
            for (int64_t at = has_runs ? choose_runs(local, row) : 0; at < local.columns; ++at) {
                const BlockOperand& chosen = local.in[conditions[at] != 0 ? 1 : 2];
                const int64_t offset = row * chosen.row_stride + at * chosen.step;
                std::memmove(out + at * size, static_cast<const std::byte*>(chosen.data) + offset * size, Bytes);
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin

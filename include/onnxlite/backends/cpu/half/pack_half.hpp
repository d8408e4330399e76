// The operator that packs weights in 16 bits.
#pragma once

#include "onnxlite/backends/cpu/half/half_gemm.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// From one matrix for each group, to [groups, panels, half_panel_size].
struct PackHalf {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackHalf",
        .inputs = "W:float",
        .outputs = "packed:float",
        .unaligned = 0b1,
    };

    /// As UnpackedMatrix has them. There are several groups only if it is transposed.
    struct Spec {
        int64_t depth = 0;
        int64_t columns = 0;
        bool is_transposed = false;
        int64_t taps = 1;
        int64_t groups = 1;

        constexpr bool operator==(const Spec&) const = default;
    };

    using Params = Spec;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Spec& spec = context.spec<Spec>();
        context.output().set_shape(
            Dims{spec.groups, divide_up(spec.columns, panel_columns), half_panel_size(spec.depth)});
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>();
        context.add_scratch<float>(Dim(params.depth) * panel_columns * context.threads());
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t stride = params.is_transposed ? params.depth : params.columns;
        const UnpackedMatrix all{context.input(), params.depth,         params.columns,
                                 stride,          params.is_transposed, params.taps};
        const HalfKernels kernels = half_kernels(context.isa());
        const PackKernel pack = dispatch(context.isa(), []<class Tag>(Tag tag) { return pack_kernel_of(tag); });
        const int64_t panels = divide_up(params.columns, panel_columns);
        const int64_t floats = params.depth * panel_columns;
        context.workers().for_ranges(params.groups * panels, floats, [&](int64_t first, int64_t last, int worker) {
            for (int64_t panel = first; panel < last; ++panel) {
                const int64_t column = panel % panels * panel_columns;
                const UnpackedMatrix part = all.part(0, all.depth, panel / panels * all.columns + column,
                                                     std::min(panel_columns, all.columns - column));
                pack_half(kernels, pack, part, context.scratch<float>() + worker * floats,
                          context.output<float>() + panel * half_panel_size(all.depth));
            }
        });
    }
};

}  // namespace onnxlite::detail

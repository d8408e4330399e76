// TensorScatter: writes new positions into a cache of fixed length.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"

namespace onnxlite::detail::builtin {

struct TensorScatter {
    static constexpr Schema schema{
        .name = "TensorScatter",
        .since = 24,
        .inputs = "past_cache:T update:T write_indices:int64?",
        .outputs = "present_cache:T",
        .attributes = "axis:int mode:string",
        .types = {types::tensors},
    };

    struct Params {
        int64_t batch = 0;
        int64_t rows = 0;  ///< In each item of the batch.
        int64_t capacity = 0;
        int64_t length = 0;
        int64_t unit = 0;
        bool is_circular = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& cache = context.input();
        const TensorInfo& update = context.input(1);
        const std::string_view mode = context.attributes().text("mode", "linear");
        int axis = 0;
        if (!context.resolve_axis(context.attributes().integer("axis", -2), cache.rank(), axis)) {
            return false;
        }
        if (axis == 0 || (mode != "linear" && mode != "circular")) {
            return context.invalid("it cannot write along axis ", axis, " in the mode ", Quoted{mode});
        }
        bool fits = update.rank() == cache.rank();
        for (int i = 0; fits && i < cache.rank(); ++i) {
            const Dim spare = cache.dims[i] - update.dims[i];
            fits = !spare.is_known() || (i == axis ? spare.value() >= 0 : spare == 0);
        }
        if (!fits) {
            return context.fail("an update of shape ", update.dims, " does not fit the cache's ", cache.dims);
        }
        context.output().set_shape(cache.dims);
        return !differ(context.input(2).count(), cache.dims[0]) ||
               context.fail("it has ", context.input(2).count(), " write_indices for a batch of ", cache.dims[0]);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        const int axis = accepted_axis(context.attributes(), shape.rank(), -2);
        params = {.batch = shape[0],
                  .rows = shape.count(1, axis),
                  .capacity = shape[axis],
                  .length = context.input_shape(1)[axis],
                  .unit = shape.count(axis + 1) * bytes_per_element(context.input().type),
                  .is_circular = context.attributes().text("mode") == "circular"};
        context.allow_in_place();
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const auto [batch, rows, capacity, length, unit, is_circular] = params;
        if (context.output() != context.input()) {
            copy_bytes(context.output(), context.input(), context.output_view().size_bytes());
        }
        for (int64_t item = 0; item < batch; ++item) {
            int64_t start = context.has_input(2) ? context.input<int64_t>(2)[item] : 0;
            if (is_circular) {
                start = (start % capacity + capacity) % capacity;
            } else if (start < 0 || start > capacity - length) {
                return context.fail("cannot write ", length, " positions at ", start, " in a cache of ", capacity);
            }
            std::byte* to = context.output() + item * rows * capacity * unit;
            const std::byte* from = context.input(1) + item * rows * length * unit;
            const CopyAxis each_row{rows, length * unit, capacity * unit};
            const int64_t before_end = std::min(length, capacity - start);
            copy_rows(context.workers(), to + start * unit, from, each_row, before_end * unit);
            copy_rows(context.workers(), to, from + before_end * unit, each_row, (length - before_end) * unit);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin

// MaxUnpool. Its indices are offsets into the output, also where `output_shape` makes that larger.
#pragma once

#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail::builtin {

struct MaxUnpool {
    static constexpr Schema schema{
        .name = "MaxUnpool",
        .since = 9,
        .inputs = "X:T I:int64 output_shape:int64?",
        .outputs = "output:T",
        .attributes = "kernel_shape:ints! pads:ints strides:ints",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        const IntList wanted = context.int_list(2);
        if (x.rank() < 3 || differ(x.count(), context.input(1).count())) {
            return context.fail("cannot unpool ", x.dims, " with the indices ", context.input(1).dims);
        }
        if (wanted.is_present() && wanted.size() >= 0 && wanted.size() != x.rank()) {
            return context.fail("output_shape has ", wanted.size(), " values; expected ", x.rank());
        }
        TensorInfo& y = context.output();
        y.set_shape({x.dims[0], x.dims[1]});
        if (!TransposedWindowReader{context, spatial_dims(x), kernel_dims(context)}.infer(y.dims)) {
            return false;
        }
        for (int axis = 0; wanted.is_present() && axis < x.rank(); ++axis) {
            y.dims[axis] = wanted[axis];
        }
        return y.count() != 0 || !differ(x.count(), 0) || context.fail("the output ", y.dims, " is empty");
    }

    template <class = void>
    static bool run(const Params& /*params*/, const RunContext& context) {
        const Layout& output = context.output_layout();
        const auto size = static_cast<int64_t>(element_size(output.type));
        std::memset(context.output(), 0, static_cast<size_t>(output.count * size));
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const int64_t index = context.input<int64_t>(1)[i];
            if (index < 0 || index >= output.count) {
                return context.fail("the index ", index, " is out of range for the output ", output.shape);
            }
            copy_bytes(context.output() + index * size, context.input() + i * size, size);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin

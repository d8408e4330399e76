// The base of operators whose output is one strided copy of their first input.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/loops/strided_copy.hpp"
#include "onnxlite/ops/loops/transpose_bytes.hpp"

namespace onnxlite::detail {

/// Signed, since strides are.
constexpr int64_t bytes_per_element(DataType type) {
    return static_cast<int64_t>(element_size(type));
}

/// The bytes between neighbours along each axis.
constexpr Shape byte_strides(const Shape& shape, int64_t element_bytes) {
    Shape strides = shape;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        strides[axis] = element_bytes;
        element_bytes *= shape[axis];
    }
    return strides;
}

struct MoveLoops {
    /// What turns a plane of four-byte elements round whose shorter side is `side`, at least 4.
    template <class = void>
    static PlaneCopier word_transposer(Isa /*isa*/, int64_t /*side*/) {
        return copy_plane<>;
    }

    /// The same for single bytes, where `side` is at least 8.
    template <class = void>
    static PlaneCopier byte_transposer(Isa /*isa*/, int64_t /*side*/) {
        return transpose_bytes<>;
    }
};

template <int Capacity = max_rank>
struct StridedMove {
    struct Plain {};
    struct WordTiles {};
    struct ByteTiles {};
    struct ByteChannels {};

    using Kernels = TypeList<Plain, WordTiles, ByteTiles, ByteChannels>;
    using Loops = MoveLoops;
    using Params = StridedCopy<Capacity>;

    template <class Kernel, class Loop>
    static void run(const Params& copy, const RunContext& context) {
        PlaneCopier copier = nullptr;
        if constexpr (std::is_same_v<Kernel, WordTiles>) {
            const CopyAxis* end = copy.axes.end();
            copier = Loop::word_transposer(context.isa(), std::min(end[-1].size, end[-2].size));
        } else if constexpr (std::is_same_v<Kernel, ByteTiles>) {
            const CopyAxis* end = copy.axes.end();
            copier = Loop::byte_transposer(context.isa(), std::min(end[-1].size, end[-2].size));
        } else if constexpr (std::is_same_v<Kernel, ByteChannels>) {
            copier = split_byte_channels<>;
        } else {
            copier = copy_plane<>;
        }
        copy_strided(context.workers(), context.output(), context.input(), copy, copier);
    }

protected:
    /// For a finished copy: a view if it is one contiguous run, and otherwise the kernel that suits it.
    ONNXLITE_COLD static constexpr bool choose_kernel(PlanContext& context, Params& copy) {
        copy.arrange();
        if (copy.axes.empty()) {
            context.set_view(0, 0, copy.offset);
        } else if (copy.unit == 4 && copy.transposes(4)) {
            context.use_kernel<StridedMove, WordTiles>();
        } else if (copy.unit == 1 && copy.transposes(8)) {
            context.use_kernel<StridedMove, ByteTiles>();
        } else if (ONNXLITE_HAS_OS && copy.unit == 1 && copy.transposes(2) && copy.axes.end()[-2].size <= 4 &&
                   copy.axes.back().from >= 2) {
            context.use_kernel<StridedMove, ByteChannels>();
        }
        return true;
    }

    /// Call once the output has its shape. If true, pass a copy for elements of one byte to `move_values`.
    static constexpr bool carries_values(InferContext& context) {
        TensorInfo& output = context.output();
        return context.input().has_values && output.carry_values() && !output.values.empty();
    }

    ONNXLITE_COLD static constexpr void move_values(InferContext& context, const Params& copy) {
        const Vector<Dim>& from = context.input().values;
        Vector<Dim>& to = context.output().values;
        for (int64_t start = 0; start < copy.bytes; start += copy.unit) {
            int64_t source = copy.offset;
            for (const CopyAxis& axis : copy.axes) {
                source += start / axis.to % axis.size * axis.from;
            }
            for (int64_t i = 0; i < copy.unit; ++i) {
                to[start + i] = from[source + i];
            }
        }
    }
};

}  // namespace onnxlite::detail

// Gather and ScatterND on constant indices. Exporters write an assignment to a slice, and the unfolding of windows,
// as one index for each element. Turned into runs of consecutive places once, they are a few block copies.
#pragma once

#include "onnxlite/ops/indexing/gather_nd.hpp"

namespace onnxlite::detail {

/// Indices that count up from `start`. A list of them ends with one of length 0.
struct IndexRun {
    int64_t start;
    int64_t length;
};

/// Checks tuples of indices into axes of `sizes`, and lists the places that they stand for as IndexRuns.
struct FindIndexRuns {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FindIndexRuns",
        .inputs = "indices:index",
        .outputs = "runs:int64",

    };

    struct Spec {
        Shape sizes;
    };

    using Params = SliceAddresses;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape(Dims{context.input().count() / context.spec<Spec>().sizes.size() + 1, 2});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.spec<Spec>().sizes, 1, context.output_shape()[0] - 1, 1};
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        auto* runs = context.output<IndexRun>();
        int64_t count = 0;
        const bool ok = params.for_each(
            context,
            [&](int64_t, int64_t place) {
                if (count == 0 || place != runs[count - 1].start + runs[count - 1].length) {
                    runs[count++] = {place, 0};
                }
                ++runs[count - 1].length;
            },
            0);
        std::fill(runs + count, runs + params.tuples + 1, IndexRun{0, 0});
        return ok;
    }
};

struct GatherRuns {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "GatherRuns",
        .inputs = "data:T runs:int64",
        .outputs = "output:T",

        .types = {types::tensors},
    };

    struct Spec {
        int axis = 0;
        Shape indices;  ///< The shape that they had.
    };

    struct Params {
        int64_t rows = 0;
        int64_t from_row = 0;
        int64_t to_row = 0;
        int64_t unit = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& data = context.input().dims;
        TensorInfo& output = context.output();
        output.set_rank(0);
        for (int axis = 0; axis < data.size(); ++axis) {
            if (axis == context.spec<Spec>().axis) {
                output.dims.append(context.spec<Spec>().indices);
            } else {
                output.dims.push_back(data[axis]);
            }
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        const int axis = context.spec<Spec>().axis;
        const int64_t unit = shape.count(axis + 1) * bytes_per_element(context.input().type);
        params = {shape.count(0, axis), shape[axis] * unit, (context.input_shape(1)[0] - 1) * unit, unit};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        context.workers().for_ranges(
            params.rows, params.to_row * copy_cost_per_byte, [&](int64_t begin, int64_t end, int) {
                const auto* runs = context.input<IndexRun>(1);
                const int64_t unit = params.unit;
                std::byte* to = context.output() + begin * params.to_row;
                for (int64_t row = begin; row < end; ++row) {
                    const std::byte* from = context.input() + row * params.from_row;
                    for (const IndexRun* run = runs; run->length > 0; ++run) {
                        const int64_t bytes = run->length * unit;
                        copy_run(std::exchange(to, to + bytes), from + run->start * unit, bytes);
                    }
                }
            });
    }
};

/// The rule that makes it has checked every shape.
struct ScatterRuns {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ScatterRuns",
        .inputs = "data:T runs:int64 updates:T",
        .outputs = "output:T",

        .types = {types::tensors},
    };

    struct Spec {
        int64_t unit = 0;  ///< The bytes that one index stands for.
    };

    using Params = Spec;

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape(context.input().dims);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>();
        context.allow_in_place();
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        std::byte* to = context.output();
        if (to != context.input()) {
            copy_bytes(to, context.input(), context.output_view().size_bytes());
        }
        const std::byte* from = context.input(2);
        for (const auto* run = context.input<IndexRun>(1); run->length > 0; ++run) {
            const int64_t bytes = run->length * params.unit;
            copy_run(to + run->start * params.unit, std::exchange(from, from + bytes), bytes);
        }
    }
};

}  // namespace onnxlite::detail

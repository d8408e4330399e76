// TopK. The result is always sorted; NaN counts as the largest number, and of equals the first wins.
#pragma once

#include "onnxlite/ops/indexing/best_floats.hpp"
#include "onnxlite/ops/indexing/indices.hpp"
#include "onnxlite/ops/indexing/order_keys.hpp"

namespace onnxlite::detail::builtin {

struct TopK {
    static constexpr Schema schema{
        .name = "TopK",
        .inputs = "X:T K:int64?",
        .outputs = "Values:T? Indices:int64?",
        .attributes = "axis:int k:int@-9 largest:int@11- sorted:int@11-",
        .types = {types::numbers},
        .family = OpFamily::Pooling,
    };

    struct Candidate {
        uint64_t key;  ///< The best has the lowest.
        int64_t index;

        bool operator<(const Candidate& other) const {
            return key != other.key ? key < other.key : index < other.index;
        }
    };

    struct AnyRow {};
    struct FewFloats {};
    using Kernels = TypeList<AnyRow, FewFloats>;

    /// The input is `outer` by `size` by `inner` elements.
    struct Params {
        int64_t outer = 0;
        int64_t size = 0;
        int64_t inner = 0;
        int64_t k = 0;
        int64_t capacity = 0;  ///< Of each worker's candidates.
        int64_t candidates = 0;
        bool is_largest = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        int axis = 0;
        if (!context.has_input(1) && !context.attributes().has("k")) {
            return context.invalid("it has no k");
        }
        if (!check_one_element(context, 1, "K") ||
            !context.resolve_axis(context.attributes().integer("axis", -1), data.rank(), axis)) {
            return false;
        }
        const Dim k = read_k(context);
        if (k.is_known() && (k.value() < 0 || (data.dims[axis].is_known() && k.value() > data.dims[axis].value()))) {
            return context.fail("k is ", k, " for an axis of size ", data.dims[axis]);
        }
        for (int i = 0; i < 2; ++i) {
            context.output(i).set_shape(data.dims);
            context.output(i).dims[axis] = k;
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        const int axis = accepted_axis(context.attributes(), shape.rank(), -1);
        params = {shape.count(0, axis), shape[axis], shape.count(axis + 1), read_k(context).value()};
        params.capacity = std::min(2 * params.k + 8, params.size + 1);
        params.candidates = context.add_scratch<Candidate>(Dim(params.capacity) * context.threads());
        params.is_largest = context.attributes().flag("largest", true);
        if (context.input().type == DataType::Float && params.inner == 1 && params.k <= BestFloats<>::most &&
            params.size <= BestFloats<>::longest_row) {
            context.use_kernel<TopK, FewFloats>();
        }
        context.describe_work("select");
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        constexpr int64_t cost_per_element = 32;
        context.workers().for_ranges(
            params.outer * params.inner, params.size * cost_per_element, [&](int64_t begin, int64_t end, int worker) {
                [[maybe_unused]] Candidate* candidates =
                    context.scratch<Candidate>(params.candidates) + worker * params.capacity;
                for (int64_t line = begin; line < end; ++line) {
                    if constexpr (std::is_same_v<Kernel, FewFloats>) {
                        run_float_row<Kernel>(params, context, line);
                    } else {
                        run_line<Kernel>(params, context, line / params.inner, line % params.inner, candidates);
                    }
                }
            });
    }

private:
    static constexpr Dim read_k(const NodeContext& context) {
        return context.has_input(1) ? whole_value(context.input(1)) : Dim(context.attributes().integer("k"));
    }

    /// Collects whatever beats the k-th best so far, and halves the collection whenever it is full: linear time.
    template <class = void>
    static void select(const Params& params, DataType type, const std::byte* from, Candidate* candidates) {
        constexpr int64_t block = 32;
        const OrderKeys order(type);
        const uint64_t flip = params.is_largest ? ~uint64_t{0} : 0;
        int64_t count = 0;
        uint64_t bar = 0;
        bool has_bar = false;
        for (int64_t first = 0; first < params.size; first += block) {
            uint64_t keys[block];
            const int64_t length = std::min(block, params.size - first);
            order.read(from + first * params.inner * bytes_per_element(type), params.inner, length, keys);
            for (int64_t i = 0; i < length; ++i) {
                if (has_bar && (keys[i] ^ flip) >= bar) {
                    continue;
                }
                candidates[count++] = {keys[i] ^ flip, first + i};
                if (count == params.capacity) {
                    std::nth_element(candidates, candidates + params.k - 1, candidates + count);
                    count = params.k;
                    bar = candidates[count - 1].key;
                    has_bar = true;
                }
            }
        }
        std::sort(candidates, candidates + count);
    }

    template <class Unused>
    static void run_float_row(const Params& params, const RunContext& context, int64_t row) {
        const float* from = context.input<float>() + row * params.size;
        auto* values = context.output<float>(0);
        auto* indices = context.output<int64_t>(1);
        const BestFloats<Unused> best(from, params.size, params.k, params.is_largest);
        for (int64_t i = 0; values != nullptr && i < params.k; ++i) {
            values[row * params.k + i] = from[best[i]];
        }
        for (int64_t i = 0; indices != nullptr && i < params.k; ++i) {
            indices[row * params.k + i] = best[i];
        }
    }

    template <class Unused>
    static void run_line(const Params& params, const RunContext& context, int64_t row, int64_t column,
                         Candidate* candidates) {
        const DataType type = context.input_layout().type;
        const int64_t bytes = bytes_per_element(type);
        const std::byte* from = context.input() + (row * params.size * params.inner + column) * bytes;
        select(params, type, from, candidates);
        for (int64_t i = 0; i < params.k; ++i) {
            const int64_t at = (row * params.k + i) * params.inner + column;
            if (context.has_output(0)) {
                copy_run(context.output(0) + at * bytes, from + candidates[i].index * params.inner * bytes, bytes);
            }
            if (context.has_output(1)) {
                context.output<int64_t>(1)[at] = candidates[i].index;
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin

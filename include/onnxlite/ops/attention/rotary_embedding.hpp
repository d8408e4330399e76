// RotaryEmbedding.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct RotaryEmbedding {
    static constexpr Schema schema{
        .name = "RotaryEmbedding",
        .since = 23,
        .inputs = "X:T cos_cache:T sin_cache:T position_ids:int64?",
        .outputs = "Y:T",
        .attributes = "interleaved:int num_heads:int rotary_embedding_dim:int",
        .types = {types::floats},
        .unaligned = 0b110,
    };

    using Kernels = TypeList<float, double>;

    /// X is [batch, heads_before, length, heads_after, size].
    struct Params {
        int64_t batch = 1;
        int64_t heads_before = 1;
        int64_t length = 1;
        int64_t heads_after = 1;
        int64_t size = 1;
        int64_t pairs = 0;
        int64_t positions = 0;     ///< The rows of a cache that `position_ids` indexes.
        int64_t batch_stride = 0;  ///< In `position_ids`, or else in the rows of the caches.
        int64_t length_stride = 0;
        bool is_interleaved = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& x = context.input().dims;
        const int64_t heads = context.attributes().integer("num_heads");
        if (x.size() != 4 && (x.size() != 3 || heads < 1 || differ(x[2] % heads, 0))) {
            return context.fail("X of shape ", x, " needs 4 dimensions, or 3 and a num_heads that divides the last");
        }
        const Dim size = x.size() == 4 ? x[3] : x[2] / heads;
        const int64_t given = context.attributes().integer("rotary_embedding_dim");
        const Dim rotated = given != 0 ? Dim(given) : size;
        if (given < 0 || differ(rotated % 2, 0) || (size.is_known() && given > size.value())) {
            return context.fail("cannot rotate ", rotated, " of ", size, " elements in pairs");
        }
        const Dims& cos = context.input(1).dims;
        const Dims& sin = context.input(2).dims;
        const int rank = context.has_input(3) ? 2 : 3;
        if (cos.size() != rank || sin.size() != rank || differ(cos[0], sin[0]) || differ(cos[1], sin[1]) ||
            differ(cos.back(), rotated / 2) || differ(sin.back(), rotated / 2)) {
            return context.fail("the caches need one shape of ", rank, " dimensions that ends in ", rotated / 2,
                                ", but have ", cos, " and ", sin);
        }
        const Dims& rows = context.has_input(3) ? context.input(3).dims : cos;
        const auto fits = [](Dim a, Dim b) { return a == 1 || !differ(a, b); };
        if (rows.size() != rank || !fits(rows[0], x[0]) || !fits(rows[1], x[x.size() - 2])) {
            return context.fail("positions of shape ", rows, " do not fit X of shape ", x);
        }
        context.output().set_shape(x);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape x = context.input_shape();
        const int64_t heads_after = x.rank() == 3 ? context.attributes().integer("num_heads") : 1;
        params = {x[0], x.rank() == 4 ? x[1] : 1, x[x.rank() - 2], heads_after, x.back() / heads_after};
        params.pairs = context.input_shape(1).back();
        params.positions = context.input_shape(1)[0];
        const Shape rows = context.input_shape(context.has_input(3) ? 3 : 1);
        params.batch_stride = rows[0] == 1 ? 0 : rows[1];
        params.length_stride = rows[1] == 1 ? 0 : 1;
        params.is_interleaved = context.attributes().flag("interleaved");
        return true;
    }

    template <class T>
    static bool run(const Params& params, const RunContext& context) {
        const T* x = context.input<T>();
        T* y = context.output<T>();
        for (int64_t outer = 0; outer < params.batch * params.heads_before; ++outer) {
            for (int64_t step = 0; step < params.length; ++step) {
                int64_t row = outer / params.heads_before * params.batch_stride + step * params.length_stride;
                if (context.has_input(3)) {
                    row = context.input<int64_t>(3)[row];
                    if (!resolve_position(context, params.positions, row)) {
                        return false;
                    }
                }
                for (int64_t head = 0; head < params.heads_after; ++head, x += params.size, y += params.size) {
                    rotate(params, context.unaligned_input<T>(1) + row * params.pairs,
                           context.unaligned_input<T>(2) + row * params.pairs, x, y);
                }
            }
        }
        return true;
    }

    /// Makes a position that may count from the back a row of the caches, or refuses it.
    static bool resolve_position(const RunContext& context, int64_t rows, int64_t& position) {
        if (position < -rows || position >= rows) {
            return context.fail("the position ", position, " is out of range for caches of ", rows, " rows");
        }
        position += position < 0 ? rows : 0;
        return true;
    }

private:
    template <class T>
    static void rotate(const Params& params, Unaligned<T> cos, Unaligned<T> sin, const T* x, T* y) {
        const int64_t step = params.is_interleaved ? 2 : 1;
        const int64_t partner = params.is_interleaved ? 1 : params.pairs;
        for (int64_t i = 0; i < params.pairs; ++i) {
            const T first = x[i * step];
            const T second = x[i * step + partner];
            y[i * step] = cos[i] * first - sin[i] * second;
            y[i * step + partner] = sin[i] * first + cos[i] * second;
        }
        std::copy(x + 2 * params.pairs, x + params.size, y + 2 * params.pairs);
    }
};

}  // namespace onnxlite::detail::builtin

// onnxlite.ExtendCache: the Concat of a past and new rows, where the past is a PagedCache.
#pragma once

#include "onnxlite/backends/cpu/cache/page_kernels.hpp"
#include "onnxlite/ops/attention/fused_attention.hpp"

namespace onnxlite::detail {

inline PagedCache& cache_of(const RunContext& context, int tie) {
    return *frame_of(context).services->cache(tie);
}

inline Error& error_of(const RunContext& context) {
    return *frame_of(context).services->error;
}

/// For what inference would have refused, had it known the shape of a cache.
template <class... Parts>
ONNXLITE_COLD bool refuse_shapes(const RunContext& context, Parts... parts) {
    return fail(error_of(context), ErrorCode::ShapeMismatch, parts...);
}

ONNXLITE_LAZY PageKernels page_kernels_for(const RunContext& context) {
    return dispatch(context.isa(), [&](auto tag) { return page_kernels(tag); });
}

/// Checks that rows of [batch, heads, length, depth] can follow those of the cache. An empty cache takes any.
inline bool fit_cache(const RunContext& context, PagedCache& cache, const Shape& rows) {
    if (cache.batch() == rows[0] && cache.heads() == rows[1] && cache.depth() == rows[3]) {
        return true;
    }
    if (cache.length() > 0) {
        return refuse_shapes(context, "a past of shape ", cache.shape(), " cannot be continued by the shape ", rows);
    }
    return cache.restart(rows[0], rows[1], rows[3], error_of(context));
}

/// The output is the position of the first new row. Whatever reads the cache takes it as an input, and so runs later.
struct ExtendCache {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ExtendCache",
        .inputs = "rows:float",
        .outputs = "start:int64",
        .random = true,
        .family = OpFamily::Movement,
    };

    struct Spec {
        int cache = 0;
        Shape perm;             ///< Gives the rows as [batch, heads, length, depth], and leaves the last axis.
        bool restarts = false;  ///< They take the place of the past.
    };

    struct Params {
        Spec spec;
        Shape shape;
        HeadStrides strides;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_rank(0);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        const Shape given = context.input_shape();
        params = {spec, FusedAttention::permuted(given, spec.perm),
                  head_strides(FusedAttention::permuted(given.strides(), spec.perm))};
        return true;
    }

    /// All but the writing of the rows.
    static bool open(const Params& params, const RunContext& context) {
        PagedCache& cache = cache_of(context, params.spec.cache);
        const Shape& shape = params.shape;
        if (params.spec.restarts) {
            cache.resize(0);
        }
        const int64_t start = cache.length();
        *context.output<int64_t>() = start;
        if (shape[2] == 0 && start > 0) {
            return true;
        }
        if (!fit_cache(context, cache, shape)) {
            return false;
        }
        cache.resize(start + shape[2]);
        for (int64_t batch = 0; batch < shape[0]; ++batch) {
            if (!cache.open(batch, start, shape[2], error_of(context))) {
                return false;
            }
        }
        return true;
    }

    template <class... Lazy>
    static bool run(const Params& params, const RunContext& context) {
        if (!open(params, context)) {
            return false;
        }
        const PagedCache& cache = cache_of(context, params.spec.cache);
        const Shape& shape = params.shape;
        const int64_t start = cache.length() - shape[2];
        const PageKernels kernels = page_kernels_for<Lazy...>(context);
        context.workers().for_ranges(
            shape[0] * shape[1], 8 * shape[2] * shape[3], [&](int64_t first, int64_t last, int) {
                for (int64_t index = first; index < last && shape[2] * shape[3] > 0; ++index) {
                    const int64_t batch = index / shape[1];
                    const int64_t head = index % shape[1];
                    const float* rows = context.input<float>() + params.strides.offset(batch, head);
                    for (int64_t row = 0; row < shape[2]; ++row) {
                        kernels.store(cache, cache.row(batch, head, start + row), rows + row * params.strides.row);
                    }
                }
            });
        return true;
    }
};

}  // namespace onnxlite::detail

// The vector loops of transposing and resampling.
#pragma once

#include "onnxlite/backends/cpu/movement/resample.hpp"
#include "onnxlite/backends/cpu/movement/transpose.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/loops/resample.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

template <>
struct VectorLoops<MoveLoops> {
    /// The widest tiles that fit.
    template <class = void>
    static PlaneCopier word_transposer(Isa isa, int64_t side) {
        isa = isa == Isa::Avx512 && side < 16 ? Isa::Avx2 : isa;
        isa = isa == Isa::Avx2 && side < 8 ? Isa::Sse2 : isa;
        return dispatch(isa, [](auto tag) { return word_transposer_of(tag); });
    }
};

template <>
struct VectorLoops<ResampleLoops> {
    template <class T>
    static void resample(const ResampleArgs<T>& args, int64_t begin, int64_t end, [[maybe_unused]] Isa isa) {
        if constexpr (std::is_same_v<T, float>) {
            if (args.inner >= 4) {
                for_resampled_lines(args, begin, end, [&](const float* in, const float* weights, float* out) {
                    dispatch(isa, [&](auto tag) { blend_lines(tag, in, weights, args.taps, args.inner, out); });
                });
                return;
            }
        }
        resample_plainly(args, begin, end);
    }
};

}  // namespace onnxlite::detail

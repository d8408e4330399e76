// The vector loops of transposing and resampling.
#pragma once

#include "onnxlite/backends/cpu/integer/loops.hpp"
#include "onnxlite/backends/cpu/movement/resample.hpp"
#include "onnxlite/backends/cpu/movement/transpose.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/loops/resample.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

template <>
struct VectorLoops<MoveLoops> {
    template <class = void>
    static PlaneCopier word_transposer(Isa isa, int64_t side) {
        const Isa narrow = fitting(isa, side);
        return is_left_out(narrow) ? MoveLoops::word_transposer(isa, side)
                                   : dispatch(narrow, [](auto tag) { return word_transposer_of(tag); });
    }

    template <class = void>
    static PlaneCopier byte_transposer(Isa isa, int64_t side) {
        const Isa narrow = fitting(isa, side / 4);
        return is_left_out(narrow) ? MoveLoops::byte_transposer(isa, side)
                                   : dispatch(narrow, [](auto tag) { return byte_transposer_of(tag); });
    }

private:
    /// The set with the widest vectors that so many words fill.
    static Isa fitting(Isa isa, int64_t words) {
        isa = isa == Isa::Avx512 && words < 16 ? Isa::Avx2 : isa;
        return isa == Isa::Avx2 && (words < 8 || ONNXLITE_HAS_AVX2 == 0) ? Isa::Sse2 : isa;
    }

    static constexpr bool is_left_out(Isa fitted) { return fitted == Isa::Sse2 && ONNXLITE_HAS_SSE2 == 0; }
};

template <>
struct VectorLoops<ResampleLoops> : VectorLoops<ByteLoops> {
    template <class T>
    static void resample(const ResampleArgs<T>& args, int64_t begin, int64_t end, [[maybe_unused]] Isa isa) {
        if constexpr (std::is_same_v<T, float>) {
            if (args.inner >= 3) {
                return dispatch(isa, [&](auto tag) { resample_lines(tag, args, begin, end); });
            }
        }
        resample_plainly(args, begin, end);
    }
};

}  // namespace onnxlite::detail

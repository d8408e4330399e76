// The vector loops of the element-wise operators.
#pragma once

#include <optional>

#include "onnxlite/backends/cpu/elementwise/combine.hpp"
#include "onnxlite/backends/cpu/elementwise/half.hpp"
#include "onnxlite/backends/cpu/elementwise/unary.hpp"
#include "onnxlite/backends/cpu/elementwise/wide_functions.hpp"
#include "onnxlite/backends/cpu/integer/quantize.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/binary/elements.hpp"
#include "onnxlite/ops/cast/routes.hpp"
#include "onnxlite/ops/unary/activations.hpp"
#include "onnxlite/ops/unary/arithmetic.hpp"
#include "onnxlite/ops/unary/functions.hpp"

namespace onnxlite::detail {

/// The functions that have a kernel of their own.
template <class Op>
inline constexpr std::optional<UnaryOp> vector_op_of = std::nullopt;

template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Floor> = UnaryOp::Floor;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Ceil> = UnaryOp::Ceil;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Round> = UnaryOp::Round;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Softsign> = UnaryOp::Softsign;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Sin> = UnaryOp::Sin;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Cos> = UnaryOp::Cos;

// With one lane, the C library is as quick, and firmware has it anyway.
#if ONNXLITE_HAS_OS
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Tan> = UnaryOp::Tan;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Asin> = UnaryOp::Asin;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Acos> = UnaryOp::Acos;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Atan> = UnaryOp::Atan;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Sinh> = UnaryOp::Sinh;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Cosh> = UnaryOp::Cosh;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Asinh> = UnaryOp::Asinh;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Acosh> = UnaryOp::Acosh;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Atanh> = UnaryOp::Atanh;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Expm1> = UnaryOp::Expm1;
template <>
inline constexpr std::optional<UnaryOp> vector_op_of<ops::Log1p> = UnaryOp::Log1p;
#endif

template <>
struct VectorLoops<UnaryLoops> {
    template <class Op, class T>
    static void apply(const UnaryParams& params, const RunContext& context) {
        if constexpr (std::is_same_v<T, float> && vector_op_of<Op>.has_value()) {
            run_unary(&params, context, 8, function_loop<*vector_op_of<Op>>);
        } else {
            UnaryLoops::apply<Op, T>(params, context);
        }
    }

    template <class T>
    static void apply_steps(const Epilogue& steps, const RunContext& context) {
        if constexpr (std::is_same_v<T, float>) {
            run_unary(&steps, context, 8, step_loop<T>);
        } else if constexpr (std::is_same_v<T, double> && ONNXLITE_HAS_OS) {
            run_unary(&steps, context, 8, double_step_loop<T>);
        } else {
            UnaryLoops::apply_steps<T>(steps, context);
        }
    }

    template <class T>
    static void clamp(T low, T high, const RunContext& context) {
        if constexpr (std::is_same_v<T, float>) {
            const UnaryParams bounds{low, high};
            run_unary(&bounds, context, 4, function_loop<UnaryOp::Clamp, T>);
        } else {
            UnaryLoops::clamp(low, high, context);
        }
    }

private:
    template <UnaryOp Op, class T = float>
    static void function_loop(const void* params, const RunContext& context, int64_t begin, int64_t end) {
        const UnaryParams bounds = *static_cast<const UnaryParams*>(params);
        dispatch(context.isa(), [&](auto tag) {
            map_floats<Op>(tag, context.input<T>() + begin, context.output<T>() + begin, end - begin, bounds.a,
                           bounds.b);
        });
    }

    template <class T>
    static void step_loop(const void* params, const RunContext& context, int64_t begin, int64_t end) {
        dispatch(context.isa(), [&](auto tag) {
            apply_epilogue(tag, *static_cast<const Epilogue*>(params), context.input<T>() + begin, nullptr,
                           context.output<T>() + begin, end - begin);
        });
    }

    template <class T>
    static void double_step_loop(const void* params, const RunContext& context, int64_t begin, int64_t end) {
        const Epilogue& steps = *static_cast<const Epilogue*>(params);
        const bool is_done = steps.count == 1 && dispatch(context.isa(), [&](auto tag) {
                                 return map_doubles(tag, steps.at(0), context.input<T>() + begin,
                                                    context.output<T>() + begin, end - begin);
                             });
        if (!is_done) {
            UnaryLoops::step_loop<T>(params, context, begin, end);
        }
    }
};

/// A cube is two multiplications in the plain loop.
template <class T>
void raise_with_vectors(Isa isa, const CombineBlock& block) {
    const BlockOperand& exponent = block.in[1];
    const bool are_cubes = exponent.step == 0 && exponent.row_stride == 0 && *static_cast<const T*>(exponent.data) == 3;
    if (are_cubes || !dispatch(isa, [&](auto tag) { return raise_floats(tag, block); })) {
        combine_plainly<BinaryOp::Pow, T>(isa, block);
    }
}

template <BinaryOp Op>
void combine_with_vectors(Isa isa, const CombineBlock& block) {
    dispatch(isa, [&](auto tag) { combine_floats<Op>(tag, block); });
}

template <>
struct VectorLoops<BinaryLoops> {
    template <BinaryOp Op, class T>
    static constexpr CombineFunction combiner() {
        if constexpr (std::is_same_v<T, float> && Op <= BinaryOp::PRelu) {
            return combine_with_vectors<Op>;
        } else if constexpr (std::is_same_v<T, float> && Op == BinaryOp::Pow && ONNXLITE_HAS_OS) {
            return raise_with_vectors<T>;
        } else {
            return combine_plainly<Op, T>;
        }
    }
};

template <>
struct VectorLoops<CastLoops> {
    template <class Unused = void>
    static void truncate_to_bytes(const Conversion& conversion, Isa isa, const std::byte* in, std::byte* out,
                                  int64_t count) {
        const int64_t done = dispatch(isa, [&](auto tag) { return truncate_byte_sets(tag, in, out, count); });
        CastLoops::truncate_to_bytes<Unused>(conversion, isa, in + 4 * done, out + done, count - done);
    }

    template <DataType Half, bool Narrows>
    static void convert_halves(const Conversion&, Isa isa, const std::byte* in, std::byte* out, int64_t count) {
        constexpr size_t in_size = Narrows ? 4 : 2;
        constexpr size_t out_size = Narrows ? 2 : 4;
        const auto rest = static_cast<size_t>(count % max_lanes);
        const size_t whole = static_cast<size_t>(count) - rest;
        convert_runs<Half, Narrows>(isa, in, out, static_cast<int64_t>(whole));
        if (rest > 0) {
            std::byte last_in[max_lanes * in_size] = {};
            alignas(float) std::byte last_out[max_lanes * out_size];
            std::memcpy(last_in, in + whole * in_size, rest * in_size);
            convert_runs<Half, Narrows>(isa, last_in, last_out, max_lanes);
            std::memcpy(out + whole * out_size, last_out, rest * out_size);
        }
    }

private:
    template <DataType Half, bool Narrows>
    static void convert_runs(Isa isa, const std::byte* in, std::byte* out, int64_t count) {
        dispatch(isa, [&](auto tag) { convert_half_runs<Half == DataType::BFloat16, Narrows>(tag, in, out, count); });
    }
};

}  // namespace onnxlite::detail

// Cast, CastLike and BitCast.
#pragma once

#include "onnxlite/ops/cast/routes.hpp"
#include "onnxlite/ops/shared/element_ranges.hpp"
#include "onnxlite/ops/shared/same_bytes.hpp"

namespace onnxlite::detail {

struct FormatNumbers;
struct ParseNumbers;

inline constexpr TypeSet castable_types =
    types::numbers | types::tiny_integers | types::tiny_floats | DataType::Bool | DataType::String;

/// Opset 1 names the type in capitals. Undefined if the attribute names none.
constexpr DataType cast_target(const Attributes& attributes) {
    const std::string_view name = attributes.text("to");
    for (int number = 1; !name.empty() && number <= last_tensor_type; ++number) {
        const std::string_view own = name_of(static_cast<DataType>(number));
        bool is_same = own.size() == name.size();
        for (size_t i = 0; is_same && i < own.size(); ++i) {
            is_same = own[i] == (name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
        }
        if (is_same) {
            return static_cast<DataType>(number);
        }
    }
    return type_from_number(attributes.integer("to"));
}

/// Inference then rounds or wraps the result to its type.
constexpr Dim cast_carried(Dim value, DataType from, DataType to) {
    if (!value.is_known()) {
        return !is_real(from) && is_integer(to) ? value : Dim::unknown();
    }
    if (to == DataType::Bool) {
        return is_real(from) ? value.real() != 0 : value.value() != 0;
    }
    if (is_real(from)) {
        return is_real(to) ? value : Dim(truncate_real(value.real(), to == DataType::UInt64));
    }
    if (!is_real(to)) {
        return value;
    }
    const auto bits = static_cast<uint64_t>(value.value());
    return Dim::from_real(to == DataType::Double ? static_cast<double>(value.value()) : before_narrowing(bits, true));
}

ONNXLITE_COLD constexpr bool infer_cast(InferContext& context, DataType to) {
    const std::string_view rounding = context.attributes().text("round_mode", "up");
    if (rounding != "up" && rounding != "down" && rounding != "nearest") {
        return context.invalid("its round_mode is ", Quoted{rounding}, ", not up, down or nearest");
    }
    const TensorInfo& input = context.input();
    TensorInfo& output = context.output();
    output.type = to;
    output.set_shape_like(input);
    if (input.has_values && output.carry_values()) {
        for (size_t i = 0; i < output.values.size(); ++i) {
            output.values[i] = cast_carried(input.values[i], input.type, to);
        }
    }
    return true;
}

constexpr Conversion conversion_of(const PlanContext& context) {
    const std::string_view rounding = context.attributes().text("round_mode", "up");
    Conversion conversion{context.input().type, context.output().type, context.attributes().flag("saturate", true)};
    if (rounding != "up") {
        conversion.rounding = rounding == "down" ? ExponentRounding::Down : ExponentRounding::Nearest;
    }
    return conversion;
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Cast {
    // `to` is text in opset 1 and a number later, so `infer` checks it.
    static constexpr Schema schema{
        .name = "Cast",
        .inputs = "input:T",
        .outputs = "output:U",
        .attributes = "round_mode:string@24- saturate:int@19- to:any",
        .types = {castable_types, castable_types},
        .any_rank = true,
        .unaligned = 1,
        .elementwise = true,
        .family = OpFamily::Conversion,
    };

    using Loops = CastLoops;
    using Params = Conversion;
    using Companions = OpSet<FormatNumbers, ParseNumbers>;
    using Kernels =
        TypeList<HalfCast<DataType::Float16, false>, HalfCast<DataType::Float16, true>,
                 HalfCast<DataType::BFloat16, false>, HalfCast<DataType::BFloat16, true>, DirectCast<uint8_t, float>,
                 DirectCast<int8_t, float>, DirectCast<int16_t, float>, DirectCast<int32_t, float>,
                 DirectCast<int64_t, float>, DirectCast<double, float>, DirectCast<float, double>, ByteCast,
                 DirectCast<float, int32_t>, DirectCast<float, int64_t>, DirectCast<uint8_t, int32_t>,
                 DirectCast<int32_t, uint8_t>, DirectCast<int32_t, int64_t>, DirectCast<int64_t, int32_t>, AnyCast>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const DataType to = cast_target(context.attributes());
        if (!context.attributes().has("to")) {
            return context.invalid("it lacks the attribute to");
        }
        if (!castable_types.contains(to)) {
            return context.invalid("its attribute to names no type that it can cast to: ",
                                   context.attributes().integer("to"));
        }
        return infer_cast(context, to);
    }

    /// Strings have operators of their own, so that this one needs no heap and cannot fail.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const DataType from = rewriter.input().type;
        const DataType to = cast_target(rewriter.attributes());
        if (from == to) {
            return rewriter.replace(rewriter.out(), rewriter.in());
        }
        if (to == DataType::String) {
            return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.FormatNumbers", {rewriter.in()}));
        }
        if (from != DataType::String && rewriter.attributes().text("to").empty()) {
            return false;
        }
        Attributes attributes = rewriter.attributes();
        attributes.set({"to", to});
        const OpName name = from == DataType::String ? OpName("onnxlite.ParseNumbers") : OpName("Cast");
        return rewriter.replace(rewriter.out(), rewriter.add(name, {rewriter.in()}, attributes));
    }

    /// Clang evaluates a member template at compile time only if it stands before its caller.
    template <class... Routes>
    static constexpr bool use_first_route(PlanContext& context, const Params& params, TypeList<Routes...>) {
        return ((Routes::takes(params) && (context.use_kernel<Cast, Routes>(), true)) || ...);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = conversion_of(context);
        if (element_size(params.from) == element_size(params.to)) {
            context.allow_in_place();
        }
        return use_first_route(context, params, Kernels{});
    }

    template <class Route, class Loop>
    static void run(const Params& params, const RunContext& context) {
        run_route(params, context, Route::template convert<Loop>);
    }

private:
    using Convert = void (*)(const Conversion&, Isa, const std::byte* in, std::byte* out, int64_t count);

    ONNXLITE_NOINLINE static void run_route(const Params& params, const RunContext& context, Convert convert) {
        for_element_ranges(context, context.output_layout().count, 4, [&](int64_t begin, int64_t end, int) {
            const auto first = static_cast<size_t>(begin);
            convert(params, context.isa(), context.input() + first * element_size(params.from),
                    context.output() + first * element_size(params.to), end - begin);
        });
    }
};

struct CastLike {
    static constexpr Schema schema{
        .name = "CastLike",
        .since = 15,
        .inputs = "input:T target_type:U",
        .outputs = "output:U",
        .attributes = "round_mode:string@24- saturate:int@19-",
        .types = {castable_types, castable_types},
        .any_rank = true,
        .family = OpFamily::Conversion,
    };

    using Companions = OpSet<Cast>;

    static constexpr bool infer(InferContext& context) { return infer_cast(context, context.input(1).type); }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        Attributes attributes = rewriter.attributes();
        attributes.set({"to", rewriter.input(1).type});
        return rewriter.replace(rewriter.out(), rewriter.add("Cast", {rewriter.in()}, attributes));
    }
};

struct BitCast {
    static constexpr Schema schema{
        .name = "BitCast",
        .since = 26,
        .inputs = "input:T",
        .outputs = "output:U",
        .attributes = "to:int!",
        .types = {types::tensors, types::tensors},
        .any_rank = true,
        .family = OpFamily::Arithmetic,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const DataType from = context.input().type;
        const DataType to = type_from_number(context.attributes().integer("to"));
        if (facts_of(to).stored_bits == 0 || facts_of(to).stored_bits != facts_of(from).stored_bits) {
            return context.invalid("it cannot read the bits of ", from, " as ", to);
        }
        context.output().type = to;
        context.output().set_shape_like(context.input());
        return true;
    }

    /// In memory a bool is 0 or 1, and a type of 2 or 4 bits is extended to a byte, so those are converted.
    template <class = void>
    static void run(const Params&, const RunContext& context) {
        const Layout& layout = context.output_layout();
        if (layout.type == DataType::Bool || facts_of(layout.type).stored_bits <= 4) {
            const DataType to = layout.type == DataType::Float4E2M1 ? DataType::UInt4 : layout.type;
            convert_numbers({DataType::UInt8, to}, context.input(), context.output(), layout.count);
        } else {
            copy_bytes(context.output(), context.input(), context.input_view().size_bytes());
        }
    }
};

}  // namespace onnxlite::detail::builtin

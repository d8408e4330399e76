// Operators that prepare numeric features.
#pragma once

#include <cmath>

#include "onnxlite/ops/ml/domain.hpp"
#include "onnxlite/ops/shared/operand_numbers.hpp"

namespace onnxlite::detail {

/// Refuses a list that has neither one number for all features nor one for each.
ONNXLITE_COLD constexpr bool check_per_feature(const Rewriter& rewriter, ValueId list, const char* name) {
    const int64_t length = constant_length(rewriter, list);
    const Dims& dims = rewriter.input().dims;
    if (rewriter.input().ranked && dims.empty()) {
        return rewriter.fail("its input is a scalar; expected features along its last axis");
    }
    return list == none || length == 1 || dims.empty() || !differ(dims.back(), length) ||
           rewriter.fail("it has ", length, " ", name, " for ", dims.back(), " features");
}

/// FeatureVectorizer with its `inputdimensions` as an input. Each part is cut, or padded with zeros, to its width.
struct JoinFeatures {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "JoinFeatures",
        .inputs = "widths:int64 parts:T*",
        .outputs = "Y:float",
        .attributes = "width:int",
        .types = {ml_features},
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dim samples = Dim::unknown();
        for (int i = 1; i < context.input_count(); ++i) {
            const TensorInfo& part = context.input(i);
            const Dim rows = part.rank() > 1 ? part.dims[0] : Dim(1);
            if (differ(rows, samples)) {
                return context.fail("its inputs have ", samples, " and ", rows, " rows");
            }
            samples = samples.is_known() ? samples : rows;
        }
        context.output().set_shape({samples, context.attributes().integer("width")});
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        const int64_t rows = context.output_layout().shape[0];
        auto* out = context.output<float>();
        for (int64_t row = 0; row < rows; ++row) {
            for (int part = 1; part < context.input_count(); ++part) {
                const int64_t given = context.input_layout(part).count / rows;
                for (int64_t i = 0; i < context.input<int64_t>()[part - 1]; ++i) {
                    *out++ = i < given ? static_cast<float>(input_as_double(context, part, row * given + i)) : 0;
                }
            }
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Equal;
struct Greater;
struct IsNaN;
struct Mul;
struct Sub;
struct Where;

struct Scaler {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "Scaler",
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes = "offset:floats scale:floats",
        .types = {ml_features},
        .family = OpFamily::Normalization,
    };

    using Companions = OpSet<Cast, Sub, Mul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId offset = first_attribute_constant(rewriter, {"offset"});
        const ValueId scale = first_attribute_constant(rewriter, {"scale"});
        if (!check_per_feature(rewriter, offset, "offsets") || !check_per_feature(rewriter, scale, "scales")) {
            return false;
        }
        const DataType type = rewriter.input().type == DataType::Double ? DataType::Double : DataType::Float;
        ValueId result = rewriter.cast(rewriter.in(), type);
        result = offset == none ? result : rewriter.add("Sub", {result, rewriter.cast(offset, type)});
        result = scale == none ? result : rewriter.add("Mul", {result, rewriter.cast(scale, type)});
        return rewriter.replace(rewriter.out(), rewriter.cast(result, DataType::Float));
    }
};

struct Binarizer {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "Binarizer",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "threshold:float",
        .types = {ml_features},
    };

    using Companions = OpSet<Cast, Greater>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const DataType type = rewriter.input().type;
        const DataType compared = is_real(type) ? type : DataType::Double;
        const ValueId threshold =
            rewriter.number(compared, static_cast<double>(rewriter.attributes().real("threshold")));
        const ValueId is_above = rewriter.add("Greater", {rewriter.cast(rewriter.in(), compared), threshold});
        return rewriter.replace(rewriter.out(), rewriter.cast(is_above, type));
    }
};

struct Imputer {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "Imputer",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes =
            "imputed_value_floats:floats imputed_value_int64s:ints replaced_value_float:float "
            "replaced_value_int64:int",
        .types = {ml_features},
    };

    using Companions = OpSet<Cast, Equal, IsNaN, Where>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const DataType type = rewriter.input().type;
        const char* name = is_real(type) ? "imputed_value_floats" : "imputed_value_int64s";
        const ValueId imputed = first_attribute_constant(rewriter, {name});
        if (imputed == none) {
            return rewriter.invalid("it needs ", name, " for an input of type ", type);
        }
        return check_per_feature(rewriter, imputed, "imputed values") &&
               rewriter.replace(rewriter.out(), rewriter.add("Where", {is_missing(rewriter),
                                                                       rewriter.cast(imputed, type), rewriter.in()}));
    }

private:
    ONNXLITE_COLD static constexpr ValueId is_missing(Rewriter& rewriter) {
        const DataType type = rewriter.input().type;
        if (!is_real(type)) {
            const auto bits = static_cast<uint64_t>(rewriter.attributes().integer("replaced_value_int64"));
            const ValueId wide = rewriter.cast(rewriter.in(), DataType::Int64);
            return rewriter.add("Equal", {wide, rewriter.literal(DataType::Int64, {}, {bits})});
        }
        const float marker = rewriter.attributes().real("replaced_value_float");
        if (marker != marker) {
            return rewriter.add("IsNaN", {rewriter.in()});
        }
        return rewriter.add("Equal", {rewriter.in(), rewriter.number(type, static_cast<double>(marker))});
    }
};

struct Normalizer {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "Normalizer",
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes = "norm:string",
        .types = {ml_features},
        .family = OpFamily::Normalization,
    };

    using Companions = OpSet<Cast>;
    using Kernels = TypeList<float, double>;

    enum class Norm : int8_t { Unknown = -1, Max, L1, L2 };

    struct Params {
        Norm norm = Norm::Max;
    };

    static constexpr Norm read_norm(const NodeContext& context) {
        return static_cast<Norm>(attribute_choice(context, "norm", {"MAX", "L1", "L2"}));
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        if (context.input().rank() != 1 && context.input().rank() != 2) {
            return context.fail("its input is ", &context.input(), "; expected [samples, features] or [features]");
        }
        return read_norm(context) != Norm::Unknown;
    }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (is_real(rewriter.input().type)) {
            return false;
        }
        const ValueId real = rewriter.cast(rewriter.in(), DataType::Double);
        return rewriter.replace(rewriter.out(), rewriter.add_like(rewriter.node(), {real}, rewriter.attributes())[0]);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.norm = read_norm(context);
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const int64_t features = context.input_layout().shape.back();
        for (int64_t start = 0; start < context.input_layout().count; start += features) {
            const T* row = context.input<T>() + start;
            const double norm = norm_of(params.norm, row, features);
            for (int64_t i = 0; i < features; ++i) {
                context.output<float>()[start + i] =
                    static_cast<float>(static_cast<double>(row[i]) / (norm == 0 ? 1 : norm));
            }
        }
    }

private:
    template <class T>
    static double norm_of(Norm norm, const T* row, int64_t features) {
        double result = norm == Norm::Max ? static_cast<double>(row[0]) : 0;
        for (int64_t i = 0; i < features; ++i) {
            const auto x = static_cast<double>(row[i]);
            result = norm == Norm::Max ? (x > result ? x : result) : result + (norm == Norm::L1 ? std::abs(x) : x * x);
        }
        return norm == Norm::L2 ? std::sqrt(result) : result;
    }
};

struct FeatureVectorizer {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "FeatureVectorizer",
        .inputs = "X:T*",
        .outputs = "Y:float",
        .attributes = "inputdimensions:ints",
        .types = {ml_features},
    };

    using Companions = OpSet<JoinFeatures>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const std::span<const int64_t> widths = rewriter.attributes().ints("inputdimensions");
        if (widths.empty() || static_cast<int>(widths.size()) != rewriter.input_count()) {
            return rewriter.invalid("it has ", widths.size(), " inputdimensions for ", rewriter.input_count(),
                                    " inputs");
        }
        Vector<ValueId> inputs{rewriter.ints(widths)};
        int64_t total = 0;
        for (const int64_t width : widths) {
            if (width < 0 || width > max_elements - total) {
                return rewriter.invalid("inputdimensions holds ", width);
            }
            total += width;
            inputs.push_back(rewriter.in(static_cast<int>(inputs.size()) - 1));
        }
        return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.JoinFeatures", inputs, {{"width", total}}));
    }
};

struct ArrayFeatureExtractor {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "ArrayFeatureExtractor",
        .inputs = "X:T Y:int64",
        .outputs = "Z:T",
        .types = {ml_features | DataType::String},
    };

    struct Params {};

    /// The indices are flattened, and a list becomes one row.
    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& input = context.input();
        if (input.rank() == 0) {
            return context.fail("its input is a scalar; expected features along its last axis");
        }
        context.output().set_shape(input.rank() == 1 ? Dims{1, 1} : input.dims);
        context.output().dims.back() = context.input(1).count();
        return true;
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const int64_t features = context.input_layout().shape.back();
        const int64_t chosen = context.input_layout(1).count;
        const auto size = static_cast<int64_t>(element_size(context.input_layout().type));
        for (int64_t row = 0; row * chosen < context.output_layout().count; ++row) {
            for (int64_t i = 0; i < chosen; ++i) {
                const int64_t index = context.input<int64_t>(1)[i];
                if (index < 0 || index >= features) {
                    return context.fail("the index ", index, " is out of range for ", features, " features");
                }
                copy_bytes(context.output() + (row * chosen + i) * size,
                           context.input() + (row * features + index) * size, size);
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin

// Operators that look each element up among constant keys.
#pragma once

#include "onnxlite/ops/ml/domain.hpp"
#include "onnxlite/ops/shared/key_table.hpp"

namespace onnxlite::detail {

/// Gives each element the value of its key, or the fallback.
struct MapKeys {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "MapKeys",
        .inputs = "X:T keys:T buckets:int32 values:U fallback:U",
        .outputs = "Y:U",
        .types = {key_types, key_types},
    };

    using Companions = OpSet<IndexKeys>;

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        const KeyTable table(context, 1);
        const KeyList sought(context.input_view());
        const auto size = static_cast<int64_t>(element_size(context.output_layout().type));
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const int64_t found = table.find(sought, i);
            copy_bytes(context.output() + i * size, found < 0 ? context.input(4) : context.input(3) + found * size,
                       size);
        }
    }
};

struct OneHotKeys {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "OneHotKeys",
        .inputs = "X:T keys:T buckets:int32",
        .outputs = "Y:float",
        .attributes = "zeros:int",
        .types = {ml_labels},
    };

    using Companions = OpSet<IndexKeys>;

    struct Params {
        bool allows_unknown = true;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        context.output().dims.push_back(context.input(1).count());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.allows_unknown = context.attributes().flag("zeros");
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const KeyTable table(context, 1);
        const KeyList sought(context.input_view());
        std::memset(context.output(), 0, context.output_view().size_bytes());
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const int64_t found = table.find(sought, i);
            if (found >= 0) {
                context.output<float>()[i * context.input_layout(1).count + found] = 1;
            } else if (!params.allows_unknown) {
                return context.input_layout().type == DataType::String
                           ? context.fail(Quoted{context.input<std::string_view>()[i]}, " is not one of its categories")
                           : context.fail(context.input<int64_t>()[i], " is not one of its categories");
            }
        }
        return true;
    }
};

/// What an unknown key becomes: a `default_*` attribute, or the specification's value for the type.
ONNXLITE_COLD constexpr ValueId default_label(Rewriter& rewriter, DataType type) {
    const char* name = type == DataType::String ? "default_string" : is_real(type) ? "default_float" : "default_int64";
    const ValueId given = first_attribute_constant(rewriter, {"default_tensor", name});
    if (given != none) {
        return rewriter.cast(given, type);
    }
    const std::string_view unused = "_Unused";
    return type == DataType::String ? rewriter.texts({&unused, 1}, {})
                                    : rewriter.number(type, is_real(type) ? -0.0 : -1.0);
}

ONNXLITE_COLD constexpr bool replace_by_mapping(Rewriter& rewriter, ValueId keys, ValueId values) {
    const int64_t count = constant_length(rewriter, keys);
    if (count == 0 || count != constant_length(rewriter, values)) {
        return rewriter.invalid("it has ", count, " keys and ", constant_length(rewriter, values), " values");
    }
    if (rewriter.info(keys).type != rewriter.input().type) {
        return rewriter.invalid("its keys are ", rewriter.info(keys).type, ", and its input is ",
                                rewriter.input().type);
    }
    const ValueId fallback = default_label(rewriter, rewriter.info(values).type);
    const ValueId buckets = rewriter.add("onnxlite.IndexKeys", {keys});
    return rewriter.replace(rewriter.out(),
                            rewriter.add("onnxlite.MapKeys", {rewriter.in(), keys, buckets, values, fallback}));
}

/// From strings to integers or back, as the input's type says.
ONNXLITE_COLD constexpr bool replace_by_either_mapping(Rewriter& rewriter, ValueId strings, ValueId integers) {
    const bool has_strings = rewriter.input().type == DataType::String;
    return replace_by_mapping(rewriter, has_strings ? strings : integers, has_strings ? integers : strings);
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct LabelEncoder {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "LabelEncoder",
        .inputs = "X:T",
        .outputs = "Y:U",
        .attributes =
            "classes_strings:strings@-1 default_float:float@2- default_int64:int default_string:string "
            "default_tensor:tensor@4- keys_floats:floats@2- keys_int64s:ints@2- keys_strings:strings@2- "
            "keys_tensor:tensor@4- values_floats:floats@2- values_int64s:ints@2- values_strings:strings@2- "
            "values_tensor:tensor@4-",
        .types = {key_types, key_types},
    };

    using Companions = OpSet<Cast, MapKeys>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId keys =
            first_attribute_constant(rewriter, {"keys_tensor", "keys_strings", "keys_int64s", "keys_floats"});
        const ValueId values =
            first_attribute_constant(rewriter, {"values_tensor", "values_strings", "values_int64s", "values_floats"});
        if (keys != none || rewriter.version() > 1) {
            return replace_by_mapping(rewriter, keys, values);
        }
        Vector<int64_t> positions(rewriter.attributes().texts("classes_strings").size());
        for (size_t i = 0; i < positions.size(); ++i) {
            positions[i] = static_cast<int64_t>(i);
        }
        return replace_by_either_mapping(rewriter, first_attribute_constant(rewriter, {"classes_strings"}),
                                         rewriter.ints(positions));
    }
};

struct CategoryMapper {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "CategoryMapper",
        .inputs = "X:T",
        .outputs = "Y:U",
        .attributes = "cats_int64s:ints cats_strings:strings default_int64:int default_string:string",
        .types = {ml_labels, ml_labels},
    };

    using Companions = OpSet<MapKeys>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId strings = first_attribute_constant(rewriter, {"cats_strings"});
        return replace_by_either_mapping(rewriter, strings, first_attribute_constant(rewriter, {"cats_int64s"}));
    }
};

struct OneHotEncoder {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "OneHotEncoder",
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes = "cats_int64s:ints cats_strings:strings zeros:int",
        .types = {ml_features | DataType::String},
    };

    using Companions = OpSet<Cast, OneHotKeys>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const char* name = rewriter.input().type == DataType::String ? "cats_strings" : "cats_int64s";
        const ValueId keys = first_attribute_constant(rewriter, {name});
        if (keys == none) {
            return rewriter.invalid("it needs ", name, " for an input of type ", rewriter.input().type);
        }
        const ValueId sought = rewriter.cast(rewriter.in(), rewriter.info(keys).type);
        const ValueId buckets = rewriter.add("onnxlite.IndexKeys", {keys});
        return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.OneHotKeys", {sought, keys, buckets},
                                                             {{"zeros", rewriter.attributes().integer("zeros", 1)}}));
    }
};

}  // namespace onnxlite::detail::builtin

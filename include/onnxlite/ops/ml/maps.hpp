// Operators that make or read maps. A map is two items: a list of keys and a list of values.
#pragma once

#include <algorithm>

#include "onnxlite/ops/ml/scores.hpp"
#include "onnxlite/ops/sequence/items.hpp"
#include "onnxlite/ops/shared/key_table.hpp"

namespace onnxlite::detail {

/// The graph does not record the type of a map's keys.
inline bool check_map_keys(const RunContext& context, DataType expected) {
    const TensorView& keys = input_items(context)[0];
    return keys.type() == expected || keys.size() == 0 ||
           context.fail("the map's keys are ", keys.type(), "; expected ", expected);
}

/// Makes the output a row of the map's values, or refuses the node.
constexpr bool infer_map_row(InferContext& context, Dim width) {
    context.output().type = context.input().item;
    context.output().set_shape({1, width});
    return key_types.contains(context.input().item) ||
           context.invalid("it cannot read a map of ", context.input().item);
}

/// Fills the output with zeros, or with a string.
inline void clear_map_row(const RunContext& context, std::string_view text) {
    if (context.output_layout().type != DataType::String) {
        std::fill_n(context.output(), context.output_view().size_bytes(), std::byte{0});
    } else {
        std::fill_n(context.output<std::string_view>(), context.output_layout().count, text);
    }
}

inline void copy_map_value(const RunContext& context, int64_t entry, int64_t column) {
    const auto size = static_cast<int64_t>(element_size(context.output_layout().type));
    const auto* values = static_cast<const std::byte*>(input_items(context)[1].data());
    copy_bytes(context.output() + column * size, values + entry * size, size);
}

struct ZipScores {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ZipScores",
        .inputs = "X:float labels:T",
        .outputs = "Z:sequence",
        .types = {ml_labels},
        .any_rank = true,
        .dynamic = true,
        .needs_heap = true,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& scores = context.input();
        const Dim labels = context.input(1).count();
        context.output().item = DataType::Map;
        context.output().leaf = DataType::Float;
        return !scores.ranked || ((scores.rank() == 1 || scores.rank() == 2) && !differ(scores.dims.back(), labels)) ||
               context.fail("its input is ", &scores, "; expected rows of ", labels, " scores, one for each label");
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const int64_t classes = context.input_layout(1).count;
        const int64_t rows = context.input_layout().count / classes;
        TensorView scores;
        TensorView labels;
        auto* pairs = reinterpret_cast<TensorView*>(context.keep(static_cast<size_t>(rows) * 2 * sizeof(TensorView)));
        if (pairs == nullptr || !keep_item(context, context.input_view(0), scores) ||
            !keep_item(context, context.input_view(1), labels) || !context.resize_output(0, {rows})) {
            return false;
        }
        for (int64_t row = 0; row < rows; ++row, pairs += 2) {
            pairs[0] = labels;
            pairs[1] = {DataType::Float, static_cast<const float*>(scores.data()) + row * classes, {classes}};
            context.output<TensorView>()[row] = {DataType::Map, pairs, {2}};
        }
        return true;
    }
};

/// Keys that are not in the vocabulary are left out, as scikit-learn does.
struct VectorizeMap {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "VectorizeMap",
        .inputs = "X:map vocabulary:T buckets:int32",
        .outputs = "Y:tensor",
        .types = {ml_labels},
        .dynamic = true,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        return infer_map_row(context, context.input(1).count());
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        if (!check_map_keys(context, context.input_layout(1).type)) {
            return false;
        }
        clear_map_row(context, {});
        const KeyTable table(context, 1);
        const TensorView& keys = input_items(context)[0];
        for (int64_t entry = 0; entry < static_cast<int64_t>(keys.size()); ++entry) {
            if (const int64_t column = table.find(KeyList(keys), entry); column >= 0) {
                copy_map_value(context, entry, column);
            }
        }
        return true;
    }
};

/// A map's values in the order of their keys; with a `width`, each at the position that its key names.
struct OrderMap {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "OrderMap",
        .inputs = "X:map",
        .outputs = "Y:tensor",
        .attributes = "width:int",
        .dynamic = true,
        .needs_heap = true,
    };

    struct Params {
        bool is_sparse = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t width = context.attributes().integer("width");
        return infer_map_row(context, width > 0 ? Dim(width) : Dim::unknown());
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.is_sparse = context.attributes().flag("width");
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        if (!check_map_keys(context, DataType::Int64)) {
            return false;
        }
        const auto* keys = static_cast<const int64_t*>(input_items(context)[0].data());
        const auto count = static_cast<int64_t>(input_items(context)[0].size());
        return params.is_sparse ? scatter(context, keys, count) : sort(context, keys, count);
    }

private:
    static bool scatter(const RunContext& context, const int64_t* keys, int64_t count) {
        clear_map_row(context, "0");
        for (int64_t entry = 0; entry < count; ++entry) {
            if (keys[entry] < 0 || keys[entry] >= context.output_layout().count) {
                return context.fail("the key ", keys[entry], " is out of range for max_map ",
                                    context.output_layout().count);
            }
            copy_map_value(context, entry, keys[entry]);
        }
        return true;
    }

    static bool sort(const RunContext& context, const int64_t* keys, int64_t count) {
        auto* order = reinterpret_cast<int64_t*>(context.keep(static_cast<size_t>(count) * sizeof(int64_t)));
        if (order == nullptr || !context.resize_output(0, {1, count})) {
            return false;
        }
        const auto is_after = [&](int64_t a, int64_t b) { return keys[a] > keys[b]; };
        for (int64_t entry = 0; entry < count; ++entry) {
            order[entry] = entry;
            std::push_heap(order, order + entry + 1, is_after);
        }
        for (int64_t column = 0; column < count; ++column) {
            copy_map_value(context, order[0], column);
            std::pop_heap(order, order + count - column, is_after);
        }
        return true;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct ZipMap {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "ZipMap",
        .inputs = "X:float",
        .outputs = "Z:sequence",
        .attributes = "classlabels_int64s:ints classlabels_strings:strings",
        .dynamic = true,
        .needs_heap = true,
    };

    using Companions = OpSet<ZipScores>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId labels = read_class_labels(rewriter, "classlabels_int64s");
        return labels != none &&
               rewriter.replace(rewriter.out(), rewriter.add("onnxlite.ZipScores", {rewriter.in(), labels}));
    }
};

/// The result is one row, of rank 2, which is what exporters and other runtimes take it to be.
struct DictVectorizer {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "DictVectorizer",
        .inputs = "X:map",
        .outputs = "Y:T",
        .attributes = "int64_vocabulary:ints string_vocabulary:strings",
        .types = {ml_labels | DataType::Float | DataType::Double},
        .dynamic = true,
    };

    using Companions = OpSet<IndexKeys, VectorizeMap>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId keys = first_attribute_constant(rewriter, {"string_vocabulary", "int64_vocabulary"});
        if (keys == none) {
            return rewriter.invalid("it has no vocabulary");
        }
        const ValueId buckets = rewriter.add("onnxlite.IndexKeys", {keys});
        return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.VectorizeMap", {rewriter.in(), keys, buckets}));
    }
};

struct CastMap {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "CastMap",
        .inputs = "X:map",
        .outputs = "Y:T",
        .attributes = "cast_to:string map_form:string max_map:int",
        .types = {ml_labels | DataType::Float},
        .dynamic = true,
        .needs_heap = true,
        .family = OpFamily::Conversion,
    };

    using Companions = OpSet<Cast, OrderMap>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        constexpr DataType targets[] = {DataType::Float, DataType::String, DataType::Int64};
        const int target = attribute_choice(rewriter, "cast_to", {"TO_FLOAT", "TO_STRING", "TO_INT64"});
        const int form = attribute_choice(rewriter, "map_form", {"DENSE", "SPARSE"});
        const int64_t width = form == 1 ? rewriter.attributes().integer("max_map", 1) : 0;
        if (target < 0 || form < 0) {
            return false;
        }
        if (form == 1 && width < 1) {
            return rewriter.invalid("max_map is ", width);
        }
        const ValueId row = rewriter.add("onnxlite.OrderMap", {rewriter.in()}, {{"width", width}});
        return rewriter.replace(rewriter.out(), rewriter.cast(row, targets[target]));
    }
};

}  // namespace onnxlite::detail::builtin

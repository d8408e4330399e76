// Normalisation and attention, written out with older operators in the forms that runtimes recognise.
#pragma once

#include "onnxlite/toolkit/convert/written_out.hpp"

namespace onnxlite::detail::opset_rules {

struct Normalized {
    std::string y;
    std::string mean;
    std::string deviation;
};

/// Statistics of 16-bit floats are taken in float, which is what `stash_type` asks for by default.
ONNXLITE_LAZY Normalized normalize_along(NodeRewriter& r, const std::string& x, const Int64s& axes,
                                         bool subtracts_mean) {
    const DataType type = r.type();
    const bool is_narrow = type == DataType::Float16 || type == DataType::BFloat16;
    const std::string wide = is_narrow ? r.cast(x, DataType::Float) : x;
    const std::string along = r.ints(axes);
    Normalized result;
    result.mean = subtracts_mean ? r.add("ReduceMean", {wide, along}) : "";
    const std::string centred = subtracts_mean ? r.add("Sub", {wide, result.mean}) : wide;
    const std::string variance = r.add("ReduceMean", {r.add("Pow", {centred, r.number_like(2, wide)}), along});
    const std::string epsilon = r.number_like(static_cast<double>(r.node.real("epsilon", 1e-5F)), wide);
    result.deviation = r.add("Sqrt", {r.add("Add", {variance, epsilon})});
    result.y = r.add("Div", {centred, result.deviation});
    result.y = is_narrow ? r.cast(result.y, type) : result.y;
    return result;
}

/// Also RMSNormalization, which subtracts no mean.
ONNXLITE_LAZY void write_out_layer_normalization(NodeRewriter& r) {
    const int64_t axis = r.from_front(r.node.integer("axis", -1));
    const Int64s axes = counting(std::max<int64_t>(axis, -max_rank), axis < 0 ? 0 : r.rank());
    if (axes.empty()) {
        return r.refuse("the rank of its input is not known");
    }
    const Normalized normal = normalize_along(r, r.in(), axes, r.node.is("LayerNormalization"));
    if (r.is_read(1)) {
        r.add_as(r.node.output(1), "Cast", {normal.mean}, {{"to", DataType::Float}});
    }
    if (r.is_read(2)) {
        r.add_as(r.node.output(2), "Reciprocal", {r.cast(normal.deviation, DataType::Float)});
    }
    const bool is_typed = r.type() != DataType::Undefined && r.type(1) != DataType::Undefined;
    const std::string scaled = r.add("Mul", {is_typed ? r.cast(normal.y, r.type(1)) : normal.y, r.in(1)});
    r.replace_by(r.has_input(2) ? r.add("Add", {scaled, r.in(2)}) : scaled);
}

/// Its first version, with a scale for each group, is withdrawn, so neither direction produces that one.
ONNXLITE_LAZY void write_out_group_normalization(NodeRewriter& r, bool scales_groups) {
    const std::string grouped = r.add("Reshape", {r.in(), r.ints({0, r.node.integer("num_groups"), -1})});
    const std::string shape = r.add("Shape", {r.in()});
    std::string y = normalize_along(r, grouped, {2}, true).y;
    if (!scales_groups) {
        y = r.add("Reshape",
                  {y, r.add("Concat", {r.add("Gather", {shape, r.ints({0, 1})}), r.ints({-1})}, {{"axis", 0}})});
    }
    const std::string column = r.ints({-1, 1});
    y = r.add("Mul", {y, r.add("Reshape", {r.in(1), column})});
    r.replace("Reshape", {r.add("Add", {y, r.add("Reshape", {r.in(2), column})}), shape});
}

ONNXLITE_LAZY void write_out_first_group_normalization(NodeRewriter& r) {
    write_out_group_normalization(r, true);
}

ONNXLITE_LAZY void group_normalization_down_21(NodeRewriter& r) {
    write_out_group_normalization(r, false);
}

ONNXLITE_LAZY std::string with_heads_apart(NodeRewriter& r, const std::string& value, int64_t heads) {
    return r.add("Reshape", {value, r.ints({0, 0, heads, -1})});
}

ONNXLITE_LAZY std::string with_middle_axes_swapped(NodeRewriter& r, const std::string& value) {
    return r.add("Transpose", {value}, {{"perm", {0, 2, 1, 3}}});
}

ONNXLITE_LAZY void write_out_rotary_embedding(NodeRewriter& r) {
    const int64_t half = r.size(1, -1);
    if (half < 0 || r.rank() < 0) {
        return r.refuse("the shapes of its inputs are not known");
    }
    const bool is_flat = r.rank() == 3;
    const bool is_interleaved = r.node.integer("interleaved") != 0;
    const std::string x = is_flat ? with_heads_apart(r, r.in(), r.node.integer("num_heads")) : r.in();
    const auto angles = [&](size_t index) {
        const std::string rows = r.has_input(3) ? r.add("Gather", {r.in(index), r.in(3)}) : r.in(index);
        return r.add("Unsqueeze", {rows, r.ints({is_flat ? 2 : 1})});
    };
    const auto part = [&](int64_t start, int64_t end, int64_t step) {
        return r.add("Slice", {x, r.ints({start}), r.ints({end}), r.ints({3}), r.ints({step})});
    };
    const std::string cosine = angles(1);
    const std::string sine = angles(2);
    const std::string first = is_interleaved ? part(0, 2 * half, 2) : part(0, half, 1);
    const std::string second = is_interleaved ? part(1, 2 * half, 2) : part(half, 2 * half, 1);
    const std::string real = r.add("Sub", {r.add("Mul", {first, cosine}), r.add("Mul", {second, sine})});
    const std::string imaginary = r.add("Add", {r.add("Mul", {first, sine}), r.add("Mul", {second, cosine})});
    std::string y = r.add("Concat", {real, imaginary}, {{"axis", 3}});
    if (is_interleaved) {
        const std::string halves = r.add("Reshape", {y, r.ints({0, 0, 0, 2, half})});
        y = r.add("Reshape", {r.add("Transpose", {halves}, {{"perm", {0, 1, 2, 4, 3}}}), r.ints({0, 0, 0, 2 * half})});
    }
    if (r.node.integer("rotary_embedding_dim") != 0) {
        y = r.add("Concat", {y, part(2 * half, INT64_MAX, 1)}, {{"axis", 3}});
    }
    r.replace_by(is_flat ? r.add("Reshape", {y, r.ints({0, 0, -1})}) : y);
}

ONNXLITE_LAZY
class AttentionWriter {
public:
    explicit AttentionWriter(NodeRewriter& rewriter) : r(rewriter) {}

    void write() {
        if (r.rank() < 0 || query_heads_ <= 0 || key_heads_ <= 0 || query_heads_ > most_heads ||
            (r.has_input(3) && r.type(3) == DataType::Undefined)) {
            return r.refuse("its number of heads or the type of its mask is not known");
        }
        if (r.is_read(3)) {
            return refuse_before(r, "its output qk_matmul_output", 23);
        }
        const std::string query = by_head(0, query_heads_);
        const std::string key = cached(1, 4);
        const std::string value = cached(2, 5);
        const std::string bias = mask_bias(query, key);
        std::string scores = products(query, key);
        scores = bias.empty() ? scores : r.add("Add", {scores, bias});
        std::string weights = r.add("Softmax", {scores}, {{"axis", 3}});
        if (r.has_input(3) || has_limits_) {  // A query that may look at no key gives zeros.
            const int64_t rank = r.rank(3) < 0 || has_limits_ ? 0 : std::max<int64_t>(r.rank(3), is_causal_ ? 2 : 0);
            const std::string best = r.add("ReduceMax", {bias, r.ints({rank - 1})});
            weights = r.add("Where", {r.add("Greater", {best, number(-infinity)}), weights, number(0)});
        }
        const std::string y = r.add("MatMul", {weights, value});
        r.replace_by(is_flat_ ? r.add("Reshape", {with_middle_axes_swapped(r, y), r.ints({0, 0, -1})}) : y);
    }

private:
    static constexpr double infinity = std::numeric_limits<double>::infinity();
    static constexpr int64_t most_heads = 1 << 16;

    std::string number(double value) { return r.number_like(value, r.in()); }

    std::string by_head(size_t index, int64_t heads) {
        return is_flat_ ? with_middle_axes_swapped(r, with_heads_apart(r, r.in(index), heads)) : r.in(index);
    }

    /// Keys or values, after those of the past, with a head for each head of the queries.
    std::string cached(size_t index, size_t past) {
        std::string all = by_head(index, key_heads_);
        all = r.has_input(past) ? r.add("Concat", {r.in(past), all}, {{"axis", 2}}) : all;
        if (r.is_read(index)) {
            r.add_as(r.node.output(index), "Identity", {all});
        }
        Int64s heads = counting(0, query_heads_);
        for (int64_t& head : heads) {
            head = head * key_heads_ / query_heads_;
        }
        return query_heads_ == key_heads_ ? all : r.add("Gather", {all, r.ints(heads)}, {{"axis", 1}});
    }

    std::string scaled(const std::string& query) {
        const int64_t width = r.size(0, -1) / (is_flat_ ? query_heads_ : 1);
        if (r.node.attribute("scale") != nullptr) {
            return r.add("Mul", {query, attribute_as_value(r, "scale", 1)});
        }
        if (width > 0) {
            return r.add("Mul", {query, number(1 / std::sqrt(static_cast<double>(width)))});
        }
        return r.add("Div", {query, r.add("Sqrt", {r.add("CastLike", {size_at_run_time(r, query, 3), query})})});
    }

    std::string products(const std::string& query, const std::string& key) {
        std::string scores = r.add("MatMul", {scaled(query), r.add("Transpose", {key}, {{"perm", {0, 1, 3, 2}}})});
        if (r.node.real("softcap") <= 0) {
            return scores;
        }
        const std::string cap = attribute_as_value(r, "softcap", 0);
        return r.add("Mul", {r.add("Tanh", {r.add("Div", {scores, cap})}), cap});
    }

    /// What is added to the scores; empty for nothing.
    std::string mask_bias(const std::string& query, const std::string& key) {
        std::string bias = r.in(3);
        if (r.has_input(3)) {
            bias = r.type(3) == DataType::Bool ? r.add("Where", {bias, number(0), number(-infinity)})
                                               : r.add("CastLike", {bias, query});
        }
        return is_causal_ || has_limits_ ? hidden_by_position(bias, query, key) : bias;
    }

    /// The queries follow the past, or else they end where the real keys do.
    std::string hidden_by_position(std::string bias, const std::string& query, const std::string& key) {
        const auto integer = [&](int64_t value) {
            return r.number(static_cast<double>(std::min(value, max_elements)), DataType::Int64);
        };
        const auto hide = [&](const std::string& is_hidden) {
            bias = r.add("Where", {is_hidden, number(-infinity), bias.empty() ? number(0) : bias});
        };
        const std::string queries = size_at_run_time(r, query, 2);
        const std::string keys = size_at_run_time(r, key, 2);
        const std::string offsets = diagonal_offsets(r, queries, keys);
        std::string past = r.has_input(4) ? size_at_run_time(r, r.in(4), 2) : integer(0);
        if (r.has_input(6)) {
            const std::string lengths = r.add("Unsqueeze", {r.in(6), r.ints({1, 2, 3})});
            past = r.add("Sub", {lengths, queries});
            hide(r.add("GreaterOrEqual", {r.add("Range", {integer(0), keys, integer(1)}), lengths}));
        }
        if (is_causal_ || right_ >= 0) {
            hide(r.add("Greater", {offsets, is_causal_ ? past : r.add("Add", {past, integer(right_)})}));
        }
        if (left_ >= 0) {
            hide(r.add("Less", {offsets, r.add("Sub", {past, integer(left_)})}));
        }
        return bias;
    }

    NodeRewriter& r;
    bool is_flat_ = r.rank() == 3;
    bool is_causal_ = r.node.integer("is_causal") != 0;
    int64_t left_ = r.node.integer("left_window_size", -1);
    int64_t right_ = r.node.integer("right_window_size", -1);
    bool has_limits_ = r.has_input(6) || left_ >= 0 || right_ >= 0;
    int64_t query_heads_ = is_flat_ ? r.node.integer("q_num_heads") : r.size(0, 1);
    int64_t key_heads_ = is_flat_ ? r.node.integer("kv_num_heads") : r.size(1, 1);
};

ONNXLITE_LAZY void write_out_attention(NodeRewriter& r) {
    AttentionWriter(r).write();
}

ONNXLITE_LAZY bool mask_covers_keys(const NodeRewriter& r) {
    const int64_t past = r.has_input(4) ? r.size(4, 2) : 0;
    if (r.size(3, -1) >= 0 && past >= 0 && r.size(1, -2) >= 0) {
        return r.size(3, -1) >= past + r.size(1, -2);
    }
    if (past != 0 || r.rank(3) < 1 || r.rank(1) < 2) {
        return false;
    }
    const Dim covered = r.info(r.in(3)).dims.back();
    return covered.is_symbol() && covered == r.info(r.in(1)).dims[r.rank(1) - 2];
}

/// Since opset 24 the mask may end before the keys do, which masks the rest.
ONNXLITE_LAZY void fill_up_mask(NodeRewriter& r) {
    if (!r.has_input(3) || r.rank(3) == 0 || mask_covers_keys(r)) {
        return;
    }
    if (r.rank(3) < 0 || r.rank(1) < 0 || (r.type(3) != DataType::Bool && !is_real(r.type(3)))) {
        return refuse_before(r, "a mask that may be shorter than the keys", 24);
    }
    const int64_t axis = r.rank(3) - 1;
    std::string keys = size_at_run_time(r, r.in(1), r.rank(1) - 2);
    keys = r.has_input(4) ? r.add("Add", {keys, size_at_run_time(r, r.in(4), 2)}) : keys;
    const std::string lacking =
        r.add("Reshape", {r.add("Sub", {keys, size_at_run_time(r, r.in(3), axis)}), r.ints({1})});
    const std::string outer = r.add("Gather", {r.add("Shape", {r.in(3)}), r.ints(counting(0, axis))});
    const double masked = r.type(3) == DataType::Bool ? 0 : -std::numeric_limits<double>::infinity();
    const std::string rest =
        r.add("Expand", {r.number(masked, r.type(3)), r.add("Concat", {outer, lacking}, {{"axis", 0}})});
    r.set_input(3, r.add("Concat", {r.in(3), rest}, {{"axis", axis}}));
}

/// Below opset 23 it is written out at once, with the windows and the lengths of the keys that later opsets added.
ONNXLITE_LAZY void attention_down_24(NodeRewriter& r) {
    fill_up_mask(r);
    if (r.target < 23) {
        write_out_attention(r);
    }
}

ONNXLITE_LAZY void attention_down_25(NodeRewriter& r) {
    if (r.target < 23) {
        attention_down_24(r);
    }
}

ONNXLITE_LAZY void write_out_tensor_scatter(NodeRewriter& r) {
    if (r.rank() < 0) {
        return r.refuse("the rank of its input is not known");
    }
    const int64_t axis = r.from_front(r.node.integer("axis", -2));
    const std::string length = size_at_run_time(r, r.in(1), axis);
    std::string places = r.add("Range", {r.number(0, DataType::Int64), length, r.number(1, DataType::Int64)});
    if (axis >= 0 && axis + 1 < r.rank()) {
        places = r.add("Unsqueeze", {places, r.ints(counting(1, r.rank() - axis))});
    }
    if (r.has_input(2)) {
        places = r.add("Add", {places, r.add("Unsqueeze", {r.in(2), r.ints(counting(1, r.rank()))})});
    }
    if (r.node.text("mode") == "circular") {
        places = r.add("Mod", {places, size_at_run_time(r, r.in(), axis)});
    }
    r.replace("ScatterElements", {r.in(), r.add("Expand", {places, r.add("Shape", {r.in(1)})}), r.in(1)},
              {{"axis", axis}});
}

}  // namespace onnxlite::detail::opset_rules

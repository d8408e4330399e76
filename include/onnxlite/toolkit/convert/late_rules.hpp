// Rules for what opsets 28 and 29 added and changed.
#pragma once

#include <cmath>

#include "onnxlite/ops/linear/matmul_shape.hpp"
#include "onnxlite/toolkit/convert/written_out.hpp"

namespace onnxlite::detail::opset_rules {

/// The type in which several nodes do the work of one, so that only the result is rounded to 16 bits. Refuses the node
/// if its type is not known.
ONNXLITE_LAZY DataType working_type(NodeRewriter& r) {
    if (r.type() == DataType::Undefined) {
        r.refuse("the type of its input is not known");
    }
    return r.type() == DataType::Double ? DataType::Double : DataType::Float;
}

/// Floats used to have only the remainder with the dividend's sign.
ONNXLITE_LAZY void mod_down_28(NodeRewriter& r) {
    if (r.node.integer("fmod") != 0 || !is_real(r.type())) {
        return;
    }
    const std::string zero = r.number(0, r.type());
    const std::string rest = r.add("Mod", {r.in(0), r.in(1)}, {{"fmod", 1}});
    const std::string sign = r.add("Sign", {r.in(1)});
    const std::string is_opposite = r.add("Less", {r.add("Mul", {rest, sign}), zero});
    const std::string moved = r.add("Where", {is_opposite, r.add("Add", {rest, r.in(1)}), rest});
    r.replace("Mul", {r.add("Abs", {moved}), sign});  // A zero has the divisor's sign too.
}

/// They no longer take integers.
ONNXLITE_LAZY void log_reduction_up_28(NodeRewriter& r) {
    if (const DataType type = r.type(); is_integer(type)) {
        r.set_input(0, r.cast(r.in(), DataType::Double));
        r.add_after(0, "Cast", {}, {{"to", type}}, DataType::Double);
    }
}

/// The order CRD is a permutation of the channels of DCR.
ONNXLITE_LAZY void space_to_depth_down_28(NodeRewriter& r) {
    constexpr int64_t most_channels = 1 << 20;
    const int64_t depth = r.size(0, 1);
    const int64_t block = r.node.integer("blocksize");
    if (r.node.text("mode") != "CRD" || depth < 0 || block <= 0 || block > most_channels ||
        depth > most_channels / (block * block)) {
        return;
    }
    Int64s order = counting(0, depth * block * block);
    for (int64_t& channel : order) {
        channel = channel % (block * block) * depth + channel / (block * block);
    }
    r.node.unset("mode");
    r.add_after(0, "Gather", {r.ints(order)}, {{"axis", 1}});
}

ONNXLITE_LAZY void write_out_gated_activation(NodeRewriter& r) {
    const DataType wide = working_type(r);
    const std::string gate = r.add(r.node.is("SwiGLU") ? "Swish" : "Gelu", {r.cast(r.in(0), wide)});
    r.added.back().attributes = r.node.attributes;
    r.replace_by(r.cast(r.add("Mul", {gate, r.cast(r.in(1), wide)}), r.type()));
}

/// tanh(x / 2) (exp(x) + 1), in which nothing cancels.
ONNXLITE_LAZY void write_out_expm1(NodeRewriter& r) {
    const DataType wide = working_type(r);
    const std::string x = r.cast(r.in(), wide);
    const std::string ratio = r.add("Tanh", {r.add("Mul", {x, r.number(0.5, wide)})});
    r.replace_by(r.cast(r.add("Mul", {ratio, r.add("Add", {r.add("Exp", {x}), r.number(1, wide)})}), r.type()));
}

/// Near 0, log(1 + x) is scaled by the share of x that the sum has kept.
ONNXLITE_LAZY void write_out_log1p(NodeRewriter& r) {
    const DataType wide = working_type(r);
    const std::string x = r.cast(r.in(), wide);
    const std::string one = r.number(1, wide);
    const std::string sum = r.add("Add", {x, one});
    const std::string rough = r.add("Log", {sum});
    const std::string scaled = r.add("Mul", {rough, r.add("Div", {x, r.add("Sub", {sum, one})})});
    const std::string small = r.add("Where", {r.add("Equal", {sum, one}), x, scaled});
    r.replace_by(r.cast(r.add("Where", {r.add("Less", {x, one}), small, rough}), r.type()));
}

ONNXLITE_LAZY void wide_indices_down_29(NodeRewriter& r) {
    r.set_input(1, r.cast(r.in(1), DataType::Int64));
}

/// `value` times the attribute of a Gemm.
ONNXLITE_LAZY std::string times_factor(NodeRewriter& r, const std::string& value, std::string_view name) {
    const float factor = r.node.real(name, 1);
    if (is_integer(r.type()) && std::trunc(factor) != factor) {
        refuse_before(r, "a fraction as " + std::string(name) + " for integers that are no matrix", 29);
    }
    return factor == 1 ? value : r.add("Mul", {value, attribute_as_value(r, name, 1)});
}

/// A had to be a matrix.
ONNXLITE_LAZY void gemm_down_29(NodeRewriter& r) {
    if (r.rank() == 2) {
        return;
    }
    std::string a = r.in(0);
    if (r.node.integer("transA") != 0 && r.rank() != 1) {
        if (r.rank() < 1) {
            return refuse_before(r, "transA for a value whose rank is not known", 29);
        }
        a = r.add("Transpose", {a}, {{"perm", swap_last_two(counting(0, r.rank()))}});
    }
    const std::string b = r.node.integer("transB") != 0 ? r.add("Transpose", {r.in(1)}) : r.in(1);
    const std::string y = times_factor(r, r.add("MatMul", {a, b}), "alpha");
    const bool adds = r.has_input(2) && r.node.real("beta", 1) != 0;
    r.replace_by(adds ? r.add("Add", {y, times_factor(r, r.in(2), "beta")}) : y);
}

/// Each row gets copies of the matrices that it selects.
ONNXLITE_LAZY void write_out_grouped_matmul(NodeRewriter& r) {
    const bool is_transposed = r.node.integer("transB") != 0;
    const std::string weights = is_transposed ? r.add("Transpose", {r.in(1)}, {{"perm", {0, 2, 1}}}) : r.in(1);
    const std::string rows = r.add("Unsqueeze", {r.in(0), r.ints({1, 2})});
    const std::string products = r.add("MatMul", {rows, r.add("Gather", {weights, r.in(2)})});
    const std::string y = r.add("Squeeze", {products, r.ints({2})});
    r.replace_by(r.has_input(3) ? r.add("Add", {y, r.add("Gather", {r.in(3), r.in(2)})}) : y);
}

inline constexpr float old_hamming_alpha = 25.0F / 46;
inline constexpr float old_hamming_beta = 21.0F / 46;

ONNXLITE_LAZY void hamming_up_29(NodeRewriter& r) {
    r.node.set({"alpha", old_hamming_alpha});
    r.node.set({"beta", old_hamming_beta});
}

/// With other coefficients than the old ones, it is a Hann window, stretched and raised.
ONNXLITE_LAZY void hamming_down_29(NodeRewriter& r) {
    const double alpha = r.node.real("alpha", 0.54F);
    const double beta = r.node.real("beta", 0.46F);
    r.node.unset("alpha");
    r.node.unset("beta");
    if (alpha == double{old_hamming_alpha} && beta == double{old_hamming_beta}) {
        return;
    }
    const auto type = static_cast<DataType>(r.node.integer("output_datatype", static_cast<int>(DataType::Float)));
    const DataType wide = type == DataType::Double ? type : DataType::Float;
    const std::string hann =
        r.add("HannWindow", {r.in()}, {{"periodic", r.node.integer("periodic", 1)}, {"output_datatype", wide}});
    const std::string stretched = r.add("Mul", {hann, r.number(2 * beta, wide)});
    r.replace_by(r.cast(r.add("Add", {stretched, r.number(alpha - beta, wide)}), type));
}

ONNXLITE_LAZY void mean_variance_down_29(NodeRewriter& r) {
    const float epsilon = r.node.real("epsilon", 1e-9F);
    r.node.unset("epsilon");
    set_default(r, {"axes", {0, 2, 3}});  // ONNX's inference of the older version fails without them.
    if (epsilon == 1e-9F) {
        return;
    }
    const DataType wide = working_type(r);
    const std::string axes = r.ints(r.node.attribute("axes")->ints);
    const std::string x = r.cast(r.in(), wide);
    const std::string deviation = r.add("Sub", {x, r.add("ReduceMean", {x, axes})});
    const std::string spread = r.add("Sqrt", {r.add("ReduceMean", {r.add("Mul", {deviation, deviation}), axes})});
    r.replace_by(r.cast(r.add("Div", {deviation, r.add("Add", {spread, r.number(double{epsilon}, wide)})}), r.type()));
}

}  // namespace onnxlite::detail::opset_rules

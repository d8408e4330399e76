// Operators of the default domain that ONNX does not define: those that it called experimental and withdrew with
// opset 10, which converters from Core ML, Keras and Caffe2 wrote, and ONNX Runtime's copies between devices.
#pragma once

#include "onnxlite/ops/contrib/expansion.hpp"

namespace onnxlite::detail {

constexpr Schema retired_schema(std::string_view name, std::string_view attributes, OpFamily family,
                                TypeSet allowed = types::floats, std::string_view inputs = "X:T") {
    Schema schema = contrib_schema(name, inputs, attributes, family, allowed);
    schema.domain = {};
    return schema;
}

/// alpha * function(beta * x).
ONNXLITE_COLD constexpr bool expand_scaled_function(Rewriter& r, OpName function) {
    const ValueId inner = r.add(function, {multiplied_by(r, r.in(), r.attributes().real("beta", 1))});
    return r.replace(r.out(), multiplied_by(r, inner, r.attributes().real("alpha", 1)));
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Affine {
    static constexpr Schema schema = retired_schema("Affine", "alpha:float beta:float", OpFamily::Arithmetic);

    using Companions = OpSet<Add, Mul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const ValueId scaled = multiplied_by(r, r.in(), r.attributes().real("alpha", 1));
        const ValueId beta = r.number(r.input().type, static_cast<double>(r.attributes().real("beta")));
        return r.replace(r.out(), r.add("Add", {scaled, beta}));
    }
};

struct Scale {
    static constexpr Schema schema = retired_schema("Scale", "scale:float", OpFamily::Arithmetic);

    using Companions = OpSet<Mul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), multiplied_by(r, r.in(), r.attributes().real("scale", 1)));
    }
};

struct ScaledTanh {
    static constexpr Schema schema = retired_schema("ScaledTanh", "alpha:float beta:float", OpFamily::Activation);

    using Companions = OpSet<Mul, Tanh>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_scaled_function(r, "Tanh"); }
};

struct ParametricSoftplus {
    static constexpr Schema schema =
        retired_schema("ParametricSoftplus", "alpha:float beta:float", OpFamily::Activation);

    using Companions = OpSet<Mul, Softplus>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_scaled_function(r, "Softplus"); }
};

struct ImageScaler {
    static constexpr Schema schema = retired_schema("ImageScaler", "bias:floats scale:float", OpFamily::Arithmetic);

    using Companions = OpSet<Add, Mul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const TensorInfo& x = r.input();
        Vector<uint64_t> biases;
        for (const float bias : r.attributes().reals("bias")) {
            biases.push_back(bits_of_real(x.type, static_cast<double>(bias)));
        }
        if (x.ranked && (x.rank() != 4 || (!biases.empty() && differ(x.dims[1], biases.size())))) {
            return r.fail("its input of shape ", x.dims, " is no image with a channel for each of ", biases.size(),
                          " biases");
        }
        ValueId y = multiplied_by(r, r.in(), r.attributes().real("scale", 1));
        if (!biases.empty()) {
            y = r.add("Add", {y, r.literal(x.type, {biases.size(), 1, 1}, biases)});
        }
        return r.replace(r.out(), y);
    }
};

/// `border` is left, top, right and bottom. `scale` is the height and width of the result, and overrides the last two.
struct Crop {
    static constexpr Schema schema = retired_schema("Crop", "border:ints! scale:ints", OpFamily::Movement);

    using Companions = OpSet<Reshape, Slice>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const std::span<const int64_t> border = r.attributes().ints("border");
        const std::span<const int64_t> size = r.attributes().ints("scale");
        if (border.size() != 4 || (!size.empty() && size.size() != 2) || !are_sizes(border) || !are_sizes(size)) {
            return r.invalid("it needs a border of 4 sizes, and a scale of 2 if it has one");
        }
        const TensorInfo& x = r.input();
        int64_t ends[2] = {};
        for (size_t i = 0; i < 2; ++i) {
            const int64_t rest = size.empty() ? border[3 - i] : size[i];
            const Dim whole = x.rank() == 4 ? x.dims[2 + static_cast<int>(i)] : Dim::unknown();
            if ((x.ranked && x.rank() != 4) || (whole.is_known() && whole.value() < border[1 - i] + rest)) {
                return r.fail("its input of shape ", x.dims, " is no image that is large enough to crop");
            }
            ends[i] = !size.empty() ? border[1 - i] + rest : rest > 0 ? -rest : max_elements;
        }
        ValueId y =
            r.add("Slice", {r.in(), r.ints({border[1], border[0]}), r.ints({ends[0], ends[1]}), r.ints({2, 3})});
        if (!size.empty() && !x.is_concrete()) {
            // Slice would pass an image that turns out too small.
            y = r.add("Reshape", {y, r.ints({0, 0, size[0], size[1]})});
        }
        return r.replace(r.out(), y);
    }

private:
    static constexpr bool are_sizes(std::span<const int64_t> numbers) {
        bool fit = true;
        for (const int64_t number : numbers) {
            fit = fit && number >= 0 && number <= max_elements;
        }
        return fit;
    }
};

struct DynamicSlice {
    static constexpr Schema schema = retired_schema("DynamicSlice", {}, OpFamily::Movement, types::tensors,
                                                    "data:T starts:index ends:index axes:index?");

    using Companions = OpSet<Slice>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_as(r, "Slice"); }
};

/// A model that was saved from a session on a GPU has this and the next.
struct MemcpyFromHost {
    static constexpr Schema schema = retired_schema("MemcpyFromHost", {}, OpFamily::Movement, types::any);

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return r.replace(r.out(), r.in()); }
};

struct MemcpyToHost : MemcpyFromHost {
    static constexpr Schema schema = retired_schema("MemcpyToHost", {}, OpFamily::Movement, types::any);
};

}  // namespace onnxlite::detail::builtin

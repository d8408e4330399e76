// Operators that ONNX Runtime had before ONNX did, and that exporters still write for older opsets.
#pragma once

#include "onnxlite/ops/contrib/expansion.hpp"

namespace onnxlite::detail::builtin {

struct ExpandDims {
    static constexpr Schema schema =
        contrib_schema("ExpandDims", "X:T axis:int32", {}, OpFamily::Movement, types::tensors);

    using Companions = OpSet<Cast, Reshape, Unsqueeze>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const ValueId axes = r.add("Reshape", {r.cast(r.in(1), DataType::Int64), r.ints({1})});
        return r.replace(r.out(), r.add("Unsqueeze", {r.in(), axes}));
    }
};

struct MicrosoftGatherND {
    static constexpr Schema schema =
        contrib_schema("GatherND", "data:T indices:index", {}, OpFamily::Movement, types::tensors);

    using Companions = OpSet<Cast, GatherND>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("GatherND", {r.in(), r.cast(r.in(1), DataType::Int64)}));
    }
};

struct MicrosoftGridSample {
    static constexpr Schema schema = contrib_schema(
        "GridSample", "X:T Grid:T", "align_corners:int mode:string padding_mode:string", OpFamily::Pooling);

    using Companions = OpSet<GridSample>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        Attributes attributes = r.attributes();
        if (const std::string_view mode = attributes.text("mode"); mode == "bilinear" || mode == "bicubic") {
            attributes.set({"mode", mode.substr(2)});  // As opset 20 names them.
        }
        return r.replace(r.out(), r.add("GridSample", r.node().inputs, attributes));
    }
};

/// Its pads may be a matrix of one row, and its value a list of one.
struct MicrosoftPad {
    static constexpr Schema schema =
        contrib_schema("Pad", "data:T pads:int64 value:T?", "mode:string", OpFamily::Movement);

    using Companions = OpSet<Pad, Reshape>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        Vector<ValueId> inputs{r.in(), r.add("Reshape", {r.in(1), r.ints({-1})})};
        if (r.has_input(2)) {
            inputs.push_back(r.add("Reshape", {r.in(2), r.ints(Shape())}));
        }
        return r.replace(r.out(), r.add("Pad", inputs, r.attributes()));
    }
};

/// Its operands may be lists of one.
struct MicrosoftRange {
    static constexpr Schema schema =
        contrib_schema("Range", "start:T limit:T delta:T?", {}, OpFamily::Other,
                       types::indices | DataType::Int16 | DataType::Float | DataType::Double);

    using Companions = OpSet<Range, Reshape>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        Vector<ValueId> inputs;
        for (const ValueId input : r.node().inputs) {
            inputs.push_back(r.add("Reshape", {input, r.ints(Shape())}));
        }
        if (!r.has_input(2)) {
            inputs.push_back(r.number(r.input().type, 1));
        }
        return r.replace(r.out(), r.add("Range", inputs));
    }
};

struct MicrosoftTrilu {
    static constexpr Schema schema =
        contrib_schema("Trilu", "X:T k:int64?", "upper:int", OpFamily::Movement, types::tensors);

    using Companions = OpSet<Trilu>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_as(r, "Trilu"); }
};

struct MicrosoftUnique {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "Unique",
        .inputs = "x:T",
        .outputs = "y:T idx:int64 counts:int64",
        .types = {types::numbers},
        .dynamic = true,
    };

    using Companions = OpSet<Unique>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const Vector<ValueId> results = r.add_with_outputs("Unique", {r.in()}, {{"sorted", 0}}, 4);
        return r.replace(r.out(0), results[0]) && r.replace(r.out(1), results[2]) && r.replace(r.out(2), results[3]);
    }
};

}  // namespace onnxlite::detail::builtin

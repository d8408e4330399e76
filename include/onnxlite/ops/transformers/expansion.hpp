// The steps from which ONNX Runtime's transformer operators build their expansions. All are standard operators, and
// all cope with sizes that are only known during a run.
#pragma once

#include "onnxlite/ops/binary.hpp"
#include "onnxlite/ops/cast.hpp"
#include "onnxlite/ops/indexing/gather.hpp"
#include "onnxlite/ops/shape.hpp"
#include "onnxlite/ops/shared/expect_shape.hpp"

namespace onnxlite::detail {

using TransformerCompanions = OpSet<ops::Add, ops::And, ops::Cast, ops::Concat, ops::Equal, ops::Expand, ops::Gather,
                                    ops::Less, ops::LessOrEqual, ops::Mul, ops::Or, ops::Range, ops::Reshape, ShapeOf,
                                    ops::Slice, ops::Split, ops::Sub, ops::Transpose, ops::Unsqueeze, ops::Where>;

class TransformerExpansion {
public:
    constexpr explicit TransformerExpansion(Rewriter& rewriter) : r(rewriter) {}

    /// What is known of a size at load. The axis may count from the back.
    ONNXLITE_COLD constexpr Dim dim(ValueId value, int axis) const {
        const Dims& dims = r.info(value).dims;
        axis += axis < 0 ? dims.size() : 0;
        return axis >= 0 && axis < dims.size() ? dims[axis] : Dim::unknown();
    }

    /// The size as a list of one int64.
    ONNXLITE_COLD constexpr ValueId size(ValueId value, int axis) const {
        return r.add("Shape", {value}, {{"start", axis}, {"end", axis == -1 ? max_rank : axis + 1}});
    }

    ONNXLITE_COLD constexpr ValueId whole(int64_t number) const { return r.ints({number}); }

    ONNXLITE_COLD constexpr ValueId apply(OpName name, ValueId a, ValueId b = none) const {
        if (b == none) {
            return r.add(name, {a});
        }
        return r.add(name, {a, b});
    }

    /// Either may be `none`.
    ONNXLITE_COLD constexpr ValueId sum(ValueId a, ValueId b) const {
        return a == none ? b : (b == none ? a : apply("Add", a, b));
    }

    ONNXLITE_COLD constexpr ValueId where(ValueId condition, ValueId a, ValueId b) const {
        return r.add("Where", {condition, a, b});
    }

    ONNXLITE_COLD constexpr ValueId reshape(ValueId value, std::initializer_list<int64_t> shape) const {
        return apply("Reshape", value, r.ints(shape));
    }

    ONNXLITE_COLD constexpr ValueId unsqueeze(ValueId value, std::initializer_list<int64_t> axes) const {
        return apply("Unsqueeze", value, r.ints(axes));
    }

    /// An input of integers as a list of int64.
    ONNXLITE_COLD constexpr ValueId list(int index) const {
        return reshape(r.cast(r.in(index), DataType::Int64), {-1});
    }

    ONNXLITE_COLD constexpr ValueId concat(Vector<ValueId> parts, int axis = 0) const {
        return r.add("Concat", std::move(parts), {{"axis", axis}});
    }

    ONNXLITE_COLD constexpr ValueId slice(ValueId value, int axis, ValueId start, ValueId end) const {
        return r.add("Slice", {value, start, end, whole(axis)});
    }

    ONNXLITE_COLD constexpr ValueId gather(ValueId value, ValueId indices) const {
        return apply("Gather", value, indices);
    }

    ONNXLITE_COLD constexpr ValueId item(ValueId value, int64_t index) const {
        return gather(value, r.number(DataType::Int64, static_cast<double>(index)));
    }

    /// 0, 1, 2 and so on, up to a count that has one element.
    ONNXLITE_COLD constexpr ValueId range(ValueId count) const {
        return r.add("Range", {r.number(DataType::Int64, 0), reshape(count, {}), r.number(DataType::Int64, 1)});
    }

    /// Without `sizes`, the three parts are equal. They are `none` if the value is.
    ONNXLITE_COLD constexpr Vector<ValueId> split_in_three(ValueId value, int axis, ValueId sizes) const {
        if (value == none) {
            return {none, none, none};
        }
        Attributes attributes{{"axis", axis}};
        if (sizes == none) {
            attributes.set({"num_outputs", 3});
        }
        return r.add_with_outputs("Split", {value, sizes}, std::move(attributes), 3);
    }

    /// From [batch, length, heads * size] to [batch, heads, length, size].
    ONNXLITE_COLD constexpr ValueId split_heads(ValueId value, int64_t heads) const {
        return swap_heads_and_length(reshape(value, {0, 0, heads, -1}));
    }

    ONNXLITE_COLD constexpr ValueId merge_heads(ValueId value) const {
        return reshape(swap_heads_and_length(value), {0, 0, -1});
    }

    ONNXLITE_COLD constexpr ValueId swap_heads_and_length(ValueId value) const {
        return r.add("Transpose", {value}, {{"perm", {0, 2, 1, 3}}});
    }

    /// Passes an attribute of the node on, if it has it.
    ONNXLITE_COLD constexpr void pass_on(std::string_view name, Attributes& attributes) const {
        if (const Attribute* attribute = r.attributes().find(name)) {
            attributes.set(*attribute);
        }
    }

    /// Replaces the first outputs, of which the node may leave some out.
    ONNXLITE_COLD constexpr bool finish(const Vector<ValueId>& results) const {
        for (int i = 0; i < static_cast<int>(results.size()); ++i) {
            if (r.has_output(i)) {
                r.replace(r.out(i), results[i]);
            }
        }
        return true;
    }

    // Each of the rest returns true, or refuses the node.

    ONNXLITE_COLD constexpr bool has_shape(int index, const Dims& expected) const {
        return expect_input_shape(r, index, name_of(index), expected);
    }

    /// For an input whose rank decides what it means.
    ONNXLITE_COLD constexpr bool has_rank(int index, int lowest, int highest) const {
        const TensorInfo& given = r.input(index);
        return !r.has_input(index) || (given.ranked && given.rank() >= lowest && given.rank() <= highest) ||
               r.fail("its input ", name_of(index), " needs a known rank from ", lowest, " to ", highest, ", but is ",
                      &given);
    }

    ONNXLITE_COLD constexpr bool come_together(int first, int second) const {
        return r.has_input(first) == r.has_input(second) ||
               r.invalid("its inputs ", name_of(first), " and ", name_of(second), " must be given together");
    }

    ONNXLITE_COLD constexpr bool is_count(std::string_view attribute, int64_t fallback = 0) const {
        const int64_t count = r.attributes().integer(attribute, fallback);
        return (count >= 1 && count <= most) || r.invalid(attribute, " is ", count, "; expected 1 to ", most);
    }

    ONNXLITE_COLD constexpr bool lacks_inputs(std::initializer_list<int> indices) const {
        for (const int index : indices) {
            if (r.has_input(index)) {
                return refuse("input ", name_of(index));
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool lacks_flags(std::initializer_list<std::string_view> names) const {
        for (const std::string_view name : names) {
            if (r.attributes().flag(name)) {
                return refuse("attribute ", name);
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool refuse(std::string_view what, std::string_view name = {}) const {
        return r.report(Error(ErrorCode::UnsupportedOperator, "its ", what, name, " is not supported"));
    }

protected:
    static constexpr int64_t most = 1 << 24;

    constexpr int64_t integer(std::string_view name, int64_t fallback = 0) const {
        return r.attributes().integer(name, fallback);
    }

    constexpr std::string_view name_of(int index) const { return formal_name(r.node().op->schema->inputs, index); }

    Rewriter& r;
};

/// The `expand` of an operator whose work is done by a class with a function `expand`.
template <class Expansion>
struct ExpandsWith {
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) { return Expansion(rewriter).expand(); }
};

}  // namespace onnxlite::detail

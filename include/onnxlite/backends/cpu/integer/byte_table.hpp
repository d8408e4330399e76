// Any element-wise function from bytes to bytes as a table, and the rule that finds such functions.
#pragma once

#include "onnxlite/backends/cpu/integer/look_up.hpp"
#include "onnxlite/passes/known_coding.hpp"

namespace onnxlite::detail {

/// `table` has the results for the 256 bytes, read as unsigned.
struct ByteTable {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ByteTable",
        .inputs = "x:T table:U",
        .outputs = "y:U",
        .types = {types::bytes, types::bytes},
        .family = OpFamily::Activation,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape(context.input().dims);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& /*params*/) {
        context.allow_in_place(0);
        return true;
    }

    template <class = void>
    static void run(const Params& /*params*/, const RunContext& context) {
        context.workers().for_ranges(context.input_layout().count, 2, [&](int64_t begin, int64_t end, int /*worker*/) {
            dispatch(context.isa(), [&](auto tag) {
                look_up_bytes(tag, context.input<uint8_t>(1), context.input<uint8_t>() + begin,
                              context.output<uint8_t>() + begin, end - begin);
            });
        });
    }
};

/// The nodes that compute a value from one tensor of bytes and from constant scalars.
class ByteFunction {
public:
    constexpr explicit ByteFunction(Rewriter& rewriter) : rewriter_(rewriter) {}

    /// The bytes, or `none` if the node is no such function.
    ONNXLITE_COLD constexpr ValueId find_source() { return takes_operands(rewriter_.node()) ? source_ : none; }

    /// Adds the same nodes for other bytes.
    ONNXLITE_COLD constexpr ValueId apply(const Node& node, ValueId bytes) {
        Vector<ValueId> inputs = node.inputs;
        for (ValueId& input : inputs) {
            input = rewriter_.graph().resolve(input);
            if (input != none && !rewriter_.is_constant(input)) {
                input = input == source_ ? bytes : apply(*rewriter_.producer(input), bytes);
            }
        }
        return rewriter_.add_like(node, std::move(inputs), node.attributes)[0];
    }

private:
    ONNXLITE_COLD constexpr bool takes_operands(const Node& node) {
        if (--budget_ < 0 || node.attributes.has("block_size")) {
            return false;
        }
        for (int index = 0; index < node.input_count(); ++index) {
            const ValueId input = rewriter_.graph().resolve(node.input(index));
            if (input != none && rewriter_.is_constant(input)) {
                if (rewriter_.info(input).count() != 1 && !node.is("onnxlite.ByteTable")) {
                    return false;
                }
            } else if (input != none && !(takes(input) && (index == 0 || node.op->schema->elementwise))) {
                return false;
            }
        }
        return true;
    }

    /// Floats only, since an operator on integers might fail for a byte that never comes.
    ONNXLITE_COLD constexpr bool takes(ValueId value) {
        const Node* node = rewriter_.producer(value);
        const DataType type = rewriter_.info(value).type;
        if (types::bytes.contains(type)) {
            if (node != nullptr && node->is("onnxlite.ByteTable") && rewriter_.readers(value) == 1) {
                return takes_operands(*node);
            }
            source_ = source_ == none ? value : source_;
            return value == source_;
        }
        return type == DataType::Float && node != nullptr && node->kind != 0 && node->output_count() == 1 &&
               (node->is("DequantizeLinear") || node->op->schema->elementwise) && takes_operands(*node);
    }

    Rewriter& rewriter_;
    ValueId source_ = none;
    int budget_ = 16;  ///< Of nodes, each counted as often as it is reached.
};

/// The table is the same nodes applied to a constant, so it is computed once, at load.
ONNXLITE_COLD constexpr bool tabulate_byte_function(Rewriter& rewriter) {
    if (!rewriter.node().is("QuantizeLinear") || !converts_whole_bytes(rewriter, rewriter.node()) ||
        rewriter.is_constant(rewriter.out()) || !rewriter.has("onnxlite.ByteTable")) {
        return false;
    }
    ByteFunction function(rewriter);
    const ValueId source = function.find_source();
    const int rank = rewriter.input().rank();
    if (source == none || rank == 0 || !rewriter.info(source).ranked || rewriter.info(source).rank() != rank) {
        return false;
    }
    Shape shape{256};
    while (shape.rank() < rank) {
        shape.push_back(1);
    }
    Vector<uint64_t> codes;
    for (uint64_t code = 0; code < 256; ++code) {
        codes.push_back(code);
    }
    const ValueId table =
        function.apply(rewriter.node(), rewriter.literal(rewriter.info(source).type, shape, std::move(codes)));
    return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.ByteTable", {source, table}));
}

}  // namespace onnxlite::detail

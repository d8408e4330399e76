// Gives a CustomOperator the definition and the kernel that the passes and the planner expect of any operator.
#pragma once

#include <string>

#include "onnxlite/exec/custom_operator.hpp"
#include "onnxlite/model/model_view.hpp"
#include "onnxlite/ops/api/registry.hpp"

namespace onnxlite::detail {

/// A node finds its callables through its definition, which this is.
class CallableOperator : public OpDefinition {
public:
    /// `source` has passed `check`.
    ONNXLITE_COLD explicit CallableOperator(const CustomOperator& source)
        : OpDefinition(define<Caller>()), source_(source) {
        Schema& own = source_.schema;
        own.domain = texts_[0] = canonical_domain(own.domain);
        own.name = texts_[1] = own.name;
        own.inputs = texts_[2] = own.inputs.empty() ? Caller::schema.inputs : own.inputs;
        own.outputs = texts_[3] = own.outputs.empty() ? Caller::schema.outputs : own.outputs;
        own.attributes = texts_[4] = own.attributes;
        schema = &own;
        kind = op_kind(own.domain, own.name);
        inputs = Formals(own.inputs);
        outputs = Formals(own.outputs);
    }

    CallableOperator(const CallableOperator&) = delete;
    CallableOperator& operator=(const CallableOperator&) = delete;

    RegisteredOp registered() const { return {this, kernels_of<Caller>(), false}; }

    /// What the compiler checks of an operator type.
    ONNXLITE_COLD static bool check(const CustomOperator& op, Error& error) {
        const Quoted name{op.schema.name};
        if (op.schema.name.empty() || !op.infer || !op.run || op.schema.domain == own_domain) {
            return fail(error, ErrorCode::InvalidArgument, "the custom operator ", name,
                        " needs a name, infer and run, and a domain other than ", Quoted{own_domain});
        }
        const Schema& schema = op.schema;
        return (is_well_formed(schema.inputs, true) && is_well_formed(schema.outputs, true) &&
                is_well_formed(schema.attributes, false)) ||
               fail(error, ErrorCode::InvalidArgument, "the schema of the custom operator ", name,
                    " is not well formed; expected lists such as 'X:float B:T?', of at most ", max_operands,
                    " operands");
    }

private:
    static constexpr int max_operands = 16;

    struct Caller {
        static constexpr Schema schema{.inputs = "inputs:any*", .outputs = "outputs:any*"};

        struct Params {
            const Node* node = nullptr;
        };

        static const CustomOperator& source_of(const Node& node) {
            return static_cast<const CallableOperator*>(node.op)->source_;
        }

        static bool infer(InferContext& context) {
            // For a callable that refuses without saying why.
            context.invalid("its custom operator refused it");
            return source_of(node_of(context)).infer(context);
        }

        static bool plan(PlanContext& context, Params& params) {
            params.node = &node_of(context);
            return true;
        }

        static bool run(const Params& params, const RunContext& context) {
            Error& error = *frame_of(context).services->error;
            if (!error.message().empty()) {
                error = {};
            }
            return source_of(*params.node).run(context, params.node->attributes) ||
                   (error.message().empty() && context.fail("its custom operator failed"));
        }
    };

    ONNXLITE_COLD static bool is_operand_type(std::string_view type) {
        bool is_known = type == "index" || type == "tensor" || type == "any" ||
                        (type.size() == 1 && type[0] >= 'T' && type[0] <= 'W');
        for (int number = 1; number <= static_cast<int>(DataType::Map); ++number) {
            is_known = is_known || name_of(static_cast<DataType>(number)) == type;
        }
        return is_known;
    }

    ONNXLITE_COLD static bool is_well_formed(std::string_view text, bool are_operands) {
        int count = 0;
        for (SchemaItem item; take_item(text, item);) {
            if (item.name.empty() || item.type.empty() ||
                (are_operands && (++count > max_operands || !is_operand_type(item.type)))) {
                return false;
            }
        }
        return true;
    }

    CustomOperator source_;
    std::string texts_[5];
};

}  // namespace onnxlite::detail

// OpDefinition: an operator with its type erased, as the passes and the planner see it.
#pragma once

#include "onnxlite/backends/target.hpp"
#include "onnxlite/graph/graph.hpp"
#include "onnxlite/ops/api/signature.hpp"

namespace onnxlite {

class InferContext;
class PlanContext;
class Rewriter;
class RunContext;

namespace detail {

using RunFunction = bool (*)(const void* params, const RunContext& context);

struct OpDefinition {
    const Schema* schema;
    uint64_t kind;
    Formals inputs;
    Formals outputs;

    // Each is null if the operator lacks that part.
    bool (*infer)(InferContext& context) = nullptr;
    bool (*expand)(Rewriter& rewriter) = nullptr;
    bool (*plan)(PlanContext& context, OwnedParams& params) = nullptr;

    /// For each entry of `Kernels`, its element type, or Undefined for a tag.
    std::span<const DataType> kernel_types = {};

    /// `run` returns whether it succeeded.
    bool can_fail = false;

    /// A StaticExecutor calls its `run_fixed`.
    bool runs_fixed = false;

    /// Its steps go to a device's queue, and their scratch memory lies there.
    bool is_on_device = false;

    /// It is on the device, and only copies values there or back.
    bool is_transfer = false;

    /// The entry of `Kernels` for an element type, or `none`. An operator without typed kernels takes every type.
    constexpr int kernel_for(DataType type) const {
        bool is_typed = false;
        for (size_t i = 0; i < kernel_types.size(); ++i) {
            if (kernel_types[i] == type) {
                return static_cast<int>(i);
            }
            is_typed = is_typed || kernel_types[i] != DataType::Undefined;
        }
        return is_typed ? none : 0;
    }
};

struct RegisteredOp {
    const OpDefinition* definition = nullptr;
    const RunFunction* kernels = nullptr;  ///< Null at compile time.
    bool is_builtin = true;
    int position = 0;  ///< At compile time: where it stands in the operator set.
};

/// The operators that an executor has.
class OpRegistry {
public:
    /// The hardware that they were compiled for, with those of its rules that can apply to them.
    Target target;

    /// A user's operator takes the place of a built-in one of its name. Returns false if nothing changed.
    ONNXLITE_NOINLINE constexpr bool add(const RegisteredOp& op) {
        const int index =
            names_.insert(op.definition->schema->name, op.definition->kind, static_cast<int>(ops_.size()));
        if (index == NameMap::absent) {
            ops_.push_back(op);
        } else if (ops_[index].is_builtin && !op.is_builtin) {
            ops_[index] = op;
        } else {
            return false;
        }
        return true;
    }

    constexpr void reserve(size_t count) {
        ops_.reserve(count);
        names_.reserve(count);
    }

    /// The position in `ops()`, or `none`.
    constexpr int index_of(std::string_view op_type, uint64_t kind) const { return names_.find(op_type, kind); }

    constexpr const RegisteredOp* find(std::string_view op_type, uint64_t kind) const {
        const int index = index_of(op_type, kind);
        return index == NameMap::absent ? nullptr : &ops_[index];
    }

    constexpr const Vector<RegisteredOp>& ops() const { return ops_; }

private:
    Vector<RegisteredOp> ops_;
    NameMap names_;
};

/// Ties a node to its operator.
constexpr void bind_operator(Node& node, const RegisteredOp& op) {
    node.op = op.definition;
    node.kind = op.is_builtin ? op.definition->kind : 0;
}

}  // namespace detail
}  // namespace onnxlite

// Infers and plans one node on concrete shapes, for a plan or in the middle of a run.
#pragma once

#include "onnxlite/core/limits.hpp"
#include "onnxlite/ops/api/infer_context.hpp"
#include "onnxlite/plan/plan.hpp"

namespace onnxlite::detail {

class NodePlanner {
public:
    constexpr NodePlanner(const Graph& graph, int threads, const Limits& limits, Error& error)
        : infos_(InfoStore::beside(graph)), threads_(threads), limit_(limits.max_buffer_bytes), error_(error) {}

    constexpr InfoStore& infos() { return infos_; }
    constexpr Error& error() { return error_; }
    constexpr int64_t limit() const { return limit_; }
    constexpr int threads() const { return threads_; }

    /// What the last `plan` said of its outputs being parts of its inputs; empty if nothing.
    constexpr const Vector<ViewRequest>& views() const { return views_; }

    /// Records the shape that a value turns out to have.
    ONNXLITE_COLD constexpr TensorInfo& set_actual(ValueId id, const Shape& shape) {
        TensorInfo& info = infos_.write(id);
        info.reset();
        info.set_type_like(infos_.graph().values[id].info);
        info.set_shape(shape);
        return info;
    }

    constexpr bool infer(const Node& node) { return infer_node(node, infos_, error_); }

    constexpr bool are_concrete(const Vector<ValueId>& ids) const {
        for (const ValueId id : ids) {
            if (id != none && !infos_.read(id).is_concrete()) {
                return false;
            }
        }
        return true;
    }

    /// There is nothing to compute.
    constexpr bool outputs_are_empty(const Node& node) const {
        for (const ValueId id : node.outputs) {
            if (id != none && !(infos_.read(id).is_concrete() && infos_.read(id).count() == 0)) {
                return false;
            }
        }
        return true;
    }

    constexpr bool check_size(const Node& node, int64_t bytes) {
        return bytes <= limit_ || fail(error_, ErrorCode::LimitExceeded, &node, " needs ", bytes,
                                       " bytes of memory, and the limit is ", limit_);
    }

    ONNXLITE_COLD constexpr bool plan(const Node& node, StepRequest& request, OwnedParams& params) {
        if (node.op->plan == nullptr) {
            return fail(error_, ErrorCode::Unsupported, &node, " cannot run on these inputs");
        }
        request = {};
        views_.clear();
        PlanContext context({&node, &infos_, &error_}, threads_, request, views_);
        if (!node.op->plan(context, params) || !check_size(node, request.scratch_bytes)) {
            return false;
        }
        if (request.kernel == none) {
            request.kernel = node.op->kernel_for(main_type(node, infos_));
        }
        return request.kernel != none ||
               fail(error_, ErrorCode::Unsupported, &node, " has no kernel for the type ", main_type(node, infos_));
    }

private:
    InfoStore infos_;
    int threads_;
    int64_t limit_;
    Error& error_;
    Vector<ViewRequest> views_;
};

}  // namespace onnxlite::detail

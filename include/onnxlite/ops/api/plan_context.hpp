// What an operator's `plan` works with: concrete shapes in, parameters and requests for memory out.
#pragma once

#include "onnxlite/ops/api/node_context.hpp"

namespace onnxlite {
namespace detail {

/// What `plan` asks of the planner.
struct StepRequest {
    int kernel = none;
    int64_t scratch_bytes = 0;
    uint32_t in_place = 0;  ///< A bit for each input.
    int64_t overlap_bytes = 0;
    bool is_deferred = false;
    bool is_serial = false;
    double multiply_adds = 0;
    const char* label = "";

    /// Sums of products treat denormal numbers as zero, since many processors are far slower on them. Any other
    /// step sees them as they are: a comparison, a logarithm or a cast would give a very different answer.
    constexpr bool flushes_denormals() const { return multiply_adds > 0; }
};

struct ViewRequest {
    int input = none;
    int64_t offset = 0;
};

template <class Wanted, class... Kernels>
constexpr int index_in(TypeList<Kernels...>) {
    static_assert((std::is_same_v<Wanted, Kernels> || ...), "the kernel is not among the operator's Kernels");
    int index = 0;
    static_cast<void>(((std::is_same_v<Wanted, Kernels> || (++index, false)) || ...));
    return index;
}

}  // namespace detail

/// `infer` has accepted these shapes. `plan` is not called when every output is empty.
class PlanContext : public NodeContext {
public:
    constexpr PlanContext(const detail::NodeCursor& cursor, int threads, detail::StepRequest& request,
                          detail::Vector<detail::ViewRequest>& views)
        : NodeContext(cursor), threads_(threads), request_(request), views_(views) {}

    /// Concrete, unless the schema is `dynamic`.
    constexpr const TensorInfo& output(int index = 0) const { return cursor_.infos->read(cursor_.node->output(index)); }

    constexpr Shape input_shape(int index = 0) const { return input(index).shape(); }
    constexpr Shape output_shape(int index = 0) const { return output(index).shape(); }

    /// The position of an attribute's subgraph, for `RunContext::subgraph`. It is -1 if the node has none.
    constexpr int subgraph_index(std::string_view attribute_name) const {
        const detail::BlockId block = attributes().subgraph(attribute_name);
        int index = static_cast<int>(cursor_.node->subgraphs.size()) - 1;
        while (index >= 0 && cursor_.node->subgraphs[index] != block) {
            --index;
        }
        return index;
    }

    /// What `infer` has said of an input of an attribute's subgraph.
    constexpr const TensorInfo& subgraph_input(std::string_view attribute_name, int index) const {
        const detail::BlockId block = attributes().subgraph(attribute_name);
        const detail::Graph& graph = cursor_.infos->graph();
        const bool exists = block != detail::none && static_cast<size_t>(index) < graph.blocks[block].inputs.size();
        return cursor_.infos->read(exists ? graph.blocks[block].inputs[index] : detail::none);
    }

    constexpr int threads() const { return threads_; }

    /// Reserves `count` elements of scratch memory, and returns their offset for `RunContext::scratch`.
    template <class T = std::byte>
    constexpr int64_t add_scratch(Dim count) const {
        const int64_t offset = detail::round_up<int64_t>(request_.scratch_bytes, 64);
        const Dim end = Dim(offset) + count * Dim(sizeof(T));
        const bool fits = end.is_known() && end.value() >= offset && end.value() < too_large;
        request_.scratch_bytes = fits ? end.value() : too_large;
        return offset;
    }

    /// The first output may take this input's memory, if it is as large and nothing reads it later.
    constexpr void allow_in_place(int index = 0) const { request_.in_place |= index < 32 ? uint32_t{1} << index : 0; }

    /// The first output and the scratch memory may lie anywhere over the first input, if nothing reads that later. The
    /// step then has `bytes` from the start of the output to itself, so that it can move the input out of its way.
    constexpr void allow_overlap(int64_t bytes) const { request_.overlap_bytes = bytes; }

    /// An output is a contiguous part of an input. If all are, the step usually vanishes; `run` must still copy.
    constexpr void set_view(int output_index, int input_index, int64_t byte_offset) const {
        views_.resize(static_cast<size_t>(output_count()));
        views_[output_index] = {input_index, byte_offset};
    }

    /// Picks an entry of `Op::Kernels`. Without this, the type `T` picks.
    template <class Op, class Kernel>
    constexpr void use_kernel() const {
        request_.kernel = detail::index_in<Kernel>(typename Op::Kernels{});
    }

    /// For an input whose elements `plan` needs and does not know: it is called again during the run.
    /// A node with subgraphs is then inferred too, and the sizes of its outputs that stay unknown start as 0.
    constexpr bool defer() const {
        request_.is_deferred = true;
        return true;
    }

    /// Threads cannot share most of this step's work, so however long it takes, another branch may run beside it.
    constexpr void mark_serial() const { request_.is_serial = true; }

    /// For profiles, and for the limit on folding. A step with multiply-adds runs with denormals flushed to zero.
    constexpr void describe_work(const char* label, Dim multiply_adds = 0) const {
        request_.label = label;
        request_.multiply_adds = multiply_adds.is_known() ? static_cast<double>(multiply_adds.value()) : 0;
    }

private:
    static constexpr int64_t too_large = int64_t{1} << 60;

    int threads_;
    detail::StepRequest& request_;
    detail::Vector<detail::ViewRequest>& views_;
};

}  // namespace onnxlite

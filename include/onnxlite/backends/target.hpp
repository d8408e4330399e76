// What a back end is: the ways to compute ONNX on one kind of hardware.
//
// A back end is a struct with these members. backends/plain.hpp is the least one, and the base of the others.
//
//     target               its Target
//     Loops<Plain>         what takes the place of an operator's `Loops`
//     with_isa(isa, body)  calls `body` with the tag that its operators' `run_fixed` takes
//     introduced_for(op*)  declared only: returns the OpSet that its rules may make of that operator
//     Operators            all operators of its own
//     AlwaysOffered        what its rules add where an operator set happens to have it, and a StaticExecutor always has
#pragma once

#include "onnxlite/graph/graph.hpp"

namespace onnxlite {
class Rewriter;
}  // namespace onnxlite

namespace onnxlite::detail {

class Lowering;
class Sweeper;

/// Each phase visits every node once, so rules share a phase unless one needs the finished work of another.
enum class Phase : uint8_t {
    Simplify,              ///< What does nothing, or can be said in fewer nodes.
    Integers,              ///< Dequantised bytes become integer products.
    RecognizeLayers,       ///< Normalisation and attention, where an exporter has spelled them out.
    RecognizeFunctions,    ///< The same for activations, whose patterns are parts of those.
    ExposeConvolutions,    ///< Moves what hides a convolution from its neighbours.
    FoldIntoConvolutions,  ///< Padding before them, and factors after.
    Layout,                ///< Fast convolutions and pools, with what follows them.
    ReadInPlace,           ///< Copies that the new layout makes needless.
    Products,              ///< Matrix products and recurrent layers.
    Chains,                ///< Element-wise nodes that no producer has absorbed.
    Indices,               ///< Constant indices, once no other rule looks for their operators.
    Count,
};

/// Returns true if it replaced the node.
using Rule = bool (*)(Rewriter& rewriter);

struct ListedRule {
    Phase phase = Phase::Simplify;
    Rule rule = nullptr;

    /// An operator without which it never applies, so that other operator sets need not compile it. Every set has this
    /// one.
    OpName needs = "Identity";

    /// It makes something that no device runs, so a target with a device leaves it out.
    bool is_for_cpu_alone = false;
};

/// Decides which nodes run on a device, and adds the copies between its memory and the host's.
class Placer {
public:
    /// One of the reasons in `Node::why_on_cpu`.
    static constexpr const char* shape_arithmetic = "it is arithmetic on shapes";

    virtual bool place(Sweeper& sweeper) const = 0;

protected:
    ~Placer() = default;
};

/// Vulkan lets no device ask for more of an offset into a buffer.
inline constexpr int64_t device_alignment = 256;

/// On a device every element takes whole words, so that no two threads write to the same one. Small integers and bools
/// become 32-bit integers there, and 16-bit floats become float.
constexpr int device_widening(DataType type) {
    return element_size(type) < 4 ? 4 / static_cast<int>(element_size(type)) : 1;
}

/// What the passes and the planner know of a back end.
struct Target {
    /// Within a phase, a node is offered to them in this order.
    std::span<const ListedRule> rules = {};

    /// What follows from the weights may be computed once and kept. Otherwise they are read where they lie.
    bool copies_weights = true;

    /// Gives a role to the ties that can be paged caches, once attentions are recognised. It is no rule, because all
    /// readers of a cache must agree. It needs the operator `onnxlite.CachedAttention`, and may be null.
    bool (*page_caches)(Lowering& lowering) = nullptr;

    /// Works after the rules. It is null without a device.
    const Placer* placer = nullptr;
};

}  // namespace onnxlite::detail

// The order of the optional rewrites. Each sweep visits every node once, so rules that do not depend on one
// another's results share a sweep.
#pragma once

#include "onnxlite/passes/sweep.hpp"

namespace onnxlite::detail {

constexpr bool optimize(Sweeper& sweeper) {
    bool ok = true;

    // Simplify: what does nothing, or can be said in fewer nodes.

    // Integer kernels for quantised graphs.

    // Recognise functions that exporters spell out.

    // Convolutions and their layout.

    // Matrix products.

    // Chains of element-wise nodes that no producer has absorbed.

    return ok && sweeper.apply({});
}

}  // namespace onnxlite::detail

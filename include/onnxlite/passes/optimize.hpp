// The order of the optional rewrites. Each sweep visits every node once, so rules that do not depend on one
// another's results share a sweep.
#pragma once

#include "onnxlite/passes/pack_recurrent.hpp"
#include "onnxlite/passes/simplify.hpp"
#include "onnxlite/passes/sweep.hpp"

namespace onnxlite::detail {

constexpr bool optimize(Sweeper& sweeper) {
    bool ok = true;

    // Simplify: what does nothing, or can be said in fewer nodes.
    ok = ok && sweeper.apply({merge_transposes, merge_reshapes, remove_idle_move, remove_idle_arithmetic});

    // Integer kernels for quantised graphs.

    // Recognise functions that exporters spell out.

    // Convolutions and their layout.

    // Matrix products.
    ok = ok && sweeper.apply({pack_recurrent});

    // Chains of element-wise nodes that no producer has absorbed.

    return ok && sweeper.apply({});
}

}  // namespace onnxlite::detail

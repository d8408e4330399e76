// How the processor's vector kernels take the place of an operator's inner loops.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

namespace onnxlite::detail {

/// Has the members of `Plain`, the `Loops` of some operators. Each subject's loops.hpp specialises it. The members are
/// templates, so that a kernel costs nothing until it is used.
template <class Plain>
struct VectorLoops : Plain {};

}  // namespace onnxlite::detail

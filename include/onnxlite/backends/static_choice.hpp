// Names the back ends of a StaticExecutor, which other programs need not read.
#pragma once

#include "onnxlite/backends/choice.hpp"

#ifndef ONNXLITE_NO_BACKENDS
#include "onnxlite/backends/fixed/backend.hpp"
#include "onnxlite/backends/mcu/backend.hpp"
#endif

namespace onnxlite::detail {

template <bool CopiesWeights>
struct BackendChoice {
#ifdef ONNXLITE_NO_BACKENDS
    using type = std::conditional_t<CopiesWeights, PlainBackend, PlainBackendInPlace>;
#else
    using type = std::conditional_t<CopiesWeights, FixedBackend, McuBackend>;
#endif
};

}  // namespace onnxlite::detail

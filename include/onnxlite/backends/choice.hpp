// The one place that names the back ends.
#pragma once

#include "onnxlite/backends/plain.hpp"
#include "onnxlite/exec/operators.hpp"

#ifndef ONNXLITE_NO_BACKENDS
#include "onnxlite/backends/mcu/backend.hpp"
#endif

namespace onnxlite::detail {

template <bool CopiesWeights>
struct BackendChoice {
#ifdef ONNXLITE_NO_BACKENDS
    using type = std::conditional_t<CopiesWeights, PlainBackend, PlainBackendInPlace>;
#else
    using type = std::conditional_t<CopiesWeights, CpuBackend, McuBackend>;
#endif
};

}  // namespace onnxlite::detail

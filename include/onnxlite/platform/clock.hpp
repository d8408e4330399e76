// A steady clock for profiles.
#pragma once

#include "onnxlite/core/config.hpp"

#if ONNXLITE_HAS_OS
#include <condition_variable>  // It has to declare steady_clock, and is far quicker to parse than <chrono>.
#endif

namespace onnxlite::detail {

/// Always 0 on bare metal.
inline double steady_seconds() {
#if ONNXLITE_HAS_OS
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
#else
    return 0;
#endif
}

}  // namespace onnxlite::detail

// Names the back end of an Executor. Only this file and static_choice.hpp name any.
#pragma once

#include "onnxlite/backends/plain.hpp"
#include "onnxlite/exec/operators.hpp"

#ifndef ONNXLITE_NO_BACKENDS
#include "onnxlite/backends/cpu/backend.hpp"
#endif

namespace onnxlite::detail {

#ifdef ONNXLITE_NO_BACKENDS
using ExecutorBackend = PlainBackend;
#else
using ExecutorBackend = CpuBackend;
#endif

}  // namespace onnxlite::detail

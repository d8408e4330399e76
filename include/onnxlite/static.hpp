// Models that the compiler reads: StaticExecutor, StaticStream and GraphBuilder.
#pragma once

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/core/version.hpp"
#include "onnxlite/exec/static_executor.hpp"
#include "onnxlite/exec/static_stream.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/ops/ready_made_sets.hpp"

// The kernels come last: each instantiation costs g++ more, the more names the namespace holds by then.
#include "onnxlite/backends/static_choice.hpp"

#include "onnxlite/platform/restore_macros.inl"

// onnxlite reads, inspects and runs ONNX models. This is the one header to include.
#pragma once

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/edit/document.hpp"
#include "onnxlite/exec/executor.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/platform/cpu.hpp"
#include "onnxlite/tools/embed.hpp"
#include "onnxlite/tools/escape.hpp"
#include "onnxlite/tools/summary.hpp"
#include "onnxlite/tools/tensor_files.hpp"
#include "onnxlite/tools/workload.hpp"

// With the library onnxlite::compiled, declarations are enough.
#ifndef ONNXLITE_COMPILED
#include "onnxlite/edit/definitions.hpp"
#include "onnxlite/exec/definitions.hpp"
#include "onnxlite/exec/operator_sets.hpp"
#include "onnxlite/exec/static_executor.hpp"
#include "onnxlite/tools/definitions.hpp"
#endif

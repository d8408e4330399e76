// onnxlite reads, inspects and runs ONNX models. This is the one header to include.
#pragma once

// To compile the library once, define ONNXLITE_IMPLEMENTATION in one file and ONNXLITE_COMPILED in all others.
#if defined(ONNXLITE_IMPLEMENTATION) && !defined(ONNXLITE_COMPILED)
#define ONNXLITE_COMPILED
#endif

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/check/check.hpp"
#include "onnxlite/compare/compare.hpp"
#include "onnxlite/convert/convert.hpp"
#include "onnxlite/core/nearest.hpp"
#include "onnxlite/core/version.hpp"
#include "onnxlite/edit/document.hpp"
#include "onnxlite/edit/embed.hpp"
#include "onnxlite/edit/extract.hpp"
#include "onnxlite/edit/shapes.hpp"
#include "onnxlite/exec/executor.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/inspect/inspect.hpp"
#include "onnxlite/optimize/optimize.hpp"
#include "onnxlite/platform/cpu.hpp"
#include "onnxlite/quantize/quantize.hpp"
#include "onnxlite/tools/escape.hpp"
#include "onnxlite/tools/image.hpp"
#include "onnxlite/tools/tensor_files.hpp"

// Where the library is compiled elsewhere, declarations are enough.
#if !defined(ONNXLITE_COMPILED) || defined(ONNXLITE_IMPLEMENTATION)
#include "onnxlite/check/definitions.hpp"
#include "onnxlite/compare/definitions.hpp"
#include "onnxlite/convert/definitions.hpp"
#include "onnxlite/edit/definitions.hpp"
#include "onnxlite/exec/definitions.hpp"
#include "onnxlite/inspect/definitions.hpp"
#include "onnxlite/model/definitions.hpp"
#include "onnxlite/optimize/definitions.hpp"
#include "onnxlite/quantize/definitions.hpp"
#include "onnxlite/tools/definitions.hpp"

// The operators come last: each instantiation costs g++ more, the more names the namespace holds by then.
#include "onnxlite/exec/operator_sets.hpp"
#include "onnxlite/exec/ready_made_sets.hpp"
#include "onnxlite/exec/static_executor.hpp"
#endif

#ifdef ONNXLITE_IMPLEMENTATION
#include "onnxlite/exec/implementation.hpp"
#endif

#include "onnxlite/platform/restore_macros.inl"

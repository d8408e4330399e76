// onnxlite reads, inspects and runs ONNX models. This is the one header to include.
#pragma once

// To compile the library once, define ONNXLITE_IMPLEMENTATION in one file and ONNXLITE_COMPILED in all others.
#if defined(ONNXLITE_IMPLEMENTATION) && !defined(ONNXLITE_COMPILED)
#define ONNXLITE_COMPILED
#endif

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/core/version.hpp"
#include "onnxlite/exec/executor.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/platform/cpu.hpp"
#include "onnxlite/toolkit/check/check.hpp"
#include "onnxlite/toolkit/compare/compare.hpp"
#include "onnxlite/toolkit/convert/convert.hpp"
#include "onnxlite/toolkit/edit/document.hpp"
#include "onnxlite/toolkit/edit/embed.hpp"
#include "onnxlite/toolkit/edit/extract.hpp"
#include "onnxlite/toolkit/edit/shapes.hpp"
#include "onnxlite/toolkit/inspect/inspect.hpp"
#include "onnxlite/toolkit/io/escape.hpp"
#include "onnxlite/toolkit/io/image.hpp"
#include "onnxlite/toolkit/io/tensor_files.hpp"
#include "onnxlite/toolkit/quantize/quantize.hpp"
#include "onnxlite/toolkit/simplify/simplify.hpp"

// Where the library is compiled elsewhere, declarations are enough.
#if !defined(ONNXLITE_COMPILED) || defined(ONNXLITE_IMPLEMENTATION)
#include "onnxlite/exec/make_engine.hpp"
#include "onnxlite/model/opening.hpp"
#include "onnxlite/toolkit/check/checking.hpp"
#include "onnxlite/toolkit/compare/comparing.hpp"
#include "onnxlite/toolkit/convert/converting.hpp"
#include "onnxlite/toolkit/edit/editing.hpp"
#include "onnxlite/toolkit/inspect/inspecting.hpp"
#include "onnxlite/toolkit/io/reading_and_writing.hpp"
#include "onnxlite/toolkit/quantize/quantizing.hpp"
#include "onnxlite/toolkit/simplify/simplifying.hpp"

// The operators come last: each instantiation costs g++ more, the more names the namespace holds by then.
#include "onnxlite/exec/operator_sets.hpp"
#include "onnxlite/exec/ready_made_sets.hpp"
#include "onnxlite/exec/static_executor.hpp"
#endif

#ifdef ONNXLITE_IMPLEMENTATION
#include "onnxlite/exec/implementation.hpp"
#endif

#include "onnxlite/platform/restore_macros.inl"

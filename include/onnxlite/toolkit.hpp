// Checks, inspects, edits and converts models, and reads and writes tensor files.
#pragma once

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/platform/write_file.hpp"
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
#include "onnxlite/toolkit/check/checking.hpp"
#include "onnxlite/toolkit/compare/comparing.hpp"
#include "onnxlite/toolkit/convert/converting.hpp"
#include "onnxlite/toolkit/edit/editing.hpp"
#include "onnxlite/toolkit/inspect/inspecting.hpp"
#include "onnxlite/toolkit/io/reading_and_writing.hpp"
#include "onnxlite/toolkit/quantize/quantizing.hpp"
#include "onnxlite/toolkit/simplify/simplifying.hpp"
#endif

#include "onnxlite/run.hpp"

#include "onnxlite/platform/restore_macros.inl"

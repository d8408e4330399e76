// onnxlite reads, inspects and runs ONNX models. This header has all of it; the ones that it includes have less.
#pragma once

// To compile the library once, define ONNXLITE_IMPLEMENTATION in one file and ONNXLITE_COMPILED in all others.
#if defined(ONNXLITE_IMPLEMENTATION) && !defined(ONNXLITE_COMPILED)
#define ONNXLITE_COMPILED
#endif

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/graph/builder.hpp"
#include "onnxlite/toolkit.hpp"

// The single header has no narrower one to offer.
#ifndef ONNXLITE_NO_OPERATOR_TYPES
#include "onnxlite/operators.hpp"
#include "onnxlite/static.hpp"
#endif

#ifdef ONNXLITE_VULKAN
#include "onnxlite/vulkan.hpp"
#endif

#ifdef ONNXLITE_IMPLEMENTATION
#include "onnxlite/backends/compiled_operators.hpp"
#endif

#include "onnxlite/platform/restore_macros.inl"

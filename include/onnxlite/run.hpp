// Opens and runs models: Model, Executor, Generator, Stream and tensors.
#pragma once

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/core/version.hpp"
#include "onnxlite/exec/executor.hpp"
#include "onnxlite/exec/generator.hpp"
#include "onnxlite/exec/stream.hpp"
#include "onnxlite/platform/cpu.hpp"

// Where the library is compiled elsewhere, declarations are enough.
#if !defined(ONNXLITE_COMPILED) || defined(ONNXLITE_IMPLEMENTATION)
#include "onnxlite/exec/make_engine.hpp"
#include "onnxlite/exec/make_generator.hpp"
#include "onnxlite/exec/stream/make_stream.hpp"
#include "onnxlite/model/opening.hpp"

// The operators come last: each instantiation costs g++ more, the more names the namespace holds by then.
#include "onnxlite/operators.hpp"
#endif

#include "onnxlite/platform/restore_macros.inl"
